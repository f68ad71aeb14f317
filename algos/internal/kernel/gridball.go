package kernel

import (
	"math"
	"math/bits"
)

// GridBalls is [Balls] on a [Grid], where distances take a fifth of the time. It
// answers for a ball only if rounding cannot have changed the answer, and returns
// the others as doubts. The zero value is ready for [GridBalls.Aim].
type GridBalls struct {
	grid    *Grid
	centers []int32 // a tile without its squared lengths
	// flat holds the centres in copied again, each like a corner of a box.
	flat   []int32
	copied uint32

	// A row is surely in a ball if its squared distance on the grid is below inner,
	// and surely not unless it is below outer.
	inner, outer  [TileRows]int32
	onGrid, sharp uint32
	sure          [TileRows]uint32
}

const (
	// A centre within centerRadius differs from a row by less than 16 bits hold.
	centerRadius = 17_000
	// A ball under sharpRadius times the grid's blur would mostly be in doubt.
	sharpRadius = 8
)

// Aim centres the balls on the rows of a tile from g's [Grid.Pack], and gives them all one limit.
func (b *GridBalls) Aim(g *Grid, tile []int32, limit float64) {
	pairs := g.Words() - 1
	b.grid, b.centers, b.onGrid, b.copied = g, tile[:pairs*TileRows], 0, 0
	b.SetLimit(0, limit)
	b.sharp = -(b.sharp & 1)
	for lane, squared := range (*[TileRows]int32)(tile[pairs*TileRows:]) {
		b.onGrid |= oneIf(squared <= centerRadius*centerRadius) << lane
		b.inner[lane], b.outer[lane] = b.inner[0], b.outer[0]
	}
}

// SetLimit sets a ball's squared radius, in the rows' own units.
func (b *GridBalls) SetLimit(ball int, limit float64) {
	// One distance has half the blur of a comparison, and the unit covers float64's rounding.
	radius, blur := math.Sqrt(max(limit, 0))*b.grid.Scale, b.grid.Blur().Reach/2+1
	squared := func(r float64) int32 { return int32(min(r*r, math.MaxInt32)) }
	b.inner[ball], b.outer[ball] = squared(radius-blur), squared(radius+blur)
	b.sharp = b.sharp&^(1<<ball) | oneIf(radius > sharpRadius*blur)<<ball
}

// Hold is [Balls.Hold] for a tile of the rows that the grid fits.
func (b *GridBalls) Hold(masks *[TileRows]uint32, which uint32, tile []int32) (doubts uint32) {
	usable := which & b.onGrid & b.sharp
	if usable != 0 {
		gridBallsHold(b, masks, &b.sure, usable, tile[:len(b.centers)])
	}
	for left := usable; left != 0; left &= left - 1 {
		ball := bits.TrailingZeros32(left) % TileRows
		doubts |= oneIf(masks[ball] != b.sure[ball]) << ball
	}
	return doubts | which&^usable
}

// Touch is [Balls.Touch] for a box from [Grid.AppendBox], but that it may also
// return a ball that just misses.
func (b *GridBalls) Touch(which uint32, box []int32) (touching, doubts uint32) {
	usable, words := which&b.onGrid&b.sharp, b.grid.BoxWords()/2
	if len(b.flat) != TileRows*words {
		b.flat = make([]int32, TileRows*words)
	}
	for left := usable &^ b.copied; left != 0; left &= left - 1 {
		ball := bits.TrailingZeros32(left)
		for pair := range len(b.centers) / TileRows {
			b.flat[ball*words+pair] = b.centers[pair*TileRows+ball]
		}
	}
	if b.copied |= usable; usable != 0 {
		touching = gridBallsTouch(b, usable, box[:words], box[words:][:words])
	}
	return touching, which &^ usable
}

// vectorWords is the number of words in an AVX2 vector.
const vectorWords = 8

// BoxWords returns the number of words in a box.
func (g *Grid) BoxWords() int { return 2 * roundUp(g.Words()-1, vectorWords) }

// AppendBox appends a box around rows that the grid fits, given as [Balls.Touch]
// takes it: the pairs of its lower corner and then of its upper, padded with zeros.
func (g *Grid) AppendBox(dst []int32, box []float64) []int32 {
	corner, pairs := make([]float64, len(g.Origin)), g.Words()-1
	words := make([]int32, g.BoxWords()/2+1)
	for side := range 2 {
		for c := range corner {
			corner[c] = box[2*c+side]
		}
		g.place(words, corner)
		words[pairs] = 0
		dst = append(dst, words[:len(words)-1]...)
	}
	return dst
}

// halves returns the two coordinates in a word.
func halves(word int32) [2]int32 { return [2]int32{int32(int16(word)), word >> 16} }

func gridBallsHoldPortable(b *GridBalls, maybe, sure *[TileRows]uint32, which uint32, tile []int32) {
	for ; which != 0; which &= which - 1 {
		ball := bits.TrailingZeros32(which)
		maybe[ball], sure[ball] = 0, 0
		for r := range TileRows {
			var sum int32
			for at := 0; at < len(tile); at += TileRows {
				for half, center := range halves(b.centers[at+ball]) {
					difference := center - halves(tile[at+r])[half]
					sum += difference * difference
				}
			}
			maybe[ball] |= oneIf(sum < b.outer[ball]) << r
			sure[ball] |= oneIf(sum < b.inner[ball]) << r
		}
	}
}

func gridBallsTouchPortable(b *GridBalls, which uint32, lower, upper []int32) (touching uint32) {
	for ; which != 0; which &= which - 1 {
		ball, sum := bits.TrailingZeros32(which), int32(0)
		for pair := range lower {
			for half, center := range halves(b.flat[ball*len(lower)+pair]) {
				difference := center - min(max(center, halves(lower[pair])[half]), halves(upper[pair])[half])
				sum += difference * difference
			}
		}
		touching |= oneIf(sum < b.outer[ball]) << ball
	}
	return touching
}
