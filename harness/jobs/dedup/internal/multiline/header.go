package multiline

import "bytes"

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// findClock returns the offset of a time of day within the first limit bytes of text, or -1.
func findClock(text []byte, limit int) int {
	text = text[:min(len(text), limit+len("00:00:00"))]
	for offset := 0; ; {
		colon := bytes.IndexByte(text[offset:], ':')
		if colon < 0 {
			return -1
		}
		colon += offset
		offset = colon + 1
		if colon == 0 || colon+2 >= len(text) || !isDigit(text[colon-1]) || !isDigit(text[colon+1]) || !isDigit(text[colon+2]) {
			continue
		}
		start := colon - 1
		for start > 0 && isDigit(text[start-1]) {
			start--
		}
		// Without seconds, it must not be part of an address or of a position in a file.
		hasSeconds := colon+4 < len(text) && text[colon+3] == ':' && isDigit(text[colon+4])
		standsAlone := (start == 0 || text[start-1] == ' ' || text[start-1] == '[') && (colon+3 == len(text) || !isDigit(text[colon+3]))
		if colon-start <= 2 && (hasSeconds || standsAlone) {
			return start
		}
	}
}

// findStampEnd returns the end of the field that holds a leading time stamp, or -1. Before the
// time of day there may be a date, a level, or a key such as ts.
func findStampEnd(text []byte) int {
	const maxClockOffset, minEpochDigits = 40, 9
	start := findClock(text, maxClockOffset)
	if start < 0 {
		start = 0
		if len(text) <= minEpochDigits || !isDigit(text[0]) || len(bytes.TrimLeft(text[:minEpochDigits], "0123456789 ")) > 0 {
			return -1
		}
	}
	if len(text) > 0 && (text[0] == ' ' || text[0] == '\t' || text[0] == '{' || text[0] == '"') {
		return -1
	}
	for i := 0; i < start; i++ {
		from := i
		for i < start && isLetter(text[i]) {
			i++
		}
		if i > from && !mayPrecedeClock(text[from:i]) {
			return -1
		}
	}
	for start < len(text) && text[start] != ' ' && text[start] != '\t' {
		start++
	}
	if start < len(text) && text[start] == '\t' { // a separator of the program's own header
		return len(text)
	}
	return start
}

// mayPrecedeClock accepts a month, a weekday, a short or capitalised level, and the key of a time.
func mayPrecedeClock(word []byte) bool {
	isCapitalised := word[0] < 'a'
	return isCapitalised && (len(word) == 3 || len(word) == 1) || startsWithLevel(word) ||
		string(word) == "ts" || string(word) == "t" || bytes.EqualFold(word, []byte("time")) || string(word) == "timestamp"
}

// startsWithDate accepts four digits and a separator, which may be in a bracket.
func startsWithDate(text []byte) bool {
	if len(text) > 0 && text[0] == '[' {
		text = text[1:]
	}
	return len(text) > 4 && (text[4] == '-' || text[4] == '/') && isDigit(text[0]) && isDigit(text[3])
}

var levels = []string{"INFO", "WARN", "ERROR", "DEBUG", "TRACE", "FATAL", "CRITICAL", "NOTICE", "SEVERE", "level="}

func startsWithLevel(text []byte) bool {
	if len(text) > 0 && text[0] == '[' {
		text = text[1:]
	}
	if len(text) < 2 || text[1] >= 'a' && text[0] != 'l' {
		return false
	}
	for _, level := range levels {
		if len(text) >= len(level) && text[0] == level[0] && string(text[:len(level)]) == level {
			return true
		}
	}
	return false
}

// hasOwnHeader reports whether text starts like a log line: with a level or a time, or as a JSON object.
func hasOwnHeader(text []byte) bool {
	const maxClockOffset = 64
	return startsWithLevel(text) || bytes.HasPrefix(text, []byte(`{"`)) || findClock(text, maxClockOffset) >= 0
}
