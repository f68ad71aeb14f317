package kmeans

import (
	"context"
	"iter"

	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// nearest returns the label of each row of b, with no state kept.
func nearest(ctx context.Context, b rows.Block, r *round) ([]int32, error) {
	var (
		which   [batchRows]int32
		margins [batchRows]float64
	)
	for i := range which {
		which[i] = int32(i)
	}
	labels := make([]int32, b.Len())
	for first := 0; first < len(labels) && ctx.Err() == nil; first += batchRows {
		n := min(batchRows, len(labels)-first)
		r.finder().Find(b.Slice(first, first+n), which[:n], labels[first:], margins[:])
	}
	return labels, context.Cause(ctx)
}

// costs yields each row's squared distance to its centre, in order.
func costs(b, centers rows.Block, labels []int32) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		var buffer [batchRows]float64
		for first := 0; first < len(labels); first += batchRows {
			squared := buffer[:min(batchRows, len(labels)-first)]
			kernel.SquaredDistancesTo(squared, b.Slice(first, first+len(squared)), centers, labels[first:])
			for i, cost := range squared {
				if !yield(first+i, cost) {
					return
				}
			}
		}
	}
}
