package dedup

import (
	"context"
	"errors"
	"math"

	"github.com/quarry/quarry/algos/dedup/internal/event"
	"github.com/quarry/quarry/algos/dedup/internal/near"
	"github.com/quarry/quarry/algos/engine"
)

// kindTable is a partition's lines as so many kinds: distinct lines, or variants of shapes.
// The steps that see all the partitions work on kinds, and never on lines.
type kindTable struct {
	Of     engine.Kept[int32] // each line's kind
	Copies engine.Kept[int32] // each kind's number of lines
	Items  engine.Kept[int32] // each kind's number in the whole input, once that is known
}

func keepKindTable(ctx context.Context, of []int32, kinds int) (t kindTable, err error) {
	copies := make([]int32, kinds)
	for _, kind := range of {
		copies[kind]++
	}
	if t.Of, err = engine.Keep(ctx, of); err == nil {
		t.Copies, err = engine.Keep(ctx, copies)
	}
	return t, err
}

// countCopies returns the number of lines of each of n items.
func countCopies(ctx context.Context, kindTables []kindTable, n int) ([]int, error) {
	lines := make([]int, n)
	for _, t := range kindTables {
		items, err := t.Items.Load(ctx)
		copies, copiesErr := t.Copies.Load(ctx)
		if err := errors.Join(err, copiesErr); err != nil {
			return nil, err
		}
		for kind, item := range items {
			lines[item] += int(copies[kind])
		}
	}
	return lines, nil
}

// Grouping is the groups of duplicates, numbered in order of their first line. It
// is a small description of values that the engine holds.
type Grouping struct {
	// Kept is the number of kept lines. In [Logs] mode it can exceed Groups.
	Lines, Groups, Kept int
	// Threshold is the one that was used.
	Threshold float64
	// Parts has an element for each partition of the lines.
	Parts []Part
	// Sizes holds each group's number of lines.
	Sizes engine.Kept[int64]
	// Outcomes holds the severe and the rare outcomes of a log, in the order of [Grouping.Notable].
	Outcomes engine.Kept[int64]

	lines  engine.Dataset[Lines]
	engine engine.Engine
}

// Part is the groups of one partition's lines. It can be passed to a task.
type Part struct {
	// The groups from FirstGroup up to EndGroup start in this partition.
	FirstGroup, EndGroup int
	// The kept lines numbered from FirstKept up to EndKept are in this partition.
	FirstKept, EndKept int
	// Kinds holds each line's index in Labels, in KeptOf, and in Scores, which holds the bits of float32s.
	Kinds, Labels, KeptOf, Scores engine.Kept[int32]
	// Log is what [Logs] mode read in each kind.
	Log event.Partition
}

// Verdict is what became of a line.
type Verdict struct {
	Label int
	// KeptIndex is the index, among the kept lines, of the one that stands for this line.
	KeptIndex int
	// Score is its similarity to that line.
	Score float32
	Kept  bool
}

// Verdicts gives the verdicts on a partition's lines, in order.
type Verdicts struct {
	kinds, labels, keptOf, scores []int32
	nextKept                      int
}

// Len returns the number of lines.
func (p Part) Len() int { return p.Kinds.Len() }

// Load fetches the verdicts. ctx is a task's, or comes from [engine.OnDriver].
func (p Part) Load(ctx context.Context) (*Verdicts, error) {
	kinds, err := p.Kinds.Load(ctx)
	labels, labelsErr := p.Labels.Load(ctx)
	scores, scoresErr := p.Scores.Load(ctx)
	keptOf, keptErr := p.KeptOf.Load(ctx)
	return &Verdicts{kinds, labels, keptOf, scores, p.FirstKept}, errors.Join(err, labelsErr, scoresErr, keptErr)
}

// Len returns how many verdicts are left.
func (v *Verdicts) Len() int { return len(v.kinds) }

// Next returns the verdict on the next line. It panics if there is none.
func (v *Verdicts) Next() Verdict {
	kind := v.kinds[0]
	v.kinds = v.kinds[1:]
	verdict := Verdict{Label: int(v.labels[kind]), KeptIndex: int(v.keptOf[kind]), Score: math.Float32frombits(uint32(v.scores[kind]))}
	if verdict.Kept = verdict.KeptIndex == v.nextKept; verdict.Kept {
		v.nextKept++
	}
	return verdict
}

// newGrouping groups the lines by their items' keepers, and keeps each group's first line.
// Items are numbered in order of their first line.
func newGrouping(ctx context.Context, kindTables []kindTable, keepers near.Keepers) (*Grouping, error) {
	g, groupOf := new(Grouping), make([]int32, len(keepers.Of))
	for item, kept := range keepers.Of {
		if int(kept) == item {
			groupOf[item] = int32(g.Groups)
			g.Groups++
		}
		groupOf[item] = groupOf[kept]
	}
	copies, err := countCopies(ctx, kindTables, len(groupOf))
	if err != nil {
		return nil, err
	}
	sizes := make([]int64, g.Groups)
	for item, n := range copies {
		sizes[groupOf[item]] += int64(n)
	}
	started := 0
	for _, t := range kindTables {
		items, err := t.Items.Load(ctx)
		part := Part{FirstGroup: started, Kinds: t.Of}
		labels, scores := make([]int32, len(items)), make([]int32, len(items))
		for kind, item := range items {
			labels[kind], scores[kind] = groupOf[item], int32(math.Float32bits(keepers.Scores[item]))
			started = max(started, int(labels[kind])+1)
		}
		var labelsErr, scoresErr error
		part.Labels, labelsErr = engine.Keep(ctx, labels)
		part.Scores, scoresErr = engine.Keep(ctx, scores)
		if err := errors.Join(err, labelsErr, scoresErr); err != nil {
			return nil, err
		}
		part.EndGroup = started
		part.FirstKept, part.EndKept, part.KeptOf = part.FirstGroup, part.EndGroup, part.Labels
		g.Parts, g.Lines = append(g.Parts, part), g.Lines+part.Len()
	}
	g.Kept = g.Groups
	g.Sizes, err = engine.Keep(ctx, sizes)
	return g, err
}
