// Package density is exact DBSCAN over a tiled k-d tree, in linear memory. It
// trusts its input. Package dbscan and the stream clusterers stand on it.
package density

import (
	"context"
	"math"
	"math/bits"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// Noise is the label of a row in no cluster.
const Noise = -1

// Index is some rows, ready to be clustered with any parameters.
type Index struct {
	Tree    *kdtree.Tiled
	Rows    int
	Weights []float64 // nil for 1 each
}

// NewIndex indexes data, which must have rows. A partRows of 0 picks a size.
func NewIndex(ctx context.Context, e engine.Engine, data rows.Block, partRows int) (Index, error) {
	if partRows == 0 {
		partRows = usualPartRows(data)
	}
	tree, err := kdtree.BuildTiled(ctx, e, data, partRows)
	return Index{tree, data.Len(), data.Weights}, err
}

// usualPartRows makes at most about 24 parts, since each task's set-up grows with the
// whole tree. Wide rows are slower to search, so fewer of them are worth a task.
func usualPartRows(data rows.Block) int {
	return max(min(16384, (1<<18)/data.Cols), 512, data.Len()/24)
}

// Clustering says which rows of an index are cores, and of which cluster.
type Clustering struct {
	Index
	// Limit is the greatest squared distance of a neighbour, but for the coordinates' rounding.
	Limit float64
	// Sure is the squared distance within which all of a row's cores are in one cluster.
	Sure float64
	// Cores holds each leaf's core lanes. They fall into Groups, each known to be
	// in one cluster; those of a leaf start at its entry in Starts.
	Cores, Groups []uint32
	Starts        []int32
	// GroupLabels numbers the groups' clusters, by their first core row.
	GroupLabels []int32
	Clusters    int
	// NodeLabels holds the label of all the cores below each node, or [coreless] or [mixed].
	NodeLabels []int32
}

// squaredLimit returns the square of eps, plus the rounding error of eps itself and of a
// squared distance. [kdtree.Probe] allows for that of the coordinates.
func (x Index) squaredLimit(eps float64) float64 {
	return min(eps*eps*(1+float64(x.Tree.Cols+4)*0x1p-52), math.MaxFloat64)
}

// Cluster finds the cores and connects them. eps must be finite.
func (x Index) Cluster(ctx context.Context, e engine.Engine, eps, minWeight float64) (*Clustering, error) {
	leaves := len(x.Tree.Leaves)
	c := &Clustering{Index: x, Limit: x.squaredLimit(eps), Cores: make([]uint32, 0, leaves), Starts: make([]int32, 1, leaves+1)}
	c.Sure = 0.249 * c.Limit // two such cores are neighbours, with room for rounding
	parts, err := engine.Collect(ctx, e, engine.Map(engine.From(x.Tree.Parts), coreTask, coreRule{x, c.Limit, minWeight}))
	if err != nil {
		return nil, err
	}
	groupCount := 0
	for _, part := range parts {
		groupCount += len(part.Groups)
	}
	c.Groups = make([]uint32, 0, groupCount)
	firstRows := make([]int32, 0, groupCount)
	for _, part := range parts {
		for _, end := range part.Ends {
			c.Starts = append(c.Starts, int32(len(c.Groups))+end)
		}
		c.Cores = append(c.Cores, part.Lanes...)
		c.Groups = append(c.Groups, part.Groups...)
		firstRows = append(firstRows, part.FirstRows...)
	}
	kdtree.FreeGarbage(x.Rows)
	sets, err := c.link(ctx, e)
	if err != nil {
		return nil, err
	}
	c.GroupLabels, c.Clusters = sets.number(firstRows)
	c.labelNodes()
	kdtree.FreeGarbage(x.Rows)
	return c, nil
}

// IsCore says of each row whether it is a core.
func (c *Clustering) IsCore() []bool {
	core := make([]bool, c.Rows)
	for i, lanes := range c.Cores {
		for lane, row := range c.Tree.Leaves[i].Rows {
			core[row] = lanes>>lane&1 != 0
		}
	}
	return core
}

// EachGroup tells visit of each group's label, and of the label that it has in a
// clustering of the same index with a greater eps.
func (c *Clustering) EachGroup(wider *Clustering, visit func(label, widerLabel int32)) {
	for leaf := range int32(len(c.Cores)) {
		for group := c.Starts[leaf]; group < c.Starts[leaf+1]; group++ {
			visit(c.GroupLabels[group], wider.labelOf(leaf, bits.TrailingZeros32(c.Groups[group])))
		}
	}
}

// labelOf returns the label of a core.
func (c *Clustering) labelOf(leaf int32, lane int) int32 {
	group := c.Starts[leaf]
	for c.Groups[group]>>lane&1 == 0 {
		group++
	}
	return c.GroupLabels[group]
}

// eachLane ranges over the set bits of a mask.
func eachLane(mask uint32) func(func(int) bool) {
	return func(yield func(int) bool) {
		for mask != 0 && yield(bits.TrailingZeros32(mask)%kernel.TileRows) {
			mask &= mask - 1
		}
	}
}

// eachLeaf calls visit for the leaves of a span, until ctx ends.
func eachLeaf(ctx context.Context, span kdtree.Span, visit func(leaf int32)) error {
	for leaf := span.First; leaf < span.End; leaf++ {
		if leaf%16 == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		visit(leaf)
	}
	return nil
}
