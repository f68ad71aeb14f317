package record

import (
	"bytes"
	"math/bits"
	"slices"
)

// sharesIdentifier reports whether two records have a rare word or a rare code in
// common. Rows of measurements and categories have none: however much of them
// agrees, they may describe two things.
func (c *comparer) sharesIdentifier(a, b []int32) bool {
	const maxLookups = 64
	lookups := 0
	for _, index := range a {
		if int(c.a.holders[index]) > c.maxIdentifierHolders || !c.isIdentifier(index) {
			continue
		}
		hash := c.a.hashes[index]
		if slices.ContainsFunc(b, func(other int32) bool { return c.b.hashes[other] == hash }) {
			return true
		}
		if lookups++; lookups == maxLookups {
			break
		}
	}
	return false
}

// hasTooManyConflicts reports whether several fields conflict in a record of so few
// that the others cannot outweigh them.
func (c *comparer) hasTooManyConflicts(record []int32) bool {
	const minFields = 5
	if bits.OnesCount64(uint64(c.outcome.Conflicts)) < 2 {
		return false
	}
	return len(record)-countTokens(record)+1 < minFields
}

// isIdentifier reports whether the token at index in the first record's dictionary could name a thing.
func (c *comparer) isIdentifier(index int32) bool {
	const minWordBytes, minCodeBytes = 2, 5
	if index == nextField {
		return false
	}
	text := c.a.textAt(index)
	if c.a.kind(index) == number {
		return len(text) >= minCodeBytes && !isDecimal(text)
	}
	return len(text) >= minWordBytes
}

// isDecimal reports whether text is a number with a fraction.
func isDecimal(text []byte) bool {
	whole, fraction, found := bytes.Cut(text, []byte("."))
	if !found {
		return false
	}
	isOther := func(c rune) bool { return !isDigit(c) }
	return !bytes.ContainsFunc(bytes.TrimPrefix(whole, []byte("-")), isOther) && !bytes.ContainsFunc(fraction, isOther)
}

// differsInQuantity reports whether the two sides of a field are different quantities.
func (c *comparer) differsInQuantity(field [2][]token) bool {
	a, b := field[0], field[1]
	return len(a) <= 2 && c.a.holdsQuantity(a) && c.b.holdsQuantity(b) && findNumber(a) != findNumber(b)
}

// holdsQuantity reports whether a field is one number with a fraction or a currency.
func (s *side) holdsQuantity(tokens []token) bool {
	i := slices.IndexFunc(tokens, func(t token) bool { return !t.has(currency) })
	if i < 0 || tokens[i].kind() != number {
		return false
	}
	return len(tokens) == 1 && isDecimal(s.textOf(&tokens[i])) || len(tokens) == 2 && (i == 1 || tokens[1].has(currency))
}

// findNumber returns the hash of a field's first number, which must exist.
func findNumber(tokens []token) uint64 {
	return tokens[slices.IndexFunc(tokens, func(t token) bool { return t.kind() == number })].hash
}
