package scale

import "math"

// roundingTolerance returns 0 unless a column with the given bounds is a constant plus
// rounding error. It then returns the distance from least within which a value is that constant.
func roundingTolerance(least, greatest float64) float64 {
	const (
		maxExactInteger = 1 << 53
		// A few operations lose up to maxULPs units in the last place. Long sums and
		// cancellation lose more, but so little separates real values at a large offset,
		// so the difference must then also be finer than measurements are recorded.
		maxULPs, maxAccumulatedULPs = 8, 512
		minRecordedDifference       = 1e-7
	)
	magnitude := max(-least, greatest)
	ulp := magnitude - math.Nextafter(magnitude, 0)
	span := greatest - least
	areIntegers := least == math.Trunc(least) && greatest == math.Trunc(greatest)
	switch {
	case span == 0, magnitude < minNormal, areIntegers && magnitude <= maxExactInteger:
		return 0
	case span <= maxULPs*ulp,
		span <= maxAccumulatedULPs*ulp && span < minRecordedDifference,
		isResidue(least) && isResidue(greatest):
		return 2 * max(span, maxULPs*ulp)
	}
	return 0
}

// minNormal is the smallest float64 that has full precision.
const minNormal = 0x1p-1022

// isResidue reports whether v is 0, or what subtracting nearly equal numbers leaves, as in
// 0.1 + 0.2 - 0.3: a small multiple of a tiny power of two, which no decimal in tiny units is.
func isResidue(v float64) bool {
	const minExponent, maxExponent, significantBits = -70, -30, 10
	fraction, exponent := math.Frexp(v)
	multiple := fraction * (1 << significantBits)
	hasFewBits := math.Abs(multiple-math.Round(multiple)) < 1e-10 // even if printed with 15 digits
	return v == 0 || exponent >= minExponent && exponent <= maxExponent && hasFewBits
}
