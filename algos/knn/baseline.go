package knn

import (
	"cmp"
	"context"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// baseline is MR-K-NN or Spark-K-NN. Both scan every split for every query with
// the kernel of [scanIndex], shuffle the k-lists by query and merge them.
//
// Training rows travel under their rank in the order that breaks ties, so that
// a merge needs no coordinates and still agrees with [Exact].
type baseline struct {
	splits    engine.Dataset[indexedSplit]
	rowOfRank []int32
	// chunkRows is how many queries one job takes.
	chunkRows int
}

// Spark holds a chunk's lists in memory. MapReduce spills to disk, so one job
// takes all the queries that the driver can.
const (
	sparkChunkResults     = 1 << 18
	mapReduceChunkResults = 1 << 21
)

// split is a run of training rows, which the cluster's file system holds.
type split struct {
	Data  rows.Block
	Ranks []int
	Norm  kernel.Norm
}

// StoredSize implements [engine.Described].
func (s split) StoredSize() int64 { return 8 * int64(len(s.Data.Data)+len(s.Ranks)) }

type indexedSplit struct {
	Index *scanIndex
	Ranks []int
}

func fitBaseline(ctx context.Context, data rows.Block, labels []int, cfg Config) (*baseline, error) {
	if err := cmp.Or(data.Check(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	if labels == nil {
		labels = make([]int, data.Len())
	}
	b := &baseline{rowOfRank: kdtree.Indices(data.Len())}
	slices.SortFunc(b.rowOfRank, func(i, j int32) int {
		if order := slices.Compare(data.Row(int(i)), data.Row(int(j))); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(labels[i], labels[j]), cmp.Compare(i, j))
	})
	ranks := make([]int, data.Len())
	for rank, row := range b.rowOfRank {
		ranks[row] = rank
	}
	splits := make([]split, min(cfg.Splits, data.Len()))
	for i := range splits {
		from, to := i*data.Len()/len(splits), (i+1)*data.Len()/len(splits)
		splits[i] = split{data.Slice(from, to), ranks[from:to], cfg.Metric.norm()}
	}
	b.splits, b.chunkRows = engine.Map(engine.From(splits), loadTask, struct{}{}), max(1, mapReduceChunkResults/cfg.K)
	if cfg.Method == Spark {
		b.splits, b.chunkRows = b.splits.Cache(), max(1, sparkChunkResults/cfg.K)
	}
	return b, nil
}

func (b *baseline) find(ctx context.Context, e engine.Engine, queries rows.Block, k int, a answer) (int, error) {
	visit := a.inTurn(k)
	for first := 0; first < queries.Len(); first += b.chunkRows {
		job := chunk{Queries: queries.Slice(first, min(first+b.chunkRows, queries.Len())), K: k}
		job.Reducers = min(b.splits.Partitions(), job.Queries.Len())
		lists := engine.Shuffle(engine.Map(b.splits, mapTask, job), job.Reducers)
		err := each(ctx, e, lists, reduceTask, k, func(f found) error {
			for i, rank := range f.Rows {
				f.Rows[i] = b.rowOfRank[rank]
			}
			return visit(f)
		})
		if err != nil {
			return 0, err
		}
	}
	return 0, nil
}

var loadTask = engine.NewTask("knn.load", func(ctx context.Context, _ int, s split, _ struct{}) (indexedSplit, error) {
	p, err := newPoints(ctx, oneWorker, s.Data, s.Ranks, s.Norm)
	if err != nil {
		return indexedSplit{}, err
	}
	index := scanOf(p)
	return indexedSplit{index, s.Ranks}, index.pack(ctx, oneWorker)
})

type chunk struct {
	Queries     rows.Block
	K, Reducers int
}

// kLists holds one split's K nearest ranks for each of a run of queries.
type kLists struct {
	K         int
	Ranks     []int32
	Distances []float64
}

var mapTask = engine.NewTask("knn.map", func(ctx context.Context, _ int, s indexedSplit, job chunk) ([]kLists, error) {
	k := min(job.K, len(s.Ranks))
	f, err := s.Index.search(ctx, job.Queries, k)
	if err != nil {
		return nil, err
	}
	for i, row := range f.Rows {
		f.Rows[i] = int32(s.Ranks[row])
	}
	buckets := make([]kLists, job.Reducers)
	for r := range buckets {
		from, to := r*job.Queries.Len()/job.Reducers*k, (r+1)*job.Queries.Len()/job.Reducers*k
		buckets[r] = kLists{k, f.Rows[from:to], f.Distances[from:to]}
	}
	return buckets, nil
})

var reduceTask = engine.NewTask("knn.reduce", func(_ context.Context, _ int, splits []kLists, k int) (found, error) {
	queries := len(splits[0].Ranks) / splits[0].K
	merged, next := newFound(queries, k), make([]int, len(splits))
	for query := range queries {
		for s, lists := range splits {
			next[s] = query * lists.K
		}
		for at := query * k; at < (query+1)*k; at++ {
			best := -1
			for s, lists := range splits {
				if next[s] == (query+1)*lists.K {
					continue
				}
				rank, distance := lists.Ranks[next[s]], lists.Distances[next[s]]
				if best < 0 || distance < merged.Distances[at] || distance == merged.Distances[at] && rank < merged.Rows[at] {
					best, merged.Rows[at], merged.Distances[at] = s, rank, distance
				}
			}
			next[best]++
		}
	}
	return merged, nil
})
