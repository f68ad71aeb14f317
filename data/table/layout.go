package table

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/output"
)

// layout is an open table and what its first lines tell about it.
type layout struct {
	source
	dialect
	header  []string // the header's cells, or nil
	columns []column
	top     block    // the lines above the first row
	sample  []record // the first rows
	// lastSampleLine is the line of the last record that informed the layout, which may be a summary or a remark.
	lastSampleLine int
	// leading counts the records of top that are below the header or, if there is none, all of them.
	leading int
	// categories holds the names of summary rows that the sample uses as ordinary values.
	categories map[string]bool
	// summaryByText maps the text of a candidate in the sample to whether it is a summary.
	summaryByText map[string]bool
	notes         []string
}

// open opens the table and leaves the source at its first row. See
// [source.firstLines] for eager.
func open(ctx context.Context, path string, opts Options, eager bool) (*layout, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	in, err := input.Open(ctx, path, opts.Encoding)
	if err != nil {
		return nil, err
	}
	return openInput(in, opts.Format, eager)
}

func openInput(in *input.Reader, format Format, eager bool) (*layout, error) {
	l := &layout{source: source{in: in}}
	sample, err := l.firstLines(eager)
	if err == nil {
		err = l.learn(sample, format)
	}
	if err != nil {
		in.Close()
		return nil, err
	}
	return l, nil
}

// ErrNoRows reports a file that is empty or has only a header.
var ErrNoRows = errors.New("has no rows")

func (l *layout) learn(sample block, format Format) (err error) {
	if err := refuseOtherText(sample.text); err != nil {
		return l.errorf("%w", err)
	}
	hinted, hint := excelSeparator(sample)
	_, sample = sample.cut(hint)
	switch {
	case format.Separator != "":
		if l.dialect, err = namedDialect(format.Separator); err != nil {
			return err
		}
	case hint > 0:
		l.dialect = hinted
	default:
		l.dialect = findDialect(sample)
		l.reconsiderOneColumn(sample, format)
	}
	l.dialect = chooseEscapes(sample, l.dialect)
	if whole := l.wholeRecords(sample.text); whole > len(sample.text)/2 && len(sample.text) < len(l.held.text)-hint {
		sample, _ = sample.cut(whole)
	}
	bodyStart, err := l.findHeader(sample, format)
	if err != nil {
		return err
	}
	l.top, l.held = l.held.cut(hint + bodyStart)
	if !utf8.ValidString(sample.text) {
		for i, line := range strings.Split(sample.text, "\n") {
			if !utf8.ValidString(line) {
				l.notef(sample.line+i, "some bytes do not decode; if names or signs look wrong, give --encoding, such as windows-1252 or gbk")
				break
			}
		}
	}
	return nil
}

// reconsiderOneColumn takes "1,5" or "1 500" for one number when a single name
// stands right above a file of such lines.
func (l *layout) reconsiderOneColumn(sample block, format Format) {
	if l.separator != ',' && !l.aligned() {
		return
	}
	var lines []record
	for _, limit := range []int{2, sampleLines} { // The second line mostly tells.
		lines, _ = splitSample(sample, oneColumn, limit)
		if len(lines) < 2 || slices.ContainsFunc(lines[1:], func(r record) bool { return kindOf(r.fields[0]) == kindText }) {
			return
		}
	}
	name, _ := l.split(nil, lines[0].text+"\n")
	named := len(name) == 1 && kindOf(name[0]) == kindText && !lines[1].afterBlank
	if named || format.Decimal == "comma" && l.separator == ',' && isNumber(lines[0].text) {
		l.dialect = oneColumn
		l.notef(lines[1].line, "read the file as one column; if it has several, give --separator")
	}
}

// findHeader sets the header, the columns and the sample, and returns the offset
// of the first row.
func (l *layout) findHeader(sample block, format Format) (bodyStart int, err error) {
	headerMode := format.Header
	records, comments := splitSample(sample, l.dialect, sampleLines)
	if len(records) == 0 {
		return 0, l.errorf("%w", ErrNoRows)
	}
	search := newHeaderSearch(records, l.dialect, usualWidth(records))
	if search.width > MaxColumns {
		return 0, l.errorf("has more than %s columns, which is the limit", output.Count(MaxColumns))
	}
	at, first := search.find(headerMode)
	if width := search.findHeadedWidth(at, first); width > 0 && headerMode != "no" {
		search = newHeaderSearch(records, l.dialect, width)
		at, first = search.find(headerMode)
	}
	l.width = search.width
	l.sample = records[first:]
	if first > 0 {
		bodyStart = records[first-1].end
	}
	titles, headerEnd := records[:first], 0
	if at >= 0 {
		l.header, titles = trimEmpty(records[at].fields), records[:at]
		headerEnd = records[at].end
		if first > at+1 {
			l.notef(records[at+1].line, "left out %s of units or further names, from %s", output.Plural(first-at-1, "line"), quote(records[at+1].text))
		}
		if headerMode == "" && (typedShare(l.header) == 1 || isNumber(l.header[len(l.header)-1])) {
			l.notef(records[at].line, "took %s for the header; if it is a row, give --header no", quote(records[at].text))
		}
	} else if comment, names := l.commentedHeader(comments, search); names != nil && headerMode != "no" && comment.end > bodyStart {
		l.header, bodyStart = names, comment.end
		headerEnd = comment.end
	}
	l.leading = l.countRecords(sample.text[headerEnd:bodyStart])
	if len(titles) > 0 {
		l.notef(titles[0].line, "left out %s above the table, from %s", output.Plural(len(titles), "line"), quote(titles[0].text))
	}
	width, err := l.resolveWidth(search, at)
	if err != nil {
		return 0, err
	}
	comments = slices.DeleteFunc(comments, func(r record) bool { return r.start < bodyStart })
	l.describeColumns(sample.text, width, comments, format)
	return bodyStart, nil
}

// resolveWidth returns the number of columns, once the header, which is record at or -1, and
// the rows are known.
func (l *layout) resolveWidth(search headerSearch, at int) (width int, err error) {
	for _, r := range l.sample {
		if len(r.fields) == search.width {
			width = max(width, r.width())
		}
	}
	if at >= 0 && len(search.records[at].fields) < width {
		if len(l.header) != width-1 || !l.startsWithRowNames() {
			wider := l.sample[slices.IndexFunc(l.sample, func(r record) bool { return r.width() > len(l.header) })]
			return 0, l.lineErrorf(search.records[at].line, "the header has %s, but line %d has %d fields; check the separator and quotes",
				output.Plural(len(l.header), "name"), wider.line, len(wider.fields))
		}
		l.header = slices.Insert(l.header, 0, "")
	}
	width = max(width, len(l.header))
	if width == 0 || width > MaxColumns {
		return 0, l.errorf("%w", ErrNoRows)
	}
	return width, nil
}

// commentedHeader returns the names in a comment right above the first row, as
// NumPy and gnuplot write them.
func (l *layout) commentedHeader(comments []record, search headerSearch) (record, []string) {
	for _, comment := range comments {
		if len(l.sample) == 0 || comment.end != l.sample[0].start {
			continue
		}
		for _, text := range []string{strings.TrimLeft(comment.text, "#"), comment.text} {
			names, _ := l.split(nil, text+"\n")
			isProse := search.width == 1 && strings.Contains(names[0], " ")
			if fitting, _ := search.fit(record{fields: names}); len(names) == search.width && fitting == 0 && !isBlank(names) && !isProse {
				if names[0] == "" {
					names[0] = "#"
				}
				return comment, trimEmpty(names)
			}
		}
	}
	return record{}, nil
}

// startsWithRowNames reports whether the first column can be the row names that
// R and pandas print without a heading: different texts, or rising integers.
func (l *layout) startsWithRowNames() bool {
	seen, last := make(map[string]bool), -1.0
	for _, r := range l.sample {
		if value, ok := anyNumber(r.fields[0]); ok {
			if value <= last || !isDigits(r.fields[0]) || last < 0 && value > 1 {
				return false
			}
			last = value
		}
		seen[r.fields[0]] = true
	}
	return len(seen) == len(l.sample)
}

// describeColumns profiles the sample, which is in text, without its footer and summary rows.
// hashed holds the records that were set aside because they start with '#'.
func (l *layout) describeColumns(text string, width int, hashed []record, format Format) {
	l.columns = make([]column, width)
	describe := func() {
		for j, name := range columnNames(l.header, width) {
			l.columns[j] = profile(l.sample, j)
			l.columns[j].name, l.columns[j].unnamed = name, j >= len(l.header) || l.header[j] == ""
		}
	}
	describe()
	if hashed = slices.DeleteFunc(hashed, func(r record) bool { return l.isComment(r.fields, r.text) }); len(hashed) > 0 {
		l.sample = slices.Concat(l.sample, hashed)
		slices.SortFunc(l.sample, func(a, b record) int { return a.start - b.start })
		describe()
	}
	count := len(l.sample)
	if count > 0 {
		l.lastSampleLine = l.sample[count-1].line
	}
	if count < 2 {
		return
	}
	l.classifySample(format)
	footer := l.footerStart(text[:l.sample[count-1].end])
	rows := slices.DeleteFunc(slices.Clone(l.sample), func(r record) bool { return r.start >= footer || l.summaryByText[r.text] })
	if len(rows) == 0 {
		rows = l.sample[:1]
	}
	if len(rows) < count {
		l.sample = rows
		describe()
	}
}

func (l *layout) names() []string {
	names := make([]string, len(l.columns))
	for j, c := range l.columns {
		names[j] = c.name
	}
	return names
}

func (l *layout) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", l.in.Name(), fmt.Errorf(format, args...))
}

func (l *layout) lineErrorf(line int, format string, args ...any) error {
	return &input.LineError{Name: l.in.Name(), Line: line, Err: fmt.Errorf(format, args...)}
}

func (l *layout) notef(line int, format string, args ...any) {
	l.notes = append(l.notes, l.lineErrorf(line, format, args...).Error())
}

// cleanText returns a copy of text that is valid UTF-8, with escapes if need be.
func cleanText(text string) string {
	if utf8.ValidString(text) {
		return strings.Clone(text)
	}
	return output.Printable(text)
}
