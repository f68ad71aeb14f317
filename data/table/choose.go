package table

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/quarry/quarry/data/output"
)

// choice is the columns to read, by index.
type choice struct {
	numeric     []int
	label, time int  // -1 for none
	automatic   bool // the data may yet rule some of numeric out
	needsLabel  bool // a row without its label is incomplete
	// classes lists the [placeholders] that are classes. It is final once resolved is set.
	classes  []string
	resolved bool
}

// choose applies the options to the columns.
func (l *layout) choose(opts Options) (c choice, err error) {
	c = choice{label: -1, time: -1}
	finder := l.finder()
	if opts.Time != "" {
		if c.time, err = finder.find(opts.Time); err != nil {
			return c, err
		}
	}
	if opts.Label != "" {
		c.needsLabel = opts.Match == nil
		if c.label, err = finder.find(opts.Label); err != nil && c.needsLabel {
			return c, err
		}
	}
	why := "not asked for"
	switch {
	case opts.Match != nil:
		why = "not in the model"
		c.classes = opts.Match.Classes
		c.resolved = true
		c.numeric, c.label, err = finder.match(*opts.Match)
		if err == nil {
			err = l.matchUnits(c.numeric, *opts.Match)
		}
	case len(opts.Columns) > 0:
		c.numeric, err = finder.findAll(opts.Columns)
		if err == nil && slices.Contains(c.numeric, c.label) {
			err = l.errorf("column %s cannot be both the label and a measurement", quote(l.columns[c.label].name))
		}
	default:
		return l.chooseMeasurements(c)
	}
	if err != nil {
		return c, err
	}
	for j := range l.columns {
		if j != c.label && j != c.time {
			l.columns[j].unused = why
		}
	}
	for _, j := range c.numeric {
		l.columns[j].unused = ""
	}
	return c, nil
}

// chooseMeasurements adds to c the columns that the sample does not rule out.
func (l *layout) chooseMeasurements(c choice) (choice, error) {
	c.automatic = true
	for j := range l.columns {
		if j == c.label || j == c.time {
			continue
		}
		if err := l.needEncoding(j); err != nil {
			return c, err
		}
		if l.columns[j].unused = l.whyNotMeasurement(j); l.columns[j].unused == "" {
			c.numeric = append(c.numeric, j)
		}
	}
	return c, l.needColumns(c.numeric)
}

func (l *layout) needColumns(numeric []int) error {
	if len(numeric) > 0 {
		return nil
	}
	var found []string
	for _, column := range l.report(choice{label: -1, time: -1}).Unused {
		found = append(found, column.Name+" ("+column.Reason+")")
	}
	return l.errorf("has no column of measurements; it has %s. Name some with --columns, or check --separator", list(found))
}

func (l *layout) report(c choice) Report {
	r := Report{Schema: Schema{Width: len(l.columns), Headerless: l.header == nil}, Notes: l.notes, Unused: []Unused{}}
	r.Units = map[string]string{}
	for _, j := range c.numeric {
		if column := l.columns[j]; column.unit != "" {
			r.Units[column.name] = column.unit
		}
		r.Columns, r.Positions = append(r.Columns, l.columns[j].name), append(r.Positions, j+1)
		r.DecimalComma = r.DecimalComma || l.columns[j].mark == ','
	}
	if c.label >= 0 {
		r.Label, r.LabelPosition = l.columns[c.label].name, c.label+1
		r.Classes = c.classes
	}
	for _, column := range l.columns {
		if column.unused != "" && (!column.unnamed || column.kind != kindMissing) {
			r.Unused = append(r.Unused, Unused{column.name, column.unused})
		}
	}
	return r
}

// finder looks columns up by name.
type finder struct {
	*layout
	exact map[string]int
	loose map[string][]int
}

func (l *layout) finder() finder {
	f := finder{l, make(map[string]int), make(map[string][]int)}
	for j, c := range l.columns {
		key := looseName(c.name)
		f.exact[c.name], f.loose[key] = j, append(f.loose[key], j)
	}
	return f
}

// looseName is name without its letter case, spacing and form of accents.
func looseName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' || r == '.' {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKC.String(name))
}

// byName returns the one column with this name, or -1.
func (f finder) byName(name string) int {
	if j, ok := f.exact[name]; ok {
		return j
	}
	if alike := f.loose[looseName(name)]; len(alike) == 1 {
		return alike[0]
	}
	return -1
}

// find returns the column with a name or, failing that, a number.
func (f finder) find(selector string) (int, error) {
	if selector == LastColumn {
		return len(f.columns) - 1, nil
	}
	if j := f.byName(selector); j >= 0 {
		return j, nil
	}
	if n, err := strconv.Atoi(strings.TrimSpace(selector)); err == nil && n >= 1 && n <= len(f.columns) {
		return n - 1, nil
	}
	return -1, f.notFound(selector)
}

func (f finder) notFound(name string) error {
	switch {
	case len(f.loose[looseName(name)]) > 1:
		return f.errorf("has several columns named like %s: %s", quote(name), list(f.names()))
	case f.header == nil:
		return f.errorf("has no column %s; it has no header, so number the columns from 1 to %d", quote(name), len(f.columns))
	}
	return f.errorf("has no column %s; its columns are %s", quote(name), list(f.names()))
}

// findAll is find for a list that may hold ranges. A column counts once.
func (f finder) findAll(selectors []string) ([]int, error) {
	var found []int
	seen := make([]bool, len(f.columns))
	for _, selector := range selectors {
		from, to, isRange := f.numberRange(selector)
		if _, named := f.exact[selector]; named || !isRange {
			j, err := f.find(selector)
			if err != nil {
				return nil, err
			}
			from, to = j, j
		}
		for j := from; j <= to; j++ {
			if !seen[j] {
				found, seen[j] = append(found, j), true
			}
		}
	}
	return found, nil
}

func (f finder) numberRange(selector string) (from, to int, ok bool) {
	first, last, _ := strings.Cut(strings.ReplaceAll(selector, " ", ""), "-")
	from, firstErr := strconv.Atoi(first)
	to, lastErr := strconv.Atoi(last)
	return from - 1, to - 1, firstErr == nil && lastErr == nil && 1 <= from && from <= to && to <= len(f.columns)
}

// match returns the columns of an earlier table, and its label's or -1: by name
// if both tables have a header, and otherwise by position.
func (f finder) match(want Schema) (numeric []int, label int, err error) {
	if len(want.Columns) == 0 {
		return nil, -1, f.errorf("there are no columns to match")
	}
	if f.header == nil || want.Headerless {
		return f.matchPositions(want)
	}
	taken := make([]bool, len(f.columns))
	for _, name := range want.Columns {
		j := f.byName(name)
		if j < 0 || taken[j] {
			return nil, -1, f.notFound(name)
		}
		numeric, taken[j] = append(numeric, j), true
	}
	if label = f.byName(want.Label); want.Label == "" || label >= 0 && taken[label] {
		label = -1
	}
	return numeric, label, nil
}

func (f finder) matchPositions(want Schema) (numeric []int, label int, err error) {
	width := len(f.columns)
	positions := slices.Clone(want.Positions)
	if len(positions) != len(want.Columns) {
		want.Width, positions = len(want.Columns), nil
		for j := range want.Columns {
			positions = append(positions, j+1)
		}
	}
	inOrder := slices.Sorted(slices.Values(positions))
	label = -1
	for _, position := range positions {
		switch {
		case width == want.Width:
			label = want.LabelPosition - 1
		case width == len(positions):
			rank, _ := slices.BinarySearch(inOrder, position)
			position = rank + 1
		case width == want.Width-1 && want.LabelPosition > 0:
			if position > want.LabelPosition {
				position--
			}
		default:
			position = 0
		}
		if position < 1 || position > width || label < -1 || label >= width || label == position-1 {
			return nil, -1, f.errorf("has %s where the training file had %d, and without a header in both they cannot be matched by name",
				output.Plural(width, "column"), want.Width)
		}
		numeric = append(numeric, position-1)
	}
	if (f.header == nil) != want.Headerless && len(f.sample) > 0 {
		f.notef(f.sample[0].line, "matched the columns by position, as only one of this file and the training file has a header")
	}
	return numeric, label, nil
}

// matchUnits refuses a column whose numbers would not mean what the earlier table's did:
// 0.166 after 16.6%, or euros after dollars. A currency may be left off.
func (l *layout) matchUnits(numeric []int, want Schema) error {
	if want.Units == nil {
		return nil
	}
	for slot, j := range numeric {
		unit, before := l.columns[j].unit, want.Units[want.Columns[slot]]
		if unit == before || unit != "%" && before != "%" && (unit == "" || before == "") {
			continue
		}
		for _, r := range judged(l.sample) {
			if value, _ := anyNumber(r.cell(j)); value != 0 {
				return l.lineErrorf(r.line, "column %s has %s, where the training file had %s: save both files alike",
					quote(l.columns[j].name), quote(r.cell(j)), output.Printable(cmp.Or(before, "no percent sign")))
			}
		}
	}
	return nil
}

// otherColumns returns advice on a column that cannot be used, unless the user or a
// model asked for it.
func (c choice) otherColumns() string {
	if !c.automatic {
		return ""
	}
	return "; --columns can leave it out"
}
