package accesslog

import (
	"strings"

	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/internal/scan"
)

// pattern is a compiled custom format: text, and then variables with the text
// that follows each.
type pattern struct {
	lead      string
	variables []variable
	// splitTime is set if the time is assembled from the variables' conversions.
	// Otherwise it is one value, known by its spelling.
	splitTime bool
	raw       bool // values are not escaped
}

type variable struct {
	conversion // for a part of the time
	slot       slot
	spaces     int // that every value holds
	then       string
	word       bool // no value holds a space
	// beforePath is set if the path comes next, with nothing between.
	beforePath bool
}

// maxTries bounds the search for a match, per variable.
const maxTries = 64

// matcher fits one line to a pattern. Each variable takes the shortest value
// that suits it and lets the rest match.
type matcher struct {
	*pattern
	fields *fields
	tries  int
	parts  timeParts
}

func (p *Parser) parsePattern(format *pattern, line string, r *traffic.Request) error {
	p.fields = fields{}
	m := matcher{pattern: format, fields: &p.fields, tries: maxTries * len(format.variables)}
	if rest, ok := strings.CutPrefix(strings.TrimRight(line, " "), m.lead); !ok || !m.match(m.variables, rest) {
		return errPattern
	}
	if m.splitTime {
		return p.fill(r, &m.parts)
	}
	return p.fill(r, nil)
}

func (m *matcher) match(variables []variable, text string) bool {
	if len(variables) == 0 {
		return text == ""
	}
	v := &variables[0]
	if v.part != partNone {
		end := v.measure(text)
		rest, ok := strings.CutPrefix(text[end:], v.then)
		if end == 0 || !ok || !m.match(variables[1:], rest) {
			return false
		}
		m.parts[v.part] = text[:end]
		return true
	}
	for end := 0; end <= len(text) && m.tries > 0; end++ {
		m.tries--
		if end = v.nextEnd(text, end); end < 0 {
			break
		}
		value, rest := text[:end], text[end+len(v.then):]
		if v.word && strings.IndexByte(value, ' ') >= 0 {
			break
		}
		escapedQuote := !m.raw && strings.HasPrefix(v.then, `"`) && scan.Escaped(text, end)
		if !escapedQuote && v.suits(value, rest) && m.match(variables[1:], rest) {
			m.keep(v, value)
			return true
		}
	}
	return false
}

// nextEnd returns the first index, not before from, where v's value could end.
func (v *variable) nextEnd(text string, from int) int {
	mark := v.then
	if v.beforePath {
		mark = "/"
	}
	if mark == "" {
		return len(text)
	}
	if i := strings.Index(text[from:], mark); i >= 0 {
		return from + i
	}
	return -1
}

func (v *variable) suits(value, rest string) bool {
	if v.then == " " && (strings.HasSuffix(value, ",") || strings.HasSuffix(value, " :") || strings.HasPrefix(rest, ": ")) {
		return false // within a list, of proxies or of upstream servers
	}
	ok := true
	switch v.slot.field {
	case fieldStatus:
		_, ok = parseStatus(value)
	case fieldSize:
		_, ok = parseSize(value)
	case fieldPort: // which tells it from the end of an IPv6 address
		_, ok = digits(value)
	case fieldClient:
		ok = isAddress(firstAddress(value))
	case fieldTime:
		ok = strings.Count(value, " ") >= v.spaces
	}
	return ok || present(value) == ""
}

// keep stores a value. The matcher calls it from the last variable to the first.
func (m *matcher) keep(v *variable, value string) {
	if !m.raw && v.slot.field != fieldOther {
		value = unescape(value)
	}
	m.fields.set(v.slot, value)
}
