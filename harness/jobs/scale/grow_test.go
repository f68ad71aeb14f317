package scale

import (
	"math"
	"testing"
	"time"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/harness/sim"
)

// grownBy100 returns the work on 400 units of rows, from traces on 1, 2 and 4.
func grownBy100(trace func(n int64) []sim.Stage) work {
	return probes{traced(trace(1)...), traced(trace(2)...), traced(trace(4)...)}.grown(100)
}

func TestEachStageGrowsInItsOwnWay(t *testing.T) {
	broadcasting := func(bytes int64, stage sim.Stage) sim.Stage {
		stage.Broadcast = bytes
		return stage
	}
	lasting := func(seconds float64) time.Duration { return time.Duration(seconds * 1e9) }
	w := grownBy100(func(n int64) []sim.Stage {
		f := float64(n)
		return []sim.Stage{
			after(lasting(2+f), alike("linear", int(n), sim.Task{Compute: s, Carried: 1e6, Out: 10})),
			after(s, broadcasting(1e3, alike("fixed", 3, sim.Task{Compute: lasting(1 + f/10), Carried: 8}))),
			broadcasting(n*1e6, alike("quadratic", int(n), sim.Task{Compute: lasting(f), Carried: 1e6})),
			broadcasting(n*1e6, alike("between", 1, sim.Task{Compute: lasting(math.Pow(f, 1.5))})),
			alike("outgrows a CPU cache", 1, sim.Task{Compute: lasting(max(f, 3*f-4)), Fetched: n * 1e6}),
			alike("disturbed", 1, sim.Task{Compute: lasting(f * f), Carried: n * 1e6}),
		}
	})
	for i, want := range []float64{400, 4.2, 160_000, 8000, 800 * (1 + math.Log2(100)*(1-math.Sqrt(0.5))), 1600} {
		if got := w[i].total[compute]; !near(got, want) {
			t.Errorf("%s takes %v s, want %v", w[i].name, got, want)
		}
	}
	if first := w[0].total; !near(first[driver], 402) || !near(first[out], 4000) || !near(w[0].tasks, 400) || w[1].total[driver] != 1 || !near(w[2].total[broadcast], 4e8) {
		t.Errorf("got %v", w)
	}
}

func TestASampleBelowItsBoundDoesNotGrow(t *testing.T) {
	w := grownBy100(func(n int64) []sim.Stage {
		task := sim.Task{Compute: time.Duration(n) * s, Carried: n * 1000}
		restart := after(task.Compute, alike("kmeans.restart", 1, task))
		restart.Broadcast = task.Carried
		return []sim.Stage{alike("all", 10, task), alike("survey", 1, task), restart, alike("label", 1, task), alike("predict", 1, task)}
	})
	for i, want := range []float64{4000, 4, 4, 4, 400} {
		if got := w[i].total[compute]; !near(got, want) {
			t.Errorf("%s takes %v s, want %v", w[i].name, got, want)
		}
	}
	if got := w[2].total[driver]; got != 4 {
		t.Errorf("the driver takes %v s over the sample", got)
	}
}

func TestTheDriversWorkOnADrawnSampleDoesNotGrow(t *testing.T) {
	w := grownBy100(func(n int64) []sim.Stage { // It joins a piece from each partition, but of ever fewer rows.
		return []sim.Stage{alike("silhouette.draw", int(n), sim.Task{Compute: s, Carried: 1e6}), after(time.Duration(n)*s, alike("pair", 1, sim.Task{Compute: s}))}
	})
	if draw, join := w[0].total[compute], w[1].total[driver]; !near(draw, 400) || join != 4 {
		t.Errorf("drawing takes %v s, and the driver %v s", draw, join)
	}
}

func TestLoopsOfOtherLengthsAreMatchedAtTheirEnds(t *testing.T) {
	w := grownBy100(func(n int64) (stages []sim.Stage) {
		for range 7 - n {
			stages = append(stages, alike("predict", 1, sim.Task{Compute: s, Carried: 5000}))
		}
		return append(stages, alike("predict", 1, sim.Task{Compute: s, Carried: n * 1000}))
	})
	for i, want := range []float64{0, 0, 0, 1} {
		if w[i].exponent != want {
			t.Errorf("stage %d has the exponent %v", i, w[i].exponent)
		}
	}
}

func TestOneSlowRunDoesNotMoveTheProbe(t *testing.T) {
	lasting := func(a, b time.Duration) work {
		return traced(alike("a", 1, sim.Task{Compute: a}), alike("b", 1, sim.Task{Compute: b}))
	}
	if w := medianWork([]work{lasting(9*s, s), lasting(2*s, 3*s), lasting(s, 8*s)}); w[0].total[compute] != 2 || w[1].total[compute] != 3 {
		t.Errorf("got %v", w)
	}
}

func TestDataThatEveryTaskLoadsIsABroadcast(t *testing.T) {
	w := grownBy100(func(n int64) []sim.Stage {
		return []sim.Stage{alike("knn.classify", 2, sim.Task{Compute: time.Duration(n*n) * s, Usage: engine.Usage{Read: n * 1e6}})}
	})
	if got := w[0].total; !near(got[broadcast], 4e8) || !near(got[compute], 2*400*400) {
		t.Errorf("got %v", got)
	}
}

func TestATaskThatCannotBeCutGrowsAndStaysWhole(t *testing.T) {
	w := grownBy100(func(n int64) []sim.Stage {
		return []sim.Stage{alike("dedup.learn", 1, sim.Task{Compute: time.Duration(n) * s, Fetched: n})}
	})
	if got := newPricer(t.Context(), w, cluster(t, "")).on(8); !near(got.Seconds, 400) || got.Bottleneck != FewPartitions {
		t.Errorf("got %+v", got)
	}
}

func TestFullNeighbourhoodsGrowLinearly(t *testing.T) {
	w := grownBy100(func(n int64) []sim.Stage {
		return []sim.Stage{{Name: "dbscan.link", Broadcast: n * 1e6, Tasks: []sim.Task{{Compute: time.Duration(n*n) * s}}}}
	})
	if got := w[0].total[compute]; !near(got, 1600) {
		t.Errorf("got %v s", got)
	}
}
