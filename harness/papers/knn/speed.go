package knn

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/knn"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/jobs/scale"
	"github.com/quarry/quarry/harness/results"
	"github.com/quarry/quarry/harness/significance"
	"github.com/quarry/quarry/harness/sim"
)

// timesOn returns the experiment that makes one set's table of run times.
func timesOn(from source) experiment.Experiment {
	return experiment.New(from.key(), func(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
		t, err := runTrials(ctx, env, p, from)
		if err != nil {
			return nil, err
		}
		table, err := experiment.Simulate(func(s experiment.Scenario) (*results.Table, error) { return t.timeTable(s, from.cluster(env)) })
		return results.Set{table}, err
	})
}

func (t *trials) timeTable(scenario experiment.Scenario, cluster sim.Cluster) (*results.Table, error) {
	columns := []results.Column{results.Text("method"), results.Basis(), results.Float("build", "s")}
	for i := range t.exact.accuracy {
		columns = append(columns, results.Float(fmt.Sprint("piece_", i+1), "s"))
	}
	table := results.New(t.table, "Run time on "+t.name, slices.Concat(columns, experiment.Interval("total", "s"),
		[]results.Column{results.Float("compute", "s"), results.Float("overhead", "s"), results.Int("repeats", "")})...)
	nodes, signature := output.Plural(cluster.Nodes, "worker node"), t.paper.info.SimHash
	table.Note = fmt.Sprintf("A row is the run with the middle total. A measured time is CPU time on this machine, summed over its cores. "+
		"A simulated one is elapsed time on %s without start-up: measured compute plus modelled overhead. "+
		"The two baselines run the same tasks on a piece, so one run is priced for both; it includes loading the splits. "+
		"HS-K-NN has %d bits in the %s reading, and the search for them is not counted.", nodes, signature.Bits, signature.Reading)

	var repeats []int
	for _, e := range t.entries() {
		repeats = append(repeats, len(e.timings))
		_ = e.addRow(table, results.Measured, func(trace *sim.Trace) (elapsed, compute time.Duration, _ error) { // It cannot fail.
			return trace.CPU(), trace.CPU(), nil
		})
	}
	for _, e := range t.entries() {
		framework, err := cluster.WithProfile(e.profile)
		if err != nil {
			return nil, err
		}
		err = e.addRow(table, results.Simulated, func(trace *sim.Trace) (elapsed, compute time.Duration, _ error) {
			priced, err := scenario.Price(trace, framework)
			return priced.Running(), priced.Measured(), err
		})
		if err != nil {
			return nil, err
		}
	}
	panel := func(title, basis string) chart.Panel {
		return chart.Panel{
			Kind: chart.HorizontalBars, Title: title, Where: map[string]string{chart.BasisColumn: basis}, Series: "method", Low: "total_low", High: "total_high",
			X: chart.Axis{Column: "method"}, Y: chart.Axis{Column: "total", Label: "build and all pieces", Log: true},
		}
	}
	table.Draw(panel("(a) CPU time on one machine", results.Measured), panel("(b) Elapsed time on "+nodes, results.Simulated))
	table.Chart.Note = experiment.Caption(repeats...)
	return table, nil
}

// addRow adds the timing with the middle total by a clock, and the interval of the totals.
func (e entry) addRow(table *results.Table, basis string, clock func(*sim.Trace) (elapsed, compute time.Duration, err error)) error {
	type clocked struct {
		parts          []any
		total, compute time.Duration
	}
	all, totals := make([]clocked, len(e.timings)), make([]float64, len(e.timings))
	for i, traces := range e.timings {
		for _, trace := range traces {
			elapsed, compute, err := clock(trace)
			if err != nil {
				return err
			}
			all[i] = clocked{append(all[i].parts, elapsed), all[i].total + elapsed, all[i].compute + compute}
		}
		totals[i] = all[i].total.Seconds()
	}
	slices.SortFunc(all, func(a, b clocked) int { return cmp.Compare(a.total, b.total) })
	middle, spread := all[len(all)/2], experiment.Summarize(totals)
	table.Add(slices.Concat([]any{e.name, basis}, middle.parts,
		[]any{middle.total, spread.Low, spread.High, middle.compute, middle.total - middle.compute, len(all)})...)
	return nil
}

// breakEven finds how many nodes it takes to beat this machine on Forest, with training and test rows growing together.
func breakEven(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	s, paper, err := chooseSignature(ctx, env, p, forest)
	if err != nil {
		return nil, err
	}
	train, test := rows.Of(s.Train), rows.Of(s.Test)
	sized := func(name string, cfg knn.Config) scale.Sized {
		all := train.Len() + test.Len()
		return scale.Sized{Name: name + " on " + s.name, Rows: all, Run: func(ctx context.Context, n int, on engine.Options) error {
			known := int(int64(n) * int64(train.Len()) / int64(all))
			cfg.Options, cfg.K, cfg.Seed = on, p.Neighbors, p.Seed
			model, err := knn.Fit(ctx, train.Slice(0, known).Matrix(), s.TrainLabels[:known], cfg)
			if err == nil {
				_, err = model.Predict(ctx, test.Slice(0, n-known).Matrix(), on)
			}
			return err
		}}
	}
	t, err := scale.BreakEven(ctx, env.Cluster,
		sized(paperName, paper), sized(exactName, knn.Config{Method: knn.Exact}))
	return results.Set{t}, err
}

// significanceTable is the paper's future work: do the times differ by more than chance?
func significanceTable(all []*trials) (results.Set, error) {
	table := results.New("significance", "Tests of the measured times", results.Text("set"), results.Text("test"), results.Text("methods"),
		results.Basis(), results.Float("time_ratio", ""), results.Float("statistic", ""), results.Float("p", ""))
	table.Note = "A case is one piece, with its share of the build. The ratio is the second method's total time over the first's. " +
		"With six pieces, Wilcoxon's two-sided p cannot fall below 0.031. No p is corrected for the number of tests."
	paired := []struct {
		name string
		test func(a, b []float64) (significance.Result, error)
	}{{"paired t", significance.PairedT}, {"Wilcoxon", significance.Wilcoxon}}
	for _, t := range all {
		entries := t.distinct()
		var times [][]float64
		for _, e := range entries {
			times = append(times, e.seconds())
		}
		for m := 1; m < len(entries); m++ {
			for _, p := range paired {
				result, err := p.test(times[m], times[0])
				if err != nil {
					return nil, err
				}
				table.Add(t.name, p.name, entries[m].name+" against the baselines", results.Measured, floats.Sum(times[0])/floats.Sum(times[m]), result.Statistic, result.P)
			}
		}
		result, err := significance.Friedman(times...)
		if err != nil {
			return nil, err
		}
		table.Add(t.name, "Friedman", "all four", results.Measured, nil, result.Statistic, result.P)
	}
	return results.Set{table}, nil
}
