package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
)

const (
	// MaxLine is the length in bytes of the longest line that can be read.
	MaxLine = 16 << 20
	// ChunkSize is the usual length in bytes of a [Chunk].
	ChunkSize = 256 << 10
)

// ErrLongLine reports a line of more than [MaxLine] bytes.
var ErrLongLine = fmt.Errorf("the line is longer than the limit of %d MiB", MaxLine>>20)

// LineError is a fault in one line of an input.
type LineError struct {
	Name string // see [Name]
	Line int    // from 1
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("%s:%d: %v", e.Name, e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }

// Chunk is a run of whole lines. Each ends in '\n', except perhaps the last of
// the input.
type Chunk struct {
	// Text is the lines in UTF-8.
	Text []byte
	// Raw is the same lines in the file's own encoding, without a byte-order
	// mark. For UTF-8 and UTF-16 it is Text. A lone carriage return that ends a line
	// is a newline in both; [StoredLines] has the very bytes.
	Raw []byte
	// Line is the number of the first line, from 1 at the start of the partition.
	Line int
}

// Lines yields each line's number and its text without "\n" or "\r\n".
func (c Chunk) Lines() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for number, text := c.Line, c.Text; len(text) > 0; number++ {
			line := text
			text = nil
			if end := bytes.IndexByte(line, '\n'); end >= 0 {
				line, text = line[:end], line[end+1:]
			}
			if n := len(line); n > 0 && line[n-1] == '\r' {
				line = line[:n-1]
			}
			if !yield(number, line) {
				return
			}
		}
	}
}

// Lines returns how many lines have been read, overlong ones included.
func (r *Reader) Lines() int { return r.lines }

// Next returns the next chunk, or [io.EOF] after the last. The chunk is stored
// in buf if that is large enough, so pass nil to keep chunks, or the Raw of a
// chunk that is done with. From a pipe, lines are returned as they arrive.
//
// A line over the limit gives a [*LineError] that wraps [ErrLongLine]; the next
// call goes on after that line. Any other error is final.
func (r *Reader) Next(buf []byte) (Chunk, error) {
	if err := context.Cause(r.ctx); err != nil {
		return Chunk{}, err
	}
	if r.err != nil && len(r.rest) == 0 {
		return Chunk{}, r.err
	}
	buf = append(slices.Grow(buf[:0], ChunkSize), r.rest...)
	r.rest = r.rest[:0]
	end := bytes.LastIndexByte(buf, '\n') + 1
	for r.err == nil && (end == 0 || !r.live && len(buf) < ChunkSize) {
		if len(buf) > MaxLine {
			r.lines++
			r.skipping = true
			return Chunk{}, &LineError{r.name, r.lines, ErrLongLine}
		}
		from := len(buf)
		buf = r.fill(buf)
		if i := bytes.LastIndexByte(buf[from:], '\n'); i >= 0 {
			end = from + i + 1
		}
	}
	if errors.Is(r.err, io.EOF) {
		if r.holdsUnterminated {
			r.unterminated = bytes.Clone(buf[end:])
			buf = buf[:end]
		}
		end = len(buf)
	}
	if end == 0 {
		return Chunk{}, r.err
	}
	r.rest = append(r.rest, buf[end:]...)
	return r.chunk(buf[:end])
}

// HoldUnterminated makes [Reader.Next] leave out a last line that has no line end, since
// its writer may not have finished it.
func (r *Reader) HoldUnterminated() { r.holdsUnterminated = true }

// Unterminated returns the line that [Reader.HoldUnterminated] held back, once
// [Reader.Next] has returned [io.EOF]. It is empty if there is none, and on a second call.
func (r *Reader) Unterminated() (Chunk, error) {
	line := r.unterminated
	if r.unterminated = nil; len(line) == 0 {
		return Chunk{}, nil
	}
	return r.chunk(line)
}

// fill appends one read to buf, less what belongs to an overlong line.
func (r *Reader) fill(buf []byte) []byte {
	room := ChunkSize - len(buf)
	if room <= 0 {
		room = min(ChunkSize, MaxLine+1-len(buf))
	}
	buf = slices.Grow(buf, room)
	n, err := r.source.Read(buf[len(buf) : len(buf)+room])
	fresh := buf[len(buf) : len(buf)+n]
	if r.skipping {
		_, after, found := bytes.Cut(fresh, []byte{'\n'})
		n, r.skipping = copy(fresh, after), !found
	}
	switch {
	case errors.Is(err, io.EOF):
		r.err = io.EOF
	case err != nil || r.ctx.Err() != nil:
		r.err = r.explain(err)
	}
	return buf[:len(buf)+n]
}

func (r *Reader) chunk(raw []byte) (Chunk, error) {
	chunk := Chunk{Text: raw, Raw: raw, Line: r.lines + 1}
	r.lines += bytes.Count(raw, []byte{'\n'})
	if raw[len(raw)-1] != '\n' {
		r.lines++
	}
	if r.decoder != nil {
		var err error
		if chunk.Text, err = decodeAll(r.decoder, raw); err != nil {
			r.err = r.explain(err)
			return Chunk{}, r.err
		}
	}
	return chunk, nil
}
