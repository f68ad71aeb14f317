package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// markedPoints is the most points of a line that get a marker each.
const markedPoints = 32

func (f frame) drawLines(v *view) {
	for _, s := range v.series {
		var line, band []vg.Point
		for _, p := range s.points {
			line = append(line, f.at(p.x, p.y))
			if p.low <= p.high {
				band = append(band, f.at(p.x, p.low))
			}
		}
		for _, p := range slices.Backward(s.points) {
			if p.low <= p.high {
				band = append(band, f.at(p.x, p.high))
			}
		}
		f.FillPolygon(translucent(s.style.colour, 0.13), band)
		if s.basis != Published {
			f.StrokeLines(s.style.line(s.basis), line)
		}
	}
	for _, s := range v.series {
		for _, p := range s.points {
			if p.low < p.high && len(s.points) <= markedPoints {
				whisker(f.Canvas, s.style.colour, f.at(p.x, p.low), f.at(p.x, p.high))
			}
		}
	}
	for _, m := range f.markers(v) {
		m.of.style.marker(f.Canvas, m.at, 3, m.of.basis)
	}
}

// marker is a point of a line, on the page.
type marker struct {
	of *series
	at vg.Point
}

// markers returns those to draw, the published ones last. Lines that lie on one
// another take turns to show theirs, so that none is hidden.
func (f frame) markers(v *view) []marker {
	const sameSpot = 2
	var piles [][]marker
	var published []marker
	byX := map[float64][]int{} // indices of piles
	for _, s := range v.series {
		for _, p := range s.points {
			m := marker{s, f.at(p.x, p.y)}
			i := slices.IndexFunc(byX[p.x], func(pile int) bool { return math.Abs(float64(piles[pile][0].at.Y-m.at.Y)) < sameSpot })
			switch {
			case s.basis == Published:
				published = append(published, m)
			case len(s.points) > markedPoints:
			case i >= 0:
				piles[byX[p.x][i]] = append(piles[byX[p.x][i]], m)
			default:
				byX[p.x], piles = append(byX[p.x], len(piles)), append(piles, []marker{m})
			}
		}
	}
	shown := make([]marker, len(piles))
	for i, pile := range piles {
		shown[i] = pile[i%len(pile)]
	}
	return append(shown, published...)
}
