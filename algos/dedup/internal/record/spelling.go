package record

import (
	"bytes"
	"math/bits"
	"unicode"
	"unicode/utf8"

	iso4217 "golang.org/x/text/currency"

	"github.com/quarry/quarry/algos/dedup/internal/event"
)

// withinEdits reports whether at most so many insertions, deletions, replacements
// and swaps of neighbours turn a into b, which are valid UTF-8. It takes linear time for a fixed number.
func withinEdits(a, b []byte, edits int) bool {
	if edits == 0 {
		return bytes.Equal(a, b)
	}
	same := 0
	for same < len(a) && same < len(b) && a[same] == b[same] {
		same++
	}
	if same == len(a) || same == len(b) {
		return utf8.RuneCount(a[same:])+utf8.RuneCount(b[same:]) <= edits
	}
	for !utf8.RuneStart(a[same]) {
		same--
	}
	a, b = a[same:], b[same:]
	_, m := utf8.DecodeRune(a)
	_, n := utf8.DecodeRune(b)
	swapped := bytes.HasPrefix(a[m:], b[:n]) && bytes.HasPrefix(b[n:], a[:m])
	return withinEdits(a[m:], b[n:], edits-1) || withinEdits(a[m:], b, edits-1) || withinEdits(a, b[n:], edits-1) ||
		swapped && withinEdits(a[m+n:], b[m+n:], edits-1)
}

// likeness is how two different words compare.
type likeness int

const (
	unlike   likeness = iota
	doubtful          // one may be a slip for the other, or another word
	mistyped
	abbreviated
)

func compareWords(a, b []byte) likeness {
	if len(a) > len(b) {
		a, b = b, a
	}
	// Each edit changes at most two bits of the set of letters, and an abbreviation adds none.
	if x, y := lettersOf(a), lettersOf(b); x&^y != 0 && bits.OnesCount64(x^y) > 4 {
		return unlike
	}
	like := compareSpelling(a, b)
	if like > doubtful && !isAlphabetic(a) {
		return doubtful
	}
	if like != unlike && (event.Opposes(a) && event.Opposes(b) || isRoman(a) && isRoman(b)) {
		return unlike
	}
	return like
}

// isAlphabetic reports whether a word is in Latin, Greek, Cyrillic or Armenian letters. In
// the other scripts one character is a syllable, a tone or a root consonant, and makes another word.
func isAlphabetic(word []byte) bool {
	first, _ := utf8.DecodeRune(word)
	return first < utf8.RuneSelf || unicode.In(first, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Armenian)
}

// lettersOf returns the set of a word's ASCII letters.
func lettersOf(word []byte) (set uint64) {
	for _, c := range word {
		if c < utf8.RuneSelf {
			set |= 1 << (c & 63)
		}
	}
	return set
}

func compareSpelling(a, b []byte) likeness {
	short, long := utf8.RuneCount(a), utf8.RuneCount(b)
	_, firstSize := utf8.DecodeRune(a)
	sameFirst := bytes.HasPrefix(b, a[:firstSize])
	switch {
	case long >= 3 && long-short <= 1 && withinEdits(a, b, 1):
		// In a short word, or at its start, one letter often makes another word.
		swapped := short == long && sumOfBytes(a) == sumOfBytes(b)
		if swapped || sameFirst && (long >= 5 || short == 3 && long == 4) || long >= 7 && short == long {
			return mistyped
		}
		return doubtful
	case !sameFirst:
		return unlike
	case abbreviates(a, b):
		return abbreviated
	case long >= 5 && long-short <= 2 && withinEdits(a, b, 2):
		if short >= 9 {
			return mistyped
		}
		return doubtful
	}
	return unlike
}

func sumOfBytes(text []byte) (sum int) {
	for _, c := range text {
		sum += int(c)
	}
	return sum
}

// abbreviates reports whether short is the start of long, or a few of its letters in order.
func abbreviates(short, long []byte) bool {
	if len(long)-len(short) < 2 || 3*len(short) > 2*len(long) {
		return false
	}
	if bytes.HasPrefix(long, short) {
		return true
	}
	if len(short) > 4 && bytes.ContainsAny(short[1:], "aeiou") {
		return false
	}
	for _, c := range long {
		if len(short) > 0 && c == short[0] {
			short = short[1:]
		}
	}
	return len(short) == 0
}

// traitsOf looks up a word or an ideograph.
func traitsOf(text []byte, k kind) (traits trait) {
	switch string(text) {
	case "not", "no", "non", "never", "without", "不", "未", "无", "非", "没", "否":
		traits = negating
	case "the", "of", "and":
		traits = filler
	}
	if event.Opposes(text) {
		traits |= opposing
	}
	if isCurrencyName(text) {
		traits |= currency
	}
	if k == ideograph && bytes.Contains(contrasts, text) {
		traits |= contrasting
	}
	if k == ideograph && event.InOutcome(text) {
		traits |= inOutcome
	}
	return traits
}

// isCurrencyName reports whether text is a currency or percent sign, or an ISO 4217 code.
func isCurrencyName(text []byte) bool {
	if first, _ := utf8.DecodeRune(text); first == '%' || isCurrency(first) {
		return true
	}
	if len(text) != 3 || text[0] >= utf8.RuneSelf {
		return false
	}
	_, err := iso4217.ParseISO(string(text))
	return err == nil
}

// contrasts are characters that are chosen on purpose, not by a slip.
var contrasts = []byte("零一二两三四五六七八九十百千万亿甲乙丙丁东西南北上下左右前后内外男女大小高低新旧买卖进出入升降增减加")
