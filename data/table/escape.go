package table

import "strings"

// MySQL and PostgreSQL write a backslash before a quote, a separator or a backslash that
// is text, while a Windows path may end in a backslash that escapes nothing. The sample
// decides which reading comes first, and a record takes the other if only that gives it
// the table's width.

// chooseEscapes returns d with the reading of backslashes that suits the sample, and its width.
func chooseEscapes(sample block, d dialect) dialect {
	if !d.hasEscapes(sample.text) {
		return d
	}
	escaping := d
	escaping.escapes = true
	records, _ := splitSample(sample, d, sampleLines)
	if others, _ := splitSample(sample, escaping, sampleLines); tableScore(others, escaping) > tableScore(records, d) {
		d, records = escaping, others
	}
	d.width = usualWidth(records)
	return d
}

// hasEscapes reports whether text has a backslash before a quote or a separator.
func (d dialect) hasEscapes(text string) bool {
	return strings.IndexByte(text, '\\') >= 0 && d.separator != oneColumn.separator &&
		(strings.Contains(text, `\"`) || strings.Contains(text, `\`+string(rune(d.separator))))
}

// isEscaped reports whether an odd number of backslashes precedes text[i].
func isEscaped(text string, i int) bool {
	return (i-len(strings.TrimRight(text[:i], `\`)))%2 == 1
}

// unescape returns a field's text. A backslash before any other character, as in `\N`, is kept.
func (d dialect) unescape(field string, quoted bool) string {
	if strings.IndexByte(field, '\\') < 0 && !quoted {
		return field
	}
	var text strings.Builder
	for i := 0; i < len(field); i++ {
		if i+1 < len(field) {
			next := field[i+1]
			escaped := field[i] == '\\' && (next == '\\' || next == '"' || next == '\n' || next == d.separator)
			if escaped || quoted && field[i] == '"' && next == '"' {
				i++
			}
		}
		text.WriteByte(field[i])
	}
	return text.String()
}
