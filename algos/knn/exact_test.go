package knn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/kv"
	"github.com/quarry/quarry/algos/rows"
)

func filled(n, cols int, value func(column int) float64) rows.Block {
	b := rows.Block{Cols: cols, Data: make([]float64, n*cols)}
	for i := range b.Data {
		b.Data[i] = value(i % cols)
	}
	return b
}

func randomLabels(n, classes int, random *rand.Rand) []int {
	labels := make([]int, n)
	for i := range labels {
		labels[i] = random.IntN(classes)*7 - 3
	}
	return labels
}

// bruteForce is the definition that every exact search must meet.
func bruteForce(train rows.Block, labels []int, queries rows.Block, k int, metric Metric) (want found) {
	sums := make([]float64, train.Len())
	for q := range queries.Len() {
		for i := range sums {
			sums[i] = 0
			for c, v := range queries.Row(q) {
				if d := v - train.Row(i)[c]; metric == Manhattan {
					sums[i] += math.Abs(d)
				} else {
					sums[i] += float64(d * d)
				}
			}
		}
		order := kdtree.Indices(train.Len())
		slices.SortFunc(order, func(a, b int32) int {
			if sums[a] != sums[b] {
				return cmp.Compare(sums[a], sums[b])
			}
			return cmp.Or(slices.Compare(train.Row(int(a)), train.Row(int(b))), cmp.Compare(labels[a], labels[b]), cmp.Compare(a, b))
		})
		for _, row := range order[:k] {
			want.Rows, want.Distances = append(want.Rows, row), append(want.Distances, sums[row])
		}
	}
	return want
}

// hardValues are columns that tie, cancel, overflow or underflow in float32 or float64.
func hardValues(r *rand.Rand) []namedValues {
	pick := func(values ...float64) float64 { return values[r.IntN(len(values))] }
	return []namedValues{
		{"normal", func(int) float64 { return r.NormFloat64() }},
		{"lattice", func(int) float64 { return float64(r.IntN(4)) }},
		{"thirds", func(int) float64 { return float64(r.IntN(7)) / 3 }},
		{"signed zeros", func(int) float64 { return pick(0, math.Copysign(0, -1), 1, -1) }},
		{"one-hot and real", func(c int) float64 { return [...]float64{r.Float64(), pick(0, 0, 0, 0, 1), 5}[c%3] }},
		{"far from the origin", func(int) float64 { return 1e9 + r.Float64() }},
		{"two far groups", func(int) float64 { return pick(0, 1e9) + r.Float64() }},
		{"last bits", func(int) float64 { return 1 + float64(r.IntN(50))*0x1p-52 }},
		{"float32's last bits", func(int) float64 { return pick(-1, 1) + r.Float64()*0x1p-22 }},
		{"huge", func(int) float64 { return r.Float64() * 1e140 }},
		{"squares underflow", func(int) float64 { return r.Float64() * 1e-161 }},
		{"subnormal", func(int) float64 { return float64(r.IntN(9)) * 5e-324 }},
		{"every size", func(int) float64 { return pick(-1, 1) * math.Pow(10, r.Float64()*300-160) }},
		{"rare outliers", func(int) float64 { return r.Float64() * math.Pow(1e100, float64(r.IntN(300)/299)) }},
	}
}

type namedValues struct {
	name  string
	value func(column int) float64
}

func pointsOf(t *testing.T, train rows.Block, labels []int, metric Metric) points {
	t.Helper()
	return must(newPoints(t.Context(), oneWorker, must(metric.embed(train)), labels, metric.norm()))
}

// exactFinders returns every search that claims to be exact.
func exactFinders(t *testing.T, train rows.Block, labels []int, cfg Config) map[string]finder {
	t.Helper()
	ctx, p := t.Context(), pointsOf(t, train, labels, cfg.Metric)
	cfg = must(cfg.resolve(train.Len()))
	cfg.Buckets, cfg.Probes, cfg.Splits = 40, math.MaxInt, 3
	everyBucket, scan, coarse := must(fitBuckets(ctx, p, cfg, new(Info))), scanOf(p), scanOf(p)
	if p.Norm == kernel.L2 { // even where it could tell no rows apart
		coarse.Screen.Grid = kernel.NewGrid(p.Data)
	}
	if err := errors.Join(scan.pack(ctx, oneWorker), coarse.pack(ctx, oneWorker)); err != nil {
		t.Fatal(err)
	}
	return map[string]finder{
		"tree": must(newTreeIndex(ctx, oneWorker, p, p.heads)), "scan": scan, "scan on a grid": coarse,
		"hash with every bucket": everyBucket, "hash with those in reach": everyBucket.exactly(),
		"baseline": must(fitBaseline(ctx, p.Data, labels, cfg)),
	}
}

func checkExact(t *testing.T, name string, train rows.Block, labels []int, queries rows.Block, cfg Config) {
	t.Helper()
	queries = must(cfg.Metric.embed(queries))
	want := bruteForce(must(cfg.Metric.embed(train)), labels, queries, cfg.K, cfg.Metric)
	for kind, finder := range exactFinders(t, train, labels, cfg) {
		got, err := findAll(t.Context(), engine.Local{}, finder, queries, cfg.K)
		if err != nil {
			t.Fatalf("%s, %s: %v", name, kind, err)
		}
		if !slices.Equal(got.Rows, want.Rows) || !slices.Equal(got.Distances, want.Distances) {
			t.Errorf("%s: %s differs from brute force", name, kind)
		}
	}
}

func TestEverySearchEqualsBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	kinds := hardValues(random)
	for _, kind := range kinds {
		for _, metric := range []Metric{Euclidean, Manhattan, Cosine} {
			for _, n := range []int{1, 2 + random.IntN(62), 65 + random.IntN(300), 1500} {
				cols, k := []int{1, 2, 3, 7, 18, 53}[random.IntN(6)], min(n, []int{1, 2, 5, 16, 17, 70}[random.IntN(6)])
				train, queries := filled(n, cols, kind.value), filled(10, cols, kind.value)
				strangers := filled(3, cols, kinds[random.IntN(len(kinds))].value)
				queries.Data = slices.Concat(queries.Data, train.Row(n/2), strangers.Data)
				name := fmt.Sprintf("%s, %s, %d by %d, k = %d", kind.name, metric, n, cols, k)
				checkExact(t, name, train, randomLabels(n, 3, random), queries, Config{K: k, Metric: metric})
			}
		}
	}
}

func TestAGridIsTakenOnlyWhereItTellsRowsApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	uniform := func(int) float64 { return random.Float64() }
	for outlier, want := range map[float64]bool{1: true, 1e6: false} {
		train, labels, queries := filled(2100, 33, uniform), randomLabels(2100, 3, random), filled(9, 33, uniform)
		train.Data[0], queries.Data[0] = outlier, 100
		p := pointsOf(t, train, labels, Euclidean)
		hash := must(fitBuckets(t.Context(), p, Config{Buckets: 6, Probes: 1}, new(Info)))
		if scan := scanOf(p); (scan.Screen.Grid != nil) != want || (hash.Screen.Grid != nil) != want {
			t.Errorf("with a value of %g the scan's grid is %v, and the hash's %v", outlier, scan.Screen.Grid, hash.Screen.Grid)
		}
		checkExact(t, fmt.Sprint("a value of ", outlier), train, labels, queries, Config{K: 5, Metric: Euclidean})
	}
}

func TestBucketsOutOfReachAreNotRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	for _, metric := range []Metric{Euclidean, Manhattan} {
		for _, cols := range []int{3, 300} {
			var group float64
			grouped := func(c int) float64 {
				if c == 0 {
					group = float64(10 * random.IntN(3))
				}
				return group + random.Float64()
			}
			train, queries, labels := filled(600, cols, grouped), filled(10, cols, grouped), randomLabels(600, 3, random)
			read := 0
			store := &faulty{damage: func(cells []kv.Cell) []kv.Cell { read++; return cells }}
			model := must(Fit(t.Context(), train.Matrix(), labels, Config{Method: Hash, Metric: metric, Buckets: 12, Probes: math.MaxInt, Store: store}))
			if must(model.Predict(t.Context(), queries.Slice(0, 1).Matrix(), local)); read > model.Info().Buckets/2 {
				t.Errorf("%s, %d columns: one query reads %d buckets of %d", metric, cols, read, model.Info().Buckets)
			}
			checkExact(t, fmt.Sprint(cols, " columns"), train, labels, queries, Config{K: 5, Metric: metric})
		}
	}
}
