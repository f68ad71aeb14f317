package knn

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/engine/enginetest"
	"github.com/quarry/quarry/algos/internal/reference"
	"github.com/quarry/quarry/algos/kv"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/simhash"
)

func Example() {
	ctx := context.Background()
	model, err := Fit(ctx, mat.NewDense(4, 2, []float64{0, 0, 0, 1, 3, 4, 9, 9}), []int{7, 7, 8, 8}, Config{K: 3})
	if err != nil {
		log.Fatal(err)
	}
	query := mat.NewDense(1, 2, []float64{0, 0})
	fmt.Println(model.Predict(ctx, query, engine.Options{}))
	if neighbors, err := model.Neighbors(ctx, query, engine.Options{}); err == nil {
		fmt.Println(neighbors.Of(0))
	}
	// Output:
	// [7] <nil>
	// [0 1 2] [0 1 5]
}

// Hash turns to exact search where that is as quick, unless its probes are given.
func ExampleModel_Recall() {
	ctx := context.Background()
	x := mat.NewDense(6, 1, []float64{0, 1, 2, 10, 11, 12})
	for _, cfg := range []Config{{K: 2, Method: Hash}, {K: 2, Method: Hash, Buckets: 2, Probes: 1}} {
		model, err := Fit(ctx, x, nil, cfg)
		if err != nil {
			log.Fatal(err)
		}
		recall, err := model.Recall(ctx, mat.NewDense(1, 1, []float64{5.9}), engine.Options{})
		fmt.Println(model.Info().Exact, recall.Share, err)
	}
	// Output:
	// true 1 <nil>
	// false 0.5 <nil>
}

var local engine.Options

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func column(values ...float64) *mat.Dense { return mat.NewDense(len(values), 1, values) }

func TestAgainstScikitLearn(t *testing.T) {
	queries := rows.Of(reference.Matrix(t, "test")).Slice(0, 8).Matrix()
	for _, metric := range []Metric{Euclidean, Manhattan, Cosine} {
		found := must(must(Fit(t.Context(), reference.Matrix(t, "train"), nil, Config{Metric: metric})).Neighbors(t.Context(), queries, local))
		reference.Expect(t, string(metric)+" rows", 0, found.Rows...)
		reference.Expect(t, string(metric)+" distances", 1e-12, found.Distances...)
	}
}

func TestTies(t *testing.T) {
	for name, c := range map[string]struct {
		x       []float64
		labels  []int
		k, want int
	}{
		"a tied vote goes to the nearer, if higher": {[]float64{-1, 2}, []int{2, 1}, 2, 2},
		"a tied vote goes to the nearer, if lower":  {[]float64{-1, 2}, []int{1, 2}, 2, 1},
		"but only among the leaders":                {[]float64{1, 2, 3, 4, 5}, []int{0, 2, 1, 1, 2}, 5, 2},
		"equal distances go by coordinates":         {[]float64{-1, 1}, []int{2, 1}, 1, 2},
		"equal coordinates go by label":             {[]float64{1, 1, 1}, []int{2, 1, 3}, 1, 1},
	} {
		for _, method := range []Method{Exact, Hash, MapReduce, Spark} {
			for range 2 {
				model := must(Fit(t.Context(), column(c.x...), c.labels, Config{K: c.k, Method: method}))
				if got := must(model.Predict(t.Context(), column(0), local)); got[0] != c.want {
					t.Errorf("%s: %s gives %d for %v", name, method, got[0], c.x)
				}
				slices.Reverse(c.x)
				slices.Reverse(c.labels)
			}
		}
	}
}

func TestRowOrderAndRepeatedQueriesChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	lattice := func(int) float64 { return float64(random.IntN(6)) }
	train, queries, labels := filled(700, 3, lattice), filled(900, 3, lattice), randomLabels(700, 4, random)
	model := must(Fit(t.Context(), train.Matrix(), labels, Config{}))
	found, want := must(model.Neighbors(t.Context(), queries.Matrix(), local)), bruteForce(train, labels, queries, 5, Euclidean)
	if !slices.EqualFunc(found.Rows, want.Rows, func(a int, b int32) bool { return a == int(b) }) {
		t.Error("repeated queries differ from brute force")
	}
	order, shuffled := random.Perm(700), make([]int, 700)
	for at, i := range order {
		shuffled[at] = labels[i]
	}
	other := must(Fit(t.Context(), train.Pick(order).Matrix(), shuffled, Config{Method: Spark}))
	if !slices.Equal(must(model.Predict(t.Context(), queries.Matrix(), local)), must(other.Predict(t.Context(), queries.Matrix(), local))) {
		t.Error("the order of the rows changes the labels")
	}
}

// Equal rows are indexed once, so no search can take time in proportion to them.
func TestManyEqualRows(t *testing.T) {
	x, labels := mat.NewDense(50_001, 2, nil), make([]int, 50_001)
	x.Set(77, 0, 1)
	labels[77] = 1
	if heads := pointsOf(t, rows.Of(x), labels, Euclidean).heads; len(heads) != 2 {
		t.Fatalf("%d rows are indexed", len(heads))
	}
	for _, method := range []Method{Exact, Hash} {
		if got := must(must(Fit(t.Context(), x, labels, Config{K: 1, Method: method})).Predict(t.Context(), x, local)); !slices.Equal(got, labels) {
			t.Errorf("%s mislabels its own rows", method)
		}
	}
}

func TestCosineOfZeroRows(t *testing.T) {
	model := must(Fit(t.Context(), mat.NewDense(3, 2, []float64{0, 0, -3, 0, 1e-200, 0}), nil, Config{Metric: Cosine}))
	if got := must(model.Neighbors(t.Context(), mat.NewDense(2, 2, []float64{5, 0, 0, 0}), local)); fmt.Sprint(got.Rows, got.Distances) != "[2 0 1 0 1 2] [0 1 2 0 1 1]" {
		t.Errorf("got %v", got)
	}
}

func TestExactChoosesItsIndexFromTheData(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for cols, tree := range map[int]bool{3: true, 40: false} {
		model := must(Fit(t.Context(), filled(5000, cols, func(int) float64 { return random.Float64() }).Matrix(), nil, Config{}))
		queries := filled(5, cols, func(int) float64 { return random.Float64() }).Matrix()
		here, there := must(model.Neighbors(t.Context(), queries, local)), must(model.Neighbors(t.Context(), queries, engine.Options{Engine: enginetest.Remote{}}))
		if model.Info().Tree != tree || !slices.Equal(here.Rows, there.Rows) {
			t.Errorf("%d columns: %+v finds %v, and remotely %v", cols, model.Info(), here.Rows, there.Rows)
		}
	}
}

func TestHashFallsBackUntilItHasK(t *testing.T) {
	model := must(Fit(t.Context(), column(0, 10, 20), nil, Config{Method: Hash, K: 3, Buckets: 3, Probes: 1}))
	if got := must(model.Neighbors(t.Context(), column(1000), local)); !slices.Equal(got.Rows, []int{2, 1, 0}) || got.Fallbacks != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestHashIsExactWhereThatIsAsQuickWithOrWithoutAStore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	uniform := func(int) float64 { return random.Float64() }
	for _, c := range []struct {
		n, cols int
		exact   bool
	}{{900, 100, true}, {20_000, 3, true}, {9000, 40, false}} {
		train, queries := filled(c.n, c.cols, uniform).Matrix(), filled(200, c.cols, uniform).Matrix()
		neighbors := func(cfg Config) (*Neighbors, Info) {
			model := must(Fit(t.Context(), train, nil, cfg))
			return must(model.Neighbors(t.Context(), queries, engine.Options{Engine: enginetest.Remote{}})), model.Info()
		}
		truth, _ := neighbors(Config{})
		embedded, info := neighbors(Config{Method: Hash})
		stored, storeInfo := neighbors(Config{Method: Hash, Store: new(kv.Memory)})
		if info.Exact != c.exact || (info.Buckets == 0) != c.exact || storeInfo.Exact != c.exact || storeInfo.Buckets == 0 {
			t.Errorf("%d by %d: %+v, and with a store %+v", c.n, c.cols, info, storeInfo)
		}
		if !reflect.DeepEqual(embedded, stored) || reflect.DeepEqual(embedded, truth) != c.exact {
			t.Errorf("%d by %d: the store changes the answer, or hash is exact where it should not be, or the reverse", c.n, c.cols)
		}
	}
}

func TestTheFirstBadValueIsNamed(t *testing.T) {
	good, bad := mat.NewDense(2, 9, nil), mat.NewDense(50_000, 9, nil)
	bad.Set(20_000, 3, math.NaN())
	bad.Set(40_000, 0, math.Inf(1))
	for _, cfg := range []Config{{}, {Metric: Cosine}, {Method: Hash}, {Method: Paper}, {Method: Spark}} {
		_, errFit := Fit(t.Context(), bad, make([]int, 50_000), cfg)
		_, errPredict := must(Fit(t.Context(), good, []int{1, 2}, cfg)).Predict(t.Context(), bad, local)
		for _, err := range []error{errFit, errPredict} {
			if err == nil || !strings.HasPrefix(err.Error(), "row 20001, column 4 is NaN") {
				t.Errorf("%+v gives %v", cfg, err)
			}
		}
	}
}

func TestHashTunesAndReportsItsRecall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	uniform := func(int) float64 { return random.Float64() }
	train, queries := filled(12_000, 16, uniform).Matrix(), filled(1000, 16, uniform).Matrix()
	truth := must(must(Fit(t.Context(), train, nil, Config{})).Neighbors(t.Context(), queries, local))
	for _, target := range []float64{0.8, 0.95} {
		model := must(Fit(t.Context(), train, nil, Config{Method: Hash, TargetRecall: target}))
		found, hits := must(model.Neighbors(t.Context(), queries, local)), 0.0
		for at, row := range found.Rows {
			if want, _ := truth.Of(at / 5); slices.Contains(want, row) {
				hits++
			}
		}
		recall, reported, info := hits/5000, must(model.Recall(t.Context(), queries, local)).Share, model.Info()
		if recall < target-0.04 || recall > target+0.08 || max(reported-recall, recall-reported) > 0.04 || info.Probes > info.Buckets/2 {
			t.Errorf("for a target of %g the recall is %g, reported as %g, with %+v", target, recall, reported, info)
		}
	}
}

func TestPaperVotesWithEveryLabelUnderTheKey(t *testing.T) {
	// Key 0001 has 1,500 votes for 4 and then, newest, 1,499 for 6. Key 0010 is tied.
	x := slices.Concat(slices.Repeat([]float64{1}, 2999), []float64{2, 2}, slices.Repeat([]float64{3}, 9))
	labels := slices.Concat(slices.Repeat([]int{4}, 1500), slices.Repeat([]int{6}, 1499), []int{9, -8}, slices.Repeat([]int{6}, 9))
	store := new(kv.Memory)
	cfg := Config{Method: Paper, SimHash: simhash.Config{Bits: 4, Reading: simhash.Binary}, Store: store}
	cfg.Engine = enginetest.Remote{} // runs each task twice
	model := must(Fit(t.Context(), column(x...), labels, cfg))
	got := must(model.Classify(t.Context(), column(1, 2, 7, 7), local))
	if !slices.Equal(got.Labels, []int{4, -8, 6, 6}) || got.Fallbacks != 2 {
		t.Errorf("got %+v", got)
	}
	if votes := len(must(store.Get(t.Context(), []string{model.Info().KeyPrefix + "0001"}))[0]); votes != 2999 {
		t.Errorf("the store holds %d votes", votes)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, cfg := range map[string]Config{
		"k is 4, but there are only 3": {K: 4}, "k is -1": {K: -1}, "nearby": {Method: "nearby"}, "taxi": {Metric: "taxi"},
		"recall": {TargetRecall: 2}, "probes": {Probes: -1}, "99": {Method: Paper, SimHash: simhash.Config{Bits: 99}},
	} {
		if _, err := Fit(t.Context(), column(1, 2, 3), []int{1, 2, 3}, cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v", cfg, err)
		}
	}
}

func TestManyQueriesAreRegroupedAndAnsweredInTheirOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	lattice := func(int) float64 { return float64(random.IntN(300)) }
	train, queries, labels := filled(5000, 2, lattice), filled(2*groupedRows, 2, lattice), randomLabels(5000, 3, random)
	model := must(Fit(t.Context(), train.Matrix(), labels, Config{}))
	if _, order := model.plan(queries, nil); slices.IsSorted(order) {
		t.Fatal("the queries are not regrouped")
	}
	found := must(model.Neighbors(t.Context(), queries.Matrix(), local))
	for i := 0; i < queries.Len(); i += 701 {
		got, _ := found.Of(i)
		if want := bruteForce(train, labels, queries.Slice(i, i+1), 5, Euclidean).Rows; fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("query %d finds %v, want %v", i, got, want)
		}
	}
}
