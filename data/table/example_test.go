package table_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/data/table"
)

func ExampleRead() {
	t, err := table.Read(context.Background(), "testdata/orders.csv", table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(t.Describe())
	fmt.Println(mat.Row(nil, 0, t.X), t.Skipped)
	for _, note := range t.Notes {
		fmt.Println(note)
	}
	// Output:
	// Columns used: Weight, Price
	// Not used:     Order ID (an id), Town (text)
	// [1.5 1200.5] [1 3]
	// testdata/orders.csv:1: left out 1 line above the table, from "Orders in March"
	// testdata/orders.csv:5: column "Weight" has no value; left out 1 of 3 rows for missing values
	// testdata/orders.csv:7: left out 1 line below the table, from "Total;;3,75;1.330,49 €"
}

func ExampleScan() {
	rows, err := table.Scan(context.Background(), "testdata/orders.csv", table.Options{Label: "town"})
	if err != nil {
		log.Fatal(err)
	}
	defer rows.Close()
	for row, err := rows.Next(); !errors.Is(err, io.EOF); row, err = rows.Next() {
		switch {
		case err == nil:
			fmt.Println(row.Label, row.Values)
		case errors.Is(err, table.ErrMissing):
			fmt.Println(err)
		default:
			fmt.Println("stopped:", err)
			return
		}
	}
	// Output:
	// Köln [1.5 1200.5]
	// testdata/orders.csv:5: column "Weight" has no value
	// Bern [2.25 30]
}

func ExampleOpenRecords() {
	records, err := table.OpenRecords(context.Background(), "testdata/orders.csv", table.Options{Columns: []string{"town", "price"}})
	if err != nil {
		log.Fatal(err)
	}
	defer records.Close()
	for record, err := records.Next(); err == nil; record, err = records.Next() {
		if record.Line == 4 {
			fmt.Printf("%q from %s", record.Fields, record.Raw)
		}
	}
	// Output: ["Köln" "1.200,50 €"] from 17;Köln;1,5;1.200,50 €
}
