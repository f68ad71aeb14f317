package stream

import (
	"math"
	"slices"

	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/rows"
)

const panesPerHorizon = 8

// pane stands for the rows of a stretch of the horizon, which expire together.
type pane struct {
	Rows       rows.Block
	Start, End int64
	// Grain is how many rows a sampled one stands for, or 0 if none were left out.
	Grain float64
}

// remember adds a closed window to the panes.
func (s *state) remember(w window) {
	next := pane{Rows: w.rows, Start: w.start, End: w.end, Grain: w.grain}
	if last := len(s.Panes) - 1; last >= 0 && w.end-s.Panes[last].Start <= max(s.Parameters.Window.ticks(), s.Parameters.Horizon.ticks()/panesPerHorizon) {
		next, s.Panes = s.Panes[last], s.Panes[:last]
		next.Rows, next.End = concat(next.Rows, w.rows), w.end
	}
	var grain float64
	next.Rows, grain = condense(next.Rows, s.Eps, s.Parameters.PaneRows)
	next.Grain = max(next.Grain, w.grain, grain)
	s.Panes = append(s.Panes, next)
}

func concat(blocks ...rows.Block) rows.Block { return concatInto(new([]float64), blocks...) }

func concatInto(buffer *[]float64, blocks ...rows.Block) (all rows.Block) {
	weighted, size := false, 0
	for _, b := range blocks {
		all.Cols, weighted, size = max(all.Cols, b.Cols), weighted || b.Weights != nil, size+len(b.Data)
	}
	all.Data = slices.Grow((*buffer)[:0], size)
	for _, b := range blocks {
		all.Data = append(all.Data, b.Data...)
		for i := 0; weighted && i < b.Len(); i++ {
			all.Weights = append(all.Weights, b.Weight(i))
		}
	}
	*buffer = all.Data
	return all
}

func weightOf(b rows.Block) (total float64) {
	if b.Weights == nil {
		return float64(b.Len())
	}
	for _, weight := range b.Weights {
		total += weight
	}
	return total
}

// condense returns at most budget rows with the same total weight as b. First it
// merges rows into micro-clusters, which moves none by more than eps/2. If that is
// not enough, as with many columns, it thins them.
func condense(b rows.Block, eps float64, budget int) (_ rows.Block, grain float64) {
	if b.Len() > budget {
		b = mergeCells(b, eps/2/math.Sqrt(float64(b.Cols)))
	}
	if b.Len() > budget {
		return thin(b, budget)
	}
	return b, 0
}

// mergeCells replaces the rows in each cell of a grid by their mean.
func mergeCells(b rows.Block, side float64) rows.Block {
	cells := rows.Block{Cols: b.Cols, Data: slices.Clone(b.Data)}
	for i, v := range cells.Data {
		if math.Abs(v) < side*(1<<52) {
			cells.Data[i] = math.Floor(v/side) * side
		}
	}
	merged := rows.Block{Cols: b.Cols}
	for i, cell := range kdtree.Places(cells) {
		if cell == merged.Len() {
			merged.Data, merged.Weights = append(merged.Data, b.Row(i)...), append(merged.Weights, 0)
		}
		merged.Weights[cell] += b.Weight(i)
		mean, share := merged.Row(cell), b.Weight(i)/merged.Weights[cell]
		for c, v := range b.Row(i) {
			mean[c] += share * (v - mean[c])
		}
	}
	return merged
}

// thin keeps the rows that weigh at least grain, and one of weight grain for each
// such amount of the rest. Taking them in tree order spreads the sample evenly.
func thin(b rows.Block, budget int) (kept rows.Block, grain float64) {
	light, places := weightOf(b), budget
	for _, weight := range slices.Backward(slices.Sorted(slices.Values(b.Weights))) {
		if grain = light / float64(places); weight < grain || places == 1 {
			break
		}
		light, places = light-weight, places-1
	}
	kept.Cols = b.Cols
	owed := grain / 2
	for _, i := range kdtree.Order(b) {
		weight := b.Weights[i]
		if weight < grain {
			if owed += weight; owed < grain {
				continue
			}
			owed, weight = owed-grain, grain
		}
		kept.Data, kept.Weights = append(kept.Data, b.Row(int(i))...), append(kept.Weights, weight)
	}
	return kept, grain
}
