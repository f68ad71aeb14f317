// Package dbscan clusters the rows of a table file by density: the job of "quarry dbscan".
package dbscan

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/dbscan"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/algos/stream/micro"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/jobs/internal/scaled"
)

// Config holds the options of [Run]. The zero value works.
type Config struct {
	dbscan.Config
	Table table.Options
	// Scale is applied to the columns first; "" means [scale.None].
	Scale scale.Method
}

// Result is a clustering. Its JSON is that of "quarry dbscan --json".
type Result struct {
	// Reading gives the fields Labels, Rows, Skipped, Columns, Unused, Scale and Report.
	scaled.Reading
	Clusters int `json:"clusters"`
	Noise    int `json:"noise"`
	Cores    int `json:"cores"`
	// Eps is in scaled units.
	Eps       float64   `json:"eps"`
	Suggested bool      `json:"eps_suggested"`
	MinPoints int       `json:"min_points"`
	Details   []Cluster `json:"details"`

	space Space
	name  string
	x     *mat.Dense // scaled
	fit   *dbscan.Result
}

// Run clusters the table at path, or on standard input for "-".
func Run(ctx context.Context, path string, cfg Config) (*Result, error) {
	t, err := scaled.Read(ctx, path, cfg.Table, cmp.Or(cfg.Scale, scale.None), cfg.Nearby())
	if err != nil {
		return nil, err
	}
	r := &Result{Reading: t.Reading, name: input.Name(path), x: t.X.(rows.Block).Matrix()}
	r.space.Schema, r.space.Scaler = t.Report.Schema, t.Scaler
	const indexBytesPerRow = 4 + 8 // a row number, and a share of the tree's nodes
	if err := t.CheckMemory(8*len(t.Columns) + indexBytesPerRow); err != nil {
		return nil, fmt.Errorf("%s: %w", r.name, err)
	}
	if err := r.cluster(ctx, cfg); err != nil {
		return nil, fmt.Errorf("%s: %w", r.name, err)
	}
	return r, nil
}

func (r *Result) cluster(ctx context.Context, cfg Config) (err error) {
	if cfg.Eps == 0 && len(r.space.Scaler.Columns) == 0 {
		if err := removeRoundingError(r.x); err != nil {
			return err
		}
	}
	cfg.OmitCores = true
	if r.fit, err = dbscan.Fit(ctx, r.x, cfg.Config); err != nil {
		return err
	}
	r.Labels.Values, r.Clusters, r.Noise, r.Cores = r.fit.Labels, len(r.fit.Sizes), r.fit.Noise, r.fit.CoreCount()
	r.Eps, r.Suggested, r.MinPoints = r.fit.Eps, cfg.Eps == 0, r.fit.MinPoints
	r.Report.Notes = append(r.Report.Notes, r.space.Imbalance(r.x, r.Eps)...)
	sums := make([]micro.Cluster, r.Clusters)
	for i, label := range r.fit.Labels {
		if label != dbscan.Noise {
			sums[label].Add(r.x.RawRowView(i), 1)
		}
	}
	r.Details = make([]Cluster, len(sums))
	for id := 0; id < len(sums) && err == nil; id++ {
		r.Details[id], err = r.space.Describe(id, sums[id])
	}
	return err
}

// removeRoundingError makes exactly constant each column of x that is so up to rounding
// error, which among repeated rows would otherwise be suggested as eps.
func removeRoundingError(x *mat.Dense) error {
	scaler, err := scale.Fit(x, scale.MinMax)
	for j, c := range scaler.Columns {
		if c.Tolerance > 0 {
			x.SetCol(j, slices.Repeat([]float64{c.Offset}, x.RawMatrix().Rows))
		}
	}
	return err
}

// String returns the result for a terminal.
func (r *Result) String() string {
	text := fmt.Sprintf("%s in %s, with %s of noise (%s)", output.Plural(r.Rows, "row"), output.Plural(r.Clusters, "cluster"),
		output.Plural(r.Noise, "row"), output.Percent(float64(r.Noise)/float64(r.Rows)))
	if r.Skipped > 0 {
		text += fmt.Sprintf("; %s left out", output.Plural(r.Skipped, "row"))
	}
	return text + "\n" + r.Report.Describe() + r.space.Parameters(r.Eps, r.Suggested, r.MinPoints) + r.space.Table(r.Details)
}

// Save writes the clustering to a model file.
func (r *Result) Save(path string) error {
	fit := *r.fit
	fit.CopyCores(r.x)
	return r.space.Save(path, fit.Model)
}

// Plot draws the clusters, and the k-distance curve if eps was suggested.
func (r *Result) Plot(path string) error {
	title := fmt.Sprintf("%s: %s in %s", filepath.Base(r.name), output.Plural(r.Rows, "row"), output.Plural(r.Clusters, "cluster"))
	return r.space.Plot(path, title, r.x, r.fit)
}
