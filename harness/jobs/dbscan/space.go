package dbscan

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/dbscan"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/algos/stream/micro"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/jobs/internal/plane"
)

// Space is the columns that density clusters were found in. It shows and saves
// them, for this job and for the stream's.
type Space struct {
	Schema table.Schema
	Scaler scale.Scaler
}

// Cluster describes a cluster.
type Cluster struct {
	ID   int   `json:"id"`
	Rows int64 `json:"rows"`
	// Center is in the file's own units, and the RMS Radius in scaled ones.
	Center []float64 `json:"center"`
	Radius float64   `json:"radius"`
}

// Describe describes a cluster of scaled rows.
func (s Space) Describe(id int, c micro.Cluster) (Cluster, error) {
	center, err := s.Scaler.Invert(mat.NewDense(1, len(c.Center), c.Center))
	if err != nil {
		return Cluster{}, err
	}
	return Cluster{id, int64(math.Round(c.Weight)), center.RawRowView(0), c.Radius()}, nil
}

// Parameters returns the lines that state eps and min-points.
func (s Space) Parameters(eps float64, suggested bool, minPoints int) string {
	text := fmt.Sprint("Eps:          ", eps)
	if len(s.Scaler.Columns) > 0 {
		text += fmt.Sprintf(" after %s scaling", s.Scaler.Method)
	}
	if suggested {
		text += ", suggested by the data; --eps sets another"
	}
	return fmt.Sprintf("%s\nMin-points:   %d\n", text, minPoints)
}

// Imbalance returns a note if the rows x were not scaled, and some columns are too
// narrow to set any of them apart while others are wide enough.
func (s Space) Imbalance(x *mat.Dense, eps float64) []string {
	all := rows.Of(x)
	if len(s.Scaler.Columns) > 0 || all.Len() == 0 {
		return nil
	}
	var bounds rows.Bounds
	bounds.Add(all)
	var narrow []string
	spans := floats.SubTo(bounds.Greatest, bounds.Greatest, bounds.Least)
	widest := floats.MaxIdx(spans)
	for j, name := range s.Schema.Columns {
		if spans[j] > 0 && spans[j] < eps/2 {
			narrow = append(narrow, name)
		}
	}
	if len(narrow) == 0 || spans[widest] < 2*eps {
		return nil
	}
	const longestList = 80
	return []string{fmt.Sprintf("beside %q, these columns vary too little to count: %s. If their units differ, give --scale minmax, or choose some with --columns",
		s.Schema.Columns[widest], output.Shorten(strings.Join(narrow, ", "), longestList))}
}

// Table lists the largest clusters, after a blank line.
func (s Space) Table(clusters []Cluster) string {
	const mostClusters, mostColumns, longestName = 30, 6, 20
	if len(clusters) == 0 {
		return ""
	}
	shown := slices.SortedStableFunc(slices.Values(clusters), func(a, b Cluster) int { return cmp.Compare(b.Rows, a.Rows) })
	shown = shown[:min(len(shown), mostClusters)]
	slices.SortFunc(shown, func(a, b Cluster) int { return a.ID - b.ID })
	header, cols := []string{"cluster", "rows", "radius"}, min(len(s.Schema.Columns), mostColumns)
	for _, name := range s.Schema.Columns[:cols] {
		header = append(header, output.Shorten(name, longestName))
	}
	t := output.NewTable(header...)
	for _, c := range shown {
		cells := []string{strconv.Itoa(c.ID), output.Count(c.Rows), output.Number(c.Radius)}
		for _, v := range c.Center[:cols] {
			cells = append(cells, output.Number(v))
		}
		t.Add(cells...)
	}
	text := "\n" + t.String()
	if len(shown) < len(clusters) || cols < len(s.Schema.Columns) {
		text += fmt.Sprintf("--json has all of the %s and %s.\n", output.Plural(len(clusters), "cluster"), output.Plural(len(s.Schema.Columns), "column"))
	}
	return text
}

// Plot draws scaled rows by the labels of fit, and its k-distance curve if it has one.
func (s Space) Plot(path, title string, x *mat.Dense, fit *dbscan.Result) error {
	const mostRows, mostValues = 100_000, 2_000_000
	all := rows.Of(x)
	var which, labels []int
	var numbers []float64
	for i, step := 0, max(all.Len()/mostRows, len(all.Data)/mostValues)+1; i < all.Len(); i += step {
		which, labels, numbers = append(which, i), append(labels, fit.Labels[i]), append(numbers, float64(i+1))
	}
	points, xs, ys, err := plane.Place(all.Pick(which), s.Scaler, s.Schema.Columns, numbers)
	if err != nil {
		return err
	}
	figure, panels := chart.New(title, points), slices.Repeat([]string{"rows"}, len(which))
	if len(which) < all.Len() {
		figure.Note = output.Plural(len(which), "row") + " are drawn."
	}
	if curve := fit.KDistances; len(curve) > 0 {
		figure.Panels = append(figure.Panels, chart.Panel{
			Kind: chart.Lines, X: chart.Axis{Column: "x", Label: "rows", Unit: "%"}, Where: map[string]string{"panel": "curve"},
			Y:      chart.Axis{Column: "y", Label: fmt.Sprintf("distance that holds %d rows", fit.MinPoints), Include: []float64{0, fit.Eps}},
			Guides: []chart.Guide{{Label: "eps", Intercept: fit.Eps}},
		})
		for i, distance := range curve {
			xs, ys, labels, panels = append(xs, 100*float64(i+1)/float64(len(curve))), append(ys, distance), append(labels, 0), append(panels, "curve")
		}
	}
	return figure.Save(path, chart.Data{"x": xs, "y": ys, "cluster": labels, "panel": panels})
}
