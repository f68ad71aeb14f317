package kmeans_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/kmeans"
)

func Example() {
	ctx := context.Background()
	x := mat.NewDense(6, 1, []float64{0, 1, 10, 11, 20, 21})

	result, err := kmeans.Fit(ctx, x, kmeans.Config{}) // k is chosen by silhouette
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Labels, result.Centers.RawMatrix().Data, result.Inertia)

	labels, err := result.Predict(ctx, mat.NewDense(2, 1, []float64{19, 2}), engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(labels)
	// Output:
	// [0 0 1 1 2 2] [0.5 10.5 20.5] 1.5
	// [2 0]
}
