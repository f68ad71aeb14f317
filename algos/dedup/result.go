package dedup

import (
	"context"

	"github.com/quarry/quarry/algos/engine"
)

// Result is the groups of duplicates, numbered in order of their first line.
type Result struct {
	// Labels holds each line's group.
	Labels []int
	// Scores holds each line's similarity to the kept line that stands for it.
	Scores []float32
	// Kept holds the lines to keep, from 0 and in order: each group's first and, in
	// [Logs] mode, the first with each other severity or outcome.
	Kept []int
	// Firsts holds each group's first line, and Sizes its number of lines.
	Firsts, Sizes []int
	// Threshold is the one that was used.
	Threshold float64

	grouping *Grouping
}

// Largest is [Grouping.Largest].
func (r *Result) Largest(ctx context.Context, n int) ([]Group, error) {
	return r.grouping.Largest(ctx, n)
}

// Notable is [Grouping.Notable].
func (r *Result) Notable(ctx context.Context, n int) ([]Outcome, error) {
	return r.grouping.Notable(ctx, n)
}

// Load brings every line's group to the driver.
func (g *Grouping) Load(ctx context.Context) (*Result, error) {
	r := &Result{
		Labels: make([]int, 0, g.Lines), Scores: make([]float32, 0, g.Lines),
		Kept: make([]int, 0, g.Kept), Firsts: make([]int, g.Groups), Sizes: make([]int, g.Groups),
		Threshold: g.Threshold, grouping: g,
	}
	for _, part := range g.Parts {
		verdicts, err := part.Load(engine.OnDriver(ctx, g.engine))
		if err != nil {
			return nil, err
		}
		for verdicts.Len() > 0 {
			v := verdicts.Next()
			if r.Sizes[v.Label]++; r.Sizes[v.Label] == 1 {
				r.Firsts[v.Label] = len(r.Labels)
			}
			if v.Kept {
				r.Kept = append(r.Kept, len(r.Labels))
			}
			r.Labels, r.Scores = append(r.Labels, v.Label), append(r.Scores, v.Score)
		}
	}
	return r, nil
}
