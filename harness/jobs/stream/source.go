package stream

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/table"
)

// source turns a file, a pipe or a followed file into batches.
type source struct {
	scanner  *table.GrowingScanner // nil if a follower stopped before there were rows
	follower *input.Follower       // or nil
	options  table.Options
	report   table.Report
	name     string
	timed    bool
	isPipe   bool
	// resumable says that the input's end is provisional, and that its rows are hashed.
	resumable bool
	note      func(string, ...any)

	cursor cursor
	// counted is the cursor of the last batch, or the checkpoint's. countedRows is how many
	// rows of the current input are in batches or were skipped.
	counted     *cursor
	countedRows int64
	// pending holds the records that are read and in no batch. After the last batch they
	// are the provisional ones.
	pending   batch
	nonRows   int64 // the scanner's count at the last row
	batchSize int
	// repeatsRemainder says that the input ended within rows that are counted already.
	repeatsRemainder bool
}

func (s *source) close() {
	if s.follower != nil {
		s.follower.Close()
	}
	if s.scanner != nil {
		s.scanner.Close()
	}
}

// readRow adds one row, good or bad, to b, after the non-rows that precede it.
func (s *source) readRow(b *batch) error {
	row, err := s.scanner.Next()
	if err != nil {
		if _, bad := errors.AsType[*input.LineError](err); !bad {
			return err
		}
	}
	s.addNonRows(b)
	if rangeErr := checkMagnitude(row.Values); rangeErr != nil {
		err = &input.LineError{Name: s.name, Line: row.Line, Err: rangeErr}
	}
	if s.cursor.Read.Rows++; s.resumable {
		s.hashRow(row, s.timed && err == nil)
	}
	if err != nil {
		b.faults = append(b.faults, fault{After: b.rows.Len(), Message: err.Error()})
		return nil
	}
	if b.rows.Data = append(b.rows.Data, row.Values...); s.timed {
		b.times = append(b.times, row.Time)
	}
	return nil
}

func (s *source) hashRow(row table.Row, withTime bool) {
	chained, own := s.cursor.Read.Hash, uint64(1)
	for _, v := range row.Values {
		chained = mixHash(chained, math.Float64bits(v))
		own = mixHash(own, math.Float64bits(v))
	}
	if withTime {
		chained = mixHash(chained, uint64(row.Time.UnixMicro()))
		own = mixHash(own, uint64(row.Time.UnixMicro()))
	}
	s.cursor.Read.Hash = chained
	s.cursor.addRow(own)
}

func (s *source) addNonRows(b *batch) {
	if total := int64(s.scanner.NonRows); total > s.nonRows {
		b.faults = append(b.faults, fault{After: b.rows.Len(), NonRows: total - s.nonRows})
		s.nonRows = total
	}
}

func (s *source) newBatch() batch { return batch{rows: rows.Block{Cols: len(s.report.Columns)}} }

// nextBatch returns the rows that are at hand, and waits only for the first.
func (s *source) nextBatch() (batch, error) {
	for s.scanner != nil {
		b := s.newBatch()
		b.rows.Data = make([]float64, 0, s.batchSize+s.batchSize/8)
		var err error
		for err == nil && (s.cursor.Read.Rows == s.countedRows || s.scanner.Buffered()) {
			err = s.readRow(&b)
		}
		s.batchSize = len(b.rows.Data)
		ended := errors.Is(err, io.EOF)
		switch {
		case s.cursor.Read.Rows > s.countedRows && ended:
			return s.deliver(b), nil // The scanner returns io.EOF again.
		case s.cursor.Read.Rows > s.countedRows:
			return s.deliver(b), err
		case !ended:
			return batch{}, err
		case s.follower == nil:
			return s.finishInput()
		}
		if err := s.rotate(); err != nil {
			return batch{}, err
		}
	}
	return batch{}, io.EOF
}

// deliver returns the pending records and b, as a batch that ends at the cursor.
func (s *source) deliver(b batch) batch {
	if s.follower != nil {
		s.cursor.File = s.follower.Bookmark()
	}
	b.cursor = s.cursor.snapshot()
	s.counted, s.countedRows = b.cursor, b.cursor.Read.Rows
	joined := s.pending
	joined.join(b)
	s.pending = s.newBatch()
	return joined
}

// finishInput reads the remainder of a file or a pipe. That stays pending if it may be read again.
func (s *source) finishInput() (batch, error) {
	onlyRemainder := s.cursor.Read.Rows == 0 && s.isPipe
	if err := s.readRemainder(); err != nil {
		return batch{}, err
	}
	if !s.resumable || onlyRemainder {
		return s.deliver(s.newBatch()), io.EOF
	}
	return batch{}, io.EOF
}

// readRemainder adds what the scanner has held back to the pending records.
func (s *source) readRemainder() error {
	if s.repeatsRemainder {
		s.repeatsRemainder = false
		return nil
	}
	err := s.scanner.Finish()
	for err == nil {
		err = s.readRow(&s.pending)
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	s.addNonRows(&s.pending)
	s.report.Notes = s.scanner.Notes
	return nil
}

func checkMagnitude(values []float64) error {
	for _, v := range values {
		if math.Abs(v) > rows.MaxMagnitude {
			return fmt.Errorf("%g is beyond the limit of %g", v, rows.MaxMagnitude)
		}
	}
	return nil
}
