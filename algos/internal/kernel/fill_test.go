package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/quarry/quarry/algos/rows"
)

func TestFillAndSpreadAgainstPlainLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for cols := 1; cols <= 40; cols++ {
		b := rows.Block{Cols: cols, Data: make([]float64, 50*cols)}
		for i := range b.Data {
			b.Data[i] = random.NormFloat64()
		}
		which, starts := make([]int32, 1+cols*7%TileRows), []int(nil)
		for i := range which {
			which[i] = random.Int32N(50)
			starts = append(starts, int(which[i])*cols)
		}
		tile, box, sums, squares := make([]float64, TileRows*cols), make([]float64, 2*cols), make([]float64, cols), make([]float64, cols)
		FillTile(tile, box, b, which)
		SpreadOfColumns(sums, squares, b.Row(0), b.Data, starts)
		for c := range cols {
			var column []float64
			var sum, square float64
			for _, i := range which {
				v := b.Row(int(i))[c]
				column, sum, square = append(column, v), sum+(v-b.Data[c]), square+float64((v-b.Data[c])*(v-b.Data[c]))
			}
			if !slices.Equal(tile[c*TileRows:][:len(which)], column) || box[2*c] != slices.Min(column) || box[2*c+1] != slices.Max(column) {
				t.Fatalf("column %d of %d is %v in %v, want %v", c, cols, tile[c*TileRows:][:TileRows], box[2*c:][:2], column)
			}
			if sums[c] != sum || squares[c] != square {
				t.Fatalf("column %d of %d has the sums %v and %v, want %v and %v", c, cols, sums[c], squares[c], sum, square)
			}
		}
	}
}
