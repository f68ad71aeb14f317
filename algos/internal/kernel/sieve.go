package kernel

import (
	"math"
	"slices"

	"github.com/quarry/quarry/algos/rows"
)

// Pack appends the chosen rows of b to dst as float32 tiles. The last tile is
// padded with other rows of b.
func (f Frame) Pack(dst []float32, b rows.Block, which []int32) []float32 {
	// A tile's padding columns spill into the next, or into this spare room.
	dst = slices.Grow(dst, roundUp(len(which), TileRows)*b.Cols+3*TileRows)
	var batch [TileRows]int32
	for first := 0; first < len(which); first += TileRows {
		copy(batch[:], which[first:])
		pack(dst[len(dst):cap(dst)], b.Data, &batch, f.Origin, f.Scale)
		dst = dst[:len(dst)+TileRows*b.Cols]
	}
	return dst
}

// Blur bounds the error of rough distances from one query: a row that is truly
// no farther than one at rough distance d is at most roughly [Blur.Widen] of d away.
type Blur struct{ Stretch, Slack, Reach float64 }

// Widen returns d*Stretch + Slack, with Reach added to its root.
func (b Blur) Widen(d float64) float64 {
	if d = d*b.Stretch + b.Slack; b.Reach == 0 {
		return d
	}
	root := math.Sqrt(d) + b.Reach
	return root * root
}

// NearBlur is the blur of [Norm.Near].
var NearBlur = Blur{Stretch: 1 + 4*Rounding, Slack: Underflow * Underflow}

// Narrow writes query to dst in the frame, and returns the blur of [Norm.Sift].
//
// With u = 2^-24, rounding the coordinates moves a distance r by at most
// ur + a, where a = 2u|query|, and the arithmetic by a factor (cols+2)u. Both
// rows of a comparison suffer this. Under L2 the bound is made linear by
// (r + 2a)^2 <= r^2 (1 + t) + 4a^2 (1 + 1/t), with t = 2^-10.
func (f Frame) Narrow(dst []float32, query []float64, norm Norm) Blur {
	var size float64
	for c, v := range query {
		offset := (v - f.Origin[c]) * f.Scale
		dst[c] = Round32(offset)
		size += norm.Term(offset)
	}
	stretch, perSize := math.Exp(float64(len(query)+4)*0x1p-22), 0x1p-21
	if norm == L2 {
		stretch, perSize = stretch*(1+0x1p-10), 0x1p-33
	}
	return Blur{Stretch: stretch, Slack: size*perSize*stretch + scoreFloor}
}

// Round32 rounds v to a float32, or to an infinity if it is too large. Go leaves
// that case of the plain conversion to the implementation.
func Round32(v float64) float32 {
	if math.Abs(v) > math.MaxFloat32 {
		v *= math.Inf(1)
	}
	return float32(v)
}

// A [Sieve] compares SieveQueries queries with up to SieveRows rows at once.
const (
	SieveQueries = 4
	SieveRows    = 256
)

// Sieve is the input and output of [Norm.Sift]. What it holds past the rows that
// were sifted means nothing.
type Sieve struct {
	Distances [SieveQueries][SieveRows]float32
	// Masks has a bit for each distance that does not exceed its query's limit.
	Masks   [SieveQueries][SieveRows / 64]uint64
	Queries [SieveQueries][]float32
	Limits  [SieveQueries]float32
	OnGrid  [SieveQueries][]int32
}

// Mask brings a query's masks of the first n rows up to date with its limit.
func (s *Sieve) Mask(query, n int) {
	within32(s.Masks[query][:(n+63)/64], s.Distances[query][:], s.Limits[query])
}

func (s *Sieve) maskAll(n int) {
	for query := range SieveQueries {
		s.Mask(query, n)
	}
}

// Sift finds the rough distances from the sieve's narrowed queries to the rows
// of some packed tiles.
func (n Norm) Sift(s *Sieve, tiles []float32) {
	cols := len(s.Queries[0])
	if len(tiles) < TileRows*cols || len(tiles) > SieveRows*cols {
		panic("kernel: wrong number of tiles for a sieve")
	}
	sift(n, s, tiles, cols)
}

func siftPortable(norm Norm, s *Sieve, tiles []float32, cols int) {
	for t := range len(tiles) / (cols * TileRows) {
		tile := tiles[t*cols*TileRows:]
		for q, query := range s.Queries {
			sums := s.Distances[q][t*TileRows:]
			for r := 0; r < TileRows; r += 4 {
				var s0, s1, s2, s3 float32
				for c, v := range query {
					x := (*[4]float32)(tile[c*TileRows+r:])
					d0, d1, d2, d3 := v-x[0], v-x[1], v-x[2], v-x[3]
					if norm == L2 {
						s0, s1, s2, s3 = s0+d0*d0, s1+d1*d1, s2+d2*d2, s3+d3*d3
					} else {
						s0, s1, s2, s3 = s0+abs32(d0), s1+abs32(d1), s2+abs32(d2), s3+abs32(d3)
					}
				}
				*(*[4]float32)(sums[r:]) = [4]float32{s0, s1, s2, s3}
			}
		}
	}
	s.maskAll(len(tiles) / cols)
}

func abs32(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
