package overwrite

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// isGlobExpansion reports whether first and next start the expansion of a pattern: the
// narrowest one that matches both matches nothing but first and the inputs.
func (c Command) isGlobExpansion(first, next string) bool {
	if next == "" || !sortsBefore(first, next) {
		return false
	}
	firstParts := strings.Split(filepath.Clean(first), "/")
	nextParts := strings.Split(filepath.Clean(next), "/")
	if len(firstParts) != len(nextParts) {
		return false
	}
	patternParts := make([]string, len(firstParts))
	for i := range firstParts {
		patternParts[i] = inferPattern(firstParts[i], nextParts[i])
	}
	named := map[string]bool{filepath.Clean(first): true}
	for _, path := range c.Inputs {
		named[filepath.Clean(path)] = true
	}
	matches, _ := filepath.Glob(strings.Join(patternParts, "/")) // The pattern is escaped, so it is valid.
	return !slices.ContainsFunc(matches, func(path string) bool {
		hidden := strings.HasPrefix(filepath.Base(path), ".") // A shell's * skips these.
		return !named[path] && !hidden
	})
}

var escapePattern = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace

// inferPattern returns the common prefix and suffix of two names, with * between them.
func inferPattern(a, b string) string {
	if a == b {
		return escapePattern(a)
	}
	maxLength := min(len(a), len(b))
	prefixLength, suffixLength := 0, 0
	for prefixLength < maxLength && a[prefixLength] == b[prefixLength] {
		prefixLength++
	}
	for prefixLength+suffixLength < maxLength && a[len(a)-1-suffixLength] == b[len(b)-1-suffixLength] {
		suffixLength++
	}
	return escapePattern(a[:prefixLength]) + "*" + escapePattern(a[len(a)-suffixLength:])
}

// isSameSeries reports whether two paths are in order and named alike, as in {a,b}.csv
// or app.log app.log.1.
func isSameSeries(first, next string) bool {
	return filepath.Dir(first) == filepath.Dir(next) && sortsBefore(first, next) &&
		(filepath.Ext(first) == filepath.Ext(next) || strings.HasPrefix(next, first))
}

// sortsBefore reports whether a shell may list a before b: by bytes or, as most locales
// do, by letters and digits in any case.
func sortsBefore(a, b string) bool {
	collationKey := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}
	return a < b || strings.Map(collationKey, a) <= strings.Map(collationKey, b)
}
