package table

import (
	"math"
	"slices"
	"strings"
)

// candidate is a row that is named like a summary of other rows. It can be serialised.
type candidate struct {
	Row  int // its index among the rows
	Line int
	Name string // the cell that names it
	Text string // the record, with its line end
}

// summaryFinder is given a table's rows in order, and decides by their numbers which
// candidates are totals or statistics. Its memory is bounded.
type summaryFinder struct {
	*layout
	numeric []int  // the columns of a row
	marks   []byte // their decimal marks

	// groups divides the rows so far at each summary and each unconfirmed total. A summary
	// covers the last few groups, and merges them. The last group is open.
	groups []rowGroup
	values []float64 // the rows so far, while they are few, for medians
	count  int       // of rows so far

	afterSummary bool
	// tentative is the last row if it fits its name with too little evidence, which a
	// summary right below it would supply. It is in no group yet.
	tentative    *tentativeRow
	rejections   int
	provenTotals int
	lastRejected string // the name of the last one
	// onLateSummary is called for a rejected candidate that later rows prove to be a summary.
	onLateSummary func(row int)
}

type tentativeRow struct {
	index  int
	stat   statistic
	values []float64
}

// rowGroup is some successive rows.
type rowGroup struct {
	first   int // its index in the finder's values, in rows
	columns []aggregate
	// total is set if the group is one unconfirmed total, whose index is row.
	total *claim
	row   int
}

const (
	maxGroups       = 1000
	maxRejections   = 100 // beyond it, each candidate takes constant time
	maxMedianValues = 1 << 16
)

func (l *layout) newSummaryFinder(numeric []int, marks []byte) *summaryFinder {
	f := &summaryFinder{layout: l, numeric: numeric, marks: marks, onLateSummary: func(int) {}}
	f.startGroup()
	return f
}

func (f *summaryFinder) startGroup() {
	if len(f.groups) >= maxGroups {
		f.mergeGroups(1, maxGroups/2)
	}
	f.groups = append(f.groups, rowGroup{first: f.count, columns: make([]aggregate, len(f.numeric))})
}

func (f *summaryFinder) mergeGroups(from, to int) {
	merged := rowGroup{first: f.groups[from].first, columns: make([]aggregate, len(f.numeric))}
	for _, g := range f.groups[from:to] {
		mergeAggregates(merged.columns, g.columns)
	}
	f.groups = slices.Replace(f.groups, from, to, merged)
}

func mergeAggregates(into, from []aggregate) {
	for slot := range into {
		into[slot].merge(from[slot])
	}
}

// addRow takes in an ordinary row.
func (f *summaryFinder) addRow(row []float64) {
	f.rejectTentative()
	columns := f.groups[len(f.groups)-1].columns
	for slot, value := range row {
		columns[slot].add(value)
	}
	if len(f.values) < maxMedianValues {
		f.values = append(f.values, row...)
	}
	f.count++
	f.afterSummary = false
}

func (f *summaryFinder) rejectTentative() {
	if t := f.tentative; t != nil {
		f.tentative = nil
		f.rejections++
		f.addRow(t.values)
	}
}

// addCandidate reports whether c summarises rows above it. If not, it takes in row, its values.
func (f *summaryFinder) addCandidate(c candidate, row []float64) bool {
	if f.rejections > maxRejections && c.Name == f.lastRejected { // a category that the sample lacks
		f.addRow(row)
		return false
	}
	stated := f.parseClaim(c.Text)
	if t := f.tentative; t != nil {
		if from, _ := f.findCoveredGroups(stated); from >= 0 && t.stat != stated.stat {
			f.onLateSummary(t.index)
			f.tentative = nil
			f.afterSummary = true
		}
		f.rejectTentative()
	}
	if stated.stat == statSum && f.rejections > 0 {
		f.confirmTotalsAbove()
	}
	from, proven := f.findCoveredGroups(stated)
	if !proven && f.summaryByText[strings.TrimSpace(c.Text)] {
		from, proven = len(f.groups)-1, true
	}
	if proven {
		if stated.stat == statSum {
			f.provenTotals++
		}
		f.mergeGroups(from, len(f.groups))
		f.startGroup()
		f.afterSummary = true
		return true
	}
	if from >= 0 && stated.stat != statSum {
		f.tentative = &tentativeRow{c.Row, stated.stat, slices.Clone(row)}
		return false
	}
	f.rejections++
	f.lastRejected = c.Name
	if f.rejections > maxRejections && len(f.groups) > 2 {
		f.mergeGroups(0, len(f.groups)-1)
	}
	if stated.stat != statSum || f.rejections > maxRejections {
		f.addRow(row)
		return false
	}
	f.startGroup()
	f.addRow(row)
	last := &f.groups[len(f.groups)-1]
	last.total = &stated
	last.row = c.Row
	f.startGroup()
	return false
}

func (f *summaryFinder) parseClaim(text string) claim {
	fields, _ := f.split(nil, text)
	name, nameColumn := f.findSummaryName(fields)
	c := claim{summaryName: name, values: make([]statedValue, len(f.numeric))}
	for j := nameColumn + 1; j < min(len(fields), len(f.columns)); j++ {
		k := kindOf(fields[j])
		c.described = c.described || (k == kindText || k == kindDate) && parseSummaryName(fields[j]).stat == statNone
	}
	for slot, j := range f.numeric {
		cell := record{fields: fields}.cell(j)
		c.values[slot].value = math.NaN()
		if value, _, err := parseFinite(cell, f.marks[slot]); err == nil {
			c.values[slot] = newStatedValue(cell, value)
		}
	}
	return c
}

// findCoveredGroups returns the index of the first of the last groups whose numbers fit
// c, or -1, and whether the evidence suffices.
func (f *summaryFinder) findCoveredGroups(c claim) (from int, proven bool) {
	from = -1
	covered := make([]aggregate, len(f.numeric))
	for i, g := range slices.Backward(f.groups) {
		mergeAggregates(covered, g.columns)
		bits, ok := c.weigh(covered, func(slot int) float64 { return f.median(g.first, slot) })
		if ok && (f.afterSummary || bits > f.requiredBits(c, f.rejections, f.count-g.first)) {
			return i, true
		}
		if ok {
			from = i
		}
	}
	return from, false
}

// requiredBits returns the evidence that c needs. It grows with the candidates that were
// rejected, each of which was a chance of a coincidence, and with the rows that c covers.
// For a total, each proven total offsets one rejection, so that one faulty subtotal does not fail the others.
func (f *summaryFinder) requiredBits(c claim, rejections, rowCount int) float64 {
	const maxSizeBits = 3
	if c.stat == statSum {
		return 2 * math.Log2(float64(1+max(rejections-f.provenTotals, 0)))
	}
	return 2*math.Log2(float64(1+rejections)) + min(math.Log2(float64(max(rowCount, 1)))/2, maxSizeBits)
}

// confirmTotalsAbove checks whether the last unconfirmed totals are those of the rows below them.
func (f *summaryFinder) confirmTotalsAbove() {
	below := make([]aggregate, len(f.numeric))
	for i := len(f.groups) - 1; i >= 0; i-- {
		g := &f.groups[i]
		if g.total == nil {
			mergeAggregates(below, g.columns)
			continue
		}
		if bits, ok := g.total.weigh(below, nil); !ok || bits <= f.requiredBits(*g.total, f.rejections-1, 0) {
			return
		}
		f.onLateSummary(g.row)
		f.rejections--
		clear(g.columns)
		g.total = nil
	}
}

// median returns that of a column from row first on, or NaN if the rows are too many.
func (f *summaryFinder) median(first, slot int) float64 {
	cols := len(f.numeric)
	if len(f.values) < f.count*cols || f.rejections > maxRejections {
		return math.NaN()
	}
	var column []float64
	for i := first*cols + slot; i < len(f.values); i += cols {
		if !math.IsNaN(f.values[i]) {
			column = append(column, f.values[i])
		}
	}
	slices.Sort(column)
	return (column[(len(column)-1)/2] + column[len(column)/2]) / 2
}
