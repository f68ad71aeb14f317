package weblog

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/jobs/scale"
	"github.com/quarry/quarry/harness/results"
)

// What the paper reports: the speedups of sets A, B and C on all its workers, and
// its best run time as a share of that of [11].
var publishedSpeedups = []float64{4.86, 5.25, 6.18}

const (
	publishedWorkers = 8
	publishedShare   = 0.7597
)

// speedup makes figure 3.
func speedup(ctx context.Context, env *experiment.Env, s *study) (results.Set, error) {
	sets, err := loadSets(env, s.parameters, s.vectors)
	if err != nil {
		return nil, err
	}
	scaling := experiment.Scaling{
		Name: "fig3", Title: "Speedup and efficiency of the paper's method, by our reconstruction", By: "set",
		Cluster: env.Cluster, Workers: s.Workers, Repeats: s.Speedup.Repeats,
	}
	for i, x := range sets {
		job := experiment.Job{Name: setName(i), Run: func(ctx context.Context, on engine.Options) error {
			return s.runPartitioned(ctx, s.paper, x, s.Seed, on)
		}}
		if i < len(publishedSpeedups) {
			job.Published = map[int]float64{publishedWorkers: publishedSpeedups[i]}
		}
		scaling.Jobs = append(scaling.Jobs, job)
	}
	t, err := scaling.Run(ctx)
	if err != nil {
		return nil, err
	}
	t.Note += fmt.Sprintf(" The paper gives no sizes. Ours have from %s to %s vectors, in %d partitions, and k is %d.",
		output.Count(sizesOf(sets)[0]), output.Count(slices.Max(sizesOf(sets))), s.Partitions, s.k)
	return results.Set{t}, nil
}

// runTime makes figure 4.
func runTime(ctx context.Context, env *experiment.Env, s *study) (results.Set, error) {
	sets, err := loadSets(env, s.parameters, s.vectors)
	if err != nil {
		return nil, err
	}
	timing := experiment.Timing[int]{
		Name: "fig4", Title: "Run time by size of the data, the paper's method by our reconstruction",
		Over: results.Int("vectors", ""), Values: sizesOf(sets),
		Baseline: hierarchicalName, Cluster: env.Cluster, Repeats: s.Time.Seeds, Seed: s.Seed,
	}
	for _, m := range s.methods() {
		c := experiment.TimedMethod[int]{Name: m.name, Run: func(ctx context.Context, size int, seed uint64, on engine.Options) error {
			return s.runPartitioned(ctx, m, sets[slices.Index(timing.Values, size)], seed, on)
		}}
		if m.name == lloydName {
			c.AlsoUnder = []string{"spark", "hadoop"}
		}
		timing.Methods = append(timing.Methods, c)
	}
	t, err := timing.Run(ctx)
	if err != nil {
		return nil, err
	}
	t.Note += fmt.Sprintf(" Every method is given k = %d, and [11] agglomerates %s.", s.k, output.Plural(s.SampleRows, "row"))
	drawShare(t, "vectors")
	return results.Set{t}, nil
}

// breakEven finds how many nodes it takes to beat this machine on the largest set.
func breakEven(ctx context.Context, env *experiment.Env, s *study) (results.Set, error) {
	sets, err := loadSets(env, s.parameters, s.vectors)
	if err != nil {
		return nil, err
	}
	largest := rows.Of(sets[len(sets)-1])
	var jobs []scale.Sized
	for _, m := range []method{s.paper, s.ours} {
		jobs = append(jobs, scale.Sized{Name: m.name, Rows: largest.Len(), Run: func(ctx context.Context, n int, on engine.Options) error {
			return s.runPartitioned(ctx, m, largest.Slice(0, n).Matrix(), s.Seed, on)
		}})
	}
	t, err := scale.BreakEven(ctx, env.Cluster, jobs...)
	if err != nil {
		return nil, err
	}
	t.Note += reconstructionNote
	return results.Set{t}, nil
}

// sampleSizes shows how the comparison with [11] depends on a size that the paper does not give.
func sampleSizes(ctx context.Context, env *experiment.Env, s *study) (results.Set, error) {
	timed := func(m method) experiment.TimedMethod[int] {
		return experiment.TimedMethod[int]{Name: m.name, Run: func(ctx context.Context, sampleRows int, seed uint64, on engine.Options) error {
			m.cfg.SampleRows = sampleRows // With k given, the paper's method takes no sample.
			return s.runPartitioned(ctx, m, s.setA.X, seed, on)
		}}
	}
	t, err := experiment.Timing[int]{
		Name: "time-by-sample", Title: "Run time on set A by the rows that [11] agglomerates",
		Over: results.Int("sample_rows", ""), Values: s.Samples.Rows,
		Methods:  []experiment.TimedMethod[int]{timed(s.paper), timed(s.hierarchical)},
		Baseline: hierarchicalName, Cluster: env.Cluster, Repeats: s.Samples.Seeds, Seed: s.Seed,
	}.Run(ctx)
	if err != nil {
		return nil, err
	}
	t.Note += " Agglomeration takes quadratic time on the driver alone. The paper's method takes no sample."
	t.Chart.Note += reconstructionNote
	drawShare(t, "sample_rows")
	return results.Set{t}, nil
}

// drawShare adds a panel of the paper's time as a share of [11]'s, beside the published one.
func drawShare(t *results.Table, over string) {
	t.Chart.Panels = append(t.Chart.Panels, chart.Panel{
		Kind: chart.Lines, Title: fmt.Sprintf("(%c) The paper's time over [11]'s", 'a'+len(t.Chart.Panels)),
		Series: "method", Where: map[string]string{"method": paperName},
		X: chart.Axis{Column: over, Log: true}, Y: chart.Axis{Column: "relative", Label: "ratio of medians", Include: []float64{0, 1}},
		Guides: []chart.Guide{{Label: "published best", Intercept: publishedShare}},
	})
}

func sizesOf(sets []*mat.Dense) []int {
	sizes := make([]int, len(sets))
	for i, x := range sets {
		sizes[i], _ = x.Dims()
	}
	return sizes
}
