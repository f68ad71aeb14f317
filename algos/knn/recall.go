package knn

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
)

// sampleQueries is the size of the samples that tune and measure the recall.
const sampleQueries = 256

// Recall says how well a model finds the true neighbours.
type Recall struct {
	// Share is the part of the neighbours found that are no farther than the true k-th.
	Share float64 `json:"share"`
	// Queries is the size of the sample.
	Queries int `json:"queries"`
}

// Recall compares the model's neighbours with the true ones on a random sample
// of the rows of x. For an exact method it is 1.
func (m *Model) Recall(ctx context.Context, x mat.Matrix, options engine.Options) (Recall, error) {
	if m.finder == nil {
		return Recall{}, fmt.Errorf("method %s finds no neighbours, so it has no recall", m.info.Method)
	}
	queries, _, err := m.queries(ctx, x, options, survey{})
	if err != nil {
		return Recall{}, err
	}
	index, approximate := m.finder.(*hashIndex)
	if !approximate || index.Exact {
		return Recall{Share: 1, Queries: min(queries.Len(), sampleQueries)}, nil
	}
	k := m.info.K
	sample := queries.Pick(RecallSample(queries.Len(), m.seed))
	got, err := findAll(ctx, options.Runner(), index, sample, k)
	if err != nil {
		return Recall{}, err
	}
	truth, err := findAll(ctx, options.Runner(), index.exactly(), sample, k)
	if err != nil {
		return Recall{}, err
	}
	hits := 0
	for at, distance := range got.Distances {
		if distance <= truth.Distances[at/k*k+k-1] {
			hits++
		}
	}
	return Recall{Share: float64(hits) / float64(len(got.Distances)), Queries: sample.Len()}, nil
}

// RecallSample returns which of n queries [Model.Recall] samples under a
// [Config.Seed]. Those rows alone give the same recall as all of them.
func RecallSample(n int, seed uint64) []int {
	return sampleOf(n, sampleQueries, rand.New(rand.NewPCG(seed, 1)), func(i int) int { return i })
}

// exactly returns an index of the same buckets that finds the true neighbours.
func (x hashIndex) exactly() *hashIndex {
	x.Probes, x.Exact = firstProbes, true
	return &x
}

func findAll(ctx context.Context, e engine.Engine, x finder, queries rows.Block, k int) (found, error) {
	all := newFound(queries.Len(), k)
	_, err := x.find(ctx, e, queries, k, func(query int, rows []int32, sums []float64) {
		copy(all.Rows[query*k:], rows)
		copy(all.Distances[query*k:], sums)
	})
	return all, err
}

// tune returns the fewest probes that reach the target recall for a sample of
// the training rows, each left out of its own neighbours.
func (x *hashIndex) tune(ctx context.Context, cfg Config, random *rand.Rand) (int, error) {
	n, buckets := x.Points.Data.Len(), len(x.Buckets)
	least := max(2, (min(leastScanned, routingCost/gridWords(x.Points))*buckets+n-1)/n)
	if least >= buckets || cfg.K == n {
		return buckets, nil
	}
	sample := x.Points.Data.Pick(sampleOf(n, sampleQueries, random, func(i int) int { return i }))
	k := cfg.K + 1
	truth, err := findAll(ctx, cfg.Runner(), x.exactly(), sample, k)
	if err != nil {
		return 0, err
	}
	homes, err := nearestCenters(ctx, cfg.Runner(), x.Centers, x.Points.Data, truth.Rows, 1)
	if err != nil {
		return 0, err
	}
	sums := make([]float64, buckets)
	var needed []int // the probes that it takes to find each true neighbour
	for i := range sample.Len() {
		for b := range sums {
			sums[b] = x.Points.Norm.Estimate(sample.Row(i), x.Centers.Points.Data.Row(b))
		}
		for _, home := range homes.Rows[i*k+1 : (i+1)*k] {
			needed = append(needed, floats.Count(func(sum float64) bool { return sum <= sums[home] }, sums))
		}
	}
	slices.Sort(needed)
	return max(least, needed[int(math.Ceil(cfg.TargetRecall*float64(len(needed))))-1]), nil
}
