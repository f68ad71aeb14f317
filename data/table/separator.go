package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// record is one record of the sample.
type record struct {
	fields     []string
	text       string // as in the file, trimmed
	line       int
	start, end int  // in the sample's text
	afterBlank bool // a blank line stands above it
}

func (r record) cell(column int) string {
	if column < len(r.fields) {
		return r.fields[column]
	}
	return ""
}

// width is the number of fields up to the last that is not empty.
func (r record) width() int { return len(trimEmpty(r.fields)) }

func (r record) filled() []string {
	return slices.DeleteFunc(slices.Clone(r.fields), func(field string) bool { return field == "" })
}

// splitSample returns up to limit records that are not blank. Those that seem to
// be comments are returned apart.
func splitSample(sample block, d dialect, limit int) (records, comments []record) {
	lines := strings.Count(sample.text, "\n")
	hashesAreRare := areHashesRare(sample.text)
	afterBlank, width := false, 0
	records = make([]record, 0, min(limit, lines))
	for rest, line := sample.text, sample.line; rest != "" && len(records) < limit; {
		r := record{line: line, start: len(sample.text) - len(rest), afterBlank: afterBlank}
		r.fields, rest = d.split(make([]string, 0, width), rest)
		r.end, width = len(sample.text)-len(rest), len(r.fields)
		line += strings.Count(sample.text[r.start:r.end], "\n")
		r.text = strings.TrimSpace(sample.text[r.start:r.end])
		switch afterBlank = isBlank(r.fields); {
		case afterBlank:
		case r.text[0] == '#' && !isMissing(r.fields[0]) && (hashesAreRare || isProseComment(r.text)):
			comments = append(comments, r)
		default:
			records = append(records, r)
		}
	}
	return records, comments
}

// areHashesRare reports whether most lines after the first that are not blank or prose
// comments do not start with '#'.
func areHashesRare(text string) bool {
	if !strings.Contains(text, "\n#") {
		return true
	}
	_, text, _ = strings.Cut(text, "\n")
	balance := 0
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case line == "" || isProseComment(line):
		case line[0] == '#':
			balance--
		default:
			balance++
		}
	}
	return balance > 0
}

// isProseComment reports whether text starts with one or more '#' and then a space, or is no more than those.
func isProseComment(text string) bool {
	rest := strings.TrimLeft(text, "#")
	return len(rest) < len(text) && (rest == "" || rest[0] == ' ')
}

// namedDialect returns the dialect that [Format.Separator] names.
func namedDialect(name string) (dialect, error) {
	switch strings.ToLower(name) {
	case "tab", `\t`:
		name = "\t"
	case "space":
		name = " "
	case "none":
		return oneColumn, nil
	}
	if len(name) != 1 || name[0] >= utf8.RuneSelf || strings.ContainsAny(name, "\"\r\n0123456789.+-eE") {
		return dialect{}, fmt.Errorf("%q cannot be the separator: give one character such as ; or else tab, space or none", name)
	}
	return dialect{separator: name[0]}, nil
}

// excelSeparator reads the line "sep=;" that may open a file meant for Excel.
func excelSeparator(sample block) (d dialect, length int) {
	line, _, _ := strings.Cut(sample.text, "\n")
	hint := strings.Trim(line, "\"\r")
	if len(hint) > len("sep=") && strings.EqualFold(hint[:4], "sep=") && strings.Trim(hint[4:], hint[4:5]) == "" {
		if d, err := namedDialect(hint[4:5]); err == nil {
			return d, len(line) + 1
		}
	}
	return dialect{}, 0
}

// findDialect returns the dialect under which the sample is most like a table.
func findDialect(sample block) dialect {
	best, bestScore := oneColumn, 0.0
	for _, d := range []dialect{{separator: '\t'}, {separator: ';'}, {separator: ','}, {separator: '|'}, {separator: ' '}, {separator: ' ', wideGaps: true}} {
		if strings.IndexByte(sample.text, d.separator) < 0 && (!d.aligned() || !strings.Contains(sample.text, "\t\t")) {
			continue
		}
		const enough = 100
		records, _ := splitSample(sample, d, enough)
		if score := tableScore(records, d); score > bestScore {
			best, bestScore = d, score
		}
	}
	return best
}

// tableScore rewards records of one width, cells that are numbers or dates, and
// a header. Spaces divide prose too, so they count for less and need numbers.
func tableScore(records []record, d dialect) float64 {
	width := usualWidth(records)
	if width < 2 {
		return 0
	}
	perRecord := 0.5
	if d.aligned() {
		perRecord = 0.25
	}
	regular, typed, headed := 0.0, 0.0, false
	for _, r := range records {
		if len(r.fields) == width {
			share := typedShare(r.fields)
			headed = headed || share == 0 && typed == 0
			regular, typed = regular+perRecord, typed+share
		}
	}
	switch {
	case d.aligned() && typed == 0:
		return 0
	case headed:
		return 1.3 * (regular + typed)
	}
	return regular + typed
}

// typedShare returns the share of numbers and dates among the first values.
func typedShare(fields []string) float64 {
	typed, values := 0, 0
	for _, field := range fields[:min(len(fields), 32)] {
		if k := kindOf(field); k != kindMissing {
			if values++; k.typed() {
				typed++
			}
		}
	}
	return float64(typed) / float64(max(values, 1))
}

// usualWidth returns the commonest number of fields, the greater on a tie. Lone
// texts at either end do not count, and records with numbers count double.
func usualWidth(records []record) int {
	lone := func(r record) bool { return len(r.fields) == 1 && !kindOf(r.fields[0]).typed() }
	for len(records) > 0 && lone(records[0]) {
		records = records[1:]
	}
	for len(records) > 0 && lone(records[len(records)-1]) {
		records = records[:len(records)-1]
	}
	votes, usual := make(map[int]int), 1
	for _, r := range records {
		width := len(r.fields)
		if votes[width]++; slices.ContainsFunc(r.fields, isNumber) {
			votes[width]++
		}
		if votes[width] > votes[usual] || votes[width] == votes[usual] && width > usual {
			usual = width
		}
	}
	return usual
}

// refuseOtherText returns an error if the sample is plainly not a table.
func refuseOtherText(text string) error {
	controls := 0
	start := text[:min(len(text), 4096)]
	for _, b := range []byte(start) {
		if b < '\t' || b > '\r' && b < 0x1a {
			controls++
		}
	}
	opening := strings.ToLower(strings.Join(strings.Fields(start[:min(len(start), 64)]), ""))
	opensWith := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(opening, prefix) })
	}
	switch {
	case 25*controls > len(start) && controls > 2:
		return errors.New("is binary data, not a table")
	case opensWith(`{"`, `[{`, `[[`):
		return errors.New("is JSON, not a table: convert it to CSV")
	case opensWith("<?xml", "<!doctype", "<html", "<table"):
		return errors.New("is HTML or XML, not a table: save it as CSV")
	}
	return nil
}
