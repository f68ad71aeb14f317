// Package near finds, in linear time, the earlier items that an item may be near,
// and chooses which items to keep.
package near

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"github.com/quarry/quarry/algos/engine"
)

// Layout divides so many items into blocks, each the work of one task.
type Layout struct{ Items, BlockSize int }

const blockBits = 13

// NewLayout returns blocks of 8,192 items, or smaller ones that let a few workers share a small input.
func NewLayout(items int) Layout {
	const fewestItems, someWorkers = 1024, 8
	blocks := min(powerOfTwo(items/(2*fewestItems)+1), someWorkers)
	return Layout{items, min(max(1, (items+blocks-1)/blocks), 1<<blockBits)}
}

// Blocks returns the number of blocks.
func (l Layout) Blocks() int { return (l.Items + l.BlockSize - 1) / l.BlockSize }

// Locate returns an item's block, and its place there.
func (l Layout) Locate(item int) (block, place int) {
	return int(uint32(item) / uint32(l.BlockSize)), int(uint32(item) % uint32(l.BlockSize))
}

// buckets returns the number of partitions among which the keys are shuffled.
func (l Layout) buckets() int { return min(l.Blocks(), 128) }

// sorter is the room that a task needs only while it runs.
type sorter struct {
	sorted, spare []uint64
	lists         []int32
}

var sorters = sync.Pool{New: func() any { return new(sorter) }}

// scatter deals each value to its list, of n that have no spare room.
func scatter(values []uint64, lists []int32, n int) [][]uint64 {
	next := make([]int, n)
	for _, list := range lists {
		next[list]++
	}
	room, out, start := make([]uint64, len(values)), make([][]uint64, n), 0
	for list, size := range next {
		out[list], next[list], start = room[start:start+size], start, start+size
	}
	for i, list := range lists {
		room[next[list]] = values[i]
		next[list]++
	}
	return out
}

// Postings collects the keys of a block's items, which must come in order.
type Postings struct {
	items  int
	spread uint32 // the number of buckets
	// An entry is half a key above an item's number.
	entries []uint64
	buckets []int32
}

// Reset empties p, and keeps its room.
func (p *Postings) Reset(l Layout) {
	const usualKeys = 12
	*p = Postings{l.Items, uint32(l.buckets()), slices.Grow(p.entries[:0], usualKeys*l.BlockSize), slices.Grow(p.buckets[:0], usualKeys*l.BlockSize)}
}

// Add files an item under a well-mixed key.
func (p *Postings) Add(key uint64, item int) {
	p.entries = append(p.entries, key&^0xffffffff|uint64(item))
	p.buckets = append(p.buckets, int32(uint32(key>>8&0xffffff)%p.spread))
}

// ByBucket returns a partition for [Candidates].
func (p *Postings) ByBucket() [][]uint64 {
	return scatter(p.entries, p.buckets, int(p.spread))
}

// Pair is an item with an earlier one.
type Pair uint64

// Item returns the later item.
func (p Pair) Item() int { return int(p >> 32) }

// Earlier returns the earlier item.
func (p Pair) Earlier() int { return int(uint32(p)) }

// Of the items with one key, each is paired with the first few, which are the
// most likely to be kept, and with the few just before it.
const firstFew, latestFew = 2, 2

// mostCandidates is how many earlier items an item is compared with.
const mostCandidates = 4

// byHighBits joins the lists, and sorts them stably by their high halves less
// base, which then have so many bits. It leaves s.spare free.
func (s *sorter) byHighBits(lists [][]uint64, base, width int) []uint64 {
	const mostDigit = 11
	total, passes := 0, (width+mostDigit-1)/mostDigit
	for _, list := range lists {
		total += len(list)
	}
	digit := (width + passes - 1) / passes
	offset, mask := uint64(base)<<32, uint64(1)<<digit-1
	for pass := range passes {
		var starts [1 << mostDigit]int32
		shift := (32 + pass*digit) & 63
		for _, list := range lists {
			for _, x := range list {
				starts[(x-offset)>>shift&mask%(1<<mostDigit)]++
			}
		}
		sum := int32(0)
		for i, n := range starts[:1<<digit] {
			starts[i], sum = sum, sum+n
		}
		sorted := slices.Grow(s.spare[:0], total)[:total]
		for _, list := range lists {
			for _, x := range list {
				at := &starts[(x-offset)>>shift&mask%(1<<mostDigit)]
				sorted[*at] = x
				*at++
			}
		}
		s.sorted, s.spare, lists = sorted, s.sorted, [][]uint64{sorted}
	}
	return s.sorted
}

var pair = engine.NewTask("dedup.pair", func(_ context.Context, _ int, lists [][]uint64, l Layout) ([][]uint64, error) {
	room := sorters.Get().(*sorter)
	defer sorters.Put(room)
	entries := slices.Compact(room.byHighBits(lists, 0, 32)) // they come in order of item
	pairs, blocks := slices.Grow(room.spare[:0], 3*len(entries)/2), slices.Grow(room.lists[:0], 3*len(entries)/2)
	start := 0
	for i, entry := range entries {
		if entry>>32 != entries[start]>>32 {
			start = i
		}
		// All four are written, and then those that do not exist are cut off, which takes no branch.
		with := func(j int) uint64 { return entry<<32 | uint64(uint32(entries[min(i, j)])) }
		latest, n := max(start+firstFew, i-latestFew), len(pairs)+min(i-start, firstFew+latestFew)
		block, _ := l.Locate(int(uint32(entry)))
		b := int32(block)
		pairs, blocks = append(pairs, with(start), with(start+1), with(latest), with(latest+1))[:n], append(blocks, b, b, b, b)[:n]
	}
	room.spare, room.lists = pairs, blocks
	return scatter(pairs, blocks, l.Blocks()), nil
})

var shortlist = engine.NewTask("dedup.shortlist", func(_ context.Context, block int, lists [][]uint64, l Layout) ([]Pair, error) {
	type candidate struct {
		pair Pair
		keys int
	}
	var candidates []candidate
	room := sorters.Get().(*sorter)
	defer sorters.Put(room)
	pairs := room.byHighBits(lists, block*l.BlockSize, bits.Len(uint(l.BlockSize-1)|1))
	chosen := make([]Pair, 0, min(len(pairs), mostCandidates*l.BlockSize))
	for i := range pairs {
		p, at := Pair(pairs[i]), 0
		for at < len(candidates) && candidates[at].pair != p {
			at++
		}
		if at == len(candidates) {
			candidates = append(candidates, candidate{pair: p})
		}
		if candidates[at].keys++; i+1 < len(pairs) && Pair(pairs[i+1]).Item() == p.Item() {
			continue
		}
		for n, mostKeys := 0, 0; n < mostCandidates; n++ {
			best := &candidates[0]
			for j := range candidates {
				if c := &candidates[j]; c.keys > best.keys || c.keys == best.keys && c.pair < best.pair {
					best = c
				}
			}
			if mostKeys = max(mostKeys, best.keys); 3*best.keys < mostKeys {
				break
			}
			chosen, best.keys = append(chosen, best.pair), 0
		}
		candidates = candidates[:0]
	}
	return chosen, nil
})

// Candidates pairs each item with the earlier ones that share most of its keys.
// Partition b of the result holds the pairs of the items of block b, by item.
func Candidates(postings engine.Dataset[[][]uint64], l Layout) engine.Dataset[[]Pair] {
	pairs := engine.Map(engine.Shuffle(postings, l.buckets()), pair, l)
	return engine.Map(engine.Shuffle(pairs, l.Blocks()), shortlist, l)
}

// Keepers assigns items to earlier ones that are kept.
type Keepers struct {
	// Of holds the item that is kept for each item: itself, or an earlier one.
	Of []int32
	// Scores holds each item's similarity to that one.
	Scores []float32
}

// NewKeepers returns n items that are all kept.
func NewKeepers(n int) Keepers {
	k := Keepers{make([]int32, n), make([]float32, n)}
	for i := range n {
		k.Of[i], k.Scores[i] = int32(i), 1
	}
	return k
}

// Offer drops the pair's item in favour of the one kept for its earlier item, if
// score says that they are within the threshold and it has no better keeper.
// Pairs must come in order of item, so that what is kept stays kept.
func (k Keepers) Offer(p Pair, threshold float64, score func(item, kept int) float32) {
	item, kept := p.Item(), k.Of[p.Earlier()]
	if k.Of[item] == kept {
		return
	}
	s := score(item, int(kept))
	if s >= float32(threshold) && (int(k.Of[item]) == item || s > k.Scores[item]) {
		k.Of[item], k.Scores[item] = kept, s
	}
}

// Rarest picks the rarest of an item's tokens that another item has. The zero value has seen none.
type Rarest struct {
	tokens [6]ranked
	n      int
	shared uint64 // the sum of all such tokens
}

type ranked struct {
	count int
	hash  uint64
}

// Offer takes a token that so many items have.
func (r *Rarest) Offer(hash uint64, count int) {
	if count > 1 {
		if r.shared += hash; r.n < len(r.tokens) || count <= r.tokens[len(r.tokens)-1].count {
			r.insert(ranked{count, hash})
		}
	}
}

func (r *Rarest) insert(t ranked) {
	at := r.n
	for at > 0 && (r.tokens[at-1].count > t.count || r.tokens[at-1].count == t.count && r.tokens[at-1].hash > t.hash) {
		at--
	}
	if at == len(r.tokens) || at > 0 && r.tokens[at-1] == t {
		return
	}
	r.n = min(r.n+1, len(r.tokens))
	for i := r.n - 1; i > at; i-- {
		r.tokens[i] = r.tokens[i-1]
	}
	r.tokens[at] = t
}

// AddRarest files an item under its rarest tokens. A token that many
// have is joined with the next, as the items under one key are only paired with a few others.
func (p *Postings) AddRarest(r *Rarest, item int) {
	rarest := r.tokens[:r.n]
	for i, t := range rarest {
		const crowded = 8 * (firstFew + latestFew)
		if i < 2 || t.count <= crowded {
			p.Add(t.hash, item)
		}
		next := rarest[(i+1)%len(rarest)]
		if t.count > firstFew+latestFew && next != t && (i == 0 || t.count*next.count <= crowded/4*p.items) {
			p.Add(Mix(t.hash+next.hash), item)
		}
	}
	if len(rarest) > 2 {
		p.Add(Mix(r.shared), item)
	}
}
