package stream_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/dbscan"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/metrics"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/stream"
	"github.com/quarry/quarry/data/shapes"
)

type parameters = stream.Parameters

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func column(values ...float64) *mat.Dense       { return mat.NewDense(len(values), 1, values) }
func repeat(n int, values ...float64) []float64 { return slices.Repeat(values, n) }
func span(n int64) stream.Span                  { return stream.Span{Rows: n} }
func start(p parameters) *stream.Clusterer      { return must(stream.New(stream.Config{Parameters: p})) }
func ari(truth, labels []int) float64           { return must(metrics.NewContingency(truth, labels)).ARI() }
func fit(x mat.Matrix, p parameters) *stream.Result {
	return must(stream.Fit(context.Background(), x, stream.Config{Parameters: p}))
}

func story(events []stream.Event) (lines []string) {
	for _, e := range events {
		lines = append(lines, fmt.Sprint(e.ID, " ", e.Change, " ", e.Other))
	}
	return lines
}

func Example() {
	x := column(slices.Concat(repeat(50, 0), repeat(250, 100, 200), repeat(50, 300))...)
	cfg := stream.Config{Parameters: stream.Parameters{Eps: 1, MinPoints: 3, Window: stream.Span{Rows: 50}, Horizon: stream.Span{Rows: 100}}}
	result, _ := stream.Fit(context.Background(), x, cfg)
	for _, event := range result.Events {
		fmt.Println(event.ID, event.Change, "at", event.Center)
	}
	// Output:
	// 0 born at [0]
	// 1 born at [100]
	// 2 born at [200]
	// 0 died at [0]
	// 3 born at [300]
}

func TestMergeAndSplitKeepTheHeavierID(t *testing.T) {
	apart, bridged := repeat(4, 0, 2, 2), repeat(3, 0, 1, 2, 2)
	r := fit(column(slices.Concat(apart, bridged, apart)...), parameters{Eps: 1, MinPoints: 3, Window: span(12), Horizon: span(12)})
	if got, want := story(r.Events), []string{"0 born -1", "1 born -1", "0 merged 1", "2 split 1"}; !slices.Equal(got, want) {
		t.Errorf("events %q", got)
	}
}

func TestChainedMicroClustersAreOneCluster(t *testing.T) {
	r := fit(column(repeat(100, 0, 3, 1, 2)...), parameters{Eps: 1.2, MinPoints: 3, Window: span(40), PaneRows: 4})
	if len(r.Events) != 1 || slices.Contains(r.Labels, stream.Noise) {
		t.Errorf("events %q", story(r.Events))
	}
}

func TestAWindowIsDBSCANOnItsHorizon(t *testing.T) {
	x, _ := shapes.New(shapes.Config{Seed: 1}).Next(3000)
	r := fit(x, parameters{Eps: 0.15, MinPoints: 5, Window: span(300), Horizon: span(900)})
	for end := 300; end <= 3000; end += 300 {
		batch := must(dbscan.Fit(t.Context(), x.Slice(max(0, end-900), end, 0, 2), dbscan.Config{Eps: 0.15, MinPoints: 5}))
		if ari(batch.Labels[len(batch.Labels)-300:], r.Labels[end-300:end]) != 1 {
			t.Errorf("the window up to %d differs", end)
		}
	}
}

func TestGoodWithNoOptions(t *testing.T) {
	for _, cfg := range []shapes.Config{
		{}, {Scene: shapes.Moons}, {Scene: shapes.Rings}, {Scene: shapes.Moons, Columns: 8}, {Scene: shapes.Moons, Columns: 50}, {Columns: 50},
		{Scene: shapes.Blobs, Columns: 8}, {Scene: shapes.Blobs, Columns: 50},
	} {
		cfg.Seed = 1
		x, truth := shapes.New(cfg).Next(20_000)
		r, mean := fit(x, parameters{}), 0.0
		for i := 0; i < 20_000; i += 2000 {
			mean += ari(truth[i:i+2000], r.Labels[i:i+2000]) / 10
		}
		if mean < 0.95 || len(r.Clusters)+1 != len(slices.Compact(slices.Sorted(slices.Values(truth)))) {
			t.Errorf("%+v: mean ARI %.3f with events %q", cfg, mean, story(r.Events))
		}
	}
}

// Through the lens, the third cluster and the lone row would lie on the moons.
func TestALensKeepsApartWhatDiffersElsewhere(t *testing.T) {
	x, truth := shapes.New(shapes.Config{Scene: shapes.Moons, Columns: 40, Noise: shapes.None}).Next(6000)
	wide := mat.NewDense(6000, 41, nil)
	wide.Copy(x)
	for i := 3000; i < 6000; i++ {
		if truth[i] == 0 && i%2 == 0 {
			truth[i] = 2
			wide.Set(i, 40, 3)
		}
	}
	wide.Set(5501, 40, -3)
	c := start(parameters{})
	must(c.Add(t.Context(), wide.Slice(0, 5000, 0, 41), nil))
	c = must(stream.Restore(must(c.MarshalBinary()), engine.Options{}))
	last := must(c.Add(t.Context(), wide.Slice(5000, 6000, 0, 41), nil))[0].Labels
	if score := ari(truth[5000:], last); score < 0.95 || last[501] != stream.Noise {
		t.Errorf("the ARI is %.3f, and the lone row's label %d", score, last[501])
	}
}

func TestALargeWindowKeepsNearBlobsApart(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under the race detector")
	}
	x, _ := shapes.New(shapes.Config{Scene: shapes.Blobs, Columns: 8, Drift: shapes.None}).Next(40_000)
	if r := fit(x, parameters{Window: span(40_000)}); len(r.Clusters) != 10 {
		t.Errorf("eps %g gives %d clusters", r.Eps, len(r.Clusters))
	}
}

func TestFollowsAChangeOfScale(t *testing.T) {
	for _, factor := range []float64{0, 0.01, 100} {
		x, truth := shapes.New(shapes.Config{Scene: shapes.Moons}).Next(20_000)
		first := x.Slice(0, 4000, 0, 2).(*mat.Dense)
		first.Scale(factor, first)
		if score := ari(truth[16_000:], fit(x, parameters{}).Labels[16_000:]); score < 0.95 {
			t.Errorf("after a start at %g times the scale the ARI is %.3f", factor, score)
		}
	}
}

func TestSameOnAnyWorkersCutsAndRestarts(t *testing.T) {
	x, _ := shapes.New(shapes.Config{Columns: 3}).Next(6000)
	for _, p := range []parameters{{}, {Paper: true, Window: span(500)}, {Eps: 0.3, Window: span(150), Horizon: span(3000), PaneRows: 200}} {
		want, c, random := fit(x, p), start(p), rand.New(rand.NewPCG(1, 0))
		var got stream.Result
		for from, to := 0, 0; from < 6000; from = to {
			to = min(6000, from+1+random.IntN(900))
			for _, w := range must(c.Add(t.Context(), x.Slice(from, to, 0, 3), nil)) {
				got.Labels, got.Events = append(got.Labels, w.Labels...), append(got.Events, w.Events...)
			}
			c = must(stream.Restore(must(c.MarshalBinary()), engine.Options{Workers: 1 + random.IntN(4)}))
		}
		if got.Model, got.Clusters = c.Model(), c.Status().Clusters; !reflect.DeepEqual(&got, want) {
			t.Errorf("%+v: the results differ", p)
		}
	}
}

func TestSummariesKeepTheClusters(t *testing.T) {
	for _, cfg := range []shapes.Config{{Scene: shapes.Rings, Drift: shapes.None}, {Scene: shapes.Blobs, Columns: 50}} {
		x, truth := shapes.New(cfg).Next(16_000)
		c := start(parameters{Eps: map[int]float64{0: 0.08, 50: 0.6}[cfg.Columns], Window: span(2000), Horizon: span(8000), PaneRows: 400})
		last := must(c.Add(t.Context(), x, nil))[7]
		var weight float64
		for _, live := range c.Status().Clusters {
			weight += live.Weight
		}
		if score := ari(truth[14_000:], last.Labels); score < 0.95 || math.Abs(weight/8000-0.95) > 0.02 {
			t.Errorf("%+v: ARI %.3f, and the clusters weigh %g", cfg, score, weight)
		}
	}
}

// Every pair of rows is a new cluster, or every row has the same time.
func TestStateIsBounded(t *testing.T) {
	for _, p := range []parameters{
		{Eps: 1, MinPoints: 2, Window: span(1000), Horizon: span(1e9), PaneRows: 100},
		{Eps: 1, MinPoints: 2, Window: span(1000)},
		{Eps: 1, MinPoints: 3, Window: stream.Span{Time: time.Hour}},
	} {
		c, x, times, sizes := start(p), mat.NewDense(1<<17, 1, nil), make([]time.Time, 1<<17), []int{}
		for round := range 4 {
			x.Apply(func(i, _ int, _ float64) float64 { return float64((round<<17+i)/2*10) + 0.1 }, x)
			must(c.Add(t.Context(), x, times))
			sizes = append(sizes, len(must(c.MarshalBinary())))
		}
		if sizes[3] > sizes[1]*3/2 {
			t.Errorf("%+v: sizes %v", p, sizes)
		}
	}
}

func TestQueryAgreesWithTheLabels(t *testing.T) {
	x, _ := shapes.New(shapes.Config{}).Next(20_000)
	c, labels := start(parameters{Eps: 0.5, Window: span(100)}), []int{}
	for _, w := range must(c.Add(t.Context(), x, nil)) {
		labels = append(labels, w.Labels...)
	}
	for _, last := range []int64{1, 100, 1234, 7777, 20_000} {
		h, counts := must(c.Query(span(last))), map[int]float64{}
		if h.Points < float64(last) || h.Points > float64(last+100)*9/8 {
			t.Fatalf("the last %d rows are answered with %g", last, h.Points)
		}
		for _, label := range labels[20_000-int(h.Points):] {
			counts[label]++
		}
		got := map[int]float64{stream.Noise: h.Noise}
		for _, cluster := range h.Clusters {
			got[cluster.ID] = cluster.Weight
		}
		if !reflect.DeepEqual(got, counts) {
			t.Errorf("the last %d rows: %v, want %v", last, got, counts)
		}
	}
}

func TestTimeRules(t *testing.T) {
	for name, c := range map[string]struct {
		seconds []float64
		windows []int
		late    int64
		events  int
	}{
		"in order":        {[]float64{-1, 0, 9, 10, 35}, []int{1, 2, 1, 1}, 0, 1},
		"late":            {[]float64{0, 10, 3, 11, 20}, []int{1, 3, 1}, 1, 1},
		"one wild time":   {[]float64{0, 9e9, 1, 10}, []int{3, 1}, 1, 1},
		"a long pause":    {[]float64{0, 1, 500, 501, 510}, []int{2, 2, 1}, 0, 3},
		"a wild first":    {slices.Concat([]float64{9e9}, repeat(150, 0), []float64{10, 20}), []int{151, 1, 1}, 100, 1},
		"sparse all over": {[]float64{0, 100, 200, 300}, []int{1, 1, 1, 1}, 0, 7},
	} {
		var times []time.Time
		for _, s := range c.seconds {
			times = append(times, time.Unix(int64(s), 0))
		}
		clusterer := start(parameters{Eps: 1, MinPoints: 1, Window: stream.Span{Time: 10 * time.Second}})
		windows, events := []int{}, 0
		closed := must(clusterer.Add(t.Context(), mat.NewDense(len(times), 1, nil), times))
		for _, w := range append(closed, must(clusterer.Flush(t.Context()))...) {
			windows, events = append(windows, len(w.Labels)), events+len(w.Events)
		}
		if late := clusterer.Status().Late; !slices.Equal(windows, c.windows) || late != c.late || events != c.events {
			t.Errorf("%s: windows %v, %d late, %d events", name, windows, late, events)
		}
	}
}

func TestRefusalsLeaveItUsable(t *testing.T) {
	c := start(parameters{})
	must(c.Add(t.Context(), column(1, 1), nil))
	for _, x := range []mat.Matrix{column(math.NaN()), mat.NewDense(1, 2, nil), rows.Block{}.Matrix()} {
		if _, err := c.Add(t.Context(), x, nil); err == nil {
			t.Errorf("%v is accepted", x)
		}
	}
	if closed := must(c.Flush(t.Context())); len(closed[0].Labels) != 2 {
		t.Errorf("labels %v", closed[0].Labels)
	}
}

func BenchmarkFit(b *testing.B) {
	for _, cfg := range []shapes.Config{{Columns: 2}, {Scene: shapes.Blobs, Columns: 8, Noise: shapes.None}, {Scene: shapes.Blobs, Columns: 50}} {
		x, _ := shapes.New(cfg).Next(200_000)
		b.Run(fmt.Sprint(cfg.Columns), func(b *testing.B) {
			for b.Loop() {
				fit(x, parameters{})
			}
			b.ReportMetric(200_000*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}

func TestCallerMayReuseItsRows(t *testing.T) {
	x, _ := shapes.New(shapes.Config{Seed: 1}).Next(4000)
	for _, p := range []parameters{{Window: span(100)}, {Window: span(70), Horizon: span(250)}, {Window: span(20), Horizon: span(500)}} {
		c, reused := start(p), mat.NewDense(1000, 2, nil)
		var labels []int
		for from := 0; from < 4000; from += 1000 {
			reused.Copy(x.Slice(from, from+1000, 0, 2))
			for _, w := range must(c.Add(t.Context(), reused, nil)) {
				labels = append(labels, w.Labels...)
			}
		}
		if want := fit(x, p).Labels; !slices.Equal(labels, want[:len(labels)]) {
			t.Errorf("%+v gives other labels", p)
		}
	}
}

func FuzzParseSpan(f *testing.F) {
	for _, text := range []string{"500", "90s", "1.5d", "-1", "1e400d"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := stream.ParseSpan(text); err == nil && (s.Rows < 0 || s.Time < 0 || (s.Rows > 0) == (s.Time > 0)) {
			t.Errorf("%q is %+v", text, s)
		}
	})
}
