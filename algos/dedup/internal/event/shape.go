package event

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/quarry/quarry/algos/dedup/internal/near"
)

// class says how readily a piece is taken for a value.
type class uint8

const (
	variable  class = iota // a value: a number, an address, a path
	label                  // a value that may be a constant with a digit, such as SOCKS5
	plain                  // a word of which nothing is known
	compound               // a programmer's name, such as flushQueue
	familiar               // a noun of the lexicon
	inflected              // a verb, or probably one
	joining                // a function word
	key                    // the name before a value
	fixed                  // never a value
	level                  // a severity in the header
	verbatim               // stands for a whole line that only its copies match
)

func (c class) isValue() bool { return c <= label }

// token is a word's hash, with its class and header flag in the low bits. A run
// of values is one token with no hash.
type token uint64

const (
	classBits token = 1<<4 - 1
	inHeader  token = 1 << 4
	flagBits        = classBits | inHeader
)

func (t token) class() class   { return class(t & classBits) }
func (t token) isValue() bool  { return t&^token(label) == 0 }
func (t token) isHeader() bool { return t&inHeader != 0 }

// identity returns the token with all values made alike.
func (t token) identity() token {
	if t.isValue() {
		return token(variable)
	}
	return t
}

// appendValue ends a shape with a value.
func appendValue(shape []token, c class) []token {
	if n := len(shape); n > 0 && shape[n-1].isValue() {
		shape[n-1] = token(variable)
		return shape
	}
	return append(shape, token(c))
}

// read sets the pieces and the shape from the skeleton. It is false for a line
// that says nothing but values, or does not decode: no event can be read in it.
func (r *reader) read() bool {
	r.pieces, r.shape = r.pieces[:0], r.shape[:0]
	if !utf8.Valid(r.text) {
		return false
	}
	r.isMultiline = bytes.IndexByte(r.text, '\n') >= 0
	r.cutPieces()
	r.joinProperNames()
	r.readContext()
	r.markHeader()
	r.settleLikelyValues()
	worded := false
	for i := range r.pieces {
		switch p := &r.pieces[i]; {
		case !p.class.isValue():
			r.shape, worded = append(r.shape, r.token(i)), true
		case !p.header && !p.stem:
			r.shape = appendValue(r.shape, p.class)
		}
	}
	return worded
}

// token returns the token of word i. A plural after a number equals its singular.
func (r *reader) token(i int) token {
	p, word := &r.pieces[i], r.word(i)
	if n := len(word); n > 3 && word[n-1] == 's' && r.at(p.start-1) == ' ' && r.at(p.start-2) == markNumber {
		word = word[:n-1]
	}
	t := token(xxh3.Hash(word)) &^ flagBits
	switch {
	case p.header && p.traits&severity != 0:
		return t | inHeader | token(level)
	case p.header:
		t |= inHeader
	case p.class == fixed && p.mayName:
		return t | token(inflected)
	}
	return t | token(p.class)
}

// verbatimShape returns the shape that a line shares with its copies alone.
func verbatimShape(shape []token, line []byte) []token {
	sum := xxh3.Hash128(line)
	return append(shape[:0], token(sum.Hi)&^flagBits|token(verbatim), token(sum.Lo)&^flagBits|token(verbatim))
}

// shapeList holds shapes end to end.
type shapeList struct {
	Tokens []token
	Ends   []int
}

func (l *shapeList) len() int { return len(l.Ends) }

func (l *shapeList) at(i int) []token {
	if i == 0 {
		return l.Tokens[:l.Ends[0]]
	}
	return l.Tokens[l.Ends[i-1]:l.Ends[i]]
}

// shapeSet numbers distinct shapes in order of arrival.
type shapeSet struct {
	shapeList
	numbers near.Numbers
	buffer  []byte
}

// newShapeSet returns a set with room for n shapes of so many tokens in all.
func newShapeSet(n, tokens int) shapeSet {
	return shapeSet{shapeList: shapeList{make([]token, 0, tokens), make([]int, 0, n)}, numbers: near.NewNumbers(n)}
}

// add returns the shape's number. A label becomes a variable once any line has one there.
func (s *shapeSet) add(shape []token) int32 {
	s.buffer = s.buffer[:0]
	for _, t := range shape {
		s.buffer = binary.LittleEndian.AppendUint64(s.buffer, uint64(t.identity()))
	}
	number, isNew := s.numbers.Of(xxh3.Hash128(s.buffer))
	if !isNew {
		known := s.at(int(number))
		for i, t := range shape {
			known[i] &= t
		}
		return number
	}
	s.Tokens = append(reserve(s.Tokens, len(shape)), shape...)
	s.Ends = append(s.Ends, len(s.Tokens))
	return number
}

// reserve makes room for count more elements by doubling. append alone would copy a long list five times.
func reserve[T any](list []T, count int) []T {
	if len(list)+count > cap(list) {
		return slices.Grow(list, len(list)+count)
	}
	return list
}
