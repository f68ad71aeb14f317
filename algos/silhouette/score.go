package silhouette

import (
	"context"
	"math"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// clustering is weighted rows sorted by cluster: cluster c is the rows from
// Starts[c] up to Starts[c+1], and weighs Totals[c].
type clustering struct {
	Rows   rows.Block
	Starts []int
	Totals []float64
}

// span is the rows from From up to To.
type span struct{ From, To int }

func (s span) len() int { return s.To - s.From }

// piece is the part of a cluster that lies in some span.
type piece struct {
	span
	cluster int
}

func (all clustering) pieces(s span) (pieces []piece) {
	c, _ := slices.BinarySearch(all.Starts, s.From+1)
	for c--; all.Starts[c] < s.To; c++ {
		pieces = append(pieces, piece{span{max(s.From, all.Starts[c]), min(s.To, all.Starts[c+1])}, c})
	}
	return pieces
}

// pair is one task: all the distances between two spans. Each distance is
// measured once and serves both rows.
type pair struct{ A, B span }

// pairs lists the tasks so that every row meets the others in their order.
func pairs(n int) (all []pair) {
	size := max(1024, n/128)
	for a := 0; a < n; a += size {
		for b := a; b < n; b += size {
			all = append(all, pair{span{a, min(a+size, n)}, span{b, min(b+size, n)}})
		}
	}
	return all
}

// pairSums holds, for each piece of one span, the weighted sum of distances to
// it from each row of the other span.
type pairSums struct{ FromA, FromB []float64 }

var pairTask = engine.NewTask("silhouette.pair", func(ctx context.Context, _ int, p pair, all clustering) (pairSums, error) {
	inA, inB := all.pieces(p.A), all.pieces(p.B)
	sums := pairSums{FromA: make([]float64, len(inB)*p.A.len())}
	fromB := sums.FromA // within one span, a row's sums are the same on either side
	if p.A != p.B {
		sums.FromB = make([]float64, len(inA)*p.B.len())
		fromB = sums.FromB
	}
	var (
		tile  kernel.WeightedTile
		twice [kernel.TileRows]float64 // what a tile's rows would add to each other again
	)
	for i, a := range inA {
		for from := a.From; from < a.To && ctx.Err() == nil; from += kernel.TileRows {
			to := min(from+kernel.TileRows, a.To)
			tile.Load(all.Rows.Slice(from, to))
			if p.A == p.B {
				tile.AddDistances(sums.FromA[i*p.A.len()+from-p.A.From:], all.Rows.Slice(from, to), twice[:])
			}
			for j, b := range inB {
				if first := max(b.From, to); first < b.To {
					tile.AddDistances(sums.FromA[j*p.A.len()+from-p.A.From:], all.Rows.Slice(first, b.To), fromB[i*p.B.len()+first-p.B.From:])
				}
			}
		}
	}
	return sums, context.Cause(ctx)
})

// tally follows one row through the clusters.
type tally struct {
	sum        float64 // of distances to the cluster in progress
	own, other float64 // mean distances: to its cluster, and the least to another
}

func newTallies(n int) []tally { return slices.Repeat([]tally{{other: math.Inf(1)}}, n) }

func (t tally) silhouette() float64 {
	if score := (t.other - t.own) / max(t.own, t.other); !math.IsNaN(score) {
		return score
	}
	return 0 // a row alone in its cluster, or clusters that coincide
}

// measure takes every row through all the clusters.
func (all clustering) measure(ctx context.Context, e engine.Engine) ([]tally, error) {
	tasks, tallies := pairs(all.Rows.Len()), newTallies(all.Rows.Len())
	err := engine.Each(ctx, e, engine.Map(engine.From(tasks), pairTask, all), func(part int, sums pairSums) error {
		p := tasks[part]
		all.add(tallies, p.A, p.B, sums.FromA)
		if p.A != p.B {
			all.add(tallies, p.B, p.A, sums.FromB)
		}
		return nil
	})
	return tallies, err
}

// add credits the rows of from with their sums of distances to the pieces of to.
func (all clustering) add(tallies []tally, from, to span, sums []float64) {
	for j, piece := range all.pieces(to) {
		start, end, total := all.Starts[piece.cluster], all.Starts[piece.cluster+1], all.Totals[piece.cluster]
		for r, sum := range sums[j*from.len():][:from.len()] {
			i := from.From + r
			t := &tallies[i]
			if t.sum += sum; piece.To < end {
				continue
			}
			if start <= i && i < end {
				t.own = t.sum / (total - all.Rows.Weights[i])
			} else {
				t.other = min(t.other, t.sum/total)
			}
			t.sum = 0
		}
	}
}
