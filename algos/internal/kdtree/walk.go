package kdtree

import (
	"math/bits"

	"github.com/quarry/quarry/algos/internal/kernel"
)

// Probe is a ball around each row of a leaf, to compare with the nodes of a tree.
// Its answers are those of [kernel.Balls], which it asks only what the grid leaves in doubt.
// A ball also holds a row that is outside only by the [representationError] of the two.
type Probe struct {
	Tree *Tiled
	// The limits of exact are as given, and those of widened include any such error.
	exact, widened kernel.Balls
	rough          kernel.GridBalls
	unpacked       []float64

	radius radius // as aimed
	uneven bool   // the radii may differ from that
}

// Aim centres the balls on a leaf of the tree, or of its [Tiled.Queries], and
// gives them all one squared radius.
func (p *Probe) Aim(leaf *Leaf, limit float64) {
	centers := leaf.Values
	if leaf.Trimmed > 0 {
		p.unpacked = sized(p.unpacked, p.Tree.Cols*kernel.TileRows)
		leaf.Tile().Unpack(p.unpacked)
		centers = p.unpacked
	}
	p.exact.Centers = centers
	p.widened.Centers = centers
	if p.uneven || p.radius.limit != limit || p.radius.exponent != leaf.Exponent {
		p.radius = newRadius(limit, leaf.Exponent, p.Tree.Cols)
		for ball := range p.exact.Limits {
			p.exact.Limits[ball] = limit
			p.widened.Limits[ball] = p.radius.widenedLimit
		}
		p.exact.Margin = p.radius.widenedLimit - limit
		p.uneven = false
	}
	if p.Tree.Grid != nil {
		p.rough.Aim(p.Tree.Grid, leaf.OnGrid, p.radius.widenedLimit)
	}
}

// Limit returns an upper bound on the squared distance of the rows that a ball holds.
func (p *Probe) Limit(ball int) float64 { return p.widened.Limits[ball] }

// SetLimit lowers a ball's [Probe.Limit].
func (p *Probe) SetLimit(ball int, limit float64) {
	p.exact.Limits[ball] = min(limit, p.radius.limit)
	p.widened.Limits[ball] = limit
	p.uneven = true
	if p.Tree.Grid != nil {
		p.rough.SetLimit(ball, limit)
	}
}

// SquaredDistance returns that from the centre of a ball to a lane of leaf.
func (p *Probe) SquaredDistance(ball int, leaf *Leaf, lane int) float64 {
	return p.exact.SquaredDistance(ball, leaf.Tile(), lane)
}

// SquaredDistances sets dst[lane] to the [Probe.SquaredDistance] of at least some lanes of leaf.
func (p *Probe) SquaredDistances(dst *[kernel.TileRows]float64, ball int, leaf *Leaf, lanes uint32) {
	p.exact.SquaredDistances(dst, ball, leaf.Tile(), lanes)
}

// Hold sets masks[i], for each ball i in which, to the lanes of leaf that it holds.
// The bits of unused lanes have no meaning.
func (p *Probe) Hold(masks *[kernel.TileRows]uint32, which uint32, leaf *Leaf) {
	// The grid has half a unit to spare for the widening.
	if leaf.OnGrid != nil && p.radius.widening*p.Tree.Grid.Scale <= 0.5 {
		which = p.rough.Hold(masks, which, leaf.OnGrid)
	}
	if marginal := p.exact.Hold(masks, which, leaf.Tile(), len(leaf.Rows)); marginal != 0 {
		p.addMarginalRows(masks, marginal, leaf)
	}
}

// addMarginalRows adds to some balls' masks the lanes that are outside only by representation error.
func (p *Probe) addMarginalRows(masks *[kernel.TileRows]uint32, balls uint32, leaf *Leaf) {
	var candidates [kernel.TileRows]uint32
	p.widened.Hold(&candidates, balls, leaf.Tile(), len(leaf.Rows))
	for ; balls != 0; balls &= balls - 1 {
		ball := bits.TrailingZeros32(balls)
		for lanes := candidates[ball] &^ masks[ball] & leaf.Lanes(); lanes != 0; lanes &= lanes - 1 {
			if p.radius.contains(p.exact.Centers[ball:], leaf.Tile(), bits.TrailingZeros32(lanes)) {
				masks[ball] |= lanes & -lanes
			}
		}
	}
}

// Touch returns the balls of which that may hold a row below node.
func (p *Probe) Touch(which uint32, node int32) (touching uint32) {
	if t := p.Tree; t.Grid != nil {
		if touching, which = p.rough.Touch(which, t.GridBoxes[int(node)*t.Grid.BoxWords():]); which == 0 {
			return touching
		}
	}
	return touching | p.widened.Touch(which, p.Tree.Box(node))
}

// NearFirst returns a node's children, the one nearer to the first of some balls first.
func (p *Probe) NearFirst(node int32, balls uint32) (near, far int32) {
	left, right := p.Tree.Children(node)
	if b := &p.Tree.Branches[node]; p.exact.Centers[int(b.Column)*kernel.TileRows+bits.TrailingZeros32(balls)] > b.Cut {
		return right, left
	}
	return left, right
}

// Walk takes a probe through its tree, to the leaves that it touches.
type Walk struct {
	Probe
	// Open holds the balls that are still searching. Visit may close them, and
	// may shrink their limits.
	Open uint32
	// Visit receives a leaf and the open balls that touch its box.
	Visit func(leaf int32, balls uint32)
	// Spared, if set, returns the balls that need not enter a node.
	Spared func(node int32) uint32
}

// Around visits every leaf but the given one, those nearest in the tree first.
func (w *Walk) Around(leaf int32) {
	t := w.Tree
	for node := t.Leaves[leaf].Node; node != t.Root() && w.Open != 0; node = t.Branches[node].Parent {
		left, right := t.Children(t.Branches[node].Parent)
		w.enter(left+right-node, w.Open)
	}
}

// All visits every leaf, those nearest to an open ball first.
func (w *Walk) All() { w.enter(w.Tree.Root(), w.Open) }

func (w *Walk) enter(node int32, balls uint32) {
	t := w.Tree
	if w.Spared != nil {
		if balls &^= w.Spared(node); balls == 0 {
			return
		}
	}
	if balls = w.Touch(balls, node); balls == 0 {
		return
	}
	if branch := t.Branches[node]; branch.IsLeaf() {
		w.Visit(branch.First, balls)
		return
	}
	near, far := w.NearFirst(node, balls)
	if w.enter(near, balls); balls&w.Open != 0 {
		w.enter(far, balls&w.Open)
	}
}
