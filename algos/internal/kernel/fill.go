package kernel

import (
	"math"

	"github.com/quarry/quarry/algos/rows"
)

// FillTile lays out from 1 to [TileRows] chosen rows of b as a tile, padded with the
// last, and sets box to each column's least and greatest value in turn.
func FillTile(tile, box []float64, b rows.Block, which []int32) {
	var starts [TileRows]int
	for lane := range starts {
		starts[lane] = int(which[min(lane, len(which)-1)]) * b.Cols
		_ = b.Data[starts[lane]:][b.Cols-1]
	}
	fillTile(tile[:TileRows*b.Cols], box[:2*b.Cols], b.Data, &starts)
}

func fillTilePortable(tile, box, data []float64, starts *[TileRows]int) {
	for c := range len(box) / 2 {
		values, lanes := data[c:], (*[TileRows]float64)(tile[c*TileRows:])
		// Integers compare without branches or a rule for NaN.
		lower, upper := int64(math.MaxInt64), int64(math.MinInt64)
		for lane, start := range starts {
			v := values[start]
			key := ordered(int64(math.Float64bits(v)))
			lanes[lane], lower, upper = v, min(lower, key), max(upper, key)
		}
		box[2*c], box[2*c+1] = math.Float64frombits(uint64(ordered(lower))), math.Float64frombits(uint64(ordered(upper)))
	}
}

// ordered maps a float's bits to an integer that sorts as the float does, and back.
func ordered(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }

// SpreadOfColumns sets sums and squares to those of each column's offsets from origin,
// over the rows of data that have the given starts, in that order.
func SpreadOfColumns(sums, squares, origin, data []float64, starts []int) {
	for _, start := range starts {
		_ = data[start:][len(origin)-1]
	}
	spreadOfColumns(sums[:len(origin)], squares[:len(origin)], origin, data, starts)
}

func spreadOfColumnsPortable(sums, squares, origin, data []float64, starts []int) {
	for c, from := range origin {
		var sum, square float64
		for _, start := range starts {
			offset := data[start+c] - from
			sum, square = sum+offset, square+float64(offset*offset)
		}
		sums[c], squares[c] = sum, square
	}
}

// Span returns the least and the greatest value of the chosen rows of b in a column.
func Span(b rows.Block, which []int32, column int) (least, greatest float64) {
	values, lower, upper := b.Data[column:], int64(math.MaxInt64), int64(math.MinInt64)
	for _, i := range which {
		key := ordered(int64(math.Float64bits(values[int(i)*b.Cols])))
		lower, upper = min(lower, key), max(upper, key)
	}
	return math.Float64frombits(uint64(ordered(lower))), math.Float64frombits(uint64(ordered(upper)))
}
