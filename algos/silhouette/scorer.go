package silhouette

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// Scorer scores rival clusterings of the same rows. Their samples overlap, so for wide
// rows it keeps the distances between up to 5,000 of them, in up to 100 MB. It is not
// safe for concurrent use.
type Scorer struct {
	data rows.Block
	cfg  Config

	met   rows.Block  // the rows whose distances are kept
	place map[int]int // of each of those in met
	// distances holds, for each tile of met, those to all the rows of met up to the tile's end.
	distances []strip
}

// strip is distances by row of met, and then by row of a tile.
type strip [][kernel.TileRows]float64

const (
	// From keptCols columns on, looking a distance up is quicker than measuring it.
	keptCols = 100
	keptRows = 5_000
	// keptClusters keeps the rows' sums for each cluster smaller than the distances.
	keptClusters = 256
)

// NewScorer returns a scorer for x, which must not change while it is in use.
func NewScorer(x mat.Matrix, cfg Config) (*Scorer, error) {
	data, err := rows.Of(x).WithWeights(cfg.Weights)
	if err != nil {
		return nil, err
	}
	return &Scorer{data: data, cfg: cfg, place: make(map[int]int)}, data.Check()
}

// Score is the function [Score], but for rounding.
func (s *Scorer) Score(ctx context.Context, labels []int) (Result, error) {
	sample, err := s.draw(ctx, labels)
	if err != nil {
		return Result{}, err
	}
	return sample.score(func(all clustering) ([]tally, error) {
		if s.data.Cols < keptCols || len(all.Totals) > keptClusters || len(sample.Indices) > keptRows {
			return all.measure(ctx, s.cfg.Runner())
		}
		if err := s.meet(ctx, sample.Indices); err != nil {
			return nil, err
		}
		return s.lookUp(all, sample.Indices), nil
	})
}

func (s *Scorer) draw(ctx context.Context, labels []int) (*Sample, error) {
	if len(labels) != s.data.Len() {
		return nil, fmt.Errorf("there are %d labels for %d rows", len(labels), s.data.Len())
	}
	names, numbers, sizes := renumber(s.data, labels)
	here := s.cfg
	here.Options = engine.Options{Workers: 1}
	sample, err := Draw(ctx, engine.From([]rows.Labelled{{Block: s.data, Labels: numbers}}), sizes, here)
	if err != nil {
		return nil, err
	}
	for i, number := range sample.Labels {
		sample.Labels[i] = names[number]
	}
	return sample, nil
}

// meet measures the distances of those rows that are new. It starts afresh if they are too many.
func (s *Scorer) meet(ctx context.Context, indices []int) error {
	fresh := slices.DeleteFunc(slices.Clone(indices), func(i int) bool {
		_, known := s.place[i]
		return known
	})
	if len(fresh) == 0 {
		return nil
	}
	if len(s.place) == 0 || len(s.place)+len(fresh) > keptRows {
		clear(s.place)
		fresh, s.met = indices, rows.Block{Cols: s.data.Cols, Data: make([]float64, 0, min(keptRows, s.data.Len())*s.data.Cols)}
	}
	s.distances = s.distances[:min(len(s.distances), len(s.place)/kernel.TileRows)]
	for _, i := range fresh {
		s.place[i], s.met.Data = s.met.Len(), append(s.met.Data, s.data.Row(i)...)
	}
	var firsts []int
	for first := len(s.distances) * kernel.TileRows; first < s.met.Len(); first += kernel.TileRows {
		firsts = append(firsts, first)
	}
	err := engine.Each(ctx, s.cfg.Runner(), engine.Map(engine.From(firsts), stripTask, s.met), func(_ int, measured strip) error {
		s.distances = append(s.distances, measured)
		return nil
	})
	if err != nil {
		clear(s.place)
	}
	return err
}

var stripTask = engine.NewTask("silhouette.strip", func(_ context.Context, _ int, first int, met rows.Block) (strip, error) {
	var tile kernel.WeightedTile
	distances := make(strip, min(first+kernel.TileRows, met.Len()))
	tile.Load(met.Slice(first, len(distances)))
	tile.Distances(distances, met.Slice(0, len(distances)))
	return distances, nil
})

// lookUp is [clustering.measure] from the kept distances.
func (s *Scorer) lookUp(all clustering, indices []int) []tally {
	// A row that is not in this sample weighs nothing.
	k, padded := len(all.Totals), len(s.distances)*kernel.TileRows
	weights, clusters := make([]float64, padded), make([]int, padded)
	for c := range k {
		for i := all.Starts[c]; i < all.Starts[c+1]; i++ {
			weights[s.place[indices[i]]], clusters[s.place[indices[i]]] = all.Rows.Weights[i], c
		}
	}
	sums := make([]float64, k*padded) // by cluster and row
	for t, distances := range s.distances {
		first := t * kernel.TileRows
		var (
			ownWeights = (*[kernel.TileRows]float64)(weights[first:])
			ownSums    [kernel.TileRows][]float64
		)
		for r := range ownSums {
			ownSums[r] = sums[clusters[first+r]*padded:]
		}
		for p := range distances {
			toTile, weight := (*[kernel.TileRows]float64)(sums[clusters[p]*padded+first:]), weights[p]
			for r, distance := range &distances[p] {
				toTile[r] += float64(weight * distance)
			}
		}
		for from := 0; from < first; from += kernel.TileRows {
			block := (*[kernel.TileRows][kernel.TileRows]float64)(distances[from:])
			for r, weight := range ownWeights {
				toBlock := (*[kernel.TileRows]float64)(ownSums[r][from:])
				for p := range toBlock {
					toBlock[p] += float64(weight * block[p][r])
				}
			}
		}
	}
	whole, ordered := span{0, len(indices)}, make([]float64, 0, k*len(indices))
	for c := range k {
		for _, i := range indices {
			ordered = append(ordered, sums[c*padded+s.place[i]])
		}
	}
	tallies := newTallies(len(indices))
	all.add(tallies, whole, whole, ordered)
	return tallies
}
