package classes_test

import (
	"fmt"

	"github.com/quarry/quarry/algos/internal/classes"
)

func ExampleNumber() {
	fmt.Println(classes.Number([]int{40, -1, 7, 40}))
	// Output: [-1 7 40] [2 0 1 2]
}
