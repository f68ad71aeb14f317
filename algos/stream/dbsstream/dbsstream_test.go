package dbsstream_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/stream/dbsstream"
	"github.com/quarry/quarry/algos/stream/topology"
)

func column(values ...float64) rows.Block { return rows.Block{Cols: 1, Data: values} }

// A local cluster joins two global ones, noise is dropped, and old clusters go.
func Example() {
	ctx := context.Background()
	c, _ := dbsstream.New(ctx, column(0, 0, 2, 2).Matrix(), dbsstream.Config{Eps: 1, MinPoints: 2})
	fmt.Println(c.Kept())
	for _, batch := range []topology.Batch{{Tick: 1, Rows: column(1, 1, 50)}, {Tick: 5, Rows: column(9, 9)}} {
		_, _ = topology.Step(ctx, c, batch, 1, engine.Options{})
		fmt.Println(c.Kept())
	}
	// Output:
	// 2 4
	// 1 6
	// 1 2
}

func TestMoreNodesThinTheDensity(t *testing.T) {
	for nodes, want := range map[int]int{1: 0, 2: -1} {
		c, err := dbsstream.New(t.Context(), column(50).Matrix(), dbsstream.Config{Eps: 1, MinPoints: 3})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := topology.Step(t.Context(), c, topology.Batch{Tick: 1, Rows: column(0, 0, 0, 0)}, nodes, engine.Options{}); err != nil {
			t.Fatal(err)
		}
		model, err := c.Query(t.Context(), 1)
		if err != nil {
			t.Fatal(err)
		}
		if labels, err := model.Predict(t.Context(), column(0).Matrix(), engine.Options{}); err != nil || labels[0] != want {
			t.Errorf("%d nodes: %v, %v", nodes, labels, err)
		}
	}
}
