package stream

import (
	"context"
	"math"
	"slices"

	"github.com/quarry/quarry/algos/metrics"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/stream"
	"github.com/quarry/quarry/algos/stream/topology"
)

// score is the quality of one horizon. Purity leaves the noise out; ARI and NMI take it as one cluster.
type score struct{ points, purity, ari, nmi, noise, clusters, kilobytes float64 }

func scoreOf(truth, labels []int) (s score, err error) {
	var keptTruth, kept []int
	for i, label := range labels {
		if label != stream.Noise {
			keptTruth, kept = append(keptTruth, truth[i]), append(kept, label)
		}
	}
	all, err := metrics.NewContingency(truth, labels)
	if err != nil {
		return s, err
	}
	s = score{purity: math.NaN(), ari: all.ARI(), nmi: all.NMI(), noise: 100 - 100*float64(len(kept))/float64(len(labels))}
	if clustered, err := metrics.NewContingency(keptTruth, kept); err == nil {
		s.purity = 100 * clustered.Purity()
	}
	s.clusters = float64(len(slices.Compact(slices.Sorted(slices.Values(kept)))))
	return s, nil
}

// label answers a query after a tick, for the rows of its horizon.
func (p parameters) label(ctx context.Context, m topology.Method, f feed, tick int) (x rows.Block, truth, labels []int, err error) {
	x, truth = f.ticks(tick+1-p.Horizon, tick+1)
	model, err := m.Query(ctx, int64(p.Horizon))
	if err == nil {
		labels, err = model.Predict(ctx, x.Matrix(), serial)
	}
	return x, truth, labels, err
}

// scores returns the score of each horizon of each feed.
func (p parameters) scores(ctx context.Context, s setting, nodes int, feeds ...feed) (all []score, err error) {
	for i := 0; i < len(feeds) && err == nil; i++ {
		err = s.play(ctx, feeds[i], nodes, serial, func(m topology.Method, tick, bytes int) error {
			if tick%p.Horizon != 0 {
				return nil
			}
			_, truth, labels, err := p.label(ctx, m, feeds[i], tick)
			if err != nil {
				return err
			}
			next, err := scoreOf(truth, labels)
			next.points, next.kilobytes = float64(tick*feeds[i].tickRows), float64(bytes)/1000
			all = append(all, next)
			return err
		})
	}
	return all, err
}

// mean averages the scores that have a value.
func mean(scores []score, of func(score) float64) float64 {
	var sum, n float64
	for _, s := range scores {
		if v := of(s); !math.IsNaN(v) {
			sum, n = sum+v, n+1
		}
	}
	return sum / n
}

func ariOf(s score) float64 { return s.ari }
