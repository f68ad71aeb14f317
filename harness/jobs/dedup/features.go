package dedup

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lineFeatures is what one line shows of being a log's.
type lineFeatures struct {
	hasLevel, hasLogSyntax bool
	hasClock, hasDuration  bool
	hasAmount              bool // money, or a decimal number that is not a duration
	startsWithEvent        bool
	hasQualifiedName       bool // such as a path, or package:architecture
	// The counts are of all words, and of those in eventWords, subjectWords and functionWords.
	wordCount, eventCount, subjectCount, functionCount int
	// longestPhrase is the largest number of words in one field, without capitalised names.
	longestPhrase int
	// isObject is set for JSON or key=value pairs. The words are then those of the message field.
	isObject bool
	// template is the text of a time-stamped object's message field without its digits, or "".
	template string
}

func extractFeatures(line string) lineFeatures {
	if start := strings.Index(line, `{"`); start >= 0 || strings.HasPrefix(line, "{") || startsWithPair().MatchString(line) {
		f := extractObjectFeatures(line)
		if f.hasLevel || f.hasLogSyntax || start < 0 && line[0] != '{' && f.wordCount > 0 || line[0] == '{' || start == 1 {
			return f
		}
	}
	return extractTextFeatures(line)
}

var (
	startsWithPair = compileLazily(`^[\w.@-]+=`)
	keyValuePair   = compileLazily(`([\w.@-]+)(?:["'] ?: ?|=)(?:"((?:[^"\\]|\\.)*)|'([^']*)|([^\s,{}\[]*))`)
	clockTime      = compileLazily(`\d:[0-5]\d(?:\D|$)|^\[?1\d{9}(?:\d{3}|\.\d+)?\b`)
	durationText   = compileLazily(`\d ?(?:[nuµm]?s|secs?|seconds|毫秒|秒)(?:[^\pL']|$)|took \d`)
	qualifiedName  = compileLazily(`[a-z]\w[:/][a-z]\w`)
	// An audit or telemetry event has both a key that identifies a request or its origin, and one for what was done.
	callerKey    = compileLazily(`(?:trace|span|correlation|request|audit)[_.-]?id$|(?:source|caller|client|remote|src)[_.-]?(?:ip|addr)|ipaddress|^actor$`)
	operationKey = compileLazily(`severity|^(?:verb|operation|action|outcome)|^event[_.]?(?:name|type|source)`)
	amountText   = compileLazily(`(?:^|[\s,;|=])[-+(]?\d[\d,]*\.\d+(?:[\s,;|)%°]|[CF]\b|$)|\p{Sc} ?\d|\d ?[€£元円]`)
)

func extractObjectFeatures(line string) lineFeatures {
	var message string
	var hasNamedLevel, hasNumericLevel, hasTime, hasMethod, hasStatus, hasEntity, hasCaller, hasOperation bool
	for _, pair := range keyValuePair().FindAllStringSubmatch(line, -1) {
		key, value := strings.ToLower(pair[1]), pair[2]+pair[3]+pair[4]
		switch {
		case levelKeys[key] || strings.HasSuffix(key, "level"):
			hasNamedLevel = hasNamedLevel || levelWords[strings.ToLower(value)]
			hasNumericLevel = hasNumericLevel || levelKeys[key] && len(value) <= 3
		case messageKeys[key] && len(value) > len(message):
			message = value
		case strings.Contains(key, "status"):
			hasStatus = true
		}
		method, _, _ := strings.Cut(value, " ")
		hasMethod = hasMethod || len(method) > 2 && slices.Contains(strings.Split(httpMethods, "|"), method)
		hasTime = hasTime || timeKeys[key] || clockTime().MatchString(value)
		hasEntity = hasEntity || entityKeys[key]
		hasCaller = hasCaller || callerKey().MatchString(key)
		hasOperation = hasOperation || operationKey().MatchString(key)
	}
	f := extractTextFeatures(strings.ReplaceAll(message, `\"`, `"`))
	f.hasLevel = f.hasLevel || hasNamedLevel && (hasTime || message != "") || hasNumericLevel && hasTime && message != ""
	f.hasLogSyntax = f.hasLogSyntax || hasMethod && (hasStatus || hasTime) || hasTime && hasCaller && hasOperation && !hasEntity
	if hasEntity { // a customer's or an author's message
		f = lineFeatures{hasLevel: f.hasLevel, hasLogSyntax: f.hasLogSyntax}
	}
	if f.isObject = true; hasTime && f.wordCount > 0 && strings.Contains(message, " ") {
		f.template = strings.Join(strings.FieldsFunc(message, unicode.IsDigit), "")
	}
	return f
}

func extractTextFeatures(line string) lineFeatures {
	f := lineFeatures{hasClock: clockTime().MatchString(line)}
	if f.hasLevel = hasLevelWord(line, f.hasClock); f.hasLevel {
		return f
	}
	if f.hasLogSyntax = hasLogSyntax(line); f.hasLogSyntax {
		return f
	}
	f.hasDuration = durationText().MatchString(line)
	f.hasAmount = !f.hasDuration && amountText().MatchString(line)
	f.hasQualifiedName = qualifiedName().MatchString(line)
	hasLowerCase := strings.ContainsFunc(line, unicode.IsLower)
	for field := range strings.FieldsFuncSeq(line, func(c rune) bool { return strings.ContainsRune(",;|\t", c) }) {
		f.addWords(strings.Fields(field), hasLowerCase)
	}
	return f
}

// hasLevelWord reports whether a line has a level among its first tokens, and other text.
// A level in lower case must be marked by punctuation or a time stamp.
func hasLevelWord(line string, hasClock bool) bool {
	const maxTokens = 20
	tokens := strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(" \t,;|:[]()<>\"=【】", c) })
	for _, token := range tokens[:min(len(tokens), maxTokens)] {
		if hasClock {
			token = token[strings.LastIndexByte(token, '.')+1:] // as in production.ERROR
		}
		if len(tokens) == 1 || !levelWords[strings.ToLower(token)] {
			continue
		}
		if hasClock || token == strings.ToUpper(token) || strings.Contains(line, token+":") || strings.Contains(line, token+"]") {
			return true
		}
	}
	return false
}

// addWords counts the words among the tokens of one field. A word in a name
// ("Open University") or in a line of capitals is not looked up.
func (f *lineFeatures) addWords(tokens []string, lineHasLowerCase bool) {
	phraseLength := 0
	for i, token := range tokens {
		if strings.ContainsFunc(token, isUnspacedLetter) {
			phraseLength += f.addUnspacedWords(token)
			continue
		}
		if strings.Contains(token, "::test") || strings.HasPrefix(token, "test_") {
			f.subjectCount++
		}
		word := strings.Trim(token, `.:!"'()[]*>-`)
		word = word[strings.LastIndexByte(word, '-')+1:]
		if word == "" || strings.ContainsFunc(word, func(c rune) bool { return !unicode.In(c, unicode.L, unicode.M) && c != '\'' }) {
			continue
		}
		f.wordCount++
		lower := strings.ToLower(word)
		isFirst := f.wordCount == 1 && i+1 < len(tokens) && !isCapitalised(tokens[i+1])
		if word == lower || isFirst {
			phraseLength++
		} else if !lineHasLowerCase || word != strings.ToUpper(word) {
			continue
		}
		isParticiple := len(lower) > 6 && (strings.HasSuffix(lower, "ed") || strings.HasSuffix(lower, "ing"))
		switch {
		case eventWords[lower] || isParticiple:
			f.eventCount++
			f.startsWithEvent = f.startsWithEvent || isFirst && (word != lower || eventWords[lower] && tokens[i+1][0] > '9') &&
				(f.hasClock || tokens[i+1][0]-'0' <= 9 || slices.ContainsFunc(tokens[i+1:], technicalToken().MatchString))
		case subjectWords[strings.TrimSuffix(lower, "s")] || subjectWords[lower]:
			f.subjectCount++
		case functionWords[lower]:
			f.functionCount++
		}
	}
	f.longestPhrase = max(f.longestPhrase, phraseLength)
}

// addUnspacedWords looks up the words in Chinese or Japanese text, and returns an estimate of their number.
func (f *lineFeatures) addUnspacedWords(text string) (wordCount int) {
	letters := []rune(text)
	for i := 1; i < len(letters); i++ {
		if !isUnspacedLetter(letters[i]) {
			continue
		}
		wordCount++
		if word := string(letters[i-1 : i+1]); eventWords[word] {
			f.eventCount++
		} else if subjectWords[word] {
			f.subjectCount++
		}
	}
	wordCount = (wordCount + 1) / 2
	f.wordCount += wordCount
	return wordCount
}

func isUnspacedLetter(c rune) bool {
	return c >= 0x3000 && unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// isCapitalised reports whether token is a word with a capital initial, as in a name.
func isCapitalised(token string) bool {
	first, _ := utf8.DecodeRuneInString(token)
	return unicode.IsUpper(first) && !strings.ContainsAny(strings.TrimRight(token, "."), "./_0123456789")
}

// technicalToken matches a path, a file name, a version or an ellipsis.
var technicalToken = compileLazily(`\pL[./_-]\w|\pL\d|\d\.\d+\.|\.\.\.`)
