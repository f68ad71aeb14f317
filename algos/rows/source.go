package rows

import (
	"context"
	"slices"

	"github.com/quarry/quarry/algos/engine"
)

// Source is rows that tasks can read, wherever they are: a [Block] in this
// process, or [Kept] on a cluster. The same rows make the same partitions.
type Source interface {
	Dims() (rows, cols int)
	// Split returns a dataset whose partitions are runs of size rows; the last
	// may be shorter. It panics unless size is positive.
	Split(size int) engine.Dataset[Block]
}

// Dims implements [Source].
func (b Block) Dims() (rows, cols int) { return b.Len(), b.Cols }

// PartitionRows returns the usual size of a partition of n rows: 4,096 rows or 4 MiB,
// whichever is less, or as many as make 256 partitions, up to about 64 MiB each.
func PartitionRows(n, cols int) int {
	const usual, partitions, usualValues, mostValues = 4096, 256, 1 << 19, 1 << 23
	cols = max(cols, 1)
	return max(1, min(usual, usualValues/cols), min((n+partitions-1)/partitions, mostValues/cols))
}

// Kept is rows that tasks have left with an engine.
type Kept struct {
	Cols   int
	Values engine.Kept[float64]
	// Bounds may be empty. If it is known, it spares scaling a pass.
	Bounds Bounds
}

// Dims implements [Source].
func (k Kept) Dims() (rows, cols int) { return k.Values.Len() / max(k.Cols, 1), k.Cols }

// Split implements [Source].
func (k Kept) Split(size int) engine.Dataset[Block] {
	return engine.Map(engine.From(slices.Collect(k.Values.Chunks(size*k.Cols))), loadTask, k.Cols)
}

// Load returns all the rows, which must not be changed; see [engine.Kept.Load].
func (k Kept) Load(ctx context.Context) (Block, error) {
	values, err := k.Values.Load(ctx)
	return Block{Cols: k.Cols, Data: values}, err
}

var loadTask = engine.NewTask("rows.load", func(ctx context.Context, _ int, values engine.Kept[float64], cols int) (Block, error) {
	return Kept{Cols: cols, Values: values}.Load(ctx)
})

// Bounds is each column's least and greatest value. The zero value has seen no row.
type Bounds struct{ Least, Greatest []float64 }

// Add widens b to hold some rows. A NaN makes both of its column's bounds NaN.
func (b *Bounds) Add(data Block) {
	if b.Least == nil && data.Len() > 0 {
		b.Least, b.Greatest = slices.Clone(data.Row(0)), slices.Clone(data.Row(0))
	}
	for i := range data.Len() {
		row := data.Row(i)
		least, greatest := b.Least[:len(row)], b.Greatest[:len(row)]
		for j, v := range row {
			if !(v >= least[j] && v <= greatest[j]) {
				least[j], greatest[j] = min(least[j], v), max(greatest[j], v)
			}
		}
	}
}

// Merge widens b to hold other.
func (b *Bounds) Merge(other Bounds) {
	b.Add(Block{Cols: len(other.Least), Data: slices.Concat(other.Least, other.Greatest)})
}

// Labelled is a partition with a label for each of its rows.
type Labelled struct {
	Block
	// First is the number of its first row in the whole, from 0.
	First  int
	Labels []int32
}
