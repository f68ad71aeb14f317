package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// IsPipe reports whether path is standard input, a pipe or a device, and so may be readable only once.
func IsPipe(path string) bool {
	if path == Stdin {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// Spool copies the stored bytes of the input at path to w, unchanged. It decodes them
// as [Open] does, and stops at the first error, such as [ErrLongLine], so that an
// endless line or binary data cannot fill the disk.
func Spool(ctx context.Context, path, encoding string, w io.Writer) error {
	r, err := Partition{Path: path, Encoding: encoding, Whole: true}.openWithTee(ctx, spoolWriter{w})
	if err != nil {
		return err
	}
	defer r.Close()
	for chunk := (Chunk{}); err == nil; {
		chunk, err = r.Next(chunk.Raw)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// fullReader fills every read but the last, as a regular file does. Line ends are
// detected from the first read, which therefore must not depend on a pipe's timing.
type fullReader struct{ io.Reader }

func (r fullReader) Read(p []byte) (int, error) {
	n, err := io.ReadFull(r.Reader, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // The next read returns io.EOF.
	}
	return n, err
}

// spoolWriter distinguishes a write error from an error in reading the input.
type spoolWriter struct{ io.Writer }

func (w spoolWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("writing a temporary copy: %w; set TMPDIR to another directory", pathErr.Err)
	}
	return n, err
}
