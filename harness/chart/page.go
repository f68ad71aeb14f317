package chart

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// block is a band across the page.
type block struct {
	height vg.Length
	draw   func(draw.Canvas) // nil for a gap
}

// page is a stack of blocks inside a margin.
type page struct {
	width  vg.Length
	blocks []block
}

const margin = 16

func (p *page) size() vg.Point {
	size := vg.Point{X: p.width + 2*margin, Y: 2 * margin}
	for _, b := range p.blocks {
		size.Y += b.height
	}
	return size
}

func (p *page) draw(c draw.Canvas) {
	fill(c, c.Path(), white)
	c = draw.Crop(c, margin, -margin, margin, -margin)
	for _, b := range p.blocks {
		c.Min.Y = c.Max.Y - b.height
		if b.draw != nil {
			b.draw(c)
		}
		c.Max.Y = c.Min.Y
	}
}

// add puts b on the page, after a gap unless it is the first.
func (p *page) add(gap vg.Length, b block) {
	if len(p.blocks) > 0 {
		p.blocks = append(p.blocks, block{height: gap})
	}
	p.blocks = append(p.blocks, b)
}

func (p *page) addText(gap vg.Length, style text.Style, paragraph string) {
	if paragraph == "" {
		return
	}
	style.YAlign = draw.YTop
	paragraph = wrap(style, paragraph, p.width)
	p.add(gap, block{style.Height(paragraph), func(c draw.Canvas) {
		c.FillText(style, vg.Point{X: c.Min.X, Y: c.Max.Y}, paragraph)
	}})
}

func (c *Chart) layOut(views []*view, pen *pen) *page {
	const gutter = 22
	across, cell := grid(views, c.Narrow)
	p := &page{width: vg.Length(across)*(cell.X+gutter) - gutter}
	p.addText(0, pen.bold(14, ink), c.Title)
	if c.Warning != "" {
		style := pen.bold(10, caution)
		style.YAlign = draw.YCenter
		warning := wrap(style, c.Warning, p.width-12)
		p.add(7, block{style.Height(warning) + 7, func(c draw.Canvas) {
			c.Max.X = c.Min.X + style.Width(warning) + 12
			fill(c, c.Path(), amber)
			c.FillText(style, vg.Point{X: c.Min.X + 6, Y: c.Center().Y}, warning)
		}})
	}
	if entries := legend(views, c.Colors); len(entries) > 0 {
		p.add(7, legendBlock(entries, pen, p.width))
	}
	for row := range slices.Chunk(views, across) {
		p.add(12, block{cell.Y, func(c draw.Canvas) {
			for _, v := range row {
				c.Max.X = c.Min.X + cell.X
				v.draw(c, pen)
				c.Min.X = c.Max.X + gutter
			}
		}})
	}

	hidden := 0
	for _, v := range views {
		hidden += v.hidden
	}
	notes := []string{c.Note}
	if hidden > 0 {
		notes = append(notes, fmt.Sprintf("Left off the logarithmic axis for being zero or less: %d of the values.", hidden))
	}
	// A rehearsal on a canvas that keeps nothing shows the pen every label.
	if pen.outlines {
		pen.rehearsing = true
		p.draw(draw.NewCanvas(vg.MultiCanvas(), p.size().X, p.size().Y))
		pen.rehearsing = false
	}
	if pen.lacking {
		notes = append(notes, "No installed font has the characters shown as <U+…>. Install one, such as a Noto font, or plot to SVG.")
	}
	p.addText(10, pen.style(9.5, muted), joinNonEmpty(" ", notes...))
	return p
}

// crowded reports whether the panel has too many bars for half of a page.
func (v *view) crowded() bool {
	if v.Kind != Bars {
		return false
	}
	_, slots := v.bars()
	return slots*len(v.categories) > 30
}

// grid returns the number of panels in a row and the size of each.
func grid(views []*view, narrow bool) (across int, cell vg.Point) {
	switch n := len(views); {
	case narrow:
		across, cell = 1, vg.Point{X: 320, Y: 240}
	case n == 1:
		across, cell = 1, vg.Point{X: 540, Y: 290}
		if views[0].Kind == Scatter {
			cell.Y = 380
		}
	case slices.ContainsFunc(views, (*view).crowded):
		across, cell = 1, vg.Point{X: 660, Y: 190}
	case n == 2 || n == 4:
		across, cell = 2, vg.Point{X: 320, Y: 260}
	default:
		across, cell = 3, vg.Point{X: 250, Y: 230}
	}
	var tallest vg.Length
	for _, v := range views {
		height := cell.Y
		if v.Kind == HorizontalBars {
			_, slots := v.bars()
			height = min(4000, max(130, 64+vg.Length(len(v.categories)*(8+14*slots))))
		}
		tallest = max(tallest, height)
	}
	cell.Y = tallest
	return across, cell
}
