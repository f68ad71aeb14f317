package dedup

import (
	"context"
	"strings"

	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/algos/metrics"
	"github.com/quarry/quarry/data/dupgen"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/progress"
	"github.com/quarry/quarry/harness/results"
)

const (
	paperName   = "paper"
	snmName     = "SNM"
	mpnName     = "MPN"
	defaultName = "default"
	flagAllName = "flag everything"
)

type method struct {
	name string
	cfg  dedup.Config
}

func (p *parameters) paper() method {
	return method{paperName, dedup.Config{Method: dedup.Paper, Threshold: 1 - p.T2}}
}

// methods returns the paper's method with the classics and our default.
func (p *parameters) methods(mode dedup.Mode) []method {
	return []method{
		p.paper(), {snmName, dedup.Config{Method: dedup.SNM}}, {mpnName, dedup.Config{Method: dedup.MPN}}, {defaultName, dedup.Config{Mode: mode}},
	}
}

// score compares the method's groups with the truth, and counts them.
func (m method) score(ctx context.Context, lines []string, truth []int) (_ *metrics.Contingency, groups int, _ error) {
	progress.Report(ctx, "%s on %d lines", m.name, len(lines))
	result, err := dedup.Fit(ctx, lines, m.cfg)
	if err != nil {
		return nil, 0, err
	}
	table, err := metrics.NewContingency(truth, result.Labels)
	return table, len(result.Sizes), err
}

// scoreColumns follow the columns that say what was scored; scoreCells fills them.
func scoreColumns(first ...results.Column) []results.Column {
	return append(first, results.Int("groups", ""), results.Float("precision", ""), results.Float("recall", ""),
		results.Float("f1", ""), results.Float("pairwise_f1", ""), results.Float("grouping_accuracy", ""))
}

func scoreCells(table *metrics.Contingency, groups int, first ...any) []any {
	perRecord := table.PerRecord()
	return append(first, groups, perRecord.Precision, perRecord.Recall, perRecord.F1, table.Pairwise().F1, table.GroupingAccuracy())
}

const scoresNote = "Precision, recall and F1 count records, as the paper does. Pairwise F1 counts pairs of lines in one group. " +
	"Grouping accuracy is the share of lines whose group is exactly right."

// generate returns the log's first n lines, with their fields marked for the default method.
func (p *parameters) generate(env *experiment.Env, n int) dupgen.Log {
	env.Uses(results.Source{Name: "duplicate log", Origin: results.Generated, Note: "package dupgen; the paper's log is unpublished"})
	log := dupgen.Generate(n, p.Seed)
	for i, line := range log.Lines {
		log.Lines[i] = dedup.Record(strings.Split(line, ",")...)
	}
	return log
}

// wholeLog is generate for all the lines, once in a run.
func (p *parameters) wholeLog(env *experiment.Env) (dupgen.Log, error) {
	return experiment.Shared(env, "log", func(env *experiment.Env) (dupgen.Log, error) { return p.generate(env, p.Lines), nil })
}

func readable(line string) string { return strings.ReplaceAll(line, dedup.Record("", ""), ",") }
