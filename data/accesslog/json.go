package accesslog

import (
	"strings"

	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/internal/scan"
)

const (
	maxDepth = 32   // of the objects and arrays in a line
	maxKeys  = 4096 // that a parser remembers
)

// jsonKeys remembers the keys that lines have had, as a tree.
type jsonKeys struct {
	root  jsonKey
	count int
}

type jsonKey struct {
	name, path string
	slot       slot
	children   map[string]*jsonKey
	// The key that came first within this one, and that which came after it,
	// when last seen. Lines mostly repeat their keys, so these guesses save a look-up.
	first, next *jsonKey
}

func (k *jsonKeys) child(parent *jsonKey, name string) *jsonKey {
	if key := parent.children[name]; key != nil {
		return key
	}
	if k.count++; k.count > maxKeys { // the keys are data
		*k = jsonKeys{}
	}
	name = strings.Clone(name)
	key := &jsonKey{name: name, path: strings.TrimPrefix(parent.path+"."+unescape(name), ".")}
	key.path = key.path[:min(len(key.path), maxName+1)]
	key.slot = slotOf(key.path)
	if parent.children == nil {
		parent.children = map[string]*jsonKey{}
	}
	parent.children[name] = key
	return key
}

// jsonShape is the shape of the last line that was scanned, and where its values go.
type jsonShape struct {
	scan.Shape
	holes []hole
	// remarks are the holes of messages and loggers, which most lines need not read.
	remarks []hole
	// strings holds the number of every quoted value.
	strings []int
}

func (s *jsonShape) clear() {
	s.Reset()
	s.holes = s.holes[:0]
	s.remarks = s.remarks[:0]
	s.strings = s.strings[:0]
}

// findEmbeddedLine returns the longest string of line, which has the shape, that
// holds a quote, as a log line does. It returns "" if there is none.
func (s *jsonShape) findEmbeddedLine(line string) string {
	var longest string
	for _, number := range s.strings {
		if value := s.Value(line, number); len(value) > len(longest) && strings.Contains(value, `"`) {
			longest = value
		}
	}
	return unescape(longest)
}

type hole struct {
	number int // in the shape
	slot   slot
	quoted bool
}

// jsonScanner walks one line. It is not encoding/json because nginx, unless told
// escape=json, writes \x22 and leaves numbers empty, and because it copies nothing.
type jsonScanner struct {
	*Parser
	text    string
	at      int
	escapes bool // the line holds a backslash
}

func (p *Parser) parseJSON(line string, r *traffic.Request) error {
	p.fields = fields{}
	ok, escapes := p.shape.Match(line)
	if !ok {
		if escapes = strings.IndexByte(line, '\\') >= 0; !p.learnShape(line, escapes) {
			return errJSON
		}
	}
	p.collect(line, p.shape.holes)
	if escapes {
		unescapeAll(p.fields.values[:])
	}
	if len(p.shape.remarks) == 0 {
		return p.fill(r, nil)
	}
	// A full access entry yields only to a message with a quote, which takes an escape.
	if !escapes && p.fields.named[fieldStatus] && p.fields.named[fieldSize] && p.fill(r, nil) == nil {
		return nil
	}
	p.collect(line, p.shape.remarks)
	unescapeAll(p.fields.values[fieldMessage:])
	if p.fields.isMessageEntry() {
		return errNotRequest
	}
	return p.fill(r, nil)
}

// collect sets the fields of holes from line, which has just matched the shape.
func (p *Parser) collect(line string, holes []hole) {
	for i := range holes {
		h := &holes[i]
		value := p.shape.Value(line, h.number)
		if !h.quoted {
			if n := len(value); value == "null" {
				value = ""
			} else if n >= 2 && value[n-2:] == ".0" {
				value = value[:n-2]
			}
		}
		p.fields.set(h.slot, value)
	}
}

func unescapeAll(values []string) {
	for i, value := range values {
		if value != "" {
			values[i] = unescape(value)
		}
	}
}

// isMessageEntry reports whether an object is a shipper's envelope or a server's
// remark on a request. Either may name a client and a path, but an access entry
// describes the response.
func (f *fields) isMessageEntry() bool {
	if f.values[fieldMessage] != "" && !f.named[fieldStatus] {
		return true
	}
	return !f.named[fieldSize] && isServerLogger(f.values[fieldLogger])
}

// isServerLogger reports whether name is that of an error log, or of a module of
// Caddy other than its access log.
func isServerLogger(name string) bool {
	isCaddyModule := strings.HasPrefix(name, "http.") || strings.HasPrefix(name, "admin.")
	return (isCaddyModule || strings.Contains(name, "error")) && !strings.Contains(name, "access")
}

// learnShape scans line, and reports whether it is one object.
func (p *Parser) learnShape(line string, escapes bool) bool {
	p.shape.clear()
	s := jsonScanner{Parser: p, text: line, escapes: escapes}
	if !s.value(&p.json.root, 0) || strings.Trim(line[s.at:], ", \t\r") != "" {
		p.shape.clear()
		return false
	}
	p.shape.Add(line, len(line), len(line), scan.Nothing)
	return true
}

// peek skips space and returns the next byte, or 0 at the end.
func (s *jsonScanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c > ' ' {
			return c
		}
	}
	return 0
}

func (s *jsonScanner) skip(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

// value reads the value of key. Of an array's values the first counts.
func (s *jsonScanner) value(key *jsonKey, depth int) bool {
	switch s.peek() {
	case '"':
		text, ok := s.quoted()
		s.found(key, s.at-1-len(text), s.at-1, scan.Quoted)
		return ok
	case '{':
		s.at++
		return depth < maxDepth && (s.skip('}') || s.members(key, depth+1))
	case '[':
		s.at++
		for more := depth < maxDepth; more; more = s.skip(',') {
			if !s.value(key, depth+1) {
				return false
			}
		}
		return s.skip(']')
	}
	from := s.at
	s.at += scan.BareLength(s.text[from:])
	s.found(key, from, s.at, scan.Bare)
	return true
}

// found adds text[from:to], the value of key, to the shape.
func (s *jsonScanner) found(key *jsonKey, from, to int, kind scan.Kind) {
	h := hole{s.shape.Add(s.text, from, to, kind), key.slot, kind == scan.Quoted}
	if h.quoted {
		s.shape.strings = append(s.shape.strings, h.number)
	}
	switch key.slot.field {
	case fieldOther:
	case fieldMessage, fieldLogger:
		s.shape.remarks = append(s.shape.remarks, h)
	default:
		s.shape.holes = append(s.shape.holes, h)
	}
}

func (s *jsonScanner) members(parent *jsonKey, depth int) bool {
	for guess := &parent.first; ; {
		if s.peek() != '"' {
			return false
		}
		key, rest := *guess, s.text[s.at+1:]
		if key != nil && len(rest) > len(key.name) && rest[len(key.name)] == '"' && rest[:len(key.name)] == key.name {
			s.at += len(key.name) + 2
		} else {
			name, ok := s.quoted()
			if !ok {
				return false
			}
			key = s.json.child(parent, name)
			*guess = key
		}
		if !s.skip(':') || !s.value(key, depth) {
			return false
		}
		if !s.skip(',') {
			return s.skip('}')
		}
		if guess = &key.next; s.skip('}') { // a template with a comma too many
			return true
		}
	}
}

// quoted reads a string and returns it with its escapes.
func (s *jsonScanner) quoted() (string, bool) {
	from := s.at + 1
	end := from + scan.QuotedLength(s.text[from:], s.escapes)
	s.at = end + 1
	return s.text[from:end], end < len(s.text)
}
