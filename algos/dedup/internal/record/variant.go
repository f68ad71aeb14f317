package record

import "bytes"

// matchNumbers pairs the numbers that a field writes in two ways.
func (c *comparer) matchNumbers(x, y []*token) {
	if len(x)+len(y) > maxUnmatchedWords || c.matchRegrouped(x, y) {
		return
	}
	for _, s := range x {
		for _, t := range y {
			if s.matched || t.matched || !s.sharesEnd(t.spelling) {
				continue
			}
			if p, q := c.a.textOf(s), c.b.textOf(t); max(len(p), len(q)) >= 3 && withinEdits(p, q, 1) {
				c.match(s, t, doubtfulLoss)
				c.conflict(s)
				c.outcome.Opposed = c.outcome.Opposed || s.isNegative() != t.isNegative()
			}
		}
	}
}

// matchSpelling pairs the words that a field spells in two ways.
func (c *comparer) matchSpelling(x, y []*token) {
	if len(x)+len(y) > maxUnmatchedWords || c.matchRespaced(x, y) {
		return
	}
	if len(x) == 1 && len(y) == 1 {
		c.matchWords(x, y, doubtful)
		return
	}
	c.matchWords(x, y, mistyped)
	c.matchInitials(&c.a, x, &c.b, y)
	c.matchInitials(&c.b, y, &c.a, x)
	c.matchWords(x, y, doubtful)
}

// join returns the text of each side's tokens, without the bytes in drop.
func (c *comparer) join(x, y []*token, drop string) (p, q []byte) {
	c.joined[0], c.joined[1] = c.a.join(c.joined[0][:0], x, drop), c.b.join(c.joined[1][:0], y, drop)
	return c.joined[0], c.joined[1]
}

func (s *side) join(joined []byte, tokens []*token, drop string) []byte {
	for _, t := range tokens {
		if drop == "" {
			joined = append(joined, s.textOf(t)...)
			continue
		}
		for i, b := range s.textOf(t) {
			if i == 0 || b != drop[0] {
				joined = append(joined, b)
			}
		}
	}
	return joined
}

func (c *comparer) matchAll(x, y []*token, loss float32) {
	var weights [2]float32
	for side, tokens := range [2][]*token{x, y} {
		for _, t := range tokens {
			t.matched, weights[side] = true, weights[side]+t.weight
		}
	}
	c.credit(x[0].kind(), min(weights[0], weights[1]), loss)
}

// matchRegrouped pairs the digits of a long number, such as a telephone's, that are grouped in two ways.
func (c *comparer) matchRegrouped(x, y []*token) bool {
	const fewestDigits = 7
	if len(x) == len(y) && len(c.a.textOf(x[0])) == len(c.b.textOf(y[0])) { // grouped alike
		return false
	}
	if p, q := c.join(x, y, "-"); len(p) < fewestDigits || !bytes.Equal(p, q) {
		return false
	}
	c.matchAll(x, y, spellingLoss)
	return true
}

// matchRespaced pairs words that differ in their spaces, and perhaps by a typo.
func (c *comparer) matchRespaced(x, y []*token) bool {
	// Texts that are one edit apart at most start or end alike.
	if len(x) == 1 && len(y) == 1 || !x[0].sharesEnd(y[0].spelling) && !x[len(x)-1].sharesEnd(y[len(y)-1].spelling) {
		return false
	}
	p, q := c.join(x, y, "")
	if !bytes.Equal(p, q) {
		if len(p) < 6 || len(x) == len(y) || !withinEdits(p, q, 1) {
			return false
		}
		c.conflict(x[0])
	}
	c.matchAll(x, y, spellingLoss)
	return true
}

// matchWords pairs the words that are at least so alike.
func (c *comparer) matchWords(x, y []*token, least likeness) {
	for _, s := range x {
		for _, t := range y {
			if s.matched || t.matched || !s.sharesEnd(t.spelling) {
				continue
			}
			like := compareWords(c.a.textOf(s), c.b.textOf(t))
			if like == mistyped && c.bothEstablished(s, t) {
				like = doubtful
			}
			switch {
			case like < least:
			case like == doubtful || s.field != t.field:
				c.match(s, t, doubtfulLoss)
				c.conflict(s, t)
			default:
				c.match(s, t, spellingLoss)
			}
		}
	}
}

// bothEstablished reports whether the file uses two words too much for one to be a slip.
func (c *comparer) bothEstablished(s, t *token) bool {
	m, n := int(c.a.holders[s.place]), int(c.b.holders[t.place])
	return min(m, n) >= 4 && 20*min(m, n) >= max(m, n)
}

// matchInitials pairs a word of x with the words of y whose initials it is.
func (c *comparer) matchInitials(from *side, x []*token, to *side, y []*token) {
	for _, s := range x {
		initials := from.textOf(s)
		for i := 0; !s.matched && len(initials) > 1 && i+len(initials) <= len(y); i++ {
			words, n := y[i:i+len(initials)], 0
			for n < len(words) && !words[n].matched && to.textOf(words[n])[0] == initials[n] {
				n++
			}
			if n == len(words) {
				c.matchAll([]*token{s}, words, spellingLoss)
			}
		}
	}
}
