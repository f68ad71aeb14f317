package output

import (
	"strings"

	"github.com/rivo/uniseg"
)

// Table lays out text in aligned columns for a terminal. Cells go through
// [Printable], and wide characters count double. A column is set to the right if
// all its cells below the header look like numbers.
type Table struct{ rows [][]string }

// NewTable returns a table with the given header, or with none.
func NewTable(header ...string) *Table {
	t := &Table{}
	t.Add(header...)
	return t
}

// Add appends a row.
func (t *Table) Add(cells ...string) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = Printable(cell)
	}
	t.rows = append(t.rows, row)
}

// String returns the table's lines, each ending in a newline.
func (t *Table) String() string {
	var widths []int
	var left []bool
	for r, row := range t.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths, left = append(widths, 0), append(left, false)
			}
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
			left[i] = left[i] || r > 0 && !looksNumeric(cell)
		}
	}
	var out strings.Builder
	for _, row := range t.rows {
		if len(row) == 0 {
			continue
		}
		padded := make([]string, len(row))
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell))
			if padded[i] = padding + cell; left[i] {
				padded[i] = cell + padding
			}
		}
		out.WriteString(strings.TrimRight(strings.Join(padded, "  "), " ") + "\n")
	}
	return out.String()
}

// looksNumeric accepts a number with a short unit, such as "-1,200.5 MB", and
// an empty cell or a dash.
func looksNumeric(cell string) bool {
	unit := strings.TrimLeft(cell, "+-<0123456789.,e")
	number := cell[:len(cell)-len(unit)]
	return cell == "" || cell == "-" ||
		strings.ContainsAny(number, "0123456789") && strings.Count(number, ".") <= 1 && len(unit) <= len(" MiB")
}
