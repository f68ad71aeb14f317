package record

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/quarry/quarry/algos/dedup/internal/near"
	"github.com/quarry/quarry/algos/engine"
)

// indexer is the room that signing and indexing take, which serves one block after another.
type indexer struct {
	postings   near.Postings
	signatures []signature // by place
}

var indexers = sync.Pool{New: func() any { return new(indexer) }}

var index = engine.NewTask("dedup.index", func(ctx context.Context, part int, kept keptBlock, layout near.Layout) ([][]uint64, error) {
	b, err := kept.load(ctx, layout.Items)
	if err != nil {
		return nil, err
	}
	room := indexers.Get().(*indexer)
	defer indexers.Put(room)
	room.postings.Reset(layout)
	for i := range b.len() {
		item, places := part*layout.BlockSize+i, stored{b, i}.places()
		var rarest near.Rarest
		for _, place := range places {
			rarest.Offer(b.hashes[place], int(b.holders[place]))
		}
		if room.postings.AddRarest(&rarest, item); isShort(places) {
			b.spellingKeys(places, func(key uint64) { room.postings.Add(near.Mix(key), item) })
		}
	}
	return room.postings.ByBucket(), nil
})

// isShort reports whether a record has so few tokens that a typo can leave it with no rare one.
func isShort(places []int32) bool {
	const most = 5
	// The first tokens decide for most records.
	return countTokens(places[:min(len(places), 2*most+2)]) <= most && countTokens(places) <= most
}

func countTokens(places []int32) (n int) {
	for _, place := range places {
		if place != nextField {
			n++
		}
	}
	return n
}

// spellingKeys yields keys that survive a slip in any one word, and one that
// survives a slip in each.
func (b *block) spellingKeys(places []int32, yield func(uint64)) {
	tokens := countTokens(places)
	if tokens == 0 {
		return
	}
	var all, initials uint64
	for _, place := range places {
		if place != nextField {
			all, initials = all+b.hashes[place], initials+xxh3.Hash(b.textAt(place)[:1])
		}
	}
	yield(initials)
	for _, place := range places {
		if b.kind(place) == word {
			text, others := b.textAt(place), all-b.hashes[place]
			n := min(len(text), 2)
			if tokens == 1 && len(text) >= 6 {
				n = 3
			}
			yield(others + xxh3.HashSeed(text[:n], 1))
			yield(others + xxh3.HashSeed(text[len(text)-n:], 2))
		}
	}
}

// signature has bits set for a record's tokens, in proportion to their weight. A short record's is empty.
type signature [4]uint64

var sign = engine.NewTask("dedup.sign", func(ctx context.Context, _ int, kept keptBlock, layout near.Layout) (keptBlock, error) {
	b, err := kept.load(ctx, layout.Items)
	if err != nil {
		return kept, err
	}
	room := indexers.Get().(*indexer)
	defer indexers.Put(room)
	room.signatures = slices.Grow(room.signatures[:0], len(b.hashes))[:len(b.hashes)]
	clear(room.signatures)
	for place, hash := range b.hashes {
		room.signatures[place].add(hash, b.weight(b.holders[place], b.kind(int32(place))))
	}
	b.signatures = make([]uint64, len(signature{})*b.len())
	for i := range b.len() {
		r := stored{b, i}
		if isShort(r.places()) {
			continue
		}
		var s0, s1, s2, s3 uint64
		for _, place := range r.places() {
			s := &room.signatures[place]
			s0, s1, s2, s3 = s0|s[0], s1|s[1], s2|s[2], s3|s[3]
		}
		*r.signature() = signature{s0, s1, s2, s3}
	}
	kept.Signatures, err = engine.Keep(ctx, b.signatures)
	return kept, err
})

func (s *signature) add(hash uint64, weight float32) {
	const weightPerBit = 3
	// The hash rounds the weight up or down, so that light tokens count in part.
	for n := int(weight/weightPerBit + float32(hash>>56)/256); n > 0; hash, n = hash>>8, n-1 {
		s[hash>>6&3] |= 1 << (hash & 63)
	}
}

// worthComparing is false for records that share very little. It is true if either signature is empty.
func (s *signature) worthComparing(t *signature) bool {
	var first, second, both int
	for i := range s {
		first, second, both = first+bits.OnesCount64(s[i]), second+bits.OnesCount64(t[i]), both+bits.OnesCount64(s[i]&t[i])
	}
	const least, slack, size = 0.38, 2, 64 * len(s)
	byChance := float64(first*second) / float64(size)
	return float64(both+slack)-byChance >= least*(float64(min(first, second))-byChance)
}
