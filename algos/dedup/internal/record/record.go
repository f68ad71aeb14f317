// Package record finds the records that describe one thing, despite typos,
// abbreviations and reordered words.
//
// Each token weighs the bits that it takes to tell it in this file. Two records'
// similarity is the share of their weight that agrees. A difference that spelling
// does not explain is a conflict, and halves the score unless the file excuses it:
// the records must agree far beyond chance, and the file's other close pairs must
// mostly agree in that field. So a new house number is excused in a list of people,
// and a new amount is not in a list of orders. Another sign, currency or decimal
// quantity is never excused, nor is a conflict between rows that share no rare word or code.
package record

import (
	"cmp"
	"context"
	"errors"
	"math/bits"
	"slices"

	"github.com/quarry/quarry/algos/dedup/internal/near"
	"github.com/quarry/quarry/algos/engine"
)

// compared is the close pairs of a block's records.
type compared struct {
	Pairs       []near.Pair
	Comparisons []comparison
}

type comparing struct {
	Corpus    *corpus
	Threshold float64
}

type candidate struct {
	pair          near.Pair
	item, earlier stored
}

// The earlier records lie all over the memory. Reading a little of each, in loops
// that wait for no value, has the processor fetch many at once.

func (c *comparer) fetchSignatures(batch []candidate) {
	for i := range batch {
		c.fetched += batch[i].earlier.signature()[0]
	}
}

func (c *comparer) fetchTokens(batch []candidate) {
	var sum uint64
	var lists [batchSize][]int32
	for i := range batch {
		lists[i] = batch[i].earlier.places()
	}
	for _, places := range lists[:len(batch)] {
		if len(places) > 0 {
			sum += uint64(places[0] + places[len(places)-1])
		}
	}
	for i, places := range lists[:len(batch)] {
		b, newest := batch[i].earlier.block, int32(0)
		for _, place := range places {
			sum, newest = sum+b.hashes[place], max(newest, place)
		}
		sum += b.spellings[newest] + uint64(b.holders[newest])
	}
	c.fetched += sum
}

// batchSize is the number of pairs whose records are fetched together.
const batchSize = 64

var compare = engine.NewTask("dedup.compare", func(ctx context.Context, _ int, pairs []near.Pair, arg comparing) ([]compared, error) {
	const convincing = 0.8
	s, threshold := arg.Corpus.open(), float32(arg.Threshold)
	c, worthy := newComparer(s.Layout.Items, arg.Threshold), make([]candidate, 0, batchSize)
	out := compared{make([]near.Pair, 0, len(pairs)/3), make([]comparison, 0, len(pairs)/3)}
	settled := -1 // an item that needs no further candidate
	for batch := range slices.Chunk(pairs, batchSize) {
		worthy = worthy[:0]
		for _, p := range batch {
			item, err := s.record(ctx, p.Item())
			earlier, earlierErr := s.record(ctx, p.Earlier())
			if err != nil || earlierErr != nil {
				return nil, errors.Join(err, earlierErr)
			}
			worthy = append(worthy, candidate{p, item, earlier})
		}
		if threshold >= closeEnough {
			c.fetchSignatures(worthy)
			worthy = slices.DeleteFunc(worthy, func(w candidate) bool { return !w.item.signature().worthComparing(w.earlier.signature()) })
		}
		c.fetchTokens(worthy)
		for _, w := range worthy {
			if w.pair.Item() == settled {
				continue
			}
			result := c.compare(w.item, w.earlier)
			if result.Similarity >= c.minSimilarity {
				out.Pairs, out.Comparisons = append(out.Pairs, w.pair), append(out.Comparisons, result)
			}
			if result.score(0) >= max(convincing, threshold) {
				settled = w.pair.Item()
			}
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	return []compared{out}, nil
})

// closeEnough is the similarity from which a pair shows how the file's records differ.
const closeEnough = 0.5

// choose takes the close pairs in order, since what is kept for a record depends on the earlier ones.
var choose = engine.NewTask("dedup.choose", func(ctx context.Context, _ int, parts []compared, arg comparing) (near.Keepers, error) {
	s, err := arg.Corpus.open(), error(nil)
	excused, keepers, c := excusable(parts), near.NewKeepers(s.Layout.Items), newComparer(s.Layout.Items, arg.Threshold)
	for _, part := range parts {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			break
		}
		for i, p := range part.Pairs {
			keepers.Offer(p, arg.Threshold, func(item, kept int) float32 {
				if kept == p.Earlier() {
					return part.Comparisons[i].score(excused)
				}
				a, errA := s.record(ctx, item)
				b, errB := s.record(ctx, kept)
				if err = cmp.Or(err, errA, errB); err != nil {
					return 0
				}
				return c.compare(a, b).score(excused)
			})
		}
	}
	return keepers, err
})

// Match returns a recipe, of one partition, for choosing which of the records to
// keep. They must be distinct.
func Match(ctx context.Context, e engine.Engine, layout near.Layout, blocks []Texts, threshold float64) (keepers engine.Dataset[near.Keepers], _ error) {
	all, err := newCorpus(ctx, e, layout, blocks)
	if err != nil {
		return keepers, err
	}
	arg := comparing{all, threshold}
	candidates := near.Candidates(engine.Map(engine.From(all.Blocks), index, layout), layout)
	return engine.Map(engine.Shuffle(engine.Map(candidates, compare, arg), 1), choose, arg), nil
}

// excusable returns the fields in which records seldom conflict with their closest
// earlier record. A few imagined conflicts keep a small file from excusing any.
func excusable(parts []compared) (excused columns) {
	const imagined, mostConflicts = 5, 0.45
	var conflicts [64]int
	pairs := 0
	for _, part := range parts {
		var best comparison
		for i, c := range part.Comparisons {
			if c.Similarity > best.Similarity {
				best = c
			}
			if i+1 < len(part.Pairs) && part.Pairs[i+1].Item() == part.Pairs[i].Item() {
				continue
			}
			if best.Similarity >= closeEnough && best.Similarity < 1 && !best.Weak {
				pairs++
				for rest := uint64(best.Conflicts); rest != 0; rest &= rest - 1 {
					conflicts[bits.TrailingZeros64(rest)]++
				}
			}
			best = comparison{}
		}
	}
	for field, n := range conflicts {
		if float64(n+imagined) <= mostConflicts*float64(pairs+imagined) {
			excused |= 1 << field
		}
	}
	return excused
}

// score is the similarity, halved for a conflict that is not excused.
func (c comparison) score(excused columns) float32 {
	if c.Opposed || c.Conflicts&^excused != 0 || c.Conflicts != 0 && c.Weak {
		return min(c.Similarity, 0.99) / 2
	}
	return c.Similarity
}
