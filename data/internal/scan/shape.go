package scan

import "strings"

// Shape is a line of JSON with its values cut out. A server writes every line from one
// template, so the next mostly has the same text between its values, and comparing that
// is much quicker than parsing it. The zero value matches nothing.
type Shape struct{ steps []step }

// Kind is what stands after some text of a [Shape].
type Kind uint8

// The kinds.
const (
	Nothing Kind = iota
	Quoted       // a string, up to its closing quote
	Bare         // what [BareLength] measures
)

// step is some text and the value after it. The assembly knows its layout.
type step struct {
	text     [32]byte
	mask     uint32 // a bit for each byte of text
	length   uint8
	kind     Kind
	from, to int // the value in the last line
}

// Reset empties s and keeps its memory.
func (s *Shape) Reset() { s.steps = s.steps[:0] }

// Add takes in line up to the end of its next value, line[from:to], and returns that
// value's number. A shape ends with a value of the kind [Nothing] at the line's end.
func (s *Shape) Add(line string, from, to int, kind Kind) int {
	at := 0
	if n := len(s.steps); n > 0 {
		at = s.steps[n-1].to
	}
	for {
		s.steps = append(s.steps, step{})
		next := &s.steps[len(s.steps)-1]
		n := copy(next.text[:], line[at:from])
		next.mask, next.length = 1<<n-1, uint8(n)
		if at += n; at == from {
			next.kind, next.from, next.to = kind, from, to
			return len(s.steps) - 1
		}
	}
}

// Match reports whether line has the shape and, if so, whether a string in it has a backslash.
func (s *Shape) Match(line string) (ok, escapes bool) {
	if len(s.steps) == 0 || line == "" {
		return false, false
	}
	return match(line, s.steps)
}

// Value returns a value of the line that has just matched, or been added.
func (s *Shape) Value(line string, number int) string {
	return line[s.steps[number].from:s.steps[number].to]
}

func matchPortable(line string, steps []step) (ok, escapes bool) {
	at, backslashes := 0, strings.IndexByte(line, '\\') >= 0
	for i := range steps {
		s := &steps[i]
		if s.from = at + int(s.length); s.from > len(line) || line[at:s.from] != string(s.text[:s.length]) {
			return false, false
		}
		switch at = s.from; s.kind {
		case Quoted:
			at += QuotedLength(line[at:], backslashes)
			escapes = escapes || backslashes && strings.Contains(line[s.from:at], `\`)
		case Bare:
			at += BareLength(line[at:])
		}
		if s.to = at; s.kind != Nothing && at == len(line) {
			return false, false
		}
	}
	return at == len(line), escapes
}

// QuotedLength returns the index of the first quote that no backslash escapes, or else
// len(text). It is quicker if told that text has no backslash.
func QuotedLength(text string, backslashes bool) int {
	for at := 0; ; at++ {
		n := strings.IndexByte(text[at:], '"')
		if n < 0 {
			return len(text)
		}
		if at += n; !backslashes || !Escaped(text, at) {
			return at
		}
	}
}

// Escaped reports whether an odd number of backslashes stands before text[i].
func Escaped(text string, i int) bool {
	return (i-len(strings.TrimRight(text[:i], `\`)))%2 == 1
}

// BareLength returns the length of the number, or the word such as null, at text's start.
func BareLength(text string) (n int) {
	for n < len(text) && inBare[text[n]] {
		n++
	}
	return n
}

var inBare = func() (in [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_+" {
		in[c] = true
	}
	return in
}()
