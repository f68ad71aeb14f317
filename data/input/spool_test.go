package input_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/quarry/quarry/data/input"
)

// spoolPipe returns what Spool copies from a pipe that write fills.
func spoolPipe(t *testing.T, write func(io.Writer)) ([]byte, error) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	go func() {
		write(writer)
		writer.Close()
	}()
	var copied bytes.Buffer
	err = input.Spool(t.Context(), fmt.Sprint("/dev/fd/", reader.Fd()), "", &copied)
	return copied.Bytes(), err
}

type plainWriter struct{ io.Writer }

func (plainWriter) Close() error { return nil }

func newPlainWriter(w io.Writer) io.WriteCloser { return plainWriter{w} }
func newGzipWriter(w io.Writer) io.WriteCloser  { return gzip.NewWriter(w) }

func newZstdWriter(w io.Writer) io.WriteCloser {
	encoder, _ := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1))
	return encoder
}

var spoolForms = map[string]struct {
	newWriter           func(io.Writer) io.WriteCloser
	bom, letter, ending string
}{
	"plain":   {newPlainWriter, "", "x", "\n"},
	"lone CR": {newPlainWriter, "", "x", "\r"},
	"UTF-16":  {newPlainWriter, "\xff\xfe", "\x0a\x4e", "\n\x00"}, // U+4E0A contains a newline byte
	"gzip":    {newGzipWriter, "", "x", "\n"},
	"zstd":    {newZstdWriter, "", "x", "\n"},
}

func TestSpoolRefusesEndlessLine(t *testing.T) {
	for name, form := range spoolForms {
		copied, err := spoolPipe(t, func(pipe io.Writer) {
			w := form.newWriter(pipe)
			block := []byte(strings.Repeat(form.letter, 1<<16))
			_, err := io.WriteString(w, form.bom+form.letter+form.ending)
			for err == nil {
				_, err = w.Write(block)
			}
		})
		lineErr, ok := errors.AsType[*input.LineError](err)
		if !ok || !errors.Is(err, input.ErrLongLine) || lineErr.Line != 2 || len(copied) > input.MaxLine+1<<20 {
			t.Errorf("%s: copied %d bytes with error %v, expected ErrLongLine at line 2", name, len(copied), err)
		}
	}
}

func TestSpoolCopiesStoredBytes(t *testing.T) {
	for name, form := range spoolForms {
		line := strings.Repeat(form.letter, 1<<10) + form.ending
		var stored bytes.Buffer
		w := form.newWriter(&stored)
		_, err := io.WriteString(w, form.bom+strings.Repeat(line, input.MaxLine>>10+1)+form.letter)
		if err := errors.Join(err, w.Close()); err != nil {
			t.Fatal(err)
		}
		copied, err := spoolPipe(t, func(pipe io.Writer) {
			_, _ = pipe.Write(stored.Bytes()[:3]) // a short first write
			_, _ = pipe.Write(stored.Bytes()[3:])
		})
		if err != nil || !bytes.Equal(copied, stored.Bytes()) {
			t.Errorf("%s: copied %d of %d bytes: %v", name, len(copied), stored.Len(), err)
		}
	}
}
