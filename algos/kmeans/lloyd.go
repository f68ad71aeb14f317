package kmeans

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

type stopRule struct {
	MaxIterations int
	Tolerance     float64
}

// lloyd drives one run of Lloyd's algorithm.
type lloyd struct {
	engine engine.Engine
	states engine.Dataset[*partition]
	prune  bool
	keep   bool // finish leaves the labels with the engine
	last   *round
}

func newLloyd(e engine.Engine, parts engine.Dataset[rows.Block], o opening, prune bool) *lloyd {
	return &lloyd{engine: e, states: engine.Map(parts, openTask, o).Cache(), prune: prune}
}

// next returns the broadcast for a pass with new centres.
func (l *lloyd) next(centers rows.Block) *round {
	r := &round{Centers: centers}
	if l.prune && l.last != nil {
		r.Erosion = erosion(l.last, centers)
	}
	l.last = r
	return r
}

// totals is a sum of rows and a weight for each cluster.
type totals struct{ rows.Block }

func (t *totals) add(part rows.Block) {
	if t.Data == nil {
		t.Block = rows.Block{Cols: part.Cols, Data: make([]float64, len(part.Data)), Weights: make([]float64, part.Len())}
	}
	floats.Add(t.Data, part.Data)
	floats.Add(t.Weights, part.Weights)
}

// iterate moves centers until stop says that they have settled.
func (l *lloyd) iterate(ctx context.Context, centers rows.Block, stop stopRule) (solution, error) {
	s := solution{Centers: centers}
	for !s.Converged && s.Iterations < stop.MaxIterations {
		var total totals
		err := engine.Each(ctx, l.engine, engine.Map(l.states, assignTask, l.next(s.Centers)), func(_ int, part rows.Block) error {
			total.add(part)
			return nil
		})
		if err != nil {
			return s, err
		}
		moved, empty := means(total, s.Centers)
		if len(empty) > 0 {
			if moved, err = l.refill(ctx, moved, empty); err != nil {
				return s, err
			}
		} else {
			s.Converged = kernel.SquaredDistance(moved.Data, s.Centers.Data) <= stop.Tolerance*variance(moved, total)
		}
		s.Centers = moved
		s.Iterations++
	}
	return s, nil
}

// means returns each cluster's mean, and the clusters with no weight, which keep
// their old centres.
func means(total totals, old rows.Block) (centers rows.Block, empty []int) {
	centers = rows.Block{Cols: old.Cols, Data: slices.Clone(old.Data)}
	for j := range centers.Len() {
		weight, center := total.Weight(j), centers.Row(j)
		if weight == 0 {
			empty = append(empty, j)
			continue
		}
		for c, sum := range total.Row(j) {
			center[c] = sum / weight
		}
	}
	return centers, empty
}

// variance returns the weighted variance of the centres, averaged over the
// columns. It stands in for the rows' variance, which is never less.
func variance(centers rows.Block, total totals) float64 {
	weights, mean := total.Weights, make([]float64, centers.Cols)
	for j := range weights {
		floats.Add(mean, total.Row(j))
	}
	floats.Scale(1/floats.Sum(weights), mean)
	squared := make([]float64, len(weights))
	for j := range squared {
		squared[j] = kernel.SquaredDistance(centers.Row(j), mean)
	}
	return stat.Mean(squared, weights) / float64(centers.Cols)
}

// errIndistinct reports distinct rows whose squared distances underflow to 0.
var errIndistinct = errors.New("the rows are too close together to tell k clusters apart: scale the columns, or use a smaller k")

// finish labels all n rows by the centres of s, refilling any empty cluster.
func (l *lloyd) finish(ctx context.Context, s solution, n int) (*Result, error) {
	var labels []int
	if !l.keep {
		labels = make([]int, 0, n)
	}
	for centers := s.Centers; ; {
		result := &Result{
			Model:  Model{Centers: rows.Block{Cols: centers.Cols, Data: slices.Clone(centers.Data)}.Matrix()},
			Labels: labels, Sizes: make([]int, centers.Len()),
			Iterations: s.Iterations, Converged: s.Converged, Candidates: s.candidates,
		}
		weights := make([]float64, centers.Len())
		add := func(_ int, part labelling) error {
			result.add(part.Labels)
			result.Inertia += part.Inertia
			floats.Add(weights, part.Weights)
			return nil
		}
		var err error
		if labelled := engine.Map(l.states, labelTask, l.next(centers)); l.keep {
			err = result.keep(ctx, l.engine, labelled, add)
		} else {
			err = engine.Each(ctx, l.engine, labelled, add)
		}
		if err != nil {
			return nil, err
		}
		empty, _ := floats.Find(nil, func(weight float64) bool { return weight == 0 }, weights, -1)
		if len(empty) == 0 {
			return result, nil
		}
		refilled, err := l.refill(ctx, centers, empty)
		if err != nil {
			return nil, err
		}
		if slices.Equal(refilled.Data, centers.Data) {
			return nil, errIndistinct
		}
		centers = refilled
	}
}

func (r *Result) add(labels []int32) {
	first, sizes := len(r.Labels), r.Sizes
	r.Labels = r.Labels[:first+len(labels)]
	wide := r.Labels[first:]
	for i, label := range labels {
		wide[i] = int(label)
		sizes[label]++
	}
}
