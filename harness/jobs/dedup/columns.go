package dedup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/table"
)

// tableProfile is what the first rows show of one table.
type tableProfile struct {
	name    string
	records *table.Records // closed
	// top is the text above the first row, and cells the sampled values of each compared column.
	top   string
	cells [][]string
}

func readTableProfile(ctx context.Context, f *file, opts table.Options) (*tableProfile, error) {
	const maxCells, minRows = 2000, 20
	records, err := table.OpenRecords(ctx, f.whole.Path, opts)
	if err != nil {
		return nil, err
	}
	defer records.Close()
	p := &tableProfile{name: input.Name(f.given), records: records, top: records.Top(), cells: make([][]string, len(records.Columns))}
	for range max(minRows, maxCells/len(p.cells)) {
		record, err := records.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		for j, cell := range record.Fields[:min(len(record.Fields), len(p.cells))] {
			p.cells[j] = append(p.cells[j], strings.Clone(cell))
		}
	}
	return p, nil
}

// tableSources cuts the tables into ranges of rows, with their columns in the first
// one's order. It leaves out the empty files. hasNames is false if no file has a header.
func (r *Result) tableSources(ctx context.Context, opts table.Options, hasNames bool) (sources []source, _ error) {
	if opts.Separator == "" && !slices.ContainsFunc(r.files, func(f *file) bool { return f.sample.delimited }) {
		opts.Separator = "none" // spaces part words here, not fields
	}
	var first *tableProfile
	var columns []comparedColumn
	for i, f := range r.files {
		if f.isEmpty() {
			continue
		}
		profile, err := readTableProfile(ctx, f, opts)
		if err != nil {
			return nil, err
		}
		if first == nil {
			first, columns = profile, r.chooseColumns(profile, hasNames && len(opts.Columns) == 0)
		}
		fileSheet, err := profile.alignWith(first, columns, opts)
		if err != nil {
			return nil, err
		}
		if fileSheet.Rewrite != nil {
			f.form = input.Form{} // rewritten rows are not UTF-16
			r.Notes = append(r.Notes, fmt.Sprintf("the rows of %s are printed with the column order and separator of %s", profile.name, first.name))
		}
		for _, note := range profile.records.Notes {
			if !fileSheet.OmitHeader {
				note = strings.Replace(note, "left out", "kept, without comparing,", 1)
			}
			if !strings.Contains(note, "--encoding") {
				r.Notes = append(r.Notes, note)
			}
		}
		ranges, err := table.SplitRecords(ctx, r.on.Runner(), f.whole.Path, opts)
		if err != nil {
			return nil, err
		}
		for _, rows := range ranges {
			sources = append(sources, source{Range: rows, Sheet: fileSheet, File: i})
		}
	}
	return sources, nil
}

// rowNumber matches the names of columns that number the file's rows. Any other
// identifier, a plain "id" too, may be an order's and so part of what the row says.
var rowNumber = regexp.MustCompile(`(?i)^(rec|record|row|line)[ _.-]?(id|no\.?|num|number)$|^(row|index|#|unnamed: 0|序号)$`)

// chooseColumns returns the columns to compare. If checkIDs is set, it leaves out one
// that numbers the rows, and notes the other identifiers.
func (r *Result) chooseColumns(p *tableProfile, checkIDs bool) (columns []comparedColumn) {
	names := p.records.Columns
	for j, name := range names {
		switch {
		case !checkIDs || !slices.Contains(p.records.IDs, j):
		case len(columns) == j && len(names) > 1 && rowNumber.MatchString(name):
			r.Notes = append(r.Notes, fmt.Sprintf("column %q numbers the rows and is not compared; to compare it, name it in --columns", name))
			continue
		default:
			r.Notes = append(r.Notes, fmt.Sprintf("column %q looks like an identifier and is compared; if duplicates can differ in it, leave it out with --columns", name))
		}
		columns = append(columns, comparedColumn{j, inferColumnType(name, p.records.Decimals[j], p.cells[j])})
	}
	return columns
}

// alignWith returns how to read p so that it continues first, whose compared columns are given.
func (p *tableProfile) alignWith(first *tableProfile, columns []comparedColumn, opts table.Options) (*sheet, error) {
	s := &sheet{Options: opts, Columns: slices.Clone(columns), Width: len(p.records.Columns), HeaderLines: strings.Count(p.top, "\n")}
	if p.top != "" && !strings.HasSuffix(p.top, "\n") {
		s.HeaderLines++
	}
	if p == first {
		return s, nil
	}
	compared, sameCompared := matchColumns(first.records.Columns, p.records.Columns)
	if !sameCompared {
		return nil, fmt.Errorf("%s has the columns %s, but the files before it have %s; name the common ones with --columns",
			p.name, strings.Join(p.records.Columns, ", "), strings.Join(first.records.Columns, ", "))
	}
	for i := range s.Columns {
		column := &s.Columns[i]
		column.Index = compared[column.Index]
		column.Type.Decimal = p.records.Decimals[column.Index]
	}
	order, sameColumns := matchColumns(first.records.AllColumns(), p.records.AllColumns())
	if !sameColumns { // with --columns: it follows as a table of its own
		return s, nil
	}
	s.OmitHeader = first.records.HasHeader() && p.records.HasHeader()
	if format := first.records.RowFormat(); !slices.IsSorted(order) || format.Separator != p.records.RowFormat().Separator {
		format.Order, format.Encoding = order, opts.Encoding
		if strings.HasSuffix(first.top, "\r\n") {
			format.LineEnd = "\r\n"
		}
		s.Rewrite = &format
	}
	return s, nil
}

// matchColumns returns the index in names of each expected name, and whether names is a permutation of them.
func matchColumns(expected, names []string) (indices []int, ok bool) {
	unused := make(map[string][]int, len(names))
	for j, name := range names {
		key := strings.ToLower(name)
		unused[key] = append(unused[key], j)
	}
	for _, name := range expected {
		key := strings.ToLower(name)
		if len(unused[key]) == 0 {
			return nil, false
		}
		indices, unused[key] = append(indices, unused[key][0]), unused[key][1:]
	}
	return indices, len(expected) == len(names)
}
