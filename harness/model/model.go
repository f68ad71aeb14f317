// Package model stores fitted models of every kind in one versioned file format,
// and labels new files with them.
//
// A model carries the names of its columns and their scaling, so it can be used
// on a file whose columns come in another order, letter case or spacing. The job
// that fits a kind of model calls [Register] to say how that kind predicts.
package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
)

// version is the version of the file format that is written, and the newest read.
const version = 1

const formatName = "quarry-model"

// Model is a fitted model.
type Model struct {
	// Kind names the job that fitted it, such as "kmeans".
	Kind   string       `json:"kind"`
	Schema table.Schema `json:"schema"`
	Scaler scale.Scaler `json:"scaling"`
	// Parameters is the kind's own part, in scaled units.
	Parameters json.RawMessage `json:"parameters"`

	path string // that it was loaded from
}

// Decode stores the model's parameters in the value that parameters points to.
func (m *Model) Decode(parameters any) error {
	if err := json.Unmarshal(m.Parameters, parameters); err != nil {
		return m.Damaged(err)
	}
	return nil
}

// ErrDamaged reports a model file that was cut short or changed.
var ErrDamaged = errors.New("the model file is damaged")

// Damaged returns the error for a model whose content makes no sense.
func (m *Model) Damaged(why error) error {
	return fmt.Errorf("%s: %w (%w): save the model again", m.path, ErrDamaged, why)
}

// envelope is a model file. Every version keeps its first two keys.
type envelope struct {
	Format   string          `json:"format"`
	Version  int             `json:"version"`
	Checksum uint32          `json:"crc32"`
	Model    json.RawMessage `json:"model"`
}

// Save writes a model file, atomically. Its parameters are the JSON encoding of a
// value; use [Floats] in it for long runs of numbers. They may hold rows of the input,
// so the file is private: see [output.WritePrivate].
func Save(path, kind string, schema table.Schema, scaler scale.Scaler, parameters any) error {
	return saveWith(output.WritePrivate, path, Model{Kind: kind, Schema: schema, Scaler: scaler}, parameters)
}

// SaveAggregate is [Save] for parameters that hold only aggregates, such as the means
// of several rows. The file has the permissions of any other output.
func SaveAggregate(path, kind string, schema table.Schema, scaler scale.Scaler, parameters any) error {
	return saveWith(output.Write, path, Model{Kind: kind, Schema: schema, Scaler: scaler}, parameters)
}

func saveWith(writeFile func(string, func(io.Writer) error) error, path string, m Model, parameters any) error {
	encoded, err := json.Marshal(parameters)
	if err != nil {
		return err
	}
	// The parameters, which can be large, are written in place of the null of the last key.
	head, err := json.Marshal(m)
	if err != nil {
		return err
	}
	head = bytes.TrimSuffix(head, []byte("null}"))
	checksum := uint32(0)
	for _, segment := range [][]byte{head, encoded, []byte("}")} {
		checksum = crc32.Update(checksum, crc32.IEEETable, segment)
	}
	header := fmt.Appendf(nil, `{"format":%q,"version":%d,"crc32":%d,"model":%s`, formatName, version, checksum, head)
	trailer := []byte("}}\n")
	if size := int64(len(header) + len(encoded) + len(trailer)); size > maxFileSize {
		return fmt.Errorf("cannot write %s: %w, and this one needs %s: fit it on fewer rows or columns", path, newSizeError(), formatSize(size))
	}
	return writeFile(path, func(w io.Writer) error {
		_, err := io.Copy(w, io.MultiReader(bytes.NewReader(header), bytes.NewReader(encoded), bytes.NewReader(trailer)))
		return err
	})
}

// Load reads the model file at path, or on standard input for "-". It may be compressed.
// It refuses more than 4 GiB of content, as [Save] does, and more than fits in memory.
func Load(ctx context.Context, path string) (*Model, error) {
	file, err := input.Open(ctx, path, "")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s has %s: %w", path, formatSize(info.Size()), newSizeError())
	}
	return read(file, file.Name())
}

func read(file io.Reader, path string) (*Model, error) {
	content, err := readContent(file, path)
	if err != nil {
		return nil, err
	}
	m := &Model{path: path}
	var stored envelope
	err = json.Unmarshal(content, &stored)
	if stored.Version > version {
		return nil, fmt.Errorf("%s has model format %d, and this release reads up to %d: use a newer Quarry", path, stored.Version, version)
	}
	if err == nil {
		err = m.unpack(stored)
	}
	if err != nil {
		return nil, m.Damaged(err)
	}
	return m, nil
}

func (m *Model) unpack(stored envelope) error {
	if stored.Version < 1 {
		return errors.New("it has no version")
	}
	if crc32.ChecksumIEEE(stored.Model) != stored.Checksum {
		var compact bytes.Buffer // The file may only have been indented.
		if json.Compact(&compact, stored.Model) != nil || crc32.ChecksumIEEE(compact.Bytes()) != stored.Checksum {
			return errors.New("its checksum does not match")
		}
	}
	if err := json.Unmarshal(stored.Model, m); err != nil {
		return err
	}
	if n := len(m.Scaler.Columns); n > 0 && n != len(m.Schema.Columns) {
		return fmt.Errorf("it scales %d columns and names %d", n, len(m.Schema.Columns))
	}
	return nil
}

// ReadTable reads the model's columns from the table at path, and scales them.
func (m *Model) ReadTable(ctx context.Context, path string, opts table.Options) (*table.Table, error) {
	opts.Match = &m.Schema
	t, err := table.Read(ctx, path, opts)
	if err != nil {
		return nil, err
	}
	if err := m.Scaler.ApplyInPlace(t.X); err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name(path), err)
	}
	return t, nil
}
