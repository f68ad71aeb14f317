package scale

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/table"
)

// file is one of a job's inputs.
type file struct {
	name, path string // path differs for a copy
	rows       int
}

// eachRecord calls visit with every record at path as it is stored, and says which are rows.
func (j Job) eachRecord(ctx context.Context, path string, visit func(raw []byte, row bool)) error {
	if !j.Table {
		return eachLine(ctx, path, j.Encoding, func(raw []byte) { visit(raw, true) })
	}
	records, err := table.OpenRecords(ctx, path, table.Options{Encoding: j.Encoding, Format: j.Format})
	if err != nil {
		return err
	}
	defer records.Close()
	for raw := []byte{}; ; {
		record, err := records.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		raw = append(raw[:0], record.Raw...)
		visit(raw, record.Fields != nil)
	}
}

func eachLine(ctx context.Context, path, encoding string, visit func(raw []byte)) error {
	r, err := input.Open(ctx, path, encoding)
	if err != nil {
		return err
	}
	defer r.Close()
	for chunk := (input.Chunk{}); ; {
		if chunk, err = r.Next(chunk.Raw); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, input.ErrLongLine) {
			return err
		}
		for line := range bytes.Lines(chunk.Raw) {
			visit(line)
		}
	}
}

// open counts the rows of the job's inputs. It copies a pipe into dir, to be read again.
func (j Job) open(ctx context.Context, dir string) (files []file, rows int, err error) {
	for _, name := range j.Inputs {
		f := file{name: name, path: name}
		if input.IsPipe(name) {
			if f.path, err = j.spool(ctx, dir, name); err != nil {
				return nil, 0, err
			}
		}
		err := j.eachRecord(ctx, f.path, func(_ []byte, row bool) {
			if row {
				f.rows++
			}
		})
		if err != nil {
			return nil, 0, f.explain(err)
		}
		files, rows = append(files, f), rows+f.rows
	}
	return files, rows, nil
}

// resample writes a plain copy of f with share times its rows into dir. A log keeps
// its first lines, as a shorter period would. A table keeps random rows, as a
// thinner sample would, and repeats them if share is above 1.
func (j Job) resample(ctx context.Context, dir string, f file, share float64) (_ file, err error) {
	sample := file{name: f.name, rows: max(int(math.Round(share*float64(f.rows))), min(f.rows, 1))}
	wanted, left := sample.rows, f.rows
	random := rand.New(rand.NewPCG(0, 0))
	sample.path, err = j.copy(dir, f.name, func(write func([]byte)) error {
		return j.eachRecord(ctx, f.path, func(raw []byte, row bool) {
			if !row {
				write(raw)
				return
			}
			copies := min(wanted, 1)
			if j.Table && left > 0 {
				copies = (wanted + random.IntN(left)) / left
			}
			wanted, left = wanted-copies, left-1
			for range copies {
				if write(raw); !bytes.HasSuffix(raw, []byte("\n")) {
					write([]byte("\n"))
				}
			}
		})
	})
	return sample, err
}

// createCopy creates a file in dir with the extension of the input called name.
func createCopy(dir, name string) (*os.File, error) {
	base := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(name), ".gz"), ".zst")
	return os.CreateTemp(dir, "*"+filepath.Ext(base))
}

// spool copies the pipe called name into dir.
func (j Job) spool(ctx context.Context, dir, name string) (path string, err error) {
	f, err := createCopy(dir, name)
	if err != nil {
		return "", err
	}
	return f.Name(), cmp.Or(input.Spool(ctx, name, j.Encoding, f), f.Close())
}

// copy writes records of the input called name to a new file in dir.
func (j Job) copy(dir, name string, fill func(write func([]byte)) error) (path string, err error) {
	f, err := createCopy(dir, name)
	if err != nil {
		return "", err
	}
	w := bufio.NewWriter(f)
	write := func(raw []byte) { _, _ = w.Write(raw) } // Flush reports the error.
	if strings.Contains(strings.ToLower(j.Encoding), "utf-16") {
		write([]byte("\ufeff")) // The records are UTF-8 by now, and the mark overrides the encoding.
	}
	return f.Name(), cmp.Or(fill(write), w.Flush(), f.Close())
}

// explain returns err with the input's name in place of its copy's.
func (f file) explain(err error) error {
	if f.path == f.name || !strings.Contains(err.Error(), f.path) {
		return err
	}
	return renamedError{err, strings.ReplaceAll(err.Error(), f.path, input.Name(f.name))}
}

// renamedError wraps an error, and replaces its message.
type renamedError struct {
	cause   error
	message string
}

func (e renamedError) Error() string { return e.message }
func (e renamedError) Unwrap() error { return e.cause }

// storage returns the size of the files, and whether tasks can share each of them.
func (j Job) storage(ctx context.Context, files []file) (size float64, splittable bool, err error) {
	splittable = true
	for _, f := range files {
		info, err := os.Stat(f.path)
		if err != nil {
			return 0, false, err
		}
		parts, err := input.Split(ctx, f.path, j.Encoding, info.Size()/2)
		if err != nil {
			return 0, false, err
		}
		size += float64(info.Size())
		splittable = splittable && (len(parts) > 1 || f.rows < 2)
	}
	return size, splittable, nil
}
