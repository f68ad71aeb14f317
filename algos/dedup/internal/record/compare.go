package record

import (
	"math"
	"slices"
)

// columns is a set of fields. The last bit stands for all from the 64th on.
type columns uint64

func column(field int32) columns { return 1 << min(field, 63) }

// comparison is what two records share and where they differ.
type comparison struct {
	// Similarity is the share of their information that agrees.
	Similarity float32
	// Conflicts holds the fields that differ by more than spelling and order.
	Conflicts columns
	// Weak says that what agrees could not excuse a conflict, and Opposed that nothing could.
	Weak, Opposed bool
}

// The shares of a token's weight that are lost. A replaced token loses it all.
const (
	spellingLoss = 0.1
	doubtfulLoss = 0.3
	omittedLoss  = 0.3
)

// spareBits is how far the agreement of two records must exceed what chance gives
// in a file of their size before a conflict can be excused.
const spareBits = 6

// maxUnmatchedWords bounds the tokens of a record that are compared for spelling.
const maxUnmatchedWords = 48

// token is one use of a dictionary's entry.
type token struct {
	hash uint64
	spelling
	weight       float32
	place, field int32
	// matched says that it is accounted for, and paired that it is text with a partner in the same field.
	matched, paired bool
}

// side is one of the two records that are compared.
type side struct {
	*block
	// tokens holds the fields that are not equal. It never moves during a comparison.
	tokens []token
}

func (s *side) textOf(t *token) []byte { return s.textAt(t.place) }

// open returns the places of the record that is now on this side.
func (s *side) open(r stored) []int32 {
	places := r.places()
	s.block, s.tokens = r.block, slices.Grow(s.tokens[:0], len(places))
	return places
}

// readField returns the tokens of the field that places starts with, of which so
// many are matched, and the places of the fields after it.
func (s *side) readField(places []int32, field int32, matched int) (tokens []token, rest []int32) {
	tokens = s.tokens[len(s.tokens):cap(s.tokens)]
	n := 0
	b := s.block
	hashes, spellings, holders := b.hashes, b.spellings, b.holders
	for ; n < len(places) && places[n] != nextField; n++ {
		t, place := &tokens[n], places[n]
		spelled := spelling(spellings[place])
		t.hash, t.spelling, t.place, t.field = hashes[place], spelled, place, field
		t.weight, t.matched, t.paired = b.weight(holders[place], spelled.kind()), false, false
	}
	for i := range min(matched, n) {
		tokens[i].matched, tokens[i].paired = true, tokens[i].kind() != number
	}
	s.tokens = s.tokens[:len(s.tokens)+n]
	return tokens[:n], places[min(n+1, len(places)):]
}

// comparer compares the records of one corpus. It is not safe for concurrent use.
type comparer struct {
	a, b      side
	byChance  float64      // the bits in which two of so many records may agree
	differing [][2][]token // the fields that are not equal
	reordered []int        // indices in differing of the fields whose order may differ
	left      [2][]*token
	shared    []*token
	joined    [2][]byte
	outcome   comparison
	agreed    float32
	lost      float32
	numbers   struct{ agreed, lost float32 }
	replaced  int    // the fields with a replaced number
	fetched   uint64 // a sum that keeps the compiler from dropping the reads that only fetch

	// maxIdentifierHolders is the largest number of records that hold a rare token.
	maxIdentifierHolders int
	// minSimilarity is the similarity below which a comparison is discarded.
	minSimilarity float32
	threshold     float32
}

func newComparer(records int, threshold float64) *comparer {
	return &comparer{
		byChance:             math.Log2(float64(records)),
		maxIdentifierHolders: max(16, records/16),
		minSimilarity:        float32(min(threshold, closeEnough)),
		threshold:            float32(threshold),
	}
}

func (c *comparer) compare(item, earlier stored) comparison {
	c.outcome, c.agreed, c.lost, c.replaced = comparison{}, 0, 0, 0
	c.numbers.agreed, c.numbers.lost = 0, 0
	c.differing, c.reordered = c.differing[:0], c.reordered[:0]
	c.matchFields(c.a.open(item), c.b.open(earlier))
	if len(c.differing) > 1 {
		c.matchMoved()
	}
	var absent float32
	for i := range c.differing {
		absent += c.charge(c.differing[i][0], c.differing[i][1])
	}
	if c.agreed == 0 {
		return comparison{}
	}
	c.outcome.Similarity = c.agreed / (c.agreed + c.lost)
	c.outcome.Weak = float64(c.agreed) < c.byChance+spareBits
	c.outcome.Opposed = c.outcome.Opposed || c.replaced > 1 || c.numbers.lost > c.numbers.agreed || c.outcome.Weak && 2*absent > c.agreed
	if c.outcome.Similarity >= c.minSimilarity && !c.outcome.Opposed {
		c.checkMeaning(item.places(), earlier.places(), absent > 0)
	}
	return c.outcome
}

// checkMeaning applies the checks that can only lower a score, and so are needless for a distant pair.
func (c *comparer) checkMeaning(a, b []int32, hasEmptyField bool) {
	for _, i := range c.reordered {
		c.checkOrder(c.differing[i][0], c.differing[i][1])
	}
	// Below the threshold a pair serves only to count conflicts.
	if c.outcome.Opposed || c.outcome.Similarity < c.threshold || !hasEmptyField && c.outcome.Conflicts == 0 {
		return
	}
	c.outcome.Opposed = slices.ContainsFunc(c.differing, c.differsInQuantity) || c.hasTooManyConflicts(a) || !c.sharesIdentifier(a, b)
}

// matchFields pairs the tokens within each field. Only a field that differs is read into tokens.
func (c *comparer) matchFields(a, b []int32) {
	for field := int32(0); len(a)+len(b) > 0; field++ {
		fields, start, end := c.creditStart(a, b)
		if end == len(a) && end == len(b) {
			return
		}
		var x, y []token
		field += fields
		x, a = c.a.readField(a[start:], field, end-start)
		y, b = c.b.readField(b[start:], field, end-start)
		if restX, restY := x[end-start:], y[end-start:]; len(restX)+len(restY) > 0 {
			if c.matchField(restX, restY) {
				c.reordered = append(c.reordered, len(c.differing))
			}
			c.differing = append(c.differing, [2][]token{x, y})
		}
	}
}

// creditStart counts the tokens up to end, with which both lists start, as agreed.
// They are so many whole fields, and those from start on.
func (c *comparer) creditStart(a, b []int32) (fields int32, start, end int) {
	in, others := c.a.block, c.b.hashes
	agreed, numbers := c.agreed, c.numbers.agreed
	for ; end < len(a) && end < len(b) && in.hashes[a[end]] == others[b[end]]; end++ {
		place := a[end]
		k := in.kind(place)
		weight := in.weight(in.holders[place], k)
		agreed, numbers = agreed+weight, numbers+weight*numberShare[k&3]
		if place == nextField {
			fields, start = fields+1, end+1
		}
	}
	c.agreed, c.numbers.agreed = agreed, numbers
	return fields, start, end
}

var numberShare = [4]float32{number: 1}

// matchField pairs what is left of a field after an equal start. It reports whether
// the order of the tokens may differ.
func (c *comparer) matchField(a, b []token) (mayBeReordered bool) {
	for len(a) > 0 && len(b) > 0 && a[len(a)-1].hash == b[len(b)-1].hash {
		c.match(&a[len(a)-1], &b[len(b)-1], 0)
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	agreed := c.agreed
	if hashBits(a)&hashBits(b) != 0 {
		c.matchEqual(a, b)
	}
	kinds := kindsLeft(a) & kindsLeft(b)
	if kinds&isNumber != 0 {
		c.matchNumbers(c.leftovers(a, b, isNumber))
	}
	if kinds&isWord != 0 {
		c.matchSpelling(c.leftovers(a, b, isWord))
	}
	return min(len(a), len(b)) > 1 && c.agreed > agreed
}

// hashBits returns a set that lists with an equal token have a member of in common.
func hashBits(tokens []token) (set uint64) {
	for i := range tokens {
		set |= 1 << (tokens[i].hash & 63)
	}
	return set
}

func kindsLeft(tokens []token) (kinds uint) {
	for i := range tokens {
		if t := &tokens[i]; !t.matched {
			kinds |= 1 << t.kind()
		}
	}
	return kinds
}

// credit counts a weight as agreed, less a share that is lost.
func (c *comparer) credit(k kind, weight, loss float32) {
	c.agreed, c.lost = c.agreed+weight*(1-loss), c.lost+weight*loss
	if k == number {
		c.numbers.agreed, c.numbers.lost = c.numbers.agreed+weight*(1-loss), c.numbers.lost+weight*loss
	}
}

// match pairs two tokens. A slip is rare, so the pair weighs what the commoner does.
func (c *comparer) match(x, y *token, loss float32) {
	x.matched, y.matched = true, true
	if x.field == y.field && x.kind() != number {
		x.paired, y.paired = true, true
		y.hash = x.hash // so that checkOrder sees a misspelt word as its partner
	}
	c.credit(x.kind(), min(x.weight, y.weight), loss)
}

func (c *comparer) conflict(tokens ...*token) {
	for _, t := range tokens {
		c.outcome.Conflicts |= column(t.field)
	}
}

// leftovers returns the unmatched tokens of each side that are of some kinds.
func (c *comparer) leftovers(a, b []token, kinds uint) (x, y []*token) {
	c.left[0], c.left[1] = unmatched(c.left[0][:0], a, kinds), unmatched(c.left[1][:0], b, kinds)
	return c.left[0], c.left[1]
}

// allTextLeftovers is leftovers for the text of all the fields.
func (c *comparer) allTextLeftovers() (x, y []*token) {
	x, y = c.left[0][:0], c.left[1][:0]
	for i := range c.differing {
		x, y = unmatched(x, c.differing[i][0], isText), unmatched(y, c.differing[i][1], isText)
	}
	c.left = [2][]*token{x, y}
	return x, y
}

func unmatched(left []*token, tokens []token, kinds uint) []*token {
	for i := range tokens {
		if t := &tokens[i]; !t.matched && kinds>>t.kind()&1 != 0 {
			left = append(left, t)
		}
	}
	return left
}

// Sets of kinds.
const (
	isWord   = 1 << word
	isNumber = 1 << number
	isText   = isWord | 1<<ideograph
	anyKind  = isText | isNumber
)

// matchEqual pairs a field's equal tokens. Numbers that change order are a conflict.
func (c *comparer) matchEqual(a, b []token) {
	x, y := c.leftovers(a, b, anyKind)
	c.pairEqual(x, y, func(s, t *token) { c.match(s, t, 0) })
	j := 0
	for i := range a {
		if a[i].kind() == number && a[i].matched {
			for b[j].kind() != number || !b[j].matched {
				j++
			}
			if j++; a[i].hash != b[j-1].hash {
				c.conflict(&a[i])
			}
		}
	}
}

func keepUnmatchedWords(tokens []*token) []*token {
	words := tokens[:0]
	for _, t := range tokens {
		if t.kind() == word && !t.matched {
			words = append(words, t)
		}
	}
	return words
}

// matchMoved pairs text that stands in different fields. That is a conflict,
// since a sender and a receiver can change places too.
func (c *comparer) matchMoved() {
	x, y := c.allTextLeftovers()
	if len(x) == 0 || len(y) == 0 {
		return
	}
	c.pairEqual(x, y, func(s, t *token) {
		c.match(s, t, spellingLoss)
		c.conflict(s, t)
	})
	if x, y = keepUnmatchedWords(x), keepUnmatchedWords(y); len(x)+len(y) <= maxUnmatchedWords {
		c.matchWords(x, y, mistyped)
	}
}
