package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/progress"
	"github.com/quarry/quarry/harness/results"
	"github.com/quarry/quarry/harness/sim"
)

// Timing compares the run times of some methods at each value of one parameter:
// simulated on a whole cluster, and measured on all of this machine's cores.
type Timing[X any] struct {
	// Name and Title are the table's.
	Name, Title string
	// Over is the parameter's column, and Values are its values.
	Over    results.Column
	Values  []X
	Methods []TimedMethod[X]
	// Baseline names the method whose time the others are relative to; the
	// default is the first.
	Baseline string
	// Cluster is required.
	Cluster sim.Cluster
	// Repeats defaults to 5. Repeat i gets the seed Seed + i.
	Repeats int
	Seed    uint64
}

// TimedMethod is a method in a [Timing]. As for a [Job], prepare its input beforehand.
type TimedMethod[X any] struct {
	Name string
	Run  func(ctx context.Context, x X, seed uint64, on engine.Options) error
	// AlsoUnder names profiles, beside the cluster's own, under which the same runs are priced.
	AlsoUnder []string
}

// timed is the repeats of one method at one value.
type timed struct {
	traces  []*sim.Trace
	seconds []float64
}

// Run returns a table, with its chart, of the columns method, Over, basis, profile,
// time (the median), compute, overhead and relative. Time and relative have an
// [Interval]. A simulated time leaves out start-up, and is the sum of measured compute
// and modelled overhead. Relative is the time over the baseline's, measured or under
// the cluster's own profile.
func (t Timing[X]) Run(ctx context.Context) (*results.Table, error) {
	baseline := slices.IndexFunc(t.Methods, func(m TimedMethod[X]) bool { return t.Baseline == "" || m.Name == t.Baseline })
	if baseline < 0 || len(t.Values) == 0 || t.Over.Name == "" || t.Repeats < 0 {
		return nil, errors.New("a timing needs Methods with the Baseline among them, Over, Values, and Repeats of 0 or more")
	}
	if err := t.Cluster.Check(); err != nil {
		return nil, err
	}
	t.Name, t.Repeats = cmp.Or(t.Name, "timing"), cmp.Or(t.Repeats, defaultRepeats)
	runs, err := t.measure(ctx)
	if err != nil {
		return nil, err
	}
	progress.Report(ctx, "pricing the traces")
	table, err := Simulate(func(scenario Scenario) (*results.Table, error) {
		table := results.New(t.Name, t.Title, slices.Concat(
			[]results.Column{results.Text("method"), t.Over, results.Basis(), results.Text("profile")}, Interval("time", "s"),
			[]results.Column{results.Float("compute", "s"), results.Float("overhead", "s")}, Interval("relative", ""))...)
		for i, x := range t.Values {
			if err := cmp.Or(context.Cause(ctx), t.addRows(table, x, runs[i], baseline, scenario)); err != nil {
				return nil, err
			}
		}
		return table, nil
	})
	if err != nil {
		return nil, err
	}
	table.Provenance.Cluster = describe(t.Cluster)
	t.draw(table)
	return table, nil
}

// measure returns the runs by value and method.
func (t Timing[X]) measure(ctx context.Context) ([][]timed, error) {
	runs := make([]timed, len(t.Values)*len(t.Methods))
	err := Rounds{Repeats: t.Repeats}.Run(ctx, len(runs), func(i, repeat int) error {
		x, m := t.Values[i/len(t.Methods)], t.Methods[i%len(t.Methods)]
		progress.Report(ctx, "%s, %s %v, run %d", m.Name, t.Over.Name, x, repeat+1)
		if err := runs[i].repeat(func(on engine.Options) error { return m.Run(ctx, x, t.Seed+uint64(repeat), on) }); err != nil {
			return fmt.Errorf("%s at %s %v: %w", m.Name, t.Over.Name, x, err)
		}
		return nil
	})
	return slices.Collect(slices.Chunk(runs, len(t.Methods))), err
}

// repeat runs job twice, since recording a trace slows the wall clock.
func (r *timed) repeat(job func(engine.Options) error) error {
	seconds, err := Time(func() error { return job(engine.Options{}) })
	if err != nil {
		return err
	}
	trace, err := sim.Record(0, job)
	r.seconds, r.traces = append(r.seconds, seconds), append(r.traces, trace)
	return err
}

// price returns the simulated time of the runs, and the median of its measured part.
func (r *timed) price(cluster sim.Cluster, scenario Scenario) (time Summary, compute float64, err error) {
	var times, computes []float64
	for _, trace := range r.traces {
		priced, err := scenario.Price(trace, cluster)
		if err != nil {
			return Summary{}, 0, err
		}
		times, computes = append(times, priced.Running().Seconds()), append(computes, priced.Measured().Seconds())
	}
	return Summarize(times), Summarize(computes).Median, nil
}

// profiles returns the cluster's own profile, and the others that the methods ask for.
func (t Timing[X]) profiles(methods ...TimedMethod[X]) []string {
	profiles := []string{t.Cluster.Profile.Name}
	for _, m := range methods {
		for _, profile := range m.AlsoUnder {
			if !slices.Contains(profiles, profile) {
				profiles = append(profiles, profile)
			}
		}
	}
	return profiles
}

func (t Timing[X]) addRows(table *results.Table, x X, runs []timed, baseline int, scenario Scenario) error {
	reference, _, err := runs[baseline].price(t.Cluster, scenario)
	if err != nil {
		return err
	}
	add := func(name, basis, profile string, time Summary, compute float64) {
		table.Add(name, x, basis, profile, time.Median, time.Low, time.High, compute, time.Median-compute,
			time.Median/reference.Median, time.Low/reference.High, time.High/reference.Low)
	}
	for j, m := range t.Methods {
		for _, profile := range t.profiles(m) {
			cluster := t.Cluster
			if profile != cluster.Profile.Name {
				if cluster, err = cluster.WithProfile(profile); err != nil {
					return err
				}
			}
			time, compute, err := runs[j].price(cluster, scenario)
			if err != nil {
				return err
			}
			add(m.Name, results.Simulated, profile, time, compute)
		}
	}
	reference = Summarize(runs[baseline].seconds)
	for j, m := range t.Methods {
		add(m.Name, results.Measured, "", Summarize(runs[j].seconds), math.NaN())
	}
	return nil
}

func (t Timing[X]) draw(table *results.Table) {
	var panels []chart.Panel
	add := func(title, basis, profile string) {
		p := chart.Panel{
			Kind: chart.Lines, Title: fmt.Sprintf("(%c) %s", 'a'+len(panels), title),
			Where: map[string]string{chart.BasisColumn: basis, "profile": profile},
			X:     chart.Axis{Column: t.Over.Name, Log: true}, Y: chart.Axis{Column: "time", Log: true},
			Series: "method", Low: "time" + lowSuffix, High: "time" + highSuffix,
		}
		if t.Over.Kind == results.KindText {
			p.Kind, p.X.Log = chart.Bars, false
		}
		panels = append(panels, p)
	}
	for _, profile := range t.profiles(t.Methods...) {
		add(fmt.Sprintf("Simulated: %s on %d nodes", profile, t.Cluster.Nodes), results.Simulated, profile)
	}
	add("Measured: one machine", results.Measured, "")
	table.Draw(panels...).Chart.Note = Caption(t.Repeats)
	table.Note = "A simulated time is measured compute plus modelled overhead, without start-up. " +
		"Relative is the time over that of " + cmp.Or(t.Baseline, t.Methods[0].Name) + "."
}
