package catalog_test

import (
	"context"
	"fmt"
	"log"

	"github.com/quarry/quarry/data/catalog"
)

// The real set and its stand-in have the same shape; yeast.StandIn tells which this is.
func Example() {
	yeast, err := catalog.Catalog{Offline: true}.Table(context.Background(), "yeast")
	if err != nil {
		log.Fatal(err)
	}
	rows, features := yeast.X.Dims()
	fmt.Println(rows, "rows,", features, "features,", len(yeast.Classes), "classes")
	// Output: 1484 rows, 8 features, 10 classes
}
