package kdtree

import (
	"context"
	"slices"
	"sync"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

const (
	fanout   = kernel.Lanes
	leafRows = kernel.MaxItems
	// narrowCols is the width of a line of the cache.
	narrowCols = 8
)

// Build returns a tree of the chosen rows of data, of which there must be some.
// The root's children are built as tasks.
func Build(ctx context.Context, e engine.Engine, data rows.Block, which []int32) (*Node, error) {
	parts := newSplitter(data).children(slices.Clone(which))
	children, err := engine.Collect(ctx, e, engine.Map(engine.From(parts), buildTask, data))
	if err != nil {
		return nil, err
	}
	root := join(children)
	root.fix(Indices(data.Cols))
	return &root.Node, nil
}

// copies holds the *rows.Block that tasks are done with.
var copies = sync.Pool{New: func() any { return new(rows.Block) }}

// buildTask splits a compact copy of narrow rows, which share the lines of the cache.
var buildTask = engine.NewTask("kdtree.build", func(ctx context.Context, _ int, which []int32, data rows.Block) (subtree, error) {
	if data.Cols > narrowCols {
		return newSplitter(data).build(ctx, slices.Clone(which))
	}
	local := copies.Get().(*rows.Block)
	defer copies.Put(local)
	*local = Gather(local.Data, data, which)
	order := Indices(len(which))
	t, err := newSplitter(*local).build(ctx, order)
	translateIndices(order, which) // The leaves' Rows are parts of it.
	return t, err
})

// subtree is a node with its bounding box, which its parent will store.
type subtree struct {
	Node         Node
	Lower, Upper []float64
}

func (s *splitter) build(ctx context.Context, which []int32) (subtree, error) {
	if len(which) <= leafRows {
		return leaf(s.data, which), nil
	}
	if err := context.Cause(ctx); err != nil {
		return subtree{}, err
	}
	parts := s.children(which)
	children := make([]subtree, len(parts))
	for i, part := range parts {
		var err error
		if children[i], err = s.build(ctx, part); err != nil {
			return subtree{}, err
		}
	}
	return join(children), nil
}

func leaf(data rows.Block, which []int32) subtree {
	t := startBox(data.Row(int(which[0])))
	for c := range data.Cols {
		t.Lower[c], t.Upper[c] = kernel.Span(data, which, c)
	}
	t.Node = Node{Items: kernel.NewItems(kernel.Points, len(which), t.varying()), Rows: which}
	t.Node.Items.SetPoints(data, which)
	return t
}

func join(children []subtree) subtree {
	t := startBox(children[0].Lower)
	for _, child := range children {
		t.cover(child.Lower)
		t.cover(child.Upper)
	}
	t.Node = Node{Items: kernel.NewItems(kernel.Boxes, len(children), t.varying()), Children: make([]Node, len(children))}
	for i, child := range children {
		child.fix(t.Node.Items.Columns)
		t.Node.Items.Set(i, child.Lower, child.Upper)
		t.Node.Children[i] = child.Node
	}
	return t
}

func startBox(point []float64) subtree {
	corners := slices.Concat(point, point)
	return subtree{Lower: corners[:len(point)], Upper: corners[len(point):]}
}

// cover widens the box to hold point.
func (t *subtree) cover(point []float64) {
	lower, upper := t.Lower[:len(point)], t.Upper[:len(point)]
	for c, v := range point {
		if v < lower[c] {
			lower[c] = v
		}
		if v > upper[c] {
			upper[c] = v
		}
	}
}

func (t *subtree) varying() []int32 {
	columns := make([]int32, 0, min(len(t.Lower), 16))
	for c, lower := range t.Lower {
		if lower < t.Upper[c] {
			columns = append(columns, int32(c))
		}
	}
	return columns
}

// fix records which of the parent's varying columns are constant here.
func (t *subtree) fix(parent []int32) {
	for _, c := range parent {
		if t.Lower[c] == t.Upper[c] {
			t.Node.Fixed = append(t.Node.Fixed, Coordinate{c, t.Lower[c]})
		}
	}
	if len(t.Node.Fixed) == 0 {
		t.Node.Items.Columns = parent // equal, and likelier to be in the cache
	}
}
