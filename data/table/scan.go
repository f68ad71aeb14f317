package table

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/data/input"
)

// Row is one row from a [Scanner].
type Row struct {
	// Line is the number of its first line in the file.
	Line int
	// Values holds a finite number for each of Columns, until the next row is read.
	Values []float64
	Label  string
	Time   time.Time
}

// ErrMissing reports a row that lacks a value in a used column.
var ErrMissing = errors.New("has no value")

// Scanner reads a table a row at a time, in constant memory.
type Scanner struct {
	// Report is complete once [Scan] returns, except that Notes may grow at the
	// end of the input, and NonRows with each call of Next: it counts the records passed
	// over so far, empty rows among them.
	Report
	parser    *parser
	summaries *summaryFinder
	ended     bool
	rest      block
	buf       []byte
	values    []float64
}

// Scan opens the table at path, or on standard input for "-". It chooses the
// columns as [Read] does, but from the first thousand lines alone or, on a slow
// pipe, from those that come within half a second of the third.
func Scan(ctx context.Context, path string, opts Options) (*Scanner, error) {
	l, err := open(ctx, path, opts, true)
	if err != nil {
		return nil, err
	}
	return l.scanner(opts)
}

func (l *layout) scanner(opts Options) (*Scanner, error) {
	c, times, err := l.prepare(opts)
	if err == nil && c.label >= 0 && !c.resolved {
		c = l.newParser(c, times).resolveClassesBySample()
	}
	if err == nil && c.automatic {
		c = l.newParser(c, times).ruleOutBySample()
		err = l.needColumns(c.numeric)
		l.noteSerials(c.numeric)
	}
	if err != nil {
		l.in.Close()
		return nil, err
	}
	p := l.newParser(c, times)
	p.found.NonRows = l.leading
	return &Scanner{
		Report: l.report(c), parser: p, summaries: p.newRowFinder(),
		buf: make([]byte, 0, input.ChunkSize), values: make([]float64, len(c.numeric)),
	}, nil
}

func (p *parser) resolveClassesBySample() choice {
	labels := make([]string, len(p.sample))
	for i, r := range p.sample {
		p.labelCell = r.cell(p.label)
		labels[i] = p.rowLabel(r.line)
	}
	p.resolveClasses(func() []LabelCount { return countLabels(labels) })
	p.resolved = true
	return p.choice
}

func (p *parser) ruleOutBySample() choice {
	p.literal = true
	var data []float64
	row := make([]float64, len(p.numeric))
	for _, r := range p.sample {
		if _, recordType, err := p.parse(r.text+"\n", r.line, row); recordType == typeRow && err == nil {
			data = append(data, row...)
		}
	}
	if len(data) > 0 {
		x := rows.Block{Cols: len(row), Data: data}
		p.ruleOut(p.choice, p.describe(x, x.Len()), p.found)
	}
	c, _ := p.used()
	return c
}

// Next returns the next row, or [io.EOF] after the last. A bad row gives an
// [*input.LineError], which wraps [ErrMissing] if it only lacks a value; it
// counts as a row of the input, and the next call goes on after it. Any other
// error is final.
func (s *Scanner) Next() (Row, error) {
	line, err := s.parseNext()
	s.NonRows = s.parser.found.NonRows + s.parser.found.Empty.Count
	if err != nil {
		return Row{}, err
	}
	return s.row(line)
}

// parseNext parses records up to the next row, and returns its line number.
func (s *Scanner) parseNext() (line int, err error) {
	p := s.parser
	for {
		if s.rest.text == "" {
			if s.rest, err = p.next(s.buf, p.dialect, p.footerStart); err != nil {
				if errors.Is(err, io.EOF) && !p.more && !s.ended {
					s.finish()
				}
				return 0, err
			}
		}
		text := s.rest.text
		line = s.rest.line
		rest, recordType, err := p.parse(text, line, s.values)
		s.rest.text, s.rest.line = rest, line+p.lines
		switch {
		case err != nil:
			return 0, err
		case recordType == typeRow:
			s.summaries.addRow(s.values)
			return line, nil
		case recordType == typeCandidate && !s.skipSummary(p.newCandidate(text[:len(text)-len(rest)], line, 0)):
			return line, nil
		}
	}
}

// skipSummary reports whether a candidate summarises the rows above it. If not, it parses it as a row.
func (s *Scanner) skipSummary(c candidate) bool {
	p := s.parser
	p.peekCandidate(c.Text, s.values, &part{})
	if s.summaries.addCandidate(c, s.values) {
		p.found.Summaries.add(c.Line, firstLine(c.Text))
		p.found.NonRows++
		return true
	}
	p.literal = true
	_, _, _ = p.parse(c.Text, c.Line, s.values) // A candidate has the right width.
	p.literal = false
	return false
}

func (s *Scanner) finish() {
	p := s.parser
	p.found.NonRows += p.countFooter()
	p.notePassed()
	p.noteFooter()
	s.Notes = p.notes
	s.ended = true
}

// Buffered reports whether lines are at hand. If not, Next may wait for a pipe.
func (s *Scanner) Buffered() bool { return s.rest.text != "" }

func (s *Scanner) row(line int) (row Row, err error) {
	p := s.parser
	row = Row{Line: line, Values: s.values}
	if p.label >= 0 {
		row.Label = p.rowLabel(line)
	}
	if p.time >= 0 {
		row.Time, err = p.rowTime(line)
	}
	if err == nil && !p.holes && p.found.NoLabel.Count+p.found.NoTime.Count == 0 {
		return row, nil
	}
	if err == nil {
		err = p.firstFault()
	}
	if err == nil {
		_, name := p.firstGap()
		err = p.lineErrorf(line, "column %s %w", quote(name), ErrMissing)
	}
	clear(p.found.Missing)
	clear(p.found.Faulty)
	p.found.NoLabel, p.found.NoTime = lineCounter{}, lineCounter{}
	return Row{}, err
}

// Close releases the input.
func (s *Scanner) Close() error { return s.parser.in.Close() }
