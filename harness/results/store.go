package results

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/quarry/quarry/data/output"
)

// Files is the content of some files, by path below a folder.
type Files map[string][]byte

// Encode returns the files that store the tables.
func Encode(tables ...*Table) (Files, error) {
	files := Files{}
	for _, t := range tables {
		if err := t.encode(files); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Write puts the files into dir, as [output.WriteAll] does, and then removes those
// whose content is nil.
func (f Files) Write(dir string) error {
	contents := map[string][]byte{}
	for name, content := range f {
		if content != nil {
			contents[filepath.Join(dir, name)] = content
		}
	}
	if err := output.WriteAll(contents); err != nil {
		return err
	}
	for name, content := range f {
		if content != nil {
			continue
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Lock creates dir and waits until no other process or goroutine holds it.
// Unlocking, or the end of the process, lets the next one in. It leaves no file behind.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	return func() { _ = lock.Close() }, nil
}

// Save stores the tables in dir, in place of any with the same names.
func Save(ctx context.Context, dir string, tables ...*Table) error {
	files, err := Encode(tables...)
	if err != nil {
		return err
	}
	unlock, err := Lock(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	return files.Write(dir)
}

var errNotATable = errors.New("not a stored table")

// Load reads the table of that name from dir.
func Load(dir, name string) (*Table, error) {
	stem := filepath.Join(dir, name)
	text, err := os.ReadFile(stem + descriptionFile)
	if err != nil {
		return nil, err
	}
	var d description
	_ = json.Unmarshal(text, &d.header) // The whole is read, and its error told, below.
	// What is no JSON is a damaged table if it says that it is one, or has rows beside it.
	if _, noRows := os.Stat(stem + rowsFile); d.Format != format && (json.Valid(text) || noRows != nil && !strings.Contains(string(text), format)) {
		return nil, fmt.Errorf("%s: %w", stem+descriptionFile, errNotATable)
	}
	if d.Version > version {
		return nil, fmt.Errorf("%s is in format version %d, and this quarry reads up to %d: use a newer quarry", stem+descriptionFile, d.Version, version)
	}
	if err = json.Unmarshal(text, &d); err == nil {
		d.Name = name
		err = d.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", stem+descriptionFile, err)
	}
	t := &d.Table
	if d.SensitivityColumns != nil {
		t.Sensitivity = New(name, t.Title, d.SensitivityColumns...)
		if err := t.Sensitivity.loadRows(stem, sensitivityFile, d.RowCounts); err != nil {
			return nil, err
		}
	}
	if err := t.loadRows(stem, rowsFile, d.RowCounts); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Table) loadRows(stem, ending string, counts map[string]int) error {
	path := stem + ending
	file, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := t.readRows(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if want, known := counts[ending]; known && (t.Len() != want || !bytes.HasSuffix(file, []byte("\n"))) {
		return fmt.Errorf("%s was cut short or changed, as it had %d whole rows: restore it, or delete %s and run its experiment again", path, want, stem+descriptionFile)
	}
	return nil
}

// LoadAll reads every table in dir, in the order of their names. It passes over
// other files, and finds no tables in a folder that does not exist.
func LoadAll(dir string) (Set, error) {
	return loadMatching(dir, func(string) bool { return true })
}

// LoadOriginals is [LoadAll] without the copies that have been given another name.
func LoadOriginals(dir string) (Set, error) {
	return loadMatching(dir, func(name string) bool { return mayBeOriginal(dir, name) })
}

var storedNamePattern = regexp.MustCompile(`^\{\s*"format":\s*"` + format + `",\s*"version":\s*\d+,\s*"name":\s*"([^"]*)"`)

// mayBeOriginal reports false if the start of NAME.json has another name, or if the file
// is large and no description. [Load] judges the rest.
func mayBeOriginal(dir, name string) bool {
	const startSize, maxForeignSize = 512, 1 << 20
	file, err := os.Open(filepath.Join(dir, name+descriptionFile))
	if err != nil {
		return true
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, startSize))
	if match := storedNamePattern.FindSubmatch(start); match != nil {
		return string(match[1]) == name
	}
	info, err := file.Stat()
	return err != nil || info.Size() <= maxForeignSize
}

func loadMatching(dir string, matches func(name string) bool) (Set, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var tables Set
	for _, entry := range entries {
		name, described := strings.CutSuffix(entry.Name(), descriptionFile)
		if !described || entry.IsDir() || !matches(name) {
			continue
		}
		t, err := Load(dir, name)
		if errors.Is(err, errNotATable) {
			continue
		} else if err != nil {
			return nil, err
		}
		tables = append(tables, t)
	}
	return tables, nil
}
