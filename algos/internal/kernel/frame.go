package kernel

import (
	"math"
	"slices"

	"github.com/quarry/quarry/algos/rows"
)

// Frame maps float64 rows into the range where float32 serves them best. It
// affects speed alone.
type Frame struct {
	Origin []float64
	Scale  float64 // a power of two
}

// NewFrame returns a frame that fits centers.
func NewFrame(centers rows.Block) Frame {
	f := Frame{Origin: middleOf(centers)}
	_, exponent := math.Frexp(f.reach(centers))
	// Past 2^400 the screen would tell apart distances whose squares underflow in float64.
	f.Scale = math.Ldexp(1, min(centerExponent-exponent, 400))
	return f
}

func (f Frame) reach(centers rows.Block) (reach float64) {
	for j := range centers.Len() {
		for c, v := range centers.Row(j) {
			if offset := math.Abs(v - f.Origin[c]); offset > reach {
				reach = offset
			}
		}
	}
	return reach
}

// middleOf returns the column medians of a few centres. The screen is sharpest
// near its origin, and a median is not dragged off by an outlying centre.
func middleOf(centers rows.Block) []float64 {
	origin := make([]float64, centers.Cols)
	values := make([]float64, min(centers.Len(), 5))
	for c := range origin {
		for i := range values {
			values[i] = centers.Row(i * centers.Len() / len(values))[c]
		}
		slices.Sort(values)
		origin[c] = values[(len(values)-1)/2]
	}
	return origin
}
