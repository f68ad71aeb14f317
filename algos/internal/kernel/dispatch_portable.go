//go:build !amd64 || purego

package kernel

import "github.com/quarry/quarry/algos/rows"

func supported() level { return portable }

func squaredDistances(dst, tile, points []float64, cols int) {
	squaredDistancesPortable(dst, tile, points, cols)
}

func addDistances(tileSums []float64, tile rows.Block, pointSums []float64, points rows.Block) {
	addDistancesByBlocks(tileSums, tile, pointSums, points)
}

func addSquares(squares [][TileRows]float64, tile, points []float64, stride int) {
	addSquaresPortable(squares, tile, points, stride)
}

func pack(tile []float32, data []float64, which *[TileRows]int32, origin []float64, scale float64) {
	packPortable(tile, data, which, origin, scale)
}

func screen(labels *[TileRows]int32, margins *[TileRows]float32, tile []float32, p *panel, _ []float64, _ []int32) {
	screenPortable(labels, margins, tile, p.values, p.cols, &p.bounds)
}

func roundRow(dst []int32, row, origin []float64, scale float64) int64 {
	return roundRowPortable(dst, row, origin, scale)
}

func moveRows(s *Sums, which, to []int32) { moveRowsPortable(s, which, to) }

func magnitudes(values []float64, low, high uint64) (uint64, uint64) {
	return magnitudesPortable(values, low, high)
}

func coarseScreen(found, labels *[TileRows]int32, c *Coarse, tile []uint32) uint32 {
	return coarseScreenPortable(found, labels, c, tile)
}

func bid(a *Auction, savings [][8]float32, panel []float32) { bidPortable(a, savings, panel) }
