package kdtree

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// ball collects the rows within a fixed limit.
type ball struct {
	limit float64
	found []int32
}

func (b *ball) Expect(float64) float64 { return b.limit }

func (b *ball) Offer(row int32, distance float64) float64 {
	if distance <= b.limit {
		b.found = append(b.found, row)
	}
	return b.limit
}

func within(root *Node, s *Searcher, query []float64, limit float64) []int32 {
	b := &ball{limit: limit}
	s.K, s.Collector = 1, b
	s.Search(root, query)
	return slices.Sorted(slices.Values(b.found))
}

// A collector that returns a fixed limit makes a search by radius.
func Example() {
	root, err := Build(context.Background(), engine.Local{}, rows.Block{Cols: 1, Data: []float64{0, 1, 2, 3, 10}}, Indices(5))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(within(root, new(Searcher), []float64{2}, 1))
	// Output: [1 2 3]
}

// Small whole numbers make every distance exact, and many rows equal.
func TestRadiusSearchEqualsThePlainLoopAndPrunes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, ranges := range [][]int{{1}, {3, 1}, {500}, {40, 2, 1, 40, 3}} {
		data := rows.Block{Cols: len(ranges), Data: make([]float64, 20_000*len(ranges))}
		for i := range data.Data {
			data.Data[i] = float64(random.IntN(ranges[i%data.Cols]))
		}
		root, err := Build(t.Context(), engine.Local{}, data, Indices(data.Len()))
		if err != nil {
			t.Fatal(err)
		}
		for q := range 10 {
			var want []int32
			for i := range data.Len() {
				if kernel.SquaredDistance(data.Row(q), data.Row(i)) <= float64(q) {
					want = append(want, int32(i))
				}
			}
			var s Searcher
			if got := within(root, &s, data.Row(q), float64(q)); !slices.Equal(got, want) || s.Values > len(data.Data)/5 {
				t.Errorf("ranges %v: %d rows, want %d, after %d values", ranges, len(got), len(want), s.Values)
			}
		}
		if order := Order(data); !slices.Equal(slices.Sorted(slices.Values(order)), Indices(data.Len())) {
			t.Errorf("ranges %v: Order is no permutation", ranges)
		}
	}
}
