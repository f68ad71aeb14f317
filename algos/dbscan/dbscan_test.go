package dbscan_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/dbscan"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/metrics"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/data/shapes"
)

func column(values ...float64) *mat.Dense { return mat.NewDense(len(values), 1, values) }

func fit(t testing.TB, x mat.Matrix, cfg dbscan.Config) *dbscan.Result {
	t.Helper()
	r, err := dbscan.Fit(t.Context(), x, cfg)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func Example() {
	ctx := context.Background()
	result, _ := dbscan.Fit(ctx, column(0, 1, 2, 3, 10), dbscan.Config{Eps: 1, MinPoints: 3})
	fmt.Println(result.Labels, result.IsCore)
	fmt.Println(result.Predict(ctx, column(2.5, 3.5), engine.Options{}))
	// Output:
	// [0 0 0 0 -1] [false true true false false]
	// [0 -1] <nil>
}

// textbook is DBSCAN by all pairs. It returns the cores and a function that labels any row.
func textbook(data rows.Block, areNeighbors func(a, b []float64) bool, minPoints int) (core []bool, label func(row []float64) int) {
	n := data.Len()
	near := func(i, j int) bool { return areNeighbors(data.Row(i), data.Row(j)) }
	core, labels := make([]bool, n), slices.Repeat([]int{dbscan.Noise}, n)
	for i := range n {
		var weight float64
		for j := range n {
			if near(i, j) {
				weight += data.Weight(j)
			}
		}
		core[i] = weight >= float64(minPoints)
	}
	var spread func(i, label int)
	spread = func(i, label int) {
		labels[i] = label
		for j := range n {
			if core[j] && labels[j] == dbscan.Noise && near(i, j) {
				spread(j, label)
			}
		}
	}
	for i := range n {
		if core[i] && labels[i] == dbscan.Noise {
			spread(i, slices.Max(labels)+1)
		}
	}
	return core, func(row []float64) int {
		best, least := -1, math.Inf(1)
		for j := range n {
			d := kernel.SquaredDistance(row, data.Row(j))
			if core[j] && areNeighbors(row, data.Row(j)) && (d < least || d == least && slices.Compare(data.Row(j), data.Row(best)) < 0) {
				best, least = j, d
			}
		}
		if best < 0 {
			return dbscan.Noise
		}
		return labels[best]
	}
}

// Lattices give repeats, ties and distances of exactly eps.
func TestEqualsTheTextbook(t *testing.T) {
	for seed := range uint64(190) {
		random := rand.New(rand.NewPCG(seed, 0))
		n, cols := 1+random.IntN(700), []int{1, 2, 2, 3, 5, 9}[random.IntN(6)]
		side, lattice, shift := 1+math.Pow(float64(n), 1/float64(cols))*2*random.Float64(), random.IntN(2) == 0, []float64{0, -3, 1e9}[random.IntN(3)]
		if seed >= 150 { // wide rows, about eps apart
			n, cols = 1+random.IntN(400), []int{16, 17, 50, 67}[random.IntN(4)]
			if side = math.Sqrt(6/float64(cols)) * (0.6 + 2*random.Float64()); lattice {
				side = 1 + 2/float64(cols)
			}
		}
		draw := func(n int) rows.Block {
			b := rows.Block{Cols: cols, Data: make([]float64, n*cols)}
			for i := range b.Data {
				if b.Data[i] = shift + side*random.Float64(); lattice {
					b.Data[i] = math.Floor(b.Data[i])
				}
			}
			return b
		}
		data, fresh := draw(n), draw(70)
		for i := range 20 { // ever farther from all the rows
			fresh.Row(i)[0] += math.Pow(1.5, float64(i-6))
		}
		for range n * (random.IntN(3) / 2) {
			data.Weights = append(data.Weights, float64(1+random.IntN(6))/2)
		}
		cfg := dbscan.Config{
			Options: engine.Options{Workers: 1 + random.IntN(4)}, Weights: data.Weights,
			Eps: []float64{0.5, 1, math.Sqrt2, 2}[random.IntN(4)], MinPoints: 1 + random.IntN(9), PartitionRows: 40 * random.IntN(5),
		}
		expectTextbookLabels(t, seed, data, fresh, cfg, func(a, b []float64) bool {
			return math.Sqrt(kernel.SquaredDistance(a, b)) <= cfg.Eps
		})
	}
}

// expectTextbookLabels checks the cores and labels of data, and the predictions for fresh.
func expectTextbookLabels(t *testing.T, seed uint64, data, fresh rows.Block, cfg dbscan.Config, areNeighbors func(a, b []float64) bool) {
	t.Helper()
	r := fit(t, data.Matrix(), cfg)
	core, label := textbook(data, areNeighbors, cfg.MinPoints)
	if !slices.Equal(r.IsCore, core) {
		t.Fatalf("seed %d: the cores differ", seed)
	}
	predicted, err := r.Predict(t.Context(), fresh.Matrix(), cfg.Options)
	if err != nil {
		t.Fatal(err)
	}
	all := slices.Collect(slices.Chunk(data.Data, data.Cols))
	all = slices.AppendSeq(all, slices.Chunk(fresh.Data, fresh.Cols))
	for i, got := range slices.Concat(r.Labels, predicted) {
		if expected := label(all[i]); got != expected {
			t.Fatalf("seed %d: row %d of %d has label %d, expected %d", seed, i, data.Len(), got, expected)
		}
	}
}

func TestDenseDataTakesLinearMemory(t *testing.T) {
	random, x := rand.New(rand.NewPCG(1, 0)), mat.NewDense(100_000, 2, nil)
	x.Apply(func(int, int, float64) float64 { return random.Float64() }, x)
	for _, x := range []*mat.Dense{x, mat.NewDense(100_000, 2, nil)} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		r := fit(t, x, dbscan.Config{Eps: 2, MinPoints: 5})
		runtime.ReadMemStats(&after)
		if bytes := after.TotalAlloc - before.TotalAlloc; !slices.Equal(r.Sizes, []int{100_000}) || bytes > 200*100_000 {
			t.Errorf("sizes %v after allocating %d bytes", r.Sizes, bytes)
		}
	}
}

func TestSuggestionOnSmallInputs(t *testing.T) {
	for name, c := range map[string]struct {
		values []float64
		sizes  []int
	}{
		"one row":    {[]float64{7}, []int{}},
		"constant":   {[]float64{7, 7, 7}, []int{3}},
		"two groups": {[]float64{0, 1, 2, 10, 11, 12}, []int{3, 3}},
		"repeats":    {slices.Repeat([]float64{100, 200}, 30), []int{30, 30}},
	} {
		if r := fit(t, column(c.values...), dbscan.Config{}); !slices.Equal(r.Sizes, c.sizes) || !(r.Eps > 0) {
			t.Errorf("%s: sizes %v at eps %g", name, r.Sizes, r.Eps)
		}
	}
	for seed := range uint64(200) {
		random, values := rand.New(rand.NewPCG(seed, 0)), []float64{900}
		for i := range 20 {
			values = append(values, []float64{0, float64(i) / 100, random.Float64(), random.NormFloat64()}[seed%4])
		}
		if r := fit(t, column(values...), dbscan.Config{MinPoints: 3}); len(r.Sizes) != 1 || r.Noise != 1 {
			t.Errorf("seed %d: 20 rows near 0 and one at 900 give sizes %v at eps %g", seed, r.Sizes, r.Eps)
		}
	}
}

func TestSuggestionFindsShapes(t *testing.T) {
	for scene := shapes.MoonsAndRings; scene <= shapes.Blobs; scene++ {
		for _, size := range [][2]int{{3000, 2}, {150_000, 2}, {2000, 8}, {2000, 50}} {
			if scene == shapes.Blobs && size[1] == 2 || scene != shapes.Blobs && size[1] == 50 {
				continue // they overlap, or the jitter is as wide as the gaps
			}
			for _, noise := range []float64{shapes.None, 0.05} {
				x, truth := shapes.New(shapes.Config{Scene: scene, Seed: 1, Columns: size[1], Noise: noise, Drift: shapes.None}).Next(size[0])
				r := fit(t, x, dbscan.Config{})
				table, _ := metrics.NewContingency(truth, r.Labels)
				if table.ARI() < 0.93 {
					t.Errorf("scene %d, size %v, noise %g: ARI %.3f with %d clusters at eps %g", scene, size, noise, table.ARI(), len(r.Sizes), r.Eps)
				}
			}
		}
	}
}

func TestRefusesBadOptions(t *testing.T) {
	for _, cfg := range []dbscan.Config{{Eps: -1}, {Eps: math.NaN()}, {Eps: math.Inf(1)}, {Eps: 1e-200}, {MinPoints: -1}, {Weights: []float64{1}}} {
		if _, err := dbscan.Fit(t.Context(), column(1, 2), cfg); err == nil {
			t.Errorf("%+v is accepted", cfg)
		}
	}
}

func BenchmarkFit(b *testing.B) {
	for _, c := range []struct {
		rows, cols  int
		jitter, eps float64
	}{{200_000, 2, 0.02, 0.005}, {100_000, 8, 0.05, 0.1}, {50_000, 50, 0.05, 0.42}} {
		x, _ := shapes.New(shapes.Config{Scene: shapes.Blobs, Columns: c.cols, Jitter: c.jitter, Noise: shapes.None, Drift: shapes.None}).Next(c.rows)
		b.Run(fmt.Sprint(c.rows, "x", c.cols), func(b *testing.B) {
			for b.Loop() {
				fit(b, x, dbscan.Config{Eps: c.eps, MinPoints: 10})
			}
		})
	}
}
