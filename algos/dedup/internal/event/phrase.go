package event

import "bytes"

// isAmount reports whether piece i is an integer or a decimal fraction.
func (r *reader) isAmount(i int) bool {
	word := r.word(i)
	return string(word) == "0" || string(word) == "-0" || string(word) == "0.0"
}

// valueKey describes the piece that says what a value is.
type valueKey struct {
	// index is -1 if there is none.
	index      int
	isAssigned bool
	// all holds the traits of all its parts, and last those of its last.
	all, last trait
}

// isPhraseGap reports whether a gap leaves its two pieces in one phrase.
func isPhraseGap(gap []byte) bool {
	for _, c := range gap {
		if c != ' ' && c != '(' && c != '[' && c != '#' && c != '"' && c != '\'' && c != '%' && c != '<' {
			return false
		}
	}
	return true
}

// isLabelGap reports whether a gap follows a key or a word with a colon.
func isLabelGap(gap []byte) bool {
	return assigns(gap) || len(gap) > 0 && gap[0] == ':' || bytes.HasPrefix(gap, []byte("："))
}

// findKey returns the key of piece i: the piece before an equals sign or a colon, or the word before it in a phrase.
func (r *reader) findKey(i int) valueKey {
	gap := r.gap(i)
	key := valueKey{index: i - 1, isAssigned: isLabelGap(gap)}
	switch {
	case i == 0 || r.isAmount(i-1), !key.isAssigned && !isPhraseGap(gap):
		return valueKey{index: -1}
	case !key.isAssigned && i > 1 && r.has(i-1, linksValue):
		key.index--
	}
	p := &r.pieces[key.index]
	key.all, key.last = p.allParts, p.lastPart
	switch {
	case key.isAssigned && p.class == variable && p.allParts == 0: // a dotted key has not been looked up
		key.all, key.last = keyTraits(r.word(key.index))
	case p.traits&namesStatus != 0: // the lexicon has the whole of a compound
		key.all, key.last = key.all|p.traits, p.traits
	}
	return key
}

// keyTraits returns the traits of all the parts of a key such as http.status_code, and of the last part.
func keyTraits(word []byte) (all, last trait) {
	all, last, parts := partTraits(word)
	if parts <= 1 {
		last = traitsOf(word)
	}
	return all | last, last
}

// isPlural reports whether piece i ends in s or (s).
func (r *reader) isPlural(i int) bool {
	end := r.pieces[i].end
	return r.at(end-1) == 's' || r.at(end) == '(' && r.at(end+1) == 's' && r.at(end+2) == ')'
}

// isCounterLabel reports whether the number after the adverse word at piece i is a
// count, as in "failed=3", "12 passed, failed: 3" and "errors 3", but not "connect failed: 111".
func (r *reader) isCounterLabel(i int) bool {
	followsWord := i > 0 && !r.isValue(i-1) && !r.pieces[i-1].header && len(bytes.TrimSpace(r.gap(i))) == 0
	return assigns(r.gap(i+1)) || r.isPlural(i) || bytes.ContainsRune(r.word(i), '_') || !followsWord && isLabelGap(r.gap(i+1))
}

// followsNoun reports whether piece i names an instance of the singular noun before it.
func (r *reader) followsNoun(i int) bool {
	return r.has(i-1, noun|namesValue) && !r.isPlural(i-1)
}

// countedTraits returns the adverse traits of what the amount at piece i counts, as in
// "3 errors" and "3 tests failed", but not "job 3 failed". It has namesError for a singular error.
func (r *reader) countedTraits(i int) trait {
	if !r.has(i+1, adverse) && !r.has(i+2, adverse) || r.inTimestamp(i) {
		return 0
	}
	for next := i + 1; next <= i+2 && next < len(r.pieces); next++ {
		p := &r.pieces[next]
		if p.class == key || r.isAmount(next) || !isPhraseGap(r.gap(next)) || isLabelGap(r.gap(next+1)) && r.isAmount(next+1) {
			return 0
		}
		switch {
		case p.traits&adverse == 0:
		case r.isPlural(next):
			return p.traits & adverse
		case !r.pieces[i].header && (!r.followsNoun(i) || !isPhraseGap(r.gap(i))):
			return p.traits & (adverse | namesError)
		}
	}
	return 0
}
