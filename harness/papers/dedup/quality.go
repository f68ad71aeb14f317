package dedup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/quarry/quarry/algos/canopy"
	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/algos/metrics"
	"github.com/quarry/quarry/algos/tfidf"
	"github.com/quarry/quarry/data/catalog"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

var publishedSizes = []int{10_000, 20_000, 40_000, 80_000, 100_000, 120_000}

// published holds the paper's tables 1 to 3.
var published = []struct {
	column, title string
	values        []float64
}{
	{"precision", "Precision", []float64{0.741, 0.7932, 0.8176, 0.8199, 0.831, 0.85}},
	{"recall", "Recall", []float64{0.8909, 0.907, 0.901, 0.9098, 0.9201, 0.94}},
	{"f1", "F1", []float64{0.809, 0.846, 0.857, 0.863, 0.873, 0.893}},
}

func share(column, label string) chart.Axis {
	return chart.Axis{Column: column, Label: label, Include: []float64{0, 1}}
}

// scoreBySize makes tables 1 to 3, and the stricter scores beside them.
func scoreBySize(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	log, err := p.wholeLog(env)
	if err != nil {
		return nil, err
	}
	var draws []draw
	for _, size := range p.Sizes {
		draws = append(draws, draw{size: size})
	}
	outcomes, err := p.paperOn(ctx, env, draws)
	if err != nil {
		return nil, err
	}
	all := results.New("scores-by-size", "Stricter scores by the number of records", scoreColumns(results.Text("method"), results.Int("records", ""))...)
	for _, size := range p.Sizes {
		drawn, paper := log.Draw(size, p.Seed), outcomes[draw{size: size}]
		all.Add(scoreCells(paper.table, paper.groups, paperName, size)...)
		for _, m := range p.methods(dedup.Records)[1:] {
			table, groups, err := m.score(ctx, drawn.Lines, drawn.Labels)
			if err != nil {
				return nil, err
			}
			all.Add(scoreCells(table, groups, m.name, size)...)
		}
		table, err := metrics.NewContingency(drawn.Labels, make([]int, size))
		if err != nil {
			return nil, err
		}
		all.Add(scoreCells(table, 1, flagAllName, size)...)
	}
	all.Note = scoresNote + p.sampleNote()
	bySize := func(y chart.Axis) chart.Panel {
		return chart.Panel{Kind: chart.Lines, Series: "method", X: chart.Axis{Column: "records"}, Y: y}
	}
	set := results.Set{all.Draw(bySize(share("pairwise_f1", "pairwise F1")), bySize(share("grouping_accuracy", "grouping accuracy")))}
	for i, table := range published {
		t := results.New(fmt.Sprint("table", i+1), table.title+" by the number of records",
			results.Text("method"), results.Int("records", ""), results.Float(table.column, ""), results.Float("published", ""))
		for row, value := range all.Floats(table.column) {
			name, size := all.Texts("method")[row], int(all.Floats("records")[row])
			var theirs any
			if at := slices.Index(publishedSizes, size); at >= 0 && name == paperName {
				theirs = table.values[at]
			}
			t.Add(name, size, value, theirs)
		}
		t.Note = fmt.Sprintf("Records are drawn at random from %s generated lines, so a larger draw has a larger share of duplicates. "+
			"The published values are for the paper's own log.", output.Count(p.Lines)) + p.sampleNote()
		// As lines, the paper's method and flagging everything would lie on one another.
		panel := bySize(share(table.column, table.title))
		panel.Kind, panel.Published = chart.Bars, "published"
		set = append(set, t.Draw(panel))
	}
	return set, nil
}

// scoreVariants tries each reading of what the paper leaves open.
func scoreVariants(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	log := p.generate(env, p.Variants.Lines)
	weighed, err := tfidf.Fit(ctx, log.Lines, tfidf.Config{})
	if err != nil {
		return nil, err
	}
	converged, byRule := p.paper(), p.paper()
	converged.name, converged.cfg.Delta = paperName+", k-means run to convergence", p.Variants.ConvergedDelta
	byRule.name, byRule.cfg.Threshold = paperName+", T2 = the mean distance", max(1-canopy.MeanDistance(weighed.Vectors), 1e-9)
	t := results.New("variants", "Readings of the paper's method", scoreColumns(results.Text("method"), results.Float("t2", ""))...)
	for _, m := range []method{p.paper(), converged, byRule} {
		table, groups, err := m.score(ctx, log.Lines, log.Labels)
		if err != nil {
			return nil, err
		}
		t.Add(scoreCells(table, groups, m.name, 1-m.cfg.Threshold)...)
	}
	t.Note = fmt.Sprintf("The log's first %d lines, which report %d incidents. Unless it says otherwise, k-means stops by Mahout's delta of 0.5. %s",
		len(log.Lines), slices.Max(log.Labels)+1, scoresNote)
	return results.Set{t}, nil
}

func scoreByThreshold(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	log := p.generate(env, p.Thresholds.Lines)
	t := results.New("scores-by-threshold", "Quality by threshold", scoreColumns(results.Text("method"), results.Float("threshold", ""))...)
	for _, m := range p.methods(dedup.Records) {
		for _, m.cfg.Threshold = range p.Thresholds.Values {
			table, groups, err := m.score(ctx, log.Lines, log.Labels)
			if err != nil {
				return nil, err
			}
			t.Add(scoreCells(table, groups, m.name, m.cfg.Threshold)...)
		}
	}
	t.Note = fmt.Sprintf("The log's first %d lines. Each method has its own score; the paper's threshold is 1 - T2. %s", len(log.Lines), scoresNote)
	panel := func(y chart.Axis) chart.Panel {
		return chart.Panel{Kind: chart.Lines, Series: "method", X: chart.Axis{Column: "threshold"}, Y: y}
	}
	return results.Set{t.Draw(panel(share("f1", "F1 of records")), panel(share("pairwise_f1", "pairwise F1")))}, nil
}

// development lists the systems whose lines were read while the default method was written.
var development = []string{"android", "bgl", "linux", "openstack", "proxifier"}

func scoreLoghub(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	t := results.New("loghub", "Grouping raw Loghub lines by event",
		scoreColumns(results.Text("method"), results.Text("system"), results.Text("set"), results.Int("events", ""))...)
	methods := p.methods(dedup.Logs)
	for _, name := range catalog.SystemLogs() {
		log, err := env.SystemLog(ctx, name)
		if err != nil {
			return nil, err
		}
		system, set := strings.TrimPrefix(name, "loghub-"), "held out"
		if slices.Contains(development, system) {
			set = "development"
		}
		for _, m := range methods {
			table, groups, err := m.score(ctx, log.Lines, log.Labels)
			if err != nil {
				return nil, err
			}
			t.Add(scoreCells(table, groups, m.name, system, set, len(log.Templates))...)
		}
	}
	t.Note = "Lines with one template in Loghub's corrected truth are duplicates. The default method was developed on five systems. " +
		"No line of the held-out ones was read, but their scores were seen and decided one rule. " + scoresNote
	means := results.New("loghub-means", "Means over the Loghub systems",
		results.Text("method"), results.Text("set"), results.Float("pairwise_f1", ""), results.Float("grouping_accuracy", ""))
	for _, m := range methods {
		for _, set := range []string{"development", "held out"} {
			rows := t.Where("method", m.name).Where("set", set)
			means.Add(m.name, set, stat.Mean(rows.Floats("pairwise_f1"), nil), stat.Mean(rows.Floats("grouping_accuracy"), nil))
		}
	}
	panel := func(y chart.Axis) chart.Panel {
		return chart.Panel{Kind: chart.Bars, Series: "method", X: chart.Axis{Column: "system"}, Y: y}
	}
	t.Draw(panel(share("pairwise_f1", "pairwise F1")), panel(share("grouping_accuracy", "grouping accuracy")))
	t.Chart.Note = "The default is Quarry's; SNM and MPN are the classic sorted-neighbourhood methods. Each has one setting for all systems."
	return results.Set{t, means}, nil
}
