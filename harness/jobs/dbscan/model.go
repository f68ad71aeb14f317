package dbscan

import (
	"context"
	"errors"
	"fmt"

	"github.com/quarry/quarry/algos/dbscan"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/model"
)

const kind = "dbscan"

func init() { model.Register(kind, predict) }

// parameters is this kind's part of a model file.
type parameters struct {
	Eps    float64      `json:"eps"`
	Cores  model.Floats `json:"cores"`
	Labels []int        `json:"labels"`
}

// Save writes a model of scaled rows to a model file.
func (s Space) Save(path string, fit dbscan.Model) error {
	return model.Save(path, kind, s.Schema, s.Scaler, parameters{fit.Eps, rows.Of(fit.Cores).Data, fit.CoreLabels})
}

func predict(ctx context.Context, m *model.Model, request model.Request) (*model.Prediction, error) {
	var p parameters
	if err := m.Decode(&p); err != nil {
		return nil, err
	}
	cores := rows.Block{Cols: len(m.Schema.Columns), Data: p.Cores}
	if len(p.Cores) != cores.Cols*len(p.Labels) {
		return nil, m.Damaged(errors.New("its cores do not match its columns"))
	}
	t, err := m.ReadTable(ctx, request.Path, request.Table())
	if err != nil {
		return nil, err
	}
	labels, err := dbscan.Model{Eps: p.Eps, Cores: cores.Matrix(), CoreLabels: p.Labels}.Predict(ctx, t.X, request.Options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name(request.Path), err)
	}
	return &model.Prediction{Labels: output.Labels{Values: labels, Skipped: t.Skipped}, Report: t.Report}, nil
}
