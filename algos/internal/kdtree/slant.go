package kdtree

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/quarry/quarry/algos/internal/kernel"
)

// From slantCols columns on, a cut across one column leaves clusters on both sides.
const slantCols = 48

// forWidth returns the [splitter.split] that suits the width of the data.
func (s *splitter) forWidth() func(which []int32) int {
	if s.data.Cols < slantCols {
		return s.split
	}
	return s.slant
}

// slant is [splitter.split] across the direction in which the rows vary most, at the
// gap that parts them best. So the rows of a cluster tend to stay together.
func (s *splitter) slant(which []int32) (below int) {
	const fewRows = 4 * kernel.TileRows
	if len(which) <= fewRows {
		// Here full tiles matter more than the gap.
		along, order, unsorted := s.principal(which), make([]int, len(which)), slices.Clone(which)
		floats.Argsort(along, order)
		for to, from := range order {
			which[to] = unsorted[from]
		}
		tiles := (bestCut(along) + kernel.TileRows/2) / kernel.TileRows
		return kernel.TileRows * min(max(tiles, 1), (len(which)-1)/kernel.TileRows)
	}
	sample := make([]int32, fewRows)
	for at := range sample {
		sample[at] = which[at*len(which)/fewRows]
	}
	along := s.principal(sample)
	slices.Sort(along)
	cut := bestCut(along)
	threshold := (along[cut-1] + along[cut]) / 2
	for at, i := range which {
		if floats.Dot(s.data.Row(int(i)), s.sums) < threshold {
			which[at], which[below] = which[below], i
			below++
		}
	}
	if lopsided := min(below, len(which)-below) <= len(which)/32; lopsided {
		return s.split(which)
	}
	return below
}

// principal leaves in s.sums a direction in which some rows vary much, found by
// power iteration, and returns their positions along it.
func (s *splitter) principal(which []int32) (along []float64) {
	const steps = 3
	direction, along := s.sums, make([]float64, len(which))
	along[0] = 1
	for range steps {
		floats.AddConst(-floats.Sum(along)/float64(len(along)), along)
		clear(direction)
		for at, i := range which {
			floats.AddScaled(direction, along[at], s.data.Row(int(i)))
		}
		floats.Scale(1/(floats.Norm(direction, 1)+kernel.Underflow), direction)
		for at, i := range which {
			along[at] = floats.Dot(s.data.Row(int(i)), direction)
		}
	}
	return along
}

// bestCut returns the place in sorted values that leaves the least variance on its two
// sides, each of which gets an eighth of them or more.
func bestCut(sorted []float64) int {
	n, mean := len(sorted), floats.Sum(sorted)/float64(len(sorted))
	cut, sum, best := n/2, 0.0, 0.0
	for i := 1; i < n-n/8; i++ {
		sum += sorted[i-1] - mean
		if between := sum * sum / float64(i*(n-i)); i >= n/8 && between > best {
			cut, best = i, between
		}
	}
	return cut
}
