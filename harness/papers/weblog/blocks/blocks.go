// Package blocks turns an access log into the web-log paper's feature vectors:
// one for each block of consecutive requests.
//
// The paper names neither its features nor its way of selecting them, so both
// are ours. To cluster the visitors of a site, use package traffic: a block
// mixes the requests of whoever was on the site at that moment.
package blocks

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/algos/traffic"
)

// Config says how a log is cut. The zero value works.
type Config struct {
	// Length is the number of requests in a block; 0 means 20.
	Length int
	// Overlap starts a block at every request, not where the last one ended.
	Overlap bool
	// Columns lists the features to compute; none means all 100.
	Columns []int
}

// Vectors holds a row for each block and a column for each feature, scaled to
// run from 0 to 1. A feature that never changes is 0.
type Vectors struct {
	Names []string
	X     *mat.Dense
}

// Of returns the vectors of requests, which are in the log's order. It takes
// time in proportion to requests times columns, whatever the blocks' length.
func Of(requests []traffic.Request, cfg Config) (Vectors, error) {
	length := cmp.Or(cfg.Length, 20)
	if length < 1 || length > len(requests) {
		return Vectors{}, fmt.Errorf("%d requests cannot be cut into blocks of %d", len(requests), length)
	}
	step := length
	if cfg.Overlap {
		step = 1
	}
	features := featuresOf(requests)
	if len(cfg.Columns) > 0 {
		all := features
		features = nil
		for _, j := range cfg.Columns {
			if j < 0 || j >= len(all) {
				return Vectors{}, fmt.Errorf("there is no feature %d: they run from 0 to %d", j, len(all)-1)
			}
			features = append(features, all[j])
		}
	}

	v := Vectors{X: mat.NewDense((len(requests)-length)/step+1, len(features), nil)}
	for j, feature := range features {
		v.Names = append(v.Names, feature.name)
		byStart := feature.measure(len(requests), length)
		for start := 0; start < len(byStart); start += step {
			v.X.Set(start/step, j, byStart[start])
		}
	}
	scaler, err := scale.Fit(v.X, scale.MinMax)
	if err != nil {
		return Vectors{}, err
	}
	return v, scaler.ApplyInPlace(v.X)
}

// Best returns the indices of the n columns that best stand for all of them, or
// of all if there are fewer. With every column standardised, each in turn is the
// one whose linear fit explains the most of what those before it left, so
// constant and redundant features come last. The rule sees no labels, and so
// favours no way of clustering.
func (v Vectors) Best(n int) []int {
	const nothing = 1e-9  // of a standardised column's variance
	var left mat.SymDense // the correlation that the chosen columns do not explain
	stat.CorrelationMatrix(&left, v.X, nil)
	for j := range v.Names {
		if column := mat.Col(nil, j, v.X); floats.Min(column) == floats.Max(column) {
			for other := range v.Names {
				left.SetSym(j, other, 0)
			}
		}
	}
	var best []int
	for len(best) < min(n, len(v.Names)) {
		explained := make([]float64, len(v.Names))
		for j := range explained {
			if column := mat.Col(nil, j, &left); slices.Contains(best, j) {
				explained[j] = -1
			} else if column[j] > nothing {
				explained[j] = floats.Dot(column, column) / column[j]
			}
		}
		j := floats.MaxIdx(explained)
		best = append(best, j)
		if explained[j] > 0 {
			left.SymRankOne(&left, -1/left.At(j, j), mat.NewVecDense(len(explained), mat.Col(nil, j, &left)))
		}
	}
	return best
}
