package weblog

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/kmeans"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/progress"
	"github.com/quarry/quarry/harness/results"
)

// trial is how one method fared over several seeds.
type trial struct {
	method
	errors, iterations []float64
}

func (m method) try(ctx context.Context, x *mat.Dense, k int, firstSeed uint64, seeds int) (trial, error) {
	progress.Report(ctx, "%s, k = %d", m.name, k)
	t := trial{m, make([]float64, seeds), make([]float64, seeds)}
	return t, experiment.Parallel(ctx, seeds, func(i int) error {
		fit, err := m.fit(ctx, x, k, firstSeed+uint64(i))
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		t.errors[i], t.iterations[i] = fit.Inertia, float64(fit.Iterations)
		return nil
	})
}

func median(values []float64) float64 { return experiment.Summarize(values).Median }

// sameError is the share by which two squared errors may differ and count as equal.
const sameError = 0.001

// grid holds a trial for each setting of phase 1, and plain Lloyd from the same starts.
type grid struct {
	settings []trial
	lloyd    trial
}

func loadGrid(ctx context.Context, env *experiment.Env, p parameters) (*grid, error) {
	return experiment.Shared(env, "grid", func(env *experiment.Env) (*grid, error) {
		v, err := loadVectors(ctx, env, p)
		if err != nil {
			return nil, err
		}
		methods := []method{lloyd}
		for _, transition := range transitions(p) {
			methods = append(methods, method{paperName, kmeans.Config{Method: kmeans.Paper, Transition: transition}})
		}
		trials := make([]trial, len(methods))
		for i, m := range methods {
			if trials[i], err = m.try(ctx, v.apart.X, v.k, p.Seed, p.Phase1.Seeds); err != nil {
				return nil, err
			}
		}
		return &grid{lloyd: trials[0], settings: trials[1:]}, nil
	})
}

func transitions(p parameters) []kmeans.Transition {
	var all []kmeans.Transition
	for _, onAll := range []bool{false, true} {
		for _, beta := range p.Phase1.Beta {
			for _, rho := range p.Phase1.Rho {
				for _, q := range p.Phase1.Q {
					all = append(all, kmeans.Transition{Alpha: 1, Beta: beta, Rho: rho, Q: q, DepositOnAll: onAll})
				}
			}
		}
	}
	return all
}

// best returns the first of the settings with the least error, unless another of
// them clearly needs fewer iterations. Going by medians alone would let chance
// pick a setting whose iterations cost several times as much.
func (g *grid) best() trial {
	least := slices.MinFunc(g.settings, func(a, b trial) int { return cmp.Compare(median(a.errors), median(b.errors)) })
	good := slices.DeleteFunc(slices.Clone(g.settings), func(t trial) bool { return median(t.errors) > (1+sameError)*median(least.errors) })
	best := good[0]
	for _, t := range good[1:] {
		if experiment.Summarize(t.iterations).High < experiment.Summarize(best.iterations).Low {
			best = t
		}
	}
	return best
}

// tunePhase1 shows the grid from which the paper's method gets its settings.
func tunePhase1(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	g, err := loadGrid(ctx, env, p)
	if err != nil {
		return nil, err
	}
	t := results.New("phase1-grid", "Both readings of phase 1, by our reconstruction", results.Text("deposit"), results.Text("setting"),
		results.Float("squared_error", ""), results.Float("iterations", ""), results.Float("low", ""), results.Float("high", ""), results.Text("used"))
	t.Note = fmt.Sprintf("Medians of %d seeds on blocks that do not overlap. Iterations count both phases. The other experiments use the first setting "+
		"within %g%% of the least error, unless another of those clearly needs fewer iterations.", p.Phase1.Seeds, 100*sameError)
	add := func(deposit, setting string, trial trial, used string) {
		iterations := experiment.Summarize(trial.iterations)
		t.Add(deposit, setting, median(trial.errors), iterations.Median, iterations.Low, iterations.High, used)
	}
	best := g.best().cfg.Transition
	for _, trial := range g.settings {
		s := trial.cfg.Transition
		deposit, used := "trail to the chosen centre", ""
		if s.DepositOnAll {
			deposit = "trails to all centres"
		}
		if s == best {
			used = "yes"
		}
		add(deposit, fmt.Sprintf("β %g, ρ %g, Q %g", s.Beta, s.Rho, s.Q), trial, used)
	}
	add("no phase 1", lloydName, g.lloyd, "")
	t.Draw(chart.Panel{
		Kind: chart.HorizontalBars, Series: "deposit", Low: "low", High: "high",
		X: chart.Axis{Column: "setting"}, Y: chart.Axis{Column: "iterations", Label: "iterations in both phases"},
	}).Chart.Note = experiment.Caption(p.Phase1.Seeds)
	return results.Set{t}, nil
}
