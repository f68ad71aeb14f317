package table

import (
	"strings"

	"github.com/quarry/quarry/data/input"
)

// RowFormat says how [Records.FormatRow] writes a row. It can be serialised.
type RowFormat struct {
	// Order lists the file's columns, from 0, in the order in which they are written.
	Order []int
	// Separator and LineEnd are as stored in a file.
	Separator, LineEnd string
	// Encoding is as in [Options].
	Encoding string
}

// Top returns the stored text above the first row: the titles and the header. Call it before [Records.Next].
func (r *Records) Top() string { return strings.Clone(r.layout.top.raw) }

// HasHeader reports whether the columns' names are the file's own.
func (r *Records) HasHeader() bool { return r.layout.header != nil }

// AllColumns returns the names of all the file's columns, whichever were chosen.
func (r *Records) AllColumns() []string { return r.layout.names() }

// RowFormat returns the table's own separator, with a newline as the line end.
func (r *Records) RowFormat() RowFormat {
	format := RowFormat{Separator: string(rune(r.layout.separator)), LineEnd: "\n"}
	if r.layout.wideGaps {
		format.Separator = "  "
	}
	return format
}

// FormatRow returns all the cells of the row that [Records.Next] last returned, as
// one record in format. A long row's extra cells stay at its end.
func (r *Records) FormatRow(format RowFormat) (string, error) {
	row := record{fields: r.cells}
	cells := make([]string, max(len(format.Order), row.width()))
	for i := range cells {
		if cells[i] = row.cell(i); i < len(format.Order) {
			cells[i] = row.cell(format.Order[i])
		}
		isAlignedGap := cells[i] == "" && format.Separator[0] == ' '
		if isAlignedGap || strings.ContainsAny(cells[i], "\"\r\n"+format.Separator) {
			cells[i] = `"` + strings.ReplaceAll(cells[i], `"`, `""`) + `"`
		}
	}
	return input.Encode(strings.Join(cells, format.Separator)+format.LineEnd, format.Encoding)
}
