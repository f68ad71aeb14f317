package predict_test

import (
	"context"
	"fmt"
	"log"

	"github.com/quarry/quarry/harness/jobs/predict"
	"github.com/quarry/quarry/harness/model"
)

func ExampleRun() {
	const folder = "../../model/testdata/"
	result, err := predict.Run(context.Background(), folder+"kmeans.v1.model", model.Request{Path: folder + "new.csv"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Kind, result.Labels.Values, result.Counts)
	// Output: kmeans [0 1 0] [{0 2} {1 1}]
}
