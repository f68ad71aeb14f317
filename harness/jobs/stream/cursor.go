package stream

import (
	"slices"

	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/table"
)

// A checkpoint recognises an input by so many of its first and last rows, and so many earlier inputs.
const (
	headRowCount     = 64
	lastRowCount     = 1024
	maxEarlierInputs = 16
)

// cursor is how far a table input has been counted. Its field names are a file format.
// All but Read may be missing from a checkpoint.
type cursor struct {
	// Read and Digest cover the current input: one file, or one run's pipe.
	Read   position
	Digest digest `json:",omitzero"`
	// Earlier describes the inputs before it, and LastRows holds the hashes of the stream's last rows.
	Earlier  []digest `json:",omitempty"`
	LastRows []uint32 `json:",omitempty"`

	File input.Bookmark `json:",omitzero"`
	// Sample gives the layout of a followed file, which may have no header of its own.
	Sample *table.Sample `json:",omitempty"`
	// Carry is the start of its first record, if a rotation cut that.
	Carry []byte `json:",omitempty"`
}

// position is how many rows of an input were read, good or bad, and a hash of them.
type position struct {
	Rows int64
	Hash uint64
}

func mixHash(hash, word uint64) uint64 {
	const prime = 1099511628211 // as in FNV, a word at a time
	return (hash ^ hash>>32 ^ word) * prime
}

// digest identifies a run of rows wherever in an input it starts.
type digest struct {
	Rows int64
	// Sum is the sum of the rows' hashes, and Head lists the first of them.
	Sum  uint64
	Head []uint32
}

// addRow records a row's hash.
func (c *cursor) addRow(hash uint64) {
	const goldenRatio = 0x9e3779b97f4a7c15
	short := uint32((hash ^ hash>>32) * goldenRatio >> 32)
	c.Digest.Rows++
	c.Digest.Sum += uint64(short)
	if len(c.Digest.Head) < headRowCount {
		c.Digest.Head = append(c.Digest.Head, short)
	}
	if len(c.LastRows) >= 2*lastRowCount {
		c.LastRows = append(c.LastRows[:0], lastOf(c.LastRows, lastRowCount)...)
	}
	c.LastRows = append(c.LastRows, short)
}

// startInput moves the current input to Earlier.
func (c *cursor) startInput() {
	if c.Digest.Rows > 0 {
		c.Earlier = append(slices.Clone(lastOf(c.Earlier, maxEarlierInputs-1)), c.Digest)
	}
	c.Read, c.Digest, c.Carry = position{}, digest{}, nil
}

// snapshot returns a copy that addRow does not change.
func (c *cursor) snapshot() *cursor {
	copied := *c
	copied.LastRows = slices.Clone(lastOf(c.LastRows, lastRowCount))
	copied.Digest.Head = slices.Clip(c.Digest.Head)
	return &copied
}

func lastOf[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }
