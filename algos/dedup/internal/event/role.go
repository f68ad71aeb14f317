package event

import (
	"bytes"
	"unicode/utf8"
)

func countRole(counted trait) role {
	switch {
	case counted&(fails|fatal) != 0:
		return roleFailureCount
	case counted&warns != 0:
		return roleWarningCount
	}
	return roleCount
}

// findRole returns the role of piece i. inFailure says that the line reports a failure.
func (r *reader) findRole(i int, hasDigits, inFailure bool) role {
	isAmount := r.isAmount(i)
	if isAmount && r.standsAmongUnknownWords(i) {
		return roleNumber
	}
	if role := r.findLevelRole(i); role != roleNone {
		return role
	}
	key := r.findKey(i)
	if key.last&severity != 0 && r.pieces[key.index].header { // a level is not a key: ERROR ann could not log in
		if hasDigits && key.last&adverse != 0 && !hasLower(r.word(i)) && !r.has(i+1, unit) && !r.inTimestamp(i) && r.countedTraits(i) == 0 {
			return roleStatus
		}
		key = valueKey{index: -1}
	}
	isTimeout := key.last&namesMeasure != 0 && key.last&adverse != 0 && assigns(r.gap(i))
	if isAmount && (isTimeout || r.has(i+1, unit) && r.isValue(i+1)) {
		return roleNone
	}
	if role := r.findKeyedRole(i, &key, hasDigits); role != roleNone {
		return role
	}
	if hasDigits && r.inTimestamp(i) {
		return roleNone
	}
	if isAmount {
		switch counted := r.countedTraits(i); {
		case counted&namesError != 0: // 1 error, or a 503 error
			return roleErrorCode
		case counted != 0:
			return countRole(counted)
		}
	}
	switch {
	case key.all&fails != 0 && (key.isAssigned || key.index == i-2 || isAmount) && r.isCodeLike(i) && (!hasDigits || !hasLower(r.word(i))):
		return roleStatus // failed: 111, or failed with quorum
	case hasDigits:
		return r.findNumberRole(i, key, inFailure)
	}
	return r.findWordRole(i, key.isAssigned, inFailure)
}

// findKeyedRole returns the role that a key gives to piece i, if any. It clears a key that says nothing of the piece.
func (r *reader) findKeyedRole(i int, key *valueKey, hasDigits bool) role {
	if key.all&(namesOutcome|namesEvent|adverse|outcome|namesForm) == 0 {
		return roleNone
	}
	isAmount, hasEqualsSign := r.isAmount(i), assigns(r.gap(i))
	if keyText := r.word(key.index); key.isAssigned && !hasEqualsSign && isException(keyText) && isErrorName(keyText) {
		// An exception's message may start with a code, but its trace says more.
		if r.isMultiline {
			*key = valueKey{index: -1}
		}
		return roleNone
	}
	subject, qualifiers := key.last, key.all
	for before := key.index - 1; before >= max(0, key.index-2) && string(r.gap(before+1)) == " " && !r.isValue(before); before-- {
		if qualifiers |= r.pieces[before].lastPart; !r.has(before, linksValue) {
			break
		}
	}
	if subject&namesForm != 0 { // resultType, or return value
		subject |= qualifiers & namesOutcome
	}
	isName := hasDigits && hasLower(r.word(i)) && !hasEqualsSign // exited: worker_3
	switch {
	case isName, !key.isAssigned && !hasDigits, !hasEqualsSign && r.inTimestamp(i):
	case subject&namesLevel != 0:
		return roleLevel
	case subject&namesOutcome != 0 && qualifiers&namesError != 0 && key.last&namesValue == 0:
		return roleErrorCode
	case subject&namesOutcome != 0, isAmount && hasEqualsSign && subject&namesEvent != 0:
		return roleStatus
	case isAmount && key.all&fails != 0 && bytes.ContainsRune(r.gap(i), '[') && key.isAssigned:
		return roleErrorCode // a list of codes
	case isAmount && key.all&(adverse|outcome) != 0 && key.last&unit == 0 && r.isCounterLabel(key.index):
		return countRole(key.all)
	}
	return roleNone
}

// standsAmongUnknownWords is a shortcut for an integer of which its neighbours say nothing.
func (r *reader) standsAmongUnknownWords(i int) bool {
	p := &r.pieces[i]
	if i == 0 || p.header || p.end != p.start+1 || r.at(p.end) != ' ' || byteClass[r.at(p.end+1)] == isDigit {
		return false
	}
	before := &r.pieces[i-1]
	return before.class == plain && before.allParts == 0 && before.end == p.start-1 && r.text[before.end] == ' ' &&
		!r.has(i+1, adverse|unit|calendar) && !r.has(i+2, adverse)
}

// findLevelRole returns the role of a syslog priority or a glog header, if piece i is one.
func (r *reader) findLevelRole(i int) role {
	p := &r.pieces[i]
	switch {
	case p.end != p.start+1 || byteClass[r.text[p.start]] != isDigit:
	case r.at(p.start-1) == '<' && r.at(p.end) == '>':
		return rolePriority
	case bytes.HasPrefix(r.text[p.end:], []byte(" 0:0:0.0")) && !r.has(i-1, calendar):
		return roleLevelLetter
	}
	return roleNone
}

// isCodeLike reports whether piece i is not spelt like a path, an address or a decimal fraction.
func (r *reader) isCodeLike(i int) bool {
	word := r.word(i)
	isPath := bytes.ContainsAny(word, `/\@`) && hasLower(word)
	return !isPath && !bytes.Contains(word, []byte("0.0"))
}

// findNumberRole returns the role of a piece with digits whose key does not settle it.
func (r *reader) findNumberRole(i int, key valueKey, inFailure bool) role {
	p, word := &r.pieces[i], r.word(i)
	// A counter word may follow the digits in a script that is not Latin.
	isInteger := string(word) == "-0" || word[0] == markNumber && (len(word) == 1 || word[1] >= utf8.RuneSelf)
	isConstant := (word[0] == markLabel || isUpper(word[0])) && !hasLower(word) && r.isCodeLike(i)
	isPort := r.at(p.start-1) == ':' && r.isValue(i-1) && r.pieces[i-1].end == p.start-1
	isProcessID := p.header && r.at(p.start-1) == '[' && byteClass[r.at(p.start-2)] != 0
	switch {
	case inFailure && isErrorName(word) && r.isCodeLike(i):
		return roleName
	case string(word) == "0/0":
		return roleRatio
	case !isInteger && !isConstant, isPort, isProcessID, p.isName, key.last&(namesValue|namesMeasure|unit) != 0:
		return roleNone
	case isInteger && (string(r.gap(i)) == `" ` || bytes.HasPrefix(r.word(i-1), []byte("HTTP/"))):
		return roleStatus
	case p.header && isUpper(word[0]):
		return roleName
	case p.header:
		return roleHeaderNumber
	case key.index == i-1 && r.followsNoun(i), key.isAssigned && key.last&noun != 0 && !r.isPlural(key.index):
		return roleOrdinal
	case isConstant && (inFailure || isUpper(word[0])) && !assigns(r.gap(i)) && !hasMark(word[:len(word)-1]):
		return roleName
	}
	return roleNumber
}

// findWordRole returns the role of a piece without digits whose key does not settle it.
func (r *reader) findWordRole(i int, isAssigned, inFailure bool) role {
	const minConstantLength = 4
	p, word := &r.pieces[i], r.word(i)
	switch {
	case inFailure && isErrorName(word) && r.isCodeLike(i):
		return roleName
	case p.isName, p.traits&(unit|calendar) != 0, !r.isCodeLike(i):
		return roleNone
	case isUpper(word[0]) && !hasLower(word) && (p.header || len(word) >= minConstantLength):
		return roleName
	case inFailure && isAssigned && !p.header && !r.pieces[i-1].header && !assigns(r.gap(i)):
		return roleName // the cause, after a colon
	case !p.class.isValue(), bytes.ContainsRune(word, '.') && !isErrorName(word), string(word) == "-":
		return roleNone // a word of the shape is observed if it is found to vary; see [alignShape]
	}
	return roleWord
}

// isErrorName reports whether a word is spelt like io.EOF or DeadlineExceeded.
func isErrorName(word []byte) bool {
	lastDot := bytes.LastIndexByte(word, '.')
	name := word[lastDot+1:]
	if len(name) < 2 || !isUpper(name[0]) {
		return false
	}
	_, _, partCount := partTraits(name)
	return lastDot > 0 || partCount > 1 && hasLower(name) && !looksRandom(name)
}
