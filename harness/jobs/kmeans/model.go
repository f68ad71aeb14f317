package kmeans

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/kmeans"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/model"
)

const kind = "kmeans"

func init() { model.Register(kind, predict) }

// parameters is this kind's part of a model file.
type parameters struct {
	Centers [][]float64 `json:"centers"`
}

// HoldsRows reports whether a centre equals a row of the input, as it does if its cluster
// has one distinct row.
func (r *Result) HoldsRows() bool {
	const tolerance = 1e-12 // for the rounding of a mean
	for i, label := range r.sample.Labels {
		if slices.EqualFunc(r.sample.Rows.Row(i), r.fit.Centers.RawRowView(label), func(a, b float64) bool {
			return scalar.EqualWithinRel(a, b, tolerance)
		}) {
			return true
		}
	}
	return false
}

// Save writes the clustering to a model file, which is private if [Result.HoldsRows].
func (r *Result) Save(path string) error {
	save := model.SaveAggregate
	if r.HoldsRows() {
		save = model.Save
	}
	return save(path, kind, r.Report.Schema, r.scaler, parameters{rowsOf(r.fit.Centers)})
}

func predict(ctx context.Context, m *model.Model, request model.Request) (*model.Prediction, error) {
	var p parameters
	if err := m.Decode(&p); err != nil {
		return nil, err
	}
	cols := len(m.Schema.Columns)
	if len(p.Centers) == 0 || cols == 0 || slices.ContainsFunc(p.Centers, func(center []float64) bool { return len(center) != cols }) {
		return nil, m.Damaged(errors.New("its centres do not match its columns"))
	}
	t, err := m.ReadTable(ctx, request.Path, request.Table())
	if err != nil {
		return nil, err
	}
	fit := kmeans.Model{Centers: mat.NewDense(len(p.Centers), cols, slices.Concat(p.Centers...))}
	labels, err := fit.Predict(ctx, t.X, request.Options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name(request.Path), err)
	}
	return &model.Prediction{Labels: output.Labels{Values: labels, Skipped: t.Skipped}, Report: t.Report}, nil
}
