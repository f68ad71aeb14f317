// Package results holds the tables that experiments return, and stores them.
//
// A [Table] has typed columns with units, the chart that draws it and its
// [Provenance]. On disk it is a plain CSV file, NAME.csv, with everything else
// in NAME.json beside it. Numbers keep their full precision and text comes back
// byte for byte. [Table.DataFrame] hands a table to gota.
package results

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/quarry/quarry/harness/chart"
)

// Kind is the type of a column's values.
type Kind string

// The kinds of column.
const (
	KindText  Kind = "text"
	KindInt   Kind = "int"
	KindFloat Kind = "float"
)

// Column describes one column of a table.
type Column struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Unit is empty for text, counts and ratios.
	Unit string `json:"unit,omitempty"`
}

// Text returns a column of strings.
func Text(name string) Column { return Column{name, KindText, ""} }

// Int returns a column of integers.
func Int(name, unit string) Column { return Column{name, KindInt, unit} }

// Float returns a column of float64 values.
func Float(name, unit string) Column { return Column{name, KindFloat, unit} }

// Basis returns the column that says whether a row is [Measured], [Simulated]
// or [Published]. Every table of times has it, and charts draw each differently.
func Basis() Column { return Text(chart.BasisColumn) }

// The values of the [Basis] column.
const (
	Measured  = chart.Measured
	Simulated = chart.Simulated
	Published = chart.Published
)

// Table is a small, finished table. Naming a column that it lacks, or adding a
// value of the wrong kind, is a programmer's mistake and panics.
type Table struct {
	// Name is the stem of the table's files, such as "fig3" or "silhouette-by-k".
	Name  string `json:"name"`
	Title string `json:"title"`
	// Note says how to read the table.
	Note    string   `json:"note,omitempty"`
	Columns []Column `json:"columns"`
	// Chart draws the table, or is nil. See [Table.Draw].
	Chart      *chart.Chart `json:"chart,omitempty"`
	Provenance Provenance   `json:"provenance"`
	// Sensitivity repeats a simulated table's rows under other assumptions, which
	// its first columns give. It is stored as NAME.sensitivity.csv.
	Sensitivity *Table `json:"-"`

	rows [][]any // string, int64, float64, or nil for a missing number
}

// New returns a table with no rows.
func New(name, title string, columns ...Column) *Table {
	return &Table{Name: name, Title: title, Columns: columns}
}

// Add appends a row with one value for each column. A number may be of any
// integer or float type, or a time.Duration, which becomes seconds; nil and NaN
// mean that it is missing. Text may be anything that fmt prints.
func (t *Table) Add(values ...any) {
	if len(values) != len(t.Columns) {
		panic(fmt.Sprintf("results: table %s has %d columns, but the row has %d values", t.Name, len(t.Columns), len(values)))
	}
	row := make([]any, len(values))
	for i, value := range values {
		row[i] = t.cell(i, value)
	}
	t.rows = append(t.rows, row)
}

// cell converts a value to the type of its column.
func (t *Table) cell(column int, value any) any {
	kind := t.Columns[column].Kind
	if duration, ok := value.(time.Duration); ok && kind != KindText {
		value = duration.Seconds()
	}
	switch v := reflect.ValueOf(value); {
	case kind == KindText && value == nil:
		return ""
	case kind == KindText:
		return fmt.Sprint(value)
	case value == nil || v.CanFloat() && math.IsNaN(v.Float()):
		return nil
	case kind == KindFloat && (v.CanFloat() || v.CanInt() || v.CanUint()):
		return v.Convert(reflect.TypeFor[float64]()).Interface()
	case v.CanInt() || v.CanUint() && v.Uint() <= math.MaxInt64 || v.CanFloat() && v.Float() == float64(int64(v.Float())):
		return v.Convert(reflect.TypeFor[int64]()).Interface()
	}
	panic(fmt.Sprintf("results: %v (%[1]T) does not fit the %s column %q of table %s", value, kind, t.Columns[column].Name, t.Name))
}

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.rows) }

// Row returns row i's values: string, int64, float64, or nil for a missing number.
func (t *Table) Row(i int) []any { return slices.Clone(t.rows[i]) }

// Has reports whether the table has the column.
func (t *Table) Has(column string) bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Name == column })
}

func (t *Table) index(column string) int {
	i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == column })
	if i < 0 {
		panic(fmt.Sprintf("results: table %s has no column %q", t.Name, column))
	}
	return i
}

// Floats returns a column of numbers, with NaN for those that are missing.
func (t *Table) Floats(column string) []float64 {
	j := t.index(column)
	values := make([]float64, len(t.rows))
	for i, row := range t.rows {
		switch v := row[j].(type) {
		case int64:
			values[i] = float64(v)
		case float64:
			values[i] = v
		case nil:
			values[i] = math.NaN()
		default:
			panic(fmt.Sprintf("results: column %q of table %s holds text", column, t.Name))
		}
	}
	return values
}

// Texts returns any column as text, numbers in full.
func (t *Table) Texts(column string) []string {
	j := t.index(column)
	values := make([]string, len(t.rows))
	for i, row := range t.rows {
		values[i] = exact(row[j])
	}
	return values
}

// exact writes a cell with the fewest digits that read back as the same value.
func exact(cell any) string {
	switch v := cell.(type) {
	case nil:
		return ""
	case float64:
		if size := math.Abs(v); size >= 1e-5 && size < 1e15 {
			return strconv.FormatFloat(v, 'f', -1, 64)
		}
	}
	return fmt.Sprint(cell)
}

// Filter returns a copy of the table with the rows for which keep is true.
func (t *Table) Filter(keep func(row int) bool) *Table {
	kept := *t
	kept.rows = nil
	for i, row := range t.rows {
		if keep(i) {
			kept.rows = append(kept.rows, row)
		}
	}
	return &kept
}

// Where returns a copy of the table with the rows that have value in column.
func (t *Table) Where(column string, value any) *Table {
	j := t.index(column)
	want := t.cell(j, value)
	return t.Filter(func(row int) bool { return t.rows[row][j] == want })
}

// Select returns a copy of the table with only these columns, and no chart.
func (t *Table) Select(columns ...string) *Table {
	narrow := *t
	narrow.Columns, narrow.Chart, narrow.Sensitivity = nil, nil, nil
	narrow.rows = make([][]any, len(t.rows))
	for _, name := range columns {
		j := t.index(name)
		narrow.Columns = append(narrow.Columns, t.Columns[j])
		for i, row := range t.rows {
			narrow.rows[i] = append(narrow.rows[i], row[j])
		}
	}
	return &narrow
}

// Set is the tables of a run or a folder.
type Set []*Table

// Get returns the table of that name, or nil.
func (s Set) Get(name string) *Table {
	if i := slices.IndexFunc(s, func(t *Table) bool { return t.Name == name }); i >= 0 {
		return s[i]
	}
	return nil
}
