package accesslog

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

// maxWrappers bounds the work on one line.
const maxWrappers = 64

// unwrap removes the outermost wrapper that a collector, a terminal or an export has
// put around a log line. It returns line itself if there is none. It must follow
// [Parser.parseBare] of the same line, which gave format.
func (p *Parser) unwrap(line string, format Format) (string, error) {
	if strings.Contains(line, "\x1b") {
		if inner := colourCode.ReplaceAllString(line, ""); inner != line {
			return inner, nil
		}
	}
	switch {
	case format == JSON:
		return p.openEnvelope(line), nil
	case line == "" || line[0] == '{':
		return line, nil
	case line[0] == '"' && unquoteLine(line) != line:
		return unquoteLine(line), nil
	case strings.Contains(line, "\u00a0"):
		return strings.ReplaceAll(line, "\u00a0", " "), nil
	}
	if match := linePrefix.FindString(line); match != "" {
		return line[len(match):], nil
	}
	if head, _, found := strings.Cut(line, "\t{"); found {
		columns := strings.Split(head, "\t")
		if _, ok := p.times.parse(columns[0]); ok {
			p.wrapperTime = columns[0]
			return line[len(head)+1:], checkConsoleHead(columns)
		}
	}
	return p.cutTimeAndTag(line)
}

// colourCode matches the codes that grep, Compose and Caddy leave in what they print.
var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")

// linePrefix matches the prefixes that do not start with a time.
var linePrefix = regexp.MustCompile(`^(?:` +
	`<\d+>1 (?:\S+ ){5}(?:-|(?:\[(?:[^\]\\]|\\.)*\])+) |` + // RFC 5424
	`<\d+>|` + // a syslog priority
	`[\w.-]+ +\| |` + // Compose and foreman
	`\[pod/\S+\] ` + // kubectl
	`)`)

var (
	// leadingTime matches a time, and the stream and tag that CRI writes after it.
	leadingTime = regexp.MustCompile(`^(\d{4}-\d\d-\d\d(?:T[\d:.,]+(?:Z|[+-][\d:]+)?| [\d:.]+ [+-]\d{4}))[ \t](std(?:out|err) [FP] )?`)
	// fluentBitEntry matches what follows the tag in Fluent Bit's file output.
	fluentBitEntry = regexp.MustCompile(`^\[([\d.]+), (\{.*\})\]$`)
)

// cutTimeAndTag removes a leading time, a header up to its tag, or the prefix of
// Fluent Bit or grep.
func (p *Parser) cutTimeAndTag(line string) (string, error) {
	if match := leadingTime.FindStringSubmatch(line); match != nil {
		p.wrapperTime = match[1]
		if line = line[len(match[0]):]; match[2] != "" || linePrefix.MatchString(line) {
			return line, nil
		}
		return cutTag(line), nil
	}
	if strings.HasPrefix(line, "message repeated ") {
		return "", errRepeated
	}
	if inner := cutTag(line); inner != line {
		return inner, nil
	}
	if match := fluentBitEntry.FindStringSubmatch(line); match != nil {
		p.wrapperTime = match[1]
		return match[2], nil
	}
	return cutGrepPrefix(line), nil
}

// cutUnknownPrefix removes the words, such as a pod's name, before an object or the
// first address. It keeps any that may belong to a damaged entry.
func cutUnknownPrefix(line string) string {
	for rest := line; rest != ""; {
		word, after := cutWord(rest)
		if strings.HasPrefix(word, `{"`) || startsWithIP(word) {
			return rest
		}
		if strings.ContainsAny(word, `"{#`) || word[0] == '[' && !strings.HasSuffix(word, "]") {
			break
		}
		rest = trimSpaces(after)
	}
	return line
}

// cutTag removes all up to the first ": ", unless the content has begun before it.
// That covers every dialect of syslog and journalctl.
func cutTag(line string) string {
	if head, rest, found := strings.Cut(line, ": "); found && !strings.ContainsAny(head, `"{#`) {
		return rest
	}
	return line
}

// checkConsoleHead returns an error if the columns before an object are those of
// Caddy's console format (time, level, logger, message) for other than a request.
func checkConsoleHead(columns []string) error {
	if len(columns) >= 4 && isServerLogger(columns[2]) {
		return errNotRequest
	}
	return nil
}

// openEnvelope returns the message, under any key, of the JSON object that was parsed
// last, or else line.
func (p *Parser) openEnvelope(line string) string {
	message := p.fields.values[fieldMessage]
	if !p.fields.named[fieldStatus] && !strings.Contains(message, `"`) {
		message = cmp.Or(p.shape.findEmbeddedLine(line), message)
	}
	if message == "" {
		return line
	}
	if t := p.fields.values[fieldTime]; t != "" {
		p.wrapperTime = t
	}
	if _, ok := digits(message); ok { // journald writes text with control characters as an array of bytes
		var entry struct {
			Message []byte `json:"MESSAGE"`
		}
		if json.Unmarshal([]byte(line), &entry) == nil {
			message = string(entry.Message)
		}
	}
	return strings.TrimRight(message, "\r\n")
}

// unquoteLine returns the value of line if all of it is one JSON string or CSV field,
// or else line.
func unquoteLine(line string) string {
	var value string
	if json.Unmarshal([]byte(line), &value) == nil {
		return strings.TrimRight(value, "\r\n")
	}
	if value, rest, ok := cutDoubled(line); ok && rest == "" {
		return value
	}
	return line
}
