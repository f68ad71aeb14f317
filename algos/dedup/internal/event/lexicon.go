package event

import (
	_ "embed"
	"strings"
	"unicode/utf8"
)

// trait is what the lexicon knows of a word; lexicon.txt explains each.
type trait uint32

const (
	outcome trait = 1 << iota
	verb
	function
	noun
	severity
	literal
	calendar
	unit
	namesEvent
	namesValue
	introducesName
	introducesVerb
	takesInfinitive
	quantity
	warns
	fails
	fatal
	succeeds
	namesLevel
	namesStatus
	namesError
	namesMeasure
	namesForm
	linksValue

	// adverse is any sign of a problem.
	adverse      = warns | fails | fatal
	namesOutcome = namesLevel | namesStatus | namesError
)

//go:embed lexicon.txt
var lexiconText string

var lexicon = func() map[string]trait {
	sections := map[string]trait{
		"[outcome]": outcome, "[verb]": verb, "[function]": function, "[noun]": noun, "[severity]": severity,
		"[literal]": literal, "[calendar]": calendar, "[unit]": unit, "[names-event]": namesEvent,
		"[names-value]": namesValue, "[introduces-name]": introducesName, "[introduces-verb]": introducesVerb,
		"[takes-infinitive]": takesInfinitive, "[quantity]": quantity, "[warns]": warns, "[fails]": fails, "[fatal]": fatal,
		"[names-level]": namesLevel, "[names-status]": namesStatus, "[names-error]": namesError, "[names-measure]": namesMeasure,
		"[names-form]": namesForm, "[succeeds]": succeeds, "[links-value]": linksValue,
	}
	words := map[string]trait{}
	var current trait
	for line := range strings.Lines(lexiconText) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			if section, ok := sections[word]; ok {
				current = section
				continue
			}
			words[word] |= current
			if current&(verb|noun) != 0 && word[0] < 0x80 {
				words[word+"s"] |= current
			}
		}
	}
	return words
}()

// longestFrom holds the length of the longest Chinese word that starts with each character.
var longestFrom = func() (longest [1 << 16]uint8) {
	for word := range lexicon {
		if first, _ := utf8.DecodeRuneInString(word); isUnspaced(first) {
			longest[first] = max(longest[first], uint8(utf8.RuneCountInString(word)))
		}
	}
	return longest
}()

const longestWord = 16 // in bytes; none in the lexicon is longer

// sieve has a bit set for the [sieveBit] of each word in the lexicon. It spares most other words the look-up.
var sieve = func() (bits [1 << sieveBits / 64]uint64) {
	for word := range lexicon {
		at := sieveBit([]byte(word))
		bits[at/64] |= 1 << (at % 64)
	}
	return bits
}()

const sieveBits = 17

// sieveBit hashes a word's length and a few of its bytes, in any letter case.
func sieveBit(word []byte) uint64 {
	n := len(word)
	sample := uint64(word[0]) | uint64(word[n/4])<<8 | uint64(word[n/2])<<16 | uint64(word[3*n/4])<<24 | uint64(word[n-1])<<32
	return (sample | 0x2020202020 | uint64(n)<<40) * 0x9e3779b97f4a7c15 >> (64 - sieveBits)
}

// traitsOf looks a word up in any letter case.
func traitsOf(word []byte) trait {
	if len(word) == 0 || len(word) > longestWord {
		return 0
	}
	if at := sieveBit(word); sieve[at/64]>>(at%64)&1 == 0 {
		return 0
	}
	var lower [longestWord]byte
	for i, c := range word {
		if isUpper(c) {
			c += 'a' - 'A'
		}
		lower[i] = c
	}
	return lexicon[string(lower[:len(word)])]
}

// partTraits returns the traits of all the parts of a compound such as
// job_failed or onStarted, those of its last part, and the number of parts.
func partTraits(word []byte) (all, last trait, parts int) {
	start := 0
	for i := 1; i <= len(word); i++ {
		if i == len(word) || isJoiner(word[i]) || isUpper(word[i]) && isLower(word[i-1]) {
			if i-start == len(word) {
				return 0, 0, 1
			}
			last = traitsOf(word[start:i])
			all, parts, start = all|last, parts+1, i
			if i < len(word) && isJoiner(word[i]) {
				start++
			}
		}
	}
	return all, last, parts
}

func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isJoiner(c byte) bool { return c == '_' || c == '-' || c == '.' }

// Opposes reports whether a word can turn a statement into another: an outcome,
// a state or a negation.
func Opposes(word []byte) bool { return traitsOf(word)&outcome != 0 }

// outcomeCharacters holds the characters of the Chinese outcomes.
var outcomeCharacters = func() map[string]bool {
	set := map[string]bool{}
	for word, traits := range lexicon {
		for _, c := range word {
			if traits&outcome != 0 && isUnspaced(c) {
				set[string(c)] = true
			}
		}
	}
	return set
}()

// InOutcome reports whether a Chinese character is part of a word that [Opposes].
func InOutcome(character []byte) bool { return outcomeCharacters[string(character)] }
