package scaled_test

import (
	"context"
	"fmt"
	"log"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/jobs/internal/scaled"
)

func ExampleRead() {
	t, err := scaled.Read(context.Background(), "../../kmeans/testdata/items.csv", table.Options{}, scale.MinMax, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Rows, t.Columns, t.Scale)
	// Output: 4 [size price] minmax
}
