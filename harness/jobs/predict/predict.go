// Package predict labels a file with a saved model of any kind: the job of "quarry predict".
package predict

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/output"
	_ "github.com/quarry/quarry/harness/jobs/dbscan" // Each registers its kind of model.
	_ "github.com/quarry/quarry/harness/jobs/kmeans"
	_ "github.com/quarry/quarry/harness/jobs/knn"
	_ "github.com/quarry/quarry/harness/jobs/visitors"
	"github.com/quarry/quarry/harness/model"
	"github.com/quarry/quarry/harness/progress"
)

// Result is the labels of a file. Its JSON is that of "quarry predict --json".
type Result struct {
	// Kind names the job that fitted the model.
	Kind string `json:"kind"`
	// Rows were labelled, and Skipped left out.
	Rows    int      `json:"rows"`
	Skipped int      `json:"skipped"`
	Columns []string `json:"columns"`
	// Counts has each label that occurs, in label order.
	Counts []Count `json:"counts"`
	model.Prediction
}

// Count is the number of rows with one label.
type Count struct {
	Label string `json:"label"`
	Rows  int    `json:"rows"`
}

// Run labels the file that request names with the model at modelPath. Either may be
// "-", for standard input.
func Run(ctx context.Context, modelPath string, request model.Request) (*Result, error) {
	m, err := model.Load(ctx, modelPath)
	if err != nil {
		return nil, err
	}
	progress.Report(ctx, "labelling %s", input.Name(request.Path))
	p, err := m.Predict(ctx, request)
	if err != nil {
		return nil, err
	}
	return &Result{m.Kind, len(p.Labels.Values), len(p.Labels.Skipped) - p.Report.NonRows, m.Schema.Columns, count(p.Labels), *p}, nil
}

func count(labels output.Labels) (counts []Count) {
	rows := make(map[int]int)
	for _, value := range labels.Values {
		rows[value]++
	}
	for _, value := range slices.Sorted(maps.Keys(rows)) {
		label := strconv.Itoa(value)
		if labels.Names != nil {
			label = labels.Names[value]
		}
		counts = append(counts, Count{label, rows[value]})
	}
	return counts
}

// String returns a summary for a terminal.
func (r *Result) String() string {
	text := fmt.Sprintf("Labelled %s of %s.\n", output.Count(r.Rows), output.Plural(r.Rows+r.Skipped, "row"))
	if len(r.Report.Columns) > 0 {
		text += r.Report.Describe()
	}
	if r.Accuracy != nil {
		text += fmt.Sprintf("Accuracy:     %.4f\n", *r.Accuracy)
	}
	counts := output.NewTable("label", "rows", "share")
	for _, count := range r.Counts {
		counts.Add(count.Label, output.Count(count.Rows), output.Percent(float64(count.Rows)/float64(r.Rows)))
	}
	return text + "\n" + counts.String()
}
