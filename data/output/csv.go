package output

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

// CSV writes records whose cells a spreadsheet will not run as formulas.
type CSV struct {
	w     *csv.Writer
	cells []string
}

// NewCSV returns a writer to w. Call [CSV.Flush] at the end.
func NewCSV(w io.Writer) *CSV { return &CSV{w: csv.NewWriter(w)} }

// Write writes one record, each cell through [Cell]. An error is kept for Flush.
func (c *CSV) Write(cells ...string) {
	c.cells = c.cells[:0]
	for _, text := range cells {
		c.cells = append(c.cells, Cell(text))
	}
	_ = c.w.Write(c.cells) // The writer's buffer keeps its first error.
}

// Flush writes what is buffered and returns the first error of any write.
func (c *CSV) Flush() error {
	c.w.Flush()
	return c.w.Error()
}

// Cell returns text with an apostrophe in front if a spreadsheet would take it
// for a formula. Numbers such as -1, and a lone sign, are left alone.
func Cell(text string) string {
	rest := strings.TrimLeft(text, " \t\r\n")
	if len(rest) < 2 || !strings.ContainsAny(rest[:1], "=+-@") {
		return text
	}
	if _, err := strconv.ParseFloat(rest, 64); err == nil && strings.Trim(rest, "+-.0123456789eE") == "" {
		return text
	}
	return "'" + text
}

// Labels is the content of a label file: a CSV with the one column "label" and
// one row for each input row.
type Labels struct {
	// Values holds the label of each row that was used.
	Values []int
	// Names, if set, gives the text to write for each value.
	Names []string
	// Skipped lists, in rising order and from 0, the input rows that were not
	// used. Their label is written as NA or, if that is one of Names, as an empty field.
	Skipped []int
	// Kept, if set, stands for all of the above on a cluster. Only [Labels.Save] can write it.
	Kept *KeptLabels
}

// Write writes the file's content to w; pass it to the package's [Write].
func (l Labels) Write(w io.Writer) error {
	if l.Kept != nil {
		return errors.New("the labels are on a cluster: write them with Save")
	}
	return l.writeAfter(w, labelHeader)
}

const labelHeader = "label\n"

func (l Labels) writeAfter(w io.Writer, header string) error {
	names := make([]string, len(l.Names))
	for i, name := range l.Names {
		if names[i] = Cell(name); name == "" || strings.ContainsAny(name, ",\"\r\n") {
			names[i] = `"` + strings.ReplaceAll(names[i], `"`, `""`) + `"`
		}
	}
	missingLabel := "NA"
	if slices.Contains(l.Names, missingLabel) {
		missingLabel = `""` // Quoted, since CSV readers skip blank lines.
	}
	const batch = 64 << 10
	buf := append(make([]byte, 0, 2*batch), header...)
	values, skipped := l.Values, l.Skipped
	for row := range len(values) + len(skipped) {
		switch {
		case len(skipped) > 0 && skipped[0] == row:
			buf, skipped = append(buf, missingLabel...), skipped[1:]
		case l.Names != nil:
			buf, values = append(buf, names[values[0]]...), values[1:]
		default:
			buf, values = strconv.AppendInt(buf, int64(values[0]), 10), values[1:]
		}
		if buf = append(buf, '\n'); len(buf) >= batch {
			if _, err := w.Write(buf); err != nil {
				return err
			}
			buf = buf[:0]
		}
	}
	_, err := w.Write(buf)
	return err
}
