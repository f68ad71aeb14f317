package knn

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// hashIndex files each row under the signature of the cell whose centre is
// nearest, which mends the clusters that a hyperplane cut through. A query scans
// the buckets of its nearest centres. The store holds each bucket's panels as the
// versions of one cell.
type hashIndex struct {
	Points  points
	Screen  screen
	Centers *scanIndex
	Buckets []bucket // one for each centre
	// A query scans up to Probes buckets. If Exact, it goes on until no other can hold a neighbour.
	Probes int
	Exact  bool
	Shelf  shelf
}

type bucket struct {
	Key         string
	Heads, Rows int // without and with their copies
}

// fitHash compares a scan, and a trial of the tree, with the least that buckets cost.
// Where exact search is as quick it returns that, or exact buckets if there is a store to fill.
func fitHash(ctx context.Context, p points, cfg Config, info *Info) (_ finder, err error) {
	if cfg.Buckets != 0 || cfg.Probes != 0 {
		return fitBuckets(ctx, p, cfg, info)
	}
	const (
		// Besides its own, a query pays for about two training rows to be compared with the centres.
		centerPasses = 3
		// leastGain is how much less than a scan the buckets must compare to repay fitting them.
		leastGain = 4
	)
	n, buckets, words := len(p.heads), bucketsFor(len(p.heads)), gridWords(p)
	compared := centerPasses*buckets + max(leastScanned, 2*n/buckets)
	fit := fitExact
	if info.Exact = (n-leastGain*compared)*words <= routingCost; !info.Exact {
		fit = fitTree
		if info.Exact, err = sampleTreeCostsAtMost(ctx, cfg.Runner(), p, cfg.K, compared*words+routingCost); err != nil {
			return nil, err
		}
	}
	if info.Exact && cfg.Store == nil {
		return fit(ctx, cfg.Runner(), p, cfg.K, info)
	}
	return fitBuckets(ctx, p, cfg, info)
}

const (
	// routingCost is what a query pays beyond comparing rows, in the words of [treeNodeCost].
	routingCost = 30_000
	// leastScanned is how many narrow rows a query scans at least. Fewer would save no
	// time worth having.
	leastScanned = 1000
)

// gridWords is about the least that it costs to compare two rows.
func gridWords(p points) int { return p.Data.Cols/2 + 2 }

// bucketsFor balances ranking the centres against scanning their buckets.
func bucketsFor(heads int) int { return max(1, min(int(math.Sqrt(float64(heads))), heads/128)) }

func fitBuckets(ctx context.Context, p points, cfg Config, info *Info) (*hashIndex, error) {
	e, random, form := cfg.Runner(), rand.New(rand.NewPCG(cfg.Seed, 0)), newScreen(p)
	cells, err := fitCells(ctx, e, p, form, cmp.Or(min(cfg.Buckets, len(p.heads)), bucketsFor(len(p.heads))), random)
	if err != nil {
		return nil, err
	}
	members, err := cells.file(ctx, e, p.heads)
	if err != nil {
		return nil, err
	}

	x := &hashIndex{Points: p, Exact: info.Exact}
	var (
		used     []int
		contents []bucketRows
	)
	for cell, heads := range members {
		if len(heads) == 0 {
			continue
		}
		b := bucket{Key: cells.signatures[cell], Heads: len(heads)}
		for _, head := range heads {
			for i := head; i >= 0; i = p.next(i) {
				b.Rows++
			}
		}
		used, contents, x.Buckets = append(used, cell), append(contents, bucketRows{b.Key, heads}), append(x.Buckets, b)
		info.LargestBucket = max(info.LargestBucket, b.Rows)
	}
	x.Screen = form.triedOn(p.Data, func(trial int) ([]float64, []int32) {
		heads := contents[trial*len(contents)/trialQueries].Heads
		return p.row(heads[0]), heads[1:]
	})
	cells.centers = cells.centers.Pick(used)
	if x.Centers, err = cells.index(ctx); err != nil {
		return nil, err
	}
	if err := x.load(ctx, cfg, contents, info); err != nil {
		return nil, err
	}

	info.Buckets = len(x.Buckets)
	if x.Exact {
		x.Probes = firstProbes
		return x, nil
	}
	if x.Probes = min(cfg.Probes, len(x.Buckets)); x.Probes == 0 {
		x.Probes, err = x.tune(ctx, cfg, random)
	}
	info.Probes = x.Probes
	return x, err
}

// nearestCenters returns the k nearest centres of each of the chosen rows. If k is 1,
// it leaves out their sums.
func nearestCenters(ctx context.Context, e engine.Engine, centers *scanIndex, data rows.Block, which []int32, k int) (found, error) {
	all := found{Rows: make([]int32, 0, len(which)*k)}
	if k > 1 {
		all.Distances = make([]float64, 0, len(which)*k)
	}
	runs := slices.Collect(slices.Chunk(which, runLength(len(which), k)))
	err := each(ctx, e, engine.From(runs), fileTask, filing{data, centers, k}, func(f found) error {
		if all.Rows = append(all.Rows, f.Rows...); k > 1 {
			all.Distances = append(all.Distances, f.Distances...)
		}
		spent.Put(&f)
		return nil
	})
	return all, err
}

type filing struct {
	Data    rows.Block
	Centers *scanIndex
	K       int
}

var fileTask = engine.NewTask("knn.file", func(ctx context.Context, _ int, which []int32, f filing) (found, error) {
	if f.K > 1 || f.Centers.Points.Norm != kernel.L2 {
		return f.Centers.searchRows(ctx, f.K, f.Data, which)
	}
	nearest, centers := newFound(len(which), 1), f.Centers.Points.Data
	kernel.NewFinder(centers, f.Centers.Screen.Frame).Find(f.Data, which, nearest.Rows, nearest.Distances)
	return nearest, nil
})

// byNearest sorts the rows of a result for k centres by the first of those. It returns
// their places in it, and the same cut into a group for each of all the centres.
func byNearest(nearest found, k, centers int) (order []int32, groups [][]int32) {
	order, groups = make([]int32, len(nearest.Rows)/k), make([][]int32, centers)
	sizes := make([]int, centers)
	for i := range order {
		sizes[nearest.Rows[i*k]]++
	}
	first := 0
	for center, size := range sizes {
		groups[center] = order[first : first : first+size]
		first += size
	}
	for i := range order {
		center := nearest.Rows[i*k]
		groups[center] = append(groups[center], int32(i))
	}
	return order, groups
}
