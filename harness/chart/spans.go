package chart

import "gonum.org/v1/plot/vg"

// drawSpans parts neighbouring spans by a gap, and draws none too thin to see.
func (f frame) drawSpans(v *view) {
	const gap, thinnest = 0.5, 0.6
	for _, s := range v.series {
		for _, p := range s.points {
			if p.high >= p.x {
				box := vg.Rectangle{Min: f.at(p.x, p.y-0.42), Max: f.at(p.high, p.y+0.42)}
				if box.Size().X > 8*gap { // Gaps between thinner ones would pale their colour.
					box.Max.X -= gap
				}
				box.Max.X = max(box.Max.X, box.Min.X+thinnest)
				fill(f, box.Path(), s.style.colour)
			}
		}
	}
}
