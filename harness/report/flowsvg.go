package report

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"slices"
	"strings"
	"unicode/utf8"
)

// A flow chart is one column of boxes, which suits a phone. An arrow to the next
// box goes straight down, and any other along a lane on the right. Sizes are in pixels.
const (
	boxWidth   = 300
	boxPadding = 7
	boxGap     = 26
	lineHeight = 17
	laneWidth  = 14
	lineLength = 42 // characters
)

// drawFlow returns a Mermaid flow chart as an svg element, or "" if it is another
// kind of diagram. The page's style sheet gives it its look.
func drawFlow(mermaid string) template.HTML {
	f := parseFlow(mermaid)
	if f == nil {
		return ""
	}
	d := drawing{flow: f, tops: make([]int, len(f.steps)), exits: make([]int, len(f.arrows))}
	for i := range f.steps {
		d.box(i)
	}
	lanes := d.detours()
	width := boxWidth + (lanes+1)*laneWidth
	return template.HTML(fmt.Sprintf(`<svg class="flow" width="%d" viewBox="-1 -1 %[1]d %d">%s</svg>`, width, d.y-boxGap+2, d.svg.String()))
}

type drawing struct {
	*flow
	svg strings.Builder
	y   int
	// tops holds the y of each box, and exits that at which each detour leaves its box.
	tops, exits []int
}

// straight reports whether arrow i is the first from its step to the next one.
func (d *drawing) straight(i int) bool {
	from := d.arrows[i].from
	return i == slices.IndexFunc(d.arrows, func(a arrow) bool { return a.from == from && a.to == from+1 })
}

// box draws step i, with a row for each detour that leaves it, and its arrow to the next.
func (d *drawing) box(i int) {
	var texts strings.Builder
	write := func(class string, x int, text string, length int) {
		for _, line := range wrap(text, length) {
			d.y += lineHeight
			fmt.Fprintf(&texts, `<text class="%s" x="%d" y="%d">%s</text>`, class, x, d.y-4, html.EscapeString(line))
		}
	}
	s := d.steps[i]
	d.tops[i] = d.y
	d.y += boxPadding
	write("group", boxWidth/2, s.group, lineLength)
	write("step", boxWidth/2, s.text, lineLength)
	down := -1
	for j, a := range d.arrows {
		switch {
		case a.from != i:
		case d.straight(j):
			down = j
		default:
			write("exit", boxWidth-boxPadding, a.label, lineLength)
			d.exits[j] = d.y - 4
			if a.label != "" {
				d.exits[j] -= 4
			}
		}
	}
	d.y += boxPadding
	bottom, class := d.y, "step"
	if s.decision {
		class = "decision"
	}
	fmt.Fprintf(&d.svg, `<rect class="%s" y="%d" width="%d" height="%d" rx="6"/>`, class, d.tops[i], boxWidth, bottom-d.tops[i])
	if down >= 0 {
		d.y += 3
		write("label", boxWidth/2+8, d.arrows[down].label, lineLength*2/3)
	}
	d.y = max(bottom+boxGap, d.y+6)
	if down >= 0 {
		fmt.Fprintf(&d.svg, `<path d="M%d %dV%dm-4-6l4 6l4-6"/>`, boxWidth/2, bottom, d.y)
	}
	d.svg.WriteString(texts.String())
}

// detours draws the arrows that are not straight, the shortest on the inner
// lanes, and returns the number of lanes.
func (d *drawing) detours() int {
	type span struct{ from, to, top, bottom int }
	var spans []span
	for j, a := range d.arrows {
		if from, to := d.exits[j], d.tops[a.to]+boxPadding+2; !d.straight(j) {
			spans = append(spans, span{from, to, min(from, to), max(from, to)})
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.bottom-a.top, b.bottom-b.top) })
	var lanes [][]span
	for _, s := range spans {
		lane := slices.IndexFunc(lanes, func(taken []span) bool {
			return !slices.ContainsFunc(taken, func(other span) bool { return other.top <= s.bottom && s.top <= other.bottom })
		})
		if lane < 0 {
			lane, lanes = len(lanes), append(lanes, nil)
		}
		lanes[lane] = append(lanes[lane], s)
		fmt.Fprintf(&d.svg, `<path d="M%d %dh%dV%dH%[1]dm6-4l-6 4l6 4"/>`, boxWidth, s.from, (lane+1)*laneWidth+4, s.to)
	}
	return len(lanes)
}

// wrap breaks text at spaces into lines of at most length characters, as far as it can.
func wrap(text string, length int) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+word) < length {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
