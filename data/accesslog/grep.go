package accesslog

import (
	"regexp"
	"strings"
)

// cutGrepPrefix removes the file name or line number that grep puts before a line: with
// a colon before a match, and with a dash before a context line.
func cutGrepPrefix(line string) string {
	word, _ := cutWord(line)
	length := findPrefixBeforeEntry(word)
	if length == 0 {
		length = findMatchPrefix(word)
	}
	if length == 0 && strings.Contains(word, "log") {
		length = len(logNamePrefix.FindString(word))
	}
	return line[length:]
}

// logNamePrefix matches the name of a log, which may have been rotated, and a line number.
// Only such a name tells a context line's prefix from the start of a host name.
var logNamePrefix = regexp.MustCompile(`^[^"{]*?[._]log(?:\.\d+|-\d{8}|\.gz)*-(?:\d+-)?`)

// findMatchPrefix returns the length of word's prefix up to a colon, or 0 if that is the
// colon of a port or of an IPv6 address.
func findMatchPrefix(word string) int {
	prefix, rest, _ := strings.Cut(word, ":")
	if rest == "" {
		return 0
	}
	_, isPort := digits(rest)
	isGroup := strings.Trim(prefix, "[0123456789abcdefABCDEF") == "" && strings.Contains(rest, ":")
	if isPort || isGroup || strings.ContainsAny(prefix, `{",`) {
		return 0
	}
	return len(prefix) + 1
}

// findPrefixBeforeEntry returns the length of word's prefix up to a dash that a JSON
// object or an IP address follows, or 0. No host name ends in an address.
func findPrefixBeforeEntry(word string) int {
	if quote := strings.IndexByte(word, '"'); quote >= 0 {
		if strings.HasSuffix(word[:quote], "-{") {
			return quote - 1
		}
		return 0
	}
	start := strings.LastIndexByte(word, '-') + 1
	address := word[start:]
	if start < 2 || address == "" {
		return 0
	}
	// In "web-1:2001:db8::1" the 1 is part of the file's name.
	colon := strings.IndexByte(address, ':')
	if colon > 0 && colon < len("2001") || colon < 0 && isLetter(address[len(address)-1]) || !startsWithIP(address) {
		return 0
	}
	return start
}
