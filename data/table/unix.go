package table

import (
	"math"
	"slices"
	"time"
)

// The Unix times of some New Year's Days.
const unix1980, unix2001, unix2040, unix2100 = 315532800, 978307200, 2208988800, 4102444800

// minTrendRows is the number of rows from which an order or a common step is unlikely by chance.
const minTrendRows = 5

// Bounds on the range of Unix times, as a share of their magnitude.
const monthSpread, yearSpread, decadeSpread = 0.0015, 0.025, 0.15

// unitsPerSecond maps the words that name a time unit to its scale.
var unitsPerSecond = map[string]float64{
	"sec": 1, "secs": 1, "seconds": 1, "ms": 1e3, "millis": 1e3, "us": 1e6, "micros": 1e6, "ns": 1e9, "nanos": 1e9,
}

// holdsUnixTimes reports whether number column j holds Unix times, in seconds or in
// milli-, micro- or nanoseconds. The times of a data set lie in a narrow interval of recent
// years, and often come in order or whole minutes apart. The less the name suggests a time,
// the more of that evidence is required.
func (l *layout) holdsUnixTimes(j int) bool {
	if first, _ := anyNumber(l.firstValue(j).cell(j)); first != 0 && first < unix1980 || l.columns[j].unit != "" {
		return false
	}
	seconds, perSecond := toUnixSeconds(l.sampleValues(j))
	if len(seconds) == 0 {
		return false
	}
	low, high := slices.Min(seconds), slices.Max(seconds)
	heading := l.columns[j].name
	name := nameOf(heading).head()
	if namesDate(heading) || name.has("ts epoch unix utc timestamp datetime created updated modified") {
		return low >= unix1980 && high < unix2100
	}
	// A duration of 1.2e9 ns is no time, though 1.2e9 s would be.
	namesOtherUnit := len(name) > 0 && unitsPerSecond[name[len(name)-1]] > perSecond
	if low < unix2001 || high >= unix2040 || low == high || namesOtherUnit {
		return false
	}
	spread, ordered := (high-low)/high, isMonotonic(seconds)
	if name.has("time") {
		return spread < decadeSpread || ordered
	}
	// Measurements with an offset such as 1e9 are narrow too.
	if offset := math.Round(low/1e9) * 1e9; len(seconds) < minTrendRows || offset-low < 1e6 && high-offset < 1e6 {
		return false
	}
	name = slices.DeleteFunc(name, func(word string) bool { return unitsPerSecond[word] > 0 })
	switch {
	case areMinutesApart(seconds):
		return true
	case name.has(largeWords + " " + hugeWords), areWholeKiB(seconds, perSecond):
		return false
	case ordered && spread < monthSpread:
		return true
	case name.has(quantityWords), !ordered && high-low <= time.Hour.Seconds():
		return false
	case name.suggestsEvent():
		return spread < decadeSpread
	case l.hasCalendarColumn(): // The rows have their time, so this is a series of measurements.
		return false
	case name.isGeneric() && (ordered || len(seconds) >= 2*minTrendRows):
		return spread < decadeSpread
	}
	return spread < yearSpread
}

// hasCalendarColumn reports whether a column holds dates, or is named for years.
func (l *layout) hasCalendarColumn() bool {
	return slices.ContainsFunc(l.columns, func(c column) bool { return c.kind == kindDate || nameOf(c.name).head().endsIn("year") })
}

// areWholeKiB reports whether the values, in their own unit, are whole KiB, as sizes of memory are.
func areWholeKiB(seconds []float64, perSecond float64) bool {
	const maxExactScale = 1e3 // Larger values have lost their last digits.
	return perSecond <= maxExactScale && !slices.ContainsFunc(seconds, func(s float64) bool { return math.Mod(math.Round(s*perSecond), 1024) != 0 })
}

// toUnixSeconds converts values, in place, from the unit that the largest suggests. It drops
// a minority of 0 and -1, which stand for "never", and returns nil for a majority.
func toUnixSeconds(values []float64) (seconds []float64, perSecond float64) {
	count := len(values)
	values = slices.DeleteFunc(values, func(value float64) bool { return value == 0 || value == -1 })
	if 2*len(values) <= count {
		return nil, 0
	}
	perSecond = 1
	for largest := slices.Max(values); largest/perSecond >= 1e11 && perSecond < 1e9; {
		perSecond *= 1000
	}
	for i := range values {
		values[i] /= perSecond
	}
	return values, perSecond
}

func isMonotonic(values []float64) bool {
	reversed := slices.Clone(values)
	slices.Reverse(reversed)
	return slices.IsSorted(values) || slices.IsSorted(reversed)
}

// areMinutesApart reports whether the values differ by whole minutes, and are not merely round numbers.
func areMinutesApart(seconds []float64) bool {
	isMultiple := func(step float64) bool {
		return !slices.ContainsFunc(seconds, func(s float64) bool { return math.Mod(s-seconds[0], step) != 0 })
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(seconds)))
	return len(distinct) >= minTrendRows && isMultiple(60) && !isMultiple(1e4)
}
