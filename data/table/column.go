package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// column is what the sample tells about one column, and how it is read.
type column struct {
	name    string
	unnamed bool
	kind    kind
	mixed   bool   // text, though many cells are numbers
	whole   bool   // every number is an integer
	coded   bool   // the numbers have one length, and leading zeros or more digits than anyone measures
	unit    string // the currency or percent sign, if any

	points, commas int         // cells that can only have that decimal mark
	open           lineCounter // cells such as 1,234, which differ under the two marks
	hundreds       bool        // a cell has three digits and no mark
	mark           byte        // '.', ',' or eitherMark

	unused string // why the column is left out, or ""
}

// eitherMark is the decimal mark of a column that has shown none. It never
// matches, as digits are taken before it.
const eitherMark = '0'

// profile describes column j of records.
func profile(records []record, j int) column {
	c := column{whole: true}
	c.kind, c.mixed = columnKind(records, j)
	length, zeros := 0, false
	for _, r := range judged(records) {
		cell := r.cell(j)
		if !c.observeNumber(cell, r.line) {
			continue
		}
		if length = cmp.Or(length, len(cell)); length != len(cell) || !isDigits(cell) {
			length = -1
		}
		zeros = zeros || cell[0] == '0'
	}
	c.coded = zeros && length >= 5 || length >= 15
	return c
}

// judged returns the records by which a column is judged: fewer in a wide table.
func judged(records []record) []record {
	const leastRows, mostCells = 8, 100_000
	if len(records) == 0 {
		return nil
	}
	return records[:min(len(records), max(leastRows, mostCells/len(records[0].fields)))]
}

// columnKind returns what most of column j holds, and whether it is text with
// many numbers in it.
func columnKind(records []record, j int) (_ kind, mixed bool) {
	var counts [kindText + 1]int
	var texts []string
	for _, r := range judged(records) {
		k := kindOf(r.cell(j))
		if counts[k]++; k == kindText && len(texts) < manyTexts && !slices.Contains(texts, r.cell(j)) {
			texts = append(texts, r.cell(j))
		}
	}
	numbers, others := counts[kindNumber], counts[kindDate]+counts[kindText]
	switch {
	case numbers+others == 0:
		return kindMissing, false
	case numbers >= others && (len(texts) < manyTexts || 10*others < numbers):
		return kindNumber, false
	case counts[kindDate] > counts[kindText]:
		return kindDate, false
	}
	return kindText, 10*numbers > others
}

// manyTexts is how many different texts make a column more than numbers with
// a few faults.
const manyTexts = 10

// observeNumber takes note of cell if it is a number.
func (c *column) observeNumber(cell string, line int) bool {
	if cell != "" && isDigits(cell) {
		c.hundreds = c.hundreds || len(cell) == 3
		return true
	}
	if !c.whole && isPointDecimal(cell) { // as most are, and their values no longer matter
		c.points++
		return true
	}
	withPoint, unit, pointOK := parseNumber(cell, '.')
	withComma, commaUnit, commaOK := 0.0, "", false
	if at := strings.LastIndexByte(cell, '.'); !pointOK || at < 0 || len(cell)-at > 3 {
		withComma, commaUnit, commaOK = parseNumber(cell, ',')
	}
	switch {
	case pointOK && commaOK && withPoint != withComma:
		c.open.add(line, cell)
	case pointOK && !commaOK:
		c.points++
	case commaOK && !pointOK:
		c.commas++
		withPoint, unit = withComma, commaUnit
	case !pointOK:
		return false
	}
	c.whole, c.unit = c.whole && withPoint == math.Trunc(withPoint), cmp.Or(c.unit, unit)
	return true
}

// isPointDecimal reports whether cell is a plain number whose point cannot be
// one that groups thousands.
func isPointDecimal(cell string) bool {
	whole, fraction, ok := cutPlain(cell)
	return ok && fraction != "" && (len(fraction) != 3 || whole[0] == '0')
}

// chooseMarks sets the decimal mark of the columns that are read as numbers.
func (l *layout) chooseMarks(numeric []int, opts Options) error {
	points, commas := l.countMarks()
	for _, j := range numeric {
		c := &l.columns[j]
		var assumed bool
		if c.mark, assumed = l.inferMark(*c, points, commas, opts); c.mark == 0 {
			return l.cellError(c.open.Line, j, c.open.Text, errOpenMark)
		}
		if assumed {
			value, _, _ := parseNumber(c.open.Text, '.')
			l.notef(c.open.Line, "read %s in column %s as %v; if that is wrong, give --decimal comma", quote(c.open.Text), quote(c.name), value)
		}
	}
	return nil
}

// countMarks counts the sample's numbers that can only have a decimal point, and a decimal comma.
func (l *layout) countMarks() (points, commas int) {
	for _, c := range l.columns {
		if c.kind == kindNumber {
			points += c.points
			commas += c.commas
		}
	}
	return points, commas
}

// inferMark returns the decimal mark of c: by its own cells, or else by the table's points
// and commas, or else by the separator and the table that is matched. It is 0 if ambiguous.
func (l *layout) inferMark(c column, points, commas int, opts Options) (mark byte, assumed bool) {
	commaBefore := opts.Match != nil && opts.Match.DecimalComma
	openComma := strings.Contains(c.open.Text, ",")
	switch {
	case opts.Decimal == "point":
		return '.', false
	case opts.Decimal == "comma" || c.commas > c.points:
		return ',', false
	case c.points > 0 || points > 0 && commas == 0:
		return '.', false
	case points == 0 && (commas > 0 || commaBefore && l.separator == ';'):
		return ',', false
	case c.open.Count == 0 && l.separator == ';':
		return eitherMark, false
	case c.open.Count == 0 || !openComma && l.separator != ';' && commas == 0:
		return '.', false
	case commas == 0 && (openComma && l.separator == ',' || !openComma && !c.hundreds):
		return '.', true
	}
	return 0, false
}

var (
	errNotNumber  = errors.New("which is not a number: correct or empty the cell")
	errNotNumbers = errors.New("and is not a column of numbers, so it cannot be a measurement")
	errInfinite   = errors.New("which is not a finite number: correct or empty the cell")
	errOpenMark   = errors.New("whose mark may set off decimals or thousands: give --decimal point or --decimal comma")
	errOtherMark  = errors.New("whose decimal mark is not that of the other rows: correct the cell, or give --decimal")
	errOtherUnit  = errors.New("whose currency or percent sign is not that of the other rows")
)

// number reads one of the column's cells; a missing value is NaN.
func (c *column) number(cell string) (float64, error) {
	if isMissing(cell) {
		return math.NaN(), nil
	}
	value, unit, err := parseFinite(cell, c.mark)
	if unit != c.unit && value != 0 && (unit != "" || c.unit == "%") {
		return 0, errOtherUnit
	}
	return value, err
}

func (l *layout) cellError(line, j int, cell string, why error) error {
	err := fmt.Errorf("column %s has %s, %w", quote(l.columns[j].name), quote(cell), why)
	if l.header == nil && len(l.sample) > 0 && line == l.sample[0].line && errors.Is(why, errNotNumber) {
		err = fmt.Errorf("%w; if this line is the header, give --header yes", err)
	}
	return l.lineErrorf(line, "%w", err)
}
