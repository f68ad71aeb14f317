package kdtree

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// Tiled is the same splits laid out for asking a whole leaf's queries at once,
// with exact distances: a binary tree whose leaves are tiles. See [Walk].
type Tiled struct {
	Cols int
	// Branches lists the nodes, each after its children, so the root is last.
	Branches []Branch
	// Boxes holds each node's bounding box, as [kernel.Balls.Touch] takes it.
	Boxes  []float64
	Leaves []Leaf
	// Parts divides the leaves into subtrees of a size for one task.
	Parts []Span
	// Grid is nil for narrow rows. Otherwise each leaf and each box has a copy on it.
	Grid      *kernel.Grid
	GridBoxes []int32

	arena *arena // of a tree of one part
}

// Span is the leaves from First up to End.
type Span struct{ First, End int32 }

// Branch is a node of a [Tiled]. Node i of n leaves has 2n - 2 nodes below it,
// which gives its children: see [Tiled.Children].
type Branch struct {
	Span
	Parent int32 // 0 for the root
	// Its children lie to each side of Cut in Column. If no column parts them, Cut is the greatest float.
	Column int32
	Cut    float64
}

// Leaf holds up to [kernel.TileRows] rows, one in each lane of its tile.
type Leaf struct {
	Node int32
	// Exponent bounds the coordinates: each is below 2^Exponent in magnitude.
	Exponent int16
	// Trimmed is the number of unused lanes that Values omits from each column but the last.
	Trimmed int16
	Rows    []int32
	Values  []float64
	OnGrid  []int32
}

// Tile returns the leaf's coordinates.
func (l *Leaf) Tile() kernel.Tile {
	return kernel.Tile{Values: l.Values, Stride: kernel.TileRows - int(l.Trimmed)}
}

// Lanes returns the lanes that are in use.
func (l *Leaf) Lanes() uint32 { return 1<<len(l.Rows) - 1 }

// DropCoordinates makes garbage of all but the leaves' Rows.
func (t *Tiled) DropCoordinates() {
	for i, leaf := range t.Leaves {
		t.Leaves[i] = Leaf{Rows: leaf.Rows}
	}
	*t = Tiled{Leaves: t.Leaves}
}

// Root returns the node that holds all others.
func (t *Tiled) Root() int32 { return int32(len(t.Branches) - 1) }

// IsLeaf reports whether the node has no children.
func (b Branch) IsLeaf() bool { return b.End-b.First == 1 }

// Children returns the two halves of a node that is not a leaf.
func (t *Tiled) Children(node int32) (left, right int32) {
	span := t.Branches[node-1].Span
	return node - 2*(span.End-span.First), node - 1
}

// Box returns a node's bounding box.
func (t *Tiled) Box(node int32) []float64 { return t.Boxes[int(node)*2*t.Cols:][:2*t.Cols] }

// BuildTiled returns a tree of all the rows of data, of which there must be some.
// Each part has at most partRows rows, and is built as a task.
func BuildTiled(ctx context.Context, e engine.Engine, data rows.Block, partRows int) (*Tiled, error) {
	var grid *kernel.Grid
	if data.Cols >= gridCols && kernel.Vectorised() {
		grid = kernel.NewGrid(data)
	}
	t, err := buildTiled(ctx, e, tileSource{data, grid}, partRows)
	if err == nil && grid != nil {
		t.Grid, t.GridBoxes = grid, make([]int32, 0, len(t.Branches)*grid.BoxWords())
		for node := range int32(len(t.Branches)) {
			t.GridBoxes = grid.AppendBox(t.GridBoxes, t.Box(node))
		}
	}
	return t, err
}

// From gridCols columns on, rough distances save more than their copy of the rows costs.
const gridCols = 16

// Queries is [BuildTiled] for rows whose leaves will search t.
func (t *Tiled) Queries(ctx context.Context, e engine.Engine, data rows.Block, partRows int) (*Tiled, error) {
	return buildTiled(ctx, e, tileSource{data, t.Grid}, partRows)
}

type tileSource struct {
	Data rows.Block
	Grid *kernel.Grid
}

func buildTiled(ctx context.Context, e engine.Engine, source tileSource, partRows int) (*Tiled, error) {
	data := source.Data
	var parts [][]int32
	var joins []int // how many nodes are complete after each part
	var divide func(which []int32)
	split := newSplitter(data).forWidth()
	divide = func(which []int32) {
		if len(which) <= max(partRows, kernel.TileRows) {
			parts, joins = append(parts, which), append(joins, 0)
			return
		}
		cut := split(which)
		divide(which[:cut])
		divide(which[cut:])
		joins[len(joins)-1]++
	}
	FreeGarbage(data.Len())
	divide(Indices(data.Len()))
	FreeGarbage(data.Len())

	t := new(Tiled)
	if len(parts) > 1 {
		const minAverageLeafRows = kernel.TileRows / 2 // Capacity that is never written costs no memory.
		t.reset(data.Cols, data.Len()/minAverageLeafRows)
	}
	err := engine.Each(ctx, e, engine.Map(engine.From(parts), tileTask, source), func(i int, subtree *Tiled) error {
		// A part's indices become its leaves' Rows.
		indices := parts[i]
		for j := range subtree.Leaves {
			leaf := &subtree.Leaves[j]
			n := copy(indices, leaf.Rows)
			leaf.Rows, indices = indices[:n:n], indices[n:]
		}
		if len(parts) == 1 {
			t = subtree
			return nil
		}
		t.graft(subtree)
		for range joins[i] {
			t.join()
		}
		if subtree.arena != nil {
			subtree.arena.tiles, subtree.arena.onGrid = nil, nil // which t now owns
			subtree.Release()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	FreeGarbage(data.Len())
	return t, nil
}

// arena is the memory of a tree, and the scratch space for building it.
type arena struct {
	tree                    Tiled
	tiles, gathered, padded []float64
	order, above, onGrid    []int32
	sizes                   []uint8
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

// sized returns n values that are not cleared, in s if it has the capacity.
func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// reset empties t, and reserves capacity for so many leaves.
func (t *Tiled) reset(cols, leaves int) {
	*t = Tiled{Cols: cols, Leaves: emptied(t.Leaves, leaves), Branches: emptied(t.Branches, 2*leaves), Boxes: emptied(t.Boxes, 4*leaves*cols)}
}

// emptied returns an empty slice with capacity for n values. Unlike [slices.Grow], it does not write a new one.
func emptied[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, 0, n+n/8)
	}
	return s[:0]
}

// Release lets later trees use the memory of t, which must not be used again. That
// is optional, and pays where many small trees are built.
func (t *Tiled) Release() {
	if a := t.arena; a != nil {
		t.arena = nil
		arenas.Put(a)
	}
}

// tileStride returns the [kernel.Tile] stride of a leaf. Leaves are about 70% full, and
// narrow ones drop the unused lanes.
func tileStride(rowCount, cols int) int {
	if cols > narrowCols {
		return kernel.TileRows
	}
	return rowCount
}

var tileTask = engine.NewTask("kdtree.tile", func(_ context.Context, _ int, which []int32, source tileSource) (*Tiled, error) {
	a := arenas.Get().(*arena)
	data, isNarrow := source.Data, source.Data.Cols <= narrowCols
	if isNarrow {
		a.tiles = sized(a.tiles, len(which)*data.Cols+kernel.TileRows) // A tile's last column is read whole.
	}
	// Splitting a compact copy stays in the cache. Narrow tiles then overwrite it.
	local := data
	switch {
	case len(which) == data.Len():
	case isNarrow:
		local = Gather(a.tiles, data, which)
	default:
		local = Gather(emptied(a.gathered, len(which)*data.Cols), data, which)
		a.gathered = local.Data
	}
	a.divide(local)

	leaves := (len(a.sizes) + 1) / 2
	if isNarrow {
		local = data
		a.padded = sized(a.padded, kernel.TileRows*data.Cols)
		translateIndices(a.order, which)
	} else {
		a.tiles = sized(a.tiles, leaves*kernel.TileRows*data.Cols)
	}
	t := &a.tree
	t.reset(local.Cols, leaves)
	t.arena = a
	if source.Grid != nil {
		a.onGrid = sized(a.onGrid, leaves*kernel.TileRows*source.Grid.Words())
	}
	order, tiles, onGrid := a.order, a.tiles, a.onGrid
	for _, size := range a.sizes {
		if size == 0 {
			t.join()
			continue
		}
		tiles = t.addLeaf(local, order[:size:size], tiles)
		if source.Grid != nil {
			packed := source.Grid.Pack(onGrid[:0], local, order[:size])
			t.Leaves[len(t.Leaves)-1].OnGrid, onGrid = slices.Clip(packed), onGrid[len(packed):]
		}
		order = order[size:]
	}
	if !isNarrow {
		translateIndices(a.order, which)
	}
	t.Parts = []Span{{0, int32(leaves)}}
	return t, nil
})

// translateIndices replaces each index into which by its element.
func translateIndices(indices, which []int32) {
	for at, i := range indices {
		indices[at] = which[i]
	}
}

// divide sets order to the rows of data leaf by leaf, and sizes to the size of each leaf,
// with a 0 for each join.
func (a *arena) divide(data rows.Block) {
	a.order = emptied(a.order, data.Len())[:data.Len()]
	for i := range a.order {
		a.order[i] = int32(i)
	}
	a.sizes = a.sizes[:0]
	s := newSplitter(data)
	s.above = emptied(a.above, data.Len())
	split := s.forWidth()
	var divide func(order []int32)
	divide = func(order []int32) {
		if len(order) <= kernel.TileRows {
			a.sizes = append(a.sizes, uint8(len(order)))
			return
		}
		cut := split(order)
		divide(order[:cut])
		divide(order[cut:])
		a.sizes = append(a.sizes, 0)
	}
	divide(a.order)
	a.above = s.above
}

// addLeaf stores the chosen rows of data at the start of tiles, and returns the rest of tiles.
func (t *Tiled) addLeaf(data rows.Block, which []int32, tiles []float64) (rest []float64) {
	t.Boxes = t.Boxes[:len(t.Boxes)+2*t.Cols]
	box, stride := t.Box(t.Root()+1), tileStride(len(which), t.Cols)
	if stride == kernel.TileRows {
		kernel.FillTile(tiles, box, data, which)
	} else {
		kernel.FillTile(t.arena.padded, box, data, which)
		for c := range t.Cols {
			copy(tiles[c*stride:], t.arena.padded[c*kernel.TileRows:][:kernel.TileRows])
		}
	}
	var magnitude float64
	for _, bound := range box {
		if math.Abs(bound) > magnitude {
			magnitude = math.Abs(bound)
		}
	}
	_, exponent := math.Frexp(max(magnitude, math.SmallestNonzeroFloat64))
	first := int32(len(t.Leaves))
	t.Branches = append(t.Branches, Branch{Span: Span{first, first + 1}})
	t.Leaves = append(t.Leaves, Leaf{
		Node: t.Root(), Exponent: int16(exponent), Trimmed: int16(kernel.TileRows - stride),
		Rows: which, Values: tiles[:(t.Cols-1)*stride+kernel.TileRows],
	})
	return tiles[t.Cols*stride:]
}

// join gives the last two subtrees a parent.
func (t *Tiled) join() {
	node := int32(len(t.Branches))
	left, right := t.Children(node)
	t.Branches[left].Parent, t.Branches[right].Parent = node, node
	branch := Branch{Span: Span{t.Branches[left].First, t.Branches[right].End}, Cut: math.MaxFloat64}
	t.Boxes = slices.Grow(t.Boxes, 2*t.Cols)[:len(t.Boxes)+2*t.Cols]
	box, a, b := t.Box(node), t.Box(left), t.Box(right)
	for c := 0; c < len(box); c += 2 {
		box[c], box[c+1] = min(a[c], b[c]), max(a[c+1], b[c+1])
		if a[c+1] < b[c] { // the column of the split, or one as good
			branch.Column, branch.Cut = int32(c/2), (a[c+1]+b[c])/2
		}
	}
	t.Branches = append(t.Branches, branch)
}

// graft appends a subtree.
func (t *Tiled) graft(subtree *Tiled) {
	nodes, leaves := int32(len(t.Branches)), int32(len(t.Leaves))
	for _, b := range subtree.Branches {
		b.First, b.End, b.Parent = b.First+leaves, b.End+leaves, b.Parent+nodes
		t.Branches = append(t.Branches, b)
	}
	for _, leaf := range subtree.Leaves {
		leaf.Node += nodes
		t.Leaves = append(t.Leaves, leaf)
	}
	t.Boxes = append(t.Boxes, subtree.Boxes...)
	t.Parts = append(t.Parts, t.Branches[t.Root()].Span)
}
