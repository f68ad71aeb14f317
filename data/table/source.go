package table

import (
	"errors"
	"io"
	"strings"
	"time"
	"unsafe"

	"github.com/quarry/quarry/data/input"
)

// block is a run of lines. Its text ends in '\n'; raw is the same lines as stored.
type block struct {
	text, raw string
	line      int
}

// cut divides b at a line start in its text.
func (b block) cut(at int) (before, after block) {
	if at == len(b.text) {
		return b, block{}
	}
	lines, rawAt := strings.Count(b.text[:at], "\n"), 0
	for range lines {
		rawAt += strings.IndexByte(b.raw[rawAt:], '\n') + 1
	}
	return block{b.text[:at], b.raw[:rawAt], b.line}, block{b.text[at:], b.raw[rawAt:], b.line + lines}
}

// source turns an input's chunks into blocks of whole records. It holds back a
// record whose quote is open and lines that may be the footer.
type source struct {
	in      *input.Reader
	held    block
	unseen  bool // held has lines that next has not looked at
	more    bool // the input is a range, and what is held at its end goes to the next
	above   int  // the lines before the input, if they are to be counted
	err     error
	pending chan chunkRead // a read that outlasted the wait for a sample
}

type chunkRead struct {
	input.Chunk
	err error
}

// The sample is sampleLines lines that are not empty, or fewer if they are long.
const (
	sampleLines    = 1000
	sampleBytes    = 256 << 10
	minSampleLines = 30
	// patience is how long a quiet pipe is given to complete the sample.
	patience = 500 * time.Millisecond
)

// firstLines returns the first lines, which stay held. If eager, it makes do with
// what a pipe has sent when it goes quiet or has been slow.
func (s *source) firstLines(eager bool) (block, error) {
	var deadline <-chan time.Time
	end, lines := 0, 0
	for {
		for line := range strings.Lines(s.held.text[end:]) {
			if end += len(line); strings.TrimSpace(line) != "" {
				lines++
			}
			if lines == sampleLines || lines >= minSampleLines && end >= sampleBytes || end > 2*input.MaxLine {
				first, _ := s.held.cut(end)
				return first, nil
			}
		}
		if s.err != nil {
			if errors.Is(s.err, io.EOF) || errors.Is(s.err, input.ErrLongLine) && lines > 1 {
				return s.held, nil
			}
			return block{}, s.err
		}
		if eager && s.in.Live() && deadline == nil && lines >= 3 {
			deadline = time.After(patience)
		}
		if deadline == nil {
			s.hold(s.read(nil))
			continue
		}
		s.pending = make(chan chunkRead, 1)
		go func(done chan<- chunkRead) { done <- s.read(nil) }(s.pending)
		select {
		case read := <-s.pending:
			s.hold(read)
		case <-deadline:
			return s.held, nil
		}
	}
}

func (s *source) read(buf []byte) chunkRead {
	chunk, err := s.in.Next(buf)
	return chunkRead{chunk, err}
}

func (s *source) hold(read chunkRead) {
	s.pending, s.unseen = nil, true
	if s.err = read.err; s.err != nil {
		return
	}
	if s.held.text == "" {
		s.held.line = s.above + read.Line
	}
	s.held.text += view(read.Text)
	s.held.raw += view(read.Raw)
	if !strings.HasSuffix(s.held.text, "\n") {
		s.held.text += "\n"
	}
}

// view returns b as a string without a copy. Whoever keeps a part of it for
// longer than the buffer passed to next is left alone must clone that part.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// liveQuoteLines is how many lines a pipe may send inside one pair of quotes.
const liveQuoteLines = 100

// next returns the next block, read into buf if that is not nil. footerStart
// says where the lines that may be a footer start in a text. After [io.EOF],
// held is the footer. After [input.ErrLongLine], reading may go on.
func (s *source) next(buf []byte, d dialect, footerStart func(string) int) (block, error) {
	for {
		if !s.unseen {
			if err := s.err; err != nil {
				if errors.Is(err, input.ErrLongLine) {
					s.err = nil
				}
				return block{}, err
			}
			if s.pending != nil {
				s.hold(<-s.pending)
			} else {
				s.hold(s.read(buf))
			}
		}
		s.unseen = false
		ready, rest := s.held.cut(s.readyLength(d, footerStart))
		s.held = block{strings.Clone(rest.text), strings.Clone(rest.raw), rest.line}
		if ready.text != "" {
			return ready, nil
		}
	}
}

func (s *source) readyLength(d dialect, footerStart func(string) int) int {
	text := s.held.text
	if s.err != nil && !errors.Is(s.err, io.EOF) {
		return len(text)
	}
	whole := d.wholeRecords(text)
	open := text[whole:]
	if open == "" || s.err != nil && !s.more || len(open) > input.MaxLine || s.in.Live() && strings.Count(open, "\n") > liveQuoteLines {
		return footerStart(text)
	}
	return footerStart(text[:whole])
}
