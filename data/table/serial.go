package table

import (
	"math"
	"time"

	"github.com/quarry/quarry/data/output"
)

// A spreadsheet stores a date as a count of days, and exports that count unless the
// cell is formatted as a date. No value tells 45678 from a salary, so the name
// decides, and where it does not the user is told.

// The serial numbers of some New Year's Days.
const serial1930, serial2000, serial2040, serial2060 = 10959, 36526, 51136, 58441

// lastSerial is the end of the year 9999, where spreadsheets stop.
const lastSerial = 2958466

// serialTime returns the time, to a millisecond, that a spreadsheet stores as days.
func serialTime(days float64) time.Time {
	const serial1970, millisInDay = 25569, 24 * 60 * 60 * 1000
	return time.UnixMilli(int64(math.Round((days - serial1970) * millisInDay))).UTC()
}

// holdsSerials reports whether number column j holds a spreadsheet's dates.
func (l *layout) holdsSerials(j int) bool {
	return namesDate(l.columns[j].name) && l.allWithin(j, serial1930, serial2060)
}

// mayHoldSerials reports whether number column j has the values of recent dates, and
// no name or unit that makes them something else.
func (l *layout) mayHoldSerials(j int) bool {
	return l.allWithin(j, serial2000, serial2040) && !nameOf(l.columns[j].name).has(quantityWords+" "+largeWords)
}

func (l *layout) allWithin(j int, least, greatest float64) bool {
	for _, r := range l.sample {
		if value, ok := anyNumber(r.cell(j)); ok && (value < least || value > greatest) {
			return false
		}
	}
	return l.columns[j].kind == kindNumber && l.columns[j].unit == ""
}

// noteSerials tells of the columns that were taken for measurements and may hold dates.
func (l *layout) noteSerials(numeric []int) {
	var names []string
	var line int
	var example string
	for _, j := range numeric {
		if l.mayHoldSerials(j) {
			if names = append(names, quote(l.columns[j].name)); len(names) == 1 {
				line, example = l.firstSerial(j)
			}
		}
	}
	if len(names) > 0 {
		l.notef(line, "took the numbers in %s for measurements; if they are Excel dates (%s), leave them out with --columns", list(names), example)
	}
}

// firstSerial returns the line of column j's first number, and says what date that is.
func (l *layout) firstSerial(j int) (line int, example string) {
	r := l.firstValue(j)
	days, _ := anyNumber(r.cell(j))
	return r.line, output.Printable(r.cell(j)) + " is " + serialTime(days).Format(time.DateOnly)
}
