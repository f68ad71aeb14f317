package kernel

import (
	"math"
	"math/bits"
	"slices"

	"github.com/quarry/quarry/algos/rows"
)

// Sums keeps, for each label, the total weight and the weighted sum of a block's
// rows as they move between labels. The sums are exact until they are read, so
// they depend on who is where, and not on the moves that led there.
//
// Each value is split into folds: multiples of ever finer powers of two, coarse
// enough that no sum of the block's rows rounds (Demmel and Nguyen, 2013). Most
// data needs two folds.
type Sums struct {
	rows.Block
	// Labels holds each row's label, and k for a row that has none yet.
	Labels []int32

	// Adding and then subtracting anchors[f] rounds a value to fold f. The last
	// fold takes what is left, and has no anchor. There is at least one anchor.
	anchors []float64
	// folds is indexed by label, quad of columns, fold, and column in the quad.
	// The weight has the first quad to itself.
	folds  []float64
	stale  []bool
	totals rows.Block
}

// NewSums returns sums for k labels, with no row of b in any. The values must be finite.
func NewSums(b rows.Block, k int) *Sums {
	labels := slices.Repeat([]int32{int32(k)}, roundUp(b.Len(), TileRows)) // with room for whole tiles
	s := &Sums{
		Block: b, Labels: labels[:b.Len()], anchors: anchorsFor(b), stale: make([]bool, k+1),
		totals: rows.Block{Cols: b.Cols, Data: make([]float64, k*b.Cols), Weights: make([]float64, k)},
	}
	s.folds = make([]float64, (k+1)*s.stride())
	return s
}

func (s *Sums) stride() int { return (4 + roundUp(s.Cols, 4)) * (len(s.anchors) + 1) }

func anchorsFor(b rows.Block) (anchors []float64) {
	const precision, finest = 53, -1074
	least, most := Exponents(b.Data)
	leastWeight, mostWeight := Exponents(b.Weights)
	lastBit := max(least+leastWeight-1-precision, finest) // of any product of a weight and a value
	headroom := max(bits.Len(uint(b.Len())), 2)
	for unit := most + mostWeight + headroom - precision; unit > lastBit; unit += headroom - precision - 1 {
		anchors = append(anchors, math.Ldexp(1.5, unit+precision-1))
	}
	return anchors
}

// Exponents brackets the sizes of 1 and of the values other than 0: each is below
// 2^most and, unless it is subnormal, above 2^(least-1). A value that is not
// finite makes most 1025.
func Exponents(values []float64) (least, most int) {
	one := math.Float64bits(1) << 1
	low, high := magnitudes(values, one-1, one)
	return int(low>>53) - 1022, int(high>>53) - 1022
}

// magnitudesPortable widens a range of sizes, of which only the upper 32 bits
// count. Shifted past the sign, floats order as integers, and taking 1 off sends
// 0 to the top.
func magnitudesPortable(values []float64, low, high uint64) (uint64, uint64) {
	for _, v := range values {
		magnitude := math.Float64bits(v) << 1
		low, high = min(low, magnitude-1), max(high, magnitude)
	}
	return low, high
}

// Move gives row which[j] the label to[j]. Both are trusted to be in range.
func (s *Sums) Move(which, to []int32) {
	if len(which) > 0 {
		moveRows(s, which, to[:len(which)])
	}
}

// Totals returns each label's sum as a row, weighted by the label's total
// weight. The next call overwrites it.
func (s *Sums) Totals() rows.Block {
	quad := 4 * (len(s.anchors) + 1)
	for label := range s.totals.Weights {
		if !s.stale[label] {
			continue
		}
		s.stale[label] = false
		folds, total := s.folds[label*s.stride():], s.totals.Row(label)
		s.totals.Weights[label] = unfold(folds[:quad])[0]
		for c := 0; c < len(total); c += 4 {
			folds = folds[quad:]
			sums := unfold(folds[:quad])
			for lane := range min(4, len(total)-c) {
				total[c+lane] = sums[lane]
			}
		}
	}
	return s.totals
}

// unfold adds up the folds of one quad. Coarse folds that cancel do so exactly,
// so starting with them keeps the result within a rounding or two.
func unfold(folds []float64) [4]float64 {
	var a, b, c, d float64
	for ; len(folds) >= 4; folds = folds[4:] {
		a, b, c, d = a+folds[0], b+folds[1], c+folds[2], d+folds[3]
	}
	return [4]float64{a, b, c, d}
}

func moveRowsPortable(s *Sums, which, to []int32) {
	stride, quad := s.stride(), 4*(len(s.anchors)+1)
	for j, i := range which {
		from := s.Labels[i]
		if from == to[j] {
			continue
		}
		s.Labels[i], s.stale[from], s.stale[to[j]] = to[j], true, true
		source, target := s.folds[int(from)*stride:], s.folds[int(to[j])*stride:]
		move := func(at int, v float64) {
			for _, anchor := range s.anchors {
				fold := v + anchor - anchor
				source[at] -= fold
				target[at] += fold
				at, v = at+4, v-fold
			}
			source[at] -= v
			target[at] += v
		}
		weight := s.Weight(int(i))
		move(0, weight)
		for c, v := range s.Row(int(i)) {
			move((1+c/4)*quad+c%4, float64(weight*v))
		}
	}
}
