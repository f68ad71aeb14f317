package kmeans

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// agglomerate returns the means of k clusters of sample, by Ward's method. For
// k = 0 it cuts the tree where the cost of a merge jumps by the largest factor.
func agglomerate(ctx context.Context, sample rows.Block, k, maxK int) (rows.Block, error) {
	merges, err := wardMerges(ctx, sample)
	if err != nil {
		return rows.Block{}, err
	}
	n := sample.Len()
	if k == 0 {
		k = min(2, maxK, n)
		for next, widest := 2, 0.0; next <= min(maxK, n-1); next++ {
			if jump := merges[n-next].cost / merges[n-next-1].cost; jump > widest {
				k, widest = next, jump
			}
		}
	}

	return cutTree(sample, merges[:n-k]), nil
}

// cutTree returns the means of the clusters that merges make of sample's rows.
func cutTree(sample rows.Block, merges []merge) rows.Block {
	n := sample.Len()
	// A merged cluster goes by the name of its lower row, so a row's owner is
	// labelled before it is.
	owner := slices.Repeat([]int{-1}, n)
	for _, m := range merges {
		owner[m.absorbed] = m.kept
	}
	which, labels := make([]int32, n), make([]int32, n)
	var founders []int
	for i := range n {
		if which[i] = int32(i); owner[i] >= 0 {
			labels[i] = labels[owner[i]]
		} else {
			labels[i], founders = int32(len(founders)), append(founders, i)
		}
	}
	sums := kernel.NewSums(sample, len(founders))
	sums.Move(which, labels)
	centers, _ := means(totals{sums.Totals()}, sample.Pick(founders))
	return centers
}

// merge joins two clusters, each named by its lowest row.
type merge struct {
	kept, absorbed int
	cost           float64 // the rise in inertia
}

// wardMerges returns all the merges, cheapest first. It follows chains of nearest
// neighbours, which takes quadratic time and linear memory.
func wardMerges(ctx context.Context, sample rows.Block) ([]merge, error) {
	f := newForest(sample)
	var (
		merges []merge
		chain  []int
	)
	for len(f.names) > 1 {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if len(chain) == 0 {
			chain = append(chain, f.names[0])
		}
		last, previous := chain[len(chain)-1], -1
		if len(chain) > 1 {
			previous = chain[len(chain)-2]
		}
		// Only rounding can lead back to an earlier link.
		if next := f.cheapest(last, previous); slices.Contains(chain, next) {
			merges = append(merges, f.join(min(last, previous), max(last, previous)))
			chain = chain[:len(chain)-2]
		} else {
			chain = append(chain, next)
		}
	}
	slices.SortStableFunc(merges, func(a, b merge) int { return cmp.Compare(a.cost, b.cost) })
	return merges, nil
}

// forest is the clusters that are left, packed into the first slots.
type forest struct {
	means   rows.Block // by name
	slots   []int      // by name
	costs   []float64  // by name, of the cluster's last merge
	names   []int      // by slot
	inverse []float64  // by slot, 1/weight
	tiles   kernel.Tiles
}

func newForest(sample rows.Block) *forest {
	f := &forest{
		means: rows.Block{Cols: sample.Cols, Data: slices.Clone(sample.Data)},
		costs: make([]float64, sample.Len()), tiles: kernel.NewTiles(sample),
	}
	for i := range sample.Len() {
		f.slots, f.names = append(f.slots, i), append(f.names, i)
		f.inverse = append(f.inverse, 1/max(sample.Weight(i), kernel.Underflow))
	}
	return f
}

// cost is Ward's criterion, d^2 / (1/weight + 1/weight).
func (f *forest) cost(a, b int) float64 {
	return kernel.SquaredDistance(f.means.Row(a), f.means.Row(b)) / (f.inverse[f.slots[a]] + f.inverse[f.slots[b]])
}

// cheapest returns the best cluster to merge with a. A tie goes to favourite,
// unless that is -1.
func (f *forest) cheapest(a, favourite int) int {
	best := math.MaxFloat64
	if favourite >= 0 {
		best = f.cost(a, favourite)
	}
	var squared [kernel.TileRows]float64
	own := f.inverse[f.slots[a]]
	for first := 0; first < len(f.names) && best > 0; first += kernel.TileRows {
		f.tiles.SquaredDistances(squared[:], first, f.means.Row(a))
		for r, inverse := range f.inverse[first:min(first+kernel.TileRows, len(f.names))] {
			if squared[r] < best*(own+inverse) && f.names[first+r] != a {
				if cost := squared[r] / (own + inverse); cost < best {
					favourite, best = f.names[first+r], cost
				}
			}
		}
	}
	return favourite
}

func (f *forest) join(kept, absorbed int) merge {
	// A merge never sorts before those that made its clusters.
	f.costs[kept] = max(f.cost(kept, absorbed), f.costs[kept], f.costs[absorbed])
	stays, goes := f.slots[kept], f.slots[absorbed]
	share := f.inverse[stays] / (f.inverse[stays] + f.inverse[goes])
	mean := f.means.Row(kept)
	for c, v := range f.means.Row(absorbed) {
		mean[c] += float64(share * (v - mean[c]))
	}
	f.inverse[stays] = share * f.inverse[goes]
	f.tiles.Set(stays, mean)

	end := len(f.names) - 1
	moved := f.names[end]
	f.names[goes], f.inverse[goes], f.slots[moved] = moved, f.inverse[end], goes
	f.tiles.Set(goes, f.means.Row(moved))
	f.names, f.inverse = f.names[:end], f.inverse[:end]
	return merge{kept, absorbed, f.costs[kept]}
}
