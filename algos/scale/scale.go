// Package scale puts the columns of a table on a common scale, so that a column
// in large units does not decide every distance.
//
// Fit a [Scaler] on the training rows only, then apply it to any rows.
package scale

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
)

// Method names a way to scale a column. The zero value means [None].
type Method string

// The methods. Under MinMax and ZScore a column that is constant, exactly or up to
// rounding error, becomes 0.
const (
	None   Method = "none"   // leave the values alone
	MinMax Method = "minmax" // the least value becomes 0 and the greatest 1
	ZScore Method = "zscore" // mean 0 and population standard deviation 1
)

// ParseMethod returns the method with the given name, in any letter case.
func ParseMethod(name string) (Method, error) {
	method := Method(strings.ToLower(name))
	if !slices.Contains([]Method{None, MinMax, ZScore}, method) {
		return "", fmt.Errorf("unknown scaling %q: use none, minmax or zscore", name)
	}
	return method, nil
}

// Column maps a value v to (v*Factor - Offset) / Spread.
type Column struct {
	// Factor is 1, or a power of two that keeps the arithmetic in range when
	// the values are extremely large or small.
	Factor float64 `json:"factor"`
	Offset float64 `json:"offset"`
	Spread float64 `json:"spread"`
	// Tolerance is above 0 for a column that is constant up to rounding error. Values
	// within it of Offset map to 0.
	Tolerance float64 `json:"tolerance,omitempty" cbor:"Tolerance"`
}

// Scaler is a fitted scaling. With no Columns, as in the zero value, it changes
// nothing and takes rows of any width.
type Scaler struct {
	Method  Method   `json:"method"`
	Columns []Column `json:"columns,omitempty" cbor:"Columns"`
}

// Apply returns the scaled rows of x in a new matrix.
func (s Scaler) Apply(x mat.Matrix) (*mat.Dense, error) {
	scaled := clone(x)
	if err := s.ApplyInPlace(scaled); err != nil {
		return nil, err
	}
	return scaled, nil
}

// ApplyInPlace overwrites x with its scaled rows. After an error, part of x may
// have been scaled.
func (s Scaler) ApplyInPlace(x *mat.Dense) error { return s.apply(x, 0) }

// ApplyAfter is [Scaler.Apply] for rows that come after first others, by which an
// error counts.
func (s Scaler) ApplyAfter(b rows.Block, first int) (rows.Block, error) {
	b.Data = slices.Clone(b.Data)
	return b, s.apply(b.Matrix(), first)
}

func (s Scaler) apply(x *mat.Dense, first int) error {
	if err := s.accepts(x); err != nil || len(s.Columns) == 0 {
		return err
	}
	n, _ := x.Dims()
	for i := range n {
		row := x.RawRowView(i)[:len(s.Columns)]
		for j := range s.Columns {
			c := &s.Columns[j]
			deviation := row[j]*c.Factor - c.Offset
			if c.Tolerance > 0 && math.Abs(deviation) <= c.Tolerance {
				deviation = 0
			}
			scaled := deviation / c.Spread
			if !finite(scaled) {
				return fmt.Errorf("row %d, column %d is %g, which does not scale to a finite number", first+i+1, j+1, row[j])
			}
			row[j] = scaled
		}
	}
	return nil
}

// Over returns data as tasks see it once they have scaled it.
func (s Scaler) Over(data rows.Source) rows.Source {
	if len(s.Columns) == 0 {
		return data
	}
	return scaledSource{data, s}
}

type scaledSource struct {
	rows.Source
	scaler Scaler
}

func (s scaledSource) Split(size int) engine.Dataset[rows.Block] {
	return engine.Map(s.Source.Split(size), applyTask, application{s.scaler.Columns, size})
}

type application struct {
	Columns       []Column
	PartitionRows int
}

var applyTask = engine.NewTask("scale.apply", func(_ context.Context, part int, b rows.Block, a application) (rows.Block, error) {
	return Scaler{Columns: a.Columns}.ApplyAfter(b, part*a.PartitionRows)
})

// Invert returns the scaled rows x in their original units, in a new matrix.
func (s Scaler) Invert(x mat.Matrix) (*mat.Dense, error) {
	original := clone(x)
	if err := s.accepts(original); err != nil {
		return nil, err
	}
	n, _ := original.Dims()
	for i := range n {
		row := original.RawRowView(i)
		for j, c := range s.Columns {
			row[j] = (row[j]*c.Spread + c.Offset) / c.Factor
		}
	}
	return original, nil
}

// accepts checks x's shape, and the parameters, which may come from a file.
func (s Scaler) accepts(x *mat.Dense) error {
	if x == nil || x.IsEmpty() {
		return rows.ErrEmpty
	}
	if _, cols := x.Dims(); len(s.Columns) > 0 && cols != len(s.Columns) {
		return fmt.Errorf("the rows have %d columns, but the scaling was fitted on %d", cols, len(s.Columns))
	}
	for j, c := range s.Columns {
		if !(c.Factor > 0 && c.Spread > 0 && finite(c.Factor) && finite(c.Spread) && finite(c.Offset)) {
			return fmt.Errorf("the scaling of column %d is invalid: %+v", j+1, c)
		}
	}
	return nil
}

func clone(x mat.Matrix) *mat.Dense {
	block := rows.Of(x)
	block.Data = slices.Clone(block.Data)
	return block.Matrix()
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
