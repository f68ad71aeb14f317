package record

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/unicode/norm"

	"github.com/quarry/quarry/algos/dedup/internal/near"
)

// Separator parts the fields of a record. It is ASCII's unit separator.
const Separator = '\x1f'

type kind uint8

const (
	word      kind = iota
	number         // or a code of letters and digits
	ideograph      // one character of a script without spaces
	border         // between fields
)

// trait is what a token says where it is all that differs, or what punctuation precedes it.
type trait uint16

const (
	negating trait = 1 << iota
	opposing
	filler
	contrasting
	inOutcome // an ideograph of a word that opposes
	currency  // a currency sign or code, or a percent sign
	afterComma
	afterJoiner // a hyphen, slash or the like joins it to the word before

	traitBits = iota
)

const firstHan, lastHan = 0x4e00, 0x9fff // of the common ones

// parser makes a block of records, without letter case, accents or punctuation.
type parser struct {
	block
	numbers near.Numbers
	han     [lastHan - firstHan + 1]int32 // places in the dictionary, or 0
	latest  []int32                       // by place: the last record that holds the token, from 1
	context trait                         // of the next token
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// reset makes room for what so many records of so many bytes usually hold.
func (p *parser) reset(records, bytes int) {
	bytes = min(bytes, 256*records)
	distinct := min(5*records, bytes/4)
	p.block = block{
		hashes: restart(p.hashes, distinct, 0), spellings: restart(p.spellings, distinct, uint64(border)<<16), holders: restart(p.holders, distinct, 0),
		text: slices.Grow(p.text[:0], 8*distinct), places: slices.Grow(p.places[:0], bytes/4), starts: restart(p.starts, records+1, 0),
	}
	p.latest = restart(p.latest, distinct, 0)
	p.numbers.Reset(distinct)
	clear(p.han[:])
}

func restart[T any](s []T, room int, first T) []T { return append(slices.Grow(s[:0], room), first) }

// parse adds a record. One that is not valid UTF-8 has no tokens, and so matches nothing.
func (p *parser) parse(record []byte) {
	switch {
	case isFolded(record):
	case utf8.Valid(record):
		record = []byte(fold(string(record)))
	default:
		record = nil
	}
	var field int32
	addressStart, addressEnd := len(record), len(record)
	if mayHoldAddress(record) {
		addressStart, addressEnd = findAddress(record, 0)
	}
	for i := 0; i < len(record); {
		c, size := rune(record[i]), 1
		if c >= utf8.RuneSelf {
			c, size = utf8.DecodeRune(record[i:])
		}
		switch {
		case c == ' ':
		case i >= addressStart:
			p.addAddress(record[addressStart:addressEnd], field)
			size = 0 // its words follow
			addressStart, addressEnd = findAddress(record, addressEnd)
		case c < utf8.RuneSelf && plainRuns[c] != 0:
			size = p.addPlainRun(record, i, field)
		case c == Separator:
			p.places, field = append(p.places, nextField), field+1
		case isCommonHan(c) && p.han[c-firstHan] > 0:
			p.use(p.han[c-firstHan])
		case c >= utf8.RuneSelf && isIdeograph(c):
			start := len(p.text)
			p.text = append(p.text, record[i:i+size]...)
			if place := p.enter(near.Mix(uint64(c)), start, ideograph); isCommonHan(c) {
				p.han[c-firstHan] = place
			}
		case isLetter(c) || isDigit(c) || startsNumber(record, i):
			size = p.addRun(record, i, field)
		case c == '#' || c == '%' || c != '|' && c != '`' && c != '−' && unicode.IsSymbol(c):
			p.add(record[i:i+size], word, field)
		}
		i += size
	}
	p.starts = append(p.starts, int64(len(p.places)))
}

// enter adds the token whose text ends the block's from start on, and returns its place.
func (p *parser) enter(hash uint64, start int, k kind) int32 {
	traits := p.context
	p.context = 0
	// A word has one entry for each context, all with one hash.
	place, isNew := p.numbers.Of(xxh3.Uint128{Lo: hash, Hi: uint64(traits)})
	if place++; isNew { // after nextField
		if k != number {
			traits |= traitsOf(p.text[start:], k)
		}
		p.hashes, p.spellings = append(p.hashes, hash), append(p.spellings, uint64(newSpelling(start, p.text[start:], k, traits)))
		p.holders, p.latest = append(p.holders, 0), append(p.latest, 0)
	} else {
		p.text = p.text[:start]
	}
	p.use(place)
	return place
}

func (p *parser) use(place int32) {
	p.places = append(p.places, place)
	if record := int32(len(p.starts)); p.latest[place] != record {
		p.latest[place] = record
		p.holders[place]++
	}
}

// isFolded reports whether a record is ASCII and common Han, which need no folding.
func isFolded(record []byte) bool {
	for i := 0; i < len(record); {
		switch c := record[i]; {
		case i+8 <= len(record) && binary.LittleEndian.Uint64(record[i:])&0x8080808080808080 == 0:
			i += 8
		case c < utf8.RuneSelf:
			i++
		case i+2 < len(record) && c-0xe4 <= 5 && record[i+1]>>6 == 2 && record[i+2]>>6 == 2 && (c > 0xe4 || record[i+1] >= 0xb8):
			i += 3
		default:
			return false
		}
	}
	return true
}

// fold removes accents from Latin letters, and makes wide and narrow forms alike.
func fold(record string) string {
	var base rune
	return norm.NFC.String(strings.Map(func(c rune) rune {
		if !unicode.Is(unicode.Mn, c) {
			base = c
		} else if base < utf8.RuneSelf {
			return -1
		}
		return unicode.ToLower(c)
	}, norm.NFKD.String(record)))
}

func isCommonHan(c rune) bool { return firstHan <= c && c <= lastHan }
func isDigit(c rune) bool     { return '0' <= c && c <= '9' || c >= utf8.RuneSelf && unicode.IsDigit(c) }

func isIdeograph(c rune) bool {
	return isCommonHan(c) || c >= 0x3000 && unicode.In(c, unicode.Han, unicode.Hiragana)
}

func isLetter(c rune) bool {
	if c < utf8.RuneSelf {
		return 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return !isIdeograph(c) && unicode.In(c, unicode.L, unicode.M)
}

func digitAt(text []byte, i int) bool { return 0 <= i && i < len(text) && text[i]-'0' <= 9 }

// startsNumber reports whether the byte at i is a number's sign or leading point.
func startsNumber(text []byte, i int) bool {
	return (text[i] == '-' || text[i] == '.') && digitAt(text, i+1) && (i == 0 || !isLetter(rune(text[i-1])))
}

// plainRuns is 1 for the ASCII letters, and 2 for the digits.
var plainRuns = func() (runs [256]uint8) {
	for c := range rune(utf8.RuneSelf) {
		if isLetter(c) {
			runs[c] = 1
		} else if isDigit(c) {
			runs[c] = 2
		}
	}
	return runs
}()

// addPlainRun is [parser.addRun], and reads the usual run once: ASCII letters or digits, up to a space, a Han character
// or the field's end. Letters may also end at punctuation.
func (p *parser) addPlainRun(record []byte, from int, field int32) (end int) {
	const longest = 32
	text := record[from:]
	start, class := len(p.text), plainRuns[text[0]]
	p.text = slices.Grow(p.text, longest)
	plain := p.text[start : start+min(longest, len(text))]
	for ; end < len(plain) && plainRuns[text[end]] == class; end++ {
		plain[end] = text[end] | 0x20
	}
	next := byte(' ')
	if end < len(text) {
		next = text[end]
	}
	isNumber, endsPlainly := class == plainRuns['0'], next <= ' ' || next-0xe5 <= 4
	switch {
	case isNumber && endsPlainly && (from == 0 || startsPlainly(record, from)):
	case !isNumber && (endsPlainly || next < utf8.RuneSelf && plainRuns[next] == 0):
		p.context = contextTraits(record, from)
	default:
		return p.addRun(record, from, field)
	}
	p.text = p.text[:start+end]
	p.enterText(start, kindOf(isNumber), field)
	return end
}

func kindOf(isNumber bool) kind {
	if isNumber {
		return number
	}
	return word
}

// addRun adds the run of letters and digits that starts at record[from], and returns its
// length. A number keeps its inner punctuation. One with a unit or prefix, such as
// 12kg, is two tokens.
func (p *parser) addRun(record []byte, from int, field int32) (end int) {
	text := record[from:]
	var changes, changedAt int
	first, _ := utf8.DecodeRune(text)
	inNumber := isDigit(first) || startsNumber(text, 0)
	startedInNumber := inNumber
	for end < len(text) {
		if c := text[end]; inNumber && c-'0' <= 9 || !inNumber && c|0x20-'a' < 26 {
			end++
			continue
		}
		if text[end] <= ' ' {
			break
		}
		if inNumber && text[end]-',' <= '/'-',' && digitAt(text, end+1) {
			end++
			continue
		}
		c, size := utf8.DecodeRune(text[end:])
		letter := isLetter(c)
		inner := end == 0 || inNumber && digitAt(text, end+1) && (',' <= c && c <= '/' || c == ':')
		if !letter && !isDigit(c) && !inner {
			break
		}
		if letter == inNumber {
			changes, changedAt, inNumber = changes+1, end, !letter
		}
		end += size
	}
	switch {
	case !startedInNumber:
		p.context = contextTraits(record, from)
	case changes == 0 && first != '-' && isNegated(record, from, from+end):
		p.add(append([]byte{'-'}, text[:end]...), number, field)
		return end
	}
	if changes == 1 {
		p.add(text[:changedAt], kindOf(startedInNumber), field)
		p.add(text[changedAt:end], kindOf(inNumber), field)
	} else {
		p.add(text[:end], kindOf(inNumber || changes > 0), field)
	}
	return end
}

// plainForm puts letters in lower case, and makes the separators of dates and times alike.
var plainForm = func() (form [256]byte) {
	for c := range form {
		if form[c] = byte(c); 'A' <= c && c <= 'Z' {
			form[c] |= 0x20
		}
	}
	form['/'], form[':'] = '-', '-'
	return form
}()

func (p *parser) add(text []byte, k kind, field int32) {
	start := len(p.text)
	plain, n := slices.Grow(p.text, len(text))[:start+len(text)], start
	for i, c := range text {
		if c == ',' && digitAt(text, i+3) && digitAt(text, i+2) && !digitAt(text, i+4) {
			continue // between thousands
		}
		plain[n] = plainForm[c]
		n++
	}
	p.text = plain[:n]
	p.enterText(start, k, field)
}

func (p *parser) enterText(start int, k kind, field int32) {
	hash := xxh3.Hash(p.text[start:])
	if k == number { // a number means something else in another field
		p.context = 0
		hash += uint64(field) * 0x9e3779b97f4a7c15
	}
	p.enter(hash, start, k)
}

func isRoman(text []byte) bool { return len(bytes.Trim(text, "ivx")) == 0 }
