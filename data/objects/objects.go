// Package objects lets inputs and outputs be in an object store, under paths such
// as s3://bucket/key. It holds no client: a program that links one registers it.
package objects

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"
)

// Store is the objects of one scheme. Each method takes a whole path.
type Store interface {
	Size(ctx context.Context, path string) (int64, error)
	// Read returns length bytes from offset, or all up to Size for -1.
	Read(ctx context.Context, path string, offset, length int64) (io.ReadCloser, error)
	// Write puts at path what write writes, unless that fails.
	Write(ctx context.Context, path string, write func(io.Writer) error) error
}

var stores sync.Map // by scheme

// Register makes store serve the paths that start with scheme and "://".
func Register(scheme string, store Store) { stores.Store(scheme, store) }

// At returns the store that serves path, or nil for a path of the file system.
func At(path string) Store {
	scheme, _, isURL := strings.Cut(path, "://")
	if store, ok := stores.Load(scheme); ok && isURL {
		return store.(Store)
	}
	return nil
}

// Open returns an object as a file. Reads that follow one another share a
// request, so one goroutine at a time may use it. Content that is shorter or longer
// than the size that the store reports is an error.
func Open(ctx context.Context, store Store, path string) (file *io.SectionReader, release func(), err error) {
	size, err := store.Size(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	r := &reader{request: func(offset int64) (io.ReadCloser, error) {
		body, err := store.Read(ctx, path, offset, -1)
		if err != nil {
			return nil, err
		}
		return ExpectLength(body, size-offset), nil
	}}
	return io.NewSectionReader(r, 0, size), r.release, nil
}

type reader struct {
	request func(offset int64) (io.ReadCloser, error)
	body    io.ReadCloser
	offset  int64 // of body
}

func (r *reader) ReadAt(p []byte, offset int64) (n int, err error) {
	if r.body == nil || offset != r.offset {
		r.release()
		if r.body, err = r.request(offset); err != nil {
			return 0, err
		}
	}
	if n, err = io.ReadFull(r.body, p); err != nil {
		r.release()
	}
	r.offset = offset + int64(n)
	return n, err
}

func (r *reader) release() {
	if r.body != nil {
		r.body.Close()
		r.body = nil
	}
}

// ExpectLength returns a reader of body that fails unless body has exactly length bytes.
// It withholds the last read until it has seen the end, so a caller that stops at length
// gets the error too.
func ExpectLength(body io.ReadCloser, length int64) io.ReadCloser {
	return &exactReader{ReadCloser: body, length: length}
}

type exactReader struct {
	io.ReadCloser
	length, offset int64
	err            error // of every later read
}

func (r *exactReader) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.ReadCloser.Read(p)
	r.offset += int64(n)
	if err == nil && r.offset == r.length {
		var extraCount int
		extraCount, err = io.ReadFull(r.ReadCloser, make([]byte, 1))
		r.offset += int64(extraCount)
	}
	switch {
	case r.offset > r.length:
		err = fmt.Errorf("the store returned more than the expected %d bytes: the object was replaced or is transcoded", r.length)
	case err == nil:
		return n, nil
	case r.offset == r.length && errors.Is(err, io.EOF):
		r.err = io.EOF
		return n, r.err
	case errors.Is(err, io.EOF):
		err = fmt.Errorf("the store returned %d bytes, expected %d: %w", r.offset, r.length, io.ErrUnexpectedEOF)
	}
	r.err = &fs.PathError{Op: "read", Path: "object", Err: err}
	return 0, r.err
}
