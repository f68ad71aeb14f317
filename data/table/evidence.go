package table

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// aggregate holds the statistics of one column over some rows, without missing values.
type aggregate struct {
	count, sum, squares, min, max float64
}

func (a *aggregate) add(value float64) {
	if !math.IsNaN(value) {
		a.merge(aggregate{1, value, value * value, value, value})
	}
}

func (a *aggregate) merge(other aggregate) {
	if other.count == 0 {
		return
	}
	if a.count == 0 || other.min < a.min {
		a.min = other.min
	}
	if a.count == 0 || other.max > a.max {
		a.max = other.max
	}
	a.count += other.count
	a.sum += other.sum
	a.squares += other.squares
}

// variances returns the population variance and the sample variance.
func (a aggregate) variances() []float64 {
	deviations := max(a.squares-a.sum*a.sum/a.count, 0)
	return []float64{deviations / a.count, deviations / max(a.count-1, 1)}
}

// statedValue is a number in a summary row, and the unit of its last digit.
type statedValue struct{ value, resolution float64 }

// newStatedValue returns the statedValue of a cell whose value is known.
func newStatedValue(cell string, value float64) statedValue {
	mantissa := strings.TrimLeftFunc(cell, func(r rune) bool { return !unicode.IsDigit(r) })
	if end := strings.IndexFunc(mantissa, unicode.IsLetter); end >= 0 {
		mantissa = mantissa[:end]
	}
	digits := 0
	for _, r := range mantissa {
		if unicode.IsDigit(r) && (digits > 0 || r != '0' || value == 0) {
			digits++
		}
	}
	magnitude := 0.0
	if value != 0 {
		magnitude = math.Floor(math.Log10(math.Abs(value)) + 1e-12)
	}
	return statedValue{value, math.Pow(10, magnitude-float64(max(digits, 1))+1)}
}

// compare reports whether s is one of the expected values after rounding, within a further
// tolerance of slack. bits is how improbable that is for a value drawn from an interval of the given width.
func (s statedValue) compare(slack, width float64, expected ...float64) (bits float64, ok bool) {
	tolerance := s.resolution/2 + slack + 1e-6*math.Abs(s.value)
	ok = slices.ContainsFunc(expected, func(value float64) bool { return math.Abs(value-s.value) <= tolerance })
	return math.Log2(max(width/(2*tolerance), 1)), ok
}

// match is compare for a statistic of a column. median is NaN if it is not known.
func (s statedValue) match(stat statistic, a aggregate, median float64) (bits float64, ok bool) {
	width, variances := a.max-a.min, a.variances()
	switch stat {
	case statSum:
		// Terms that were rounded for display need not add up to the last digit.
		bits, ok = s.compare(min(s.resolution*math.Sqrt(a.count), math.Abs(s.value)/100), math.Abs(a.sum), a.sum)
		if a.count > 2 && math.Abs(a.sum) > 1.5*max(a.max, -a.min) {
			bits += outlierBits
		}
		if !ok && s.approximatesSum(a) {
			return outlierBits, true
		}
		return bits, ok
	case statMean:
		return s.compare(min(s.resolution/2, width/1000), width, a.sum/a.count)
	case statMedian:
		if math.IsNaN(median) { // A median is within one standard deviation of the mean.
			return s.compare(math.Sqrt(variances[0]), width, a.sum/a.count)
		}
		return s.compare(0, width, median)
	case statMin:
		return s.compare(0, width, a.min)
	case statMax:
		return s.compare(0, width, a.max)
	case statCount:
		return s.compare(0, max(width, a.count), a.count)
	case statDeviation:
		return s.compare(0, width, math.Sqrt(variances[0]), math.Sqrt(variances[1]))
	default:
		return s.compare(0, width*width, variances...)
	}
}

// approximatesSum reports whether s is near the sum of several rows and far beyond each of them,
// as a total is whose rows were since edited, filtered or coarsely rounded.
func (s statedValue) approximatesSum(a aggregate) bool {
	const minTerms, maxRelativeError = 4, 0.2
	isOutlier := math.Abs(s.value) > 2*max(a.max, -a.min)
	return a.count >= minTerms && isOutlier && math.Abs(s.value-a.sum) <= maxRelativeError*math.Abs(a.sum)
}

// Weights of evidence, in bits.
const (
	outlierBits  = 4 // for a sum that is far beyond each of its terms
	mismatchBits = 2 // against a row, for each cell that does not fit
	tieBits      = 5 // required of a minimum, maximum or median, which any row may equal
	partialBits  = 5 // required if some cells do not fit, or the name suggests another statistic
)

// claim is what a candidate row states.
type claim struct {
	summaryName
	values []statedValue // NaN for a cell with no number
	// described is set if text follows the name, as it does in ordinary rows.
	described bool
}

// weigh returns the evidence, in bits, that c summarises the group. ok is false if the
// numbers contradict it. bits may be negative even so, as a row may equal a statistic by chance.
func (c claim) weigh(group []aggregate, median func(slot int) float64) (bits float64, ok bool) {
	var named, other float64 // for the named statistic, and for means and counts in a row of totals
	matches, ratios, mismatches := 0, 0, 0
	for slot, stated := range c.values {
		a := group[slot]
		if math.IsNaN(stated.value) || a.count == 0 {
			continue
		}
		middle := math.NaN()
		if c.stat == statMedian {
			middle = median(slot)
		}
		if bits, ok := stated.match(c.stat, a, middle); ok {
			named += bits
			matches++
		} else if bits, ok := stated.matchInTotal(c.stat, a); ok {
			other += bits
		} else if c.isTotal() && stated.value >= a.min && stated.value <= a.max {
			ratios++
		} else {
			mismatches++
		}
	}
	switch {
	case matches == 0 && ratios+mismatches > 0:
		return 0, false
	case c.described && ratios+mismatches == 0 && c.stat == statSum && matches > 0:
		return named + other - mismatchBits, true
	case c.described || ratios+mismatches > 0:
		if c.stat != statSum { // Among many columns, one may match by chance.
			named /= 2
		}
		bits = named + other/2 - mismatchBits*float64(mismatches) - partialBits
		return bits, bits > 0
	case matches == 0:
		return other - partialBits, other > partialBits
	case c.stat == statMin || c.stat == statMax || c.stat == statMedian:
		return named - tieBits, true
	}
	return named + other, true
}

// matchInTotal is match for what a summary row may hold besides its statistic: a key that
// the group shares and, in a row of totals, a mean or a count or, in a row of means, a sum.
func (s statedValue) matchInTotal(stat statistic, a aggregate) (bits float64, ok bool) {
	if a.count > 1 && a.min == a.max && s.value == a.min {
		return 0, true
	}
	if stat == statMean && a.count > 1 {
		return s.match(statSum, a, 0)
	}
	if stat != statSum {
		return 0, false
	}
	if bits, ok = s.match(statMean, a, 0); ok {
		return bits, true
	}
	_, ok = s.match(statCount, a, 0)
	return 0, ok
}
