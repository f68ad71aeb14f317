// Package rows holds dense numeric data in the form in which the algorithms
// partition it and pass it between tasks.
package rows

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
)

// Block is a run of rows, stored one after another.
type Block struct {
	Cols int
	Data []float64
	// Weights holds one weight a row; nil means that every row weighs 1.
	Weights []float64
}

// Of returns the rows of x. It shares the memory of a contiguous *mat.Dense and
// copies anything else. A nil or empty matrix gives an empty block.
func Of(x mat.Matrix) Block {
	dense, ok := x.(*mat.Dense)
	if x == nil || ok && (dense == nil || dense.IsEmpty()) {
		return Block{}
	}
	n, cols := x.Dims()
	if n == 0 || cols == 0 {
		return Block{}
	}
	if !ok || dense.RawMatrix().Stride != cols {
		dense = mat.DenseCopyOf(x)
	}
	return Block{Cols: cols, Data: dense.RawMatrix().Data[: n*cols : n*cols]}
}

// Len returns the number of rows.
func (b Block) Len() int {
	if b.Cols == 0 {
		return 0
	}
	return len(b.Data) / b.Cols
}

// Row returns row i, sharing its memory.
func (b Block) Row(i int) []float64 {
	return b.Data[i*b.Cols : (i+1)*b.Cols : (i+1)*b.Cols]
}

// Weight returns the weight of row i.
func (b Block) Weight(i int) float64 {
	if b.Weights == nil {
		return 1
	}
	return b.Weights[i]
}

// Slice returns rows from up to to, sharing their memory.
func (b Block) Slice(from, to int) Block {
	b.Data = b.Data[from*b.Cols : to*b.Cols : to*b.Cols]
	if b.Weights != nil {
		b.Weights = b.Weights[from:to:to]
	}
	return b
}

// Pick returns a copy of the rows with the given indices.
func (b Block) Pick(indices []int) Block {
	picked := Block{Cols: b.Cols, Data: make([]float64, 0, len(indices)*b.Cols)}
	for _, i := range indices {
		picked.Data = append(picked.Data, b.Row(i)...)
		if b.Weights != nil {
			picked.Weights = append(picked.Weights, b.Weights[i])
		}
	}
	return picked
}

// Append adds a copy of more to b. Both have weights, or neither.
func (b *Block) Append(more Block) {
	b.Cols, b.Data, b.Weights = more.Cols, append(b.Data, more.Data...), append(b.Weights, more.Weights...)
}

// Concat returns a copy of the rows of some blocks. All have weights, or none.
func Concat(blocks []Block) (all Block) {
	var values int
	for _, b := range blocks {
		values += len(b.Data)
	}
	all.Data = Allocate(values)[:0]
	for _, b := range blocks {
		all.Append(b)
	}
	return all
}

// Matrix returns the rows as a matrix that shares their memory.
func (b Block) Matrix() *mat.Dense {
	if b.Len() == 0 {
		return &mat.Dense{}
	}
	return mat.NewDense(b.Len(), b.Cols, b.Data)
}

// Split returns a dataset whose partitions are runs of size rows; the last may
// be shorter. It panics unless size is positive.
func (b Block) Split(size int) engine.Dataset[Block] {
	if size <= 0 {
		panic(fmt.Sprintf("rows: a partition of %d rows", size))
	}
	var parts []Block
	for from, n := 0, b.Len(); from < n; from += size {
		parts = append(parts, b.Slice(from, min(from+size, n)))
	}
	return engine.From(parts)
}

// MaxMagnitude is the largest absolute value that the algorithms take: sums of
// squared distances between such rows still fit in a float64.
const MaxMagnitude = 1e140

// Check returns an error that names the first value that is NaN, infinite or
// beyond [MaxMagnitude], or says that there are no rows. It counts from 1.
func (b Block) Check() error { return b.CheckAfter(0) }

// CheckAfter is [Block.Check] for rows that come after first others.
func (b Block) CheckAfter(first int) error {
	if b.Len() == 0 {
		return ErrEmpty
	}
	for i, v := range b.Data {
		if !(math.Abs(v) <= MaxMagnitude) {
			return fmt.Errorf("row %d, column %d is %g: values must be finite and at most %g in size", first+i/b.Cols+1, i%b.Cols+1, v, MaxMagnitude)
		}
	}
	return nil
}

// ErrEmpty reports data with no rows.
var ErrEmpty = errors.New("there are no rows")
