package table

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/quarry/quarry/data/internal/scan"
	"github.com/quarry/quarry/data/output"
)

// parser turns records into rows. Each goroutine has its own.
type parser struct {
	*layout
	choice
	steps     []step
	minFields int // a row may lack only the text columns at its end
	clock     clock
	fields    []string
	labels    map[string]parsedLabel // so that equal labels share their memory
	// literal is set if no record is a [candidate]. If not, literalParser reads the candidates.
	literal       bool
	literalParser *parser

	// Of the last record:
	lines               int
	holes               bool // a value is NaN
	labelCell, timeCell string
	candidateName       string

	found findings
}

// step is how to read one column.
type step struct {
	slot int32 // where its number goes in a row, or -1
	// run counts the columns from this one on that [scan.Numbers] can read at once: each
	// has the same mark and the next slot, and a cell without a unit means what it says.
	run  int32
	mark byte
	keep bool // it is the label or the time
}

// prepare chooses the columns and settles how their cells are read.
func (l *layout) prepare(opts Options) (c choice, times clock, err error) {
	if len(l.sample) == 0 {
		return c, times, l.errorf("%w", ErrNoRows)
	}
	if c, err = l.choose(opts); err != nil {
		return c, times, err
	}
	if c.time >= 0 {
		if times, err = l.newClock(c.time, opts.Dates); err != nil {
			return c, times, err
		}
	}
	return c, times, l.chooseMarks(c.numeric, opts)
}

func (l *layout) newParser(c choice, times clock) *parser {
	p := &parser{layout: l, choice: c, clock: times, steps: make([]step, len(l.columns)), labels: make(map[string]parsedLabel), minFields: 1}
	p.found = findings{Missing: make([]lineCounter, len(c.numeric)), Faulty: make([]lineCounter, len(c.numeric))}
	for j, column := range l.columns {
		p.steps[j] = step{slot: -1, mark: column.mark, keep: j == c.label || j == c.time}
		if column.kind.typed() || j == c.time || j == c.label && c.needsLabel || l.aligned() {
			p.minFields = j + 1
		}
	}
	for slot, j := range c.numeric {
		p.steps[j].slot = int32(slot)
	}
	var next step
	for j, s := range slices.Backward(p.steps) {
		if s.slot >= 0 && !s.keep && l.columns[j].unit != "%" {
			if s.run = 1; next.slot == s.slot+1 && next.mark == s.mark {
				s.run += next.run
			}
		}
		p.steps[j], next = s, s
	}
	return p
}

// newLiteralParser returns a parser like p that reads candidates as rows.
func (p *parser) newLiteralParser() *parser {
	literal := p.newParser(p.choice, p.clock)
	literal.literal = true
	return literal
}

// recordType is what a record below the header is.
type recordType uint8

const (
	typeNonRow recordType = iota
	typeRow
	typeCandidate // a row or a summary; its cells have not been read
)

// parse reads the record at the start of text, whose line number is line. If it
// is a row, its numbers go to row, with NaN for those that are missing or
// faulty. The error is for a record of the wrong width.
func (p *parser) parse(text string, line int, row []float64) (rest string, _ recordType, err error) {
	if end := p.parsePlain(text, row); end > 0 {
		p.lines = 1
		if p.holes {
			for slot, value := range row {
				if math.IsNaN(value) {
					p.found.Missing[slot].add(line, "")
				}
			}
		}
		return text[end:], typeRow, nil
	}
	return p.parseAny(text, line, row)
}

// parsePlain is the fast path of parse, for a one-line row of the table's width
// whose numbers are plain or missing. It returns the row's length, or else 0.
func (p *parser) parsePlain(text string, row []float64) int {
	if p.wideGaps {
		return 0
	}
	separator, last := p.separator, len(p.steps)-1
	i, holes := 0, 0
	for j := 0; j <= last; j++ {
		s := &p.steps[j]
		if text[i] <= ' ' {
			i = p.skipPadding(text, i)
		}
		n, end := 0, 0
		if s.run > 0 {
			if text[i] == '"' {
				if n, end = scan.Numbers(text, i+1, row[s.slot:][:1], s.mark, '"'); n == 0 || text[end] != '"' {
					return 0
				}
				end++
			} else if s.mark != separator {
				n, end = scan.Numbers(text, i, row[s.slot:][:s.run], s.mark, separator)
			}
		}
		if n > 0 {
			j += n - 1
		} else {
			var cell string
			if cell, end = p.plainField(text, i); end < 0 || j == 0 && p.opensOddRecord(cell) || j < nameColumns && mayNameSummary(cell) && p.namesSummary(cell) {
				return 0
			}
			if s.slot >= 0 {
				if !isMissing(cell) || p.aligned() && cell == "" {
					return 0
				}
				row[s.slot] = math.NaN()
				holes++
			}
			if s.keep {
				p.keep(j, cell)
			}
		}
		if i = end; text[i] == separator && j < last {
			i++
		} else if j < last {
			return 0
		}
	}
	for text[i] != '\n' {
		if text[i] != separator && !p.isPadding(text[i]) {
			return 0
		}
		i++
	}
	if p.holes = holes > 0; holes == len(row) {
		return 0
	}
	return i + 1
}

// plainField returns the field at text[i] and the index after it, or -1 if the
// field needs the general splitter.
func (p *parser) plainField(text string, i int) (cell string, end int) {
	if text[i] == '"' {
		end = i + 1
		for text[end] != '"' && text[end] != '\n' {
			end++
		}
		if text[end] == '\n' || p.escapes && strings.Contains(text[i:end], `\`) {
			return "", -1
		}
		return strings.TrimSpace(text[i+1 : end]), end + 1
	}
	separator := p.separator
	for end = i; text[end] != separator && text[end] != '\n'; {
		end++
	}
	cell = text[i:end]
	if p.aligned() && (cell == "" || strings.Contains(cell, "\t")) || p.escapes && strings.Contains(cell, `\`) {
		return "", -1
	}
	if cell != "" && isGraphicASCII(cell[0]) && isGraphicASCII(cell[len(cell)-1]) {
		return cell, end
	}
	return strings.TrimSpace(cell), end
}

func isGraphicASCII(b byte) bool { return b > ' ' && b <= '~' }

// opensOddRecord reports whether a record with this first cell may be a comment, a code fence or the header.
func (l *layout) opensOddRecord(cell string) bool {
	return cell != "" && (cell[0] == '#' || cell[0] == '`') || len(l.header) > 0 && cell == l.header[0]
}

func (l *layout) namesSummary(cell string) bool {
	return !l.categories[cell] && parseSummaryName(cell).stat != statNone
}

func (p *parser) keep(j int, cell string) {
	if j == p.label {
		p.labelCell = cell
	}
	if j == p.time {
		p.timeCell = cell
	}
}

// parseAny is parse for any record.
func (p *parser) parseAny(text string, line int, row []float64) (rest string, _ recordType, err error) {
	p.fields, rest = p.split(p.fields, text)
	text = text[:len(text)-len(rest)]
	p.lines, p.holes = strings.Count(text, "\n"), false
	r := record{fields: p.fields}
	// pandas writes the missing value of a lone column as "".
	if isBlank(r.fields) && (len(p.columns) > 1 || firstLine(text) != `""`) {
		if r.width() == 0 && len(r.fields) >= len(p.columns) {
			p.found.Empty.add(line, "")
		} else {
			p.found.NonRows++
		}
		return rest, typeNonRow, nil
	}
	if p.isComment(r.fields, text) || p.repeatsHeader(r.fields) && !isNumber(p.header[0]) {
		p.found.Passed.add(line, firstLine(text))
		p.found.NonRows++
		return rest, typeNonRow, nil
	}
	misshapen := len(r.fields) < p.minFields || r.width() > len(p.columns)
	if name := p.nameCandidate(r.fields); name.stat != statNone {
		isSummary, classified := p.summaryByText[strings.TrimSpace(text)]
		if misshapen && (isSummary || name.isTotal()) {
			p.found.Summaries.add(line, firstLine(text))
			p.found.NonRows++
			return rest, typeNonRow, nil
		}
		if !misshapen && (isSummary || !classified) {
			p.candidateName = name.cell
			return rest, typeCandidate, nil
		}
	}
	if misshapen {
		return rest, typeRow, p.lineErrorf(line, "%s has %s, but the table has %d; look for a lost or extra separator or quote",
			quote(firstLine(text)), output.Plural(len(r.fields), "field"), len(p.columns))
	}
	for slot, j := range p.numeric {
		value, err := p.columns[j].number(r.cell(j))
		if err != nil {
			value = math.NaN()
			p.found.Faulty[slot].add(line, r.cell(j))
		} else if math.IsNaN(value) {
			p.found.Missing[slot].add(line, "")
		}
		row[slot], p.holes = value, p.holes || math.IsNaN(value)
	}
	for _, j := range []int{p.label, p.time} {
		if j >= 0 {
			p.keep(j, r.cell(j))
		}
	}
	return rest, typeRow, nil
}

// nameCandidate returns the name that makes a record a candidate, or the zero name.
func (p *parser) nameCandidate(fields []string) (name summaryName) {
	if !p.literal {
		name, _ = p.findSummaryName(fields)
	}
	return name
}

// newCandidate returns the last record, which is a candidate with the given text.
func (p *parser) newCandidate(text string, line, row int) candidate {
	return candidate{Row: row, Line: line, Name: strings.Clone(p.candidateName), Text: strings.Clone(text)}
}

// peekCandidate reads a candidate into row and out as if it were a row, with no findings
// and no error: those count only once it proves to be one.
func (p *parser) peekCandidate(text string, row []float64, out *part) {
	if p.literalParser == nil {
		p.literalParser = p.newLiteralParser()
	}
	_ = p.literalParser.parseRow(text, 0, row, out)
}

// parseRow reads a record that is known to be a row into row and out.
func (p *parser) parseRow(text string, line int, row []float64, out *part) error {
	if _, _, err := p.parse(text, line, row); err != nil {
		return err
	}
	return p.appendRow(line, out)
}

// appendRow adds the last row, with its label and time, to out.
func (p *parser) appendRow(line int, out *part) (err error) {
	out.rows++
	if p.label >= 0 {
		out.labels = append(out.labels, p.rowLabel(line))
	}
	if p.time >= 0 {
		var t time.Time
		t, err = p.rowTime(line)
		out.times = append(out.times, t)
	}
	return err
}

// rowTime returns the last row's time, or the zero time if it has none.
func (p *parser) rowTime(line int) (time.Time, error) {
	if isMissing(p.timeCell) {
		p.found.NoTime.add(line, "")
		return time.Time{}, nil
	}
	t, err := p.clock.parse(p.timeCell)
	if err != nil {
		return t, p.cellError(line, p.time, p.timeCell, err)
	}
	return t, nil
}
