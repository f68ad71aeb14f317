package accesslog

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"unsafe"

	"github.com/quarry/quarry/data/input"
)

// sampleBytes is the length of the start of a file from which [inferOrder] judges.
const sampleBytes = 256 << 10

// lineReader reads the lines of a part, and gives the start of its file on demand.
type lineReader struct {
	part   Part
	reader *input.Reader
	// A pipe cannot be reopened, so its start is kept in sample, and the chunks that
	// were read early to fill sample wait in pending.
	sample  []byte
	pending []readResult
}

type readResult struct {
	chunk input.Chunk
	err   error
}

// openLines returns a reader of the part. The caller closes its reader field.
func (p Part) openLines(ctx context.Context) (*lineReader, error) {
	reader, err := p.Open(ctx)
	if err != nil {
		return nil, err
	}
	if p.ReadAhead {
		reader.ReadAhead()
	}
	return &lineReader{part: p, reader: reader}, nil
}

var buffers = sync.Pool{New: func() any { return new([input.ChunkSize]byte) }}

// visitLines calls visit with each line, or the reason why it cannot be read, until
// visit returns false. The line's memory is used again after the call.
func (l *lineReader) visitLines(visit func(number int, line string, unread error) bool) error {
	buffer := buffers.Get().(*[input.ChunkSize]byte)
	defer buffers.Put(buffer)
	for chunk, err := l.nextChunk(buffer[:]); !errors.Is(err, io.EOF); chunk, err = l.nextChunk(chunk.Raw) {
		if long, ok := errors.AsType[*input.LineError](err); ok {
			if !visit(long.Line, "", long.Err) {
				return nil
			}
		} else if err != nil {
			return err
		}
		for number, line := range chunk.Lines() {
			if !visit(number, unsafe.String(unsafe.SliceData(line), len(line)), nil) {
				return nil
			}
		}
	}
	return nil
}

func (l *lineReader) nextChunk(buffer []byte) (input.Chunk, error) {
	if len(l.pending) > 0 {
		next := l.pending[0]
		l.pending = l.pending[1:]
		return next.chunk, next.err
	}
	chunk, err := l.reader.Next(buffer)
	if l.reader.Live() {
		l.extendSample(chunk.Text)
	}
	return chunk, err
}

func (l *lineReader) extendSample(text []byte) {
	l.sample = append(l.sample, text[:min(len(text), sampleBytes-len(l.sample))]...)
}

// readSample returns the lines within the first sampleBytes of the part's file, so
// that every part of a file, however it is stored, sees the same.
func (l *lineReader) readSample(ctx context.Context) string {
	source := l
	if !l.reader.Live() {
		file := input.Partition{Path: l.part.Path, Encoding: l.part.Encoding, Whole: true, Stamp: l.part.Stamp}
		var err error
		if source, err = (Part{Partition: file}).openLines(ctx); err != nil {
			return "" // The file's first part reports the error.
		}
		defer source.reader.Close()
	}
	for err := error(nil); err == nil && len(source.sample) < sampleBytes; {
		var chunk input.Chunk
		chunk, err = source.reader.Next(nil)
		source.extendSample(chunk.Text)
		source.pending = append(source.pending, readResult{chunk, err})
	}
	if len(source.sample) < sampleBytes {
		return string(source.sample)
	}
	return string(source.sample[:bytes.LastIndexByte(source.sample, '\n')+1])
}

// eachLine is [lineReader.visitLines] on a new reader of the part.
func (p Part) eachLine(ctx context.Context, visit func(number int, line string, unread error) bool) error {
	lines, err := p.openLines(ctx)
	if err != nil {
		return err
	}
	defer lines.reader.Close()
	return lines.visitLines(visit)
}
