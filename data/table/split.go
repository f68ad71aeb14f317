package table

import "strings"

// dialect is how a record divides into fields.
//
// A field that starts with a quote, and whose closing quote ends the field, may
// hold separators, line breaks and doubled quotes. Any other quote is text, so
// an inch mark or a lost quote cannot swallow the rows below it.
type dialect struct {
	separator byte // ' ' for runs of spaces and tabs, and '\n' for one column
	wideGaps  bool // with ' ', a single space is part of a field
	escapes   bool // a backslash escapes a quote, a separator or a backslash
	width     int  // the usual number of fields, or 0 if it is not known
}

var oneColumn = dialect{separator: '\n'}

func (d dialect) aligned() bool { return d.separator == ' ' }

// split appends the first record's fields, unquoted and trimmed, to fields[:0]
// and returns the text after it. Text ends in '\n'. It keeps at most one field
// more than [MaxColumns].
func (d dialect) split(fields []string, text string) (_ []string, rest string) {
	fields, rest = d.splitFields(fields, text)
	if record := text[:len(text)-len(rest)]; d.width > 0 && len(fields) != d.width && d.hasEscapes(record) {
		d.escapes = !d.escapes
		if others, after := d.splitFields(nil, record); len(others) == d.width && after == "" {
			return others, rest
		}
	}
	return fields, rest
}

// splitFields is split under one reading of backslashes.
func (d dialect) splitFields(fields []string, text string) (_ []string, rest string) {
	fields = fields[:0]
	lineEnd := strings.IndexByte(text, '\n')
	if line := text[:lineEnd]; !d.aligned() && !d.escapes && len(line) < MaxColumns && strings.IndexByte(line, '"') < 0 {
		return d.splitUnquoted(fields, line), text[lineEnd+1:]
	}
	for i := 0; ; i++ {
		i = d.skipPadding(text, i)
		if d.aligned() && i == lineEnd && len(fields) > 0 {
			break
		}
		var field string
		if end, escapes := d.closingQuote(text, i); end > 0 {
			if field = text[i+1 : end]; escapes && strings.IndexByte(field, '\\') >= 0 {
				field = d.unescape(field, true)
			} else {
				field = strings.ReplaceAll(field, `""`, `"`)
			}
			if end > lineEnd {
				lineEnd = end + strings.IndexByte(text[end:], '\n')
			}
			i = d.fieldEnd(text[:lineEnd], end+1)
		} else {
			end := d.fieldEnd(text[:lineEnd], i)
			for d.escapes && end < lineEnd && isEscaped(text[:end], end) {
				end = d.fieldEnd(text[:lineEnd], end+1)
			}
			if field, i = text[i:end], end; d.escapes {
				field = d.unescape(field, false)
			}
		}
		if len(fields) <= MaxColumns {
			fields = append(fields, strings.TrimSpace(field))
		}
		if i == lineEnd {
			break
		}
	}
	return fields, text[lineEnd+1:]
}

// splitUnquoted appends the trimmed fields of a line that has no quotes or escapes.
func (d dialect) splitUnquoted(fields []string, line string) []string {
	start := 0
	for i := 0; i <= len(line); i++ {
		if i < len(line) && line[i] != d.separator {
			continue
		}
		field := line[start:i]
		if field != "" && (!isGraphicASCII(field[0]) || !isGraphicASCII(field[len(field)-1])) {
			field = strings.TrimSpace(field)
		}
		fields, start = append(fields, field), i+1
	}
	return fields
}

func (d dialect) isPadding(b byte) bool {
	return b == ' ' || b == '\r' || b == '\t' && d.separator != '\t'
}

func (d dialect) skipPadding(text string, i int) int {
	for d.isPadding(text[i]) {
		i++
	}
	return i
}

// fieldEnd returns the index of the first separator from i on, or len(line).
func (d dialect) fieldEnd(line string, i int) int {
	if !d.aligned() {
		if n := strings.IndexByte(line[i:], d.separator); n >= 0 {
			return i + n
		}
		return len(line)
	}
	for ; i < len(line); i++ {
		if line[i] == '\t' || line[i] == ' ' && (!d.wideGaps || i+1 == len(line) || d.isPadding(line[i+1])) {
			break
		}
	}
	return i
}

// What closingQuote returns in place of an index.
const (
	notQuoted = 0
	stillOpen = -1
)

// closingQuote returns the index of the quote that ends the field at text[i], and whether
// backslashes in the field are escapes. If the field is not well formed under the dialect's
// reading of them, the other reading may close it on the same line.
func (d dialect) closingQuote(text string, i int) (end int, escapes bool) {
	if text[i] != '"' {
		return notQuoted, false
	}
	end = d.findClosingQuote(text, i, d.escapes)
	if end > 0 {
		return end, d.escapes
	}
	if line := text[:i+strings.IndexByte(text[i:], '\n')+1]; d.hasEscapes(line[i:]) {
		if other := d.findClosingQuote(line, i, !d.escapes); other > 0 {
			return other, !d.escapes
		}
	}
	return end, d.escapes
}

func (d dialect) findClosingQuote(text string, i int, escapes bool) int {
	for {
		n := strings.IndexByte(text[i+1:], '"')
		if n < 0 {
			return stillOpen
		}
		if escapes && isEscaped(text, i+1+n) {
			i += 1 + n
			continue
		}
		if i += n + 2; text[i] == '"' {
			continue
		}
		next := d.skipPadding(text, i)
		if text[next] == d.separator || text[next] == '\n' || d.aligned() && next > i {
			return i - 1
		}
		return notQuoted
	}
}

// wholeRecords returns the length of text less a last record with an open quote.
// Text ends in '\n'.
func (d dialect) wholeRecords(text string) int {
	recordStart, newline := 0, -1
	for from := 0; ; {
		n := strings.IndexByte(text[from:], '"')
		if n < 0 {
			return len(text)
		}
		at := from + n
		for newline < at { // IndexByte is many times as fast as LastIndexByte.
			if newline >= from {
				recordStart = newline + 1
			}
			after := max(from, newline+1)
			newline = after + strings.IndexByte(text[after:], '\n')
		}
		from = at + 1
		if d.startsField(text, at) {
			end, _ := d.closingQuote(text, at)
			if end == stillOpen {
				return recordStart
			}
			from = max(from, end+1)
		}
	}
}

func (d dialect) startsField(text string, i int) bool {
	start := i
	for start > 0 && d.isPadding(text[start-1]) {
		start--
	}
	return start == 0 || text[start-1] == '\n' || text[start-1] == d.separator || d.aligned() && start < i
}

// trimEmpty returns fields without the empty ones at its end.
func trimEmpty(fields []string) []string {
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}

// isBlank reports whether a record holds nothing: it is empty, bare separators,
// a rule such as "---+---", or a Markdown code fence.
func isBlank(fields []string) bool {
	ruled := false
	for j, field := range fields {
		if field != "" && field[0]-'0' <= 9 {
			return false
		}
		if j == 0 && strings.HasPrefix(field, "```") {
			return true
		}
		if strings.Trim(field, "-=+:_\x1a") != "" {
			return false
		}
		ruled = ruled || len(field) >= 3 || field == "\x1a"
	}
	return ruled || len(trimEmpty(fields)) == 0
}
