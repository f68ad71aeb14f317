package table

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

var (
	datePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}([^\d.-]|$)|\d{1,2}:\d\d|` +
			`([a-z]{3,9},? )?(\d{1,2}[-/ ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[-/ ]+\d)`)
	})
	// yearLast matches the dates whose first number may be the day or the month.
	yearLast = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d{1,2})([-/.])(\d{1,2})[-/.]\d\d`) })
)

func looksLikeDate(cell string) bool {
	return len(cell) >= len("1:00") && len(cell) <= 48 && strings.ContainsAny(cell, "0123456789") &&
		(!isASCII(cell) || strings.ContainsAny(cell, "-/.: ")) && datePattern().MatchString(cell)
}

// clock reads the cells of a time column. A time with no zone is UTC.
type clock struct {
	layouts []string
	last    int  // the layout that worked last
	serial  bool // a number counts a spreadsheet's days
}

// newClock returns a clock for column j. order is [Format.Dates].
func (l *layout) newClock(j int, order string) (clock, error) {
	serial := order == "excel"
	if !serial && order != "unix" && (l.holdsSerials(j) || l.mayHoldSerials(j)) {
		line, example := l.firstSerial(j)
		if serial = l.holdsSerials(j); !serial {
			return clock{}, l.lineErrorf(line, "column %s may count seconds or be Excel dates (%s): say which with --dates unix or --dates excel",
				quote(l.columns[j].name), example)
		}
		l.notef(line, "read column %s as Excel dates (%s); if it counts seconds, give --dates unix", quote(l.columns[j].name), example)
	}
	var open *record
	for i := 0; i < len(l.sample) && order == ""; i++ {
		if parts := yearLast().FindStringSubmatch(l.sample[i].cell(j)); parts != nil {
			first, _ := strconv.Atoi(parts[1])
			second, _ := strconv.Atoi(parts[3])
			switch {
			case second > 12:
				order = "month-first"
			case first > 12 || parts[2] == ".":
				order = "day-first"
			case open == nil || first != second:
				open = &l.sample[i]
			}
		}
	}
	if order == "" && open != nil {
		return clock{}, l.lineErrorf(open.line, "%s may have the day or the month first: say which with --dates day-first or --dates month-first", quote(open.cell(j)))
	}
	return clock{layouts: timeLayouts(order), serial: serial}, nil
}

func timeLayouts(order string) []string {
	dates := []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2006年1月2日", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06",
		"2/Jan/2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Mon, 2 Jan 2006",
	}
	if start := map[string]string{"day-first": "2/1/", "month-first": "1/2/"}[order]; start != "" {
		for _, mark := range []string{"/", ".", "-"} {
			date := strings.ReplaceAll(start, "/", mark)
			dates = append(dates, date+"2006", date+"06")
		}
	}
	layouts := []string{time.RFC3339, time.DateTime, time.ANSIC, time.TimeOnly, "15:04", "20060102T150405Z0700"}
	for _, date := range dates {
		layouts = append(layouts, date)
		for _, hour := range []string{" 15:04:05", "T15:04:05", " 15:04", "T15:04", " 3:04:05 PM", " 3:04 PM", ", 15:04:05", ":15:04:05"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT"} {
				layouts = append(layouts, date+hour+zone)
			}
		}
	}
	return layouts
}

var errNotTime = errors.New("which is not a date, a time or a Unix timestamp")

func (c *clock) parse(cell string) (time.Time, error) {
	if t, err := time.Parse(c.layouts[c.last], cell); err == nil {
		return t.UTC(), nil
	}
	switch value, ok := anyNumber(cell); {
	case ok && c.serial && value >= 0 && value <= lastSerial:
		return serialTime(value), nil
	case ok && !c.serial && math.Abs(value) < math.MaxInt64:
		return unixTime(cell, value), nil
	}
	var t time.Time
	found := slices.IndexFunc(c.layouts, func(layout string) bool {
		var err error
		t, err = time.Parse(layout, cell)
		return err == nil
	})
	if found < 0 {
		return time.Time{}, errNotTime
	}
	c.last = found
	return t.UTC(), nil
}

// unixTime reads a number of seconds since 1970. One too large for that, past
// the year 5000, counts milliseconds, microseconds or nanoseconds.
func unixTime(cell string, value float64) time.Time {
	perSecond := int64(1)
	for math.Abs(value)/float64(perSecond) >= 1e11 {
		perSecond *= 1000
	}
	whole, fraction := math.Modf(value)
	ticks, err := strconv.ParseInt(cell, 10, 64)
	if err != nil {
		ticks = int64(whole)
	}
	tick := int64(time.Second) / perSecond
	microseconds := int64(math.Round(fraction * float64(tick) / 1000))
	return time.Unix(ticks/perSecond, ticks%perSecond*tick+microseconds*1000).UTC()
}
