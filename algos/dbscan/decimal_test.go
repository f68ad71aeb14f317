package dbscan_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/dbscan"
	"github.com/quarry/quarry/algos/rows"
)

// parseDecimal returns the float64 nearest to units times 10^exponent.
func parseDecimal(units int64, exponent int) float64 {
	v, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", units, exponent), 64)
	return v
}

// The oracle measures in whole units of the last decimal place, so it has no rounding.
func TestDecimalsEqualTheExactTextbook(t *testing.T) {
	for seed := range uint64(160) {
		random := rand.New(rand.NewPCG(seed, 1))
		cols := []int{1, 2, 2, 3, 5, 9, 17, 50}[random.IntN(8)]
		exponent := []int{-1, -1, -2, -3, -7, -30, -100, 0, 25, 100}[random.IntN(10)]
		epsUnits := []int64{1, 2, 3, 5}[random.IntN(4)]
		offsets := make([]int64, cols)
		for c := range offsets {
			offsets[c] = random.Int64N(int64(math.Pow10(random.IntN(14)))) * int64(1-2*random.IntN(2))
		}
		rowCount, unitsOf := 30+random.IntN(300), map[*float64][]int64{}
		drawRows := func(n int) rows.Block {
			b := rows.Block{Cols: cols, Data: make([]float64, n*cols)}
			for i := range n {
				units := slices.Clone(offsets)
				units[0] += random.Int64N(epsUnits * int64(rowCount) / int64(min(cols, 6)))
				for range 2 {
					units[random.IntN(cols)] += random.Int64N(epsUnits + 1)
				}
				for c, u := range units {
					b.Row(i)[c] = parseDecimal(u, exponent)
				}
				unitsOf[&b.Row(i)[0]] = units
			}
			return b
		}
		data, fresh := drawRows(rowCount), drawRows(50)
		cfg := dbscan.Config{Eps: parseDecimal(epsUnits, exponent), MinPoints: 1 + random.IntN(4), PartitionRows: 40 * random.IntN(5)}
		expectTextbookLabels(t, seed, data, fresh, cfg, func(a, b []float64) bool {
			var squared int64
			for c, u := range unitsOf[&a[0]] {
				difference := u - unitsOf[&b[0]][c]
				squared += difference * difference
			}
			return squared <= epsUnits*epsUnits
		})
	}
}

func TestRowsJustBeyondEpsAreNotNeighbors(t *testing.T) {
	for name, c := range map[string]struct {
		x   *mat.Dense
		eps float64
	}{
		"fourteenth place":    {column(0.2, 0.30000000000001), 0.1},
		"beside an outlier":   {column(0, 0.1000001, 1e18), 0.1},
		"exact integers":      {column(1<<52, 1<<52+1), 0.9},
		"spacing above eps":   {column(1e18, 1e18+128), 1},
		"beside a huge value": {mat.NewDense(2, 2, []float64{1e20, 0, 1e20, 0.1000001}), 0.1},
	} {
		if r := fit(t, c.x, dbscan.Config{Eps: c.eps, MinPoints: 2}); len(r.Sizes) != 0 {
			t.Errorf("%s: sizes %v, expected only noise", name, r.Sizes)
		}
	}
}
