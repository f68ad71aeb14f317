//go:build !amd64 || purego

package kernel

func ballsHold(b *Balls, masks *[TileRows]uint32, which uint32, tile Tile, rows int) (marginal uint32) {
	return ballsHoldPortable(b, masks, which, tile, rows)
}

func ballsTouch(b *Balls, which uint32, box []float64) uint32 {
	return ballsTouchPortable(b, which, box)
}

func gridBallsHold(b *GridBalls, maybe, sure *[TileRows]uint32, which uint32, tile []int32) {
	gridBallsHoldPortable(b, maybe, sure, which, tile)
}

func gridBallsTouch(b *GridBalls, which uint32, lower, upper []int32) uint32 {
	return gridBallsTouchPortable(b, which, lower, upper)
}

func fillTile(tile, box, data []float64, starts *[TileRows]int) {
	fillTilePortable(tile, box, data, starts)
}

func spreadOfColumns(sums, squares, origin, data []float64, starts []int) {
	spreadOfColumnsPortable(sums, squares, origin, data, starts)
}
