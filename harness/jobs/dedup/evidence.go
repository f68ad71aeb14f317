package dedup

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/quarry/quarry/harness/jobs/dedup/internal/multiline"
)

// evidence is how strongly one line suggests a log.
type evidence int

const (
	noEvidence      evidence = iota
	messageEvidence          // wording that reports a program's activity
	formatEvidence           // a level, or syntax that only programs print
)

// isLog reports whether enough of the sampled lines have evidence of a log. A file
// named as a log needs none, unless its content has the form of data.
func (s *sample) isLog(namedAsLog bool) bool {
	payloads := unwrapContainerLines(s.lines)
	hasReplicas := payloads != nil && replicaPrefix().MatchString(s.lines[len(s.lines)-1])
	return hasLogEvidence(s.lines, cutMessages(s.lines), s.width, namedAsLog) ||
		hasReplicas && hasLogEvidence(payloads, payloads, 0, namedAsLog) ||
		payloads != nil && hasLogEvidence(payloads, cutMessages(payloads), 0, namedAsLog)
}

// replicaPrefix matches the name that Docker Compose gives a container. It stands for a time stamp.
var replicaPrefix = compileLazily(`^[a-z][\w.-]*[-_]\d+ +\|`)

// unwrapContainerLines returns the lines without their container prefixes. It returns nil
// unless most have one, the containers recur, and the prefix is not a table's first column.
func unwrapContainerLines(lines []string) (payloads []string) {
	sources, barCount := map[uint64]bool{}, 0
	for _, line := range lines {
		payload, source := multiline.Unwrap([]byte(line))
		if source == 0 || len(payload) == 0 {
			continue
		}
		if sources[source] = true; slices.Contains(payload, '|') {
			barCount++
		}
		payloads = append(payloads, string(payload))
	}
	if 2*len(payloads) <= len(lines) || 2*len(sources) > len(payloads) || 2*barCount > len(payloads) {
		return nil
	}
	return payloads
}

// hasLogEvidence scores texts, which have fieldCount delimited fields if that is not 0.
// messages holds the part of each after its time stamp or its container.
func hasLogEvidence(texts, messages []string, fieldCount int, namedAsLog bool) bool {
	lines, isTemplated := make([]lineFeatures, len(texts)), findTemplatedMessages(texts, messages)
	amountCount, wordedCount, templateCounts := 0, 0, map[string]int{}
	for i, text := range texts {
		lines[i] = extractFeatures(text)
		if lines[i].hasAmount {
			amountCount++
		}
		if lines[i].wordCount > 0 || isTemplated[i] {
			wordedCount++
		}
		templateCounts[lines[i].template]++
	}
	shape := sampleShape{
		isTable:    fieldCount > 2,
		isColumnar: fieldCount > 0 || hasRegularWordCount(texts),
		hasAmounts: 5*amountCount >= 4*len(lines),
	}
	if namedAsLog && !shape.isTable && (!shape.hasAmounts || !shape.isColumnar) && 2*wordedCount >= len(lines) {
		return true
	}
	var score, total float64
	for i, line := range lines {
		found := line.findEvidence(shape)
		if isTemplated[i] && !shape.hasAmounts || line.template != "" && templateCounts[line.template] > 1 {
			found = max(found, messageEvidence)
		}
		// A status column may hold WARN or ERROR, but not INFO.
		if line.isObject || shape.isTable || shape.isColumnar && !strings.Contains(texts[i], " INFO ") {
			found = min(found, messageEvidence)
		}
		if text := []byte(texts[i]); multiline.HasEnvelope(text) || multiline.IsFrame(text) {
			found = formatEvidence
		}
		if found == noEvidence && score > 0 && mayContinueEvent(texts[i]) {
			total += 0.25
			continue
		}
		score, total = score+float64(found), total+1
	}
	return score > 0 && 2*score >= total
}

// sampleShape is what the sampled lines have in common.
type sampleShape struct {
	isTable    bool // three or more delimited fields
	isColumnar bool // a constant number of fields or words
	hasAmounts bool // measurements or money in most lines
}

func hasRegularWordCount(lines []string) bool {
	_, count := findModalCount(lines, func(line string) int { return len(strings.Fields(line)) })
	return 10*count >= 9*len(lines)
}

// mayContinueEvent reports whether a line is indented text or has only punctuation.
func mayContinueEvent(line string) bool {
	if !strings.ContainsFunc(line, unicode.IsLetter) {
		return !strings.ContainsFunc(line, unicode.IsDigit)
	}
	return line[0] == ' ' || line[0] == '\t'
}

func (f *lineFeatures) findEvidence(shape sampleShape) evidence {
	switch {
	case f.hasLevel || f.hasLogSyntax:
		return formatEvidence
	case f.isObject && f.reportsActivity():
		return messageEvidence
	case f.isObject || shape.hasAmounts:
		return noEvidence
	case shape.isTable:
		if f.reportsActivity() && (f.hasClock && f.longestPhrase > 1 || f.eventCount+f.subjectCount == f.wordCount) {
			return messageEvidence
		}
	case f.reportsActivity(), f.hasClock && (f.longestPhrase > 5 || f.eventCount > 0 && f.hasQualifiedName):
		return messageEvidence
	}
	return noEvidence
}

// reportsActivity reports whether the words say that something happened in a program.
func (f *lineFeatures) reportsActivity() bool {
	hasContext := f.subjectCount > 0 || f.hasDuration || f.functionCount > 0 && f.longestPhrase > 1
	return f.eventCount > 0 && hasContext || f.startsWithEvent
}

// logPrefix matches the starts of lines that only programs print.
var logPrefix = compileLazily(`^(?:` +
	`[IWEF]\d{4} \d\d:|[VDIWEF]/[\w.]+ *[(:]|[\d-]+ [\d:.]+ +\d+ +\d+ [VDIWEF] ` + // glog, logcat
	`|(?:<\d+>)?\[ *\d+\.\d{3,}\] \D|<\d{1,3}>(?:1 \d|[A-Z])|type=\w+ msg=audit` + // kernel, syslog, audit
	`|[^\[]*\[\d\d/[A-Z][a-z]{2}/\d{4}:\d\d:` + // Common Log Format
	`|(?:[\w$]+\.)*[A-Z]\w*(?:Exception|Error): |\s*\S+\.[a-z]+(?::\d+)+: \D` + // exceptions, diagnostics
	`|\s*(?:=== [A-Z]+ |--- [A-Z]+: |(?:ok|FAIL|PASS|\?)(?:\t| +\t|  | \d+ -| \S+/)|not ok \d|[✓✔✗✕✘] |test \S+ \.\.\. |\[[ A-Z=-]{10}\])` + // test runners
	`|\[ *\d+(?:%|/\d+)\] |(?:Step |#\d+ \[\D*)\d+/\d+|#\d+ (?:\d+\.\d+|DONE|CACHED)|> Task :|(?:Get|Hit):\d| +(?:CC|CXX|LD|AR) ` + // builds
	`|[a-z/][\w/+.-]* (?:\S+ )*?-[a-zA-Z-]\S* (?:\S+ )*?-[a-zA-Z]|[a-z][\w.-]*\[\d+\]: ` + // commands, process tags
	`)`)

// taggedMessage matches a time of day, then a process tag, then a message.
var taggedMessage = compileLazily(`^.{0,40}\d:\d\d:\d\d\S* (?:\S+ ){0,3}?\pL\S*(?:\[\d+\]: |: \PN\S* \S*\pL)`)

// httpRequest matches a method, a target and a status, or a status before the first two.
var httpRequest = compileLazily(`\b(?:` + httpMethods + `)[\s,;|"]+\S*[/:*.].*(?:HTTP/|[\s,;|"][1-5]\d\d\b)` +
	`|[\s/][1-5]\d\d\s.*\b(?:` + httpMethods + `)\s+"?(?:/|http)`)

const httpMethods = "GET|POST|PUT|HEAD|DELETE|PATCH|OPTIONS|CONNECT"

func compileLazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func hasLogSyntax(line string) bool {
	hasMethod := slices.ContainsFunc(strings.Split(httpMethods, "|"), func(method string) bool { return strings.Contains(line, method) })
	return hasMethod && httpRequest().MatchString(line) || logPrefix().MatchString(line) || taggedMessage().MatchString(line)
}
