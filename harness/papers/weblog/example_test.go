package weblog_test

import (
	"context"
	"fmt"
	"log"

	"github.com/quarry/quarry/harness/papers/weblog"
)

// One experiment can run alone.
func Example() {
	tables, err := weblog.Paper.Try(context.Background(), "hardware")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tables.Get("table3").Where("setting", "nodes").Texts("value"))
	// Output: [8]
}
