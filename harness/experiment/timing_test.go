package experiment_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
	"github.com/quarry/quarry/harness/sim"
)

var idleTask = engine.NewTask("timing_test.idle", func(_ context.Context, _, in, _ int) (int, error) { return in, nil })

// passes is a method that goes over x partitions n times.
func passes(name string, n int, alsoUnder ...string) experiment.TimedMethod[int] {
	return experiment.TimedMethod[int]{Name: name, AlsoUnder: alsoUnder, Run: func(ctx context.Context, x int, _ uint64, on engine.Options) (err error) {
		for i := 0; i < n && err == nil; i++ {
			_, err = engine.Collect(ctx, on.Runner(), engine.Map(engine.From(make([]int, x)), idleTask, 0))
		}
		return err
	}}
}

func TestTimingPricesEachMethodAgainstTheBaseline(t *testing.T) {
	cluster, err := sim.Load("spark")
	if err != nil {
		t.Fatal(err)
	}
	timing := experiment.Timing[int]{
		Over: results.Int("partitions", ""), Values: []int{2, 8}, Cluster: cluster, Repeats: 3,
		Methods: []experiment.TimedMethod[int]{passes("thrice", 3), passes("once", 1, "spark", "hadoop")}, Baseline: "once",
	}
	table, err := timing.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got := table.Where("partitions", 8).Texts("profile"); !slices.Equal(got, []string{"spark", "spark", "hadoop", "", ""}) {
		t.Errorf("the profiles are %q", got)
	}
	// With no measured compute the times are the model's alone, and so exact.
	modelled := table.Sensitivity.Where("compute_factor_times", 0).Where("basis", results.Simulated).Where("partitions", 8)
	if got := modelled.Floats("relative"); math.Abs(got[0]-3) > 1e-3 || got[1] != 1 || got[2] < 100 {
		t.Errorf("the relative times are %v", got)
	}
	if _, err := table.Render(chart.SVG); err != nil {
		t.Error(err)
	}

	failure := errors.New("out of luck")
	timing.Methods[0].Run = func(context.Context, int, uint64, engine.Options) error { return failure }
	if _, err := timing.Run(t.Context()); !errors.Is(err, failure) {
		t.Errorf("a failing method gave %v", err)
	}
	timing.Baseline = "twice"
	if _, err := timing.Run(t.Context()); err == nil || errors.Is(err, failure) {
		t.Errorf("an unknown baseline gave %v", err)
	}
}
