package kernel

import (
	"math/rand/v2"
	"testing"
)

func TestEstimateIsExactOnWholeNumbers(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		value := wholeNumbers(rand.New(rand.NewPCG(1, 1)))
		for cols := range 5 * Lanes {
			query, row := filled(1, cols, value).Data, filled(1, cols+Lanes, value).Data
			Prefetch(query)
			for _, norm := range []Norm{L2, L1} {
				var want float64
				for c, v := range query {
					want += norm.Term(v - row[c])
				}
				if got := norm.Estimate(query, row); got != want {
					t.Errorf("norm %d, %d columns: got %g, want %g", norm, cols, got, want)
				}
			}
		}
	})
}
