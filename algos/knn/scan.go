package knn

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// panel is as many rows as the kernel takes at once, in a [screen]'s form. It stays in the
// cache while all the queries go by.
type panel struct {
	Heads []int32
	Tiles []int32
}

// scanner compares a batch of queries with the panels that it is given.
type scanner struct {
	norm   kernel.Norm
	screen screen
	words  int
	narrow []int32 // the queries, in the panels' form
	sieve  kernel.Sieve
	shortlists
}

// A scanner is several times the size of narrow queries, so it is used again.
var scanners = sync.Pool{New: func() any { return new(scanner) }}

// newScanner starts a search for the chosen rows of queries.
func newScanner(p *points, form screen, k int, queries rows.Block, which []int32) *scanner {
	s := scanners.Get().(*scanner)
	s.norm, s.screen, s.words, s.narrow = p.Norm, form, form.words(), resized(s.narrow, len(which)*form.words())
	s.reset(p, len(which), k)
	for i, query := range which {
		kernel.PrefetchAhead(&queries, which, i)
		row := queries.Row(int(query))
		s.lists[i].start(row, form.narrow(s.narrow[i*s.words:], row, p.Norm))
	}
	return s
}

// scan offers a panel's rows to the chosen queries.
func (s *scanner) scan(p panel, queries []int32) {
	sieve := &s.sieve
	clear(sieve.Masks[:])
	for group := range slices.Chunk(queries, kernel.SieveQueries) {
		for q := range sieve.OnGrid {
			i := int(group[min(q, len(group)-1)])
			sieve.OnGrid[q], sieve.Limits[q] = s.narrow[i*s.words:][:s.words], kernel.Round32(s.lists[i].limit)
		}
		s.screen.sift(sieve, p.Tiles, s.norm)
		for q, i := range group {
			if masks := &sieve.Masks[q]; masks[0]|masks[1]|masks[2]|masks[3] != 0 {
				s.offer(&s.lists[i], q, p.Heads)
			}
		}
	}
}

// offer gives a list the rows that passed the sieve for its query q.
func (s *scanner) offer(list *shortlist, q int, heads []int32) {
	masks, distances := s.sieve.Masks[q][:(len(heads)+63)/64], s.sieve.Distances[q][:len(heads)]
	passed := 0
	for _, mask := range masks {
		passed += bits.OnesCount64(mask)
	}
	if k := len(list.least); kernel.WorthACeiling(passed, k) {
		s.sieve.Limits[q] = kernel.Round32(list.Expect(kernel.Ceiling(distances, k)))
		s.sieve.Mask(q, len(heads))
	}
	masks[len(masks)-1] &= math.MaxUint64 >> (uint(-len(heads)) % 64)
	for m, mask := range masks {
		for ; mask != 0; mask &= mask - 1 {
			r := 64*m + bits.TrailingZeros64(mask)
			if rough := float64(distances[r]); rough <= list.limit {
				list.Offer(heads[r], rough)
			}
		}
	}
}

// reach returns a distance within which a query is known to have its k rows.
func (s *scanner) reach(query int) float64 {
	return root(s.norm, s.lists[query].limit) / s.screen.scale()
}

// finish writes the neighbours to f, from the given query on, and gives up the scanner.
func (s *scanner) finish(f *found, first int) {
	s.shortlists.finish(f, len(s.lists), func(list int) int { return first + list })
	scanners.Put(s)
}

// scanIndex is blocked brute force.
type scanIndex struct {
	Points points
	Screen screen
	Panels []panel
}

// oneWorker runs in place what is small, or already within a task.
var oneWorker = engine.Local{Workers: 1}

// scanOf returns an index that has its screen, and no panels yet.
func scanOf(p points) *scanIndex {
	if len(p.heads) <= trialRows { // too few for a grid to repay its trial
		return &scanIndex{Points: p, Screen: screen{Frame: kernel.NewFrame(p.Data)}}
	}
	return &scanIndex{Points: p, Screen: newScreen(p).triedOn(p.Data, func(trial int) ([]float64, []int32) {
		return p.row(p.heads[trial]), p.heads[trial+1:]
	})}
}

// pack makes the panels.
func (x *scanIndex) pack(ctx context.Context, e engine.Engine) error {
	const runValues = 1 << 18
	size := x.Screen.panelRows()
	runs := slices.Collect(slices.Chunk(x.Points.heads, size*max(1, runValues/(size*x.Points.Data.Cols))))
	return each(ctx, e, engine.From(runs), packTask, packing{x.Points.Data, x.Screen}, func(panels []panel) error {
		x.Panels = append(x.Panels, panels...)
		return nil
	})
}

type packing struct {
	Data   rows.Block
	Screen screen
}

var packTask = engine.NewTask("knn.pack", func(_ context.Context, _ int, heads []int32, p packing) (panels []panel, _ error) {
	for run := range slices.Chunk(heads, p.Screen.panelRows()) {
		panels = append(panels, panel{run, p.Screen.pack(nil, p.Data, run)})
	}
	return panels, nil
})

// scanQueries is how many queries share one pass over the panels: few enough
// that their shortlists stay in the cache.
const scanQueries = 512

func (x *scanIndex) search(ctx context.Context, queries rows.Block, k int) (found, error) {
	return x.searchRows(ctx, k, queries, kdtree.Indices(queries.Len()))
}

// searchRows is search for the chosen rows of queries.
func (x *scanIndex) searchRows(ctx context.Context, k int, queries rows.Block, which []int32) (found, error) {
	all, lists := newFound(len(which), k), kdtree.Indices(min(len(which), scanQueries))
	for first := 0; first < len(which); first += scanQueries {
		s := newScanner(&x.Points, x.Screen, k, queries, which[first:min(first+scanQueries, len(which))])
		for _, p := range x.Panels {
			if err := context.Cause(ctx); err != nil {
				return found{}, err
			}
			s.scan(p, lists[:len(s.lists)])
		}
		s.finish(&all, first)
	}
	return all, nil
}
