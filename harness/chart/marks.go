package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var guideLine = draw.LineStyle{Color: muted, Width: 1, Dashes: dots}

// drawGuide takes many short steps, since a log axis bends the line.
func (f frame) drawGuide(guide Guide) {
	const steps = 100
	var line []vg.Point
	for i := range steps + 1 {
		share := float64(i) / steps
		x := f.x.min + share*(f.x.max-f.x.min)
		if f.x.log {
			x = f.x.min * math.Pow(f.x.max/f.x.min, share)
		}
		if y := guide.Intercept + guide.Slope*x; f.y.min <= y && y <= f.y.max {
			line = append(line, f.at(x, y))
		}
	}
	f.StrokeLines(guideLine, line)
}

func (f frame) drawMark(v *view, mark Mark, pen *pen) {
	at := f.at(mark.X, mark.Y)
	paint(f.Canvas, circle.path(at, 5), translucent(white, 0.85), ink, 1.3)
	fill(f, circle.path(at, 1.7), ink)
	if mark.Label == "" {
		return
	}
	label := pen.bold(10, ink)
	name := shorten(label, mark.Label, f.Size().X/2-10)
	at = at.Add(vg.Point{X: 8, Y: 2})
	if v.risesAfter(mark) {
		at.Y -= 15
	}
	if at.X+label.Width(name) > f.Max.X {
		at.X -= 16 + label.Width(name)
	}
	box := vg.Rectangle{Min: at.Sub(vg.Point{X: 2}), Max: at.Add(vg.Point{X: label.Width(name) + 2, Y: 12})}
	fill(f, box.Path(), translucent(white, 0.92))
	f.FillText(label, at, name)
}

// risesAfter reports whether a line goes up from the mark, through the place of its label.
func (v *view) risesAfter(mark Mark) bool {
	return v.Kind == Lines && slices.ContainsFunc(v.series, func(s *series) bool {
		next := slices.IndexFunc(s.points, func(p point) bool { return p.x > mark.X })
		return next >= 0 && s.points[next].y > mark.Y
	})
}
