package stream

import (
	"context"
	"fmt"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/stream"
	"github.com/quarry/quarry/algos/stream/dbsstream"
	"github.com/quarry/quarry/algos/stream/topology"
	"github.com/quarry/quarry/data/shapes"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/jobs/scale"
	"github.com/quarry/quarry/harness/results"
	"github.com/quarry/quarry/harness/sim"
)

// pressure is Storm's capacity: a stage's busy time over the time that the stream lasts.
func pressure(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	s, err := p.yeastStudy(ctx, env, resampled)
	if err != nil {
		return nil, err
	}
	methods, ppm := []setting{s.paper, s.baseline}, 1e6/float64(p.Ticks*p.TickSeconds)
	samples := make([]struct{ local, global []float64 }, len(methods)*len(p.Workers))
	err = experiment.Rounds{Repeats: p.Repeats}.Run(ctx, len(samples), func(i, _ int) error {
		m, threads := methods[i/len(p.Workers)], p.Workers[i%len(p.Workers)]
		trace, err := sim.Record(1, func(on engine.Options) error { return m.play(ctx, s.scored[0], threads, on, nil) })
		if err != nil {
			return err
		}
		tasks, driver := trace.Compute()
		driver -= trace.Stages[0].Driver // the first clusters
		samples[i].local = append(samples[i].local, ppm*tasks.Seconds()/float64(threads))
		samples[i].global = append(samples[i].global, ppm*driver.Seconds())
		return nil
	})
	if err != nil {
		return nil, err
	}

	t := results.New("fig4", "Pressure on each stage", append([]results.Column{
		results.Text("method"), results.Text("stage"), results.Int("threads", ""), results.Basis()}, experiment.Interval("pressure", "ppm")...)...)
	t.Note = "CPU time of one thread over the stream's length, in parts per million: no stage is near its limit at 100 rows a second."
	for i, sample := range samples {
		add := func(stage string, pressure experiment.Summary) {
			t.Add(methods[i/len(p.Workers)].method, stage, p.Workers[i%len(p.Workers)], results.Measured, pressure.Median, pressure.Low, pressure.High)
		}
		add("local", experiment.Summarize(sample.local))
		add("global", experiment.Summarize(sample.global))
	}
	panel := lines("threads", "pressure")
	panel.Facet, panel.Y.Free, panel.Low, panel.High = "stage", true, "pressure_low", "pressure_high"
	t.Draw(panel).Chart.Note = experiment.Caption(p.Repeats)
	return results.Set{t}, nil
}

func runTime(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	s, err := p.yeastStudy(ctx, env, resampled)
	if err != nil {
		return nil, err
	}
	timing := experiment.Timing[int]{
		Name: "fig5", Title: "Processing time on " + s.title, Over: results.Int("points", ""), Baseline: baselineName, Cluster: env.Cluster, Repeats: p.Repeats,
	}
	feeds := make(map[int]feed)
	for _, ticks := range p.Time.Ticks {
		points := ticks * p.Yeast.TickRows
		timing.Values, feeds[points] = append(timing.Values, points), s.draw(p.Seed+1, ticks)
	}
	for _, best := range []setting{s.paper, s.baseline, s.tuned} {
		timing.Methods = append(timing.Methods, experiment.TimedMethod[int]{Name: best.method, Run: func(ctx context.Context, points int, _ uint64, on engine.Options) error {
			return best.play(ctx, feeds[points], p.Nodes, on, nil)
		}})
	}
	t, err := timing.Run(ctx)
	return results.Set{t}, err
}

// breakEven finds how many nodes it takes to beat this machine. The ticks stay, so more rows are a faster stream.
func breakEven(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	s, err := p.yeastStudy(ctx, env, resampled)
	if err != nil {
		return nil, err
	}
	whole, ticks := s.draw(p.Seed+1, slices.Max(p.Time.Ticks)), p.Ticks+1
	var jobs []scale.Sized
	for _, best := range []setting{s.paper, s.tuned} {
		jobs = append(jobs, scale.Sized{Name: best.method, Rows: len(whole.truth), Run: func(ctx context.Context, n int, on engine.Options) error {
			tickRows := max(1, n/ticks)
			return best.play(ctx, feed{whole.rows, whole.truth[:min(n, ticks*tickRows)], tickRows}, p.Nodes, on, nil)
		}})
	}
	t, err := scale.BreakEven(ctx, env.Cluster, jobs...)
	if err != nil {
		return nil, err
	}
	t.Note += fmt.Sprintf(" Both sizes have %d ticks, so the larger is a faster stream.", p.Ticks)
	return results.Set{t}, nil
}

// memory compares what the methods keep: DBS-Stream's rows, and our whole checkpoint.
func memory(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	s, err := p.shapesStudy(ctx, env)
	if err != nil {
		return nil, err
	}
	t := results.New("memory", "What each method keeps of a long stream", results.Text("method"), results.Int("points", ""), results.Float("state", "kB"))
	t.Note = "DBS-Stream's rows at 8 bytes a value, and Quarry's whole checkpoint."
	f := s.draw(p.Seed+1, p.Memory.PaperRows/p.Shapes.TickRows)
	err = s.paper.play(ctx, f, p.Nodes, serial, func(m topology.Method, tick, _ int) error {
		if _, kept := m.(*dbsstream.Clusterer).Kept(); slices.Contains(p.Memory.Rows, tick*f.tickRows) {
			t.Add(paperName, tick*f.tickRows, float64(8*kept*f.rows.Cols)/1000)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	c, err := stream.New(stream.Config{})
	if err != nil {
		return nil, err
	}
	source, seen := shapes.New(shapes.Config{Seed: p.Seed + 1}), 0
	for _, points := range p.Memory.Rows {
		for seen < points {
			x, _ := source.Next(min(points-seen, 64_000))
			if _, err := c.Add(ctx, x, nil); err != nil {
				return nil, err
			}
			seen += rows.Of(x).Len()
		}
		state, err := c.MarshalBinary()
		if err != nil {
			return nil, err
		}
		t.Add(defaultName, points, float64(len(state))/1000)
	}
	panel := lines("points", "state")
	panel.X.Log, panel.Y.Log = true, true
	return results.Set{t.Draw(panel)}, nil
}
