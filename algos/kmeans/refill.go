package kmeans

import (
	"cmp"
	"context"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
)

// outlier is a row and its squared distance to the nearest centre.
type outlier struct {
	Row  []float64
	Cost float64
}

// farthest keeps the n outliers of the highest distinct costs, so no two are
// copies of one row.
func farthest(outliers []outlier, n int) []outlier {
	slices.SortStableFunc(outliers, func(a, b outlier) int { return cmp.Compare(b.Cost, a.Cost) })
	outliers = slices.CompactFunc(outliers, func(a, b outlier) bool { return a.Cost == b.Cost })
	return outliers[:min(n, len(outliers))]
}

type outlierSearch struct {
	Round *round
	Count int
}

var outlierTask = engine.NewTask("kmeans.outliers", func(ctx context.Context, _ int, p *partition, search outlierSearch) ([]outlier, error) {
	if err := p.relabel(ctx, search.Round); err != nil {
		return nil, err
	}
	var (
		found []outlier
		bar   float64
	)
	for i, cost := range costs(p.Block, search.Round.Centers, p.Labels) {
		if cost <= bar || p.Weight(i) == 0 {
			continue
		}
		if found = append(found, outlier{p.Row(i), cost}); len(found) > 2*search.Count {
			if found = farthest(found, search.Count); len(found) == search.Count {
				bar = found[len(found)-1].Cost
			}
		}
	}
	return farthest(found, search.Count), nil
})

// refill returns centers with those of the empty clusters moved onto the rows
// that lie farthest from any centre. It may leave some for a later round.
func (l *lloyd) refill(ctx context.Context, centers rows.Block, empty []int) (rows.Block, error) {
	var found []outlier
	search := outlierSearch{l.next(centers), len(empty)}
	err := engine.Each(ctx, l.engine, engine.Map(l.states, outlierTask, search), func(_ int, part []outlier) error {
		found = farthest(append(found, part...), len(empty))
		return nil
	})
	if err != nil {
		return centers, err
	}
	centers.Data = slices.Clone(centers.Data)
	for i, o := range found {
		copy(centers.Row(empty[i]), o.Row)
	}
	return centers, nil
}
