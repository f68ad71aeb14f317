package output_test

import (
	"fmt"

	"github.com/quarry/quarry/data/output"
)

func ExamplePercent() {
	for _, share := range []float64{0, 0.0001, 0.034, 0.5, 0.997, 0.99999, 1} {
		fmt.Print(output.Percent(share), ";")
	}
	// Output: 0%;<0.1%;3.4%;50%;99.7%;99.9%;100%;
}
