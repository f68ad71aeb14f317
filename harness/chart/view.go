package chart

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Limits past which nobody could read a figure.
const (
	maxPanels     = 36
	maxCategories = 200
)

// view is a panel, or one facet of it, with its data looked up.
type view struct {
	Panel
	categories []string // the names of x = 0, 1, ...; nil for a numeric axis
	series     []*series
	x, y       extent
	hidden     int // points that a log axis cannot show
}

// series is the points that share a name and a basis.
type series struct {
	name, basis string
	style       style
	points      []point
}

// point has NaN for low and high if it has no spread.
type point struct{ x, y, low, high float64 }

func (p Panel) isBars() bool { return p.Kind == Bars || p.Kind == HorizontalBars }

// views resolves every panel of c against data.
func (c *Chart) views(data Data) ([]*view, error) {
	rows, err := data.rows()
	if err != nil {
		return nil, err
	}
	var views []*view
	for _, panel := range c.Panels {
		facets, err := panel.facets(&reader{data: data}, rows)
		if err != nil {
			return nil, err
		}
		views = append(views, facets...)
	}
	if len(views) == 0 || len(views) > maxPanels {
		return nil, fmt.Errorf("a chart has 1 to %d panels, not %d", maxPanels, len(views))
	}
	return views, nil
}

// columns is a panel's data, with nil for what the panel does not use.
type columns struct {
	x, low, high, published []float64
	ys                      [][]float64
	category, series, basis []string
}

func (p Panel) columns(r *reader) (columns, error) {
	if !slices.Contains([]Kind{Lines, Bars, HorizontalBars, Scatter, Spans}, p.Kind) {
		return columns{}, fmt.Errorf("unknown kind of panel %q", p.Kind)
	}
	if p.X.Column == "" || p.Y.Column == "" && len(p.Columns) == 0 {
		return columns{}, errors.New("a panel needs X.Column and Y.Column")
	}
	c := columns{
		low: r.numbers(p.Low), high: r.numbers(p.High), published: r.numbers(p.Published),
		series: r.texts(p.Series), ys: convert(p.Columns, r.numbers),
	}
	if len(p.Columns) == 0 {
		c.ys = append(c.ys, r.numbers(p.Y.Column))
	}
	switch {
	case r.isText(p.X.Column):
		c.category = r.texts(p.X.Column)
	case p.isBars():
		c.category = convert(r.numbers(p.X.Column), plainNumber)
	default:
		c.x = r.numbers(p.X.Column)
	}
	if r.isText(BasisColumn) {
		c.basis = r.texts(BasisColumn)
	}
	return c, r.err
}

func (p Panel) facets(r *reader, rows int) ([]*view, error) {
	kept := make([]int, rows)
	for i := range kept {
		kept[i] = i
	}
	for name, want := range p.Where {
		if values := r.texts(name); values != nil {
			kept = slices.DeleteFunc(kept, func(row int) bool { return values[row] != want })
		}
	}
	facet := r.texts(p.Facet)
	c, err := p.columns(r)
	if err != nil {
		return nil, err
	}

	names, groups := []string{""}, map[string][]int{"": kept}
	if p.Facet != "" && len(kept) > 0 {
		names, groups = nil, map[string][]int{}
		for _, row := range kept {
			if groups[facet[row]] == nil {
				names = append(names, facet[row])
			}
			groups[facet[row]] = append(groups[facet[row]], row)
		}
	}
	views := make([]*view, len(names))
	for i, name := range names {
		v := &view{Panel: p}
		if p.Facet != "" && !r.isText(p.Facet) {
			name = words(p.Facet) + " = " + name
		}
		v.Title = joinNonEmpty(": ", p.Title, name)
		v.fill(c, groups[names[i]])
		if len(v.categories) > maxCategories {
			return nil, fmt.Errorf("column %q has %d categories; a panel shows at most %d", p.X.Column, len(v.categories), maxCategories)
		}
		v.measure()
		views[i] = v
	}
	shareExtents(views)
	return views, nil
}

// fill sorts the given rows into series.
func (v *view) fill(c columns, rows []int) {
	type key struct{ name, basis string }
	index := map[key]*series{}
	add := func(name, basis string, p point) {
		if !drawable(p.x) || !drawable(p.y) {
			return
		}
		s := index[key{name, basis}]
		if s == nil {
			s = &series{name: name, basis: basis}
			index[key{name, basis}] = s
			v.series = append(v.series, s)
		}
		if basis == Published && slices.ContainsFunc(s.points, func(q point) bool { return q.x == p.x && q.y == p.y }) {
			return // Our measured and simulated rows may repeat one published value.
		}
		if len(s.points) == cap(s.points) {
			s.points = slices.Grow(s.points, len(s.points)) // append grows long slices by only a quarter.
		}
		s.points = append(s.points, p)
	}
	nan := math.NaN()
	positions := map[string]int{}
	for _, row := range rows {
		x, name := at(c.x, row, nan), at(c.series, row, "")
		if c.category != nil {
			position, seen := positions[c.category[row]]
			if !seen {
				position = len(v.categories)
				positions[c.category[row]] = position
				v.categories = append(v.categories, c.category[row])
			}
			x = float64(position)
		}
		for i, y := range c.ys {
			if len(v.Columns) > 0 {
				name = words(v.Columns[i])
			}
			add(name, at(c.basis, row, ""), point{x, y[row], at(c.low, row, nan), at(c.high, row, nan)})
		}
		if c.published != nil {
			add(name, Published, point{x, c.published[row], nan, nan})
		}
	}
	v.order()
}

// order puts a line's points from left to right, numbered clusters in order with
// noise beneath them, and the bases of one series side by side.
func (v *view) order() {
	for _, s := range v.series {
		if v.Kind == Lines {
			slices.SortStableFunc(s.points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
		}
		if v.Kind == Scatter && s.name == "-1" {
			s.name = noise
		}
	}
	firstSeen := map[string]float64{}
	for i, s := range slices.Backward(v.series) {
		firstSeen[s.name] = float64(i)
	}
	rank := func(s *series) float64 {
		if v.Kind != Scatter {
			return firstSeen[s.name]
		}
		if number, err := strconv.ParseFloat(s.name, 64); err == nil {
			return number
		} else if s.name == noise {
			return math.Inf(-1)
		}
		return math.Inf(1)
	}
	slices.SortStableFunc(v.series, func(a, b *series) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), basisRank(a.basis)-basisRank(b.basis))
	})
}

// measure finds the ranges of the axes, and drops what a log axis cannot show.
func (v *view) measure() {
	positive := func(of func(point) float64) bool {
		return slices.ContainsFunc(v.series, func(s *series) bool {
			return slices.ContainsFunc(s.points, func(p point) bool { return of(p) > 0 })
		})
	}
	v.x = emptyExtent(v.X.Log && v.categories == nil && positive(func(p point) float64 { return p.x }))
	v.y = emptyExtent(v.Y.Log && positive(func(p point) float64 { return p.y }))
	for _, s := range v.series {
		before := len(s.points)
		s.points = slices.DeleteFunc(s.points, func(p point) bool { return !v.x.admits(p.x) || !v.y.admits(p.y) })
		v.hidden += before - len(s.points)
		for _, p := range s.points {
			v.x.add(p.x)
			if v.Kind == Spans {
				v.x.add(p.high)
				p.high = p.y
			}
			v.y.add(p.y, p.low, p.high)
		}
	}
	for _, mark := range v.Marks {
		v.x.add(mark.X)
		v.y.add(mark.Y)
	}
	v.x.add(v.X.Include...)
	v.y.add(v.Y.Include...)
	if v.isBars() {
		v.y.add(0)
		bars, _ := v.bars()
		for _, b := range bars {
			v.y.add(b.end)
		}
	}
}

func shareExtents(facets []*view) {
	for _, v := range facets {
		for _, other := range facets {
			if !v.X.Free {
				v.x.add(other.x.min, other.x.max)
			}
			if !v.Y.Free {
				v.y.add(other.y.min, other.y.max)
			}
		}
	}
}

// drawable is false for NaN, and for values so large that a range of them overflows.
func drawable(v float64) bool { return math.Abs(v) <= 1e300 }

func at[T any](column []T, row int, absent T) T {
	if column == nil {
		return absent
	}
	return column[row]
}

// words turns a column's name into a label.
func words(column string) string { return strings.ReplaceAll(column, "_", " ") }

func joinNonEmpty(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), separator)
}
