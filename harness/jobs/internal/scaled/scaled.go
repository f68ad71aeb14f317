// Package scaled reads a table and puts its columns on one scale: the first step
// of the jobs that cluster one.
package scaled

import (
	"cmp"
	"context"
	"fmt"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/memory"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/progress"
)

// Reading is what a job's result tells about its table.
type Reading struct {
	// Rows were clustered, and Skipped left out; see [table.Table].
	Rows    int            `json:"rows"`
	Skipped int            `json:"skipped"`
	Columns []string       `json:"columns"`
	Unused  []table.Unused `json:"unused_columns"`
	Scale   scale.Method   `json:"scale"`

	Labels output.Labels `json:"-"`
	Report table.Report  `json:"-"`
}

// Table is a table whose columns have been scaled. Its Labels lack their values.
type Table struct {
	Reading
	// X is a [rows.Block], except on a cluster.
	X      rows.Source
	Scaler scale.Scaler
}

// Read reads the table at path: in this process, or on a cluster by its workers.
func Read(ctx context.Context, path string, opts table.Options, method scale.Method, on engine.Options) (t Table, err error) {
	progress.Report(ctx, "reading %s", input.Name(path))
	if on.OnCluster() {
		kept, readErr := table.Keep(ctx, on.Engine, path, opts)
		if readErr != nil {
			return t, readErr
		}
		t.Report, t.Skipped, t.Labels.Kept = kept.Report, kept.Skipped, &output.KeptLabels{Runs: kept.Runs}
		t.Scaler, err = scale.FitSource(ctx, kept.X, method, on)
		t.X = t.Scaler.Over(kept.X)
	} else {
		opts.Workers = cmp.Or(opts.Workers, on.Workers)
		read, readErr := table.Read(ctx, path, opts)
		if readErr != nil {
			return t, readErr
		}
		t.Report, t.Skipped, t.Labels.Skipped, t.X = read.Report, len(read.Skipped)-read.NonRows, read.Skipped, rows.Of(read.X)
		if t.Scaler, err = scale.Fit(read.X, method); err == nil {
			err = t.Scaler.ApplyInPlace(read.X)
		}
	}
	if err != nil {
		return t, fmt.Errorf("%s: %w", input.Name(path), err)
	}
	t.Rows, _ = t.X.Dims()
	t.Columns, t.Unused, t.Scale = t.Report.Columns, t.Report.Unused, method
	progress.Report(ctx, "clustering %s", output.Plural(t.Rows, "row"))
	return t, nil
}

// CheckMemory returns an error if clustering the table cannot fit in this process, given a
// lower bound on its working memory for each row.
func (t Table) CheckMemory(bytesPerRow int) error {
	if _, inProcess := t.X.(rows.Block); !inProcess {
		return nil
	}
	purpose := fmt.Sprintf("clustering %s of %s", output.Plural(t.Rows, "row"), output.Plural(len(t.Columns), "column"))
	return memory.Check(purpose, uint64(t.Rows)*uint64(bytesPerRow))
}
