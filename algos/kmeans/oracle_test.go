package kmeans

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// blobs returns n rows around k centres in the unit cube; row i is in blob i%k.
func blobs(n, cols, k int, deviation float64, seed uint64) rows.Block {
	random := rand.New(rand.NewPCG(seed, 1))
	b := rows.Block{Cols: cols, Data: make([]float64, n*cols)}
	centers := make([]float64, k*cols)
	for i := range centers {
		centers[i] = random.Float64()
	}
	for i := range b.Data {
		b.Data[i] = centers[i%len(centers)] + deviation*random.NormFloat64()
	}
	return b
}

func plainLabels(data, centers rows.Block) []int {
	labels, squared := make([]int, data.Len()), make([]float64, centers.Len())
	for i := range labels {
		for j := range squared {
			squared[j] = kernel.SquaredDistance(data.Row(i), centers.Row(j))
		}
		labels[i] = floats.MinIdx(squared)
	}
	return labels
}

// plainMeans sums in the order that the package states. It is false if a cluster is empty.
func plainMeans(data rows.Block, labels []int, k, partitionRows int) (rows.Block, bool) {
	width := data.Cols + 1
	total := make([]float64, k*width)
	for first := 0; first < data.Len(); first += partitionRows {
		part := make([]big.Float, k*width)
		for i := first; i < min(first+partitionRows, data.Len()); i++ {
			for c, v := range append(slices.Clone(data.Row(i)), 1) {
				sum := part[labels[i]*width+c].SetPrec(1000)
				sum.Add(sum, big.NewFloat(data.Weight(i)*v))
			}
		}
		for i := range part {
			rounded, _ := part[i].Float64()
			total[i] += rounded
		}
	}
	centers := rows.Block{Cols: data.Cols}
	for sums := range slices.Chunk(total, width) {
		for _, sum := range sums[:data.Cols] {
			centers.Data = append(centers.Data, sum/sums[data.Cols])
		}
	}
	return centers, !floats.HasNaN(centers.Data)
}

func TestPrunedLloydEqualsPlainLloyd(t *testing.T) {
	random, compared := rand.New(rand.NewPCG(1, 0)), 0
	for trial := range 60 {
		k, partitionRows, iterations := 1+random.IntN(12), 1+random.IntN(1500), 1+random.IntN(25)
		data := blobs(100+random.IntN(1500), 1+random.IntN(10), 1+random.IntN(20), 0.2, uint64(trial))
		for i, v := range data.Data {
			data.Data[i] = []float64{v, math.Round(4 * v), v + 1e9, math.Exp(12 * v), v * 1e-3}[trial%5]
		}
		if trial%3 == 0 {
			for range data.Len() {
				data.Weights = append(data.Weights, float64(random.IntN(4))/3)
			}
		}
		init := data.Slice(0, k)
		want, filled := init, true
		for i := 0; i <= iterations && filled; i++ {
			var next rows.Block
			if next, filled = plainMeans(data, plainLabels(data, want), k, partitionRows); i < iterations {
				want = next
			}
		}
		if !filled {
			continue
		}
		compared++
		got := fit(t, data, Config{
			Init: init.Matrix(), Weights: data.Weights, PartitionRows: partitionRows, MaxIterations: iterations, Tolerance: Exact,
		})
		if !slices.Equal(rows.Of(got.Centers).Data, want.Data) || !slices.Equal(got.Labels, plainLabels(data, want)) {
			t.Fatalf("trial %d: got centres %v, want %v", trial, rows.Of(got.Centers).Data, want.Data)
		}
	}
	if compared < 40 {
		t.Errorf("only %d trials had no empty cluster", compared)
	}
}

func TestPruningSkipsMostRowsOnceCentresSettle(t *testing.T) {
	data := blobs(4000, 8, 10, 0.1, 1)
	run := newLloyd(engine.Local{}, data.Split(4000), opening{Centers: data.Slice(0, 10), Warm: true}, true)
	end, err := run.iterate(t.Context(), data.Slice(0, 10), stopRule{MaxIterations: 3})
	if err != nil {
		t.Fatal(err)
	}
	states, err := engine.Collect(t.Context(), run.engine, run.states)
	if err != nil {
		t.Fatal(err)
	}
	if due, next := states[0].due(new([batchRows]int32), 0, run.next(end.Centers).Erosion); next < 4000 || len(due) > 400 {
		t.Errorf("%d of the first %d rows are due", len(due), next)
	}
}

func TestTransitionFollowsItsFormulas(t *testing.T) {
	const k, steps = 4, 6
	data := blobs(150, 3, 5, 0.2, 2)
	for _, params := range []Transition{{}, {DepositOnAll: true}, {Alpha: 0.5, Beta: 3, Rho: 0.4, Q: 0.01}} {
		params.MaxIterations, params.Tolerance = steps, 1e-300
		j, err := newJob(data, Config{K: k, PartitionRows: 70, Transition: params})
		if err != nil {
			t.Fatal(err)
		}
		got, taken, err := j.transition(t.Context(), data.Slice(0, k))
		if err != nil {
			t.Fatal(err)
		}

		p, want := params.resolved(), data.Slice(0, k)
		sigma, labels := slices.Repeat([]float64{1}, data.Len()*k), make([]int, data.Len())
		for range taken {
			for i := range labels {
				d, chance := make([]float64, k), make([]float64, k)
				for c := range k {
					d[c] = max(floats.Distance(data.Row(i), want.Row(c), 2), 1e-12)
					chance[c] = math.Pow(sigma[i*k+c], p.Alpha) * math.Pow(1/d[c], p.Beta)
				}
				labels[i] = floats.MaxIdx(chance)
				for c := range k {
					if sigma[i*k+c] *= 1 - p.Rho; p.DepositOnAll || c == labels[i] {
						sigma[i*k+c] += p.Q / d[c]
					}
				}
			}
			want, _ = plainMeans(data, labels, k, 70)
		}
		if taken < 3 || !floats.EqualApprox(got.Data, want.Data, 1e-12) {
			t.Errorf("%+v, %d steps: got %v, want %v", params, taken, got.Data, want.Data)
		}
	}
}

func TestWardEqualsTheCubicAlgorithm(t *testing.T) {
	data := blobs(90, 3, 4, 0.15, 3)
	data.Weights = blobs(90, 1, 90, 0, 4).Data
	merges, err := wardMerges(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	centers, weights := rows.Block{Cols: 3, Data: slices.Clone(data.Data)}, slices.Clone(data.Weights)
	for step, got := range merges {
		want := merge{cost: math.Inf(1)}
		for b, wb := range weights {
			for a, wa := range weights[:b] {
				if cost := wa * wb / (wa + wb) * kernel.SquaredDistance(centers.Row(a), centers.Row(b)); wa*wb > 0 && cost < want.cost {
					want = merge{a, b, cost}
				}
			}
		}
		if got.kept != want.kept || got.absorbed != want.absorbed || math.Abs(got.cost-want.cost) > 1e-12 {
			t.Fatalf("merge %d: got %+v, want %+v", step, got, want)
		}
		wa, wb := weights[want.kept], weights[want.absorbed]
		floats.Scale(wa/(wa+wb), centers.Row(want.kept))
		floats.AddScaled(centers.Row(want.kept), wb/(wa+wb), centers.Row(want.absorbed))
		weights[want.kept], weights[want.absorbed] = wa+wb, 0
	}
}
