package dedup

import (
	"bytes"
	"context"
	"errors"
	"unicode/utf8"

	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/jobs/dedup/internal/multiline"
)

// source describes a run of a file's lines to the tasks that read it.
type source struct {
	Range table.Range
	// Sheet is set if the file is read as a table.
	Sheet *sheet
	// Form is the file's, if what is kept must be cut from its stored bytes.
	Form input.Form
	File int
	// Multiline says that an event may have several lines. IsStrict is as in [multiline.Assembler].
	Multiline, IsStrict bool
}

// StoredSize implements [engine.Described].
func (s source) StoredSize() int64 { return s.Range.Length }

// lineSources returns the files' partitions, to be read as lines.
func (r *Result) lineSources() (sources []source) {
	for i, f := range r.files {
		for _, part := range f.parts {
			sources = append(sources, source{Range: table.Range{Partition: part}, File: i})
		}
	}
	return sources
}

var read = engine.NewTask("dedup.read", func(ctx context.Context, _ int, s source, _ struct{}) (dedup.Lines, error) {
	if s.Sheet != nil {
		return func(visit func([]byte)) error { return s.eachRow(ctx, visit) }, nil
	}
	return func(visit func([]byte)) error { return s.eachLine(ctx, visit) }, nil
})

// eachLine calls visit with every line, which holds those that continue it.
func (s source) eachLine(ctx context.Context, visit func([]byte)) error {
	events, part := multiline.Buffer{Visit: visit, IsStrict: s.IsStrict}, s.Range.Partition
	add := visit
	if s.Multiline {
		add = events.Add
	}
	err := eachChunk(ctx, part, func(chunk input.Chunk) error {
		for _, line := range chunk.Lines() {
			add(line)
		}
		return nil
	})
	events.Flush()
	if errors.Is(err, input.ErrLongLine) && part.Offset > 0 { // its number counts from the partition's start
		part.Offset, part.Length = 0, part.Offset+part.Length
		if inFile := eachChunk(ctx, part, func(input.Chunk) error { return nil }); inFile != nil {
			return inFile
		}
	}
	return err
}

// entry is a line or a record, as it is printed.
type entry struct {
	raw  []byte
	line int // in the file for a table, and otherwise in the partition
	// compared is false for a table's header or blank line, and decodes for what is not valid in its encoding.
	compared, decodes bool
	// continues says that it is not the first line of its event. event and run are as in [multiline.Line].
	continues  bool
	event, run int
	// belowHeader and omitted apply to a table's record that is not compared: the first
	// gives it a row in the audit, and the second leaves it out of the output.
	belowHeader, omitted bool
}

func (s source) eachEntry(ctx context.Context, visit func(entry) error) error {
	if s.Sheet != nil {
		return s.eachRecordEntry(ctx, visit)
	}
	assembler := multiline.Assembler{IsStrict: s.IsStrict}
	return eachChunk(ctx, s.Range.Partition, func(chunk input.Chunk) error {
		allDecode, rest := utf8.Valid(chunk.Text), chunk.Raw
		for number, text := range chunk.Lines() {
			raw := rest
			if end := bytes.IndexByte(rest, '\n'); end >= 0 {
				raw, rest = rest[:end+1], rest[end+1:]
			}
			e := entry{raw: raw, line: number, compared: true, decodes: allDecode || utf8.Valid(text)}
			if s.Multiline {
				line := assembler.Add(text)
				e.continues, e.event, e.run = line.Continues, line.Event, line.Run
			}
			if err := visit(e); err != nil {
				return err
			}
		}
		return nil
	})
}
