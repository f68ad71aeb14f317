package record

import (
	"cmp"
	"slices"
)

// hashSet is a Bloom filter of tokens.
type hashSet [8]uint64

func (s *hashSet) add(hash uint64)             { s[hash>>6&7] |= 1 << (hash & 63) }
func (s *hashSet) mayContain(hash uint64) bool { return s[hash>>6&7]>>(hash&63)&1 != 0 }

// appendShared appends the tokens of x that y may have too.
func appendShared(rest, x, y []*token) []*token {
	var set hashSet
	for _, t := range y {
		set.add(t.hash)
	}
	for _, t := range x {
		if set.mayContain(t.hash) {
			rest = append(rest, t)
		}
	}
	return rest
}

// pairEqual calls pair with equal tokens, each with the first that is free. pair must mark them matched.
func (c *comparer) pairEqual(x, y []*token, pair func(s, t *token)) {
	if x = appendShared(c.shared[:0], x, y); len(x) == 0 {
		return
	}
	const maxSearchedTokens = 32
	if c.shared = x; len(y) > maxSearchedTokens {
		pairSorted(x, slices.Clone(y), pair)
		return
	}
	for _, s := range x {
		for _, t := range y {
			if s.hash == t.hash && !t.matched {
				pair(s, t)
				break
			}
		}
	}
}

// pairSorted is [comparer.pairEqual] for long lists, which it sorts.
func pairSorted(x, y []*token, pair func(s, t *token)) {
	byHash := func(s, t *token) int { return cmp.Compare(s.hash, t.hash) }
	slices.SortStableFunc(x, byHash)
	slices.SortStableFunc(y, byHash)
	for len(x) > 0 && len(y) > 0 {
		switch s, t := x[0], y[0]; {
		case s.hash < t.hash:
			x = x[1:]
		case s.hash > t.hash:
			y = y[1:]
		default:
			pair(s, t)
			x, y = x[1:], y[1:]
		}
	}
}
