package accesslog

import (
	"strconv"
	"strings"
	"time"
)

// timeParser parses times. It remembers the last date, which seldom changes.
type timeParser struct {
	stamp  [stampLength]byte // the last time in whole seconds,
	length int               // its length,
	minute time.Time         // and when its minute began

	date, zone string
	midnight   int64 // the Unix time at which date began in zone
	location   *time.Location
	zones      map[int]*time.Location // by offset in seconds
}

const (
	commonDate = "02/Jan/2006"
	isoDate    = "2006-01-02"
)

const stampLength = len("02/Jan/2006:15:04:05 -0700")

// parseStamp is parse, and quick for a Common or ISO time in the same minute as the last.
func (c *timeParser) parseStamp(text string) (time.Time, bool) {
	var from int // where the seconds are
	switch {
	case len(text) == stampLength && text[2] == '/' && text[20] == ' ':
		from = len("02/Jan/2006:15:04:")
	case len(text) > 19 && len(text) <= stampLength && text[4] == '-' && (text[19] == 'Z' || text[19] == '+' || text[19] == '-'):
		from = len("2006-01-02T15:04:")
	}
	if from == 0 || text[from-1] != ':' {
		return c.parse(text)
	}
	second, last := twoDigits(text[from], text[from+1]), c.stamp[:c.length]
	if len(last) == len(text) && text[:from] == string(last[:from]) && text[from+2:] == string(last[from+2:]) && second < 60 {
		return time.Unix(c.minute.Unix()+second, 0).In(c.minute.Location()), true
	}
	t, ok := c.parse(text)
	if ok && second < 60 {
		c.length, c.minute = copy(c.stamp[:], text), t.Add(-time.Duration(second)*time.Second)
	}
	return t, ok
}

// parse reads a time in any spelling that needs no guess. One with no zone is
// taken as UTC.
func (c *timeParser) parse(text string) (time.Time, bool) {
	switch {
	case len(text) > len(commonDate) && text[2] == '/' && (text[11] == ':' || text[11] == ' '):
		if t, ok := c.parseParts(commonDate, text[:11], text[12:]); ok {
			return t, true
		}
	case len(text) > len(isoDate) && text[4] == '-' && (text[10] == 'T' || text[10] == ' '):
		if t, ok := c.parseParts(isoDate, text[:10], text[11:]); ok {
			return t, true
		}
	case len(text) > 2 && text[0] == '[' && text[1] != '[' && text[len(text)-1] == ']':
		return c.parse(text[1 : len(text)-1])
	}
	if t, ok := parseEpoch(text); ok {
		return t, true
	}
	if text == "" {
		return time.Time{}, false
	}
	if t, ok := c.parseLayout("2006-01-02 15:04:05 -0700 MST", text); ok {
		return t, true
	}
	text = replaceZoneNames(text)
	for _, layout := range rareLayouts {
		if t, ok := c.parseLayout(layout, text); ok {
			return t, true
		}
	}
	return time.Time{}, false
}

// rareLayouts have no zone name, which package time would take as UTC.
var rareLayouts = []string{
	"2/Jan/2006:15:04:05 -0700", "2/January/2006:15:04:05 -0700", "2006/01/02 15:04:05 -0700", "2006/01/02 15:04:05",
	"2006-01-02 15:04", "2-Jan-2006 15:04:05", "2-Jan-2006 15:04", time.RFC1123Z, time.ANSIC, "Mon Jan _2 15:04:05 -0700 2006",
}

// parseLayout is [time.Parse], with a result that does not depend on the zone
// of this machine.
func (c *timeParser) parseLayout(layout, text string) (time.Time, bool) {
	t, err := time.ParseInLocation(layout, text, time.UTC)
	_, offset := t.Zone()
	return t.In(c.zoneAt(offset)), err == nil
}

// parseParts reads a date and, in rest, a time of day with any fraction and zone.
func (c *timeParser) parseParts(layout, date, rest string) (time.Time, bool) {
	if len(rest) < 8 || rest[2] != ':' || rest[5] != ':' {
		return time.Time{}, false
	}
	hour, minute, second := twoDigits(rest[0], rest[1]), twoDigits(rest[3], rest[4]), twoDigits(rest[6], rest[7])
	if hour > 23 || minute > 59 || second > 60 {
		return time.Time{}, false
	}
	nanos, zone := cutFraction(rest[8:])
	if (date != c.date || zone != c.zone || c.location == nil) && !c.setDay(layout, date, zone) {
		return time.Time{}, false
	}
	return time.Unix(c.midnight+3600*hour+60*minute+second, nanos).In(c.location), true
}

// twoDigits returns a number under 100, or 100 if these are not digits.
func twoDigits(tens, units byte) int64 {
	if tens-'0' > 9 || units-'0' > 9 {
		return 100
	}
	return int64(tens-'0')*10 + int64(units-'0')
}

// cutFraction cuts off a fraction of a second, if text starts with one.
func cutFraction(text string) (nanos int64, rest string) {
	if len(text) < 2 || text[0] != '.' && text[0] != ',' || text[1]-'0' > 9 {
		return 0, text
	}
	i := 1
	for unit := int64(1e8); i < len(text) && text[i]-'0' <= 9; i, unit = i+1, unit/10 {
		nanos += unit * int64(text[i]-'0')
	}
	return nanos, text[i:]
}

func (c *timeParser) setDay(layout, date, zone string) bool {
	day, err := time.Parse(layout, date)
	offset, ok := parseZone(zone)
	if err != nil || !ok {
		return false
	}
	c.date, c.zone = strings.Clone(date), strings.Clone(zone)
	c.midnight, c.location = day.Unix()-int64(offset), c.zoneAt(offset)
	return true
}

func (c *timeParser) zoneAt(offset int) *time.Location {
	if c.zones[offset] == nil {
		c.zones[offset] = time.FixedZone("", offset)
	}
	return c.zones[offset]
}

// parseEpoch reads a Unix time from 1973 on. Its size tells whether it counts
// seconds, or thousandths, millionths or billionths of one.
func parseEpoch(text string) (time.Time, bool) {
	if text == "" || text[0]-'0' > 9 {
		return time.Time{}, false
	}
	if strings.ContainsAny(text, "eE") {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return time.Time{}, false
		}
		text = strconv.FormatFloat(value, 'f', -1, 64)
	}
	whole, _, _ := strings.Cut(text, ".")
	fraction, rest := cutFraction(text[len(whole):])
	n, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || rest != "" || n < 1e8 {
		return time.Time{}, false
	}
	perSecond := int64(1)
	for n/perSecond >= 1e11 {
		perSecond *= 1000
	}
	return time.Unix(n/perSecond, (n%perSecond*1e9+fraction)/perSecond).UTC(), true
}
