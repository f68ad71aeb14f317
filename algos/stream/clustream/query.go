package clustream

import (
	"context"
	"slices"

	"github.com/quarry/quarry/algos/dbscan"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/kmeans"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/stream/micro"
	"github.com/quarry/quarry/algos/stream/topology"
)

var serial = engine.Options{Workers: 1}

// fit is k-means with as many of k clusters as the rows allow.
func fit(ctx context.Context, data rows.Block, k, restarts int, seed uint64) (*kmeans.Result, error) {
	k = min(k, len(kdtree.Distinct(data)))
	return kmeans.Fit(ctx, data.Matrix(), kmeans.Config{Options: serial, K: k, Restarts: restarts, Seed: seed, Weights: data.Weights})
}

func summarize(ctx context.Context, data rows.Block, count int, seed uint64) ([]micro.Cluster, error) {
	found, err := fit(ctx, data, count, 1, seed)
	if err != nil {
		return nil, err
	}
	parts := make([]micro.Cluster, len(found.Sizes))
	for i, label := range found.Labels {
		parts[label].Add(data.Row(i), data.Weight(i))
	}
	return slices.DeleteFunc(parts, func(part micro.Cluster) bool { return part.Weight == 0 }), nil
}

var localTask = topology.NewLocalTask("clustream.local", func(ctx context.Context, batch topology.Batch, cfg Config) ([]micro.Cluster, error) {
	return summarize(ctx, batch.Rows, cfg.LocalMicroClusters, cfg.Seed+uint64(batch.Tick))
})

// Local sends the k-means micro-clusters of each batch.
func (c *Clusterer) Local(batches engine.Dataset[topology.Batch]) engine.Dataset[[]byte] {
	return engine.Map(batches, localTask, c.cfg)
}

// Global takes in the local micro-clusters, and then takes a snapshot.
func (c *Clusterer) Global(_ context.Context, tick int64, encoded [][]byte) error {
	summaries, err := topology.Decode[[]micro.Cluster](encoded)
	if err != nil {
		return err
	}
	return c.take(tick, slices.Concat(summaries...))
}

// Since returns what the micro-clusters gained in about the last horizon ticks: the
// present less, by id list, the latest snapshot that is at least that old.
func (c *Clusterer) Since(horizon int64) []MicroCluster {
	past := make(map[int]MicroCluster)
	if at := c.frame.At(c.now + 1 - horizon); at >= 0 {
		for _, m := range c.frame.Snapshots[at].Value {
			past[m.IDs[0]] = m
		}
	}
	gained := c.MicroClusters()
	for i := range gained {
		for _, id := range gained[i].IDs {
			if old, found := past[id]; found {
				gained[i].Remove(old.Cluster)
				gained[i].Times.Remove(old.Times)
			}
		}
	}
	return slices.DeleteFunc(gained, func(m MicroCluster) bool { return m.Weight == 0 })
}

// Query runs weighted k-means on [Clusterer.Since]. With no rows in the horizon,
// its model calls everything noise.
func (c *Clusterer) Query(ctx context.Context, horizon int64) (topology.Model, error) {
	centers := rows.Block{Cols: c.cols}
	for _, m := range c.Since(horizon) {
		centers.Data, centers.Weights = append(centers.Data, m.Center...), append(centers.Weights, m.Weight)
	}
	if centers.Len() == 0 {
		return dbscan.Model{}, nil
	}
	found, err := fit(ctx, centers, c.cfg.K, 0, c.cfg.Seed)
	if err != nil {
		return nil, err
	}
	return found.Model, nil
}
