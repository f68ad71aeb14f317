package chart

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// frame is the area inside a panel's axes.
type frame struct {
	draw.Canvas
	x, y       extent
	horizontal bool // x runs down the page and y across it
}

// at returns the place of a data point, held inside the frame.
func (f frame) at(x, y float64) vg.Point {
	across, up := f.x.share(x), min(1, max(0, f.y.share(y)))
	if f.horizontal {
		across, up = up, 1-across
	}
	return vg.Point{X: f.X(across), Y: f.Y(up)}
}

// draw puts the panel on c: gonum/plot lays out the axes, and the rest is drawn inside them.
func (v *view) draw(c draw.Canvas, pen *pen) {
	if v.Title != "" {
		title := pen.bold(11.5, ink)
		title.YAlign = draw.YTop
		c.FillText(title, vg.Point{X: c.Min.X, Y: c.Max.Y}, shorten(title, v.Title, c.Size().X))
		c.Max.Y -= 22
	}
	f := frame{horizontal: v.Kind == HorizontalBars}
	f.x, f.y = v.ranges()

	p := plot.New()
	p.BackgroundColor = nil
	xAxis, yAxis := &p.X, &p.Y
	xLength, yLength := c.Size().X-50, c.Size().Y-40
	yTicks := f.y.ticks(int(yLength / 27))
	if f.horizontal {
		xAxis, yAxis, xLength, yLength = yAxis, xAxis, yLength, xLength
		xAxis.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	}
	styleAxis(xAxis, pen, v.X.title(), xLength)
	title := v.Y.title()
	if v.isBars() && v.y.log { // Readers take a bar's length for its value.
		title = joinNonEmpty(", ", title, "log scale")
	}
	styleAxis(yAxis, pen, title, yLength)
	xAxis.Color = rule
	if v.categories != nil && v.X.Label == "" && v.X.Unit == "" && !cryptic(v.categories[0]) {
		xAxis.Label.Text = ""
	}
	if v.categories == nil {
		xAxis.Tick.Color = rule
	}
	xTicks := v.xTicks(f, &xAxis.Tick.Label, c.Size())
	f.x.apply(xAxis, xTicks)
	f.y.apply(yAxis, yTicks)

	f.Canvas = p.DataCanvas(c)
	if f.horizontal { // Only now is it known how much room the categories' names leave.
		yTicks = f.y.ticksAcross(f.Size().X-f.overhang(v, pen), yAxis.Tick.Label)
		f.y.apply(yAxis, yTicks)
		c.Max.X -= f.overhang(v, pen)
		f.Canvas = p.DataCanvas(c)
	}
	grid := draw.LineStyle{Color: faint, Width: 0.7}
	for _, tick := range yTicks {
		f.StrokeLines(grid, []vg.Point{f.at(f.x.min, tick.Value), f.at(f.x.max, tick.Value)})
	}
	if v.Kind == Scatter {
		for _, tick := range xTicks {
			f.StrokeLines(grid, []vg.Point{f.at(tick.Value, f.y.min), f.at(tick.Value, f.y.max)})
		}
	}
	p.Draw(c)
	v.drawData(f, pen)
}

// cryptic reports whether a name is a number or a letter, which means nothing without its column.
func cryptic(name string) bool {
	return len(name) == 1 || strings.Trim(name, "-0123456789.,") == ""
}

// ranges returns the axes' extents with room for markers and value labels.
func (v *view) ranges() (x, y extent) {
	x = v.x.padded(-0.04, 0.04)
	if v.x.log {
		x = v.x.padded(0.04, 0.04)
	}
	if v.categories != nil {
		x = extent{min: -0.55, max: float64(len(v.categories)) - 0.45}
	}
	switch {
	case v.isBars() && v.y.log:
		return x, v.y.padded(0.25, 0.12)
	case v.isBars():
		return x, v.y.padded(0.03, 0.12)
	case v.Kind == Spans:
		return x, v.y.padded(0, 0)
	case v.Kind == Scatter && !v.y.log:
		return x, v.y.padded(-0.05, 0.05)
	}
	return x, v.y.padded(0.06, 0.06)
}

func styleAxis(axis *plot.Axis, pen *pen, title string, length vg.Length) {
	restyle := func(s *text.Style, like text.Style) {
		like.XAlign, like.YAlign = s.XAlign, s.YAlign
		*s = like
	}
	restyle(&axis.Label.TextStyle, pen.style(11, ink))
	restyle(&axis.Tick.Label, pen.style(10, muted))
	axis.Tick.Label.YAlign -= 0.2 // gonum/plot lifts tick labels by the font's descent.
	axis.Label.Text = shorten(axis.Label.TextStyle, title, length+30)
	axis.Label.Padding = 7
	axis.Padding = 0
	axis.LineStyle = draw.LineStyle{Color: translucent(white, 0), Width: 0.8}
	axis.Tick.LineStyle = axis.LineStyle
	axis.Tick.Length = 4
}

// xTicks returns the ticks of the X column, and slants label if that is the only way to fit them.
func (v *view) xTicks(f frame, label *text.Style, panel vg.Point) []plot.Tick {
	length := panel.X - 50
	if v.categories == nil {
		if v.Kind == Lines {
			if ticks := v.ticksAt(f.x, float64(label.Width("0")/length)); ticks != nil {
				return ticks
			}
		}
		return f.x.ticksAcross(length, *label)
	}

	label.Color = ink
	room := length/vg.Length(len(v.categories)) - 6
	names := convert(v.categories, func(name string) string { return wrap(*label, name, room) })
	every := 1
	if f.horizontal {
		names = convert(v.categories, func(name string) string { return shorten(*label, name, panel.X*0.42) })
	} else if slices.ContainsFunc(names, func(name string) bool { return label.Width(name) > room || label.Height(name) > 40 }) {
		names = convert(v.categories, func(name string) string { return shorten(*label, name, 90) })
		label.Rotation, label.XAlign, label.YAlign = math.Pi/4, draw.XRight, draw.YCenter
		every = int(math.Ceil(float64(15 / (room + 6))))
	}
	var ticks []plot.Tick
	for i := 0; i < len(names); i += every {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: names[i]})
	}
	return ticks
}

func (v *view) drawData(f frame, pen *pen) {
	switch {
	case v.points() == 0:
		label := pen.style(11, muted)
		label.XAlign = draw.XCenter
		f.FillText(label, f.Center(), "no data")
	case v.isBars():
		f.drawBars(v, pen)
	}
	for _, guide := range v.Guides {
		f.drawGuide(guide)
	}
	switch v.Kind {
	case Lines:
		f.drawLines(v)
	case Scatter:
		if !pen.rehearsing {
			f.drawScatter(v)
		}
	case Spans:
		f.drawSpans(v)
	}
	for _, mark := range v.Marks {
		if f.x.admits(mark.X) && f.y.admits(mark.Y) {
			f.drawMark(v, mark, pen)
		}
	}
}
