package dedup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/output"
)

// file is one input, in a form that can be read several times.
type file struct {
	given string // the path as the user gave it
	// whole covers the bytes that the file had when it was opened, so that a log may grow meanwhile.
	whole  input.Partition
	parts  []input.Partition
	form   input.Form
	sample *sample
}

// partitionSize is how many bytes of a file one task reads.
const partitionSize = 4 << 20

func openFile(ctx context.Context, path string, cfg Config) (_ *file, err error) {
	f := &file{given: path, whole: input.Partition{Path: path, Encoding: cfg.Table.Encoding}}
	defer func() {
		if err != nil {
			f.close()
			err = renamed{err, f.withName(err.Error())}
		}
	}()
	if input.IsPipe(path) {
		if cfg.OnCluster() {
			return nil, fmt.Errorf("%s is a pipe, which a cluster's workers cannot read: save it to a file that they share", input.Name(path))
		}
		if err := f.spool(ctx); err != nil {
			return nil, err
		}
	}
	if f.parts, err = input.Split(ctx, f.whole.Path, cfg.Table.Encoding, cmp.Or(cfg.Table.RangeBytes, partitionSize)); err != nil {
		return nil, err
	}
	for i := range f.parts {
		f.parts[i].Whole = false
		f.whole.Length += f.parts[i].Length
	}
	return f, f.inspect(ctx)
}

// spool copies a pipe to a temporary file, which then stands for it.
func (f *file) spool(ctx context.Context) error {
	copied, err := os.OpenFile(output.ScratchPath(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("creating a temporary copy of %s: %w", input.Name(f.given), err)
	}
	f.whole.Path = copied.Name()
	return cmp.Or(input.Spool(ctx, f.given, f.whole.Encoding, copied), copied.Close())
}

func (f *file) close() {
	if f.whole.Path != f.given {
		os.Remove(f.whole.Path)
	}
}

// withName returns a message with the input's name in place of its copy's.
func (f *file) withName(message string) string {
	if f.whole.Path == f.given {
		return message
	}
	return strings.ReplaceAll(message, f.whole.Path, input.Name(f.given))
}

func (r *Result) withNames(message string) string {
	for _, f := range r.files {
		message = f.withName(message)
	}
	return message
}

// renamed is an error with another message.
type renamed struct {
	error
	message string
}

func (e renamed) Error() string { return e.message }
func (e renamed) Unwrap() error { return e.error }

func (f *file) isEmpty() bool { return len(f.sample.lines) == 0 }

var (
	tableName = compileLazily(`(?i)\.[ct]sv(?:\.gz|\.zst)?$`)
	logName   = compileLazily(`(?i)(?:[._]|^sys)log(?:[.-][\d-]+)?(?:\.gz|\.zst)?$`)
)

func (f *file) isTable() bool { return f.sample.hasHeader || tableName().MatchString(f.given) }

func (f *file) isNamedAsLog() bool { return logName().MatchString(filepath.Base(f.given)) }

func (f *file) isJSON() bool {
	line := f.sample.lines[0]
	return startsAsMarkup().MatchString(line) && strings.TrimSpace(line)[0] != '<'
}

// inspect reads the file's form and its sample.
func (f *file) inspect(ctx context.Context) error {
	start, err := f.whole.Open(ctx)
	if err != nil {
		return err
	}
	f.form = start.Form()
	start.Close()
	f.sample, err = readSample(ctx, f.whole)
	return err
}

// eachChunk calls visit with a partition's chunks, until it returns an error or [io.EOF].
func eachChunk(ctx context.Context, part input.Partition, visit func(input.Chunk) error) error {
	r, err := part.Open(ctx)
	if err != nil {
		return err
	}
	defer r.Close()
	for chunk := (input.Chunk{}); err == nil; {
		if chunk, err = r.Next(chunk.Raw); err == nil {
			err = visit(chunk)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
