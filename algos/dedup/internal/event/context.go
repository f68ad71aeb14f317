package event

import (
	"bytes"
	"slices"
)

// word returns the text of piece i, or nothing if there is no such piece.
func (r *reader) word(i int) []byte {
	if i < 0 || i >= len(r.pieces) {
		return nil
	}
	return r.text[r.pieces[i].start:r.pieces[i].end]
}

// gap returns the spaces and punctuation before piece i, which may be one past the last.
func (r *reader) gap(i int) []byte {
	from, to := 0, len(r.text)
	if i > 0 {
		from = r.pieces[i-1].end
	}
	if i < len(r.pieces) {
		to = r.pieces[i].start
	}
	return r.text[from:to]
}

func (r *reader) isValue(i int) bool {
	return i >= 0 && i < len(r.pieces) && r.pieces[i].class.isValue()
}

func (r *reader) has(i int, t trait) bool {
	return i >= 0 && i < len(r.pieces) && r.pieces[i].traits&t != 0
}

// assigns reports whether a gap follows a key: key=, key = or "key":.
func assigns(gap []byte) bool {
	if len(gap) == 0 {
		return false
	}
	for len(gap) > 1 && (gap[0] == ' ' || gap[0] == '\\') {
		gap = gap[1:]
	}
	return gap[0] == '=' && string(gap) != "==" || len(gap) > 1 && gap[1] == ':' && (gap[0] == '"' || gap[0] == '\'')
}

// readContext classes pieces by their neighbours.
func (r *reader) readContext() {
	for i := range r.pieces {
		if p := &r.pieces[i]; !p.class.isValue() && assigns(r.gap(i+1)) {
			p.class = key
		}
	}
	for i := 0; i < len(r.pieces); i++ {
		p, gap := &r.pieces[i], r.gap(i)
		if i > 0 && string(gap) == " " && p.traits == 0 && r.pieces[i-1].traits|r.pieces[i-1].lastPart == 0 {
			continue // no rule applies between two unknown words
		}
		assigned := i > 0 && r.pieces[i-1].class == key
		switch last := r.quotedUpTo(i); {
		case p.class == key:
		case assigned || last >= i:
			r.readValue(i, max(i, last), assigned)
		case p.class.isValue():
		case p.traits&unit != 0 && r.isValue(i-1) && len(gap) <= 1,
			p.traits&calendar != 0 && (r.isValue(i-1) || r.isValue(i+1) || r.has(i+1, calendar)):
			p.class = variable
		case i > 0:
			r.readProse(i)
		}
	}
}

// quotedUpTo returns the last piece of the quotation that piece i opens, or -1.
func (r *reader) quotedUpTo(i int) int {
	gap := r.gap(i)
	for n := len(gap); n > 0 && (gap[n-1] == '*' || gap[n-1] == '<' || gap[n-1] == '[' || gap[n-1] == '('); n-- {
		gap = gap[:n-1]
	}
	if len(gap) == 0 {
		return -1
	}
	quote := gap[len(gap)-1]
	if quote != '"' && quote != '\'' && quote != '`' || len(gap) == 1 && i > 0 {
		return -1
	}
	for last := i; last < len(r.pieces); last++ {
		if bytes.IndexByte(r.gap(last+1), quote) >= 0 {
			return last
		}
	}
	return -1
}

// longestLabel is the most words that a quoted name has; more are a sentence.
const longestLabel = 4

// readValue classes the pieces from first to last, which are a key's value or a quotation.
func (r *reader) readValue(first, last int, assigned bool) {
	pieces := r.pieces[first : last+1]
	switch {
	case assigned && r.has(first-1, namesEvent):
		if len(pieces) == 1 && !pieces[0].class.isValue() {
			pieces[0].class = fixed
			pieces[0].header = pieces[0].traits&severity != 0
		}
	case assigned && r.pieces[first-1].lastPart&namesValue != 0, r.isUserAgent(first, last):
		pieces[0].end, pieces[0].class = pieces[len(pieces)-1].end, variable
		pieces[0].isName = true
		for i := range pieces[1:] {
			pieces[1+i] = piece{start: pieces[0].end, end: pieces[0].end, class: variable}
		}
	case len(pieces) <= longestLabel && !slices.ContainsFunc(pieces, func(p piece) bool { return r.tellsEvent(p, assigned && len(pieces) == 1) }):
		for i := range pieces {
			pieces[i].likelyValue = true
		}
	}
}

// tellsEvent reports whether a word of a quotation or of a key's value may say what
// happened. Alone after a key, a verb is a name, as in component=search.
func (r *reader) tellsEvent(p piece, alone bool) bool {
	if word := r.text[p.start:p.end]; alone && p.traits&(outcome|severity) == 0 && !bytes.HasSuffix(word, []byte("ed")) && (p.traits&verb != 0 || p.class == inflected) {
		return false
	}
	return p.class == fixed || p.class == inflected || p.class == key
}

// isUserAgent reports whether a quotation starts with a product and its version,
// as in Mozilla/5.0 or Feed Reader/2, or follows a quoted value after a web request.
func (r *reader) isUserAgent(first, last int) bool {
	const nearby = 8
	for i := max(0, first-nearby); i < first && r.isValue(first-1) && bytes.HasPrefix(r.gap(first), []byte(`" "`)); i++ {
		if bytes.HasPrefix(r.word(i), []byte("HTTP/")) {
			return true
		}
	}
	for i := first; i <= min(last, first+2) && r.pieces[i].class != fixed; i++ {
		word := r.word(i)
		if slash := bytes.IndexByte(word, '/'); slash > 0 && slash+1 < len(word) && word[slash+1] == markNumber && byteClass[word[0]] != isDigit {
			return true
		}
	}
	return false
}

// readProse classes word i of a sentence by the words around it.
func (r *reader) readProse(i int) {
	p, before := &r.pieces[i], &r.pieces[i-1]
	gap := bytes.TrimSpace(r.gap(i))
	labelled := string(gap) == ":" || string(gap) == "："
	if p.traits&quantity != 0 && string(r.gap(i)) == ":" && !r.continues(i) {
		p.class = label
		return
	}
	if string(r.word(i-1)) == "in" && string(r.word(i-3)) == "line" && r.isValue(i-2) && i == len(r.pieces)-1 {
		p.class = fixed // a stack frame's function
		return
	}
	if before.class.isValue() || len(gap) > 0 && !labelled && string(r.gap(i)) != "[" && string(r.gap(i)) != "(" {
		return
	}
	thenFrom := string(r.word(i+1)) == "from" && r.isValue(i+2)
	unfamiliar := p.class == plain || p.class == compound && p.start > before.end
	// As in "invalid user sync from" and "for user backup from".
	framed := thenFrom && p.traits&outcome == 0 && (r.has(i-2, outcome|function) || p.class != fixed && p.class != inflected)
	switch {
	case before.traits&introducesName != 0 && (unfamiliar || framed),
		before.lastPart&namesValue != 0 && labelled && unfamiliar && !r.continues(i),
		string(r.word(i-1)) == "for" && thenFrom && p.class == plain:
		p.class, p.isName = variable, true
	case before.traits&introducesName != 0 && r.has(i-2, outcome|function) && !r.continues(i) && !r.tellsEvent(*p, true):
		p.class = familiar // a name, if other lines have one here
	case p.class == joining:
	case before.traits&namesEvent != 0 && labelled:
		p.class = fixed
	case p.class != fixed && (before.traits&introducesVerb != 0 || string(r.word(i-1)) == "to" && r.has(i-2, takesInfinitive)):
		p.class = inflected
	}
}

// continues reports whether a word follows piece i in the same phrase.
func (r *reader) continues(i int) bool {
	return i+1 < len(r.pieces) && !r.isValue(i+1) && string(r.gap(i+1)) == " "
}

// settleLikelyValues takes the likely values for values if the rest of the
// message says what happened. Otherwise they may be all that does.
func (r *reader) settleLikelyValues() {
	said, hasLikelyValue := 0, false
	for i := range r.pieces {
		hasLikelyValue = hasLikelyValue || r.pieces[i].likelyValue
	}
	for i := 0; hasLikelyValue && i < len(r.pieces) && said < 2; i++ {
		switch p := &r.pieces[i]; {
		case p.header || p.likelyValue || p.class == key || p.class.isValue():
		case p.traits&verb != 0, isException(r.word(i)), i > 0 && r.pieces[i-1].class == key && r.has(i-1, namesEvent):
			said += 2
		default:
			said++
		}
	}
	for i := 0; said >= 2 && i < len(r.pieces); i++ {
		if p := &r.pieces[i]; p.likelyValue {
			p.class = variable
		}
	}
}
