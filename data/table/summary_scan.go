package table

import (
	"math"

	"github.com/quarry/quarry/algos/rows"
)

// summaryScan runs a [summaryFinder] over a whole table, a block at a time.
type summaryScan struct {
	finder     *summaryFinder
	candidates []candidate
	accepted   map[int]bool // by row
	row, next  int          // the indices of the next row and candidate
}

func newSummaryScan(finder *summaryFinder, candidates []candidate) *summaryScan {
	s := &summaryScan{finder: finder, candidates: candidates, accepted: make(map[int]bool)}
	finder.onLateSummary = func(row int) { s.accepted[row] = true }
	return s
}

func (s *summaryScan) addBlock(x rows.Block) {
	for i := range x.Len() {
		if s.next < len(s.candidates) && s.candidates[s.next].Row == s.row {
			if s.finder.addCandidate(s.candidates[s.next], x.Row(i)) {
				s.accepted[s.row] = true
			}
			s.next++
		} else {
			s.finder.addRow(x.Row(i))
		}
		s.row++
	}
}

// finish completes accepted, and returns the categories: the names that recur, and are
// rejected at least as often as not. A row in one that matched did so by chance.
func (s *summaryScan) finish() (categories map[string]bool) {
	s.finder.rejectTentative()
	s.finder.confirmTotalsAbove()
	endsRejected := make(map[string]bool) // A true statistic comes after a person of its name.
	total, rejected := make(map[string]int), make(map[string]int)
	for _, c := range s.candidates {
		total[c.Name]++
		endsRejected[c.Name] = total[c.Name] > 1 && !s.accepted[c.Row]
		if !s.accepted[c.Row] {
			rejected[c.Name]++
		}
	}
	categories = make(map[string]bool)
	for _, c := range s.candidates {
		recurs := rejected[c.Name] > 1 || endsRejected[c.Name] && parseSummaryName(c.Name).stat != statSum
		if recurs && 2*rejected[c.Name] >= total[c.Name] {
			categories[c.Name] = true
			delete(s.accepted, c.Row)
		}
	}
	return categories
}

// classifySample sets categories and summaryByText, by all the sample's number columns.
func (l *layout) classifySample(format Format) {
	var candidates []candidate
	for i, r := range l.sample {
		if name, _ := l.findSummaryName(r.fields); name.stat != statNone {
			candidates = append(candidates, candidate{i, r.line, name.cell, r.text + "\n"})
		}
	}
	var numeric []int
	var marks []byte
	points, commas := l.countMarks()
	for j, c := range l.columns {
		if c.kind == kindNumber {
			mark, _ := l.inferMark(c, points, commas, Options{Format: format})
			numeric = append(numeric, j)
			marks = append(marks, mark)
		}
	}
	if len(candidates) == 0 || len(numeric) == 0 {
		return
	}
	scan := newSummaryScan(l.newSummaryFinder(numeric, marks), candidates)
	row := make([]float64, len(numeric))
	for _, r := range l.sample {
		for slot, j := range numeric {
			var err error
			if row[slot], _, err = parseFinite(r.cell(j), marks[slot]); err != nil {
				row[slot] = math.NaN()
			}
		}
		scan.addBlock(rows.Block{Cols: len(row), Data: row})
	}
	categories := scan.finish()
	l.summaryByText = make(map[string]bool)
	for _, c := range candidates {
		// A total may yet prove to be that of rows below the sample.
		if accepted := scan.accepted[c.Row]; accepted || parseSummaryName(c.Name).stat != statSum {
			l.summaryByText[l.sample[c.Row].text] = accepted
		}
	}
	l.categories = categories
}

// newRowFinder returns a finder for the rows that p parses.
func (p *parser) newRowFinder() *summaryFinder {
	marks := make([]byte, len(p.numeric))
	for slot, j := range p.numeric {
		marks[slot] = p.columns[j].mark
	}
	return p.newSummaryFinder(p.numeric, marks)
}

// resolveCandidates returns the indices of the summary rows, once scan has seen the whole
// table. It gives p the findings of the candidates, which were held back.
func (p *parser) resolveCandidates(scan *summaryScan) (summaries []int, err error) {
	categories := scan.finish()
	literal := p.newLiteralParser()
	row := make([]float64, len(p.numeric))
	for _, c := range scan.candidates {
		if scan.accepted[c.Row] {
			summaries = append(summaries, c.Row)
			literal.found.Summaries.add(c.Line, firstLine(c.Text))
			continue
		}
		if !categories[c.Name] && parseSummaryName(c.Name).isTotal() {
			literal.found.Unconfirmed.add(c.Line, firstLine(c.Text))
		}
		if err := literal.parseRow(c.Text, c.Line, row, &part{}); err != nil {
			return nil, err
		}
	}
	p.found.merge(literal.found)
	p.found.NonRows += len(summaries)
	return summaries, nil
}
