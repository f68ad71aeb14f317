//go:build amd64 && !purego

package kernel

import "math"

func ballsHold(b *Balls, masks *[TileRows]uint32, which uint32, tile Tile, rows int) (marginal uint32) {
	// The kernel compares the upper halves of floats, so the key is rounded outwards.
	marginKey := int32(math.Float64bits(-b.Margin)>>32) + 1
	values, strideBytes := &tile.Values[0], 8*tile.Stride
	switch cols := len(b.Centers) / TileRows; {
	case active == portable:
		return ballsHoldPortable(b, masks, which, tile, rows)
	case rows <= 16:
		return ballsHold16AVX2(masks, &b.Centers[0], &b.Limits, values, strideBytes, cols, uint64(which), marginKey)
	case rows <= 24:
		return ballsHold24AVX2(masks, &b.Centers[0], &b.Limits, values, strideBytes, cols, uint64(which), marginKey)
	default:
		return ballsHold32AVX2(masks, &b.Centers[0], &b.Limits, values, strideBytes, cols, uint64(which), marginKey)
	}
}

func ballsTouch(b *Balls, which uint32, box []float64) uint32 {
	if active == portable || which == 0 {
		return ballsTouchPortable(b, which, box)
	}
	const lowSeven, firsts = 0x7f7f7f7f, 0x01010101
	groups := (which&lowSeven + lowSeven | which) >> 7 & firsts // of each byte that is not 0
	return which & ballsTouchAVX2(&b.Centers[0], &b.Limits, &box[0], len(box)/2, uint64(groups))
}

func gridBallsHold(b *GridBalls, maybe, sure *[TileRows]uint32, which uint32, tile []int32) {
	if active == portable {
		gridBallsHoldPortable(b, maybe, sure, which, tile)
		return
	}
	gridBallsHoldAVX2(maybe, sure, &b.centers[0], &b.outer, &b.inner, &tile[0], len(tile)/TileRows, uint64(which))
}

func gridBallsTouch(b *GridBalls, which uint32, lower, upper []int32) uint32 {
	if active == portable {
		return gridBallsTouchPortable(b, which, lower, upper)
	}
	return gridBallsTouchAVX2(&b.flat[0], &b.outer, &lower[0], &upper[0], 4*len(lower), uint64(which))
}

func fillTile(tile, box, data []float64, starts *[TileRows]int) {
	cols := len(box) / 2
	if active == portable || cols < 4 {
		fillTilePortable(tile, box, data, starts)
		return
	}
	for c := 0; c < cols; c += 4 {
		first := min(c, cols-4) // the last four may overlap those before
		fillFourColumnsAVX2(&tile[first*TileRows], &box[2*first], &data[first], starts)
	}
}

func spreadOfColumns(sums, squares, origin, data []float64, starts []int) {
	if active == portable || len(sums) < 4 || len(starts) == 0 {
		spreadOfColumnsPortable(sums, squares, origin, data, starts)
		return
	}
	for c := 0; c < len(sums); c += 4 {
		first := min(c, len(sums)-4)
		spreadOfFourColumnsAVX2(&sums[first], &squares[first], &origin[first], &data[first], &starts[0], len(starts))
	}
}
