package kmeans_test

import (
	"context"
	"fmt"
	"log"

	"github.com/quarry/quarry/harness/jobs/kmeans"
)

func ExampleRun() {
	result, err := kmeans.Run(context.Background(), "testdata/items.csv", kmeans.Config{})
	if err != nil {
		log.Fatal(err)
	}
	first := result.Labels.Values[0]
	fmt.Println(result.K, result.Columns, result.Centers[first])
	// Output: 2 [size price] [1.5 10.5]
}
