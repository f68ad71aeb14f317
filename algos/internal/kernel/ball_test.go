package kernel

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"
)

// Each limit is a true distance or just under it, so any other rounding shows.
func TestBallsMatchTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for cols := 1; cols <= 70; cols++ {
		b, tile, box := Balls{Centers: make([]float64, cols*TileRows)}, make([]float64, cols*TileRows), make([]float64, 2*cols)
		for i := range tile {
			b.Centers[i], tile[i] = random.NormFloat64(), random.NormFloat64()
		}
		for c := range cols {
			box[2*c], box[2*c+1] = tile[c*TileRows], tile[c*TileRows]
		}
		for ball := range b.Limits {
			if b.Limits[ball] = b.SquaredDistance(ball, Tile{tile, TileRows}, 0); ball%2 == 1 {
				b.Limits[ball] = math.Nextafter(b.Limits[ball], 0)
			}
		}
		for ball := 3; ball < TileRows; ball += 4 {
			b.Limits[ball] /= 4 // so that wide ones are given up early
		}
		which := random.Uint32()
		var got, want [TileRows]uint32
		ballsHoldPortable(&b, &want, which, Tile{tile, TileRows}, TileRows)
		for rows := 1; rows <= TileRows; rows++ {
			b.Hold(&got, which, Tile{tile, TileRows}, rows)
			for ball := range got {
				if (got[ball]^want[ball])&(1<<rows-1) != 0 {
					t.Fatalf("%d rows of %d columns: Hold gives %x, want %x", rows, cols, got, want)
				}
			}
		}
		var squared [TileRows]float64
		b.SquaredDistances(&squared, 5, Tile{tile, TileRows}, 1<<TileRows-1)
		for row, got := range squared {
			if want := b.SquaredDistance(5, Tile{tile, TileRows}, row); got != want {
				t.Fatalf("%d columns: row %d is at %v, want %v", cols, row, got, want)
			}
		}
		which &^= 0xff << (cols % 5 * 8)
		if got := b.Touch(which, box); got != which&0x55555555 {
			t.Fatalf("%d columns: %b of %b touch a point", cols, got, which)
		}
		box[0], box[1] = box[0]-0.01, box[1]+0.3
		if got, want := b.Touch(which, box), ballsTouchPortable(&b, which, box); got != want {
			t.Fatalf("%d columns: Touch gives %b, want %b", cols, got, want)
		}
	}
}

// Limits lie at, near and far from a true distance, and some centres are off the grid.
func TestGridBallsAnswerAsExactOnesDo(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(2, 0))
		var answered int
		for cols := 1; cols <= 110; cols++ {
			data, centers := filled(TileRows, cols, random.NormFloat64), filled(TileRows, cols, random.NormFloat64)
			centers.Row(0)[0], centers.Row(1)[0] = 2*math.Sqrt(float64(cols))+4, 1e9
			grid, tile, box := NewGrid(data), NewTiles(data).data, make([]float64, 2*cols)
			for c, v := range data.Row(0) {
				box[2*c], box[2*c+1] = min(v, data.Row(1)[c]), max(v, data.Row(1)[c])
			}
			exact, rough := Balls{Centers: NewTiles(centers).data}, GridBalls{}
			rough.Aim(grid, grid.Pack(nil, centers, indices(TileRows)), 0)
			for ball := range exact.Limits {
				exact.Limits[ball] = exact.SquaredDistance(ball, Tile{tile, TileRows}, 0) * []float64{1, 1 - 1e-15, 0.99, 1.01, 0.3, 0.1, 0}[random.IntN(7)]
				rough.SetLimit(ball, exact.Limits[ball])
			}
			which := random.Uint32() | 3
			var got, want [TileRows]uint32
			exact.Hold(&want, which, Tile{tile, TileRows}, TileRows)
			doubts := rough.Hold(&got, which, grid.Pack(nil, data, indices(TileRows)))
			answered += bits.OnesCount32(which &^ doubts)
			if exact.Hold(&got, doubts, Tile{tile, TileRows}, TileRows); got != want {
				t.Fatalf("%d columns: Hold gives %x, want %x", cols, got, want)
			}

			touching, doubts := rough.Touch(which, grid.AppendBox(nil, box))
			least := exact.Touch(which&^doubts, box)
			for ball := range exact.Limits {
				exact.Limits[ball] *= 1.6
			}
			if most := exact.Touch(which&^doubts, box); least&^touching != 0 || touching&^most != 0 {
				t.Fatalf("%d columns: Touch gives %b, want from %b to %b", cols, touching, least, most)
			}
		}
		if answered < 500 {
			t.Errorf("the grid answered for only %d balls", answered)
		}
	})
}

func TestHoldReportsMarginalRowsOfAPackedTile(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(3, 0))
		for cols := 1; cols <= 60; cols++ {
			rowCount := 1 + random.IntN(TileRows)
			tile := Tile{filled(TileRows, cols, random.NormFloat64).Data, rowCount}
			b := Balls{Centers: filled(TileRows, cols, random.NormFloat64).Data, Margin: 1e-9}
			for ball := range b.Limits {
				excess := []float64{-1e-10, 1e-12, 0.99e-9, 2e-9}[ball%4]
				b.Limits[ball] = b.SquaredDistance(ball, tile, ball%rowCount) - excess
			}
			var masks [TileRows]uint32
			if marginal := b.Hold(&masks, math.MaxUint32, tile, rowCount); marginal != 0x66666666 {
				t.Fatalf("%d columns: marginal = %x, expected 66666666", cols, marginal)
			}
			for ball, mask := range masks {
				for row := range rowCount {
					if expected := oneIf(b.SquaredDistance(ball, tile, row) <= b.Limits[ball]); mask>>row&1 != expected {
						t.Fatalf("%d columns: bit %d of mask %d is not %d", cols, row, ball, expected)
					}
				}
			}
		}
	})
}
