package record

import "github.com/quarry/quarry/algos/dedup/internal/event"

// remainder is what one side of a field has left.
type remainder struct {
	text, numbers float32 // weights
	tokens        int
	ideographs    int  // of all the field's tokens
	telling       bool // has more than filler, or than the characters that an abbreviation drops
	contrasting   bool // has other than a character that could be a slip
	negating      bool
	negative      bool // has a negative number
	currency      bool
}

// add counts the tokens of a field.
func (r *remainder) add(tokens []token) {
	for i := range tokens {
		t := &tokens[i]
		if t.kind() == ideograph {
			r.ideographs++
		}
		if t.matched {
			continue
		}
		if r.tokens++; t.kind() == number {
			r.numbers, r.telling, r.contrasting = r.numbers+t.weight, true, true
			r.negative = r.negative || t.isNegative()
			continue
		}
		r.text += t.weight
		r.negating = r.negating || t.has(negating)
		r.currency = r.currency || t.has(currency)
		if t.kind() == word {
			r.telling, r.contrasting = r.telling || !t.has(filler), true
			continue
		}
		if t.has(contrasting) {
			r.telling, r.contrasting = true, true
		}
		if i > 0 {
			r.telling = r.telling || !tokens[i-1].matched
		}
	}
}

// leavesOutcome reports whether a field has an outcome or a state left: a token, or an ideograph with a neighbour.
func (p *side) leavesOutcome(tokens []token) bool {
	opposes := func(s, t *token) bool {
		var both [16]byte
		return s.has(inOutcome) && t.has(inOutcome) && event.Opposes(append(append(both[:0], p.textOf(s)...), p.textOf(t)...))
	}
	for i := range tokens {
		t := &tokens[i]
		if t.matched {
			continue
		}
		if t.has(opposing) || t.has(inOutcome) && (i > 0 && opposes(&tokens[i-1], t) || i+1 < len(tokens) && opposes(t, &tokens[i+1])) {
			return true
		}
	}
	return false
}

// charge counts what a field has left as lost. It returns that weight if the
// field is empty in one record.
func (c *comparer) charge(a, b []token) (absent float32) {
	var x, y remainder
	x.add(a)
	y.add(b)
	if x.tokens+y.tokens == 0 {
		return 0
	}
	text, numbers := min(x.text, y.text), min(x.numbers, y.numbers)
	omitted := x.text + y.text - 2*text + x.numbers + y.numbers - 2*numbers
	c.lost += text + numbers + omittedLoss*omitted
	if len(b) == 0 { // the earlier record cannot stand for what it lacks
		c.conflict(&a[0])
	}
	if len(a) == 0 || len(b) == 0 {
		return omitted
	}
	if c.numbers.lost += numbers; numbers > 0 {
		c.replaced++
	}
	c.outcome.Opposed = c.outcome.Opposed || x.negating != y.negating || x.text > 0 && y.text > 0 && c.a.leavesOutcome(a) && c.b.leavesOutcome(b)
	c.outcome.Opposed = c.outcome.Opposed || numbers > 0 && x.negative != y.negative || x.currency && y.currency
	slip := x.tokens == 1 && y.tokens == 1 && !x.contrasting && !y.contrasting && x.ideographs >= minSlipContext
	shortened := (x.tokens == 0 || y.tokens == 0) && !x.telling && !y.telling && min(len(a), len(b)) > 1
	if ideographs := max(x.ideographs, y.ideographs); ideographs < minSlipContext && ideographs == min(x.ideographs, y.ideographs)+1 {
		shortened = false // one more character makes another name
	}
	if !slip && !shortened {
		c.conflict(&a[0])
	}
	return 0
}
