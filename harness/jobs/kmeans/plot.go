package kmeans

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/jobs/internal/plane"
)

// Plot draws the clusters, and the evidence for k, in a PNG, SVG or PDF file.
// It shows the rows on which the silhouette was taken. More than two columns are
// shown along their first two principal components.
func (r *Result) Plot(path string) error {
	shown := r.sample.Indices
	// The centres follow the rows, so that both are placed in the same way.
	scaled := rows.Block{Cols: len(r.Columns), Data: slices.Concat(r.sample.Rows.Data, rows.Of(r.fit.Centers).Data)}
	points, x, y, err := plane.Place(scaled, r.scaler, r.Columns, r.rowNumbers())
	if err != nil {
		return err
	}
	for c, n := 0, len(shown); c < r.K; c++ {
		points.Marks = append(points.Marks, chart.Mark{X: x[n+c], Y: y[n+c], Label: strconv.Itoa(c)})
	}
	x, y = x[:len(shown)], y[:len(shown)]
	clusters, panels := slices.Clone(r.sample.Labels), slices.Repeat([]string{"rows"}, len(shown))
	figure := chart.New(fmt.Sprintf("%s: %s in %s", filepath.Base(r.name), output.Plural(r.Rows, "row"), output.Plural(r.K, "cluster")), points)
	if len(shown) < r.Rows {
		figure.Note = output.Plural(len(shown), "row") + " are drawn."
	}
	if len(r.Candidates) > 1 {
		evidence := chart.Panel{
			Kind: chart.Lines, X: chart.Axis{Column: "x", Label: "k"}, Y: chart.Axis{Column: "y", Label: "mean silhouette"},
			Where: map[string]string{"panel": "k"},
		}
		for _, c := range r.Candidates {
			x, y, clusters, panels = append(x, float64(c.K)), append(y, c.Silhouette), append(clusters, 0), append(panels, "k")
			if c.K == r.K {
				evidence.Marks = []chart.Mark{{X: float64(c.K), Y: c.Silhouette, Label: "chosen"}}
			}
		}
		figure.Panels = append(figure.Panels, evidence)
	}
	return figure.Save(path, chart.Data{"x": x, "y": y, "cluster": clusters, "panel": panels})
}

// rowNumbers returns the number of each row that is shown, and then each cluster's mean one.
func (r *Result) rowNumbers() (numbers []float64) {
	means := make([]float64, r.K)
	for i, row := range r.sample.Indices {
		c := r.sample.Labels[i]
		numbers = append(numbers, float64(row+1))
		means[c] += float64(row+1) * r.sample.Rows.Weights[i] / float64(r.Sizes[c])
	}
	return append(numbers, means...)
}
