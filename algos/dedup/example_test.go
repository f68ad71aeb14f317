package dedup_test

import (
	"context"
	"fmt"
	"log"

	"github.com/quarry/quarry/algos/dedup"
)

func Example() {
	ctx := context.Background()
	result, err := dedup.Fit(ctx, []string{
		"10:00:01 user ann logged in from 192.0.2.1",
		"10:00:07 disk /dev/sda is full",
		"10:02:30 user bo logged in from 192.0.2.44",
	}, dedup.Config{})
	if err != nil {
		log.Fatal(err)
	}
	groups, err := result.Largest(ctx, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Kept, groups[0].Lines, groups[0].Template)
	// Output: [0 1] 2 <*> user <*> logged in from <*>
}

func ExampleRecord() {
	result, err := dedup.Fit(context.Background(), []string{
		dedup.Record("Acme Corporation", "12 High Street"),
		dedup.Record("ACME Corp.", "12 Hihg St"),
		dedup.Record("Acme Corporation", "870 High Street"),
	}, dedup.Config{Mode: dedup.Records})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Labels)
	// Output: [0 0 1]
}
