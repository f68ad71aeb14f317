package micro_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/algos/stream/micro"
)

// The radius survives a shift that would cancel it out of a sum of squares.
func Example() {
	for _, shift := range []float64{0, 1e9} {
		var c micro.Cluster
		c.Add([]float64{shift, shift}, 1)
		c.Add([]float64{shift + 2, shift}, 1)
		fmt.Println(c.Radius())
	}
	// Output:
	// 1
	// 1
}

func TestMergeAndRemoveAgreeWithTheRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(1e9, 1e9+100), 2, 50).Draw(t, "values")
		cut := rapid.IntRange(0, len(values)-1).Draw(t, "cut")
		of := func(values []float64) (c micro.Cluster) {
			for _, v := range values {
				c.Add([]float64{v}, 1)
			}
			return c
		}
		check := func(c micro.Cluster, values []float64) {
			mean, variance := stat.PopMeanVariance(values, nil)
			if c.Weight != float64(len(values)) || math.Abs(c.Center[0]-mean) > 1e-4 || math.Abs(c.Radius()*c.Radius()-variance) > 1e-2 {
				t.Fatalf("%+v for mean %v and variance %v", c, mean, variance)
			}
		}
		all := of(values[:cut])
		all.Merge(of(values[cut:]))
		check(all, values)
		rest := all.Clone()
		rest.Remove(of(values[:cut]))
		check(rest, values[cut:])
		if all.Remove(all.Clone()); all.Weight != 0 || all.Radius() != 0 {
			t.Fatalf("%+v is left", all)
		}
	})
}
