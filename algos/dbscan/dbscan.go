// Package dbscan finds clusters of any shape by density (Ester et al., 1996),
// exactly and in linear memory.
//
// A row's neighbours are the rows at a Euclidean distance of at most Eps, itself
// included, up to the rounding of decimals to float64: 0.3 and 0.4 are neighbours at
// an Eps of 0.1. A row with MinPoints of them is a core, and cores that are neighbours
// share a cluster. Any other row joins the cluster of its nearest core within Eps,
// or is [Noise]; of two equally near cores, the one whose coordinates sort first
// wins. So the clusters depend on neither the order of the rows nor the workers.
package dbscan

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/density"
	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/rows"
)

// Noise is the label of a row in no cluster.
const Noise = density.Noise

// Config holds the options of [Fit]. The zero value works.
type Config struct {
	engine.Options
	// Eps is the greatest distance of a neighbour; 0 has it suggested from the data.
	Eps float64
	// MinPoints is the number of neighbours that makes a core; 0 means the binary
	// logarithm of the number of rows, and at least 3.
	MinPoints int
	// Weights holds how many rows each row counts for; nil means 1.
	Weights []float64
	// PartitionRows is the most rows in a task; 0 means 16,384, or a 24th of the
	// rows if that is more.
	PartitionRows int
	// OmitCores leaves the Cores and CoreLabels of the result empty, which saves a copy
	// of most rows. [Result.CopyCores] fills them in.
	OmitCores bool
}

// Check returns an error if an option is out of range.
func (c Config) Check() error {
	switch {
	case c.Eps != 0 && !(c.Eps >= density.MinEps && c.Eps <= math.MaxFloat64):
		return fmt.Errorf("eps is %g: it must be finite and at least %g", c.Eps, density.MinEps)
	case c.MinPoints < 0:
		return fmt.Errorf("min-points is %d: it must be at least 1", c.MinPoints)
	case c.PartitionRows < 0:
		return fmt.Errorf("PartitionRows is %d: it must not be negative", c.PartitionRows)
	}
	return nil
}

// Result is a clustering.
type Result struct {
	Model
	// MinPoints is the value that was used.
	MinPoints int
	// Labels holds each row's cluster. They are numbered by their first core row.
	Labels []int
	// IsCore says of each row whether it is a core.
	IsCore []bool
	// Sizes holds each cluster's number of rows, and Noise the number in none.
	Sizes []int
	Noise int
	// KDistances is the sorted k-distance curve of a sample, if Eps was suggested.
	KDistances []float64
}

// Fit clusters the rows of x.
func Fit(ctx context.Context, x mat.Matrix, cfg Config) (*Result, error) {
	data, err := checked(x, cfg)
	if err != nil {
		return nil, err
	}
	e, r := cfg.Runner(), &Result{Model: Model{Eps: cfg.Eps}, MinPoints: cfg.MinPoints}
	index, err := density.NewIndex(ctx, e, data, cfg.PartitionRows)
	if err != nil {
		return nil, err
	}
	if r.MinPoints == 0 {
		if r.MinPoints = density.MinPoints(float64(data.Len())); data.Weights != nil {
			r.MinPoints = density.MinPoints(floats.Sum(data.Weights))
		}
	}
	if r.Eps == 0 {
		suggestion, err := index.Suggest(ctx, e, data, float64(r.MinPoints))
		if err != nil {
			return nil, err
		}
		r.Eps, r.KDistances = suggestion.Eps, suggestion.Curve
	}
	clustering, err := index.Cluster(ctx, e, r.Eps, float64(r.MinPoints))
	if err != nil {
		return nil, err
	}
	r.IsCore = clustering.IsCore()
	r.Sizes = make([]int, clustering.Clusters)
	if r.Labels, err = clustering.TakeLabels(ctx, e); err != nil {
		return nil, err
	}
	for _, label := range r.Labels {
		if label == Noise {
			r.Noise++
		} else {
			r.Sizes[label]++
		}
	}
	if !cfg.OmitCores {
		r.CopyCores(data.Matrix())
	}
	return r, nil
}

func checked(x mat.Matrix, cfg Config) (rows.Block, error) {
	data := rows.Of(x)
	if err := cfg.Check(); err != nil {
		return data, err
	}
	if err := checkRows(data); err != nil {
		return data, err
	}
	return data.WithWeights(cfg.Weights)
}

func checkRows(data rows.Block) error {
	if data.Len() > math.MaxInt32/2 {
		return fmt.Errorf("there are %d rows, and the most is %d", data.Len(), math.MaxInt32/2)
	}
	return data.Check()
}

// CoreCount returns the number of core points.
func (r *Result) CoreCount() (count int) {
	for _, isCore := range r.IsCore {
		if isCore {
			count++
		}
	}
	return count
}

// CopyCores sets Cores and CoreLabels from x, which must be the fitted rows.
func (r *Result) CopyCores(x mat.Matrix) {
	data, count := rows.Of(x), r.CoreCount()
	kdtree.FreeGarbage(data.Len())
	cores := rows.Block{Cols: data.Cols, Data: rows.Allocate(count * data.Cols)}
	labels := make([]int, 0, count)
	for i, isCore := range r.IsCore {
		if isCore {
			to := cores.Row(len(labels))
			for c, v := range data.Row(i) {
				to[c] = v
			}
			labels = append(labels, r.Labels[i])
		}
	}
	r.Cores, r.CoreLabels = cores.Matrix(), labels
}
