package density

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/internal/kernel"
)

type coreRule struct {
	Index
	Limit, MinWeight float64
}

// cores is one part's share of a [Clustering].
type cores struct {
	Lanes     []uint32 // by leaf
	Ends      []int32  // by leaf, into Groups
	Groups    []uint32
	FirstRows []int32 // by group
}

// coreTask counts each row's neighbours only until it has enough. Most rows of a
// cluster find them in their own leaf.
var coreTask = engine.NewTask("dbscan.cores", func(ctx context.Context, _ int, span kdtree.Span, rule coreRule) (found cores, err error) {
	var (
		own, held [kernel.TileRows]uint32
		lacking   [kernel.TileRows]float64
	)
	leaves := span.End - span.First
	found = cores{make([]uint32, 0, leaves), make([]int32, 0, leaves), make([]uint32, 0, leaves), make([]int32, 0, leaves)}
	enough := [kernel.TileRows]float64(slices.Repeat([]float64{rule.MinWeight}, kernel.TileRows))
	w := kdtree.Walk{Probe: kdtree.Probe{Tree: rule.Tree}}
	count := func(held *[kernel.TileRows]uint32, leaf *kdtree.Leaf, balls uint32) {
		w.Hold(held, balls, leaf)
		lanes, open := leaf.Lanes(), w.Open
		for ball := range eachLane(balls) {
			if rule.Weights == nil {
				lacking[ball] -= float64(bits.OnesCount32(held[ball] & lanes))
			} else {
				for lane := range eachLane(held[ball] & lanes) {
					lacking[ball] -= rule.Weights[leaf.Rows[lane]]
				}
			}
			var done uint32
			if lacking[ball] <= 0 {
				done = 1
			}
			open &^= done << ball
		}
		w.Open = open
	}
	w.Visit = func(leaf int32, balls uint32) { count(&held, &rule.Tree.Leaves[leaf], balls) }
	err = eachLeaf(ctx, span, func(i int32) {
		leaf := &rule.Tree.Leaves[i]
		w.Aim(leaf, rule.Limit)
		w.Open, lacking = leaf.Lanes(), enough
		count(&own, leaf, w.Open)
		w.Around(i)
		found.addLeaf(leaf, leaf.Lanes()&^w.Open, &own)
	})
	return found, err
})

// addLeaf divides a leaf's cores into the groups that connect within it.
func (c *cores) addLeaf(leaf *kdtree.Leaf, lanes uint32, neighbors *[kernel.TileRows]uint32) {
	c.Lanes = append(c.Lanes, lanes)
	for lanes != 0 {
		group := lanes & -lanes
		for spread := uint32(0); spread != group && group != lanes; {
			lane := bits.TrailingZeros32(group &^ spread)
			group, spread = group|neighbors[lane]&lanes, spread|1<<lane
		}
		first := int32(math.MaxInt32)
		for lane := range eachLane(group) {
			first = min(first, leaf.Rows[lane])
		}
		c.Groups, c.FirstRows, lanes = append(c.Groups, group), append(c.FirstRows, first), lanes&^group
	}
	c.Ends = append(c.Ends, int32(len(c.Groups)))
}
