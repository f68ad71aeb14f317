package event

import (
	"unicode"
	"unicode/utf8"
)

// isUnspaced reports whether c is of a script that puts no spaces between words.
func isUnspaced(c rune) bool {
	return 0x4e00 <= c && c <= 0x9fff || c >= 0x0e00 && unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// cutUnspaced cuts a run of Chinese or a like script at the lexicon's words.
func (r *reader) cutUnspaced(start int) (end int) {
	unknown := start
	for end = start; ; {
		c, size := utf8.DecodeRune(r.text[end:])
		if !isUnspaced(c) {
			r.addUnknown(unknown, end)
			return end
		}
		const hanSize = 3
		known := hanSize * int(longestFrom[uint16(c)])
		for known > 0 && (end+known > len(r.text) || lexicon[string(r.text[end:end+known])] == 0) {
			known -= hanSize
		}
		if known == 0 {
			end += size
			continue
		}
		r.addUnknown(unknown, end)
		r.addWord(end, end+known)
		end += known
		unknown = end
	}
}

// addUnknown adds a stretch that the lexicon lacks. One too long for a personal
// name may be a name and a verb, so its last two characters stand apart.
func (r *reader) addUnknown(start, end int) {
	if stretch := r.text[start:end]; utf8.RuneCount(stretch) > 3 {
		_, last := utf8.DecodeLastRune(stretch)
		_, before := utf8.DecodeLastRune(stretch[:len(stretch)-last])
		r.add(start, end-last-before, plain)
		r.add(end-last-before, end, compound)
	} else if start < end {
		r.add(start, end, plain)
	}
}
