package experiment

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/quarry/quarry/harness/results"
)

// Summary is the median of repeated measurements, with an interval for it.
type Summary struct {
	Median float64
	// The true median lies from Low to High with probability Confidence, whatever
	// the distribution. That is at least 0.95 from 6 repeats up. For fewer, the
	// interval is the whole range and Confidence says what that is worth: 0.75 for
	// 3 repeats. One repeat has no interval, so Low and High are NaN.
	Low, High, Confidence float64
	Repeats               int
}

// Summarize returns the median of samples and the narrowest symmetric pair of
// order statistics that covers it with probability 0.95. It ignores NaN.
func Summarize(samples []float64) Summary {
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(samples)), math.IsNaN)
	n := len(sorted)
	s := Summary{Median: math.NaN(), Low: math.NaN(), High: math.NaN(), Repeats: n}
	if n > 0 {
		s.Median = sorted[(n-1)/2]/2 + sorted[n/2]/2
	}
	below := distuv.Binomial{N: float64(n), P: 0.5} // how many samples fall below the true median
	for trimmed := range n / 2 {
		confidence := 1 - 2*below.CDF(float64(trimmed))
		if trimmed > 0 && confidence < 0.95 {
			break
		}
		s.Low, s.High, s.Confidence = sorted[trimmed], sorted[n-1-trimmed], confidence
	}
	return s
}

// The columns of an interval have these endings.
const lowSuffix, highSuffix = "_low", "_high"

// Interval returns the columns for the Median, Low and High of a [Summary]: NAME,
// NAME_low and NAME_high. A claim that reads NAME is tested at both ends too.
func Interval(name, unit string) []results.Column {
	return []results.Column{results.Float(name, unit), results.Float(name+lowSuffix, unit), results.Float(name+highSuffix, unit)}
}

// Caption says what the points and intervals of a figure are, if they summarise so many repeats.
func Caption(repeats ...int) string {
	least, most := slices.Min(repeats), slices.Max(repeats)
	percent := min(99, 100*Summarize(make([]float64, most)).Confidence)
	switch {
	case most < 2:
		return "One run each, so there is no interval."
	case least < most:
		return fmt.Sprintf("Medians of %d runs, with %.0f%% confidence intervals; long runs are made fewer times, or once.", most, percent)
	}
	return fmt.Sprintf("Medians of %d runs, with %.0f%% confidence intervals.", most, percent)
}
