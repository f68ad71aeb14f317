package accesslog

import (
	"strings"
	"time"
)

// zoneOffsets gives the offset of each abbreviation that has one meaning in the tz
// database. CST, CDT, IST and PST have several, so they are absent.
var zoneOffsets = func() map[string]string {
	offsets := map[string]string{}
	for offset, names := range map[string]string{
		"-1100": "SST", "-1000": "HST", "-0900": "AKST HDT", "-0800": "AKDT", "-0700": "PDT MST", "-0600": "MDT",
		"-0500": "EST", "-0400": "EDT AST", "-0330": "NST", "-0300": "ADT", "-0230": "NDT",
		"+0000": "Z UTC GMT WET", "+0100": "BST CET MET WAT WEST", "+0200": "CAT CEST EET MEST SAST",
		"+0300": "EAT EEST IDT MSK", "+0500": "PKT", "+0700": "WIB", "+0800": "AWST HKT WITA", "+0900": "JST KST WIT",
		"+0930": "ACST", "+1000": "AEST ChST", "+1030": "ACDT", "+1100": "AEDT", "+1200": "NZST", "+1300": "NZDT",
	} {
		for name := range strings.FieldsSeq(names) {
			offsets[name] = offset
		}
	}
	return offsets
}()

// parseZone returns the offset in seconds of a zone such as "Z", " +0800" or "CEST".
func parseZone(zone string) (int, bool) {
	zone = strings.TrimPrefix(zone, " ")
	if zone == "" {
		return 0, true
	}
	if offset, ok := zoneOffsets[zone]; ok {
		zone = offset
	}
	for _, layout := range []string{"-0700", "-07:00", "-07"} {
		if t, err := time.Parse(layout, zone); err == nil {
			_, offset := t.Zone()
			return offset, true
		}
	}
	return 0, false
}

// replaceZoneNames replaces each word of text that is in zoneOffsets by its offset.
func replaceZoneNames(text string) string {
	words := strings.Split(text, " ")
	for i, word := range words {
		if offset, ok := zoneOffsets[word]; ok {
			words[i] = offset
		}
	}
	return strings.Join(words, " ")
}

// diagnoseTime returns the reason why text, which did not parse, is not a time.
func (c *timeParser) diagnoseTime(text string) error {
	at := strings.LastIndexByte(text, ' ')
	if name := text[at+1:]; at > 0 && name != "" && countLeading(name, len(name), isLetter) == len(name) {
		if _, ok := c.parse(text[:at]); ok {
			return errZone
		}
	}
	return errTime
}

// inferZone returns t, which was logged without a zone and read as UTC, in the zone
// of wrapperTime if that brings it nearer to wrapperTime.
func (c *timeParser) inferZone(t time.Time, wrapperTime string) time.Time {
	reference, ok := c.parse(wrapperTime)
	if !ok {
		return t
	}
	_, offset := reference.Zone()
	local := t.Add(-time.Duration(offset) * time.Second).In(reference.Location())
	if reference.Sub(local).Abs() < reference.Sub(t).Abs() {
		return local
	}
	return t
}
