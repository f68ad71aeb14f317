package table

import (
	"errors"
	"fmt"

	"github.com/quarry/quarry/data/output"
)

// findings is what a parser met besides clean rows. The slices have an element
// for each number column.
type findings struct {
	Missing, Faulty []lineCounter
	NoLabel, NoTime lineCounter
	Placeholders    [len(placeholders)]lineCounter
	Empty           lineCounter // rows of bare separators
	Passed          lineCounter // comments and repeated headers
	Summaries       lineCounter
	Unconfirmed     lineCounter // rows that are named as totals, and are none
	NonRows         int         // as in [Report]
}

func (f *findings) merge(other findings) {
	for slot := range f.Missing {
		f.Missing[slot].merge(other.Missing[slot])
		f.Faulty[slot].merge(other.Faulty[slot])
	}
	others := other.tableCounters()
	for i, t := range f.tableCounters() {
		t.merge(*others[i])
	}
	f.NonRows += other.NonRows
}

// tableCounters returns the counters that are not of one number column.
func (f *findings) tableCounters() []*lineCounter {
	all := []*lineCounter{&f.NoLabel, &f.NoTime, &f.Empty, &f.Passed, &f.Summaries, &f.Unconfirmed}
	for i := range f.Placeholders {
		all = append(all, &f.Placeholders[i])
	}
	return all
}

// shift numbers the lines from the start of the file, given how many lie above them.
func (f *findings) shift(lines int) {
	for slot := range f.Missing {
		f.Missing[slot].Line += lines
		f.Faulty[slot].Line += lines
	}
	for _, t := range f.tableCounters() {
		if t.Count > 0 {
			t.Line += lines
		}
	}
}

// firstFault returns the error for the first faulty cell of a used column.
func (p *parser) firstFault() error {
	var first lineCounter
	var at int
	for slot, j := range p.numeric {
		if t := p.found.Faulty[slot]; p.columns[j].unused == "" && t.before(first) {
			first, at = t, j
		}
	}
	if first.Count == 0 {
		return nil
	}
	_, why := p.columns[at].number(first.Text)
	if c := p.columns[at]; errors.Is(why, errNotNumber) && !c.mixed && (c.kind == kindText || c.kind == kindDate) {
		why = errNotNumbers
	} else if errors.Is(why, errNotNumber) {
		why = fmt.Errorf("%w%s", why, p.otherColumns())
	}
	return p.cellError(first.Line, at, first.Text, why)
}

// firstGap returns the line and column name of the first value that is missing
// from a used column; the line is 0 if there is none.
func (p *parser) firstGap() (line int, name string) {
	var first lineCounter
	consider := func(t lineCounter, j int) {
		if t.before(first) && p.columns[j].unused == "" {
			first, name = t, p.columns[j].name
		}
	}
	for slot, j := range p.numeric {
		consider(p.found.Missing[slot], j)
	}
	consider(p.found.NoLabel, p.label)
	consider(p.found.NoTime, p.time)
	return first.Line, name
}

// notePassed reports the lines among the rows that were not rows, and of doubtful ones that were.
func (p *parser) notePassed() {
	if t := p.found.Empty; t.Count > 0 {
		p.notef(t.Line, "left out %s", output.Plural(t.Count, "empty row"))
	}
	if t := p.found.Passed; t.Count > 0 {
		p.notef(t.Line, "left out %s of comments or repeated headers, from %s", output.Plural(t.Count, "line"), quote(t.Text))
	}
	if t := p.found.Summaries; t.Count > 0 {
		p.notef(t.Line, "left out %s of totals or statistics of other rows, from %s", output.Plural(t.Count, "line"), quote(t.Text))
	}
	if t := p.found.Unconfirmed; t.Count > 0 {
		p.notef(t.Line, "took %s for a row, as its numbers are not the totals of other rows", quote(t.Text))
	}
}
