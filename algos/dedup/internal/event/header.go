package event

import "bytes"

// markHeader marks what a logger puts before the message: after a time or a
// level, a few names set off by brackets, bars, a dash or a colon. Whether the
// names in it matter is for the file to show; see [learner.dropHeaders].
func (r *reader) markHeader() {
	if len(r.pieces) == 0 || r.pieces[0].class == key || !r.isValue(0) && !r.isValue(1) && !r.has(0, severity) {
		return
	}
	const mostNames, longestHeader = 3, 48
	end, depth := 0, nesting(0, r.gap(0))
	names, allowed := 0, mostNames // outside brackets since the last mark
	for i := range r.pieces[:min(len(r.pieces)-1, longestHeader)] {
		p, gap := &r.pieces[i], r.gap(i+1)
		word := r.word(i)
		isLevel := p.traits&severity != 0 && (names == 0 || depth > 0 || isUpper(word[len(word)-1]))
		if depth == 0 && !isLevel && !p.class.isValue() {
			if names++; names > allowed || p.class == key || p.class == fixed && p.traits&(outcome|verb) != 0 && !r.endsTag(i) {
				break
			}
		}
		wasInside := depth > 0
		upToColon, _, colon := bytes.Cut(gap, []byte(": "))
		colon = colon && nesting(depth, upToColon) == 0
		depth = nesting(depth, gap)
		bracket := wasInside && depth == 0 && bytes.IndexByte(gap, ']') >= 0
		bar := depth == 0 && (bytes.IndexByte(gap, '|') >= 0 || string(word) == "-" && i > 0)
		if isLevel || (colon || bracket || bar) && names < mostNames {
			if end, names = i+1, 0; isLevel {
				allowed = 1
			}
		}
		if colon && !isLevel || depth == 0 && bytes.IndexByte(gap, '"') >= 0 {
			break
		}
	}
	for i := range r.pieces[:end] {
		// A program or a thread may be named with a verb.
		p := &r.pieces[i]
		inPhrase := p.traits&(outcome|severity) == 0 && (string(r.gap(i)) == " " && !r.isValue(i-1) || r.continues(i)) ||
			string(r.word(i)) == "on" && string(r.gap(i+1)) == " "
		if p.header = true; p.class == fixed && (r.endsTag(i) || inPhrase) {
			p.class = plain
		}
	}
	r.markHost(end)
}

// nesting returns the depth of brackets after a gap.
func nesting(depth int, gap []byte) int {
	for _, c := range gap {
		switch c {
		case '[', '(':
			depth++
		case ']', ')':
			depth = max(0, depth-1)
		}
	}
	return depth
}

// endsTag reports whether piece i is a program's name with its process number, as in cron[12].
func (r *reader) endsTag(i int) bool {
	gap := r.gap(i + 1)
	return string(gap) == "[" && r.isValue(i+1) || string(gap) == "("
}

// markHost takes the word between a time and a program's tag for a host's name.
func (r *reader) markHost(headerEnd int) {
	for i := 1; i+1 < headerEnd; i++ {
		if p := &r.pieces[i]; !p.class.isValue() {
			if p.class != fixed && bytes.HasSuffix(r.text[:p.start], []byte("0:0 ")) && string(r.gap(i+1)) == " " && r.endsTag(i+1) {
				p.class, p.isName = variable, true
			}
			return
		}
	}
}
