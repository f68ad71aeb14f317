// Package table reads tables as people save them: with any usual separator,
// decimal mark and encoding, with or without a header, under a title and above
// a total.
//
// It learns the layout from the first thousand lines. One parser then serves
// three uses: [Read] loads the number columns as a matrix, [Scan] gives them a
// row at a time from a file or an endless pipe, and [OpenRecords] gives each
// record as text with its stored bytes. On a cluster, [Keep] and [SplitRecords]
// give each worker a range of the file.
//
// Nothing is dropped or guessed in silence. What was left out is listed in the
// [Report], and what is ambiguous is an error that names the line and the cure.
package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quarry/quarry/data/output"
)

// MaxColumns is the largest number of columns that a table may have.
const MaxColumns = 100_000

// LastColumn stands for the table's last column in [Options.Label].
const LastColumn = "\x00last"

// Options says what to read. The zero value takes every column of measurements.
//
// A column is named by its header, in any letter case and spacing, or by its
// number from 1.
type Options struct {
	// Encoding is the file's encoding; "" means UTF-8.
	Encoding string
	// Columns lists the columns to use, and may hold ranges such as "2-5".
	Columns []string
	// Label names a column to read as text, or is [LastColumn].
	Label string
	// Time names a column to read as dates, times or Unix timestamps.
	Time string
	// Match, in place of Columns and Label, asks for the columns of an earlier
	// table. Its label column is read if the file has it.
	Match *Schema
	// Workers is the number of goroutines that [Read] uses; 0 means GOMAXPROCS.
	Workers int
	// RangeBytes is about how much of the file a task of [Keep] or a [Range]
	// reads; 0 means 16 MiB. It never changes the result.
	RangeBytes int64

	Format
}

// Format settles what a file leaves open. A field left empty is learnt from it.
type Format struct {
	// Separator is one ASCII character, "tab", "space" or "none".
	Separator string
	// Decimal is "point" or "comma".
	Decimal string
	// Header is "yes" or "no".
	Header string
	// Dates is "day-first" or "month-first" or, for a time column of numbers, "unix" or "excel".
	Dates string
}

func (f Format) check() error {
	for _, field := range [][]string{
		{f.Decimal, "point", "comma"}, {f.Header, "yes", "no"}, {f.Dates, "day-first", "month-first", "unix", "excel"},
	} {
		if field[0] != "" && !slices.Contains(field[1:], field[0]) {
			return fmt.Errorf("%q is neither %s", field[0], strings.Join(field[1:], " nor "))
		}
	}
	return nil
}

// Schema identifies the columns that were used, so that another file's can be
// matched to them. Model files store it.
type Schema struct {
	// Columns holds the names of the matrix's columns. Without a header they
	// are "column 1" and so on.
	Columns []string `json:"columns"`
	// Positions holds their numbers, from 1, among the file's Width columns.
	Positions []int `json:"positions,omitempty" cbor:"Positions"`
	Width     int   `json:"width,omitempty" cbor:"Width"`
	// Headerless is set if the names are not the file's own.
	Headerless bool `json:"headerless,omitempty" cbor:"Headerless"`
	// DecimalComma settles what the other file leaves open.
	DecimalComma bool `json:"decimal_comma,omitempty" cbor:"DecimalComma"`
	// Units holds the currency or percent sign of each column that has one. It is nil if
	// they are not known.
	Units map[string]string `json:"units,omitzero" cbor:"Units"`
	// Label is the name of the label column, or "", and LabelPosition its number.
	Label         string `json:"label,omitempty" cbor:"Label"`
	LabelPosition int    `json:"label_position,omitempty" cbor:"LabelPosition"`
	// Classes lists the labels, such as "NA", that are classes here and mean no label elsewhere.
	Classes []string `json:"classes,omitempty" cbor:"Classes"`
}

// Report says what was read and what was not.
type Report struct {
	Schema
	// Unused lists the other columns.
	Unused []Unused
	// Notes tells, a sentence each with the file's name, of lines and rows that
	// were left out and of readings that were assumed. Show them to the user.
	Notes []string
	// NonRows counts the records below the header that are not rows of data: units, blank
	// lines, rules, comments, repeated headers, totals and remarks. Blank lines at the end
	// of the file are not records.
	NonRows int
}

// Unused is a column that was left out.
type Unused struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Describe returns a line that lists the columns used and, if there are others,
// a line that says why they were not. It is safe for a terminal.
func (r Report) Describe() string {
	used := slices.Clone(r.Columns)
	for i := 0; r.Headerless && i < len(used); i++ {
		used[i] = strings.TrimPrefix(used[i], "column ")
	}
	text := "Columns used: " + list(used) + "\n"
	var unused []string
	for _, column := range r.Unused {
		unused = append(unused, fmt.Sprintf("%s (%s)", column.Name, column.Reason))
	}
	if len(unused) > 0 {
		text += "Not used:     " + list(unused) + "\n"
	}
	return text
}

// list joins names for a message, and counts those past the first thirty.
func list(names []string) string {
	const most = 30
	text := output.Printable(strings.Join(names[:min(most, len(names))], ", "))
	if len(names) > most {
		text += fmt.Sprintf(" and %s more", output.Count(len(names)-most))
	}
	return text
}

// quote returns a cell or a line as a message shows it.
func quote(text string) string {
	const longest = 50
	return `"` + output.Shorten(output.Printable(text[:min(len(text), 8*longest)]), longest) + `"`
}

// lineCounter counts events of one kind and keeps the first. It can be serialised.
type lineCounter struct {
	Count, Line int
	Text        string
}

func (t *lineCounter) add(line int, text string) {
	if t.Count++; t.Count == 1 {
		t.Line, t.Text = line, strings.Clone(text)
	}
}

// before reports whether t has an event that comes before any of other's.
func (t *lineCounter) before(other lineCounter) bool {
	return t.Count > 0 && (other.Count == 0 || t.Line < other.Line)
}

func (t *lineCounter) merge(other lineCounter) {
	if other.before(*t) {
		t.Line, t.Text = other.Line, other.Text
	}
	t.Count += other.Count
}
