package silhouette

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
)

// clusterFloor is how many rows of each cluster a sample holds at least, as long
// as that does not make it more than twice its size.
const clusterFloor = 50

// Sample is the rows to score, cluster by cluster and otherwise in their order.
type Sample struct {
	// Rows weighs each row to stand for those of its cluster that were left out.
	Rows rows.Block
	// Labels and Indices hold each row's cluster, and its number in the whole.
	Labels, Indices []int

	starts  []int // of each cluster, and the end
	partial bool
}

// Draw takes each cluster's share of about cfg.SampleRows rows, in one pass.
// sizes counts the rows of each label; those with a negative one are left out.
//
// Each row holds a lot, which depends on the seed and its number alone, and the
// lowest lots are taken. So the partitions do not matter, and samples for rival
// clusterings overlap, which makes their scores compare well.
func Draw(ctx context.Context, parts engine.Dataset[rows.Labelled], sizes []int, cfg Config) (*Sample, error) {
	if cfg.SampleRows < 0 {
		return nil, fmt.Errorf("SampleRows is %d: it must not be negative", cfg.SampleRows)
	}
	quotas := quotasOf(sizes, cfg.SampleRows)
	plan := lottery{Seed: mix(cfg.Seed + 1), Chances: make([]float64, len(sizes))}
	for label, quota := range quotas {
		// This falls short of the quota less than once in a billion times.
		plan.Chances[label] = (float64(quota) + 6*math.Sqrt(float64(quota)) + 30) / float64(max(sizes[label], 1))
	}
	winners := make([][]winner, len(sizes))
	err := engine.Each(ctx, cfg.Runner(), engine.Map(parts, drawTask, plan), func(_ int, part []winner) error {
		for _, w := range part {
			winners[w.Label] = append(winners[w.Label], w)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s := &Sample{starts: []int{0}}
	if some := slices.IndexFunc(winners, func(drawn []winner) bool { return len(drawn) > 0 }); some >= 0 {
		var n int
		for _, quota := range quotas {
			n += quota
		}
		s.Rows.Data = rows.Allocate(n * len(winners[some][0].Row))[:0]
	}
	for label, drawn := range winners {
		s.add(plan.lowest(drawn, quotas[label]), sizes[label])
	}
	return s, nil
}

func quotasOf(sizes []int, limit int) []int {
	n, clusters := 0, 0
	for _, size := range sizes {
		n, clusters = n+size, clusters+min(size, 1)
	}
	if limit == 0 {
		if limit = n; n > ExactRows {
			limit = DefaultSampleRows
		}
	}
	limit = min(limit, n)
	quotas := make([]int, len(sizes))
	for label, size := range sizes {
		if size > 0 {
			quotas[label] = min(size, max(size*limit/n, min(clusterFloor, limit/clusters), 2))
		}
	}
	return quotas
}

// add appends the rows drawn from a cluster of the given size.
func (s *Sample) add(drawn []winner, size int) {
	if len(drawn) == 0 {
		return
	}
	for _, w := range drawn {
		s.Rows.Cols, s.Rows.Data = len(w.Row), append(s.Rows.Data, w.Row...)
		s.Rows.Weights = append(s.Rows.Weights, w.Weight*float64(size)/float64(len(drawn)))
		s.Labels, s.Indices = append(s.Labels, w.Label), append(s.Indices, w.Index)
	}
	s.starts, s.partial = append(s.starts, len(s.Labels)), s.partial || len(drawn) < size
}

// lottery lets through the rows whose lot is below their label's chance.
type lottery struct {
	Seed    uint64
	Chances []float64
}

type winner struct {
	Row          []float64
	Weight       float64
	Label, Index int
}

// lot returns a row's number from 0 up to 1, by SplitMix64.
func (l lottery) lot(index int) float64 {
	return float64(int64(mix(l.Seed+uint64(index)*0x9e3779b97f4a7c15)>>11)) / (1 << 53)
}

func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// lowest keeps the quota of the winners with the lowest lots, in their order.
func (l lottery) lowest(winners []winner, quota int) []winner {
	if len(winners) <= quota {
		return winners
	}
	lots := make([]float64, len(winners))
	for i, w := range winners {
		lots[i] = l.lot(w.Index)
	}
	slices.Sort(lots)
	return slices.DeleteFunc(winners, func(w winner) bool { return l.lot(w.Index) >= lots[quota] })
}

var drawTask = engine.NewTask("silhouette.draw", func(_ context.Context, _ int, p rows.Labelled, l lottery) (winners []winner, _ error) {
	for i, label := range p.Labels {
		if label >= 0 && l.lot(p.First+i) < l.Chances[label] {
			winners = append(winners, winner{p.Row(i), p.Weight(i), int(label), p.First + i})
		}
	}
	return winners, nil
})
