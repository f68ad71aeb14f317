package kdtree

import (
	"math"
	"slices"

	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// Indices returns 0, 1, ..., n-1.
func Indices(n int) []int32 {
	indices := make([]int32, n)
	for i := range indices {
		indices[i] = int32(i)
	}
	return indices
}

// Gather returns a copy of the chosen rows of data, in the memory of dst if they fit.
func Gather(dst []float64, data rows.Block, which []int32) rows.Block {
	cols := data.Cols
	dst = slices.Grow(dst[:0], len(which)*cols)[:len(which)*cols]
	for at, i := range which {
		from, to := data.Data[int(i)*cols:][:cols], dst[at*cols:][:cols]
		if cols > narrowCols {
			copy(to, from)
			continue
		}
		for c, v := range from { //nolint:staticcheck // A call to copy would cost more.
			to[c] = v
		}
	}
	return rows.Block{Cols: cols, Data: dst}
}

// Order returns the indices of data's rows with near rows mostly together.
// Queries asked in this order find their part of a tree still in the cache.
func Order(data rows.Block) []int32 {
	which := Indices(data.Len())
	Group(data, which, leafRows)
	return which
}

// Group sorts some indices of data's rows into runs of at most size near rows.
func Group(data rows.Block, which []int32, size int) { newSplitter(data).group(which, size) }

func (s *splitter) group(which []int32, size int) {
	if len(which) > size {
		cut := s.split(which)
		s.group(which[:cut], size)
		s.group(which[cut:], size)
	}
}

type splitter struct {
	data          rows.Block
	sums, squares []float64
	above         []int32
	starts        []int
}

func newSplitter(data rows.Block) *splitter {
	return &splitter{data: data, sums: make([]float64, data.Cols), squares: make([]float64, data.Cols)}
}

// children divides a node's rows, in place, into about as many parts as each level below will have.
func (s *splitter) children(which []int32) [][]int32 {
	// Parts come out at about 0.7 of the size aimed at, so this many fill a node.
	const mostShares = fanout * 0.7
	leaves := max(float64(len(which))/leafRows, 2)
	levels := math.Ceil(math.Log(leaves) / math.Log(mostShares))
	size := int(leafRows * math.Pow(leaves, (levels-1)/levels))
	parts := append(make([][]int32, 0, fanout), which)
	for len(parts) < fanout {
		largest := 0
		for i, part := range parts {
			if len(part) > len(parts[largest]) {
				largest = i
			}
		}
		part := parts[largest]
		if len(part) <= size {
			break
		}
		cut := s.split(part)
		parts[largest] = part[:cut:cut]
		parts = slices.Insert(parts, largest+1, part[cut:])
	}
	return parts
}

// split moves the rows below the mean of their most varied column to the front,
// and returns their number. Unlike a median, a mean never parts equal values.
// Rows that no column tells apart are cut in half.
func (s *splitter) split(which []int32) int {
	column, mean := s.widest(which)
	s.above = slices.Grow(s.above[:0], len(which))
	values, cols, above := s.data.Data[column:], s.data.Cols, s.above[:len(which)]
	below := 0
	for seen, i := range which {
		which[below], above[seen-below] = i, i // writing both sides avoids a branch
		var step int
		if values[int(i)*cols] < mean {
			step = 1
		}
		below += step
	}
	copy(which[below:], above)
	if below == 0 || below == len(which) {
		return len(which) / 2
	}
	return below
}

// widest returns the column with the greatest variance in a sample, and its mean.
func (s *splitter) widest(which []int32) (column int, mean float64) {
	n := min(len(which), 16+len(which)/16, 128)
	first := s.data.Row(int(which[0]))
	sums, squares := s.sums[:len(first)], s.squares[:len(first)]
	s.starts = s.starts[:0]
	for at := 1; at < n; at++ {
		s.starts = append(s.starts, int(which[at*len(which)/n])*len(first))
	}
	kernel.SpreadOfColumns(sums, squares, first, s.data.Data, s.starts)
	var greatest float64
	for c, sum := range sums {
		if scatter := squares[c] - sum*sum/float64(n); scatter > greatest {
			column, greatest = c, scatter
		}
	}
	return column, first[column] + sums[column]/float64(n)
}
