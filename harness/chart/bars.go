package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// bar is one rectangle, in the units of the data.
type bar struct {
	point
	of         *series
	slot       float64 // bar widths from the middle of its category
	start, end float64
	outermost  bool
}

// bars lays out the bars, and returns the most slots that a category needs.
func (v *view) bars() (bars []bar, widest int) {
	byCategory := make([][]bar, len(v.categories))
	for _, s := range v.series {
		for _, p := range s.points {
			byCategory[int(p.x)] = append(byCategory[int(p.x)], bar{point: p, of: s, end: p.y, outermost: true})
		}
	}
	type pile struct {
		basis    string
		negative bool
	}
	for _, group := range byCategory {
		slots, tops := 0, map[pile]*bar{}
		for i := range group {
			b := &group[i]
			key := pile{b.of.basis, b.y < 0}
			if under := tops[key]; v.Stacked && under != nil {
				b.slot, b.start, b.end, under.outermost = under.slot, under.end, under.end+b.y, false
			} else {
				b.slot = float64(slots)
				slots++
			}
			tops[key] = b
		}
		for _, b := range group {
			b.slot -= float64(slots-1) / 2
			bars = append(bars, b)
		}
		widest = max(widest, slots)
	}
	return bars, widest
}

// valueGap parts a horizontal bar from its value.
const valueGap = 4

func valueStyle(pen *pen) text.Style { return pen.style(9, muted) }

// overhang returns how far the values of horizontal bars would reach past the frame.
func (f frame) overhang(v *view, pen *pen) (most vg.Length) {
	bars, _ := v.bars()
	for _, b := range bars {
		most = max(most, f.at(b.x, b.tip()).X+valueGap+valueStyle(pen).Width(Number(b.end, 3))-f.Max.X)
	}
	return most
}

// tip returns the value beyond which the bar's label stands.
func (b bar) tip() float64 {
	if b.low < b.high {
		return max(b.end, 0, b.high)
	}
	return max(b.end, 0)
}

func (f frame) drawBars(v *view, pen *pen) {
	bars, slots := v.bars()
	pitch := f.at(1, 0).Sub(f.at(0, 0))
	categoryWidth := vg.Length(math.Hypot(float64(pitch.X), float64(pitch.Y)))
	width := min(0.78/float64(slots), float64(44/categoryWidth))

	label := valueStyle(pen)
	// Piles of shares all have one height, which says nothing.
	labelled := !v.Stacked || len(v.categories) == 1 || slices.ContainsFunc(bars, func(b bar) bool { return b.outermost && b.end != 100 })
	for _, b := range bars {
		room, needed := categoryWidth/vg.Length(slots), label.Width(Number(b.end, 3))
		if slots > 1 {
			room = categoryWidth * vg.Length(width)
		}
		if f.horizontal {
			needed = label.Font.Size
		}
		labelled = labelled && needed <= room
	}

	for _, b := range bars {
		x := b.x + b.slot*width
		a, z := f.at(x-0.46*width, b.start), f.at(x+0.46*width, b.end)
		b.of.style.bar(f.Canvas, vg.Rectangle{
			Min: vg.Point{X: min(a.X, z.X), Y: min(a.Y, z.Y)},
			Max: vg.Point{X: max(a.X, z.X), Y: max(a.Y, z.Y)},
		}, b.of.basis)
		if b.low < b.high {
			whisker(f.Canvas, ink, f.at(x, b.low), f.at(x, b.high))
		}
		if !labelled || !b.outermost {
			continue
		}
		if f.horizontal {
			label.YAlign = draw.YCenter
			f.FillText(label, f.at(x, b.tip()).Add(vg.Point{X: valueGap}), Number(b.end, 3))
		} else {
			label.XAlign = draw.XCenter
			f.FillText(label, f.at(x, b.tip()).Add(vg.Point{Y: 2}), Number(b.end, 3))
		}
	}
}
