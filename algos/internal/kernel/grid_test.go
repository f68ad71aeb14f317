package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/quarry/quarry/algos/rows"
)

func TestGridSiftsExactlyOnWholeNumbers(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		for cols := 1; cols <= 34; cols++ {
			within := func(radius float64) func() float64 { // with corners, where the sums are greatest
				return func() float64 {
					return math.Trunc(max(-1, min(1, 4*random.Float64()-2)) * radius / math.Sqrt(float64(cols)))
				}
			}
			block := func(n int, value func() float64) rows.Block {
				b := rows.Block{Cols: cols}
				for range n * cols {
					b.Data = append(b.Data, value())
				}
				return b
			}
			n := 1 + cols*15%SieveRows
			data, queries := block(n, within(rowRadius)), block(SieveQueries, within(queryRadius))
			grid := Grid{Origin: make([]float64, cols), Scale: 1}
			distance := func(q, i int) float32 { return float32(SquaredDistance(queries.Row(q), data.Row(i))) }
			var s Sieve
			for q := range s.OnGrid {
				s.OnGrid[q], s.Limits[q] = make([]int32, grid.Words()), distance(q, 0)
				grid.Narrow(s.OnGrid[q], queries.Row(q))
			}
			grid.Sift(&s, grid.Pack(nil, data, indices(n)))
			for at := range n * SieveQueries {
				q, i := at%SieveQueries, at/SieveQueries
				got, within := s.Distances[q][i], s.Masks[q][i/64]>>(i%64)&1 == 1
				if want := distance(q, i); got != want || within != (want <= s.Limits[q]) {
					t.Fatalf("%d columns, query %d, row %d: got %g, %t, want %g", cols, q, i, got, within, want)
				}
			}
		}
	})
}

// The second row is the nearer, but rounds to the farther.
func TestGridBlurCoversRounding(t *testing.T) {
	const cols, half = 16, 0.4999
	data, query := rows.Block{Cols: cols, Data: make([]float64, 2*cols)}, make([]float64, cols)
	for c := range query {
		query[c], data.Row(0)[c], data.Row(1)[c] = -half, 100+half, -101-half+0.01
	}
	grid := Grid{Origin: make([]float64, cols), Scale: 1}
	var s Sieve
	var blur Blur
	for q := range s.OnGrid {
		s.OnGrid[q] = make([]int32, grid.Words())
		blur = grid.Narrow(s.OnGrid[q], query)
	}
	grid.Sift(&s, grid.Pack(nil, data, indices(2)))
	if near, far := float64(s.Distances[0][0]), float64(s.Distances[0][1]); far <= near || far > blur.Widen(near) {
		t.Errorf("the distances are %g and %g, and the limit %g", near, far, blur.Widen(near))
	}
	if query[0] = queryRadius + 1; !math.IsInf(grid.Narrow(s.OnGrid[0], query).Widen(0), 1) {
		t.Error("a query off the grid has a limit")
	}
}

func TestRoundRowClampsAndRoundsToEven(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 0))
		for cols := 1; cols <= 40; cols++ {
			grid := Grid{Origin: filled(1, cols, func() float64 { return float64(random.IntN(9)) }).Data, Scale: 0.5}
			row := filled(1, cols, func() float64 { return float64(random.IntN(9000) - 4500) }).Data
			words, squared := make([]int32, grid.Words()), int32(0)
			within := grid.place(words, row)
			for c, v := range row {
				want := int32(math.RoundToEven((v - grid.Origin[c]) / 2))
				if squared += want * want; halves(words[c/2])[c%2] != want {
					t.Fatalf("%d columns: column %d is %d, want %d", cols, c, halves(words[c/2])[c%2], want)
				}
			}
			if !within || words[len(words)-1] != squared {
				t.Fatalf("%d columns: the squared length is %d, want %d", cols, words[len(words)-1], squared)
			}
			for _, far := range []float64{62_100, -70_000, 2 * 65_536, 1e15, -1e140} {
				if row[random.IntN(cols)] = far; grid.place(words, row) {
					t.Fatalf("%d columns: %g is on the grid", cols, far)
				}
			}
		}
	})
}
