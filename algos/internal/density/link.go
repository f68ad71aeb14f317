package density

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/internal/kernel"
)

// link unites the groups that have cores within reach: first inside each part,
// and then, knowing all that, from each part to those before it.
func (c *Clustering) link(ctx context.Context, e engine.Engine) (sets, error) {
	known := sets(kdtree.Indices(len(c.Groups)))
	for round, parts := range [][]kdtree.Span{c.Tree.Parts, c.Tree.Parts[1:]} {
		if len(parts) == 0 {
			break
		}
		request := linkRound{Clustering: c, Known: known, Across: round > 0}
		if request.Across {
			l := linker{Clustering: c, sets: known, whole: make([]int32, len(c.Tree.Branches))}
			for node := range int32(len(l.whole)) {
				l.settle(node)
			}
			request.Whole = l.whole
		}
		edges, err := engine.Collect(ctx, e, engine.Map(engine.From(parts), linkTask, request))
		if err != nil {
			return nil, err
		}
		for _, part := range edges {
			for _, edge := range part {
				known.union(edge[0], edge[1])
			}
		}
	}
	return known, nil
}

type linkRound struct {
	Clustering *Clustering
	Known      sets
	Across     bool
	Whole      []int32 // under Across, the linker's whole for Known
}

// linkBuffer is a task's scratch space, whose size grows with the whole tree.
type linkBuffer struct {
	sets  sets
	whole []int32
}

var linkBuffers = sync.Pool{New: func() any { return new(linkBuffer) }}

var linkTask = engine.NewTask("dbscan.link", func(ctx context.Context, _ int, span kdtree.Span, round linkRound) ([][2]int32, error) {
	c, t := round.Clustering, round.Clustering.Tree
	scratch := linkBuffers.Get().(*linkBuffer)
	defer linkBuffers.Put(scratch)
	scratch.sets = append(slices.Grow(scratch.sets[:0], len(round.Known)), round.Known[:c.Starts[span.End]]...)
	scratch.whole = slices.Grow(scratch.whole[:0], len(t.Branches))
	l := linker{Clustering: c, sets: scratch.sets}
	l.balls.Tree, l.flipped.Tree = t, t

	// The part is the nodes from its first leaf's up to top.
	bottom := t.Leaves[span.First].Node
	top := bottom + 2*(span.End-span.First-1)
	l.whole = scratch.whole[:top+1] // Each node is settled before it is read.
	var earlier []int32             // the subtrees that hold all earlier parts
	if round.Across {
		copy(l.whole[:bottom], round.Whole)
		earlier = before(t, top, t.Root(), nil)
	} else {
		l.edges = make([][2]int32, 0, c.Starts[span.End]-c.Starts[span.First]) // Each joins two of the part's groups.
	}
	err := eachLeaf(ctx, span, func(leaf int32) {
		node := t.Leaves[leaf].Node
		if !round.Across {
			earlier = before(t, node, top, earlier[:0])
		}
		l.leaf = leaf
		l.balls.Aim(&t.Leaves[leaf], c.Limit)
		for _, subtree := range earlier {
			l.enter(subtree, c.Cores[leaf])
		}
		for ; node <= top && t.Branches[node].End == leaf+1; node++ {
			l.settle(node)
		}
	})
	return l.edges, err
})

// before appends the subtrees under top that precede node, the nearest first.
func before(t *kdtree.Tiled, node, top int32, subtrees []int32) []int32 {
	for ; node != top; node = t.Branches[node].Parent {
		if left, _ := t.Children(t.Branches[node].Parent); left != node {
			subtrees = append(subtrees, left)
		}
	}
	return subtrees
}

// linker connects one leaf at a time. It never measures between cores that are
// already connected, which keeps dense data linear.
type linker struct {
	*Clustering
	sets  sets
	whole []int32 // by node: a group that all its cores are connected to, or one of the below
	edges [][2]int32

	leaf           int32
	balls, flipped kdtree.Probe
	held           [kernel.TileRows]uint32
}

const (
	coreless int32 = -1
	mixed    int32 = -2
)

// settle brings whole[node] up to date with its children or its groups.
func (l *linker) settle(node int32) {
	branch := l.Tree.Branches[node]
	if !branch.IsLeaf() {
		left, right := l.Tree.Children(node)
		l.whole[node] = l.common(l.whole[left], l.whole[right])
		return
	}
	whole := coreless
	for group := l.Starts[branch.First]; group < l.Starts[branch.End] && whole != mixed; group++ {
		whole = l.common(whole, group)
	}
	l.whole[node] = whole
}

func (l *linker) common(a, b int32) int32 {
	switch {
	case a == coreless:
		return b
	case b == coreless || a != mixed && b != mixed && l.sets.find(a) == l.sets.find(b):
		return a
	}
	return mixed
}

// connected returns the lanes of a leaf that are connected to group.
func (l *linker) connected(leaf, group int32) (lanes uint32) {
	root := l.sets.find(group)
	for own := l.Starts[leaf]; own < l.Starts[leaf+1]; own++ {
		if l.sets.find(own) == root {
			lanes |= l.Groups[own]
		}
	}
	return lanes
}

func (l *linker) enter(node int32, lanes uint32) {
	whole := l.whole[node]
	if whole >= 0 {
		lanes &^= l.connected(l.leaf, whole)
	}
	if whole == coreless || lanes == 0 {
		return
	}
	if lanes = l.balls.Touch(lanes, node); lanes == 0 {
		return
	}
	if branch := l.Tree.Branches[node]; branch.IsLeaf() {
		l.compare(branch.First, lanes)
	} else {
		near, far := l.balls.NearFirst(node, lanes)
		l.enter(near, lanes)
		l.enter(far, lanes)
	}
	if whole == mixed {
		l.settle(node)
	}
}

// compare connects some lanes of the current leaf to the cores of another.
func (l *linker) compare(other int32, lanes uint32) {
	for own := l.Starts[l.leaf]; lanes != 0; own++ {
		if l.Groups[own]&lanes == 0 {
			continue
		}
		mine := l.connected(l.leaf, own) & lanes
		lanes &^= mine
		reached := l.reach(mine, other, l.Cores[other]&^l.connected(other, own))
		for group := l.Starts[other]; reached != 0; group++ {
			if l.Groups[group]&reached != 0 && l.sets.union(own, group) {
				l.edges = append(l.edges, [2]int32{own, group})
			}
			reached &^= l.Groups[group]
		}
	}
}

// reach returns enough of the lanes theirs, in another leaf, to show each of its
// groups that the lanes mine can reach. It measures from the side with fewer.
func (l *linker) reach(mine uint32, other int32, theirs uint32) (reached uint32) {
	leaf, alone := &l.Tree.Leaves[other], l.Starts[other+1]-l.Starts[other] == 1
	flip := bits.OnesCount32(theirs) < bits.OnesCount32(mine)
	if flip {
		l.flipped.Aim(leaf, l.Limit)
	}
	for left := mine; !flip && left != 0 && (reached == 0 || !alone); left &= left - 1 {
		l.balls.Hold(&l.held, left&-left, leaf)
		reached |= l.held[bits.TrailingZeros32(left)] & theirs
	}
	for left := theirs; flip && left != 0 && (reached == 0 || !alone); left &= left - 1 {
		if l.flipped.Hold(&l.held, left&-left, &l.Tree.Leaves[l.leaf]); l.held[bits.TrailingZeros32(left)]&mine != 0 {
			reached |= left & -left
		}
	}
	return reached
}
