package clustream_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/stream/clustream"
	"github.com/quarry/quarry/algos/stream/micro"
	"github.com/quarry/quarry/data/shapes"
)

func column(values ...float64) *mat.Dense { return mat.NewDense(len(values), 1, values) }

// The row at 100 makes the closest pair merge. By tick 9 that pair is stale.
func Example() {
	c, _ := clustream.New(context.Background(), column(0, 2, 10, 12), clustream.Config{MicroClusters: 2})
	show := func() {
		micros := c.MicroClusters()
		slices.SortFunc(micros, func(a, b clustream.MicroCluster) int { return int(a.Center[0] - b.Center[0]) })
		for _, m := range micros {
			fmt.Print(m.Weight, m.Center, slices.Sorted(slices.Values(m.IDs)), ";")
		}
		fmt.Println()
	}
	_ = c.Add(1, column(100))
	show()
	_ = c.Add(9, column(101, 500))
	show()
	// Output:
	// 4 [6] [0 1];1 [100] [2];
	// 2 [100.5] [2];1 [500] [3];
}

func TestStamp(t *testing.T) {
	m := clustream.MicroCluster{Cluster: micro.Cluster{Weight: 100}, Times: micro.Cluster{Weight: 100, Center: []float64{50}, Scatter: []float64{400}}}
	if few, many := m.Stamp(51), m.Stamp(10); few != 50 || math.Abs(many-(50+2*1.644854)) > 1e-5 {
		t.Errorf("stamps %g and %g", few, many)
	}
}

// plain is the online step with no deletion and no cached neighbours.
func plain(micros []micro.Cluster, row []float64) []micro.Cluster {
	nearest := func(to []float64, except int) (best int, least float64) {
		least = math.Inf(1)
		for i, m := range micros {
			if d := floats.Distance(m.Center, to, 2); d < least && i != except {
				best, least = i, d
			}
		}
		return best, least
	}
	i, d := nearest(row, -1)
	boundary := 2 * micros[i].Radius()
	if boundary == 0 {
		_, boundary = nearest(micros[i].Center, i)
	}
	if d > boundary {
		a, b, least := 0, 0, math.Inf(1)
		for j, m := range micros {
			if other, d := nearest(m.Center, j); d < least {
				a, b, least = j, other, d
			}
		}
		micros[a].Merge(micros[b])
		micros[b], i = micro.Cluster{}, b
	}
	micros[i].Add(row, 1)
	return micros
}

func TestAgreesWithThePlainAlgorithmAndSubtractsSnapshots(t *testing.T) {
	g := shapes.New(shapes.Config{Noise: 0.3})
	first, _ := g.Next(100)
	c, err := clustream.New(t.Context(), first, clustream.Config{MicroClusters: 40, Lifetime: 1000})
	if err != nil {
		t.Fatal(err)
	}
	var want []micro.Cluster
	var recent, gained micro.Cluster
	for _, m := range c.MicroClusters() {
		want = append(want, m.Cluster)
	}
	for tick := int64(1); tick <= 20; tick++ {
		x, _ := g.Next(100)
		if err := c.Add(tick, x); err != nil {
			t.Fatal(err)
		}
		for i := range 100 {
			if want = plain(want, x.RawRowView(i)); tick > 15 {
				recent.Add(x.RawRowView(i), 1)
			}
		}
	}
	same := func(a micro.Cluster) func(micro.Cluster) bool {
		return func(b micro.Cluster) bool {
			return a.Weight == b.Weight && floats.EqualApprox(a.Center, b.Center, 1e-9) && floats.EqualApprox(a.Scatter, b.Scatter, 1e-9)
		}
	}
	for _, m := range c.MicroClusters() {
		if !slices.ContainsFunc(want, same(m.Cluster)) {
			t.Fatalf("the plain algorithm has no %+v", m)
		}
	}
	for _, m := range c.Since(5) {
		gained.Merge(m.Cluster)
	}
	if !same(recent)(gained) {
		t.Errorf("the last five ticks hold %+v, want %+v", gained, recent)
	}
}
