// Package chart draws figures from a declarative description and named columns.
//
// A [Chart] names columns and holds no data, so it can be stored as JSON beside
// its table and drawn again later. Every chart has the same look: a
// colour-blind-safe palette backed by marker shapes, units on the axes, the
// legend above the data, and measured, simulated and published values told
// apart (see [BasisColumn]).
package chart

// Chart is a figure of one or more panels that share a legend.
type Chart struct {
	Title string `json:"title,omitempty"`
	// Note is small print under the panels.
	Note string `json:"note,omitempty"`
	// Warning stands out under the title, as in "Generated data".
	Warning string `json:"warning,omitempty"`
	// Colors names series in the order in which they take the palette, present or
	// not, so that a method looks the same in every figure. Others follow them.
	Colors []string `json:"colors,omitempty"`
	Panels []Panel  `json:"panels"`
	// Narrow stacks the panels in one slim column, for a phone or one column of a journal.
	Narrow bool `json:"narrow,omitempty"`
}

// New returns a chart of the given panels.
func New(title string, panels ...Panel) *Chart {
	return &Chart{Title: title, Panels: panels}
}

// Kind is the way a panel draws its rows.
type Kind string

// The kinds of panel. For both kinds of bars, X is the category and Y the value.
const (
	Lines          Kind = "lines"
	Bars           Kind = "bars"
	HorizontalBars Kind = "horizontal bars"
	// Scatter draws the series "-1" or "noise" in grey, and takes millions of points.
	Scatter Kind = "scatter"
	// Spans draws each row as a stretch of the X axis, from X to High, in the lane Y.
	Spans Kind = "spans"
)

// BasisColumn is the column that says how each row's values came about. Where
// the data has it, measured values are solid, simulated ones dashed or hatched,
// and published ones diamonds or outlines.
const BasisColumn = "basis"

// The values of [BasisColumn].
const (
	Measured  = "measured"
	Simulated = "simulated"
	Published = "published"
)

// Panel is one pair of axes. Its string fields name columns, except for Title.
type Panel struct {
	Kind  Kind   `json:"kind"`
	Title string `json:"title,omitempty"`
	X     Axis   `json:"x"`
	Y     Axis   `json:"y"`

	// Series splits the rows into lines, bars or clusters, each in its own colour.
	Series string `json:"series,omitempty"`
	// Columns draws one series for each of these columns, in place of Y.Column and Series.
	Columns []string `json:"columns,omitempty"`
	// Stacked piles up a category's bars.
	Stacked bool `json:"stacked,omitempty"`
	// Low and High bound each value's spread.
	Low  string `json:"low,omitempty"`
	High string `json:"high,omitempty"`
	// Published holds a paper's values, drawn beside ours, and NaN where it gives none.
	Published string `json:"published,omitempty"`

	// Where keeps the rows that have these values in these columns.
	Where map[string]string `json:"where,omitempty"`
	// Facet repeats the panel for each value of this column.
	Facet string `json:"facet,omitempty"`

	Guides []Guide `json:"guides,omitempty"`
	Marks  []Mark  `json:"marks,omitempty"`
}

// Axis places a column's values. A text column on X gives categories.
type Axis struct {
	Column string `json:"column,omitempty"`
	// Label defaults to the column's name.
	Label string `json:"label,omitempty"`
	// Unit follows the label in brackets.
	Unit string `json:"unit,omitempty"`
	// Log leaves out values that are not positive, and the figure says so.
	Log bool `json:"log,omitempty"`
	// Include widens the axis to reach these values, such as 0 and 1.
	Include []float64 `json:"include,omitempty"`
	// Free gives each facet its own range.
	Free bool `json:"free,omitempty"`
}

// Guide is the reference line y = Intercept + Slope*x, such as the ideal
// speedup. It does not widen the axes.
type Guide struct {
	Label     string  `json:"label"`
	Intercept float64 `json:"intercept,omitempty"`
	Slope     float64 `json:"slope,omitempty"`
}

// Mark singles out a point of a line or scatter panel, such as a centre or the chosen k.
type Mark struct {
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	Label string  `json:"label,omitempty"`
}
