package knn

import (
	"context"
	"fmt"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/kv"
	"github.com/quarry/quarry/algos/rows"
)

// bucketRows is what a bucket of a [hashIndex] holds.
type bucketRows struct {
	Key   string
	Heads []int32
}

// load puts the buckets in the store, unless they are there.
func (x *hashIndex) load(ctx context.Context, cfg Config, buckets []bucketRows, info *Info) error {
	inputs := [][]byte{view[byte](x.Points.Data.Data)}
	for _, b := range buckets {
		inputs = append(inputs, []byte(b.Key), view[byte](b.Heads))
	}
	x.Shelf = newShelf(cfg.Store, fmt.Sprint(Hash, x.Screen.Grid, x.Screen.Frame, kernel.TileRows, x.Screen.panelRows()), inputs...)
	return x.Shelf.load(ctx, info, func(lent shelf, loaded bool) error {
		if loaded {
			return nil
		}
		batches := engine.From(requests(buckets, func(b bucketRows) int { return x.storedBytes(len(b.Heads)) }))
		_, err := engine.Collect(ctx, cfg.Runner(), engine.Map(batches, writeTask, writing{x.Points.Data, x.Screen, lent}))
		return err
	})
}

func (x *hashIndex) storedBytes(heads int) int { return 4 * heads * (1 + x.Screen.words()) }

type writing struct {
	Data   rows.Block
	Screen screen
	Shelf  shelf
}

var writeTask = engine.NewTask("knn.write", func(ctx context.Context, _ int, buckets []bucketRows, w writing) (int, error) {
	var cells []kv.Cell
	for _, b := range buckets {
		for heads := range slices.Chunk(b.Heads, w.Screen.panelRows()) {
			room := make([]int32, 0, (len(heads)+kernel.TileRows-1)/kernel.TileRows*kernel.TileRows*w.Screen.words()+kernel.SieveRows)
			value := append(w.Screen.pack(room, w.Data, heads), heads...)
			cells = append(cells, kv.Cell{Key: w.Shelf.Prefix + b.Key, Version: int64(heads[0]), Value: view[byte](value)})
		}
	}
	return len(cells), w.Shelf.put(ctx, cells)
})

// panelOf reads a cell that writeTask wrote, where it lies: the tiles and then
// their heads, in this machine's byte order.
func (x *hashIndex) panelOf(cell kv.Cell) (panel, error) {
	words, tileWords := len(cell.Value)/4, kernel.TileRows*x.Screen.words()
	tiles := (words + tileWords + kernel.TileRows - 1) / (tileWords + kernel.TileRows)
	heads := words - tiles*tileWords
	if tiles >= 1 && tiles*kernel.TileRows <= kernel.SieveRows && heads > (tiles-1)*kernel.TileRows {
		n := uint(x.Points.Data.Len())
		p := panel{view[int32](cell.Value)[words-heads:], view[int32](cell.Value)[:words-heads]}
		if !slices.ContainsFunc(p.Heads, func(head int32) bool { return uint(head) >= n }) {
			return p, nil
		}
	}
	return panel{}, fmt.Errorf("the store holds %d bytes under key %s, which are no bucket of this model", len(cell.Value), cell.Key)
}
