package dedup

import (
	"cmp"
	"context"
	"slices"

	"github.com/quarry/quarry/algos/dedup/internal/event"
	"github.com/quarry/quarry/algos/engine"
)

// ErrChanged reports lines that were not the same when they were read again.
var ErrChanged = event.ErrChanged

// Variable is a place in a template that holds one of a few values.
type Variable = event.Variable

// Value is one value of a [Variable], with the number of lines that hold it.
type Value = event.Value

// Group describes a group of duplicates.
type Group struct {
	Label int `json:"label"`
	Lines int `json:"lines"`
	// Template is the kept line, in [Logs] mode with <*> for the parts that vary.
	Template  string     `json:"template"`
	Variables []Variable `json:"variables,omitempty" cbor:"Variables"`
}

// ranking is the largest groups and, in [Logs] mode, what it takes to describe them.
type ranking struct {
	Groups    []Group
	Describer *event.Describer
}

var rank = engine.NewTask("dedup.rank", func(ctx context.Context, _ int, g *Grouping, n int) (r ranking, _ error) {
	sizes, err := g.Sizes.Load(ctx)
	trim := func() {
		slices.SortFunc(r.Groups, func(a, b Group) int { return cmp.Or(b.Lines-a.Lines, a.Label-b.Label) })
		r.Groups = r.Groups[:min(n, len(r.Groups))]
	}
	least := 0
	for label, size := range sizes {
		if int(size) > least {
			r.Groups = append(r.Groups, Group{Label: label, Lines: int(size)})
		}
		if len(r.Groups) == 2*n {
			trim()
			least = r.Groups[n-1].Lines
		}
	}
	trim()
	if err != nil || !slices.ContainsFunc(g.Parts, func(p Part) bool { return p.Log.Shapes.Len() > 0 }) {
		return r, err
	}
	placeOf := slices.Repeat([]int32{-1}, len(sizes))
	for i, group := range r.Groups {
		placeOf[group.Label] = int32(i)
	}
	r.Describer = event.NewDescriber(len(r.Groups))
	for _, part := range g.Parts {
		labels, err := part.Labels.Load(ctx)
		if err != nil {
			return r, err
		}
		places := make([]int32, len(labels))
		for kind, label := range labels {
			places[kind] = placeOf[label]
		}
		if err := r.Describer.Add(ctx, part.Log, part.Kinds, places); err != nil {
			return r, err
		}
	}
	return r, nil
})

// Largest describes the n largest groups, largest first. It reads the lines again.
func (g *Grouping) Largest(ctx context.Context, n int) ([]Group, error) {
	if n = min(n, g.Groups); n <= 0 {
		return []Group{}, nil
	}
	r, err := collectOne(ctx, g.engine, engine.Map(engine.From([]*Grouping{g}), rank, n))
	if err != nil {
		return nil, err
	}
	if r.Describer != nil {
		descriptions, err := r.Describer.Describe(ctx, g.engine, g.lines)
		for i, d := range descriptions {
			r.Groups[i].Template, r.Groups[i].Variables = d.Template, d.Variables
		}
		return r.Groups, err
	}
	// Each group has one kept line, whose index is therefore its label.
	labels := make([]int, len(r.Groups))
	for i, group := range r.Groups {
		labels[i] = group.Label
	}
	quotes, err := g.quoteKept(ctx, labels)
	for i, label := range labels {
		r.Groups[i].Template = quotes[label].Text
	}
	return r.Groups, err
}
