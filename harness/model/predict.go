package model

import (
	"context"
	"fmt"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
)

// Request says how to read and label a file.
type Request struct {
	engine.Options
	Path     string
	Encoding string
	Format   table.Format
	// LogFormat and ForwardedFor, if set, replace those stored with a model of logs.
	LogFormat    string
	ForwardedFor *bool
}

// Table returns the options for [Model.ReadTable].
func (r Request) Table() table.Options {
	return table.Options{Encoding: r.Encoding, Format: r.Format, Workers: r.Workers}
}

// Prediction is the labels of a file.
type Prediction struct {
	Labels output.Labels `json:"-"`
	// Report says what was read. For a file that is no table, it has only Notes.
	Report table.Report `json:"-"`
	// Accuracy is the share of right labels, if the file has its own.
	Accuracy *float64 `json:"accuracy,omitempty"`
}

// Predictor labels a file with one kind of model.
type Predictor func(context.Context, *Model, Request) (*Prediction, error)

var predictors = make(map[string]Predictor)

// Register makes a kind of model known to [Model.Predict]. Call it from an init
// function of the package that fits that kind.
func Register(kind string, predict Predictor) { predictors[kind] = predict }

// Predict labels a file. The package that fitted the model must be linked in, as
// all are by harness/jobs/predict.
func (m *Model) Predict(ctx context.Context, request Request) (*Prediction, error) {
	predict, known := predictors[m.Kind]
	if !known {
		return nil, fmt.Errorf("%s is a model of kind %q, which this program does not know: use a newer Quarry", m.path, m.Kind)
	}
	return predict(ctx, m, request)
}
