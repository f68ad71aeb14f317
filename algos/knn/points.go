package knn

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"sync"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// points is the training rows with the equal ones chained together. An index
// holds only the head of each chain, so copies cost a search nothing.
type points struct {
	Data rows.Block
	Norm kernel.Norm
	// Next holds each row's next copy, by label and then by row, or -1. Linked has
	// a bit for each row that has one, and is small enough to stay in the cache. Without
	// copies both are nil.
	Next   []int32
	Linked rowSet
	// Approximate lets sums be [kernel.Norm.Estimate], so near ties may fall either way.
	Approximate bool

	// Only the driver needs these. The grid fits the rows, and is nil if none can serve.
	heads []int32
	grid  *kernel.Grid
}

// rowSet has a bit for each row.
type rowSet []uint64

func newRowSet(n int) rowSet      { return make(rowSet, n/64+1) }
func (s rowSet) add(i int32)      { s[uint32(i)/64] |= 1 << (uint32(i) % 64) }
func (s rowSet) has(i int32) bool { return s[uint32(i)/64]>>(uint32(i)%64)&1 == 1 }

// row is [rows.Block.Row], which would copy the block.
func (p *points) row(i int32) []float64 { return p.Data.Data[int(i)*p.Data.Cols:][:p.Data.Cols] }

func (p *points) next(i int32) int32 {
	if p.Next == nil || !p.Linked.has(i) {
		return -1
	}
	return p.Next[i]
}

// newPoints checks and chains the rows. The labels may be nil.
func newPoints(ctx context.Context, e engine.Engine, data rows.Block, labels []int, norm kernel.Norm) (points, error) {
	s := survey{Hash: true}
	if norm == kernel.L2 && data.Cols >= leastGridCols {
		s.Center = kernel.SampleMean(data)
	}
	found, err := s.run(ctx, e, data)
	if err != nil {
		return points{}, err
	}
	p := points{Data: data, Norm: norm}
	if s.Center != nil {
		p.grid = kernel.GridAround(s.Center, found.Farthest)
	}
	if p.Next, p.heads = chainCopies(data, found.Hashes); len(p.heads) == data.Len() {
		p.Next = nil
		return p, nil
	}
	p.orderCopies(labels)
	p.Linked = newRowSet(data.Len())
	for i, next := range p.Next {
		p.Linked[i/64] |= uint64(^uint32(next)>>31) << (i % 64)
	}
	return p, nil
}

// orderCopies sorts each chain by label.
func (p *points) orderCopies(labels []int) {
	disordered := newRowSet(len(p.Next)) // from this row on
	for i, next := range slices.Backward(p.Next[:len(labels)]) {
		if next >= 0 && (disordered.has(next) || labels[i] > labels[next]) {
			disordered.add(int32(i))
		}
	}
	var chain []int32
	for at, head := range p.heads {
		if !disordered.has(head) {
			continue
		}
		chain = chain[:0]
		for i := head; i >= 0; i = p.Next[i] {
			chain = append(chain, i)
		}
		slices.SortStableFunc(chain, func(a, b int32) int { return cmp.Compare(labels[a], labels[b]) })
		p.heads[at] = -1
		for _, i := range slices.Backward(chain) {
			p.Next[i], p.heads[at] = p.heads[at], i
		}
	}
}

// slotTables lets the queries use the table that the training rows are done with.
var slotTables = sync.Pool{New: func() any { return new([]uint32) }}

// chainCopies links each row to the next equal one, and lists the first of each chain.
// The links take the place of the rows' hashes.
func chainCopies(data rows.Block, hashes []int32) (next, heads []int32) {
	n, next := data.Len(), hashes
	// An open-addressed table, several times faster here than a map. A slot holds
	// row+1, and in the bits to spare some more of the row's hash.
	table := slotTables.Get().(*[]uint32)
	defer slotTables.Put(table)
	*table = resized(*table, n+n/2+1)
	slots := *table
	clear(slots)
	rowBits := bits.Len(uint(n))
	rowMask := uint32(1)<<rowBits - 1
	isCopy, copies := newRowSet(n), 0
	const ahead = 32
	for i := n - 1; i >= 0; i-- {
		if i%ahead == 0 {
			touch(slots, next[max(0, i-2*ahead):max(0, i-ahead)])
		}
		hash := uint32(next[i])
		at, tag := slotOf(slots, hash), hash<<rowBits
		for slots[at] != 0 {
			if j := int(slots[at]&rowMask) - 1; slots[at]&^rowMask == tag && slices.Equal(data.Row(i), data.Row(j)) {
				isCopy.add(int32(j))
				copies++
				break
			}
			if at++; at == len(slots) {
				at = 0
			}
		}
		next[i], slots[at] = int32(slots[at]&rowMask)-1, tag|uint32(i+1)
	}
	heads = make([]int32, 0, n-copies)
	for i := range int32(n) {
		if !isCopy.has(i) {
			heads = append(heads, i)
		}
	}
	return next, heads
}

func slotOf(slots []uint32, hash uint32) int { return int(uint64(hash) * uint64(len(slots)) >> 32) }

// touch reads the slots of some hashes, so that they wait for memory together.
// Returning their sum keeps the loads.
//
//go:noinline
func touch(slots []uint32, hashes []int32) (sum uint32) {
	for _, hash := range hashes {
		sum += slots[slotOf(slots, uint32(hash))]
	}
	return sum
}
