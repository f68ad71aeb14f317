package kdtree

import (
	"math"

	"github.com/quarry/quarry/algos/internal/kernel"
)

// unitRoundoff bounds the relative error of the float64 nearest to a decimal.
const unitRoundoff = 0x1p-53

// representationError bounds how far v is from the decimal that it was parsed from.
func representationError(v float64) float64 {
	const maxExactInteger = 1 << 53
	v = math.Abs(v)
	if v <= maxExactInteger && v == math.Trunc(v) {
		return 0
	}
	return v * unitRoundoff
}

// radius is the size of the balls around the rows of a leaf.
type radius struct {
	limit    float64 // squared
	exponent int16   // see [Leaf]
	// maxColumnError caps the error allowed in one column, so that huge values, whose
	// spacing exceeds the radius, do not make distant rows neighbours.
	maxColumnError float64
	// widening bounds what the errors add to a distance, and widenedLimit includes it.
	widening, widenedLimit float64
}

func newRadius(limit float64, exponent int16, cols int) radius {
	const roundingMargin = 1 + 0x1p-20
	length := math.Sqrt(limit)
	r := radius{limit: limit, exponent: exponent, maxColumnError: length / 4, widenedLimit: limit}
	if limit == math.MaxFloat64 {
		return r
	}
	maxMagnitude := math.Ldexp(1, int(exponent)) + 2*length
	columnError := min(2*unitRoundoff*maxMagnitude, r.maxColumnError)
	r.widening = roundingMargin*math.Sqrt(float64(cols))*columnError + float64(cols+4)*2*unitRoundoff*length
	r.widenedLimit = min((length+r.widening)*(length+r.widening), math.MaxFloat64)
	return r
}

// contains reports whether a lane of tile is within the limit of center, once each column's
// difference is reduced by the representation errors. Center has a stride of [kernel.TileRows].
func (r *radius) contains(center []float64, tile kernel.Tile, lane int) bool {
	var sum float64
	for at := 0; at < len(center); at += kernel.TileRows {
		a, b := center[at], tile.Values[lane]
		lane += tile.Stride
		if difference := math.Abs(a - b); difference > 0 {
			difference -= min(representationError(a)+representationError(b), r.maxColumnError, difference)
			sum += float64(difference * difference)
		}
	}
	return sum <= r.limit
}
