package density

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// Labels returns each row's cluster. A row that is not a core takes that of its
// nearest core within reach; of two equally near, the one whose coordinates sort first.
func (c *Clustering) Labels(ctx context.Context, e engine.Engine) ([]int, error) {
	borders, err := findBorders(ctx, e, labelRequest{Clustering: c})
	if err != nil {
		return nil, err
	}
	return c.labelRows(borders), nil
}

// TakeLabels is [Clustering.Labels] with a lower peak of memory: it frees most of the
// tree, which must not be used again, before it allocates the result.
func (c *Clustering) TakeLabels(ctx context.Context, e engine.Engine) ([]int, error) {
	borders, err := findBorders(ctx, e, labelRequest{Clustering: c})
	if err != nil {
		return nil, err
	}
	c.Tree.DropCoordinates()
	kdtree.FreeGarbage(c.Rows)
	return c.labelRows(borders), nil
}

// labelRows returns the label of each indexed row, given those of the border rows.
func (c *Clustering) labelRows(borders [][]border) []int {
	labels := labelBorders(borders, c.Rows)
	for i := range c.Tree.Leaves {
		leafRows := c.Tree.Leaves[i].Rows
		for group := c.Starts[i]; group < c.Starts[i+1]; group++ {
			label := int(c.GroupLabels[group])
			for lane := range eachLane(c.Groups[group]) {
				labels[leafRows[lane]] = label
			}
		}
	}
	return labels
}

// Predict labels other rows as if they were not cores.
func (c *Clustering) Predict(ctx context.Context, e engine.Engine, data rows.Block) ([]int, error) {
	queries, err := c.Tree.Queries(ctx, e, data, usualPartRows(data))
	if err != nil {
		return nil, err
	}
	defer queries.Release()
	borders, err := findBorders(ctx, e, labelRequest{c, queries})
	if err != nil {
		return nil, err
	}
	return labelBorders(borders, data.Len()), nil
}

// OfCores returns the clustering whose cores are all the indexed rows, with given labels.
func (x Index) OfCores(eps float64, labels []int) *Clustering {
	c := &Clustering{Index: x, Limit: x.squaredLimit(eps), Starts: []int32{0}}
	for _, leaf := range x.Tree.Leaves {
		for lane, row := range leaf.Rows {
			c.Groups, c.GroupLabels = append(c.Groups, 1<<lane), append(c.GroupLabels, int32(labels[row]))
		}
		c.Cores, c.Starts = append(c.Cores, leaf.Lanes()), append(c.Starts, int32(len(c.Groups)))
	}
	c.labelNodes()
	return c
}

// labelNodes sets NodeLabels.
func (c *Clustering) labelNodes() {
	common := func(a, b int32) int32 {
		if a != b && a != coreless && b != coreless {
			return mixed
		} else if a == coreless {
			return b
		}
		return a
	}
	c.NodeLabels = make([]int32, len(c.Tree.Branches))
	for node, branch := range c.Tree.Branches {
		label := coreless
		if branch.IsLeaf() {
			for _, own := range c.GroupLabels[c.Starts[branch.First]:c.Starts[branch.End]] {
				label = common(label, own)
			}
		} else {
			left, right := c.Tree.Children(int32(node))
			label = common(c.NodeLabels[left], c.NodeLabels[right])
		}
		c.NodeLabels[node] = label
	}
}

type labelRequest struct {
	Clustering *Clustering
	Queries    *kdtree.Tiled // nil for the clustering's own rows
}

// border is a row that is not a core point, but is within reach of one.
type border struct{ Row, Label int32 }

// findBorders returns the border rows of each part of the requested tree.
func findBorders(ctx context.Context, e engine.Engine, request labelRequest) ([][]border, error) {
	parts := cmp.Or(request.Queries, request.Clustering.Tree).Parts
	return engine.Collect(ctx, e, engine.Map(engine.From(parts), labelTask, request))
}

// labelBorders returns rowCount labels, which are [Noise] except for borders.
func labelBorders(borders [][]border, rowCount int) []int {
	labels := slices.Repeat([]int{Noise}, rowCount)
	for _, part := range borders {
		for _, b := range part {
			labels[b.Row] = int(b.Label)
		}
	}
	return labels
}

// borderBuffers holds the *[]border that tasks append to before they know the length.
var borderBuffers = sync.Pool{New: func() any { return new([]border) }}

var labelTask = engine.NewTask("dbscan.label", func(ctx context.Context, _ int, span kdtree.Span, request labelRequest) ([]border, error) {
	buffer := borderBuffers.Get().(*[]border)
	defer borderBuffers.Put(buffer)
	c, borders := request.Clustering, (*buffer)[:0]
	r := newReacher(c)
	var labels [kernel.TileRows]int32
	search := func(leaf *kdtree.Leaf, lanes uint32, walk func(*kdtree.Walk)) {
		r.label(&labels, leaf, lanes, walk)
		for lane := range eachLane(lanes) {
			if labels[lane] != Noise {
				borders = append(borders, border{leaf.Rows[lane], labels[lane]})
			}
		}
	}
	err := eachLeaf(ctx, span, func(i int32) {
		if request.Queries != nil {
			leaf := &request.Queries.Leaves[i]
			search(leaf, leaf.Lanes(), (*kdtree.Walk).All)
		} else if leaf := &c.Tree.Leaves[i]; leaf.Lanes() != c.Cores[i] {
			search(leaf, leaf.Lanes()&^c.Cores[i], func(w *kdtree.Walk) {
				w.Visit(i, w.Open)
				w.Around(i)
			})
		}
	})
	*buffer = borders
	return append([]border(nil), borders...), err // nil if empty, whatever the buffer was
})

// reacher finds the clusters within reach of each of a tile of rows. Most rows reach
// one at most, and need not know which of its cores is nearest.
type reacher struct {
	*Clustering
	walk    kdtree.Walk
	reached []reach // no ball is in two
	held    [kernel.TileRows]uint32
	nearest nearest // for the balls that reach several, which the walk closes
}

// reach is the balls that have reached a cluster.
type reach struct {
	label int32
	balls uint32
}

func newReacher(c *Clustering) *reacher {
	r := &reacher{Clustering: c, nearest: nearest{Clustering: c}}
	r.walk = kdtree.Walk{Probe: kdtree.Probe{Tree: c.Tree}, Visit: r.visit, Spared: r.spared}
	r.nearest.Walk = kdtree.Walk{Probe: kdtree.Probe{Tree: c.Tree}, Visit: r.nearest.visit}
	return r
}

// label sets the labels of some lanes of a leaf. search takes a walk to every leaf.
func (r *reacher) label(labels *[kernel.TileRows]int32, leaf *kdtree.Leaf, lanes uint32, search func(*kdtree.Walk)) {
	r.walk.Aim(leaf, r.Limit)
	r.walk.Open, r.reached = lanes, r.reached[:0]
	search(&r.walk)
	for ball := range eachLane(lanes) {
		labels[ball] = Noise
	}
	for _, cluster := range r.reached {
		for ball := range eachLane(cluster.balls) {
			labels[ball] = cluster.label
		}
	}
	if n, torn := &r.nearest, lanes&^r.walk.Open; torn != 0 {
		n.Aim(leaf, r.Limit)
		n.Open, n.found = torn, 0
		search(&n.Walk)
		for ball := range eachLane(torn) {
			labels[ball] = r.labelOf(n.best[ball].leaf, int(n.best[ball].lane))
		}
	}
}

// spared returns the balls to which the cores below a node are nothing new.
func (r *reacher) spared(node int32) uint32 {
	label := r.NodeLabels[node]
	if label == coreless {
		return math.MaxUint32
	}
	for _, cluster := range r.reached {
		if cluster.label == label {
			return cluster.balls
		}
	}
	return 0
}

func (r *reacher) visit(leaf int32, balls uint32) {
	if r.Cores[leaf] == 0 {
		return
	}
	r.walk.Hold(&r.held, balls, &r.Tree.Leaves[leaf])
	for group := r.Starts[leaf]; group < r.Starts[leaf+1]; group++ {
		next := reach{label: r.GroupLabels[group]}
		for ball := range eachLane(balls) {
			next.balls |= min(r.held[ball]&r.Groups[group], 1) << ball
		}
		r.note(next)
	}
}

func (r *reacher) note(next reach) {
	for _, cluster := range r.reached {
		if cluster.label != next.label {
			r.walk.Open &^= cluster.balls & next.balls
		}
		next.balls &^= cluster.balls
	}
	if at := slices.IndexFunc(r.reached, func(c reach) bool { return c.label == next.label }); at >= 0 {
		r.reached[at].balls |= next.balls
	} else if next.balls != 0 {
		r.reached = append(r.reached, next)
	}
}

// nearest searches for the nearest core to each of a tile of rows.
type nearest struct {
	*Clustering
	kdtree.Walk
	found uint32
	best  [kernel.TileRows]place
	held  [kernel.TileRows]uint32
}

type place struct{ leaf, lane int32 }

func (n *nearest) visit(leaf int32, balls uint32) {
	if n.Cores[leaf] == 0 {
		return
	}
	cores := &n.Walk.Tree.Leaves[leaf]
	n.Hold(&n.held, balls, cores)
	for ball := range eachLane(balls) {
		for lane := range eachLane(n.held[ball] & n.Cores[leaf]) {
			squared, at := n.SquaredDistance(ball, cores, lane), place{leaf, int32(lane)}
			if limit := n.Walk.Limit(ball); squared < limit || squared == limit && (n.found>>ball&1 == 0 || n.sortsBefore(at, n.best[ball])) {
				n.best[ball], n.found = at, n.found|1<<ball
				n.SetLimit(ball, squared)
			}
			if squared <= n.Sure {
				n.Open &^= 1 << ball // any nearer core is in the same cluster
				break
			}
		}
	}
}

func (n *nearest) sortsBefore(a, b place) bool {
	tree := n.Walk.Tree
	first, second := tree.Leaves[a.leaf].Tile(), tree.Leaves[b.leaf].Tile()
	for c := range tree.Cols {
		if u, v := first.Values[c*first.Stride+int(a.lane)], second.Values[c*second.Stride+int(b.lane)]; u != v {
			return u < v
		}
	}
	return false
}
