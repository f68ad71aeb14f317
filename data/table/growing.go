package table

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/quarry/quarry/data/input"
)

// GrowingScanner is a [Scanner] of an input that may be appended to. At the end of the
// input, Next holds back the remainder, whose meaning later bytes may change: a record
// with an open quote, a would-be footer, and the line that
// [input.Reader.HoldUnterminated] holds.
type GrowingScanner struct {
	*Scanner
	unterminated input.Chunk
}

// ScanGrowing is [Scan] for a growing input. It closes in if it fails.
func ScanGrowing(in *input.Reader, opts Options) (_ *GrowingScanner, err error) {
	defer closeOnError(in, &err)
	if err := opts.check(); err != nil {
		return nil, err
	}
	g := new(GrowingScanner)
	l := &layout{source: source{in: in}}
	sample, err := l.awaitSample(opts)
	if err != nil {
		return nil, err
	}
	// An unterminated line informs the layout only if the others are too few to do so.
	const minLines = 3
	wholeLines := strings.Count(sample.text, "\n")
	if errors.Is(l.err, io.EOF) && wholeLines < minLines {
		if g.unterminated, err = in.Unterminated(); err != nil {
			return nil, err
		}
		l.holdLast(g.unterminated)
		sample = l.held
	}
	if err := l.learn(sample, opts.Format); err != nil {
		return nil, err
	}
	if g.Scanner, err = l.scanner(opts); err != nil {
		return nil, err
	}
	if length := len(g.unterminated.Text); length > 0 {
		l.held, _ = l.held.cut(max(0, len(l.held.text)-length-1))
	}
	l.more = true
	return g, nil
}

// awaitSample returns the first lines, and on a slow live input waits for more while they are inconclusive.
func (s *source) awaitSample(opts Options) (block, error) {
	for {
		sample, err := s.firstLines(true)
		if err != nil || s.err != nil || s.pending == nil || isConclusive(sample.text, opts) {
			return sample, err
		}
		s.hold(<-s.pending)
	}
}

// isConclusive is false for a few lines whose last has no number, as they may all be above the table, and
// for a few rows that leave a column out only for its missing or faulty values.
func isConclusive(text string, opts Options) bool {
	l, err := openInput(input.FromText("", text), opts.Format, false)
	if err != nil {
		return !errors.Is(err, ErrNoRows)
	}
	if len(l.sample) >= minSampleLines {
		return true
	}
	records, _ := splitSample(block{text: text}, l.dialect, sampleLines)
	if len(records) == 0 || !slices.ContainsFunc(records[len(records)-1].fields, isNumber) {
		return false
	}
	scanner, err := l.scanner(opts)
	if err != nil {
		return !errors.Is(err, ErrNoRows)
	}
	return !slices.ContainsFunc(scanner.Unused, func(u Unused) bool {
		return u.Reason == reasonEmpty || u.Reason == reasonSparse || u.Reason == reasonMixed
	})
}

func closeOnError(in *input.Reader, err *error) {
	if *err != nil {
		in.Close()
	}
}

// holdLast adds a line after the end of the input.
func (s *source) holdLast(line input.Chunk) {
	if len(line.Text) > 0 {
		s.hold(chunkRead{Chunk: line})
	}
	s.err, s.unseen = io.EOF, true
}

// Remainder returns the text that is held back, once Next has returned [io.EOF].
func (g *GrowingScanner) Remainder() (_ string, err error) {
	if len(g.unterminated.Text) == 0 {
		g.unterminated, err = g.parser.in.Unterminated()
	}
	return g.parser.held.text + string(g.unterminated.Text), err
}

// Finish declares the input complete, once Next has returned [io.EOF]. Next then reads the remainder.
func (g *GrowingScanner) Finish() error {
	_, err := g.Remainder()
	g.parser.holdLast(g.unterminated)
	g.parser.more, g.unterminated = false, input.Chunk{}
	return err
}

// Sample is the first lines of a table, from which [ScanSuccessor] learns the same layout
// again. Its field names are a file format.
type Sample struct {
	// Top is the lines above the first row.
	Top []byte
	// Rows has placeholders for the values that are not read, unless those would change the layout.
	Rows []byte
}

// Sample returns the lines from which the layout was learnt. Call it before Next, with
// the options of the scan.
func (g *GrowingScanner) Sample(opts Options) Sample {
	p := g.parser
	plain, masked := Sample{Top: []byte(p.top.text)}, Sample{Top: []byte(p.top.text)}
	first := block{text: p.held.text, line: 1 + strings.Count(p.top.text, "\n")}
	if len(g.unterminated.Text) > 0 {
		first.text += string(g.unterminated.Text) + "\n"
	}
	records, _ := splitSample(first, p.dialect, sampleLines)
	if len(records) > 0 { // Comments above a table with no header identify the start of its file.
		plain.Rows = []byte(first.text[:records[0].start])
		masked.Rows = slices.Clone(plain.Rows)
	}
	for _, r := range records {
		if r.line > p.lastSampleLine {
			break
		}
		text := first.text[r.start:r.end]
		plain.Rows = append(plain.Rows, text...)
		masked.Rows = append(masked.Rows, p.maskRecord(text, r.fields)...)
	}
	opts.Match, opts.Columns = &g.Schema, nil
	if other, err := masked.scan(opts); err == nil && p.equals(other.parser.layout) {
		return masked
	}
	return plain
}

// equals reports whether two layouts read every record alike.
func (l *layout) equals(other *layout) bool {
	sameKind := func(a, b column) bool { return a.kind == b.kind }
	return l.dialect == other.dialect && slices.Equal(l.header, other.header) && slices.EqualFunc(l.columns, other.columns, sameKind) &&
		maps.Equal(l.summaryByText, other.summaryByText) && maps.Equal(l.categories, other.categories)
}

// maskRecord replaces the letters and digits of the cells that are not read. It keeps dates
// and missing values, which decide a column's kind.
func (p *parser) maskRecord(text string, fields []string) string {
	var masked strings.Builder
	for j, field := range fields {
		keep := j == p.time || slices.Contains(p.numeric, j) || isMissing(field) || looksLikeDate(field)
		for _, word := range maskedWord.FindAllString(field, -1) {
			var before string
			before, text, _ = strings.Cut(text, word)
			if !keep && isDigits(word) {
				word = strings.Repeat("1", len(word))
			} else if !keep {
				word = "x"
			}
			masked.WriteString(before + word)
		}
	}
	return masked.String() + text
}

// Schema returns the columns that opts selects in the sample's table.
func (s Sample) Schema(opts Options) (Schema, error) {
	scanner, err := s.scan(opts)
	if err != nil {
		return Schema{}, err
	}
	return scanner.Schema, nil
}

func (s Sample) scan(opts Options) (*Scanner, error) {
	l, err := openInput(input.FromText("the stored first lines", string(s.Top)+string(s.Rows)), opts.Format, false)
	if err != nil {
		return nil, err
	}
	return l.scanner(opts)
}

// Successor is a [GrowingScanner] of a file that continues a rotated table.
type Successor struct {
	*GrowingScanner
	// Joined says that the file's first line completes the remainder of the previous file.
	Joined bool
	// Relearnt says that the file has another header or title, and so a layout of its own.
	Relearnt bool
}

// ScanSuccessor scans a file that continues the table of sample, with or without its header.
// opts.Match must be set. remainder is the previous file's, if a rotation may have cut a record.
// It closes in if it fails.
func ScanSuccessor(in *input.Reader, sample Sample, remainder string, opts Options) (next Successor, err error) {
	defer closeOnError(in, &err)
	scanner, err := sample.scan(opts)
	if err != nil {
		return next, err
	}
	next.GrowingScanner = &GrowingScanner{Scanner: scanner}
	p, top := scanner.parser, string(sample.Top)
	p.source, p.notes, scanner.Notes = source{in: in, more: true}, nil, nil
	p.found.NonRows = 0
	for p.err == nil && strings.HasPrefix(top, p.held.text) && (p.held.text != top || top == "") {
		p.hold(p.read(nil))
	}
	switch text := p.held.text; {
	case top != "" && strings.HasPrefix(text, top):
		_, p.held = p.held.cut(len(top))
		p.found.NonRows = p.leading
	case strings.HasPrefix(top, text):
		p.held = block{}
	case p.completesRecord(remainder, text):
		p.held = block{remainder + text, remainder + p.held.raw, p.held.line - strings.Count(remainder, "\n")}
		next.Joined = true
	case top == "" && firstLine(text) == firstLine(string(sample.Rows)): // It starts as the sample's file did.
	case !p.startsWithRow(text):
		return next.relearn(opts)
	}
	return next, nil
}

// completesRecord reports whether the first line of text makes remainder one record of the table's width.
func (p *parser) completesRecord(remainder, text string) bool {
	if remainder == "" || len(p.columns) == 1 {
		return false
	}
	fields, rest := p.split(nil, remainder+text)
	return len(fields) == len(p.columns) && len(rest) < len(text)
}

func (p *parser) startsWithRow(text string) bool {
	probe := p.newParser(p.choice, p.clock)
	_, recordType, err := probe.parse(text, 1, make([]float64, len(p.numeric)))
	return recordType == typeRow && err == nil && !probe.holes
}

// relearn takes the file's own layout if it has a header. Otherwise it only starts with a bad row.
func (s Successor) relearn(opts Options) (Successor, error) {
	p := s.parser
	sample, err := p.awaitSample(opts)
	if err != nil {
		return s, err
	}
	own := &layout{source: p.source}
	if own.learn(sample, opts.Format) != nil || !p.isNamedBy(own.header) {
		return s, nil //nolint:nilerr // The previous layout applies.
	}
	scanner, err := own.scanner(opts)
	if errors.Is(err, ErrNoRows) {
		p.held = block{}
		return s, nil
	}
	return Successor{GrowingScanner: &GrowingScanner{Scanner: scanner}, Relearnt: true}, err
}

// isNamedBy reports whether cells are column names: they share one with the header, or are all text.
func (p *parser) isNamedBy(cells []string) bool {
	isKnownName := func(cell string) bool { return cell != "" && slices.Contains(p.header, cell) }
	isValue := func(cell string) bool { return kindOf(cell) != kindText }
	return slices.ContainsFunc(cells, isKnownName) || len(cells) > 1 && !slices.ContainsFunc(cells, isValue)
}
