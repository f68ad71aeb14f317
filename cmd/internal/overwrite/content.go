package overwrite

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"regexp"

	"github.com/zeebo/xxh3"

	"github.com/quarry/quarry/data/input"
)

// sample is the start of a file, decompressed and decoded if it is text.
type sample []byte

const sampleSize = 64 << 10

func readSample(ctx context.Context, path, encoding string) sample {
	var file io.ReadCloser
	file, err := input.Open(ctx, path, encoding)
	if err != nil { // It is not text, as with an image.
		if file, err = os.Open(path); err != nil {
			return nil
		}
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, sampleSize)) // A truncated file has a sample too.
	return content
}

// outputSignature matches the start of a label file, an audit or a list of rejected
// lines, a model and a figure.
var outputSignature = regexp.MustCompile(`^("?label"?(,"?visit"?,|\r?\n)|file,line,(label|reason),|\{\s*"format":\s*"quarry-|<\?xml|<svg|.PNG\r\n|%PDF-)`)

func (s sample) hasOutputSignature() bool { return outputSignature.Match(s) }

// lines returns the lines that are not blank.
func (s sample) lines() [][]byte {
	return bytes.FieldsFunc(s, func(r rune) bool { return r == '\n' || r == '\r' })
}

var (
	numberPattern = regexp.MustCompile(`[0-9]+`)
	wordPattern   = regexp.MustCompile(`\s\S*\pL`)
)

// isData reports whether the sample reads as a log or a table: at least half of its
// lines have a number or, if there is only one line, it has several.
func (s sample) isData() bool {
	const minNumbersInOneLine = 3
	lines := s.lines()
	if len(lines) < 2 {
		return len(numberPattern.FindAll(s, minNumbersInOneLine)) == minNumbersInOneLine
	}
	numericLineCount := 0
	for _, line := range lines {
		if numberPattern.Match(line) {
			numericLineCount++
		}
	}
	return 2*numericLineCount >= len(lines)
}

// isRepetitive reports whether at least a third of the lines repeat an earlier one, as in
// a file that has not been deduplicated. Numbers are ignored in a line of several words.
func (s sample) isRepetitive() bool {
	const minWordsInMessage = 2
	lines := s.lines()
	templates := map[string]bool{}
	for _, line := range lines {
		if len(wordPattern.FindAll(line, minWordsInMessage)) == minWordsInMessage {
			line = numberPattern.ReplaceAll(line, nil)
		}
		templates[string(line)] = true
	}
	return len(lines) > 0 && 3*(len(lines)-len(templates)) >= len(lines)
}

// isSelectionOfInputs reports whether the file at path could be the result of filtering
// the inputs: they have each of its lines, it is not a repetitive copy of one, and no
// later file among them includes it whole, as a concatenation or a newer export does.
func (c Command) isSelectionOfInputs(ctx context.Context, path string, start sample) bool {
	const minIncludedLines = 3 // Fewer are consecutive by chance.
	unmatched := map[uint64]struct{}{}
	var hashes []uint64
	lineCount, err := c.hashLines(ctx, path, func(hash uint64) {
		unmatched[hash] = struct{}{}
		hashes = append(hashes, hash)
	})
	if err != nil || lineCount == 0 {
		return false
	}
	body := hashes[min(1, lineCount-1):] // A concatenation of tables has only one header.
	for _, inputPath := range c.Inputs {
		if !hasContent(ctx, inputPath) { // A pipe cannot be read twice.
			continue
		}
		runLength := 0 // of consecutive lines that match the start of body
		// The command reports an input that it cannot read.
		inputLineCount, _ := c.hashLines(ctx, inputPath, func(hash uint64) {
			delete(unmatched, hash)
			switch {
			case runLength == len(body):
			case hash == body[runLength]:
				runLength++
			case hash == body[0]:
				runLength = 1
			default:
				runLength = 0
			}
		})
		if runLength == len(body) && lineCount >= minIncludedLines && !isNewer(path, inputPath) {
			return false
		}
		if len(unmatched) == 0 {
			return inputLineCount != lineCount || !start.isRepetitive()
		}
	}
	return false
}

// isNewer reports whether path was modified after other, or either time is unknown.
func isNewer(path, other string) bool {
	info, err := os.Stat(path)
	otherInfo, otherErr := os.Stat(other)
	return err != nil || otherErr != nil || info.ModTime().After(otherInfo.ModTime())
}

// hashLines calls visit with the hash of each line of a file, without its line end.
func (c Command) hashLines(ctx context.Context, path string, visit func(hash uint64)) (lineCount int, err error) {
	file, err := input.Open(ctx, path, c.Encoding)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	scanner := bufio.NewScanner(file)
	scanner.Buffer(make([]byte, sampleSize), input.MaxLine)
	for ; ctx.Err() == nil && scanner.Scan(); lineCount++ {
		visit(xxh3.Hash(scanner.Bytes()))
	}
	return lineCount, errors.Join(scanner.Err(), ctx.Err())
}
