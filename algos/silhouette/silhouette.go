// Package silhouette scores a clustering by how much nearer rows are to their
// own cluster than to the next one (Rousseeuw, 1987).
//
// A row's silhouette is (b-a)/max(a,b), where a is its mean Euclidean distance
// to the other rows of its cluster and b the least mean distance to another
// cluster. A row alone in its cluster scores 0. Time is quadratic in the rows
// that are scored, and memory linear.
package silhouette

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/classes"
	"github.com/quarry/quarry/algos/rows"
)

// By default up to ExactRows rows are all scored, and of more a sample of about
// DefaultSampleRows.
const (
	ExactRows         = 20_000
	DefaultSampleRows = 5_000
)

// All is the Config.SampleRows that scores every row, however many there are.
const All = math.MaxInt

// ErrUndefined reports that there are fewer than two clusters to compare.
var ErrUndefined = errors.New("the silhouette is undefined for fewer than two clusters")

// Config holds the options of [Score]. The zero value works.
type Config struct {
	engine.Options
	// SampleRows is about how many rows to score; see [ExactRows] for 0. The
	// sample is drawn cluster by cluster, and so misses none, however small.
	SampleRows int
	// Seed chooses the sample.
	Seed uint64
	// Weights weighs each row in all the means; nil weighs them equally.
	Weights []float64
}

// Result is a clustering's score, from -1 (rows lie in other clusters) to 1.
type Result struct {
	// Mean is the mean silhouette of the clustered rows.
	Mean float64
	// Clusters holds the mean silhouette of each label's rows.
	Clusters map[int]float64
	// Rows is the number of rows that were scored.
	Rows int
	// Sampled is true when that is not all of them, and the means are estimates.
	Sampled bool
}

// Score returns the silhouette of the rows of x under labels. Rows with a
// negative label are noise, and are left out.
func Score(ctx context.Context, x mat.Matrix, labels []int, cfg Config) (Result, error) {
	scorer, err := NewScorer(x, cfg)
	if err != nil {
		return Result{}, err
	}
	sample, err := scorer.draw(ctx, labels)
	if err != nil {
		return Result{}, err
	}
	return sample.Score(ctx, cfg.Options)
}

// renumber numbers the labels from 0 in their order, and counts their rows. A row
// that takes no part gets -1.
func renumber(data rows.Block, labels []int) (names []int, numbers []int32, sizes []int) {
	names, indices := classes.Number(labels)
	numbers, sizes = make([]int32, len(labels)), make([]int, len(names))
	for i, label := range labels {
		if numbers[i] = -1; label >= 0 && data.Weight(i) > 0 {
			numbers[i] = int32(indices[i])
			sizes[indices[i]]++
		}
	}
	return names, numbers, sizes
}

// Score returns the silhouette of the clustering that s stands for.
func (s *Sample) Score(ctx context.Context, on engine.Options) (Result, error) {
	return s.score(func(all clustering) ([]tally, error) { return all.measure(ctx, on.Runner()) })
}

func (s *Sample) score(measure func(clustering) ([]tally, error)) (Result, error) {
	all := clustering{Rows: s.Rows, Starts: s.starts}
	for c := range len(s.starts) - 1 {
		all.Totals = append(all.Totals, floats.Sum(s.Rows.Weights[s.starts[c]:s.starts[c+1]]))
	}
	if len(all.Totals) < 2 {
		return Result{}, ErrUndefined
	}
	tallies, err := measure(all)
	if err != nil {
		return Result{}, err
	}
	result := Result{Clusters: make(map[int]float64), Rows: s.Rows.Len(), Sampled: s.partial}
	var total float64
	for c, weight := range all.Totals {
		var sum float64
		for i := s.starts[c]; i < s.starts[c+1]; i++ {
			sum += float64(s.Rows.Weights[i] * tallies[i].silhouette())
		}
		result.Clusters[s.Labels[s.starts[c]]] = sum / weight
		result.Mean += sum
		total += weight
	}
	result.Mean /= total
	return result, nil
}
