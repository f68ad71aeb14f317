package dedup

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/quarry/quarry/algos/dedup/internal/event"
	"github.com/quarry/quarry/algos/dedup/internal/near"
	"github.com/quarry/quarry/algos/engine"
)

// scanned is a partition's lines as variants of shapes.
type scanned struct {
	Kinds     kindTable
	Partition event.Partition
}

var scan = engine.NewTask("dedup.shapes", func(ctx context.Context, _ int, lines Lines, inputID uint64) ([]scanned, error) {
	shapes, variants, variantOf, err := event.Scan(ctx, lines, inputID)
	if err != nil {
		return nil, err
	}
	t, err := keepKindTable(ctx, variantOf, variants.Len())
	return []scanned{{t, event.Partition{Shapes: shapes, Variants: variants, LineCounts: t.Copies}}}, err
})

var learn = engine.NewTask("dedup.learn", func(ctx context.Context, _ int, scans []scanned, threshold float64) (*Grouping, error) {
	parts, kindTables := make([]event.Partition, len(scans)), make([]kindTable, len(scans))
	for i, s := range scans {
		parts[i], kindTables[i] = s.Partition, s.Kinds
	}
	events, err := event.Find(ctx, parts)
	for i := 0; err == nil && i < len(parts); i++ {
		kindTables[i].Items, err = engine.Keep(ctx, events.Of[i])
	}
	if err != nil {
		return nil, err
	}
	keepers := near.NewKeepers(events.Len())
	if threshold < 1 && events.Len() > 1 {
		if err := joinEvents(ctx, events, keepers, threshold); err != nil {
			return nil, err
		}
	}
	selection, err := events.Select(ctx, parts, keepers.Of)
	if err != nil {
		return nil, err
	}
	g, err := newGrouping(ctx, kindTables, keepers)
	if err != nil {
		return nil, err
	}
	for i := range parts {
		g.Parts[i].Log = parts[i]
	}
	return g, g.applySelection(ctx, selection, events, keepers)
})

// applySelection replaces the one kept line of each group with the selected lines.
func (g *Grouping) applySelection(ctx context.Context, selection *event.Selection, events *event.Events, keepers near.Keepers) error {
	g.Kept = 0
	for i, keptOf := range selection.KeptOf {
		part := &g.Parts[i]
		part.FirstKept = g.Kept
		scores := make([]int32, len(keptOf))
		for variant, kept := range keptOf {
			g.Kept = max(g.Kept, int(kept)+1)
			score := float32(1)
			if own := events.Of[i][variant]; selection.Events[kept] != own {
				score = keepers.Scores[own]
			}
			scores[variant] = int32(math.Float32bits(score))
		}
		part.EndKept = g.Kept
		var keptErr, scoresErr error
		part.KeptOf, keptErr = engine.Keep(ctx, keptOf)
		part.Scores, scoresErr = engine.Keep(ctx, scores)
		if err := errors.Join(keptErr, scoresErr); err != nil {
			return err
		}
	}
	var err error
	g.Outcomes, err = engine.Keep(ctx, rankOutcomes(selection, events.Len(), g.Lines))
	return err
}

// inputCount gives each call of fitLogs its own id.
var inputCount atomic.Uint64

func fitLogs(ctx context.Context, lines engine.Dataset[Lines], cfg Config) (*Grouping, error) {
	scans := engine.Map(lines, scan, inputCount.Add(1))
	return collectOne(ctx, cfg.Runner(), engine.Map(engine.Shuffle(scans, 1), learn, cfg.threshold()))
}

// joinEvents lets an event stand for the later ones that share enough of its words. It runs within a task.
func joinEvents(ctx context.Context, events *event.Events, keepers near.Keepers, threshold float64) error {
	n := events.Len()
	var words, others []uint64
	counts := near.NewCounts(2 * n)
	for i := range n {
		words = events.Words(words[:0], i)
		for _, word := range words {
			counts.Add(word, 1)
		}
	}
	layout := near.NewLayout(n)
	blocks := make([][][]uint64, layout.Blocks())
	var postings near.Postings
	for block := range blocks {
		postings.Reset(layout)
		for i := block * layout.BlockSize; i < min(n, (block+1)*layout.BlockSize); i++ {
			var rarest near.Rarest
			words = events.Words(words[:0], i)
			for _, word := range words {
				rarest.Offer(word, counts.Of(word))
			}
			postings.AddRarest(&rarest, i)
		}
		blocks[block] = postings.ByBucket()
	}
	score := func(item, kept int) float32 {
		words, others = events.Words(words[:0], item), events.Words(others[:0], kept)
		slices.Sort(words)
		slices.Sort(others)
		return dice(words, others)
	}
	return engine.Each(ctx, engine.Local{Workers: 1}, near.Candidates(engine.From(blocks), layout), func(_ int, pairs []near.Pair) error {
		for _, p := range pairs {
			keepers.Offer(p, threshold, score)
		}
		return nil
	})
}

// dice returns the share of the elements of two sorted lists that are in both.
func dice(a, b []uint64) float32 {
	total, both := len(a)+len(b), 0
	for len(a) > 0 && len(b) > 0 {
		x, y := a[0], b[0]
		if x == y {
			both += 2
		}
		if x <= y {
			a = a[1:]
		}
		if y <= x {
			b = b[1:]
		}
	}
	return float32(both) / float32(max(total, 1))
}
