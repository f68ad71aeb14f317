package density

import (
	"context"
	"math"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/internal/kernel"
)

// KDistances returns, in ascending order, the least eps at which each of about
// samples rows would be a core. The rows are spread evenly over the tree. If all
// the rows together are too light, it is the distance to the farthest.
func (x Index) KDistances(ctx context.Context, e engine.Engine, minWeight float64, samples int) ([]float64, error) {
	request := curveRequest{x, minWeight, max(1, x.Rows/samples)}
	parts, err := engine.Collect(ctx, e, engine.Map(engine.From(x.stretches(request.Stride)), curveTask, request))
	curve := slices.Concat(parts...)
	slices.Sort(curve)
	return curve, err
}

// stretch is some leaves, and how many of their rows come before the first to ask about.
type stretch struct {
	kdtree.Span
	Skip int
}

// stretches divides every stride-th row of each part among tasks, so that a tree of one part keeps several busy.
func (x Index) stretches(stride int) (all []stretch) {
	const samplesPerTask = 128
	for _, part := range x.Tree.Parts {
		next, taken := 0, samplesPerTask
		for i := part.First; i < part.End; i++ {
			if taken >= samplesPerTask {
				all, taken = append(all, stretch{kdtree.Span{First: i}, next}), 0
			}
			size := len(x.Tree.Leaves[i].Rows)
			for ; next < size; next += stride {
				taken++
			}
			all[len(all)-1].End, next = i+1, next-size
		}
	}
	return all
}

type curveRequest struct {
	Index
	MinWeight float64
	Stride    int
}

var curveTask = engine.NewTask("dbscan.curve", func(ctx context.Context, _ int, leaves stretch, r curveRequest) (curve []float64, err error) {
	var (
		near    [kernel.TileRows]neighbors
		held    [kernel.TileRows]uint32
		squared [kernel.TileRows]float64
	)
	w := kdtree.Walk{Probe: kdtree.Probe{Tree: r.Tree}}
	w.Visit = func(i int32, balls uint32) {
		leaf := &r.Tree.Leaves[i]
		w.Hold(&held, balls, leaf)
		for ball := range eachLane(balls) {
			n, lanes := &near[ball], held[ball]&leaf.Lanes()
			w.SquaredDistances(&squared, ball, leaf, lanes)
			for lane := range eachLane(lanes) {
				weight := 1.0
				if r.Weights != nil {
					weight = r.Weights[leaf.Rows[lane]]
				}
				n.list, n.fresh = append(n.list, neighbor{squared[lane], weight}), n.fresh+weight
			}
			if n.fresh >= r.MinWeight {
				w.SetLimit(ball, math.Nextafter(n.trim(r.MinWeight), -1)) // so that ties are not visited
			}
		}
	}
	next := leaves.Skip // the next lane to ask about
	err = eachLeaf(ctx, leaves.Span, func(i int32) {
		leaf := &r.Tree.Leaves[i]
		for w.Open = 0; next < len(leaf.Rows); next += r.Stride {
			w.Open |= 1 << next
			near[next] = neighbors{list: slices.Grow(near[next].list[:0], 2*kernel.TileRows)}
		}
		if next -= len(leaf.Rows); w.Open == 0 {
			return
		}
		w.Aim(leaf, math.MaxFloat64)
		w.Visit(i, w.Open)
		w.Around(i)
		for ball := range eachLane(w.Open) {
			curve = append(curve, math.Sqrt(near[ball].trim(r.MinWeight)))
		}
	})
	return curve, err
})

type neighbor struct{ squared, weight float64 }

type neighbors struct {
	list  []neighbor
	fresh float64 // the weight added since the last trim
}

// trim keeps the nearest that weigh enough and their ties, and returns the farthest one's squared distance.
func (n *neighbors) trim(enough float64) (squared float64) {
	// It is a quickselect: those before kept are among the nearest, and those after rest are not.
	kept, rest := 0, n.list
	for len(rest) > 0 && enough > 0 {
		pivot := rest[len(rest)/2].squared
		nearer, weight := partition(rest, pivot)
		if weight >= enough {
			rest = rest[:nearer]
			continue
		}
		tied, tiedWeight := partition(rest[nearer:], math.Nextafter(pivot, math.Inf(1)))
		kept, rest, enough, squared = kept+nearer+tied, rest[nearer+tied:], enough-weight-tiedWeight, pivot
	}
	n.list, n.fresh = n.list[:kept], 0
	return squared
}

// partition moves the neighbours nearer than a squared distance to the front, and returns their number and weight.
func partition(list []neighbor, squared float64) (nearer int, weight float64) {
	for i, next := range list {
		list[i], list[nearer] = list[nearer], next
		var step int
		if next.squared < squared {
			step = 1
		}
		nearer += step
	}
	for _, n := range list[:nearer] {
		weight += n.weight
	}
	return nearer, weight
}
