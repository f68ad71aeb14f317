package record

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// contextTraits returns what the punctuation before the word at record[i] says of it.
func contextTraits(record []byte, i int) trait {
	if i < 2 {
		return 0
	}
	previous, size := rune(record[i-1]), 1
	if previous >= utf8.RuneSelf {
		previous, size = utf8.DecodeLastRune(record[:i])
	}
	if previous == Separator || isCommonHan(previous) {
		return 0
	}
	spaced := previous == ' '
	if spaced {
		if plainRuns[record[i-2]] != 0 {
			return 0
		}
		previous, size = utf8.DecodeLastRune(record[:i-1])
		size++
	}
	switch {
	case i == size || record[i-size-1] == Separator:
	case previous == ',' || previous == ';':
		return afterComma
	case previous == '/' || previous == '\\' || unicode.Is(unicode.Pd, previous):
		return afterJoiner
	case !spaced && (previous == '.' || previous == '_' || previous == ':'):
		return afterJoiner
	}
	return 0
}

// findAddress returns the bounds of the first e-mail address, URL or path in
// record[from:], or len(record) twice. It extends to white space or a list's punctuation.
func findAddress(record []byte, from int) (start, end int) {
	for i := from; i < len(record); i++ {
		if !addressMarks[record[i]] {
			continue
		}
		for start = i; start > from && !endsAddress[record[start-1]]; {
			start--
		}
		for end = i; end < len(record) && !endsAddress[record[end]]; {
			end++
		}
		if text := bytes.TrimRight(record[start:end], "./"); isAddress(text) {
			return start, start + len(text)
		}
		i = end
	}
	return len(record), len(record)
}

func mayHoldAddress(record []byte) bool {
	return bytes.IndexByte(record, '@') >= 0 || bytes.IndexByte(record, '/') >= 0 || bytes.IndexByte(record, '\\') >= 0
}

var addressMarks = [256]bool{'@': true, '/': true, '\\': true}

var endsAddress = func() (set [256]bool) {
	for c := range ' ' + 1 {
		set[c] = true
	}
	for _, c := range `,;<>()[]"` {
		set[c] = true
	}
	return set
}()

func isAddress(text []byte) bool {
	if len(text) < 3 || !bytes.ContainsFunc(text, unicode.IsLetter) {
		return false
	}
	hasExtension := bytes.IndexByte(text, '.') > 0 && bytes.IndexByte(text, '/') > 0 && !digitAt(text, 0)
	return isEmail(text) || hasExtension || text[0] == '/' || bytes.Contains(text, []byte("://")) || bytes.IndexByte(text, '\\') >= 0
}

func isEmail(text []byte) bool {
	return bytes.IndexByte(text[:len(text)-1], '@') > 0 && bytes.IndexByte(text, '/') < 0
}

// addAddress adds a whole address as a code, since any difference makes it another.
// Letter case counts in a URL or path.
func (p *parser) addAddress(text []byte, field int32) {
	start := len(p.text)
	p.text = append(p.text, text...)
	if isEmail(text) {
		for i, c := range text {
			p.text[start+i] = plainForm[c]
		}
	}
	p.enterText(start, number, field)
}

// isNegated reports whether the amount in record[start:end] has a sign that is not part
// of its run: "-$5", "−5", "5-", or a field of "(5)".
func isNegated(record []byte, start, end int) bool {
	// The usual number follows a space or an ideograph, and no minus follows it.
	if startsPlainly(record, start) && (end == len(record) || record[end] != '-') {
		return false
	}
	before := bytes.TrimRightFunc(record[:start], isCurrency)
	after := bytes.TrimLeftFunc(record[end:], isCurrency)
	sign, size := utf8.DecodeLastRune(before)
	before = before[:len(before)-size]
	switch sign {
	case '-', '–', '−':
		return len(before) == 0 || before[len(before)-1] <= ' '
	case '(':
		return endsField(before, len(before)-1) && bytes.HasPrefix(after, []byte(")")) && endsField(after, 1)
	}
	return len(after) > 0 && after[0] == '-' && endsField(after, 1)
}

// startsPlainly reports whether record[i] follows white space or a Han character.
func startsPlainly(record []byte, i int) bool {
	return i > 0 && record[i-1] <= ' ' || i > 2 && record[i-3]-0xe4 <= 5
}

func endsField(text []byte, i int) bool { return i < 0 || i >= len(text) || text[i] == Separator }

func isCurrency(c rune) bool { return c == '$' || c >= utf8.RuneSelf && unicode.Is(unicode.Sc, c) }
