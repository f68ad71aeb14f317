package kernel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/quarry/quarry/algos/rows"
)

// Grid rounds rows to 16-bit integers, whose squared distances are exact and take
// a third of the time of a [Frame]'s. It is far coarser, so it suits rows that lie
// well apart. A row becomes words that each hold two coordinates, then its squared length.
type Grid struct {
	Origin []float64
	Scale  float64
}

// On the grid, rows lie within rowRadius of the origin, and queries within
// queryRadius. Rounding adds at most 128 to either, for up to mostGridCols columns.
// So a coordinate fits 16 bits, and a squared distance 31.
const (
	rowRadius    = 15_000
	queryRadius  = 31_000
	mostGridCols = 1 << 16
)

// gridSamples is the number of rows from which a grid's place and size are guessed.
const gridSamples = 64

// NewGrid returns a grid that fits b, or nil if b is too wide or so large or small
// that float64 distances would themselves overflow or underflow.
func NewGrid(b rows.Block) *Grid {
	origin := SampleMean(b)
	return GridAround(origin, farthest(b, b.Len(), origin))
}

// GridAround is [NewGrid] for rows whose greatest squared distance from origin is known.
func GridAround(origin []float64, squared float64) *Grid {
	return gridAround(origin, squared, rowRadius)
}

// gridAround returns the grid on which a squared distance from origin becomes radius.
func gridAround(origin []float64, squared, radius float64) *Grid {
	if len(origin) > mostGridCols || !(squared > 1e-200 && squared < 1e200) {
		return nil
	}
	return &Grid{origin, radius / math.Sqrt(squared)}
}

// SampleMean returns the mean of a few evenly spaced rows, which makes a good origin.
func SampleMean(b rows.Block) []float64 {
	mean, n := make([]float64, b.Cols), min(b.Len(), gridSamples)
	for i := range n {
		floats.AddScaled(mean, 1/float64(n), b.Row(i*b.Len()/n))
	}
	return mean
}

// farthest returns the greatest squared distance from origin among n evenly spaced rows.
func farthest(b rows.Block, n int, origin []float64) (squared float64) {
	for i := 0; i < n; i += RowsAtOnce {
		var group [RowsAtOnce][]float64
		for r := range group {
			at := min(i+r, n-1)
			if n != b.Len() {
				at = at * b.Len() / n
			}
			group[r] = b.Row(at)
		}
		distances := L2.Distances(origin, &group)
		squared = max(squared, slices.Max(distances[:]))
	}
	return squared
}

// Frame returns a frame for b, which the grid fits, without another pass over its rows.
func (g *Grid) Frame(b rows.Block) Frame {
	_, exponent := math.Frexp(2 * rowRadius / g.Scale)
	return Frame{Origin: middleOf(b), Scale: math.Ldexp(1, centerExponent-exponent)}
}

// Words returns the number of words in a row.
func (g *Grid) Words() int { return (len(g.Origin)+1)/2 + 1 }

// Blur returns the blur of [Grid.Sift]. Rounding moves a row or a query by at most
// half a unit in each column, and a comparison has two distances between two of each.
func (g *Grid) Blur() Blur {
	return Blur{Stretch: 1 + 0x1p-20, Reach: 2 * math.Sqrt(float64(len(g.Origin))) * (1 + 0x1p-10)}
}

// place writes a row's words to dst, and reports whether they lie within queryRadius.
// If not, its squared length is the greatest int32.
func (g *Grid) place(dst []int32, row []float64) bool {
	pairs := g.Words() - 1
	squared := roundRow(dst[:pairs+1], row[:len(g.Origin)], g.Origin, g.Scale)
	if dst[pairs] = int32(squared); squared > queryRadius*queryRadius {
		dst[pairs] = offGrid
	}
	return dst[pairs] != offGrid
}

const offGrid = math.MaxInt32

// roundRowPortable writes the pairs of a row, clamped to 16 bits, and returns their
// squared length. It may overwrite the word after them.
func roundRowPortable(dst []int32, row, origin []float64, scale float64) (squared int64) {
	clear(dst)
	for c, v := range row {
		// The sum leaves the nearest integer in its low bits.
		whole := int32(math.Float64bits(max(math.MinInt16, min((v-origin[c])*scale, math.MaxInt16)) + 3<<51))
		dst[c/2] |= whole & math.MaxUint16 << (c % 2 * 16)
		squared += int64(whole * whole)
	}
	return squared
}

// Pack appends the chosen rows of b to dst as tiles. The last is padded with its last row.
func (g *Grid) Pack(dst []int32, b rows.Block, which []int32) []int32 {
	size, words := roundUp(len(which), TileRows)*g.Words(), make([]int32, g.Words())
	dst = slices.Grow(dst, size)[:len(dst)+size]
	tiles := dst[len(dst)-size:]
	for at := range roundUp(len(which), TileRows) {
		if at < len(which) {
			PrefetchAhead(&b, which, at)
			g.place(words, b.Row(int(which[at])))
		}
		spread(tiles[at/TileRows*TileRows*len(words)+at%TileRows:], TileRows, words)
	}
	return dst
}

// spread copies words to every stride-th element of dst.
func spread(dst []int32, stride int, words []int32) {
	for i, word := range words {
		dst[i*stride] = word
	}
}

// Narrow writes a query's words to dst, and returns its blur. That has no bound for
// a query that lies off the grid, twice as far out as any row.
func (g *Grid) Narrow(dst []int32, query []float64) Blur {
	if !g.place(dst, query) {
		clear(dst[:g.Words()])
		return Blur{Stretch: 1, Reach: math.Inf(1)}
	}
	return g.Blur()
}

// Sift is [Norm.Sift] under [L2], for the sieve's OnGrid queries.
func (g *Grid) Sift(s *Sieve, tiles []int32) {
	words := g.Words()
	if len(s.OnGrid[0]) != words || len(tiles) < TileRows*words || len(tiles) > SieveRows*words {
		panic("kernel: wrong number of words for a sieve")
	}
	siftGrid(s, tiles, words-1)
}

func siftGridPortable(s *Sieve, tiles []int32, pairs int) {
	for t := range len(tiles) / ((pairs + 1) * TileRows) {
		tile := tiles[t*(pairs+1)*TileRows:]
		for q, query := range s.OnGrid {
			for r := 0; r < TileRows; r += 4 {
				var d0, d1, d2, d3 int32
				for c, word := range query[:pairs] {
					x, low, high := (*[4]int32)(tile[c*TileRows+r:]), int32(int16(word)), word>>16
					dot := func(word int32) int32 { return low*int32(int16(word)) + high*(word>>16) }
					d0, d1, d2, d3 = d0+dot(x[0]), d1+dot(x[1]), d2+dot(x[2]), d3+dot(x[3])
				}
				for i, dot := range [4]int32{d0, d1, d2, d3} {
					s.Distances[q][t*TileRows+r+i] = float32(query[pairs] + tile[pairs*TileRows+r+i] - 2*dot)
				}
			}
		}
	}
	s.maskAll(len(tiles) / (pairs + 1))
}
