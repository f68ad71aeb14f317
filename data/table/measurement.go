package table

import (
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Why a column is not used.
const (
	reasonID      = "an id"
	reasonClass   = "class labels"
	reasonCounter = "row numbers"
	reasonDates   = "dates or times"
	reasonEmpty   = "empty"
	reasonSparse  = "mostly empty"
	reasonText    = "text"
	reasonMixed   = "text among numbers"
)

// whyNotMeasurement judges column j by its name and the sample, and returns ""
// if it is to be read as numbers.
func (l *layout) whyNotMeasurement(j int) string {
	c := l.columns[j]
	switch {
	case c.kind == kindDate:
		return reasonDates
	case c.mixed:
		return reasonMixed
	case c.kind == kindText:
		return reasonText
	case c.kind == kindMissing && (c.unnamed || l.err != nil):
		return reasonEmpty
	case len(l.columns) == 1:
		return ""
	case c.whole && l.namedAsID(j):
		return reasonID
	case l.holdsTimes(j):
		return reasonDates
	case c.coded:
		return reasonID
	}
	return ""
}

// needEncoding returns an error if bytes that do not decode may hide what column j is:
// they are most of the name of whole numbers, which may be ids, or stand beside numbers,
// as a currency sign would.
func (l *layout) needEncoding(j int) error {
	const advice = "which does not decode: give the file's --encoding, such as windows-1252 or gbk"
	c := l.columns[j]
	if name := (record{fields: l.header}).cell(j); c.kind == kindNumber && c.whole && !utf8.ValidString(name) && 2*len(onlyASCII(name)) <= len(name) {
		return l.errorf("column %d has the name %s, %s", j+1, quote(name), advice)
	}
	if r := l.firstValue(j); !utf8.ValidString(r.cell(j)) && isNumber(strings.TrimSpace(onlyASCII(r.cell(j)))) {
		return l.lineErrorf(r.line, "column %s has %s, %s", quote(c.name), quote(r.cell(j)), advice)
	}
	return nil
}

// firstValue returns the sample's first row that has a value in column j, or else its first.
func (l *layout) firstValue(j int) record {
	return l.sample[max(0, slices.IndexFunc(l.sample, func(r record) bool { return !isMissing(r.cell(j)) }))]
}

func onlyASCII(text string) string {
	return string(slices.DeleteFunc([]byte(text), func(b byte) bool { return b >= utf8.RuneSelf }))
}

// namedAsID reports whether column j's name marks it as an identifier, and its values
// agree. A name that a measurement may have too, such as "index", needs values that all differ.
func (l *layout) namedAsID(j int) bool {
	c := l.columns[j]
	name := nameOf(c.name).head()
	switch {
	case !c.unnamed && namesID(c.name):
		return c.kind != kindNumber || l.mayHoldIDs(j)
	case !c.unnamed && namesCode(c.name):
		return c.kind != kindNumber || l.mayHoldCodes(j)
	case c.unnamed:
		return j == 0 && l.header != nil && l.allDiffer(j)
	case name.endsIn(serialWords) || c.kind == kindNumber && len(name) == 1 && name.endsIn(entityWords) || strings.HasSuffix(c.name, "#"):
		return l.allDiffer(j) && (l.rises(j) || len(l.sample) >= unlikelyByChance && !name.endsIn("index"))
	}
	return false
}

// sampleValues returns the numbers of column j in the sample.
func (l *layout) sampleValues(j int) (values []float64) {
	for _, r := range l.sample {
		if value, ok := anyNumber(r.cell(j)); ok {
			values = append(values, value)
		}
	}
	return values
}

// mayHoldIDs reports whether number column j has no unit, is not a flag of 0 and 1, and has
// at most one small negative value, for "none". Signed hashes have large ones.
func (l *layout) mayHoldIDs(j int) bool {
	const minHashMagnitude = 1e6
	values := l.sampleValues(j)
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	isFlag := len(values) > 2 && slices.Equal(distinct, []float64{0, 1})
	return l.columns[j].unit == "" && !isFlag && (len(distinct) < 2 || distinct[1] >= 0 || distinct[1] < -minHashMagnitude)
}

// mayHoldCodes reports whether nine in ten numbers of column j have four or more digits, and
// about the same number of them, or else whether they rise as serial numbers do. Three digits
// suffice under one of shortCodeWords.
func (l *layout) mayHoldCodes(j int) bool {
	const minShortCode, minCode, maxRatio = 100, 1000, 30
	values := slices.Sorted(slices.Values(l.sampleValues(j)))
	low, high := values[len(values)/10], values[len(values)-1-len(values)/10]
	isSerial := len(values) >= minTrendRows && l.allDiffer(j) && l.rises(j)
	hasCodeLength := low >= minCode && (high <= maxRatio*low || low >= 1e6) || low >= minShortCode && nameOf(l.columns[j].name).head().endsIn(shortCodeWords)
	return l.mayHoldIDs(j) && (hasCodeLength || l.columns[j].coded || isSerial)
}

// unlikelyByChance is a number of rows in which a measurement seldom looks like an id.
const unlikelyByChance = 20

// holdsTimes reports whether number column j holds dates or timestamps. "Time"
// may be a duration, so it must rise.
func (l *layout) holdsTimes(j int) bool {
	const minDates, minYear = 4, 1900
	name := nameOf(l.columns[j].name).head()
	switch {
	case l.holdsSerials(j) || l.holdsUnixTimes(j):
		return true
	case name.endsIn("timestamp datetime"): // Offsets from a start may be small, and in any order.
		return l.allWithin(j, 0, math.Inf(1)) && !l.allWithin(j, 0, 1) || l.rises(j)
	case name.endsIn("date"): // Years, day counts and digits such as 240131 are all that large.
		return l.allWithin(j, minYear, math.Inf(1)) || l.rises(j)
	case name.endsIn("time") && l.mayHoldSerials(j):
		return l.rises(j)
	}
	return len(l.sample) >= minDates && isCompactDate(l.sample[0].cell(j)) &&
		!slices.ContainsFunc(l.sample, func(r record) bool { return !isCompactDate(r.cell(j)) && !isMissing(r.cell(j)) })
}

func isCompactDate(cell string) bool {
	const layout = "20060102"
	if len(cell) != len(layout) {
		return false
	}
	t, err := time.Parse(layout, cell)
	return err == nil && isYear(float64(t.Year()))
}

func (l *layout) allDiffer(j int) bool {
	seen := make(map[string]bool)
	for _, r := range l.sample {
		seen[r.cell(j)] = true
	}
	return len(seen) == len(l.sample)
}

func (l *layout) rises(j int) bool {
	last := math.Inf(-1)
	for _, r := range l.sample {
		if value, ok := anyNumber(r.cell(j)); ok && value < last {
			return false
		} else if ok {
			last = value
		}
	}
	return true
}

// numbersRows reports whether column j is row numbers. Years, and a name such as
// "x" or "age", make it a measurement all the same.
func (l *layout) numbersRows(j int, s series) bool {
	years := s.Rows <= 200 && isYear(s.First)
	return !years && (s.countsRows() || j == 0 && s.countsSomeRows()) && !nameOf(l.columns[j].name).has(quantityWords)
}

func isYear(v float64) bool { return v >= 1900 && v <= 2100 }

// ruleOut gives a reason to each automatically chosen column that its values
// show to be no measurement, unless that would leave nothing that varies.
func (l *layout) ruleOut(c choice, columns []series, found findings) {
	numeric, rows := c.numeric, columns[0].Rows
	reasons, othersVary := make([]string, len(numeric)), false
	for slot, j := range numeric {
		values := columns[slot]
		missing, faulty := found.Missing[slot].Count, found.Faulty[slot].Count
		switch {
		case missing == rows:
			l.columns[j].unused = reasonEmpty
		case l.columns[j].kind == kindMissing && 2*faulty > rows-missing:
			l.columns[j].unused = reasonText
		case 2*missing > rows:
			reasons[slot] = reasonSparse
		case l.numbersRows(j, values):
			reasons[slot] = reasonCounter
		case values.Classes:
			reasons[slot] = reasonClass
		default:
			othersVary = othersVary || values.Varies
		}
	}
	for slot, j := range numeric {
		if othersVary && reasons[slot] != "" {
			l.columns[j].unused = reasons[slot]
		}
	}
}
