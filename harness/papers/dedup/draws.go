package dedup

import (
	"context"
	"fmt"
	"slices"

	"github.com/quarry/quarry/algos/metrics"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

// draw is one of the random draws of a size, from 0.
type draw struct{ size, number int }

// outcome is how the paper's method did on a draw.
type outcome struct {
	table             *metrics.Contingency
	groups, incidents int
}

// paperOn runs the paper's method on those of the draws, in order of size, that this
// replay has not yet seen. Several run at once, since its reducer uses one core.
func (p *parameters) paperOn(ctx context.Context, env *experiment.Env, draws []draw) (map[draw]*outcome, error) {
	log, err := p.wholeLog(env)
	if err != nil {
		return nil, err
	}
	known, err := experiment.Shared(env, "draws", func(*experiment.Env) (map[draw]*outcome, error) { return map[draw]*outcome{}, nil })
	if err != nil {
		return nil, err
	}
	var unseen []draw
	for _, d := range slices.Backward(draws) {
		if known[d] == nil {
			known[d], unseen = new(outcome), append(unseen, d)
		}
	}
	return known, experiment.Parallel(ctx, len(unseen), func(i int) (err error) {
		d, m := unseen[i], p.paper()
		if d.size > p.ExactLines {
			m.cfg.CanopyLines = p.CanopyLines
		}
		drawn, o := log.Draw(d.size, p.Seed+uint64(d.number)), known[d]
		o.incidents = len(slices.Compact(slices.Sorted(slices.Values(drawn.Labels))))
		o.table, o.groups, err = m.score(ctx, drawn.Lines, drawn.Labels)
		return err
	})
}

// sampleNote says which of the sizes depart from Mahout.
func (p *parameters) sampleNote() string {
	if slices.Max(p.Sizes) <= p.ExactLines {
		return ""
	}
	return fmt.Sprintf(" Up to %d records the paper's method is exact. Above that its canopies come from %d evenly spaced lines, which gives fewer clusters.", p.ExactLines, p.CanopyLines)
}

// scoreByDraw repeats the paper's method at the smallest and the largest size.
func scoreByDraw(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	var draws []draw
	for _, size := range []int{p.Sizes[0], p.Sizes[len(p.Sizes)-1]} {
		for number := range p.Draws.Count {
			draws = append(draws, draw{size, number})
		}
	}
	outcomes, err := p.paperOn(ctx, env, draws)
	if err != nil {
		return nil, err
	}
	t := results.New("draws", "The paper's method on several draws",
		scoreColumns(results.Int("records", ""), results.Int("draw", ""), results.Float("duplicate_share", ""))...)
	for _, d := range draws {
		o := outcomes[d]
		t.Add(scoreCells(o.table, o.groups, d.size, d.number+1, 1-float64(o.incidents)/float64(d.size))...)
	}
	t.Note = "A method that flags every line has the duplicate share for its precision." + p.sampleNote()
	return results.Set{t}, nil
}
