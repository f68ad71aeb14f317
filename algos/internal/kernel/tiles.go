package kernel

import (
	"math"
	"sync"

	"github.com/quarry/quarry/algos/rows"
)

// Tiles is a copy of some rows, laid out for exact distances: [TileRows] rows at
// a time, column by column. The last tile is padded with rows of zeros.
type Tiles struct {
	cols int
	data []float64
}

// NewTiles copies the rows of b.
func NewTiles(b rows.Block) Tiles {
	t := Tiles{b.Cols, make([]float64, roundUp(b.Len(), TileRows)*b.Cols)}
	for i := range b.Len() {
		t.Set(i, b.Row(i))
	}
	return t
}

// Set replaces row i.
func (t Tiles) Set(i int, row []float64) {
	tile := t.tile(i)
	for c, v := range row {
		tile[c*TileRows+i%TileRows] = v
	}
}

// tile returns the tile that holds row i.
func (t Tiles) tile(i int) []float64 {
	size := TileRows * t.cols
	return t.data[i/TileRows*size:][:size]
}

// SquaredDistances sets dst[p*TileRows+r] to the squared distance from row
// first+r to row p of points. first is a multiple of [TileRows].
func (t Tiles) SquaredDistances(dst []float64, first int, points []float64) {
	if n := len(points) / t.cols; n > 0 {
		squaredDistances(dst[:n*TileRows], t.tile(first), points, t.cols)
	}
}

// WeightedTile is up to [TileRows] weighted rows, laid out for sums of distances.
// The zero value is empty.
type WeightedTile struct {
	n       int
	columns rows.Block
}

// Load replaces the rows by those of b, which must have weights if they are to be added.
func (t *WeightedTile) Load(b rows.Block) {
	if t.columns.Cols != b.Cols {
		t.columns = rows.Block{Cols: b.Cols, Data: make([]float64, TileRows*b.Cols), Weights: make([]float64, TileRows)}
	}
	t.n = b.Len()
	clear(t.columns.Weights[copy(t.columns.Weights, b.Weights):])
	for r := range t.n {
		Tiles{b.Cols, t.columns.Data}.Set(r, b.Row(r))
	}
}

// AddDistances measures each distance from a row of t to a row of points once,
// and adds it to the sums of both, times the weight of the other. Unlike the
// other kernels it fuses its multiply-adds, and it adds up a tile by halves.
func (t *WeightedTile) AddDistances(tileSums []float64, points rows.Block, pointSums []float64) {
	var padded [TileRows]float64
	copy(padded[:], tileSums[:t.n])
	addDistances(padded[:], t.columns, pointSums[:points.Len()], points)
	copy(tileSums[:t.n], padded[:])
}

func squaredDistancesPortable(dst, tile, points []float64, cols int) {
	for p := range len(dst) / TileRows {
		point := points[p*cols:][:cols]
		for r := 0; r < TileRows; r += 4 {
			var s0, s1, s2, s3 float64
			for c, v := range point {
				x := (*[4]float64)(tile[c*TileRows+r:])
				d0, d1, d2, d3 := v-x[0], v-x[1], v-x[2], v-x[3]
				s0 += float64(d0 * d0)
				s1 += float64(d1 * d1)
				s2 += float64(d2 * d2)
				s3 += float64(d3 * d3)
			}
			*(*[4]float64)(dst[p*TileRows+r:]) = [4]float64{s0, s1, s2, s3}
		}
	}
}

// Distances sets dst[p][r] to the distance from row r of t to row p of points, as
// [WeightedTile.AddDistances] measures it.
func (t *WeightedTile) Distances(dst [][TileRows]float64, points rows.Block) {
	eachSquares(t.columns, points, func(p int, squares *[TileRows]float64) {
		for r, squared := range squares {
			dst[p][r] = math.Sqrt(squared)
		}
	})
}

func addDistancesByBlocks(tileSums []float64, tile rows.Block, pointSums []float64, points rows.Block) {
	eachSquares(tile, points, func(p int, squares *[TileRows]float64) {
		pointSums[p] += credit((*[TileRows]float64)(tileSums), (*[TileRows]float64)(tile.Weights), squares, points.Weights[p])
	})
}

const blockPoints = 32 // even, as the assembly takes two at a time

var squaresPool = sync.Pool{New: func() any { return new([blockPoints][TileRows]float64) }}

// eachSquares gives visit each point's squared distances from a tile whose Data is laid out
// column by column. It goes through the tile in blocks of columns that fit the first-level cache.
func eachSquares(tile, points rows.Block, visit func(p int, squares *[TileRows]float64)) {
	const blockColumns = 64
	buffer := squaresPool.Get().(*[blockPoints][TileRows]float64)
	defer squaresPool.Put(buffer)
	for first := 0; first < points.Len(); first += blockPoints {
		squares := buffer[:min(blockPoints, points.Len()-first)]
		clear(squares)
		for c := 0; c < tile.Cols; c += blockColumns {
			addSquares(squares, tile.Data[c*TileRows:min(c+blockColumns, tile.Cols)*TileRows], points.Data[first*tile.Cols+c:], tile.Cols)
		}
		for p := range squares {
			visit(first+p, &squares[p])
		}
	}
}

// credit adds a point's weighted distances to the sums of a tile's rows, and
// returns the point's own sum. It uses up lanes, the squared distances.
func credit(sums, weights, lanes *[TileRows]float64, weight float64) float64 {
	for r, squared := range lanes {
		distance := math.Sqrt(squared)
		sums[r], lanes[r] = math.FMA(weight, distance, sums[r]), float64(weights[r]*distance)
	}
	eighth := func(r int) float64 { return (lanes[r] + lanes[r+16]) + (lanes[r+8] + lanes[r+24]) }
	return ((eighth(0) + eighth(4)) + (eighth(2) + eighth(6))) + ((eighth(1) + eighth(5)) + (eighth(3) + eighth(7)))
}

// addSquaresPortable adds, for points that are stride apart, the fused squares of
// their differences from some columns of a tile.
func addSquaresPortable(squares [][TileRows]float64, tile, points []float64, stride int) {
	for p := range squares {
		point := points[p*stride:][:len(tile)/TileRows]
		for r := 0; r < TileRows; r += 4 {
			sums := (*[4]float64)(squares[p][r:])
			s0, s1, s2, s3 := sums[0], sums[1], sums[2], sums[3]
			for c, v := range point {
				x := (*[4]float64)(tile[c*TileRows+r : c*TileRows+r+4])
				d0, d1, d2, d3 := v-x[0], v-x[1], v-x[2], v-x[3]
				s0, s1, s2, s3 = math.FMA(d0, d0, s0), math.FMA(d1, d1, s1), math.FMA(d2, d2, s2), math.FMA(d3, d3, s3)
			}
			sums[0], sums[1], sums[2], sums[3] = s0, s1, s2, s3
		}
	}
}
