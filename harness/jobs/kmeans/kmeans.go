// Package kmeans clusters the rows of a table file: the job of "quarry kmeans".
package kmeans

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/kmeans"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/algos/silhouette"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/jobs/internal/scaled"
	"github.com/quarry/quarry/harness/progress"
)

// Config holds the options of [Run]. The zero value works.
type Config struct {
	kmeans.Config
	Table table.Options
	// Scale is applied to the columns first; "" means [scale.MinMax].
	Scale scale.Method
}

// Result is a clustering. Its JSON is that of "quarry kmeans --json".
type Result struct {
	// Reading gives the fields Labels, Rows, Skipped, Columns, Unused, Scale and Report.
	scaled.Reading
	K int `json:"k"`
	// Inertia is in scaled units.
	Inertia float64 `json:"inertia"`
	// Silhouette is nil for one cluster. It was taken on SilhouetteRows rows.
	Silhouette     *float64 `json:"silhouette"`
	SilhouetteRows int      `json:"silhouette_rows"`
	// Centers are in the file's own units.
	Centers    [][]float64 `json:"centers"`
	Sizes      []int       `json:"sizes"`
	Iterations int         `json:"iterations"`
	Converged  bool        `json:"converged"`
	// Candidates is the evidence for k, if silhouettes chose it.
	Candidates []Candidate `json:"candidates,omitempty"`

	name        string
	sample      *silhouette.Sample
	scaler      scale.Scaler
	fit         kmeans.Model
	silhouettes map[int]float64 // by cluster
}

// Candidate is one k that was tried.
type Candidate struct {
	K          int     `json:"k"`
	Inertia    float64 `json:"inertia"`
	Silhouette float64 `json:"silhouette"`
	Rows       int     `json:"silhouette_rows"`
}

// Run clusters the table at path, or on standard input for "-". On a cluster the
// rows and their labels stay with the workers, and the answer is the same.
func Run(ctx context.Context, path string, cfg Config) (*Result, error) {
	t, err := scaled.Read(ctx, path, cfg.Table, cmp.Or(cfg.Scale, scale.MinMax), cfg.Options)
	if err != nil {
		return nil, err
	}
	r := &Result{Reading: t.Reading, name: input.Name(path), scaler: t.Scaler}
	const minBytesPerRow = 4 + 8 // a label in its partition, and in the result
	if err := t.CheckMemory(minBytesPerRow); err != nil {
		return nil, fmt.Errorf("%s: %w", r.name, err)
	}
	if err := r.cluster(ctx, t.X, cfg.Config); err != nil {
		return nil, fmt.Errorf("%s: %w", r.name, err)
	}
	return r, nil
}

func (r *Result) cluster(ctx context.Context, x rows.Source, cfg kmeans.Config) error {
	fit, err := kmeans.FitSource(ctx, x, cfg)
	if err != nil {
		return err
	}
	centers, err := r.scaler.Invert(fit.Centers)
	if err != nil {
		return err
	}
	r.fit, r.K, r.Sizes, r.Centers = fit.Model, len(fit.Sizes), fit.Sizes, rowsOf(centers)
	r.Inertia, r.Iterations, r.Converged = fit.Inertia, fit.Iterations, fit.Converged
	for _, candidate := range fit.Candidates {
		r.Candidates = append(r.Candidates, Candidate(candidate))
	}
	if r.Labels.Kept != nil {
		r.Labels.Kept.Values = fit.Kept
	} else if r.Labels.Values, err = engine.LoadInts(ctx, fit.Kept); err != nil {
		return err
	}

	progress.Report(ctx, "scoring the clusters")
	if r.sample, err = silhouette.Draw(ctx, fit.Parts, fit.Sizes, silhouette.Config{Options: cfg.Options, Seed: cfg.Seed}); err != nil {
		return err
	}
	score, err := r.sample.Score(ctx, cfg.Nearby())
	if errors.Is(err, silhouette.ErrUndefined) {
		return nil
	}
	r.Silhouette, r.SilhouetteRows, r.silhouettes = &score.Mean, score.Rows, score.Clusters
	return err
}

func rowsOf(x *mat.Dense) [][]float64 {
	n, _ := x.Dims()
	all := make([][]float64, n)
	for i := range all {
		all[i] = x.RawRowView(i)
	}
	return all
}
