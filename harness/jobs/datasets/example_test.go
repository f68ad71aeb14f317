package datasets_test

import (
	"fmt"

	"github.com/quarry/quarry/harness/jobs/datasets"
)

func ExampleList() {
	result, err := datasets.List("Yeast")
	fmt.Println(result.Sets[0].Name, result.Sets[0].Rows, err)
	// Output: yeast 1484 <nil>
}
