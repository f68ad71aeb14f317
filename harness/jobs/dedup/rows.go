package dedup

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/table"
)

// sheet says how to read a file as records.
type sheet struct {
	Layout  layout
	Options table.Options
	// Columns lists the compared fields, in the first file's order.
	Columns []comparedColumn
	// Width is the number of fields that have a name. A longer row's other fields are compared too.
	Width int
	// Rewrite is set if the rows are printed in another file's format.
	Rewrite *table.RowFormat
	// OmitHeader says that an earlier file's header stands for this file's.
	OmitHeader bool
	// HeaderLines is the number of lines above the first row.
	HeaderLines int
}

type comparedColumn struct {
	Index int // in [table.Record.Fields]
	Type  columnType
}

// eachRecord calls visit with every record. If rewrite is set, a row's Raw is in the output's format.
func (s source) eachRecord(ctx context.Context, rewrite bool, visit func(table.Record) error) error {
	if s.Sheet.Layout != tableLayout {
		return s.eachBlock(ctx, visit)
	}
	records, err := s.Range.OpenRecords(ctx, s.Sheet.Options)
	if err != nil {
		return err
	}
	defer records.Close()
	for {
		record, err := records.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if rewrite && record.Fields != nil {
			if record.Raw, err = records.FormatRow(*s.Sheet.Rewrite); err != nil {
				return &input.LineError{Name: s.Range.Path, Line: record.Line, Err: err}
			}
		}
		if err := visit(record); err != nil {
			return err
		}
	}
}

// eachRow calls visit with every row as it is compared.
func (s source) eachRow(ctx context.Context, visit func([]byte)) error {
	var row []byte
	return s.eachRecord(ctx, false, func(record table.Record) error {
		if record.Fields != nil {
			row = s.Sheet.appendCompared(row[:0], record)
			visit(row)
		}
		return nil
	})
}

func (s source) eachRecordEntry(ctx context.Context, visit func(entry) error) error {
	var raw []byte
	return s.eachRecord(ctx, s.Sheet.Rewrite != nil, func(record table.Record) error {
		raw = append(raw[:0], record.Raw...)
		e := entry{raw: raw, line: record.Line, compared: record.Fields != nil}
		e.decodes = s.Sheet.Options.Encoding == "" && utf8.Valid(raw) ||
			!slices.ContainsFunc(record.Fields, func(field string) bool { return !utf8.ValidString(field) })
		e.belowHeader = record.Line > s.Sheet.HeaderLines
		e.omitted = !e.compared && s.Sheet.OmitHeader
		return visit(e)
	})
}

// fieldSeparator is what [dedup.Record] puts between fields.
var fieldSeparator = dedup.Record("", "")

func (s *sheet) appendCompared(row []byte, record table.Record) []byte {
	if s.Layout != tableLayout {
		return append(row, record.Fields[0]...)
	}
	hasValue := false
	for i := range s.Columns {
		if i > 0 {
			row = append(row, fieldSeparator...)
		}
		cell := record.Fields[s.Columns[i].Index]
		row = s.Columns[i].Type.appendCell(row, cell)
		hasValue = hasValue || !isMissing(cell)
	}
	for _, cell := range record.Fields[s.Width:] {
		row, hasValue = append(append(row, fieldSeparator...), cell...), true
	}
	if !hasValue {
		// Rows are not alike for having nothing to compare. A mark that does not decode leaves only exact copies to match.
		return append(append(row[:0], 0xff), strings.TrimRight(record.Raw, "\r\n")...)
	}
	return row
}
