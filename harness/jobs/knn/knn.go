// Package knn classifies the rows of a table file by their nearest neighbours in
// another: the job of "quarry knn".
package knn

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/classify"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/knn"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/algos/simhash"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/memory"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/progress"
)

// Config holds the options of [Run]. The zero value works.
type Config struct {
	knn.Config
	// Table says how to read both files. Its Label is the last column when empty.
	Table table.Options
	// Scale is learnt from the training rows; "" means [scale.MinMax].
	Scale scale.Method
	// Folds is as in [classify.Config].
	Folds int
}

// Result is the predictions for a file. Its JSON is that of "quarry knn --json".
type Result struct {
	Method knn.Method `json:"method"`
	// K and Metric are unset for the paper's method, which has neither.
	K       int            `json:"k,omitempty"`
	Metric  knn.Metric     `json:"metric,omitempty"`
	Scale   scale.Method   `json:"scale"`
	Columns []string       `json:"columns"`
	Unused  []table.Unused `json:"unused_columns"`
	Label   string         `json:"label"`

	TrainRows int `json:"train_rows"`
	// Rows were predicted, and Skipped left out; see [table.Table].
	Rows    int `json:"rows"`
	Skipped int `json:"skipped"`
	// Folds is set if the predictions come from cross-validation.
	Folds int `json:"folds,omitempty"`
	// Score is nil if no predicted row has a label of its own.
	*Score
	// Hashing is nil for the exact method.
	*Hashing

	Labels output.Labels `json:"-"`
	// Report is the training file's, with the notes on both files.
	Report table.Report `json:"-"`

	scaler scale.Scaler
	// training returns the scaled training rows and their classes.
	training func() (rows.Block, []int, error)
	settings settings
}

// Hashing says how a method with buckets fared.
type Hashing struct {
	// Exact is as in [knn.Info].
	Exact   bool `json:"exact,omitempty"`
	Buckets int  `json:"buckets"`
	// Fallbacks is as in [knn.Result].
	Fallbacks int `json:"fallbacks"`
	// Recall is the share of the true neighbours that hash found, for a sample of
	// RecallRows predicted rows, scanning Probes buckets for each.
	Recall     float64 `json:"recall,omitempty"`
	RecallRows int     `json:"recall_rows,omitempty"`
	Probes     int     `json:"probes,omitempty"`
	// Bits and Reading are the signature of the paper's method.
	Bits    int             `json:"bits,omitempty"`
	Reading simhash.Reading `json:"reading,omitempty"`
	// StorePrefix and StoreReused are as in [knn.Info], if a store was given.
	StorePrefix string `json:"store_prefix,omitempty"`
	StoreReused bool   `json:"store_reused,omitempty"`
}

// Run learns from the table at trainPath and predicts the one at testPath. If
// that is empty, it cross-validates. The path "-" is standard input.
//
// On a cluster the files' rows stay with the workers, each of which holds all the
// training rows in memory. The answer is the same.
func Run(ctx context.Context, trainPath, testPath string, cfg Config) (*Result, error) {
	cfg.Scale = cmp.Or(cfg.Scale, scale.MinMax)
	cfg.Table.Label, cfg.Table.Workers = cmp.Or(cfg.Table.Label, table.LastColumn), cmp.Or(cfg.Table.Workers, cfg.Workers)
	if cfg.OnCluster() {
		return runOnCluster(ctx, trainPath, testPath, cfg)
	}
	progress.Report(ctx, "reading %s", input.Name(trainPath))
	train, err := table.Read(ctx, trainPath, cfg.Table)
	if err != nil {
		return nil, err
	}
	known := trainingClasses(train.Labels)
	r := newResult(trainPath, train.Report, known, len(train.Labels), cfg.Scale)
	labels, _ := known.number(train.Labels)

	test, truth := train, labels
	if testPath != "" {
		progress.Report(ctx, "reading %s", input.Name(testPath))
		if test, err = table.Read(ctx, testPath, cfg.matching(train.Schema)); err != nil {
			return nil, err
		}
		var notes []string
		truth, notes = known.number(test.Labels)
		r.Report.Notes = slices.Concat(r.Report.Notes, test.Notes, about(testPath, notes))
	}
	const indexBytesPerValue = 4 // the least that any method takes
	if err := memory.Check("indexing the training rows", indexBytesPerValue*uint64(len(train.X.RawMatrix().Data))); err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name(trainPath), err)
	}
	if err := r.classify(ctx, train.X, labels, test.X, cfg); err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name(trainPath), err)
	}
	r.Rows = len(r.Labels.Values)
	r.Skipped = len(test.Skipped) - test.NonRows
	r.Labels.Skipped = test.Skipped
	r.Score = pairsOf(truth, r.Labels.Values).score(known.names)
	return r, nil
}

// newResult returns what the training file alone decides.
func newResult(path string, train table.Report, known *classes, rows int, method scale.Method) *Result {
	r := &Result{Scale: method, Columns: train.Columns, Unused: train.Unused, Label: train.Label, TrainRows: rows, Report: train}
	r.Report.Notes, r.Labels.Names = slices.Concat(train.Notes, about(path, known.doubts(train.Label, rows))), known.names
	return r
}

// matching says how to read the test file.
func (cfg Config) matching(train table.Schema) table.Options {
	options := cfg.Table
	options.Columns, options.Label, options.Time, options.Match = nil, "", "", &train
	return options
}

// validation says how to cross-validate some number of rows.
func (cfg Config) validation(rows int) (_ classify.Config, err error) {
	if cfg.K >= rows {
		err = fmt.Errorf("k is %d, but cross-validation leaves fewer than that of the %d training rows", cfg.K, rows)
	}
	return classify.Config{Options: cfg.Options, Folds: cfg.Folds, Seed: cfg.Seed, Scale: cfg.Scale}, err
}

// about puts a file's name before each note, in place.
func about(path string, notes []string) []string {
	for i, note := range notes {
		notes[i] = input.Name(path) + ": " + note
	}
	return notes
}

// classify predicts test, or cross-validates if that is train. It scales both in place.
func (r *Result) classify(ctx context.Context, train *mat.Dense, labels []int, test *mat.Dense, cfg Config) (err error) {
	method := &watched{cfg: cfg.Config}
	if test == train {
		folding, err := cfg.validation(len(labels))
		if err != nil {
			return err
		}
		progress.Report(ctx, "cross-validating %s", output.Plural(len(labels), "row"))
		v, err := classify.CrossValidate(ctx, train, labels, method, folding)
		if err != nil {
			return err
		}
		r.Labels.Values, r.Folds = v.Labels, v.Folds
	}
	if r.scaler, err = scale.Fit(train, cfg.Scale); err != nil {
		return err
	}
	if err := r.scaler.ApplyInPlace(train); err != nil {
		return err
	}
	if test != train {
		progress.Report(ctx, "classifying %s", output.Plural(test.RawMatrix().Rows, "row"))
		if _, err := method.Fit(ctx, train, labels); err != nil {
			return err
		}
		if err = r.scaler.ApplyInPlace(test); err == nil {
			r.Labels.Values, err = method.Predict(ctx, test, cfg.Options)
		}
		if err != nil {
			return fmt.Errorf("classifying the test rows: %w", err)
		}
	}
	r.record(cfg, method.account)
	r.training = func() (rows.Block, []int, error) { return rows.Of(train), labels, nil }
	return nil
}

// record notes what the classifier chose, and how it fared.
func (r *Result) record(cfg Config, a account) {
	r.Method, r.K, r.Metric, r.Hashing = a.Info.Method, a.Info.K, a.Info.Metric, a.hashing()
	cfg.Method, cfg.K, cfg.Metric, cfg.SimHash = a.Info.Method, a.Info.K, a.Info.Metric, a.Info.SimHash
	r.settings = settingsOf(cfg.Config)
}

// watched is a classifier and its latest model, with an account of all its predictions.
type watched struct {
	cfg   knn.Config
	model *knn.Model
	// lastClass is the highest of the training labels.
	lastClass int
	account
}

// account describes the latest model, and adds up the fall-backs and the recall
// of predictions.
type account struct {
	Info                  knn.Info
	Fallbacks, RecallRows int
	Recalled              float64
}

func (a *account) add(next account) {
	a.Info, a.Fallbacks = next.Info, a.Fallbacks+next.Fallbacks
	a.RecallRows, a.Recalled = a.RecallRows+next.RecallRows, a.Recalled+next.Recalled
}

func (w *watched) Fit(ctx context.Context, x mat.Matrix, labels []int) (_ classify.Model, err error) {
	if w.model, err = knn.Fit(ctx, x, labels, w.cfg); err == nil {
		w.Info, w.lastClass = w.model.Info(), slices.Max(labels)
	}
	return w, err
}

func (w *watched) Predict(ctx context.Context, x mat.Matrix, options engine.Options) ([]int, error) {
	labels, err := w.classify(ctx, x, options)
	if err == nil && w.cfg.Method == knn.Hash {
		err = w.recall(ctx, x, options)
	}
	return labels, err
}

func (w *watched) classify(ctx context.Context, x mat.Matrix, options engine.Options) ([]int, error) {
	result, err := w.model.Classify(ctx, x, options)
	if w.cfg.Store != nil && slices.ContainsFunc(result.Labels, func(class int) bool { return class < 0 || class > w.lastClass }) {
		return nil, fmt.Errorf("the store holds a class that no training row has, under the keys that start with %s: load the model into a new table", w.Info.KeyPrefix)
	}
	w.Fallbacks += result.Fallbacks
	return result.Labels, err
}

func (w *watched) recall(ctx context.Context, x mat.Matrix, options engine.Options) error {
	recall, err := w.model.Recall(ctx, x, options)
	w.Recalled, w.RecallRows = w.Recalled+float64(recall.Share*float64(recall.Queries)), w.RecallRows+recall.Queries
	return err
}

func (a account) hashing() *Hashing {
	info := a.Info
	if info.Method != knn.Hash && info.Method != knn.Paper {
		return nil
	}
	return &Hashing{
		Exact: info.Exact, Buckets: info.Buckets, Fallbacks: a.Fallbacks, Probes: info.Probes, Bits: info.SimHash.Bits, Reading: info.SimHash.Reading,
		Recall: a.Recalled / float64(max(a.RecallRows, 1)), RecallRows: a.RecallRows,
		StorePrefix: info.KeyPrefix, StoreReused: info.Reused,
	}
}
