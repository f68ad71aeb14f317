package peers

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/kmeans"
	"github.com/quarry/quarry/algos/rows"
)

func init() {
	var (
		faiss = Peer{Name: "faiss", Package: "faiss-cpu", Function: "kmeans.faiss_lloyd", Target: 1}
		mllib = Peer{Name: "Spark MLlib", Package: "pyspark", Function: "spark.mllib_lloyd", Target: 1}
		super = Peer{
			Name: "superkmeans", Package: "superkmeans", Function: "kmeans.superkmeans_lloyd", Target: 1, Agree: Within(0.15),
			Caveat: "superkmeans takes no starting centres, so it runs as many iterations from random rows of its own.",
		}
	)
	overlapping := func(n, cols, k int) Race { return lloydRace(generated(n, cols, 2*k, 0.2), k) }
	register(overlapping(1_000_000, 8, 16).against(faiss, mllib).aiming(4).onEveryPath())
	register(overlapping(500_000, 54, 64).against(faiss).aiming(3))
	register(overlapping(200_000, 128, 256).against(faiss, super).aiming(2))
	register(overlapping(10_000_000, 8, 16).tenfoldOf("kmeans-1000000x8"))
	register(overlapping(1_000, 5, 3).against(faiss))
	register(overlapping(2_000_000, 2, 2))
	register(overlapping(100_000, 13, 1_000).against(faiss).astray("At k = 1,000 rounding to float32 moves a few rows, and the run goes another way"))
	register(overlapping(20_000, 768, 100).against(faiss).astray("At 768 columns a cluster falls empty, and each library refills it in its own way").against(super))
	register(lloydRace(skewed(300_000, 21), 50))
	register(lloydRace(forest.minMaxScaled(), 7).onEveryPath())
	register(lloydRace(skin, 12))

	register(seededRace(generated(2_000, 10, 8, 0.1), 8))
	register(seededRace(generated(50_000, 31, 1_000, 0.1), 1_000))
	register(seededRace(generated(20_000, 768, 50, 0.3), 50))
	register(seededRace(forest.minMaxScaled(), 100))
	register(restartedRace(generated(2_000, 10, 8, 0.1), 8).against(Peer{Name: "scikit-learn", Package: "scikit-learn", Function: "kmeans.sklearn_restarted", Target: 1}))
	register(restartedRace(generated(20_000, 31, 200, 0.1), 200))
	register(restartedRace(generated(20_000, 768, 50, 0.3), 50))
}

// lloydIterations must equal ITERATIONS in python/kmeans.py.
const lloydIterations = 20

// lloydRace starts every entrant from the first k rows.
func lloydRace(s sample, k int) Race {
	return Race{
		Name:    "kmeans-" + s.name,
		Work:    fmt.Sprintf("%s, k = %d", s.text, k),
		Prepare: s.narrowed().saved(map[string]float64{"k": float64(k)}),
		Quarry: onRows(func(ctx context.Context, x *mat.Dense) (func() Answer, error) {
			first := rows.Of(x).Slice(0, k).Matrix()
			return fitKMeans(ctx, x, kmeans.Config{Init: first, MaxIterations: lloydIterations, Tolerance: kmeans.Exact})
		}),
		Peers: []Peer{
			{Name: "scikit-learn", Package: "scikit-learn", Function: "kmeans.sklearn_lloyd", Target: 1},
			{Name: "scikit-learn-intelex", Package: "scikit-learn-intelex", Function: "kmeans.intelex_lloyd", Target: 1},
		},
		Agree: Within(1e-4),
	}
}

// astray loosens the rule for a race in which the peers so far leave the path of exact Lloyd.
func (r Race) astray(why string) Race {
	for i := range r.Peers {
		r.Peers[i].Caveat, r.Peers[i].Agree = why+", so inertia agrees within 1%.", Within(0.01)
	}
	return r
}

// seededRace gives each entrant k and one start, which is the peers' default. Ours runs beside them.
func seededRace(s sample, k int) Race {
	byDefault := Peer{
		Name: tenStartsEntrant, Quarry: fromSeeds(kmeans.Config{K: k}),
		Agree: func(one, ten Answer) error { return noWorseInertia(ten, one) },
	}
	return Race{
		Name:    "seeded-" + s.name,
		Work:    fmt.Sprintf("%s, k = %d, one start", s.text, k),
		Prepare: s.narrowed().saved(map[string]float64{"k": float64(k)}),
		Quarry:  fromSeeds(kmeans.Config{K: k, Restarts: 1}),
		Peers: []Peer{
			{Name: "scikit-learn", Package: "scikit-learn", Function: "kmeans.sklearn_seeded", Target: 1},
			{Name: "scikit-learn-intelex", Package: "scikit-learn-intelex", Function: "kmeans.intelex_seeded", Target: 1},
			byDefault,
		},
		Agree: Within(0.25),
	}
}

// restartedRace gives each entrant k and ten starts, which is our default.
func restartedRace(s sample, k int) Race {
	return Race{
		Name:    "restarted-" + s.name,
		Work:    fmt.Sprintf("%s, k = %d, ten starts", s.text, k),
		Prepare: s.narrowed().saved(map[string]float64{"k": float64(k)}),
		Quarry:  fromSeeds(kmeans.Config{K: k}),
		Peers:   []Peer{{Name: "scikit-learn-intelex", Package: "scikit-learn-intelex", Function: "kmeans.intelex_restarted", Target: 1}},
		Agree:   noWorseInertia,
	}
}

func fromSeeds(cfg kmeans.Config) func(context.Context, string) (Entry, error) {
	return onRows(func(ctx context.Context, x *mat.Dense) (func() Answer, error) { return fitKMeans(ctx, x, cfg) })
}

func fitKMeans(ctx context.Context, x *mat.Dense, cfg kmeans.Config) (func() Answer, error) {
	result, err := kmeans.Fit(ctx, x, cfg)
	return func() Answer { return Answer{"inertia": result.Inertia, "iterations": float64(result.Iterations)} }, err
}

// noWorseInertia serves entrants that find their own starts, and so may end in
// different local optima.
func noWorseInertia(ours, theirs Answer) error {
	if ours["rows"] != theirs["rows"] || ours["k"] != theirs["k"] || !(ours["inertia"] <= 1.005*theirs["inertia"]) {
		return fmt.Errorf("its answer is %v, and ours %v", theirs, ours)
	}
	return nil
}
