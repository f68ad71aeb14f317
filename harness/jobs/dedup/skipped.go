package dedup

import (
	"bytes"
	"context"
	"strconv"

	"github.com/quarry/quarry/algos/engine"
)

// skippedRecords lists a partition's records below the header that are not compared:
// blank rows and repeated headers. The audit gives them the label NA.
type skippedRecords struct {
	Lines engine.Kept[int64]
	// TrailingBlanks is the number of blank lines that end the partition.
	TrailingBlanks int
	// HasText is false if the partition has only blank lines.
	HasText bool

	pending []int64
}

// add notes an entry, compared or not.
func (s *skippedRecords) add(e entry) {
	if e.compared || len(bytes.TrimSpace(e.raw)) > 0 {
		s.TrailingBlanks, s.HasText = 0, true
	} else if e.belowHeader {
		s.TrailingBlanks++
	}
	if !e.compared && e.belowHeader {
		s.pending = append(s.pending, int64(e.line))
	}
}

// keepLines leaves the line numbers with the engine.
func (s *skippedRecords) keepLines(ctx context.Context) (err error) {
	s.Lines, err = engine.Keep(ctx, s.pending)
	s.pending = nil
	return err
}

// removeTrailingBlanks removes the blank lines at the end of each file from the selections of its sources.
func removeTrailingBlanks(selections []selection, sources []source) {
	atEnd := false
	for i := len(sources) - 1; i >= 0; i-- {
		if atEnd = atEnd || i == len(sources)-1 || sources[i].File != sources[i+1].File; atEnd {
			skipped := &selections[i].Skipped
			skipped.Lines, _ = skipped.Lines.Cut(skipped.Lines.Len() - skipped.TrailingBlanks)
			atEnd = !skipped.HasText
		}
	}
}

// appendSkipped appends the audit's rows for the lines before end, each after prefix, and returns the other lines.
func appendSkipped(text, prefix []byte, lines []int64, end int64) (_ []byte, rest []int64) {
	for ; len(lines) > 0 && lines[0] < end; lines = lines[1:] {
		text = strconv.AppendInt(append(text, prefix...), lines[0], 10)
		text = append(text, ",NA,NA,NA\n"...)
	}
	return text, lines
}
