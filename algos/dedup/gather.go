package dedup

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/quarry/quarry/algos/dedup/internal/near"
	"github.com/quarry/quarry/algos/dedup/internal/record"
	"github.com/quarry/quarry/algos/engine"
)

// collapsed is a partition's lines with their exact copies collapsed.
type collapsed struct {
	Kinds kindTable
	// Text holds the distinct lines end to end. Line i is from Starts[i] up to Starts[i+1].
	Text   engine.Kept[byte]
	Starts engine.Kept[int64]
	Hashes engine.Kept[uint64] // two for each
}

// collapser is the room that collapsing takes, which serves one partition after another.
type collapser struct {
	numbers near.Numbers
	text    []byte
	starts  []int64
	of      []int32
}

var rooms = sync.Pool{New: func() any { return new(collapser) }}

var collapse = engine.NewTask("dedup.collapse", func(ctx context.Context, _ int, lines Lines, _ struct{}) ([]collapsed, error) {
	const runBytes = 8 << 20 // text is kept in runs, so that a large one is never copied as it grows
	c := rooms.Get().(*collapser)
	defer rooms.Put(c)
	c.numbers.Reset(1 << 10)
	c.text, c.starts, c.of = c.text[:0], append(c.starts[:0], 0), c.of[:0]
	var (
		part collapsed
		errs [5]error
	)
	flush := func() {
		run, err := engine.Keep(ctx, slices.Clone(c.text))
		part.Text, c.text, errs[0] = append(part.Text, run...), c.text[:0], cmp.Or(errs[0], err)
	}
	errs[1] = lines(func(line []byte) {
		number, isNew := c.numbers.Of(xxh3.Hash128(line))
		if c.of = append(c.of, number); !isNew {
			return
		}
		if len(c.text)+len(line) > cap(c.text) {
			c.text = slices.Grow(c.text, len(c.text)+len(line))
		}
		c.text, c.starts = append(c.text, line...), append(c.starts, c.starts[number]+int64(len(line)))
		if len(c.text) >= runBytes {
			flush()
		}
	})
	flush()
	part.Kinds, errs[2] = keepKindTable(ctx, slices.Clone(c.of), c.numbers.Len())
	part.Starts, errs[3] = engine.Keep(ctx, slices.Clone(c.starts))
	part.Hashes, errs[4] = engine.Keep(ctx, slices.Clone(c.numbers.Hashes))
	return []collapsed{part}, errors.Join(errs[:]...)
})

// gathered is the whole input with its exact copies collapsed.
type gathered struct {
	KindTables []kindTable
	Layout     near.Layout
	// Blocks holds the distinct lines in order of appearance.
	Blocks []record.Texts
}

// numberLines reads no text. It only says where each block's lines are.
var numberLines = engine.NewTask("dedup.number", func(ctx context.Context, _ int, parts []collapsed, _ struct{}) (all gathered, _ error) {
	most := 0
	for _, part := range parts {
		most += part.Hashes.Len() / 2
	}
	numbers := near.NewNumbers(most)
	for _, part := range parts {
		hashes, err := part.Hashes.Load(ctx)
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return all, err
		}
		items := make([]int32, len(hashes)/2)
		for i := range items {
			items[i], _ = numbers.Of(xxh3.Uint128{Lo: hashes[2*i], Hi: hashes[2*i+1]})
		}
		if part.Kinds.Items, err = engine.Keep(ctx, items); err != nil {
			return all, err
		}
		all.KindTables = append(all.KindTables, part.Kinds)
	}
	all.Layout = near.NewLayout(numbers.Len())
	err := all.locateLines(ctx, parts)
	return all, err
})

func (all *gathered) locateLines(ctx context.Context, parts []collapsed) error {
	all.Blocks = make([]record.Texts, all.Layout.Blocks())
	next := 0 // the first item that has not appeared
	var spans []int64
	for p, part := range parts {
		items, err := all.KindTables[p].Items.Load(ctx)
		starts, startsErr := part.Starts.Load(ctx)
		if err := errors.Join(err, startsErr); err != nil {
			return err
		}
		for i, item := range items {
			if int(item) == next {
				spans, next = append(spans, starts[i], starts[i+1]), next+1
			}
			if block, place := all.Layout.Locate(next - 1); len(spans) > 0 && (place+1 == all.Layout.BlockSize || i+1 == len(items)) {
				if err := all.Blocks[block].Add(ctx, part.Text, spans); err != nil {
					return err
				}
				spans = spans[:0]
			}
		}
	}
	return nil
}

// gather numbers the distinct lines, and leaves them with the engine.
func gather(ctx context.Context, e engine.Engine, lines engine.Dataset[Lines]) (gathered, error) {
	return collectOne(ctx, e, engine.Map(engine.Shuffle(engine.Map(lines, collapse, struct{}{}), 1), numberLines, struct{}{}))
}

// collectOne computes a dataset of one partition.
func collectOne[T any](ctx context.Context, e engine.Engine, d engine.Dataset[T]) (only T, _ error) {
	err := engine.Each(ctx, e, d, func(_ int, value T) error {
		only = value
		return nil
	})
	return only, err
}

var settleRecords = engine.NewTask("dedup.settle", func(ctx context.Context, _ int, keepers near.Keepers, kindTables []kindTable) (*Grouping, error) {
	return newGrouping(ctx, kindTables, keepers)
})

// settleExact gives each of the distinct lines its own group.
var settleExact = engine.NewTask("dedup.exact", func(ctx context.Context, _ int, distinctCount int, kindTables []kindTable) (*Grouping, error) {
	return newGrouping(ctx, kindTables, near.NewKeepers(distinctCount))
})

// fitRecords takes the blocks apart from the kind tables, so that their text is freed once it is parsed.
func fitRecords(ctx context.Context, kindTables []kindTable, layout near.Layout, blocks []record.Texts, cfg Config) (*Grouping, error) {
	keepers, err := record.Match(ctx, cfg.Runner(), layout, blocks, cfg.threshold())
	if err != nil {
		return nil, err
	}
	return collectOne(ctx, cfg.Runner(), engine.Map(keepers, settleRecords, kindTables))
}

// fitBaseline runs a method other than the default, whose lines pass through the driver.
func fitBaseline(ctx context.Context, all gathered, cfg Config) (*Grouping, error) {
	onDriver := engine.OnDriver(ctx, cfg.Engine)
	var lines []string
	for _, block := range all.Blocks {
		if err := block.Each(onDriver, func(line []byte) { lines = append(lines, string(line)) }); err != nil {
			return nil, err
		}
	}
	copies, err := countCopies(onDriver, all.KindTables, len(lines))
	var keepers near.Keepers
	switch {
	case err != nil || len(lines) == 0:
	case cfg.Method == Paper:
		keepers, err = clusterAsMahout(ctx, lines, copies, cfg)
	default:
		keepers, err = sortNeighbours(ctx, lines, cfg)
	}
	if err != nil {
		return nil, err
	}
	return newGrouping(onDriver, all.KindTables, keepers)
}
