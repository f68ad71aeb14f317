package tfidf

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
)

// stopWords is the English stop set of Lucene's standard analyser.
var stopWords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`a an and are as at be but by for if in into is it no not of on or
		such that the their then there these they this to was will with`) {
		set[word] = true
	}
	return set
}()

// Tokens yields the terms of a text as Lucene's standard analyser finds them: cut
// at Unicode word boundaries, in lower case, and without punctuation or the 33
// English stop words, among which are "no" and "not". Each Han character is a
// term. The bytes are valid until the next term.
func Tokens(text string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		term := make([]byte, 0, 64)
		for segments := words.FromString(text); segments.Next(); {
			term = term[:0]
			isWord := false
			for _, c := range segments.Value() {
				if 0x4e00 <= c && c <= 0x9fff { // spares the commonest Han two table searches
					isWord, term = true, utf8.AppendRune(term, c)
					continue
				}
				isWord = isWord || unicode.IsLetter(c) || unicode.IsDigit(c)
				term = utf8.AppendRune(term, unicode.ToLower(c))
			}
			if isWord && (term[0] < 'a' || term[0] > 'w' || !stopWords[string(term)]) && !yield(term) {
				return
			}
		}
	}
}
