package knn

import (
	"context"
	"math"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/kv"
	"github.com/quarry/quarry/algos/rows"
)

const (
	// An exact search of the buckets starts with firstProbes. A query that its probes
	// do not settle is asked again with probeGrowth times as many.
	firstProbes = 4
	probeGrowth = 8
	// roundProbes is the most probes, of all queries together, that the driver holds at once.
	roundProbes = 1 << 22
	// shortlistResults is about the size of a shortlist. All those of a task are open at once.
	shortlistResults = 64
)

func (x *hashIndex) find(ctx context.Context, e engine.Engine, queries rows.Block, k int, a answer) (fallbacks int, err error) {
	shelf, release := x.Shelf.lend()
	defer release()
	r := round{Index: *x, Queries: queries, K: k}
	r.Index.Shelf = shelf
	for pending, probes := kdtree.Indices(queries.Len()), x.Probes; len(pending) > 0; probes *= probeGrowth {
		r.Index.Probes = min(probes, len(x.Buckets))
		var unsettled []int32
		for r.Which = range slices.Chunk(pending, max(1, roundProbes/r.Index.Probes)) {
			if unsettled, err = r.run(ctx, e, a, unsettled); err != nil {
				return 0, err
			}
		}
		if pending = unsettled; !x.Exact {
			fallbacks = max(fallbacks, len(pending))
		}
	}
	return fallbacks, nil
}

// round is one search of the buckets for some queries.
type round struct {
	Index   hashIndex
	Queries rows.Block
	Which   []int32
	// Nearest holds the probes of each query in Which.
	Nearest found
	K       int
}

// probed is the result for some queries. Those not settled need more probes.
type probed struct {
	Found   found
	Settled []bool
}

// run answers the queries that it settles, and appends the others to unsettled. A task
// gets queries with the same nearest centres, so it reads few buckets and uses each often.
func (r round) run(ctx context.Context, e engine.Engine, a answer, unsettled []int32) (_ []int32, err error) {
	x := &r.Index
	if r.Nearest, err = nearestCenters(ctx, e, x.Centers, r.Queries, r.Which, x.Probes); err != nil {
		return nil, err
	}
	order, _ := byNearest(r.Nearest, x.Probes, len(x.Buckets))
	runs := slices.Collect(slices.Chunk(order, runLength(len(order), max(r.K, x.Probes/4, shortlistResults))))
	err = engine.Each(ctx, e, engine.Map(engine.From(runs), hashTask, &r), func(run int, p probed) error {
		for i, at := range runs[run] {
			if p.Settled[i] {
				a(int(r.Which[at]), p.Found.Rows[i*r.K:][:r.K], p.Found.Distances[i*r.K:][:r.K])
			} else {
				unsettled = append(unsettled, r.Which[at])
			}
		}
		spent.Put(&p.Found)
		return nil
	})
	return unsettled, err
}

// probesOf returns the probes of the query at a place in Which, or their sums.
func probesOf[T any](r *round, all []T, at int32) []T {
	return all[int(at)*r.Index.Probes:][:r.Index.Probes]
}

// hashTask scans each query's own bucket first. What it finds there may put the others out of reach.
var hashTask = engine.NewTask("knn.hash", func(ctx context.Context, _ int, places []int32, r *round) (probed, error) {
	x := &r.Index
	which, visitors := make([]int32, len(places)), make([][]int32, len(x.Buckets))
	for i, at := range places {
		own := probesOf(r, r.Nearest.Rows, at)[0]
		which[i], visitors[own] = r.Which[at], append(visitors[own], int32(i))
	}
	s := newScanner(&x.Points, x.Screen, r.K, r.Queries, which)
	err := x.scanBuckets(ctx, s, visitors)
	if err == nil && x.Probes > 1 {
		err = x.scanBuckets(ctx, s, r.inReach(s, places))
	}
	if err != nil {
		return probed{}, err
	}
	p := probed{newFound(len(places), r.K), make([]bool, len(places))}
	for i, at := range places {
		p.Settled[i] = x.Probes == len(x.Buckets) || x.rowsIn(probesOf(r, r.Nearest.Rows, at)) >= r.K
		if x.Exact && x.Probes < len(x.Buckets) {
			sums := probesOf(r, r.Nearest.Distances, at)
			p.Settled[i] = beyondAny(x.Points.Norm, sums[0], sums[x.Probes-1], s.reach(i))
		}
	}
	s.finish(&p.Found, 0)
	return p, nil
})

// inReach lists, for each bucket, the queries that probe it after their own and could find a neighbour there.
func (r *round) inReach(s *scanner, places []int32) (visitors [][]int32) {
	norm, gaps := r.Index.Points.Norm, newGaps(r.Index.Centers.Points)
	visitors = make([][]int32, len(r.Index.Buckets))
	for i, at := range places {
		buckets, sums, reach := probesOf(r, r.Nearest.Rows, at), probesOf(r, r.Nearest.Distances, at), s.reach(i)
		for j := 1; j < len(buckets) && !beyondAny(norm, sums[0], sums[j], reach); j++ {
			if norm != kernel.L2 || !beyondBisector(sums[0], sums[j], gaps.between(buckets[0], buckets[j]), reach) {
				visitors[buckets[j]] = append(visitors[buckets[j]], int32(i))
			}
		}
	}
	return visitors
}

func (x *hashIndex) rowsIn(buckets []int32) (n int) {
	for _, b := range buckets {
		n += x.Buckets[b].Rows
	}
	return n
}

// beyondAny reports whether no row within reach of a query can belong to a centre as far
// as another, given the sums to the query's own centre and to that one.
func beyondAny(norm kernel.Norm, own, other, reach float64) bool {
	return root(norm, other) > (root(norm, own)+2*reach)*(1+8*kernel.Rounding)+8*kernel.Underflow
}

// beyondBisector reports whether all within reach of a query is on its own centre's side of
// the hyperplane between that and another, which is gap away. own and other are squared.
func beyondBisector(own, other, gap, reach float64) bool {
	return other > own+2*(gap+kernel.Underflow)*reach+16*kernel.Rounding*(other+reach*reach)+kernel.Underflow*kernel.Underflow
}

// root turns a norm's sum into a distance that obeys the triangle inequality.
func root(norm kernel.Norm, sum float64) float64 {
	if norm == kernel.L2 {
		return math.Sqrt(sum)
	}
	return sum
}

// gaps remembers the Euclidean distances from the latest centre to others.
type gaps struct {
	centers points
	from    int32
	known   []float64
}

func newGaps(centers points) *gaps {
	return &gaps{centers: centers, known: make([]float64, centers.Data.Len())}
}

func (g *gaps) between(from, to int32) float64 {
	if from != g.from {
		g.from = from
		clear(g.known)
	}
	if g.known[to] == 0 {
		g.known[to] = math.Sqrt(kernel.L2.Estimate(g.centers.row(from), g.centers.row(to)))
	}
	return g.known[to]
}

// scanBuckets reads the buckets that have visitors, and scans each for those.
func (x *hashIndex) scanBuckets(ctx context.Context, s *scanner, visitors [][]int32) error {
	wanted := slices.DeleteFunc(kdtree.Indices(len(visitors)), func(b int32) bool { return len(visitors[b]) == 0 })
	for _, batch := range requests(wanted, func(b int32) int { return x.storedBytes(x.Buckets[b].Heads) }) {
		keys := make([]string, len(batch))
		for i, b := range batch {
			keys[i] = x.Shelf.Prefix + x.Buckets[b].Key
		}
		contents, err := x.Shelf.get(ctx, keys)
		if err != nil {
			return err
		}
		for i, b := range batch {
			if err := x.scanBucket(s, x.Buckets[b], contents[i], visitors[b]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *hashIndex) scanBucket(s *scanner, b bucket, cells []kv.Cell, visitors []int32) error {
	heads := 0
	for _, cell := range slices.Backward(cells) { // a short panel has the highest version, and gives a poor limit
		p, err := x.panelOf(cell)
		if err != nil {
			return err
		}
		s.scan(p, visitors)
		heads += len(p.Heads)
	}
	if heads != b.Heads {
		return changed(x.Shelf.Prefix+b.Key, heads, b.Heads)
	}
	return nil
}
