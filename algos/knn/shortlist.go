package knn

import (
	"math"
	"math/bits"
	"slices"

	"github.com/quarry/quarry/algos/internal/kernel"
)

// shortlist gathers the rows that may be among a query's k nearest, judging by
// rough distances, and at the end ranks those few exactly. Every search ends
// here, so all share one arithmetic and one rule for ties.
type shortlist struct {
	points *points
	query  []float64
	blur   kernel.Blur
	// sharp says that the rough distances have turned out to be the exact sums.
	sharp bool
	// limit is the rough distance beyond which no row can be a neighbour.
	limit float64
	// least is a max-heap of the k least rough distances, counting copies. It
	// holds their bits, which sort as they do and compare without a branch.
	least      []uint64
	candidates []candidate
}

type candidate struct {
	head         int32
	rough, exact float64
}

// shortlists is the memory of some lists, which can serve again.
type shortlists struct {
	lists      []shortlist
	least      []uint64
	candidates []candidate
}

// reset makes n lists for k neighbours each.
func (s *shortlists) reset(p *points, n, k int) {
	room := 2*k + 8
	s.lists, s.least, s.candidates = resized(s.lists, n), resized(s.least, n*k), resized(s.candidates, n*room)
	for i := range s.lists {
		s.lists[i] = shortlist{points: p, least: s.least[i*k:][:k], candidates: s.candidates[i*room:][:0:room]}
	}
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (s *shortlist) start(query []float64, blur kernel.Blur) {
	s.query, s.blur, s.sharp, s.limit, s.candidates = query, blur, false, math.Inf(1), s.candidates[:0]
	for i := range s.least {
		s.least[i] = math.Float64bits(s.limit)
	}
}

// Offer takes a chain of rows that lies within the limit, and returns the new limit.
func (s *shortlist) Offer(head int32, rough float64) float64 {
	if len(s.candidates) == cap(s.candidates) {
		s.makeRoom()
	}
	s.candidates = append(s.candidates, candidate{head, rough, rough})
	key := math.Float64bits(rough)
	replaceGreatest(s.least, min(key, s.least[0]))
	for i := s.points.next(head); i >= 0 && key < s.least[0]; i = s.points.next(i) {
		replaceGreatest(s.least, key)
	}
	return s.Expect(math.Float64frombits(s.least[0]))
}

// Expect takes a rough distance that k rows do not exceed, and returns the new limit.
func (s *shortlist) Expect(rough float64) float64 {
	s.limit = math.Float64frombits(min(math.Float64bits(s.limit), math.Float64bits(s.blur.Widen(rough))))
	return s.limit
}

// sortedUpTo is the longest heap that is simply kept in descending order.
const sortedUpTo = 16

func replaceGreatest(heap []uint64, key uint64) {
	if len(heap) <= sortedUpTo {
		above := uint64(math.MaxUint64)
		for i, below := range heap[1:] {
			heap[i], above = max(below, min(above, key)), below
		}
		heap[len(heap)-1] = min(above, key)
		return
	}
	at := 0
	for child := 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) && heap[child+1] > heap[child] {
			child++
		}
		if heap[child] <= key {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = key
}

// makeRoom drops what the limit has passed by, or else ranks the ties.
func (s *shortlist) makeRoom() {
	if s.dropFar(); len(s.candidates) > (len(s.least)+cap(s.candidates))/2 {
		s.rank()
	}
}

func (s *shortlist) dropFar() {
	kept, limit, all := 0, math.Float64bits(s.limit), s.candidates
	for _, c := range all {
		all[kept] = c
		kept += int((math.Float64bits(c.rough) - limit - 1) >> 63)
	}
	s.candidates = all[:kept]
}

// estimatedCols is the width from which an estimate is much cheaper than an exact sum.
const estimatedCols = 48

// rank keeps the k best candidates, in their exact order.
func (s *shortlist) rank() {
	k := len(s.least)
	switch {
	case s.sharp:
	case s.points.Approximate:
		s.estimate()
	case len(s.query) >= estimatedCols && len(s.candidates) > max(k, kernel.RowsAtOnce):
		s.estimate()
		s.sort()
		limit := kernel.NearBlur.Widen(s.candidates[k-1].exact)
		s.candidates = slices.DeleteFunc(s.candidates, func(c candidate) bool { return c.exact > limit })
		fallthrough
	default:
		s.measure()
	}
	s.sort()
	s.candidates = s.candidates[:min(len(s.candidates), k)]
}

// estimate is measure to within [kernel.NearBlur].
func (s *shortlist) estimate() {
	for i, c := range s.candidates {
		s.candidates[i].exact = s.points.Norm.Estimate(s.query, s.points.row(c.head))
	}
}

func (s *shortlist) sort() {
	if !sortByCounting(s.candidates) {
		slices.SortFunc(s.candidates, s.points.compare)
	}
}

// measure sets the candidates' exact sums.
func (s *shortlist) measure() {
	p := s.points
	for first := 0; first < len(s.candidates); first += kernel.RowsAtOnce {
		group := s.candidates[first:min(first+kernel.RowsAtOnce, len(s.candidates))]
		var chosen [kernel.RowsAtOnce][]float64
		for i := range chosen {
			chosen[i] = p.row(group[min(i, len(group)-1)].head)
		}
		sums := p.Norm.Distances(s.query, &chosen)
		for i := range group {
			group[i].exact = sums[i]
		}
	}
}

func (p *points) compare(a, b candidate) int {
	switch {
	case a.exact < b.exact:
		return -1
	case a.exact > b.exact:
		return 1
	}
	return slices.Compare(p.row(a.head), p.row(b.head))
}

// sortByCounting sorts a few candidates with no branch to mispredict. It does
// nothing and returns false if they are more, or some tie.
func sortByCounting(candidates []candidate) bool {
	var unsorted [8]candidate
	if len(candidates) > len(unsorted) {
		return false
	}
	var places, taken uint64 // a byte for each candidate, and a bit for each place
	for i := range candidates {
		unsorted[i] = candidates[i]
		var nearer uint64
		for j := range candidates {
			nearer += (math.Float64bits(candidates[j].exact) - math.Float64bits(candidates[i].exact)) >> 63
		}
		places, taken = places|nearer<<(8*i%64), taken|1<<(nearer%8)
	}
	if bits.OnesCount64(taken) < len(candidates) {
		return false
	}
	for i := range candidates {
		candidates[places%8], places = unsorted[i], places>>8
	}
	return true
}

// finish writes the neighbours of each of the first n lists to f, as those of the query that place gives.
func (s *shortlists) finish(f *found, n int, place func(list int) int) {
	const ahead = 2
	for i := range n + ahead {
		if i < n {
			s.lists[i].prepare()
		}
		if i >= ahead {
			s.lists[i-ahead].finish(f, place(i-ahead))
		}
	}
}

// prepare sends for the rows that remain to be ranked.
func (s *shortlist) prepare() {
	const mostValues = 64                               // the processor foresees the rest of a longer row
	if s.dropFar(); !s.sharp && !s.points.Approximate { // centres are in the cache
		for _, c := range s.candidates {
			kernel.Prefetch(s.points.row(c.head)[:min(len(s.query), mostValues)])
		}
	}
}

func (s *shortlist) finish(f *found, query int) {
	s.rank()
	at, end := query*len(s.least), (query+1)*len(s.least)
	for _, c := range s.candidates {
		for i := c.head; i >= 0 && at < end; i = s.points.next(i) {
			f.Rows[at], f.Distances[at] = i, c.exact
			at++
		}
	}
	for ; at < end; at++ { // too few rows were offered
		f.Rows[at], f.Distances[at] = -1, math.Inf(1)
	}
}
