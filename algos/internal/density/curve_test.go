package density

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// Whole coordinates make many ties, and the last weight is more than all the rows have.
func TestKDistancesAgainstSorting(t *testing.T) {
	const n = 300
	random := rand.New(rand.NewPCG(1, 0))
	for _, cols := range []int{1, 3, 20} {
		data := rows.Block{Cols: cols}
		for range n * cols {
			data.Data = append(data.Data, float64(random.IntN(9)))
		}
		for i := 0; cols != 3 && i < n; i++ {
			data.Weights = append(data.Weights, float64(1+random.IntN(8))/4)
		}
		index, err := NewIndex(t.Context(), engine.Local{}, data, 200)
		if err != nil {
			t.Fatal(err)
		}
		for _, minWeight := range []float64{2, 11, 90, 1000} {
			var want []float64
			for i := range n {
				squared := func(j int32) float64 { return kernel.SquaredDistance(data.Row(i), data.Row(int(j))) }
				order := slices.SortedFunc(slices.Values(kdtree.Indices(n)), func(a, b int32) int { return cmp.Compare(squared(a), squared(b)) })
				last := 0
				for weight := data.Weight(int(order[0])); weight < minWeight && last < n-1; weight += data.Weight(int(order[last])) {
					last++
				}
				want = append(want, math.Sqrt(squared(order[last])))
			}
			slices.Sort(want)
			if got, err := index.KDistances(t.Context(), engine.Local{}, minWeight, n); err != nil || !slices.Equal(got, want) {
				t.Errorf("%d columns and weight %v give %v, want %v: %v", cols, minWeight, got, want, err)
			}
		}
	}
}
