package accesslog

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/quarry/quarry/algos/traffic"
)

// Header is what the directives of a W3C log say about the lines below them.
type Header struct {
	// Fields names the columns.
	Fields string
	// Date is the day of lines that give only a time.
	Date string
}

// then returns the header in force once later's directives have followed h's.
func (h Header) then(later Header) Header {
	return Header{cmp.Or(later.Fields, h.Fields), cmp.Or(later.Date, h.Date)}
}

// headerOf returns what one line adds to the header.
func headerOf(line string) Header {
	name, value, _ := strings.Cut(line, ":")
	switch value = strings.TrimSpace(value); strings.ToLower(name) {
	case "#fields":
		return Header{Fields: strings.Clone(value)}
	case "#date":
		date, _ := cutWord(value)
		return Header{Date: strings.Clone(date)}
	}
	return Header{}
}

// isDirective reports whether line has the form "#Name: value".
func isDirective(line string) bool {
	name, _, found := strings.Cut(line, ":")
	return found && strings.HasPrefix(name, "#") && isPlainName(name[1:])
}

type w3cColumns struct {
	Header
	slots []slot
}

func (w *w3cColumns) directive(line string) { w.apply(headerOf(line)) }

func (w *w3cColumns) apply(later Header) {
	if w.Header = w.then(later); later.Fields == "" {
		return
	}
	w.slots = w.slots[:0]
	for name := range strings.FieldsSeq(w.Fields) {
		w.slots = append(w.slots, slotOf(name))
	}
}

// parseW3C reads a line by the header above it. IIS parts its values by spaces
// and writes a space as "+"; CloudFront uses tabs and "%20".
func (p *Parser) parseW3C(line string, r *traffic.Request) error {
	p.fields = fields{}
	line = strings.TrimRight(line, " \t")
	separator := byte(' ')
	if strings.IndexByte(line, '\t') >= 0 {
		separator = '\t'
	}
	for _, column := range p.w3c.slots {
		if line == "" {
			return errFieldCount
		}
		var value string
		value, line = cutColumn(line, separator)
		if column.field == fieldAgent {
			value = decodeAgent(value, separator)
		}
		p.fields.set(column, value)
	}
	if line != "" {
		return errFieldCount
	}
	if !p.fields.named[fieldDate] && p.fields.values[fieldTime] != "" {
		p.fields.values[fieldDate] = p.w3c.Date
	}
	return p.fill(r, nil)
}

// cutColumn cuts off one value, which may be in quotes, with any quote doubled.
func cutColumn(line string, separator byte) (value, rest string) {
	if line[0] == '"' && separator == ' ' {
		if value, rest, ok := cutDoubled(line); ok {
			return value, trimSpaces(rest)
		}
	}
	i := strings.IndexByte(line, separator)
	switch {
	case i < 0:
		return line, ""
	case separator == ' ':
		return line[:i], trimSpaces(line[i:])
	}
	return line[:i], line[i+1:]
}

func cutDoubled(line string) (value, rest string, ok bool) {
	for i := 1; i < len(line); i++ {
		if line[i] != '"' {
			continue
		}
		if i++; i == len(line) || line[i] != '"' {
			return strings.ReplaceAll(line[1:i-1], `""`, `"`), line[i:], i == len(line) || line[i] == ' '
		}
	}
	return "", "", false
}

func decodeAgent(agent string, separator byte) string {
	if separator == ' ' && !strings.Contains(agent, " ") {
		return strings.ReplaceAll(agent, "+", " ")
	}
	if decoded, err := url.PathUnescape(strings.ReplaceAll(agent, "%2520", "%20")); err == nil {
		return decoded
	}
	return agent
}
