package table

import (
	"math"
	"slices"
	"strings"

	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/data/output"
)

// A footer is at most this many lines that are not blank, in this many bytes.
const (
	maxFooterLines = 20
	maxFooterBytes = 4 << 20
)

// footerStart returns the offset of the lines of text that are the footer or, if
// the file goes on, that may yet be part of it. Blank lines at the end are among them.
func (l *layout) footerStart(text string) int {
	var fields []string
	start := len(text)
	for lines := 0; start > 0 && lines < maxFooterLines && len(text)-start < maxFooterBytes; {
		from := strings.LastIndexByte(text[:start-1], '\n') + 1
		line := text[from:start]
		if isPlainNumber(line[:l.fieldEnd(line, 0)]) { // a row, which may be long to split
			break
		}
		fields, _ = l.split(fields, line)
		if !isBlank(fields) && !l.isComment(fields, line) {
			if strings.Count(line, `"`)%2 == 1 || !l.summaryByText[strings.TrimSpace(line)] && !l.isFooter(fields) {
				break
			}
			lines++
		}
		start = from
	}
	return start
}

// isFooter reports whether a record, if no row follows it, is a remark, or a summary
// that does not have the form of a row.
func (l *layout) isFooter(fields []string) bool {
	if name, _ := l.findSummaryName(fields); name.stat != statNone {
		if wellFormed := l.isWellFormed(fields); wellFormed || name.exact {
			return !wellFormed
		}
	}
	first := fields[0]
	if kindOf(first) != kindText {
		return false
	}
	labelled := strings.Contains(first, ":") || first[0] == '(' || first[0] == '*'
	if len(l.columns) == 1 {
		return labelled
	}
	if slices.ContainsFunc(fields[1:], isNumber) {
		return strings.HasSuffix(first, ":") && !strings.HasSuffix(l.sample[0].fields[0], ":")
	}
	misplaced := l.columns[0].kind.typed()
	if len(fields) < len(l.columns) || l.aligned() {
		return misplaced || labelled || l.aligned() || strings.Contains(first, " ")
	}
	return len(trimEmpty(fields)) == 1 && (misplaced || labelled) || misplaced && strings.Contains(first, " ")
}

// isWellFormed reports whether a record has the form of a row: no extra field, and no
// absent field or text in a column of numbers or dates.
func (l *layout) isWellFormed(fields []string) bool {
	for j, c := range l.columns {
		if c.kind.typed() && (j >= len(fields) || kindOf(fields[j]) == kindText) {
			return false
		}
	}
	return len(trimEmpty(fields)) <= len(l.columns)
}

// addsUp allows for values that were rounded for show.
func addsUp(sum, total float64) bool { return math.Abs(sum-total) <= 1e-4*math.Abs(total) }

// isComment reports whether a record starts with '#' and is not a row. A well-formed
// record, such as one that starts with "#1" or "#ff0000", is a row unless a space follows the '#'.
func (l *layout) isComment(fields []string, text string) bool {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "#") || isMissing(fields[0]) {
		return false
	}
	return isProseComment(text) || !l.isWellFormed(fields) || len(fields) < len(l.columns) && !slices.ContainsFunc(fields, isNumber)
}

// repeatsHeader reports whether a record is the header again, as in joined files.
func (l *layout) repeatsHeader(fields []string) bool {
	return l.header != nil && slices.EqualFunc(trimEmpty(fields), l.header, func(cell, name string) bool {
		return strings.EqualFold(strings.Trim(cell, "\ufeff\""), name)
	})
}

// countFooter returns the number of the footer's records, once the source has ended.
// Blank lines at the end of the file do not count.
func (l *layout) countFooter() int {
	padding := " \t\r\n\x1a"
	if l.separator == '\t' {
		padding = " \r\n\x1a"
	}
	text := strings.TrimRight(l.held.text, padding)
	if text == "" {
		return 0
	}
	return l.countRecords(text + "\n")
}

// noteFooter tells of the footer, once the source has ended.
func (l *layout) noteFooter() {
	var remarks lineCounter
	line := l.held.line
	for text := range strings.Lines(l.held.text) {
		if fields, _ := l.split(nil, text); !isBlank(fields) {
			remarks.add(line, strings.TrimSpace(text))
		}
		line++
	}
	if remarks.Count > 0 {
		l.notef(remarks.Line, "left out %s below the table, from %s", output.Plural(remarks.Count, "line"), quote(remarks.Text))
	}
	l.held = block{}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}

// endsInTotal reports whether the last row of x is the total of the others.
func endsInTotal(x rows.Block) bool {
	n := x.Len() - 1
	return isTotal(x.Row(n), n, func(j int, limit float64) (sum, largest float64) {
		for i := 0; i < n && largest < limit; i++ {
			value := x.Data[i*x.Cols+j]
			sum, largest = sum+value, max(largest, math.Abs(value))
		}
		return sum, largest
	})
}

// isTotal reports whether a row is the sum of the n above it in every column, and
// there is too much data for that to be chance. above gives a column's sum and its
// largest magnitude, and may stop at one of limit or more.
func isTotal(row []float64, n int, above func(j int, limit float64) (sum, largest float64)) bool {
	if n < 4 || len(row) == 1 && n < 20 {
		return false
	}
	for j, total := range row {
		if sum, largest := above(j, math.Abs(total)); largest >= math.Abs(total) || !addsUp(sum, total) {
			return false
		}
	}
	return true
}

func (l *layout) noteTotal() {
	l.notes = append(l.notes, l.in.Name()+": left out the last row, which is the sum of the others")
}
