package knn

import (
	"context"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// fitExact returns the tree or the scan, whichever a trial shows to be the quicker.
func fitExact(ctx context.Context, e engine.Engine, p points, k int, info *Info) (finder, error) {
	worthATree := len(p.heads)*(p.Data.Cols+1) >= leastTreeWork
	if worthATree && p.Data.Cols >= wideCols {
		var err error
		if worthATree, err = sampleTreeCostsAtMost(ctx, e, p, k, len(p.heads)/sampleShare*p.Data.Cols*treeValueCost*3/4); err != nil {
			return nil, err
		}
	}
	if worthATree {
		return fitTree(ctx, e, p, k, info)
	}
	scan := scanOf(p)
	return scan, scan.pack(ctx, e)
}

// fitTree builds the tree, and keeps it unless the scan has less work.
func fitTree(ctx context.Context, e engine.Engine, p points, k int, info *Info) (finder, error) {
	tree, err := newTreeIndex(ctx, e, p, p.heads)
	if err != nil {
		return nil, err
	}
	// Only a close call needs to know the scan's screen.
	n, cols := len(p.heads), p.Data.Cols
	if work := tree.work(k, n*(cols+1)); work > n*(cols/2+1) {
		if scan := scanOf(p); work > n*(scan.Screen.words()+1) {
			return scan, scan.pack(ctx, e)
		}
	}
	info.Tree = true
	return tree, nil
}

const (
	// leastTreeWork is the smallest scan that a tree could beat by enough to repay building it.
	leastTreeWork = 16 * treeNodeCost
	// From wideCols columns on a tree seldom prunes and is dear to build, so one of
	// every sampleShare-th row must first show that it can pass over a quarter of them.
	wideCols    = 32
	sampleShare = 8
)

type treeIndex struct {
	Points points
	Root   *kdtree.Node
}

// What the tree's steps cost, in words compared by the scan. The tree reads
// float64 values, each for one query, and takes unpredictable turns.
const (
	treeValueCost = 4
	treeNodeCost  = 800
	trialQueries  = 16
)

func newTreeIndex(ctx context.Context, e engine.Engine, p points, heads []int32) (*treeIndex, error) {
	root, err := kdtree.Build(ctx, e, p.Data, heads)
	p.heads = heads
	return &treeIndex{Points: p, Root: root}, err
}

// work returns the mean cost of a search for a few of the tree's own rows, and stops
// once that exceeds budget. It reads no clock, so the same data always gets the same choice.
func (x *treeIndex) work(k, budget int) (work int) {
	heads := x.Points.heads
	var one shortlists
	one.reset(&x.Points, 1, k+1) // a training row also finds itself
	list := &one.lists[0]
	searcher := kdtree.Searcher{Norm: x.Points.Norm, K: k + 1, Collector: list}
	for trial := 0; trial < trialQueries && work <= budget; trial++ {
		list.start(x.Points.row(heads[len(heads)*trial/trialQueries]), kernel.NearBlur)
		searcher.Search(x.Root, list.query)
		work = (searcher.Values*treeValueCost + searcher.Nodes*treeNodeCost) / trialQueries
	}
	return work
}

// sampleTreeCostsAtMost tries a tree of every sampleShare-th head.
func sampleTreeCostsAtMost(ctx context.Context, e engine.Engine, p points, k, budget int) (bool, error) {
	sample := make([]int32, (len(p.heads)+sampleShare-1)/sampleShare)
	for i := range sample {
		sample[i] = p.heads[i*sampleShare]
	}
	tree, err := newTreeIndex(ctx, e, p, sample)
	return err == nil && tree.work(k, budget) <= budget, err
}

func (x *treeIndex) search(ctx context.Context, queries rows.Block, k int) (found, error) {
	const batchQueries = 32 // are ranked together, so that their rows are fetched meanwhile
	var s shortlists
	s.reset(&x.Points, min(queries.Len(), batchQueries), k)
	f, searcher := newFound(queries.Len(), k), kdtree.Searcher{Norm: x.Points.Norm, K: k}
	for batch := range slices.Chunk(kdtree.Order(queries), batchQueries) {
		for i, query := range batch {
			if ctx.Err() != nil {
				return found{}, context.Cause(ctx)
			}
			s.lists[i].start(queries.Row(int(query)), kernel.NearBlur)
			searcher.Collector = &s.lists[i]
			s.lists[i].sharp = searcher.Search(x.Root, s.lists[i].query)
		}
		s.finish(&f, len(batch), func(list int) int { return int(batch[list]) })
	}
	return f, nil
}

// request is the argument of a search task.
type request[Index any] struct {
	Index Index
	K     int
}

type searchable interface {
	search(ctx context.Context, queries rows.Block, k int) (found, error)
}

func newSearchTask[Index searchable](name string) engine.Task[rows.Block, request[Index], found] {
	return engine.NewTask(name, func(ctx context.Context, _ int, queries rows.Block, r request[Index]) (found, error) {
		return r.Index.search(ctx, queries, r.K)
	})
}

var (
	treeTask = newSearchTask[*treeIndex]("knn.tree")
	scanTask = newSearchTask[*scanIndex]("knn.scan")
)

func (x *treeIndex) find(ctx context.Context, e engine.Engine, queries rows.Block, k int, a answer) (int, error) {
	return 0, each(ctx, e, partition(queries, k), treeTask, request[*treeIndex]{x, k}, a.inTurn(k))
}

func (x *scanIndex) find(ctx context.Context, e engine.Engine, queries rows.Block, k int, a answer) (int, error) {
	return 0, each(ctx, e, partition(queries, k), scanTask, request[*scanIndex]{x, k}, a.inTurn(k))
}
