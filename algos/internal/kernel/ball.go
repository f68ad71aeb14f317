package kernel

import (
	"math"
	"math/bits"
	"slices"
)

// Tile is up to [TileRows] rows, column by column. A column starts Stride values after the
// one before, and TileRows values can be read from its start, whatever the stride.
type Tile struct {
	Values []float64
	Stride int
}

// Unpack copies the tile to dst, with a stride of [TileRows].
func (t Tile) Unpack(dst []float64) {
	for from := 0; len(dst) > 0; from += t.Stride {
		copy(dst[:TileRows], t.Values[from:])
		dst = dst[TileRows:]
	}
}

// Balls is [TileRows] balls. Sets of them, or of a tile's rows, are bit masks.
type Balls struct {
	// Centers is a tile: [TileRows] rows, column by column.
	Centers []float64
	// Limits holds the squared radii.
	Limits [TileRows]float64
	// Margin is the excess over a limit that [Balls.Hold] reports.
	Margin float64

	center, unpacked []float64 // scratch for a row and for a tile
}

// Hold sets masks[i], for each ball i in which, to the rows of tile whose
// [SquaredDistance] from its centre does not exceed its limit. Only the bits of
// the first so many rows have a meaning. It returns the balls whose limit a row
// exceeds by at most Margin, and maybe others.
func (b *Balls) Hold(masks *[TileRows]uint32, which uint32, tile Tile, rows int) (marginal uint32) {
	if which == 0 {
		return 0
	}
	_ = tile.Values[(len(b.Centers)/TileRows-1)*tile.Stride+TileRows-1]
	return ballsHold(b, masks, which, tile, rows)
}

// Touch returns the balls of which that reach a box, given as each column's least
// and greatest value in turn. Rounding never hides a row that [Balls.Hold] finds.
func (b *Balls) Touch(which uint32, box []float64) uint32 {
	return ballsTouch(b, which, box[:2*len(b.Centers)/TileRows])
}

// SquaredDistance returns that from the centre of a ball to a row of tile.
func (b *Balls) SquaredDistance(ball int, tile Tile, row int) (sum float64) {
	for at := ball; at < len(b.Centers); at += TileRows {
		difference := b.Centers[at] - tile.Values[row]
		row += tile.Stride
		sum += float64(difference * difference)
	}
	return sum
}

// SquaredDistances sets dst[row] to the [Balls.SquaredDistance] of some rows of tile, and maybe of the others.
func (b *Balls) SquaredDistances(dst *[TileRows]float64, ball int, tile Tile, rows uint32) {
	const fewRows = 2
	if bits.OnesCount32(rows) <= fewRows || active == portable {
		for ; rows != 0; rows &= rows - 1 {
			dst[bits.TrailingZeros32(rows)] = b.SquaredDistance(ball, tile, bits.TrailingZeros32(rows))
		}
		return
	}
	b.center = b.center[:0]
	for at := ball; at < len(b.Centers); at += TileRows {
		b.center = append(b.center, b.Centers[at])
	}
	if tile.Stride != TileRows {
		b.unpacked = slices.Grow(b.unpacked[:0], len(b.Centers))[:len(b.Centers)]
		tile.Unpack(b.unpacked)
		tile.Values = b.unpacked
	}
	squaredDistances(dst[:], tile.Values, b.center, len(b.center))
}

func ballsHoldPortable(b *Balls, masks *[TileRows]uint32, which uint32, tile Tile, rows int) (marginal uint32) {
	for ; which != 0; which &= which - 1 {
		ball, mask := bits.TrailingZeros32(which), uint32(0)
		limit := b.Limits[ball]
		// As an unsigned integer, a difference below 0 is greater than any other.
		minExcess := uint64(math.MaxUint64)
		for r := 0; r < rows; r += 4 {
			var s0, s1, s2, s3 float64
			for at, from := ball, r; at < len(b.Centers); at, from = at+TileRows, from+tile.Stride {
				v, x := b.Centers[at], (*[4]float64)(tile.Values[from:from+4])
				d0, d1, d2, d3 := v-x[0], v-x[1], v-x[2], v-x[3]
				s0, s1, s2, s3 = s0+float64(d0*d0), s1+float64(d1*d1), s2+float64(d2*d2), s3+float64(d3*d3)
			}
			mask |= (oneIf(s0 <= limit) | oneIf(s1 <= limit)<<1 | oneIf(s2 <= limit)<<2 | oneIf(s3 <= limit)<<3) << r
			minExcess = min(minExcess, math.Float64bits(s0-limit), math.Float64bits(s1-limit))
			minExcess = min(minExcess, math.Float64bits(s2-limit), math.Float64bits(s3-limit))
		}
		masks[ball] = mask
		marginal |= oneIf(minExcess <= math.Float64bits(b.Margin)) << ball
	}
	return marginal
}

func ballsTouchPortable(b *Balls, which uint32, box []float64) (touching uint32) {
	for ; which != 0; which &= which - 1 {
		ball, sum := bits.TrailingZeros32(which), 0.0
		for c := range len(box) / 2 {
			center := b.Centers[c*TileRows+ball]
			difference := positive(box[2*c]-center) + positive(center-box[2*c+1])
			sum += float64(difference * difference)
		}
		if sum <= b.Limits[ball] {
			touching |= 1 << ball
		}
	}
	return touching
}

// positive is max(v, 0), without its care for NaN.
func positive(v float64) float64 {
	return math.Float64frombits(uint64(max(int64(math.Float64bits(v)), 0)))
}

func oneIf(condition bool) uint32 {
	if condition {
		return 1
	}
	return 0
}
