package chart

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// extent is the range of the values on an axis.
type extent struct {
	min, max   float64
	log        bool
	fractional bool // some value is not a whole number
}

func emptyExtent(log bool) extent { return extent{min: math.Inf(1), max: math.Inf(-1), log: log} }

func (e extent) admits(v float64) bool { return drawable(v) && (!e.log || v > 1e-300) }

func (e *extent) add(values ...float64) {
	for _, v := range values {
		if e.admits(v) {
			e.min, e.max = min(e.min, v), max(e.max, v)
			e.fractional = e.fractional || v != math.Trunc(v)
		}
	}
}

// padded widens e by these shares of its length, but not across zero. The
// result has a length even if e is empty or a single value.
func (e extent) padded(below, above float64) extent {
	if e.min > e.max {
		return extent{min: 0, max: 1}
	}
	if e.log {
		decades := max(math.Log10(e.max)-math.Log10(e.min), 0.3)
		e.min /= math.Pow(10, min(below*decades, 2))
		e.max *= math.Pow(10, min(above*decades, 2))
		return e
	}
	length := e.max - e.min
	if size := math.Abs(e.max); length <= max(size*1e-13, 1e-300) {
		if size < 1e-290 {
			return extent{min: 0, max: 1}
		}
		return extent{min: e.min - size/2, max: e.max + size/2, fractional: e.fractional}
	}
	if e.min != 0 || below < 0 {
		e.min -= math.Abs(below) * length
	}
	e.max += above * length
	return e
}

// apply sets an axis to e, with the given ticks.
func (e extent) apply(axis *plot.Axis, ticks []plot.Tick) {
	axis.Min, axis.Max = e.min, e.max
	axis.Tick.Marker = plot.ConstantTicks(ticks)
	if e.log {
		axis.Scale = plot.LogScale{}
	}
}

// share returns how far along e the value v lies, from 0 to 1.
func (e extent) share(v float64) float64 {
	if e.log {
		return plot.LogScale{}.Normalize(e.min, e.max, max(v, 1e-300))
	}
	return (v - e.min) / (e.max - e.min)
}

// ticks returns at most about n ticks at round values.
func (e extent) ticks(n int) []plot.Tick {
	if e.log && e.max/e.min > 4 {
		return e.logTicks(n)
	}
	rough := (e.max - e.min) / float64(n)
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, multiple := range []float64{1, 2, 5, 10} {
		if step*multiple >= rough {
			step *= multiple
			break
		}
	}
	if !e.fractional && e.max-e.min > 1 {
		step = max(step, 1)
	}
	var ticks []plot.Tick
	first := math.Ceil(e.min / step)
	for i := range n + 1 {
		if v := (first + float64(i)) * step; v <= e.max {
			ticks = append(ticks, plot.Tick{Value: v, Label: tickLabel(v, step)})
		}
	}
	return ticks
}

// logTicks marks 1, 2 and 5 times the powers of ten: more within a decade, and fewer if they would crowd.
func (e extent) logTicks(n int) (ticks []plot.Tick) {
	first, last := int(math.Floor(math.Log10(e.min))), int(math.Ceil(math.Log10(e.max)))
	mark := func(every int, multiples ...float64) bool {
		ticks = nil
		for power := first; power <= last; power++ {
			for _, multiple := range multiples {
				if v := multiple * math.Pow10(power); power%every == 0 && e.min <= v && v <= e.max {
					ticks = append(ticks, plot.Tick{Value: v, Label: tickLabel(v, math.Pow10(power))})
				}
			}
		}
		return len(ticks) <= n+1
	}
	fits := e.max/e.min < 10 && mark(1, 1, 2, 3, 5, 7) || mark(1, 1, 2, 5) || mark(1, 1, 3)
	for every := 1; !fits; every++ {
		fits = mark(every, 1)
	}
	return ticks
}

// ticksAcross returns as many ticks as have room for their labels, side by side on an axis of that length.
func (e extent) ticksAcross(length vg.Length, label text.Style) []plot.Tick {
	const closest, gap = 28, 12
	for n := max(2, min(10, int(length/closest))); ; n-- {
		ticks, crowded := e.ticks(n), false
		for i := 1; i < len(ticks); i++ {
			apart := length * vg.Length(e.share(ticks[i].Value)-e.share(ticks[i-1].Value))
			crowded = crowded || apart < (label.Width(ticks[i].Label)+label.Width(ticks[i-1].Label))/2+gap
		}
		if !crowded || n == 2 {
			return ticks
		}
	}
}

// ticksAt puts a tick at each distinct x of a sweep, or returns nil if two
// would be closer than the given share of the axis.
func (v *view) ticksAt(e extent, gap float64) []plot.Tick {
	var values []float64
	for _, s := range v.series {
		values = append(values, convert(s.points, func(p point) float64 { return p.x })...)
	}
	slices.Sort(values)
	values = slices.Compact(values)
	var ticks []plot.Tick
	for i, x := range values {
		label := plainNumber(x)
		if len(label) > 9 || i > 0 && e.share(x)-e.share(values[i-1]) < gap*float64(len(label)+2) {
			return nil
		}
		ticks = append(ticks, plot.Tick{Value: x, Label: label})
	}
	return ticks
}

// tickLabel writes v, a multiple of step, with the digits that step needs.
func tickLabel(v, step float64) string {
	decimals := func(step float64) int { return max(0, -int(math.Floor(math.Log10(step)+1e-9))) }
	size := math.Abs(v)
	switch {
	case size < step/2:
		return "0"
	case size >= 1e15 || step < 1e-6:
		return strconv.FormatFloat(v, 'g', decimals(step/size)+2, 64)
	case size >= 1e9 && step >= 1e8:
		return plainNumber(math.Round(v/1e8)/10) + "G"
	case size >= 1e6 && step >= 1e5:
		return plainNumber(math.Round(v/1e5)/10) + "M"
	}
	return group(strconv.FormatFloat(v, 'f', decimals(step), 64))
}

func (a Axis) title() string {
	label := a.Label
	if label == "" {
		label = words(a.Column)
	}
	if label != "" && a.Unit != "" {
		return label + " (" + a.Unit + ")"
	}
	return label + a.Unit
}
