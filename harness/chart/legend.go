package chart

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// maxLegendNames is the most series that a legend names.
const maxLegendNames = 24

// entry is one item of the legend.
type entry struct {
	label  string
	sample func(c draw.Canvas, centre vg.Point) // nil for text alone
}

// legend gives each series its style, the same in all panels, and returns the
// entries: the series, then the bases, then the guides.
func legend(views []*view, reserved []string) []entry {
	var names, bases, guides []entry
	styles := map[string]style{"": nthStyle(0), noise: {rgb(0xb4bcc5), circle}}
	named := map[string]bool{"": true}
	colours := 0
	if slices.ContainsFunc(views, func(v *view) bool {
		return slices.ContainsFunc(v.series, func(s *series) bool { return slices.Contains(reserved, s.name) })
	}) {
		for _, name := range reserved {
			styles[name] = nthStyle(colours)
			colours++
		}
	}
	has := func(entries []entry, label string) bool {
		return slices.ContainsFunc(entries, func(e entry) bool { return e.label == label })
	}
	for _, v := range views {
		for _, s := range v.series {
			if _, ok := styles[s.name]; !ok {
				styles[s.name] = nthStyle(colours)
				colours++
			}
			s.style = styles[s.name]
			if v.Kind == Scatter && v.points() > vectorPoints {
				s.style.shape = circle
			}
			if !named[s.name] && (v.Series != v.X.Column || v.categories == nil) { // or the axis names it
				named[s.name] = true
				if len(names) < maxLegendNames {
					names = append(names, entry{v.seriesLabel(s), sample(v.Kind, s.style, plainestBasis(views, s.name))})
				}
			}
			if s.basis != "" && !has(bases, s.basis) {
				bases = append(bases, entry{s.basis, sample(v.Kind, only(views, s.basis, styles), s.basis)})
			}
		}
		for _, guide := range v.Guides {
			if !has(guides, guide.Label) {
				guides = append(guides, entry{guide.Label, func(c draw.Canvas, centre vg.Point) { strokeSample(c, guideLine, centre) }})
			}
		}
	}
	if more := len(named) - 1 - len(names); more > 0 {
		names = append(names, entry{label: fmt.Sprintf("and %d more", more)})
	}
	if len(bases) == 1 && bases[0].label != Published { // With a sample, it would look like one more series.
		bases[0] = entry{label: "(all " + bases[0].label + ")"}
	}
	slices.SortStableFunc(bases, func(a, b entry) int { return basisRank(a.label) - basisRank(b.label) })
	return slices.Concat(names, bases, guides)
}

// only returns the style of the series with that basis, or a neutral one if they have several names.
func only(views []*view, basis string, styles map[string]style) style {
	var names []string
	for _, v := range views {
		for _, s := range v.series {
			if s.basis == basis {
				names = append(names, s.name)
			}
		}
	}
	if len(slices.Compact(names)) == 1 && (names[0] == "" || basis == Published) {
		return styles[names[0]]
	}
	return style{muted, circle}
}

func basisRank(basis string) int {
	return slices.Index([]string{Measured, Simulated, Published}, basis)
}

// plainestBasis returns the basis in which the legend shows a series.
func plainestBasis(views []*view, name string) string {
	plainest := Published
	for _, v := range views {
		for _, s := range v.series {
			if s.name == name && basisRank(s.basis) < basisRank(plainest) {
				plainest = s.basis
			}
		}
	}
	return plainest
}

// seriesLabel names a series, with its column if the name is only a number or a letter.
func (v *view) seriesLabel(s *series) string {
	if v.Series != "" && cryptic(s.name) {
		return words(v.Series) + " " + s.name
	}
	return s.name
}

func sample(kind Kind, s style, basis string) func(draw.Canvas, vg.Point) {
	return func(c draw.Canvas, centre vg.Point) {
		if kind == Bars || kind == HorizontalBars || kind == Spans {
			half := vg.Point{X: 8, Y: 4.5}
			s.bar(c, vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}, basis)
			return
		}
		if kind == Lines && basis != Published {
			strokeSample(c, s.line(basis), centre)
		}
		s.marker(c, centre, 3, basis)
	}
}

func strokeSample(c draw.Canvas, line draw.LineStyle, centre vg.Point) {
	c.StrokeLine2(line, centre.X-10.5, centre.Y, centre.X+10.5, centre.Y)
}

// legendBlock flows the entries into as many rows as they need.
func legendBlock(entries []entry, pen *pen, width vg.Length) block {
	const rowHeight, sampleWidth, gap = 17, 26, 13
	label := pen.style(10.5, ink)
	label.YAlign = draw.YCenter
	places := make([]vg.Point, len(entries))
	var next vg.Point
	for i := range entries {
		entries[i].label = shorten(label, entries[i].label, width/2)
		length := sampleWidth + label.Width(entries[i].label)
		if next.X+length > width {
			next = vg.Point{Y: next.Y - rowHeight}
		}
		places[i] = next
		next.X += length + gap
	}
	return block{rowHeight - next.Y, func(c draw.Canvas) {
		for i, e := range entries {
			at := places[i].Add(vg.Point{X: c.Min.X, Y: c.Max.Y - rowHeight/2})
			if e.sample != nil {
				e.sample(c, at.Add(vg.Point{X: 10.5}))
				at.X += sampleWidth
			}
			c.FillText(label, at, e.label)
		}
	}}
}
