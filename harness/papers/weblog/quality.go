package weblog

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/quarry/quarry/algos/metrics"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/accesslog/loggen"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

// starts compares the squared errors at which the methods end, over many seeds.
func starts(ctx context.Context, _ *experiment.Env, s *study) (results.Set, error) {
	t := results.New("error-by-method", "Squared error by method", results.Text("method"), results.Text("clusters"),
		results.Float("squared_error", ""), results.Float("excess", "%"), results.Float("least", "%"), results.Float("most", "%"), results.Float("iterations", ""))
	t.Note = "Excess is over the least error that any run found for that k, on blocks that do not overlap. " +
		"Quarry's iterations leave out its restarts on a sample."
	other := method{"paper, other reading", s.paper.cfg}
	other.cfg.Transition.DepositOnAll = !other.cfg.Transition.DepositOnAll
	for _, k := range s.Starts.K {
		var trials []trial
		best := math.Inf(1)
		for _, m := range append(s.methods(), other) {
			trial, err := m.try(ctx, s.apart.X, k, s.Seed, s.Starts.Seeds)
			if err != nil {
				return nil, err
			}
			trials, best = append(trials, trial), min(best, slices.Min(trial.errors))
		}
		excess := func(squaredError float64) float64 { return 100 * (squaredError/best - 1) }
		for _, trial := range trials {
			t.Add(trial.name, fmt.Sprintf("k = %d", k), median(trial.errors), excess(median(trial.errors)),
				excess(floats.Min(trial.errors)), excess(floats.Max(trial.errors)), median(trial.iterations))
		}
	}
	t.Draw(chart.Panel{
		Kind: chart.Bars, Series: "method", Low: "least", High: "most",
		X: chart.Axis{Column: "clusters"}, Y: chart.Axis{Column: "excess", Label: "error above the best found"},
	}).Chart.Note = fmt.Sprintf("Median and range of %d seeds. Where there is no bar, the median run found the least error.", s.Starts.Seeds) + reconstructionNote
	return results.Set{t}, nil
}

// plantedLog is the visits of a generated log, with the kind of visitor behind each.
type plantedLog struct {
	visits []*traffic.Visit
	kinds  []loggen.Kind
}

func plant(ctx context.Context, lines int, seed uint64) (log plantedLog, err error) {
	var text bytes.Buffer
	kindOf, err := loggen.Write(&text, loggen.Config{Lines: lines, Seed: seed, Combined: true})
	if err != nil {
		return log, err
	}
	requests, err := parse(text.Bytes())
	if err != nil {
		return log, err
	}
	log.visits, err = traffic.Visits(ctx, requests, traffic.Config{})
	for _, visit := range log.visits {
		log.kinds = append(log.kinds, kindOf[visit.Client])
	}
	return log, err
}

// The two ways in which a method gets its k.
const (
	kGiven  = "k given"
	kChosen = "k chosen by the method"
)

// planted scores the methods where the truth is known: on visits of planted kinds.
func planted(ctx context.Context, env *experiment.Env, s *study) (results.Set, error) {
	env.Uses(results.Source{Name: "planted visitors", Origin: results.Generated, Note: "a new log for each seed"})
	logs := make([]plantedLog, s.Planted.Seeds)
	for i := range logs {
		var err error
		if logs[i], err = plant(ctx, s.Planted.Lines, s.Seed+uint64(i)); err != nil {
			return nil, err
		}
	}
	sweep := experiment.Sweep[string]{
		Name: "planted-visitors", Title: "Recovery of planted kinds of visitor",
		Over: results.Text("clusters"), Values: []string{kGiven, kChosen}, Measure: results.Float("ARI", ""),
		Repeats: len(logs), Seed: s.Seed,
	}
	add := func(name string, cluster visitClusterer) {
		sweep.Methods = append(sweep.Methods, experiment.Method[string]{Name: name, Run: func(ctx context.Context, k string, seed uint64) (float64, error) {
			return logs[seed-s.Seed].recovery(ctx, cluster, k == kGiven, seed)
		}})
	}
	for _, m := range s.methods() {
		m.cfg.MaxK = s.MaxK
		add(m.name, m.clusterVisits)
	}
	add(visitorsName, func(ctx context.Context, visits []*traffic.Visit, k int, seed uint64) ([]int, error) {
		fit, err := traffic.Fit(ctx, visits, traffic.FitConfig{K: k, Seed: seed})
		if err != nil {
			return nil, err
		}
		return fit.Labels, nil
	})
	t, err := sweep.Run(ctx)
	if err != nil {
		return nil, err
	}
	t.Chart.Panels[0].Y.Include = []float64{1}
	t.Chart.Note += reconstructionNote
	t.Note = "The adjusted Rand index is 1 for the planted kinds and 0 for chance. All methods cluster the same features of visits; " +
		"quarry visitors also weighs them, and was developed on logs from this generator."
	return results.Set{t}, nil
}

// visitClusterer labels visits with k clusters, or with as many as it sees fit if k is 0.
type visitClusterer func(ctx context.Context, visits []*traffic.Visit, k int, seed uint64) ([]int, error)

func (m method) clusterVisits(ctx context.Context, visits []*traffic.Visit, k int, seed uint64) ([]int, error) {
	x := traffic.Features(visits)
	scaler, err := scale.Fit(x, scale.MinMax)
	if err == nil {
		err = scaler.ApplyInPlace(x)
	}
	if err != nil {
		return nil, err
	}
	fit, err := m.fit(ctx, x, k, seed)
	if err != nil {
		return nil, err
	}
	return fit.Labels, nil
}

// recovery returns the adjusted Rand index of the clusters against the planted kinds.
func (log plantedLog) recovery(ctx context.Context, cluster visitClusterer, giveK bool, seed uint64) (float64, error) {
	k := 0
	if giveK {
		k = len(slices.Compact(slices.Sorted(slices.Values(log.kinds))))
	}
	labels, err := cluster(ctx, log.visits, k, seed)
	if err != nil {
		return 0, err
	}
	agreement, err := metrics.NewContingency(log.kinds, labels)
	if err != nil {
		return 0, err
	}
	return agreement.ARI(), nil
}
