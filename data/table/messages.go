package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/quarry/quarry/data/input"
)

// Messages describes a table whose rows come one in a message, as from a queue. They
// are all JSON objects or arrays, or all lines of text. In JSON, each value that most
// messages have is a column, named by its path, as in "position.x" or "readings.2".
//
// It is plain data, so every process that has it reads a message alike. Its field
// names are a file format.
type Messages struct {
	// Sample holds the first messages, with stand-ins for the values that are not read.
	Sample []string
	Schema Schema
	Time   string
	Format Format
}

// LearnMessages chooses the columns as [Scan] does, from the first of some messages.
// Errors and notes call the table name.
func LearnMessages(name string, first [][]byte, opts Options) (Messages, Report, error) {
	var lines, documents []string
	for _, message := range first {
		switch {
		case !utf8.Valid(message):
		case isDocument(message):
			documents = append(documents, string(message))
		case isLine(message):
			lines = append(lines, strings.TrimRight(string(message), "\r\n"))
		}
	}
	m := Messages{Sample: lines, Time: opts.Time, Format: opts.Format}
	if len(documents) > len(lines) {
		m.Sample = documents
	}
	if 2*len(m.Sample) < len(first) {
		return m, Report{}, fmt.Errorf("%s: most messages are neither JSON nor one line of UTF-8 text", name)
	}
	size := 0
	for i, message := range m.Sample {
		if size += len(message); i == sampleLines || i >= minSampleLines && size > sampleBytes {
			m.Sample = m.Sample[:i]
			break
		}
	}
	p, err := m.parser(name, opts)
	if err != nil {
		return m, Report{}, err
	}
	m.Schema = p.scanner.Schema
	return m.masked(p), p.scanner.Report, nil
}

func isDocument(message []byte) bool {
	start := bytes.TrimLeft(message, " \t\r\n")
	return len(start) > 0 && (start[0] == '{' || start[0] == '[') && gjson.ValidBytes(start)
}

func isLine(message []byte) bool {
	message = bytes.TrimRight(message, "\r\n")
	return len(message) > 0 && !bytes.ContainsFunc(message, func(r rune) bool { return r < ' ' && r != '\t' })
}

// MessageParser reads messages, on one goroutine.
type MessageParser struct {
	scanner *Scanner
	paths   map[string]int // each JSON value's column, or nil for lines
	cells   []string
	line    []byte
}

// Parser returns a parser for the columns of m.Schema.
func (m Messages) Parser(name string) (*MessageParser, error) {
	return m.parser(name, Options{Match: &m.Schema, Time: m.Time, Format: m.Format})
}

func (m Messages) parser(name string, opts Options) (*MessageParser, error) {
	p, text := new(MessageParser), []byte(strings.Join(m.Sample, "\n"))
	if len(m.Sample) > 0 && isDocument([]byte(m.Sample[0])) {
		opts.Separator, opts.Decimal, opts.Header = ",", "point", "yes"
		text = p.learnPaths(m.Sample)
		for _, document := range m.Sample {
			text = p.appendRecord(text, document)
		}
	}
	if err := opts.check(); err != nil {
		return nil, err
	}
	l, err := openInput(input.FromText(name, string(text)), opts.Format, false)
	if err == nil {
		p.scanner, err = l.scanner(opts)
	}
	if err == nil {
		p.scanner.parser.literal = true
	}
	return p, err
}

// Clone returns a parser for another goroutine.
func (p *MessageParser) Clone() *MessageParser {
	old := p.scanner.parser
	scanner := &Scanner{parser: old.newLiteralParser(), values: make([]float64, len(old.numeric))}
	return &MessageParser{scanner: scanner, paths: p.paths, cells: make([]string, len(p.cells))}
}

// Parse returns a message's row, whose values last until the next call, or why it has none.
func (p *MessageParser) Parse(message []byte) (row Row, err error) {
	switch message = bytes.TrimSuffix(message, []byte("\n")); {
	case len(message) == 0:
		return row, errors.New("it is empty")
	case p.paths != nil && !isDocument(message):
		return row, fmt.Errorf("%s is not a JSON object or array", quote(view(message)))
	case p.paths != nil:
		p.line = p.appendRecord(p.line[:0], view(message))
	case bytes.IndexByte(message, '\n') >= 0:
		return row, errors.New("it has several lines, and a message must be one row")
	default:
		p.line = append(append(p.line[:0], message...), '\n')
	}
	_, recordType, err := p.scanner.parser.parse(view(p.line), 0, p.scanner.values)
	if err == nil && recordType != typeRow {
		return row, fmt.Errorf("%s is no row of the table", quote(view(message)))
	} else if err == nil {
		row, err = p.scanner.row(0)
	}
	if located, ok := errors.AsType[*input.LineError](err); ok {
		err = located.Err
	}
	return row, err
}

// learnPaths sets the columns, and returns their header.
func (p *MessageParser) learnPaths(documents []string) (header []byte) {
	var paths []string
	counts := make(map[string]int)
	for _, document := range documents {
		eachValue(gjson.Parse(document), "", 0, func(path string, _ gjson.Result) {
			if counts[path]++; counts[path] == 1 {
				paths = append(paths, path)
			}
		})
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return 2*counts[path] < len(documents) })
	p.paths, p.cells = make(map[string]int), make([]string, len(paths))
	for j, path := range paths {
		if p.paths[path] = j; isDigits(path) {
			path = "column " + path
		}
		p.cells[j] = quoteCell(path)
	}
	return []byte(strings.Join(p.cells, ",") + "\n")
}

// appendRecord appends a document as a line of CSV.
func (p *MessageParser) appendRecord(line []byte, document string) []byte {
	clear(p.cells)
	eachValue(gjson.Parse(document), "", 0, func(path string, value gjson.Result) {
		switch j, used := p.paths[path]; {
		case !used:
		case value.Type == gjson.String:
			p.cells[j] = quoteCell(value.Str)
		default:
			p.cells[j] = value.Raw
		}
	})
	for j, cell := range p.cells {
		if j > 0 {
			line = append(line, ',')
		}
		line = append(line, cell...)
	}
	return append(line, '\n')
}

// eachValue visits all that is neither an object nor an array. Elements count from 1.
func eachValue(document gjson.Result, prefix string, depth int, visit func(path string, value gjson.Result)) {
	const deepest = 16
	n := 0
	document.ForEach(func(key, value gjson.Result) bool {
		if n++; key.Type != gjson.String {
			key.Str = strconv.Itoa(n)
		}
		if value.Type != gjson.JSON {
			visit(prefix+key.Str, value)
		} else if depth < deepest {
			eachValue(value, prefix+key.Str+".", depth+1, visit)
		}
		return true
	})
}

func quoteCell(text string) string {
	text = strings.Map(func(r rune) rune { return max(r, ' ') }, text)
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}
