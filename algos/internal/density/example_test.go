package density_test

import (
	"context"
	"fmt"
	"log"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/density"
	"github.com/quarry/quarry/algos/rows"
)

// One index serves any number of parameters.
func Example() {
	ctx, e := context.Background(), engine.Local{}
	index, err := density.NewIndex(ctx, e, rows.Block{Cols: 1, Data: []float64{0, 1, 2, 5, 6, 20}}, 0)
	if err != nil {
		log.Fatal(err)
	}
	for _, eps := range []float64{1, 3} {
		clustering, err := index.Cluster(ctx, e, eps, 2)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(clustering.Labels(ctx, e))
	}
	// Output:
	// [0 0 0 1 1 -1] <nil>
	// [0 0 0 0 0 -1] <nil>
}
