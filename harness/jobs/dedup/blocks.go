package dedup

import (
	"bytes"
	"context"
	"fmt"

	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/table"
)

// layout is how a file that is read as records divides into them.
type layout int

const (
	tableLayout    layout = iota
	jsonLayout            // JSON values, or the elements of an array, on any number of lines
	documentLayout        // records of unknown extent, so that every line is kept
)

// eachBlock calls visit with the records of a whole file in [jsonLayout] or [documentLayout].
// One that cannot be dropped without damage to the rest gets a field that is unique.
func (s source) eachBlock(ctx context.Context, visit func(table.Record) error) error {
	const maxBlockBytes = 1 << 20
	var (
		scanner               jsonScanner
		text, raw             []byte
		firstLine, startDepth int
	)
	flush := func() error {
		if len(raw) == 0 {
			return nil
		}
		key := string(bytes.TrimSpace(text))
		if s.Sheet.Layout == documentLayout || !scanner.isRemovable(key, startDepth) {
			key = fmt.Sprintf("\x00%d:%d", s.File, firstLine)
		}
		record := table.Record{Line: firstLine, Fields: []string{key}, Raw: string(raw)}
		text, raw = text[:0], raw[:0]
		return visit(record)
	}
	err := eachChunk(ctx, s.Range.Partition, func(chunk input.Chunk) error {
		rest := chunk.Raw
		for number, line := range chunk.Lines() {
			if len(raw) == 0 {
				firstLine, startDepth = number, scanner.depth
			}
			end := len(rest)
			if i := bytes.IndexByte(rest, '\n'); i >= 0 {
				end = i + 1
			}
			text, raw, rest = append(text, line...), append(raw, rest[:end]...), rest[end:]
			if s.Sheet.Layout == jsonLayout {
				scanner.scanLine(line)
			}
			if scanner.depth > scanner.recordDepth && len(raw) < maxBlockBytes {
				continue
			}
			if err := flush(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

// jsonScanner tracks the nesting of JSON text.
type jsonScanner struct {
	depth int
	// recordDepth is the depth between records: 1 in a top-level array, and otherwise 0.
	recordDepth int
}

func (s *jsonScanner) scanLine(line []byte) {
	inString := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '[' && s.depth == 0:
			s.depth, s.recordDepth = 1, 1
		case c == '{' && s.depth == 0:
			s.depth, s.recordDepth = 1, 0
		case c == '[' || c == '{':
			s.depth++
		case c == ']' || c == '}':
			s.depth = max(s.depth-1, 0)
		}
	}
}

// isRemovable reports whether the JSON stays valid without the text just scanned, which
// began at startDepth. An array's element must take one comma with it.
func (s *jsonScanner) isRemovable(text string, startDepth int) bool {
	if text == "" || startDepth != s.recordDepth || s.depth != s.recordDepth {
		return false
	}
	return s.recordDepth == 0 || (text[0] == ',') != (text[len(text)-1] == ',')
}
