package knn

import (
	"errors"
	"fmt"
	"strings"

	"github.com/quarry/quarry/algos/knn"
	"github.com/quarry/quarry/algos/metrics"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/chart"
)

// What fits a terminal or a plot.
const (
	mostClasses       = 50
	mostMatrixClasses = 30
	longestLabel      = 24
)

// String returns the result for a terminal.
func (r *Result) String() string {
	var out strings.Builder
	out.WriteString(r.headline())
	if r.Skipped > 0 {
		fmt.Fprintf(&out, "; %s left out", output.Plural(r.Skipped, "row"))
	}
	fmt.Fprintf(&out, "\n%sLabel:        %s\nMethod:       %s", r.Report.Describe(), output.Printable(r.Label), r.Method)
	if r.Method != knn.Paper {
		fmt.Fprintf(&out, ", k = %d, %s distance", r.K, r.Metric)
	}
	if r.Scale != scale.None {
		fmt.Fprintf(&out, ", after %s scaling", r.Scale)
	}
	if r.Hashing != nil {
		out.WriteString("\nBuckets:      " + r.describe(r.Rows) + r.describeStore())
	}
	if out.WriteString("\n"); r.Score != nil {
		out.WriteString(r.text())
	}
	return out.String()
}

func (r *Result) headline() string {
	if r.Folds > 0 {
		return fmt.Sprintf("%s predicted by %d-fold cross-validation", output.Plural(r.Rows, "row"), r.Folds)
	}
	return fmt.Sprintf("%s predicted from %s", output.Plural(r.Rows, "row"), output.Plural(r.TrainRows, "training row"))
}

func (h *Hashing) describe(rows int) string {
	if h.Bits > 0 {
		return fmt.Sprintf("%s of %d bits, %s reading; %s of the rows met none and took the training majority",
			output.Plural(h.Buckets, "signature"), h.Bits, h.Reading, output.Percent(float64(h.Fallbacks)/float64(rows)))
	}
	switch {
	case h.Exact && h.Buckets == 0:
		return fmt.Sprintf("no buckets, as exact search is as quick on these rows; recall %.3f", h.Recall)
	case h.Exact:
		return fmt.Sprintf("%s, of which a row scans all that could hold a neighbour; recall %.3f", output.Plural(h.Buckets, "bucket"), h.Recall)
	}
	return fmt.Sprintf("up to %d of %s scanned for a row, and more for %s; recall %.3f on a sample of %s",
		h.Probes, output.Plural(h.Buckets, "bucket"), output.Plural(h.Fallbacks, "row"), h.Recall, output.Plural(h.RecallRows, "row"))
}

func (h *Hashing) describeStore() string {
	switch {
	case h.StorePrefix == "":
		return ""
	case h.StoreReused:
		return "\nStore:        loaded by an earlier run, under the keys that start with " + h.StorePrefix
	}
	return "\nStore:        loaded under the keys that start with " + h.StorePrefix
}

func (s *Score) text() string {
	largest := 0
	for _, class := range s.Classes {
		largest = max(largest, class.Support)
	}
	text := fmt.Sprintf("Accuracy:     %.4f (always naming the largest class gives %.4f)\n\n", s.Accuracy, float64(largest)/float64(s.Macro.Support))

	scores := output.NewTable("class", "precision", "recall", "F1", "rows")
	add := func(name string, s metrics.Scores) {
		scores.Add(name, fmt.Sprintf("%.4f", s.Precision), fmt.Sprintf("%.4f", s.Recall), fmt.Sprintf("%.4f", s.F1), output.Count(s.Support))
	}
	header := []string{"true \\ predicted"}
	for _, class := range s.Classes[:min(len(s.Classes), mostClasses)] {
		name := output.Shorten(class.Label, longestLabel)
		add(name, class.Scores)
		header = append(header, name)
	}
	add("(mean)", s.Macro)
	text += scores.String()
	if more := len(s.Classes) - mostClasses; more > 0 {
		text += fmt.Sprintf("and %s more classes; --json has them all\n", output.Count(more))
	}
	if len(s.Classes) > mostMatrixClasses {
		return text + fmt.Sprintf("\nThe confusion matrix is too wide to show; --json has it, for up to %s classes.\n", output.Count(largestConfusion))
	}
	matrix := output.NewTable(header...)
	for i, counts := range s.Confusion {
		cells := []string{header[1+i]}
		for _, count := range counts {
			cells = append(cells, output.Count(count))
		}
		matrix.Add(cells...)
	}
	return text + "\nConfusion matrix:\n" + matrix.String()
}

// Plot draws each class's precision and recall in a PNG, SVG or PDF file.
func (r *Result) Plot(path string) error {
	if r.Score == nil {
		return errors.New("there are no scores to plot, as the test file has no labels")
	}
	var (
		labels            []string
		precision, recall []float64
	)
	for _, class := range r.Classes[:min(len(r.Classes), mostClasses)] {
		labels, precision, recall = append(labels, class.Label), append(precision, class.Precision), append(recall, class.Recall)
	}
	figure := chart.New(fmt.Sprintf("%s: accuracy %.4f", r.headline(), r.Accuracy), chart.Panel{
		Kind: chart.HorizontalBars, X: chart.Axis{Column: "class"}, Columns: []string{"precision", "recall"},
		Y: chart.Axis{Label: "share of rows", Include: []float64{0, 1}},
	})
	if len(labels) < len(r.Classes) {
		figure.Note = fmt.Sprintf("The first %d of %s classes are drawn.", len(labels), output.Count(len(r.Classes)))
	}
	return figure.Save(path, chart.Data{"class": labels, "precision": precision, "recall": recall})
}
