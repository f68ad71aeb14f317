// Package input reads users' text files: a path or "-" for standard input,
// plain or compressed with gzip or zstd, in any encoding, as runs of whole lines.
//
// Text comes out as UTF-8. Bytes that do not decode are never replaced by a
// common mark: the text is then not valid UTF-8, and lines that differ in the
// file differ in the text.
package input

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/transform"

	"github.com/quarry/quarry/data/objects"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Name returns what messages call the input at path.
func Name(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}

// Reader reads one input, or one [Partition] of it, a [Chunk] at a time.
type Reader struct {
	ctx     context.Context
	stop    func() // ends ctx
	name    string
	source  io.Reader
	decoder transform.Transformer // applied to each chunk; nil for UTF-8
	closers []func()
	stored  counter       // the bytes on disk or from a pipe
	waiting *bufio.Reader // those of them that are read and not yet used; nil under zstd
	size    int64         // of stored, or 0 for a pipe
	live    bool          // a pipe or terminal, whose lines must not wait for a full chunk
	packing string        // "gzip", "zstd" or ""
	recoded bool          // the source's offsets are not those of the file
	form    Form

	rest     []byte // read, and not yet a whole line
	lines    int
	skipping bool // within a line that is too long
	err      error

	holdsUnterminated bool
	unterminated      []byte
}

// Open opens the file at path, or standard input for [Stdin]. Compression is
// known by content. encoding is a name such as "gbk" or "windows-1252", or ""
// for UTF-8; a byte-order mark overrides it. Reading stops when ctx is done,
// even on an idle pipe.
func Open(ctx context.Context, path, encoding string) (*Reader, error) {
	return Partition{Path: path, Encoding: encoding, Whole: true}.Open(ctx)
}

// FromText returns a reader of UTF-8 text that is in memory.
func FromText(name, text string) *Reader {
	return &Reader{ctx: context.Background(), name: name, source: strings.NewReader(strings.TrimPrefix(text, utf8Mark))}
}

// ReadSettings returns the text of a file of settings, which may have up to 64 KiB.
func ReadSettings(path string) ([]byte, error) {
	const most = 64 << 10
	r, err := Open(context.Background(), path, "")
	if err != nil {
		return nil, err
	}
	defer r.Close()
	text, err := io.ReadAll(io.LimitReader(r, most+1))
	if len(text) > most {
		return nil, fmt.Errorf("%s: a file of settings may have at most %d KiB", r.name, most>>10)
	}
	return text, err
}

// Name returns what messages call this input.
func (r *Reader) Name() string { return r.name }

// Live reports whether the input is a pipe or a terminal, which may never end
// and cannot be read twice.
func (r *Reader) Live() bool { return r.live }

// Fraction returns the share of the stored bytes that has been read, or 0 for
// a pipe.
func (r *Reader) Fraction() float64 {
	if a, ok := r.source.(*ahead); ok {
		return a.fraction
	}
	return r.storedFraction()
}

func (r *Reader) storedFraction() float64 {
	if r.size == 0 {
		return 0
	}
	offset := r.stored.read.Load()
	if r.waiting != nil {
		offset -= int64(r.waiting.Buffered())
	}
	return min(1, float64(offset)/float64(r.size))
}

// counter counts the bytes that are read, which zstd does on a goroutine of its own.
type counter struct {
	source io.Reader
	read   atomic.Int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	c.read.Add(int64(n))
	return n, err
}

// Read reads the text as bytes, for a file that is not made of lines. It takes the
// place of [Reader.Next], and only a byte-order mark changes the encoding.
func (r *Reader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = r.explain(err)
	}
	return n, err
}

// Close releases the input. It leaves standard input open.
func (r *Reader) Close() error {
	for len(r.closers) > 0 {
		last := len(r.closers) - 1
		r.closers[last]()
		r.closers = r.closers[:last]
	}
	return nil
}

// storedFile is a file or an object.
type storedFile interface {
	io.Reader
	io.ReaderAt
}

func (r *Reader) openFile(path string) (storedFile, error) {
	if store := objects.At(path); store != nil {
		object, release, err := objects.Open(r.ctx, store, path)
		if err != nil {
			return nil, err
		}
		r.size, r.closers = object.Size(), append(r.closers, release)
		return object, nil
	}
	file := os.Stdin
	if path != Stdin {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		r.closers = append(r.closers, func() { file.Close() })
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, errors.New("is a folder, not a file")
	}
	if r.live = !info.Mode().IsRegular(); !r.live {
		r.size = info.Size()
	}
	return file, nil
}

// interruptible returns source's bytes through a pipe that ctx can break.
func (r *Reader) interruptible(source io.Reader) io.Reader {
	out, in := io.Pipe()
	go func() {
		_, err := io.CopyBuffer(in, struct{ io.Reader }{source}, make([]byte, bufferSize))
		in.CloseWithError(err)
	}()
	stop := context.AfterFunc(r.ctx, func() { in.CloseWithError(context.Cause(r.ctx)) })
	r.closers = append(r.closers, func() { stop(); out.Close() })
	return out
}

const bufferSize = 64 << 10

// decompress returns the content of a gzip or zstd stream, or else source's own.
func (r *Reader) decompress(source io.Reader) (*bufio.Reader, error) {
	stored := bufio.NewReaderSize(source, bufferSize)
	r.waiting = stored
	switch r.packing = detectCompression(stored); r.packing {
	case "gzip":
		content, err := gzip.NewReader(stored)
		return bufio.NewReaderSize(content, bufferSize), err
	case "zstd":
		r.waiting = nil
		content, err := zstd.NewReader(stored)
		if err != nil {
			return nil, err
		}
		r.closers = append(r.closers, content.Close)
		return bufio.NewReaderSize(content, bufferSize), nil
	}
	return stored, nil
}

// detectCompression returns "gzip", "zstd" or "".
func detectCompression(stored *bufio.Reader) string {
	switch {
	case startsWith(stored, "\x1f\x8b"):
		return "gzip"
	case startsWith(stored, "\x28\xb5\x2f\xfd"), startsWith(stored, "\x50\x2a\x4d\x18"):
		return "zstd"
	}
	return ""
}

// startsWith waits for no more bytes than it takes to tell.
func startsWith(source *bufio.Reader, magic string) bool {
	for n := 1; n <= len(magic); n++ {
		if start, _ := source.Peek(n); string(start) != magic[:n] {
			return false
		}
	}
	return true
}

// buffered returns the bytes at hand, waiting for one read at most.
func buffered(source *bufio.Reader) ([]byte, error) {
	if _, err := source.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return source.Peek(source.Buffered())
}

// explain puts the input's name, and what went wrong in users' terms, on err.
func (r *Reader) explain(err error) error {
	if cause := context.Cause(r.ctx); cause != nil {
		return cause
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", r.name, pathErr.Err)
	}
	switch {
	case r.packing == "":
		return fmt.Errorf("%s: %w", r.name, err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%s: the %s data is cut short; copy or download the file again: %w", r.name, r.packing, err)
	}
	return fmt.Errorf("%s: the %s data is damaged: %w", r.name, r.packing, err)
}
