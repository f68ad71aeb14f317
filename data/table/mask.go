package table

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// masked returns m with stand-ins for the sample's values that p, its parser, does not
// read: they may be names or tokens, and m gets stored. It returns m itself if a
// stand-in would change how one of its messages is read.
func (m Messages) masked(p *MessageParser) Messages {
	masked := m
	masked.Sample = make([]string, len(m.Sample))
	for i, message := range m.Sample {
		if p.paths != nil {
			masked.Sample[i] = p.maskDocument(message)
		} else {
			masked.Sample[i] = p.maskLine(message)
		}
	}
	other, err := masked.Parser("")
	if err != nil {
		return m
	}
	for _, message := range m.Sample {
		want, refused := p.Parse([]byte(message))
		if got, err := other.Parse([]byte(message)); (err == nil) != (refused == nil) || !slices.Equal(got.Values, want.Values) || !got.Time.Equal(want.Time) {
			return m
		}
	}
	return masked
}

func (p *MessageParser) reads(column int) bool {
	return column == p.scanner.parser.time || slices.Contains(p.scanner.parser.numeric, column)
}

func (p *MessageParser) maskDocument(document string) string {
	var masked strings.Builder
	done := 0
	eachValue(gjson.Parse(document), "", 0, func(path string, value gjson.Result) {
		if j, known := p.paths[path]; (!known || !p.reads(j)) && value.Index >= done {
			masked.WriteString(document[done:value.Index] + `"x"`)
			done = value.Index + len(value.Raw)
		}
	})
	return masked.String() + document[done:]
}

var maskedWord = regexp.MustCompile(`[\pL\pN]+`)

// maskLine keeps the header, and the punctuation by which a separator is known.
func (p *MessageParser) maskLine(line string) string {
	fields, _ := p.scanner.parser.split(nil, line+"\n")
	if slices.Equal(trimEmpty(fields), trimEmpty(p.scanner.parser.header)) {
		return line
	}
	var masked strings.Builder
	for j, field := range fields {
		for _, word := range maskedWord.FindAllString(field, -1) {
			before, rest, _ := strings.Cut(line, word)
			if line = rest; !p.reads(j) {
				word = "x"
			}
			masked.WriteString(before + word)
		}
	}
	return masked.String() + line
}
