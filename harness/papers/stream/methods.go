package stream

import (
	"context"
	"fmt"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/stream"
	"github.com/quarry/quarry/algos/stream/clustream"
	"github.com/quarry/quarry/algos/stream/dbsstream"
	"github.com/quarry/quarry/algos/stream/topology"
)

const (
	paperName    = "DBS-Stream"
	baselineName = "CluStream"
	tunedName    = "Quarry, tuned"
	defaultName  = "Quarry, no options"
)

var serial = engine.Options{Workers: 1}

// feed is a labelled stream. Its tick 0 is the first rows, from which a method starts.
type feed struct {
	rows     rows.Block
	truth    []int
	tickRows int
}

// ticks returns the rows of the ticks from first up to end, and their classes.
func (f feed) ticks(first, end int) (rows.Block, []int) {
	return f.rows.Slice(first*f.tickRows, end*f.tickRows), f.truth[first*f.tickRows : end*f.tickRows]
}

// setting is a method with its parameters.
type setting struct {
	method, text string
	start        func(ctx context.Context, first rows.Block) (topology.Method, error)
}

// play takes a feed through a method, and calls after, if set, after each tick.
func (s setting) play(ctx context.Context, f feed, nodes int, on engine.Options, after func(m topology.Method, tick, bytes int) error) error {
	first, _ := f.ticks(0, 1)
	m, err := s.start(ctx, first)
	for tick, total := 1, 0; err == nil && tick < len(f.truth)/f.tickRows; tick++ {
		var bytes int
		batch, _ := f.ticks(tick, tick+1)
		if bytes, err = topology.Step(ctx, m, topology.Batch{Tick: int64(tick), Rows: batch}, nodes, on); err == nil && after != nil {
			total += bytes
			err = after(m, tick, total)
		}
	}
	return err
}

func paperSetting(cfg dbsstream.Config) setting {
	return setting{paperName, fmt.Sprintf("eps %g, min-points %d", cfg.Eps, cfg.MinPoints), func(ctx context.Context, first rows.Block) (topology.Method, error) {
		return dbsstream.New(ctx, first.Matrix(), cfg)
	}}
}

func ourSetting(method, text string, p stream.Parameters, horizon int) setting {
	return setting{method, text, func(ctx context.Context, first rows.Block) (topology.Method, error) {
		p.Window.Rows, p.Horizon.Rows = int64(first.Len()), int64(horizon*first.Len())
		c, err := stream.New(stream.Config{Options: serial, Parameters: p})
		if err == nil {
			_, err = topology.Step(ctx, stream.Staged{Clusterer: c}, topology.Batch{Rows: first}, 1, serial)
		}
		return stream.Staged{Clusterer: c}, err
	}}
}

func (p parameters) settings(set setParameters) (all []setting) {
	for _, eps := range set.Eps {
		for _, minPoints := range p.MinPoints {
			paper := paperSetting(dbsstream.Config{Eps: eps, MinPoints: minPoints})
			all = append(all, paper, ourSetting(tunedName, paper.text, stream.Parameters{Eps: eps, MinPoints: minPoints}, p.Horizon))
		}
	}
	for _, local := range p.LocalMicroClusters {
		for _, boundary := range p.Boundary {
			cfg := clustream.Config{K: set.K, LocalMicroClusters: local, Boundary: boundary, Seed: p.Seed}
			all = append(all, setting{baselineName, fmt.Sprintf("%d a node, boundary %g", local, boundary), func(ctx context.Context, first rows.Block) (topology.Method, error) {
				return clustream.New(ctx, first.Matrix(), cfg)
			}})
		}
	}
	return append(all, ourSetting(defaultName, "", stream.Parameters{}, p.Horizon))
}
