package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/objects"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
)

// isFile reports whether the input can be read again from its start.
func isFile(path string) bool {
	info, err := os.Stat(path)
	if path == input.Stdin {
		info, err = os.Stdin.Stat()
	}
	return err == nil && info.Mode().IsRegular() || objects.At(path) != nil
}

// readTable reads a file or a pipe.
func (r *run) readTable(ctx context.Context, path string) (report table.Report, err error) {
	if err := r.start(ctx, false); err != nil {
		return report, err
	} else if r.Reached != nil {
		return report, fmt.Errorf("%s is of topic %s: name another checkpoint", r.Checkpoint, r.Reached.Name)
	}
	reading, stop := context.WithCancel(ctx)
	defer stop()
	if err := r.restartShortFile(reading, path); err != nil {
		return report, err
	}
	source := r.newSource(path)
	defer source.close()
	if err := r.open(reading, source, path); err != nil {
		return report, err
	}
	if r.labels == nil {
		if r.labels, err = openLabels(r.Labels, &r.labelling, r.Bad+r.NonRows); err != nil {
			return report, err
		}
	}
	// Records that a checkpoint holds as provisional are now pending, or will be read again.
	r.Provisional = nil
	if !source.isPipe {
		r.remainder = &source.pending
	}
	err = r.consume(ctx, func(ctx context.Context) (batch, error) {
		defer context.AfterFunc(ctx, stop)()
		return source.nextBatch()
	})
	if err != nil {
		return report, err
	}
	r.Provisional = newProvisional(source.pending, source.cursor.Digest)
	if r.Provisional != nil && len(r.Provisional.Values) > 0 && !r.Follow {
		r.note("%s ends without a line end or inside quotes; that last row is in this result, and is read again if the input grows", source.name)
	}
	r.Emitted = max(r.Emitted, r.Good+r.Bad+r.NonRows+source.pending.countRecords())
	if err := r.save(r.working(ctx)); err != nil {
		return report, err
	}
	return source.report, r.takeProvisional(r.working(ctx))
}

// takeProvisional clusters the provisional records. The state must not be saved after that.
func (r *run) takeProvisional(ctx context.Context) error {
	if err := r.take(ctx, r.Provisional.toBatch(len(r.Space.Schema.Columns))); err != nil {
		return err
	}
	return r.release(ctx)
}

func (r *run) resumed() bool { return r.Space.Schema.Columns != nil }

func (r *run) newSource(path string) *source {
	s := &source{options: r.Table, name: input.Name(path), timed: r.Timed(), resumable: r.Checkpoint != "" || r.Follow, note: r.note}
	s.report.Schema, s.counted = r.Space.Schema, r.snapshot()
	s.cursor = cursor{Earlier: r.Earlier}
	if s.isPipe = !r.Follow && !isFile(path); !s.isPipe {
		s.cursor.Sample = r.Sample
	}
	if r.resumed() && s.options.Columns == nil {
		s.options.Match = new(r.Space.Schema)
	}
	return s
}

// open opens the input, and skips what the checkpoint has counted of it.
func (r *run) open(ctx context.Context, s *source, path string) (err error) {
	origin := input.Resumed
	switch {
	case r.Follow && r.resumed() && r.File.Size == 0 && isFile(path):
		// With no bookmark only the rows identify the file, and a follower would wait for missing ones.
		if err := r.verifyFile(ctx, path); err != nil {
			return err
		}
		fallthrough
	case r.Follow:
		origin, err = s.openFollowed(ctx, path)
	default:
		if err = s.openOnce(ctx, path); s.isPipe {
			origin = input.Replaced
		}
	}
	if err != nil {
		return err
	}
	if !r.resumed() {
		r.Space.Schema, r.ColumnsInferred = s.report.Schema, r.Table.Columns == nil
		s.pending = s.newBatch()
		return nil
	}
	if s.options.Match == nil && !s.namesColumns(r.Space.Schema.Columns) {
		return r.mismatch("columns", r.Space.Schema.Columns)
	}
	if err := r.resume(s, origin); errors.Is(err, errOtherRows) {
		return r.explainOtherRows(path)
	} else if err != nil {
		return err
	}
	r.noteResuming()
	return nil
}

// namesColumns reports whether the options select the expected columns.
func (s *source) namesColumns(expected []string) bool {
	if s.counted.Sample != nil && s.cursor.Sample != nil {
		schema, err := s.counted.Sample.Schema(s.options)
		return err == nil && slices.Equal(schema.Columns, expected)
	}
	return slices.Equal(s.report.Columns, expected)
}

// openOnce opens a file or a pipe that is read to its end.
func (s *source) openOnce(ctx context.Context, path string) error {
	if s.resumable {
		s.cursor.File = input.BookmarkFile(path)
	}
	in, err := input.Open(ctx, path, s.options.Encoding)
	if err != nil {
		return err
	}
	if s.resumable {
		in.HoldUnterminated()
	}
	if s.cursor.Sample != nil {
		_, err = s.scanSuccessor(in, string(s.counted.Carry))
		return err
	}
	if s.scanner, err = table.ScanGrowing(in, s.options); err == nil {
		s.report = s.scanner.Report
	}
	return err
}

// resume positions s after the rows that the checkpoint has counted.
func (r *run) resume(s *source, origin input.Origin) error {
	if s.scanner != nil && origin == input.Resumed {
		s.pending = s.newBatch()
		return s.skipCounted()
	}
	s.pending = r.Provisional.toBatch(len(r.Space.Schema.Columns))
	s.cursor.LastRows, s.cursor.Digest = slices.Clone(r.LastRows), r.Digest
	if r.Provisional != nil {
		s.cursor.Digest = r.Provisional.Digest
	}
	if s.scanner == nil {
		return nil
	}
	s.cursor.startInput()
	if origin == input.Rotated || r.CountReplayed {
		return nil
	}
	return s.skipReplayed()
}

var errOtherRows = errors.New("the input does not start with the counted rows")

func (r *run) explainOtherRows(path string) error {
	advice := "restore that file, or name another --checkpoint to start a new stream"
	if rotated := input.FindRotated(path, r.File); rotated != "" && !r.Follow {
		advice = fmt.Sprintf("they are in %s, and --follow goes on from there", rotated)
	}
	return fmt.Errorf("%s does not start with the rows that %s has counted: %s", input.Name(path), r.Checkpoint, advice)
}

// verifyFile returns an error unless the file starts with the rows that the checkpoint has counted.
func (r *run) verifyFile(ctx context.Context, path string) error {
	s := r.newSource(path)
	defer s.close()
	s.note = func(string, ...any) {}
	err := s.openOnce(ctx, path)
	if err == nil {
		err = s.skipCounted()
	}
	if errors.Is(err, errOtherRows) {
		return r.explainOtherRows(path)
	}
	return err
}

// skipCounted reads the rows of the current input that the checkpoint has counted, or returns errOtherRows.
func (s *source) skipCounted() error {
	expected, finished := s.counted.Read, false
	var hashBefore uint64
	last := s.newBatch()
	for s.cursor.Read.Rows < expected.Rows {
		hashBefore = s.cursor.Read.Hash
		last.rows.Data, last.times, last.faults = last.rows.Data[:0], last.times[:0], nil
		err := s.readRow(&last)
		switch ended := errors.Is(err, io.EOF); {
		case ended && s.follower != nil && (finished || s.follower.Stopped()):
			expected = s.cursor.Read // The follower has stopped, or this is a copy that lacks the last rows.
		case ended && finished:
			return errOtherRows
		case ended: // The checkpoint may have counted the remainder.
			finished = true
			if err := s.scanner.Finish(); err != nil {
				return err
			}
		case err != nil:
			return err
		}
	}
	s.countedRows, s.cursor.Carry = expected.Rows, s.counted.Carry
	if s.cursor.Read == expected {
		return nil
	}
	if s.counted.Digest.Rows > 0 || !isHashOfCutRow(expected.Hash, hashBefore, last) {
		return errOtherRows
	}
	s.note("the checkpoint counted row %s of %s while it was half written; that row keeps its label", output.Count(expected.Rows), s.name)
	return nil
}

// isHashOfCutRow reports whether hash continues hashBefore with the batch's one row cut
// short. A checkpoint with no [digest] may have counted such a row.
func isHashOfCutRow(hash, hashBefore uint64, row batch) bool {
	if hash == hashBefore || row.rows.Len() == 0 {
		return hash == hashBefore // A bad row adds nothing to the hash.
	}
	values := row.rows.Row(0)
	for _, v := range values[:len(values)-1] {
		hashBefore = mixHash(hashBefore, math.Float64bits(v))
	}
	for text := strconv.FormatFloat(values[len(values)-1], 'f', -1, 64); text != ""; text = text[:len(text)-1] {
		cut, _ := strconv.ParseFloat(text, 64)
		candidate := mixHash(hashBefore, math.Float64bits(cut))
		for _, t := range row.times {
			candidate = mixHash(candidate, uint64(t.UnixMicro()))
		}
		if candidate == hash {
			return true
		}
	}
	return false
}

// restartShortFile discards a checkpoint's clusters if it learnt the columns or the scale
// from so few rows that the file, which has grown since, now gives others.
func (r *run) restartShortFile(ctx context.Context, path string) error {
	const sampleRows = 1000
	onlyInput := r.Read.Rows == r.Good+r.Bad
	if !r.resumed() || !onlyInput || r.Read.Rows >= sampleRows || path == input.Stdin || !isFile(path) {
		return nil
	}
	otherScale := r.Scale != scale.None && r.Good < int64(r.scaleRows())
	otherColumns := r.ColumnsInferred && r.Table.Columns == nil && r.infersOtherColumns(ctx, path)
	if !otherScale && !otherColumns || r.verifyFile(ctx, path) != nil {
		return nil //nolint:nilerr // Opening the input reports a mismatch, or finds the rotated file.
	}
	r.note("%s has only %s, too few to settle the columns and the scale; reading %s again from its start",
		r.Checkpoint, output.Plural(int(r.Read.Rows), "row"), path)
	schema, inferred := r.Space.Schema, r.ColumnsInferred
	r.progress = progress{labelling: labelling{Emitted: r.Emitted}}
	if !otherColumns {
		r.Space.Schema, r.ColumnsInferred = schema, inferred
	}
	return r.startNew()
}

func (r *run) infersOtherColumns(ctx context.Context, path string) bool {
	s := &source{options: r.Table, resumable: true}
	defer s.close()
	return s.openOnce(ctx, path) == nil && !slices.Equal(s.report.Columns, r.Space.Schema.Columns)
}
