package knn

import (
	"slices"

	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// screen is the rough form in which a scan compares rows: 16-bit integers if it
// has a Grid, and otherwise float32 in its Frame. It affects speed alone.
type screen struct {
	Grid  *kernel.Grid
	Frame kernel.Frame
}

const (
	// leastGridCols is the width from which a grid repays its making.
	leastGridCols = 8
	// A grid is tried on trialQueries queries, each with up to trialRows rows.
	trialRows = 256
	// rankingCost is how many rows a scan passes in the time that one takes to rank exactly.
	rankingCost = 40
)

// newScreen returns a screen that fits p, with a grid if one can serve.
func newScreen(p points) screen {
	if p.grid != nil {
		return screen{p.grid, p.grid.Frame(p.Data)}
	}
	return screen{Frame: kernel.NewFrame(p.Data)}
}

// triedOn keeps the grid only if it tells rows apart. Each trial gives a query and
// rows of data that it would scan. Ranking those that the grid confuses with the
// nearest must cost less than the scan.
func (s screen) triedOn(data rows.Block, trial func(int) (query []float64, which []int32)) screen {
	if s.Grid == nil {
		return s
	}
	var scanned, confused int
	for t := range trialQueries {
		query, which := trial(t)
		squares := make([]float64, min(len(which), trialRows))
		if len(squares) == 0 {
			continue
		}
		for i := range squares {
			squares[i] = kernel.L2.Estimate(query, data.Row(int(which[i*len(which)/len(squares)]))) * s.Grid.Scale * s.Grid.Scale
		}
		limit := s.Grid.Blur().Widen(slices.Min(squares))
		scanned += len(squares)
		confused += len(slices.DeleteFunc(squares, func(d float64) bool { return d > limit })) - 1
	}
	if confused*rankingCost >= scanned {
		s.Grid = nil
	}
	return s
}

// words returns the number of 32-bit words in a row.
func (s screen) words() int {
	if s.Grid != nil {
		return s.Grid.Words()
	}
	return len(s.Frame.Origin)
}

// scale is the length that a unit has in the rough form.
func (s screen) scale() float64 {
	if s.Grid != nil {
		return s.Grid.Scale
	}
	return s.Frame.Scale
}

// panelRows is as many whole tiles as stay in the second-level cache beside the queries.
func (s screen) panelRows() int {
	const panelBytes = 128 << 10
	return min(max(1, panelBytes/(4*s.words()*kernel.TileRows))*kernel.TileRows, kernel.SieveRows)
}

// pack appends the tiles of some rows to dst.
func (s screen) pack(dst []int32, data rows.Block, heads []int32) []int32 {
	if s.Grid != nil {
		return s.Grid.Pack(dst, data, heads)
	}
	return view[int32](s.Frame.Pack(view[float32](dst), data, heads))
}

func (s screen) narrow(dst []int32, query []float64, norm kernel.Norm) kernel.Blur {
	if s.Grid != nil {
		return s.Grid.Narrow(dst, query)
	}
	return s.Frame.Narrow(view[float32](dst), query, norm)
}

// sift takes the narrowed queries from the sieve's OnGrid, in either form.
func (s screen) sift(sieve *kernel.Sieve, tiles []int32, norm kernel.Norm) {
	if s.Grid != nil {
		s.Grid.Sift(sieve, tiles)
		return
	}
	for q, words := range sieve.OnGrid {
		sieve.Queries[q] = view[float32](words)
	}
	norm.Sift(sieve, view[float32](tiles))
}
