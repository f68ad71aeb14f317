package dedup

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/jobs/scale"
	"github.com/quarry/quarry/harness/results"
)

// enough is the time after which a run is not repeated.
const enough = 750 * time.Millisecond

// runTime measures every method on the log's first lines.
func runTime(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	log, err := p.wholeLog(env)
	if err != nil {
		return nil, err
	}
	if most := slices.Max(p.Time.Lines); most > p.Lines {
		log = p.generate(env, most)
	}
	sweep := experiment.Sweep[int]{
		Name: "time", Title: "Run time by the number of lines", Over: results.Int("lines", ""), Values: p.Time.Lines,
		Repeats: p.Time.Repeats, Enough: enough,
	}
	for _, m := range p.methods(dedup.Records) {
		sweep.Methods = append(sweep.Methods, experiment.Method[int]{Name: m.name, Run: func(ctx context.Context, n int, _ uint64) (float64, error) {
			if m.name == paperName && n > p.ExactLines {
				return math.NaN(), nil
			}
			return experiment.Time(func() error { return m.run(ctx, log.Lines[:n], engine.Options{}) })
		}})
	}
	t, err := sweep.Run(ctx)
	if err != nil {
		return nil, err
	}
	t.Chart.Panels[0].X.Log, t.Chart.Panels[0].Y.Log = true, true
	if slices.Max(p.Time.Lines) > p.ExactLines {
		t.Chart.Note += fmt.Sprintf(" The paper's method is quadratic, and is not timed above %s lines.", output.Count(p.ExactLines))
	}
	times := t.Floats("time")
	return results.Set{t.Filter(func(row int) bool { return !math.IsNaN(times[row]) })}, nil
}

func (m method) run(ctx context.Context, lines []string, on engine.Options) error {
	m.cfg.Options = on
	_, err := dedup.Fit(ctx, lines, m.cfg)
	return err
}

// breakEven finds how many nodes it takes to beat this machine.
func breakEven(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	log := p.generate(env, p.Speedup.Lines)
	var jobs []scale.Sized
	for _, m := range []method{p.paper(), {defaultName, dedup.Config{Mode: dedup.Records}}} {
		jobs = append(jobs, scale.Sized{Name: m.name, Rows: len(log.Lines), Run: func(ctx context.Context, n int, on engine.Options) error {
			return m.run(ctx, log.Lines[:n], on)
		}})
	}
	t, err := scale.BreakEven(ctx, env.Cluster, jobs...)
	if err != nil {
		return nil, err
	}
	t.Note += " The paper's method is by our reconstruction. Its one reducer, like the default's numbering of lines, is a serial part."
	return results.Set{t}, nil
}

func speedup(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	log := p.generate(env, p.Speedup.Lines)
	scaling := experiment.Scaling{
		Name: "speedup", Title: "Speedup and efficiency by number of workers", By: "method",
		Cluster: env.Cluster, Workers: p.Workers, Repeats: p.Speedup.Repeats, Enough: enough,
	}
	for _, m := range p.methods(dedup.Records) {
		scaling.Jobs = append(scaling.Jobs, experiment.Job{Name: m.name, Run: func(ctx context.Context, on engine.Options) error {
			return m.run(ctx, log.Lines, on)
		}})
	}
	t, err := scaling.Run(ctx)
	if err != nil {
		return nil, err
	}
	t.Chart.Note += fmt.Sprintf(" The input is %s lines. A simulated curve is flat where the fixed cost of each job outweighs the work.", output.Count(len(log.Lines)))
	return results.Set{t}, nil
}
