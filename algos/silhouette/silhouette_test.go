package silhouette

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func Example() {
	x := mat.NewDense(4, 1, []float64{0, 1, 10, 11})
	result, err := Score(context.Background(), x, []int{0, 0, 1, 1}, Config{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f on %d rows\n", result.Mean, result.Rows)
	// Output: 0.899749 on 4 rows
}

// groups returns rows that lie around 3*label on every axis.
func groups(labels []int, cols int, random *rand.Rand) *mat.Dense {
	x := mat.NewDense(len(labels), cols, nil)
	x.Apply(func(i, _ int, _ float64) float64 { return float64(3*labels[i]) + random.NormFloat64() }, x)
	return x
}

func score(t testing.TB, x mat.Matrix, labels []int, cfg Config) Result {
	t.Helper()
	result, err := Score(t.Context(), x, labels, cfg)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func byDefinition(x *mat.Dense, labels []int, weights []float64) float64 {
	var total, mass float64
	for i, own := range labels {
		if own < 0 {
			continue
		}
		mass += weights[i]
		sums, sizes := map[int]float64{}, map[int]float64{}
		for j, label := range labels {
			if j != i && label >= 0 {
				sums[label] += weights[j] * floats.Distance(x.RawRowView(i), x.RawRowView(j), 2)
				sizes[label] += weights[j]
			}
		}
		a, b := sums[own]/sizes[own], math.Inf(1)
		for label := range sums {
			if label != own {
				b = min(b, sums[label]/sizes[label])
			}
		}
		if sizes[own] > 0 {
			total += weights[i] * (b - a) / max(a, b)
		}
	}
	return total / mass
}

func TestEqualsTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for trial := range 16 {
		labels, weights := []int{2000, 0}, []float64{1, 1} // one row is alone in its cluster
		for range random.IntN(200 + trial%4*800) {
			labels = append(labels, random.IntN(2+trial)-1)
			weights = append(weights, 1+float64(trial%2)*random.Float64())
		}
		x := groups(labels, 1+trial%9, random)
		got, want := score(t, x, labels, Config{Weights: weights}), byDefinition(x, labels, weights)
		if math.Abs(got.Mean-want) > 1e-12 || got.Sampled {
			t.Errorf("trial %d: got %+v, want %v", trial, got, want)
		}
	}
}

func TestSampleKeepsSmallClustersAndTheirShare(t *testing.T) {
	labels := make([]int, 8000)
	for i := range labels {
		labels[i] = i % 2
	}
	labels[17], labels[4000], labels[7999] = 40, 40, 40
	x := groups(labels, 2, rand.New(rand.NewPCG(2, 0)))
	exact := score(t, x, labels, Config{SampleRows: All})
	for seed := range uint64(10) {
		got := score(t, x, labels, Config{SampleRows: 500, Seed: seed})
		if !got.Sampled || got.Rows > 510 || math.Abs(got.Mean-exact.Mean) > 0.03 || math.Abs(got.Clusters[40]-exact.Clusters[40]) > 0.001 {
			t.Errorf("seed %d: got %+v, want about %+v", seed, got, exact)
		}
	}
}

func TestLargeDataIsSampledByDefault(t *testing.T) {
	labels := make([]int, 200_000)
	for i := range labels {
		labels[i] = i % 2
	}
	if got := score(t, groups(labels, 1, rand.New(rand.NewPCG(3, 0))), labels, Config{}); !got.Sampled || got.Rows != DefaultSampleRows {
		t.Errorf("got %+v", got)
	}
}

func TestScorerEqualsScore(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	labels, weights := make([]int, 700), make([]float64, 700)
	for i := range labels {
		labels[i], weights[i] = i%3, float64(random.IntN(5))
	}
	x := groups(labels, keptCols, random)
	for _, cfg := range []Config{{}, {SampleRows: 150, Weights: weights}} {
		scorer, err := NewScorer(x, cfg)
		if err != nil {
			t.Fatal(err)
		}
		for _, k := range []int{2, 3, 9, 200, 2, 40} {
			for i := range labels {
				labels[i] = random.IntN(k+1) - 1
			}
			got, err := scorer.Score(t.Context(), labels)
			if want := score(t, x, labels, cfg); err != nil || math.Abs(got.Mean-want.Mean) > 1e-12 || got.Rows != want.Rows {
				t.Errorf("k = %d: got %v on %d rows (%v), want %v on %d", k, got.Mean, got.Rows, err, want.Mean, want.Rows)
			}
		}
	}
}

func TestOneClusterIsUndefined(t *testing.T) {
	x := mat.NewDense(3, 1, []float64{7, 7, 7})
	for _, labels := range [][]int{{0, 0, 0}, {0, -1, 0}, {-1, -1, -1}} {
		if _, err := Score(t.Context(), x, labels, Config{}); !errors.Is(err, ErrUndefined) {
			t.Errorf("labels %v: got %v", labels, err)
		}
	}
}

func BenchmarkExact(b *testing.B) {
	labels := make([]int, 20_000)
	for i := range labels {
		labels[i] = i % 16
	}
	x := groups(labels, 8, rand.New(rand.NewPCG(1, 0)))
	for b.Loop() {
		score(b, x, labels, Config{})
	}
}
