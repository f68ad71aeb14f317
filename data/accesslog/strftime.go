package accesslog

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// timePart is the component of a time that one strftime conversion writes.
type timePart uint8

const (
	partNone timePart = iota
	partIgnored
	partEpoch
	partYear
	partShortYear
	partMonth
	partMonthName
	partDay
	partYearDay
	partHour
	partHour12
	partMeridiem
	partMinute
	partSecond
	partFraction
	partOffset
	partZoneName
	partCount
)

// conversion describes a value of at most width bytes, each of which passes accepts.
// Its end is thus known without a delimiter.
type conversion struct {
	part    timePart
	width   int
	accepts func(byte) bool
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' <= 'z'-'a' }

// countLeading returns how many of text's first limit bytes pass accepts in a row.
func countLeading(text string, limit int, accepts func(byte) bool) (n int) {
	for n < min(limit, len(text)) && accepts(text[n]) {
		n++
	}
	return n
}

// measure returns the length of the value at text's start.
func (c conversion) measure(text string) int {
	switch {
	case strings.HasPrefix(text, " "): // the padding of %e, %k and %l
		return 1 + countLeading(text[1:], c.width-1, c.accepts)
	case c.part >= partOffset && text != "" && (text[0] == '+' || text[0] == '-'): // %Z is numeric in many zones
		return 1 + countLeading(text[1:], len("0700"), isDigit)
	}
	return countLeading(text, c.width, c.accepts)
}

var (
	conversions = map[string]conversion{
		"s": {partEpoch, 10, isDigit}, "Y": {partYear, 4, isDigit}, "y": {partShortYear, 2, isDigit},
		"m": {partMonth, 2, isDigit}, "b": {partMonthName, 3, isLetter}, "B": {partMonthName, 9, isLetter},
		"d": {partDay, 2, isDigit}, "j": {partYearDay, 3, isDigit},
		"H": {partHour, 2, isDigit}, "I": {partHour12, 2, isDigit}, "p": {partMeridiem, 2, isLetter},
		"M": {partMinute, 2, isDigit}, "S": {partSecond, 2, isDigit},
		"z": {partOffset, 0, isDigit}, "Z": {partZoneName, 5, isLetter},
		"a": {partIgnored, 3, isLetter}, "A": {partIgnored, 9, isLetter},
		"u": {partIgnored, 1, isDigit}, "V": {partIgnored, 2, isDigit}, "G": {partIgnored, 4, isDigit},
	}
	// equivalents reads other conversions through those above, as in the C locale.
	equivalents = map[string]string{
		"F": "%Y-%m-%d", "D": "%m/%d/%y", "x": "%D", "T": "%H:%M:%S", "X": "%T", "R": "%H:%M", "r": "%I:%M:%S %p",
		"c": "%a %b %e %T %Y", "e": "%d", "h": "%b", "k": "%H", "l": "%I", "P": "%p", "t": "\t",
		"w": "%u", "U": "%V", "W": "%V", "g": "%V",
	}
	strftimeConversion = regexp.MustCompile(`%[-_0^]?[EO]?(.|$)`)
)

// addStrftime adds a variable for each conversion of a strftime format.
func (p *pattern) addStrftime(format string) error {
	return p.addAll(format, strftimeConversion, func(match []string) error {
		letter := match[1]
		if c, ok := conversions[letter]; ok {
			return p.add(variable{conversion: c})
		}
		if equivalent, ok := equivalents[letter]; ok {
			return p.addStrftime(equivalent)
		}
		if letter != "%" {
			return errors.New("is a time conversion that cannot be parsed")
		}
		p.addText("%")
		return nil
	})
}

// timeParts holds the text of each part of one line's time.
type timeParts [partCount]string

// assemble returns the time that parts describe. One with no zone is taken as UTC.
func (c *timeParser) assemble(parts *timeParts) (time.Time, error) {
	nanos, _ := cutFraction("." + parts[partFraction])
	if parts[partEpoch] != "" {
		seconds, _ := digits(parts[partEpoch])
		return time.Unix(seconds, nanos).UTC(), nil
	}
	zone := parts[partOffset]
	if zone == "" {
		zone = parts[partZoneName]
	}
	offset, ok := parseZone(zone)
	if !ok {
		return time.Time{}, errZone
	}
	date, dateOK := parts.parseDate()
	elapsed, elapsedOK := parts.parseTimeOfDay()
	if !dateOK || !elapsedOK {
		return time.Time{}, errTime
	}
	return time.Unix(date.Unix()+int64(elapsed-offset), nanos).In(c.zoneAt(offset)), nil
}

// parseNumber returns the value of a numeric part, or 0 if the format lacks it.
func (parts *timeParts) parseNumber(part timePart) int {
	if parts[part] == "" {
		return 0
	}
	n, _ := strconv.Atoi(strings.TrimSpace(parts[part]))
	return n
}

func (parts *timeParts) parseDate() (time.Time, bool) {
	year := parts.parseNumber(partYear)
	if parts[partYear] == "" {
		const firstShortYear = 1969 // as in POSIX
		year = firstShortYear + (parts.parseNumber(partShortYear)+2000-firstShortYear)%100
	}
	if parts[partYearDay] != "" {
		date := time.Date(year, time.January, parts.parseNumber(partYearDay), 0, 0, 0, 0, time.UTC)
		return date, date.Year() == year
	}
	month := time.Month(parts.parseNumber(partMonth))
	if name := parts[partMonthName]; month == 0 && len(name) >= len("Jan") {
		parsed, err := time.Parse("Jan", name[:len("Jan")])
		if err != nil {
			return time.Time{}, false
		}
		month = parsed.Month()
	}
	date := time.Date(year, month, parts.parseNumber(partDay), 0, 0, 0, 0, time.UTC)
	return date, date.Month() == month
}

// parseTimeOfDay returns the seconds since midnight.
func (parts *timeParts) parseTimeOfDay() (int, bool) {
	hour := parts.parseNumber(partHour)
	if parts[partHour] == "" {
		hour = parts.parseNumber(partHour12) % 12
		if strings.EqualFold(parts[partMeridiem], "PM") {
			hour += 12
		} else if !strings.EqualFold(parts[partMeridiem], "AM") {
			return 0, false
		}
	}
	minute, second := parts.parseNumber(partMinute), parts.parseNumber(partSecond)
	return 3600*hour + 60*minute + second, hour <= 23 && minute <= 59 && second <= 60
}

// givesTime reports whether the conversions of p determine the date, hour and minute.
func (p *pattern) givesTime() bool {
	var has [partCount]bool
	for _, v := range p.variables {
		has[v.part] = true
	}
	year := has[partYear] || has[partShortYear]
	day := has[partYearDay] || has[partDay] && (has[partMonth] || has[partMonthName])
	hour := has[partHour] || has[partHour12] && has[partMeridiem]
	return has[partEpoch] || year && day && hour && has[partMinute]
}
