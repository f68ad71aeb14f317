package table

import (
	"context"
	"strings"
)

// Record is one record of a table, as text.
type Record struct {
	// Line is the number of its first line in the file.
	Line int
	// Fields holds the chosen columns' cells, unquoted and trimmed, until the
	// next record is read. It is nil for what is not a row: the lines down to the
	// header, which come as one record, a blank line or a repeated header.
	Fields []string
	// Raw is the record as stored, with its line end; see [input.Chunk].
	Raw string
}

// Records reads every record of a table as text. Their Raw, joined, is the input.
type Records struct {
	// Columns names the fields of a row.
	Columns []string
	// IDs lists the fields, from 0, that by their name and the first rows
	// identify a row rather than describe it.
	IDs []int
	// Decimals holds each field's decimal mark, as given or inferred from the first
	// rows, for [ParseNumber].
	Decimals []string
	// Notes is as in [Report].
	Notes []string

	layout        *layout
	chosen        []int // nil for all
	rest          block
	cells, fields []string
}

// OpenRecords opens the table at path, or on standard input for "-". Of the
// options it uses Encoding, Format and Columns, which by default are all. A short
// row is filled with empty fields, and a long one keeps its extra fields unless
// columns are named.
func OpenRecords(ctx context.Context, path string, opts Options) (*Records, error) {
	l, err := open(ctx, path, opts, false)
	if err != nil {
		return nil, err
	}
	r := &Records{layout: l, Notes: l.notes}
	if r.chosen, err = l.finder().findAll(opts.Columns); err != nil {
		l.in.Close()
		return nil, err
	}
	points, commas := l.countMarks()
	describe := func(j int) {
		mark, _ := l.inferMark(l.columns[j], points, commas, opts)
		r.Decimals = append(r.Decimals, decimalName(mark))
		if l.namedAsID(j) && l.allDiffer(j) {
			r.IDs = append(r.IDs, len(r.Columns))
		}
		r.Columns = append(r.Columns, l.columns[j].name)
	}
	for _, j := range r.chosen {
		describe(j)
	}
	for j := 0; r.chosen == nil && j < len(l.columns); j++ {
		describe(j)
	}
	return r, nil
}

// Next returns the next record, or [io.EOF] after the last.
func (r *Records) Next() (Record, error) {
	l := r.layout
	if top := l.top; top.text != "" {
		l.top = block{}
		return Record{Line: top.line, Raw: top.raw}, nil
	}
	if r.rest.text == "" {
		var err error
		if r.rest, err = l.next(nil, l.dialect, noFooter); err != nil {
			return Record{}, err
		}
	}
	var after string
	var this block
	r.cells, after = l.split(r.cells, r.rest.text)
	this, r.rest = r.rest.cut(len(r.rest.text) - len(after))
	out, cells := Record{Line: this.line, Raw: this.raw}, record{fields: r.cells}
	if cells.width() == 0 || l.repeatsHeader(r.cells) || strings.HasPrefix(this.text, "```") {
		return out, nil
	}
	if r.chosen == nil && len(r.cells) >= len(l.columns) {
		out.Fields = r.cells[:max(len(l.columns), cells.width())]
		return out, nil
	}
	r.fields = r.fields[:0]
	for _, j := range r.chosen {
		r.fields = append(r.fields, cells.cell(j))
	}
	for j := 0; r.chosen == nil && j < len(l.columns); j++ {
		r.fields = append(r.fields, cells.cell(j))
	}
	out.Fields = r.fields
	return out, nil
}

func noFooter(text string) int { return len(text) }

// Close releases the input.
func (r *Records) Close() error { return r.layout.in.Close() }
