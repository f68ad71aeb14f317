package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/progress"
	"github.com/quarry/quarry/harness/results"
	"github.com/quarry/quarry/harness/sim"
)

// Job is a computation that runs on whatever engine it is given. Prepare its
// input beforehand: all that Run does outside the engine counts as serial work.
type Job struct {
	Name string
	Run  func(ctx context.Context, on engine.Options) error
	// Published holds a paper's speedups by number of workers.
	Published map[int]float64
}

// Scaling finds how jobs speed up: simulated on a cluster's nodes, and measured
// on this machine's cores.
type Scaling struct {
	// Name and Title are the table's.
	Name, Title string
	// By names the column that tells the jobs apart; the default is "job".
	By   string
	Jobs []Job
	// Cluster defaults to the spark profile on the default hardware.
	Cluster sim.Cluster
	// Workers lists the numbers of nodes, and of cores as far as this machine has
	// them. The default is 1 to 8.
	Workers []int
	// Repeats defaults to 5.
	Repeats int
	// Enough is as in [Rounds].
	Enough time.Duration
}

// scaled is what the runs of one job gave.
type scaled struct {
	Job
	traces  []*sim.Trace
	seconds map[int][]float64 // by number of cores
}

// Run returns a table, with its chart, of one row for each job, basis and number
// of workers. Its columns are By, basis, workers, time, compute, overhead,
// speedup and efficiency; the last two have _low and _high, and _published if a
// job has such values. A simulated time leaves out start-up, and is the sum of
// measured compute and modelled overhead. Values are medians.
func (s Scaling) Run(ctx context.Context) (*results.Table, error) {
	if len(s.Jobs) == 0 || s.Repeats < 0 || slices.ContainsFunc(s.Workers, func(n int) bool { return n < 1 }) {
		return nil, errors.New("a scaling experiment needs Jobs, Workers of 1 or more, and Repeats of 0 or more")
	}
	s.Name, s.By, s.Repeats = cmp.Or(s.Name, "scaling"), cmp.Or(s.By, "job"), cmp.Or(s.Repeats, defaultRepeats)
	s.Title = cmp.Or(s.Title, "Speedup and efficiency")
	if s.Workers = slices.Compact(slices.Sorted(slices.Values(s.Workers))); len(s.Workers) == 0 {
		s.Workers = []int{1, 2, 3, 4, 5, 6, 7, 8}
	}
	if s.Cluster.Cores == 0 {
		var err error
		if s.Cluster, err = sim.Load(defaultCluster); err != nil {
			return nil, err
		}
	}

	runs := make([]scaled, len(s.Jobs))
	for i, job := range s.Jobs {
		runs[i] = scaled{Job: job, seconds: map[int][]float64{}}
	}
	err := Rounds{s.Repeats, s.Enough}.Run(ctx, len(runs), func(i, repeat int) error {
		progress.Report(ctx, "%s %s, run %d", s.By, runs[i].Name, repeat+1)
		if err := runs[i].repeat(ctx, s.cores()); err != nil {
			return fmt.Errorf("%s %s: %w", s.By, runs[i].Name, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	progress.Report(ctx, "pricing the traces")
	t, err := Simulate(func(scenario Scenario) (*results.Table, error) { return s.tabulate(ctx, runs, scenario) })
	if err != nil {
		return nil, err
	}
	t.Provenance.Cluster = describe(s.Cluster)
	s.draw(t, runs)
	return t, nil
}

// cores returns the numbers of cores to measure on: 1, and those of Workers that this machine has.
func (s Scaling) cores() []int {
	cores := slices.Compact(append([]int{1}, s.Workers...))
	return slices.DeleteFunc(cores, func(n int) bool { return n > runtime.GOMAXPROCS(0) })
}

// repeat traces the job, and times it on each number of cores.
func (s *scaled) repeat(ctx context.Context, cores []int) error {
	trace, err := sim.Record(0, func(on engine.Options) error { return s.Run(ctx, on) })
	if err != nil {
		return err
	}
	s.traces = append(s.traces, trace)
	for _, n := range cores {
		seconds, err := Time(func() error { return s.Run(ctx, engine.Options{Workers: n}) })
		if err != nil {
			return err
		}
		s.seconds[n] = append(s.seconds[n], seconds)
	}
	return nil
}

// outcome is one repeat on one number of workers. Measured ones have NaN for compute.
type outcome struct{ seconds, compute, speedup float64 }

func (s Scaling) tabulate(ctx context.Context, runs []scaled, scenario Scenario) (*results.Table, error) {
	t := results.New(s.Name, s.Title, results.Text(s.By), results.Basis(), results.Int("workers", ""),
		results.Float("time", "s"), results.Float("compute", "s"), results.Float("overhead", "s"))
	suffixes := []string{"", lowSuffix, highSuffix}
	if slices.ContainsFunc(s.Jobs, func(job Job) bool { return len(job.Published) > 0 }) {
		suffixes = append(suffixes, "_published")
	}
	for _, name := range []string{"speedup", "efficiency"} {
		for _, suffix := range suffixes {
			t.Columns = append(t.Columns, results.Float(name+suffix, ""))
		}
	}
	add := func(job Job, basis string, workers int, repeats []outcome) {
		median, spread := middle(repeats)
		published, ok := job.Published[workers]
		if !ok || basis == results.Measured {
			published = math.NaN()
		}
		row := []any{job.Name, basis, workers, median.seconds, median.compute, median.seconds - median.compute}
		for _, divisor := range []int{1, workers} {
			for _, speedup := range []float64{median.speedup, spread.Low, spread.High, published}[:len(suffixes)] {
				row = append(row, speedup/float64(divisor))
			}
		}
		t.Add(row...)
	}

	for _, run := range runs {
		simulated, err := s.price(ctx, run.traces, scenario)
		if err != nil {
			return nil, err
		}
		for i, nodes := range s.Workers {
			add(run.Job, results.Simulated, nodes, simulated[i])
		}
		for _, cores := range s.cores() {
			var repeats []outcome
			for i, seconds := range run.seconds[cores] {
				repeats = append(repeats, outcome{seconds, math.NaN(), run.seconds[1][i] / seconds})
			}
			add(run.Job, results.Measured, cores, repeats)
		}
	}
	return t, nil
}

// price returns every trace's outcome for each of s.Workers.
func (s Scaling) price(ctx context.Context, traces []*sim.Trace, scenario Scenario) ([][]outcome, error) {
	outcomes := make([][]outcome, len(s.Workers))
	for _, trace := range traces {
		priced, err := scenario.Sweep(trace, s.Cluster, s.Workers)
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return nil, err
		}
		for i, p := range priced {
			outcomes[i] = append(outcomes[i], outcome{p.Running().Seconds(), p.Measured().Seconds(), p.Speedup})
		}
	}
	return outcomes, nil
}

// middle returns the median of each part of the outcomes, and the summary of their speedups.
func middle(outcomes []outcome) (outcome, Summary) {
	var seconds, compute, speedups []float64
	for _, o := range outcomes {
		seconds, compute, speedups = append(seconds, o.seconds), append(compute, o.compute), append(speedups, o.speedup)
	}
	spread := Summarize(speedups)
	return outcome{Summarize(seconds).Median, Summarize(compute).Median, spread.Median}, spread
}

func (s Scaling) draw(t *results.Table, runs []scaled) {
	var repeats []int
	for _, run := range runs {
		repeats = append(repeats, len(run.traces))
	}
	panel := func(title, column string, ideal chart.Guide) chart.Panel {
		p := chart.Panel{
			Kind: chart.Lines, Title: title, Series: s.By, Low: column + lowSuffix, High: column + highSuffix,
			X:      chart.Axis{Column: "workers", Log: slices.Max(s.Workers) > 3*len(s.Workers)},
			Y:      chart.Axis{Column: column, Include: []float64{0, 1}},
			Guides: []chart.Guide{ideal},
		}
		if t.Has(column + "_published") {
			p.Published = column + "_published"
		}
		return p
	}
	t.Draw(panel("(a) Speedup", "speedup", chart.Guide{Label: "ideal", Slope: 1}),
		panel("(b) Efficiency", "efficiency", chart.Guide{Label: "ideal", Intercept: 1}))
	t.Chart.Note = fmt.Sprintf("A simulated worker is a node of %d cores under the %s profile; a measured one is a core of one machine. %s",
		s.Cluster.Cores, s.Cluster.Profile.Name, Caption(repeats...))
	t.Note = "Speedup is the time on one worker over that on n, without start-up, and efficiency is speedup over n. " +
		"A simulated time is measured compute plus modelled overhead."
}
