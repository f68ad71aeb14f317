package dedup

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/jobs/dedup/internal/multiline"
)

// sample is some of a file's lines, and the structure that they show.
type sample struct {
	// lines holds runs of non-blank lines from the first maxSampleBytes, starting with the first line.
	lines []string
	// paragraphCount is the number of blank-separated paragraphs among lineCount non-blank lines.
	paragraphCount, lineCount int
	// separator divides nearly every line into width fields, or is 0.
	separator byte
	width     int
	// delimited says that most lines contain one separator, in any number.
	delimited, hasHeader bool
	// hasTrace says that some line of a delimited file is a stack frame.
	hasTrace bool
}

const (
	maxSampleBytes     = 1 << 20
	maxSampleLineBytes = 4 << 10
	sampleRunCount     = 6
	sampleRunLines     = 40
)

func readSample(ctx context.Context, whole input.Partition) (*sample, error) {
	s := new(sample)
	var lines []string
	size, afterBlank := 0, true
	err := eachChunk(ctx, whole, func(chunk input.Chunk) error {
		for line := range strings.Lines(string(chunk.Text)) {
			size += len(line)
			line = strings.TrimRight(line, "\r\n")
			isBlank := strings.TrimSpace(line) == ""
			if !isBlank {
				lines = append(lines, line)
			}
			if afterBlank && !isBlank {
				s.paragraphCount++
			}
			if afterBlank = isBlank; size >= maxSampleBytes {
				return io.EOF
			}
		}
		return nil
	})
	if err != nil || len(lines) == 0 {
		return s, err
	}
	s.lineCount = len(lines)
	s.detectTable(joinQuotedLines(lines))
	s.hasTrace = s.separator != 0 && !s.hasHeader && slices.ContainsFunc(lines, func(line string) bool {
		return mayContinueEvent(line) && multiline.IsFrame([]byte(line))
	})
	step := max(sampleRunLines, len(lines)/sampleRunCount+1)
	for start := 0; start < len(lines); start += step {
		for _, line := range lines[start:min(start+sampleRunLines, len(lines))] {
			if line = removeColours(line[:min(len(line), maxSampleLineBytes)]); line != "" {
				s.lines = append(s.lines, strings.Clone(line))
			}
		}
	}
	return s, nil
}

var colourCode = compileLazily("\x1b\\[[0-9;]*[mK]")

func removeColours(line string) string {
	if !strings.Contains(line, "\x1b") {
		return line
	}
	return colourCode().ReplaceAllString(line, "")
}

// joinQuotedLines returns the first records, each of which may have line ends within quotes.
func joinQuotedLines(lines []string) (records []string) {
	const maxRecords, maxLines = 50, 500
	quoted := false
	for _, line := range lines[:min(len(lines), maxLines)] {
		switch {
		case quoted:
			records[len(records)-1] += line
		case len(records) == maxRecords:
			return records
		default:
			records = append(records, line)
		}
		quoted = quoted != (strings.Count(line, `"`)%2 == 1)
	}
	return records
}

func (s *sample) detectTable(records []string) {
	if startsAsMarkup().MatchString(records[0]) {
		return
	}
	for _, separator := range []byte("\t;|,") {
		countFields := func(record string) int { return len(splitFields(record, separator)) }
		width, count := findModalCount(records, countFields)
		undivided := slices.DeleteFunc(slices.Clone(records), func(record string) bool { return countFields(record) > 1 })
		s.delimited = s.delimited || 2*len(undivided) < len(records)
		if width > 1 && count > 1 && 10*count >= 9*len(records) && !s.hasHeader {
			s.hasHeader = countFields(records[0]) == width && startsWithHeader(records, separator)
			if s.hasHeader || s.separator == 0 {
				s.separator, s.width = separator, width
			}
		}
	}
}

var startsAsMarkup = compileLazily(`^\s*(?:\{|\[\s*(?:[\[{"]|$)|<[?!a-zA-Z])`)

// findModalCount returns the most frequent result of count, and the number of lines that have it.
func findModalCount(lines []string, count func(string) int) (mode, frequency int) {
	frequencies := map[int]int{}
	for _, line := range lines {
		n := count(line)
		if frequencies[n]++; frequencies[n] > frequency {
			mode, frequency = n, frequencies[n]
		}
	}
	return mode, frequency
}

// splitFields splits a record at the separators outside quotes.
func splitFields(record string, separator byte) (fields []string) {
	quoted, start := false, 0
	for i := 0; i <= len(record); i++ {
		if i == len(record) || record[i] == separator && !quoted {
			fields, start = append(fields, strings.Trim(record[start:i], `" `)), i+1
		} else if record[i] == '"' {
			quoted = !quoted
		}
	}
	return fields
}

// startsWithHeader reports whether the first record's fields could be column names, and
// one of them is a usual name or is unlike all the values below it.
func startsWithHeader(records []string, separator byte) bool {
	names := splitFields(records[0], separator)
	if slices.ContainsFunc(names, func(name string) bool {
		return name != "" && name[0]-'0' <= 9 || strings.ContainsAny(name, ":={[@") || strings.Count(name, " ") > 2
	}) {
		return false
	}
	valueCounts, unlikeCounts := make([]int, len(names)), make([]int, len(names))
	for _, record := range records[1:] {
		for j, value := range splitFields(record, separator) {
			if j >= len(names) || table.IsMissing(value) || value == names[j] {
				continue
			}
			if valueCounts[j]++; isUnlikeName(value, names[j]) {
				unlikeCounts[j]++
			}
		}
	}
	for j, name := range names {
		words := strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return c == '_' || c == ' ' })
		isUsual := len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !columnWords[word] })
		if isUsual || !table.IsMissing(name) && unlikeCounts[j] > 0 && 10*unlikeCounts[j] >= 9*valueCounts[j] {
			return true
		}
	}
	return false
}

// isUnlikeName reports whether value is a number, or has digits, an @ or capitals, and name does not.
func isUnlikeName(value, name string) bool {
	if _, isNumber := table.ParseNumber(name, "point"); isNumber {
		return false
	}
	_, isNumber := table.ParseNumber(value, "point")
	hasCode := func(text string) bool { return strings.ContainsAny(text, "0123456789@") }
	hasCapital := func(text string) bool { return strings.ContainsFunc(text, unicode.IsUpper) }
	return isNumber || hasCode(value) && !hasCode(name) || hasCapital(value) && !hasCapital(name)
}

// isMultilineJSON reports whether the file starts with a JSON value that spans lines.
func (s *sample) isMultilineJSON() bool {
	if len(s.lines) < 2 || !startsAsMarkup().MatchString(s.lines[0]) {
		return false
	}
	decode := func(text string) error { return json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage)) }
	if !errors.Is(decode(s.lines[0]), io.ErrUnexpectedEOF) {
		return false
	}
	err := decode(s.lines[0] + "\n" + s.lines[1])
	return len(s.lines[0]) < maxSampleLineBytes && (err == nil || errors.Is(err, io.ErrUnexpectedEOF))
}

// hasMultilineRecords reports whether records span lines, so that a repeated line is not
// a duplicate: XML, indented blocks, short paragraphs, one "key: value" on each line, or
// a time stamp on the first line of each only.
func (s *sample) hasMultilineRecords() bool {
	const maxParagraphLines, maxStampedLines = 30, 10
	indentedCount, stampedCount, keys := 0, 0, map[string]int{}
	for _, line := range s.lines {
		if indentedText().MatchString(line) {
			indentedCount++
		}
		if leadingStamp().MatchString(line) {
			stampedCount++
		}
		key, _, _ := strings.Cut(leadingKey().FindString(line), ":")
		keys[key]++
	}
	keyedCount := len(s.lines) - keys[""]
	delete(keys, "")
	isXML := strings.HasPrefix(s.lines[0], "<") && startsAsMarkup().MatchString(s.lines[0]) && !strings.Contains(s.lines[0], "@")
	isNested := 4*indentedCount >= len(s.lines) && indentedCount < len(s.lines)
	hasParagraphs := s.paragraphCount > 2 && s.lineCount >= 2*s.paragraphCount && s.lineCount <= maxParagraphLines*s.paragraphCount
	isKeyed := len(keys) > 1 && 2*len(keys) <= keyedCount && 2*keyedCount > len(s.lines)
	hasStampedBlocks := stampedCount > 1 && 2*stampedCount <= len(s.lines) && len(s.lines) <= maxStampedLines*stampedCount
	return isXML || s.separator == 0 && (hasStampedBlocks || isNested || hasParagraphs || isKeyed)
}

var (
	indentedText = compileLazily(`^\s+(?:- )?[\pL"<]`)
	leadingKey   = compileLazily(`^\pL[\pL _;=-]{0,30}(?::[^/\\]| = )`)
)
