package kernel

import (
	"math"
	"math/bits"

	"github.com/quarry/quarry/algos/rows"
)

// Coarse is a copy of a block in 16-bit integers. It proves most rows' nearest
// centre in half the time of the float32 screen, and so pays when all rows are
// checked again and again against few centres.
//
// Rows are shifted and scaled into a ball, and rounded to multiples of a quantum.
// A row's score for a centre is |c|^2/2 - x.c, a multiple of the quantum squared,
// which leaves its low bits free for the centre's index.
type Coarse struct {
	origin         []float64
	scale, quantum float64
	// tiles is indexed by tile, pair of columns and row. A word holds a pair.
	tiles []uint32
	// outside has a word for each tile, with a bit for each row beyond the ball.
	outside []uint32

	// panel holds the centres in groups: the scores' constant terms, then the
	// negated coordinates, a pair of columns to a word.
	panel         []int32
	pairs, groups int
	// threshold is the lead over the second best score that proves a label.
	threshold, indexMask int32
}

const (
	// coarseRadius keeps every score under coarseCeiling, and every difference
	// of two within an int32, with room for coarseRounding.
	coarseRadius   = 31_000
	coarseRounding = 1_000
	coarseCeiling  = 1_600_000_000
)

// NewCoarse copies b into a ball that holds centers and nearly all its rows. It
// returns nil if integers cannot serve.
func NewCoarse(b, centers rows.Block) *Coarse {
	c := &Coarse{origin: middleOf(centers), pairs: (b.Cols + 1) / 2, groups: roundUp(centers.Len(), groupCenters) / groupCenters}
	halfIndexBits := (bits.Len(uint(c.groups*groupCenters-1)) + 1) / 2
	c.quantum, c.indexMask = float64(int(1)<<halfIndexBits), 1<<(2*halfIndexBits)-1

	const headroom = 1.15
	reach := likelyReach(b, centers, c.origin)
	if reach < Underflow || c.rowError() > coarseRounding {
		return nil
	}
	c.scale = coarseRadius / (headroom * math.Sqrt(reach))
	c.panel = make([]int32, c.groups*groupCenters*(1+c.pairs))
	c.fill(b)
	return c
}

// likelyReach returns a squared distance from origin that holds centers and most rows of b.
func likelyReach(b, centers rows.Block, origin []float64) float64 {
	return max(farthest(b, gridSamples, origin), farthest(centers, centers.Len(), origin))
}

// rowError bounds how far rounding, to float32 and then to the quantum, moves a row.
func (c *Coarse) rowError() float64 { return c.quantum/2*math.Sqrt(float64(len(c.origin))) + 0.01 }

func (c *Coarse) fill(b rows.Block) {
	// Adding this leaves the nearest whole number in a float32's low bits.
	const anchor = 0x1.8p23
	n, quantum := b.Len(), uint32(c.quantum)
	limit := float32(coarseRadius * coarseRadius / (c.quantum * c.quantum))
	c.tiles, c.outside = make([]uint32, roundUp(n, TileRows)*c.pairs), make([]uint32, roundUp(n, TileRows)/TileRows)
	quanta := make([]float32, TileRows*roundUp(b.Cols, 4))
	for t := range c.outside {
		var (
			which [TileRows]int32
			norms [TileRows]float32
		)
		for r := range which {
			which[r] = int32(min(t*TileRows+r, n-1))
		}
		pack(quanta, b.Data, &which, c.origin, c.scale/c.quantum)
		for p := range c.pairs {
			pair, words := (*[2 * TileRows]float32)(quanta[2*p*TileRows:]), (*[TileRows]uint32)(c.tiles[(t*c.pairs+p)*TileRows:])
			for r := range words {
				low, high := pair[r], pair[TileRows+r]
				norms[r] += low*low + high*high
				words[r] = math.Float32bits(low+anchor)*quantum&0xffff | math.Float32bits(high+anchor)*quantum<<16
			}
		}
		for r, norm := range &norms {
			if norm > limit {
				c.outside[t] |= 1 << r
			}
		}
	}
}

// aim lays out centers, and is false if one lies beyond the ball. With e and f
// the rounding errors of a row and a centre, the difference of two scores is off
// by at most |e||c1 - c2| + |x||f1 - f2|, plus what the constant terms lose.
func (c *Coarse) aim(centers rows.Block) bool {
	clear(c.panel)
	anchor := c.quantum * 0x1.8p52 // adding and subtracting it rounds to the quantum
	var longest, worst float64     // both squared
	for j := range c.groups * groupCenters {
		slots := c.panel[j/groupCenters*groupCenters*(1+c.pairs)+j%groupCenters:]
		if slots[0] = coarseCeiling; j >= centers.Len() {
			continue
		}
		var norm, lost float64
		for column, v := range centers.Row(j) {
			v = float64((v - c.origin[column]) * c.scale)
			rounded := v + anchor - anchor
			norm, lost = norm+v*v, lost+(v-rounded)*(v-rounded)
			slots[(1+column/2)*groupCenters] |= int32(uint16(int32(-rounded))) << (column % 2 * 16)
		}
		if norm > coarseRadius*coarseRadius {
			return false
		}
		slots[0] = int32(norm/2)&^c.indexMask | int32(j)
		longest, worst = max(longest, norm), max(worst, lost)
	}
	slack := 2*c.rowError()*math.Sqrt(longest) + 2*(coarseRadius+c.rowError())*math.Sqrt(worst) + 3*c.quantum*c.quantum
	c.threshold = int32(slack*1.001) + 1
	return true
}

// Relabel moves every row of s, the block that c copies, to the nearest centre
// of f. It returns how many rows moved and how many the copy left in doubt, or
// does nothing and returns false if a centre has left the ball.
func (c *Coarse) Relabel(s *Sums, f *Finder) (moved, doubted int, ok bool) {
	if !c.aim(f.centers) {
		return 0, 0, false
	}
	var (
		found [TileRows]int32
		q     moveQueue
	)
	for t, outside := range c.outside {
		first := t * TileRows
		changed := coarseScreen(&found, (*[TileRows]int32)(s.Labels[first:first+TileRows]), c, c.tiles[first*c.pairs:])
		for todo := (changed | outside) & (1<<min(len(s.Labels)-first, TileRows) - 1); todo != 0; todo &= todo - 1 {
			r := bits.TrailingZeros32(todo) % TileRows
			q.which[q.n], q.to[q.n] = int32(first+r), found[r]|-int32(outside>>r&1)
			q.n++
		}
		if q.n > queueRows-TileRows {
			q.flush(s, f)
		}
	}
	q.flush(s, f)
	return q.moved, q.doubted, true
}

const queueRows = 256

// moveQueue holds rows that may have to move. A label of -1 is yet to be found.
type moveQueue struct {
	which, to      [queueRows]int32
	n              int
	moved, doubted int
}

func (q *moveQueue) flush(s *Sums, f *Finder) {
	touch(s.Block, q.which[:q.n], 1)
	var (
		doubtful, slots, labels [queueRows]int32
		margins                 [queueRows]float64
		n                       uint32
	)
	for j, i := range q.which[:q.n] {
		doubtful[n%queueRows], slots[n%queueRows] = i, int32(j)
		n += uint32(q.to[j]) >> 31
	}
	f.Find(s.Block, doubtful[:n], labels[:], margins[:])
	for d, j := range slots[:n] {
		if q.to[j] = labels[d]; labels[d] == s.Labels[doubtful[d]] {
			q.moved--
		}
	}
	s.Move(q.which[:q.n], q.to[:])
	q.moved, q.doubted, q.n = q.moved+q.n, q.doubted+int(n), 0
}

// coarseScreenPortable sets each row's label, or -1 if it is not proved, and
// returns a bit for each row where that differs from labels.
func coarseScreenPortable(found, labels *[TileRows]int32, c *Coarse, tile []uint32) (changed uint32) {
	for r := range found {
		best, second := int32(coarseCeiling), int32(coarseCeiling)
		for j := range c.groups * groupCenters {
			slots := c.panel[j/groupCenters*groupCenters*(1+c.pairs)+j%groupCenters:]
			score := slots[0]
			for p := range c.pairs {
				x, center := int32(tile[p*TileRows+r]), slots[(1+p)*groupCenters]
				score += int32(int16(x))*int32(int16(center)) + (x>>16)*(center>>16)
			}
			best, second = min(best, score), min(second, max(best, score))
		}
		if found[r] = best&c.indexMask | (second-best-c.threshold)>>31; found[r] != labels[r] {
			changed |= 1 << r
		}
	}
	return changed
}
