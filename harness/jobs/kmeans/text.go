package kmeans

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/data/output"
)

// String returns the result for a terminal.
func (r *Result) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s in %s", output.Plural(r.Rows, "row"), output.Plural(r.K, "cluster"))
	if r.Skipped > 0 {
		fmt.Fprintf(&out, "; %s left out", output.Plural(r.Skipped, "row"))
	}
	out.WriteString("\n" + r.Report.Describe())
	fmt.Fprintf(&out, "Silhouette:   %s\nInertia:      %s", r.describeSilhouette(), output.Number(r.Inertia))
	if r.Scale != scale.None {
		fmt.Fprintf(&out, ", after %s scaling", r.Scale)
	}
	if !r.Converged {
		fmt.Fprintf(&out, "; still falling after %s", output.Plural(r.Iterations, "iteration"))
	}
	out.WriteString("\n\n" + r.clusterTables())
	if len(r.Candidates) > 0 {
		out.WriteString("\n" + r.evidence())
	}
	return out.String()
}

func (r *Result) describeSilhouette() string {
	if r.Silhouette == nil {
		return "undefined for one cluster"
	}
	basis := "on all rows"
	if r.SilhouetteRows < r.Rows {
		basis = "on a sample of " + output.Plural(r.SilhouetteRows, "row")
	}
	// The usual reading, after Kaufman and Rousseeuw.
	reading := "little or no cluster structure"
	switch s := *r.Silhouette; {
	case s > 0.7:
		reading = "well separated"
	case s > 0.5:
		reading = "fairly well separated"
	case s > 0.25:
		reading = "weakly separated"
	}
	return fmt.Sprintf("%.6f %s (%s)", *r.Silhouette, basis, reading)
}

// clusterTables lists the clusters with their centres. Many columns get a table
// of their own, with a line for each.
func (r *Result) clusterTables() string {
	const mostBeside, mostLines, longestName = 6, 60, 30
	beside := len(r.Columns) <= mostBeside || len(r.Columns) <= r.K
	header := []string{"cluster", "rows", "share", "silhouette"}
	byColumn := []string{"centre of cluster"}
	for j := 0; beside && j < len(r.Columns); j++ {
		header = append(header, output.Shorten(r.Columns[j], longestName))
	}
	clusters := output.NewTable(header...)
	for c, size := range r.Sizes {
		cells := []string{strconv.Itoa(c), output.Count(size), output.Percent(float64(size) / float64(r.Rows)), "-"}
		if s, ok := r.silhouettes[c]; ok {
			cells[3] = fmt.Sprintf("%.3f", s)
		}
		for j := 0; beside && j < len(r.Columns); j++ {
			cells = append(cells, output.Number(r.Centers[c][j]))
		}
		clusters.Add(cells...)
		byColumn = append(byColumn, cells[0])
	}
	if beside {
		return "Clusters, with their centres in the file's units:\n" + clusters.String()
	}
	centers := output.NewTable(byColumn...)
	for j, name := range r.Columns[:min(mostLines, len(r.Columns))] {
		cells := []string{output.Shorten(name, longestName)}
		for _, center := range r.Centers {
			cells = append(cells, output.Number(center[j]))
		}
		centers.Add(cells...)
	}
	text := clusters.String() + "\nIn the file's units:\n" + centers.String()
	if more := len(r.Columns) - mostLines; more > 0 {
		text += fmt.Sprintf("and %s; --json has them all\n", output.Plural(more, "more column"))
	}
	return text
}

func (r *Result) evidence() string {
	tried := output.NewTable("k", "silhouette", "inertia")
	basis := ""
	for _, c := range r.Candidates {
		mark := ""
		if c.K == r.K {
			mark = "chosen"
			if c.Rows < r.Rows {
				basis = ", judged on a sample of " + output.Plural(c.Rows, "row")
			}
		}
		tried.Add(strconv.Itoa(c.K), fmt.Sprintf("%.3f", c.Silhouette), output.Number(c.Inertia), mark)
	}
	return fmt.Sprintf("k = %d has the best silhouette%s; --k sets another:\n%s", r.K, basis, tried)
}
