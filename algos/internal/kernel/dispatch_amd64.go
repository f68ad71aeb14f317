//go:build amd64 && !purego

package kernel

import (
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/quarry/quarry/algos/rows"
)

func supported() level {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return portable
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW:
		return avx512
	}
	return avx2
}

// tailMasks[cols%4] selects the columns of a row's last group of four.
var tailMasks = [4][4]int64{{}, {-1}, {-1, -1}, {-1, -1, -1}}

func squaredDistances(dst, tile, points []float64, cols int) {
	switch active {
	case avx512:
		squaredDistancesAVX512(&dst[0], &tile[0], &points[0], cols, len(dst)/TileRows)
	case avx2:
		squaredDistancesAVX2(&dst[0], &tile[0], &points[0], cols, len(dst)/TileRows)
	default:
		squaredDistancesPortable(dst, tile, points, cols)
	}
}

func addDistances(tileSums []float64, tile rows.Block, pointSums []float64, points rows.Block) {
	const cachedColumns = 128 // a wider tile spills from the first-level cache
	switch {
	case active == avx512:
		addDistancesAVX512(&tileSums[0], &tile.Data[0], &tile.Weights[0], &pointSums[0], &points.Data[0], &points.Weights[0], tile.Cols, len(pointSums))
	case active == avx2 && tile.Cols <= cachedColumns:
		addDistancesAVX2(&tileSums[0], &tile.Data[0], &tile.Weights[0], &pointSums[0], &points.Data[0], &points.Weights[0], tile.Cols, len(pointSums))
	default:
		addDistancesByBlocks(tileSums, tile, pointSums, points)
	}
}

func addSquares(squares [][TileRows]float64, tile, points []float64, stride int) {
	if active == portable {
		addSquaresPortable(squares, tile, points, stride)
		return
	}
	addSquaresAVX2(&squares[0], &tile[0], &points[0], len(tile)/TileRows, 8*stride, len(squares))
}

func pack(tile []float32, data []float64, which *[TileRows]int32, origin []float64, scale float64) {
	if active == portable {
		packPortable(tile, data, which, origin, scale)
		return
	}
	for r := 0; r < TileRows; r += 8 {
		packAVX2(&tile[r], &data[0], &which[r], &origin[0], scale, len(origin), &tailMasks[len(origin)%4][0])
	}
}

// screen also starts to fetch the upcoming rows of data, so that waiting for
// memory overlaps its arithmetic.
func screen(labels *[TileRows]int32, margins *[TileRows]float32, tile []float32, p *panel, data []float64, upcoming []int32) {
	switch active {
	case avx512:
		screenAVX512(&labels[0], &margins[0], &tile[0], &p.values[0], p.cols, p.groups, &p.bounds.scoreMask, &data[0], upcoming, p.rowsPerGroup)
	case avx2: // it makes two passes over the groups
		screenAVX2(&labels[0], &margins[0], &tile[0], &p.values[0], p.cols, p.groups, &p.bounds.scoreMask, &data[0], upcoming, (p.rowsPerGroup+1)/2)
	default:
		screenPortable(labels, margins, tile, p.values, p.cols, &p.bounds)
	}
}

func roundRow(dst []int32, row, origin []float64, scale float64) int64 {
	if active == portable {
		return roundRowPortable(dst, row, origin, scale)
	}
	return roundRowAVX2(&dst[0], &row[0], &origin[0], scale, len(row), &tailMasks[len(row)%4][0])
}

func moveRows(s *Sums, which, to []int32) {
	if active == portable {
		moveRowsPortable(s, which, to)
		return
	}
	// Without weights, masking every index to 0 finds the same 1 each time.
	one := 1.0
	weights, weightMask := &one, 0
	if s.Weights != nil {
		weights, weightMask = &s.Weights[0], -1
	}
	moveRowsAVX2(&s.folds[0], 8*s.stride(), s.anchors, &s.Data[0], s.Cols, &tailMasks[s.Cols%4][0],
		weights, weightMask, &s.Labels[0], &s.stale[0], &which[0], &to[0], len(which))
}

func magnitudes(values []float64, low, high uint64) (uint64, uint64) {
	if quads := len(values) / 4; quads > 0 && active != portable {
		lows, highs := [4]uint64{low, low, low, low}, [4]uint64{high, high, high, high}
		magnitudesAVX2(&lows, &highs, &values[0], quads)
		values, low, high = values[4*quads:], slices.Min(lows[:]), slices.Max(highs[:])
	}
	return magnitudesPortable(values, low, high)
}

func coarseScreen(found, labels *[TileRows]int32, c *Coarse, tile []uint32) uint32 {
	switch active {
	case avx512:
		return coarseScreenAVX512(&found[0], &labels[0], &tile[0], &c.panel[0], c.pairs, c.groups, coarseCeiling, c.threshold, c.indexMask)
	case avx2:
		return coarseScreenAVX2(&found[0], &labels[0], &tile[0], &c.panel[0], c.pairs, c.groups, coarseCeiling, c.threshold, c.indexMask)
	}
	return coarseScreenPortable(found, labels, c, tile)
}

func bid(a *Auction, savings [][8]float32, panel []float32) {
	if active == portable {
		bidPortable(a, savings, panel)
		return
	}
	const passBytes = 64 // of a column
	groups := a.points / groupCenters
	bidAVX2(&savings[0], &a.masks[0], &a.tiles[0], &a.bars[0], &a.weights[0], &panel[0], a.Cols, groups, len(a.bars)/TileRows, (passBytes+groups-1)/groups)
}
