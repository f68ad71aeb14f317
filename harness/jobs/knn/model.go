package knn

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/knn"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/simhash"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/memory"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/model"
)

const kind = "knn"

func init() { model.Register(kind, predict) }

// parameters is this kind's part of a model file. It holds the training rows and
// no index: building one is as quick as reading it, and leaves later releases
// free to change it.
type parameters struct {
	settings
	Classes []string `json:"classes"`
	Labels  []int    `json:"labels"`
	// Rows is a zstd stream of little-endian float64 values. Tables repeat their
	// values so often that this is mostly far smaller than [model.Floats].
	Rows []byte `json:"rows"`
}

// settings is the plain data of a [knn.Config].
type settings struct {
	Method       knn.Method      `json:"method"`
	K            int             `json:"k,omitempty" cbor:"K"`
	Metric       knn.Metric      `json:"metric,omitempty" cbor:"Metric"`
	Seed         uint64          `json:"seed,omitempty" cbor:"Seed"`
	TargetRecall float64         `json:"target_recall,omitempty" cbor:"TargetRecall"`
	Buckets      int             `json:"buckets,omitempty" cbor:"Buckets"`
	Probes       int             `json:"probes,omitempty" cbor:"Probes"`
	Bits         int             `json:"bits,omitempty" cbor:"Bits"`
	Reading      simhash.Reading `json:"reading,omitempty" cbor:"Reading"`
}

func settingsOf(c knn.Config) settings {
	return settings{c.Method, c.K, c.Metric, c.Seed, c.TargetRecall, c.Buckets, c.Probes, c.SimHash.Bits, c.SimHash.Reading}
}

func (s settings) config(on engine.Options) knn.Config {
	return knn.Config{
		Options: on, Method: s.Method, K: s.K, Metric: s.Metric, SimHash: simhash.Config{Bits: s.Bits, Reading: s.Reading},
		Seed: s.Seed, TargetRecall: s.TargetRecall, Buckets: s.Buckets, Probes: s.Probes,
	}
}

// packedChunk is how many values are converted at a time.
const packedChunk = 1 << 15

func packRows(values []float64) ([]byte, error) {
	var packed bytes.Buffer
	w, err := zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return nil, err
	}
	for chunk := range slices.Chunk(values, packedChunk) {
		err = errors.Join(err, binary.Write(w, binary.LittleEndian, chunk))
	}
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

// unpackRows reads the n values that packRows wrote.
func unpackRows(packed []byte, n int) ([]float64, error) {
	r, err := zstd.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	values := make([]float64, n)
	for chunk := range slices.Chunk(values, packedChunk) {
		if err := binary.Read(r, binary.LittleEndian, chunk); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Save writes a model file, which holds every training row and its label. On a
// cluster it therefore brings them to the driver.
func (r *Result) Save(path string) error {
	train, labels, err := r.training()
	if err != nil {
		return err
	}
	p := parameters{settings: r.settings, Classes: r.Labels.Names, Labels: labels}
	if p.Rows, err = packRows(train.Data); err != nil {
		return err
	}
	return model.Save(path, kind, r.Report.Schema, r.scaler, p)
}

func predict(ctx context.Context, m *model.Model, request model.Request) (*model.Prediction, error) {
	var p parameters
	if err := m.Decode(&p); err != nil {
		return nil, err
	}
	known, cols := classesOf(p.Classes), len(m.Schema.Columns)
	// A zstd block takes at least 4 bytes and holds at most 128 KiB, or 16,384 values.
	const mostValuesInAByte = 4096
	if len(p.Labels) == 0 || len(p.Labels)*cols > len(p.Rows)*mostValuesInAByte ||
		!slices.Equal(known.names, p.Classes) || slices.Min(p.Labels) < 0 || slices.Max(p.Labels) >= len(p.Classes) {
		return nil, m.Damaged(errors.New("its rows, labels and columns do not match"))
	}
	if err := memory.Check("the model's rows", 8*uint64(len(p.Labels)*cols)); err != nil {
		return nil, err
	}
	values, err := unpackRows(p.Rows, len(p.Labels)*cols)
	if err != nil {
		return nil, m.Damaged(err)
	}
	t, err := m.ReadTable(ctx, request.Path, request.Table())
	if err != nil {
		return nil, err
	}
	method := &watched{cfg: p.config(request.Options)}
	if _, err := method.Fit(ctx, rows.Block{Cols: cols, Data: values}.Matrix(), p.Labels); err != nil {
		return nil, fmt.Errorf("indexing the model's rows: %w", err)
	}
	labels, err := method.Predict(ctx, t.X, request.Options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name(request.Path), err)
	}
	truth, notes := known.number(t.Labels)
	if hashing := method.hashing(); hashing != nil {
		notes = append(notes, hashing.describe(len(labels)))
	}
	prediction := &model.Prediction{Labels: output.Labels{Values: labels, Names: p.Classes, Skipped: t.Skipped}, Report: t.Report}
	prediction.Report.Notes = slices.Concat(t.Notes, about(request.Path, notes))
	if s := pairsOf(truth, labels).score(known.names); s != nil {
		prediction.Accuracy = &s.Accuracy
	}
	return prediction, nil
}
