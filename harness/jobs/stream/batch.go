package stream

import (
	"time"

	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/stream/topology"
)

// batch is some rows that came together.
type batch struct {
	rows   rows.Block
	times  []time.Time
	faults []fault
	cursor *cursor // in a table, at its end
	// From a topic:
	windows   []merged
	expired   []expiry
	positions []topology.Position // at its end
}

func (b *batch) empty() bool { return b.cursor == nil && b.positions == nil }

// fault is a bad row, or a run of records that are not rows. Its field names are a file format.
type fault struct {
	// After counts the batch's good rows before it.
	After int
	// NonRows counts blank lines, comments and the like. It is 0 for a bad row.
	NonRows int64  `json:",omitempty"`
	Message string `json:",omitempty"`
}

func (b *batch) join(next batch) {
	for _, f := range next.faults {
		f.After += b.rows.Len()
		b.faults = append(b.faults, f)
	}
	if b.rows.Len() > 0 {
		next.rows.Cols = b.rows.Cols
		next.rows.Data, next.times = append(b.rows.Data, next.rows.Data...), append(b.times, next.times...)
	}
	b.rows, b.times, b.cursor, b.positions = next.rows, next.times, next.cursor, next.positions
	b.windows, b.expired = append(b.windows, next.windows...), append(b.expired, next.expired...)
}

// countRecords returns how many labels the batch gets.
func (b *batch) countRecords() int64 {
	count := int64(b.rows.Len())
	for _, f := range b.faults {
		count += f.countRecords()
	}
	return count
}

func (f fault) countRecords() int64 { return max(f.NonRows, 1) }

// provisional is the records at the end of an input that its writer may not have finished.
// A checkpoint keeps them out of its clusters, so that a resumed run can read them again.
// Its field names are a file format.
type provisional struct {
	Values []float64
	Times  []int64 `json:",omitempty"` // in Unix microseconds
	Faults []fault `json:",omitempty"`
	// Digest is the input's, with these records.
	Digest digest
}

func newProvisional(b batch, d digest) *provisional {
	if b.countRecords() == 0 {
		return nil
	}
	p := &provisional{Values: b.rows.Data, Faults: b.faults, Digest: d}
	for _, t := range b.times {
		p.Times = append(p.Times, t.UnixMicro())
	}
	return p
}

func (p *provisional) toBatch(cols int) batch {
	b := batch{rows: rows.Block{Cols: cols}}
	if p != nil {
		b.rows.Data, b.faults = p.Values, p.Faults
		for _, t := range p.Times {
			b.times = append(b.times, time.UnixMicro(t))
		}
	}
	return b
}
