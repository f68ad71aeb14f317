// Package knn finds the k nearest training rows of each query, and classifies
// by their vote.
//
// The default method, [Exact], gives the answer of plain float64 brute force. It
// ranks rows by the sum, first column to last, of their squared (or absolute)
// differences from the query. Ties go by coordinates, then by label, so the order
// of the training rows never changes a prediction. A tied vote goes to the
// class with the nearest row.
package knn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/classes"
	"github.com/quarry/quarry/algos/kv"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/simhash"
)

// Method is a way to find a query's label. The zero value means [Exact].
type Method string

// The methods.
const (
	// Exact searches a tree or scans every row, whichever is faster on the data.
	Exact Method = "exact"
	// Hash scans only the buckets nearest to the query, and ranks their rows
	// exactly. It pays on wide data, where a tree cannot prune. Where a trial shows
	// that Exact is as quick, it gives that answer: see [Info.Exact].
	Hash Method = "hash"
	// Paper is HS-K-NN (Zhai et al., 2018): the majority of the training rows
	// with the query's SimHash signature. It has no K, distance or neighbours.
	// Where no row has the signature it takes the training majority, and a tied
	// vote goes to the lowest label; the paper covers neither case.
	Paper Method = "paper"
	// MapReduce is that paper's baseline MR-K-NN: mappers scan a split of the
	// training rows each, and reducers merge and vote. It agrees with Exact.
	MapReduce Method = "mapreduce"
	// Spark is its baseline kNN-IS (Maillo et al., 2017): the splits stay cached
	// and the queries are broadcast in chunks. It agrees with Exact, so unlike the
	// original it counts neighbours at distance 0.
	Spark Method = "spark"
)

// Config sets up [Fit]. The zero value is exact Euclidean 5-NN.
type Config struct {
	engine.Options
	// K is the number of neighbours; 0 means 5, or every row if there are fewer.
	K      int
	Method Method
	Metric Metric

	// Seed decides the samples that Hash learns from.
	Seed uint64
	// TargetRecall is the share of true neighbours that Hash aims to find; 0 means 0.95.
	TargetRecall float64
	// Buckets is about how many buckets Hash makes, and Probes how many of them a
	// query scans at most. Either is chosen from the data when 0. With either set,
	// Hash never turns to exact search.
	Buckets, Probes int
	// SimHash sets Paper's signature. What it leaves at zero is chosen by the
	// accuracy on a held-out quarter of the training rows.
	SimHash simhash.Config
	// Store holds the buckets of Hash and Paper; nil means a new [kv.Memory]. Any
	// number of models may share one, and a model that is there is not loaded again.
	Store kv.Store
	// Splits is the number of training splits of MapReduce and Spark; 0 means 20.
	Splits int
}

// Info says what [Fit] built and chose. A field that does not apply is zero.
type Info struct {
	K      int
	Method Method
	Metric Metric
	// Exact says that Hash found exact search as quick, and gives its answers. It then
	// has no Probes, and Buckets only in a [Config.Store].
	Exact bool
	// Tree says that exact search chose the tree over the scan.
	Tree bool
	// Buckets is the number of signatures in use, and LargestBucket the most rows under one.
	Buckets, LargestBucket int
	Probes                 int
	SimHash                simhash.Config
	// KeyPrefix starts each of the model's keys in [Config.Store]. Reused says that
	// an earlier load had left them all there.
	KeyPrefix string
	Reused    bool
}

// Model is a fitted classifier. It is safe for concurrent use. It shares the
// memory of the training rows and labels, which must not change while it is in use.
type Model struct {
	info   Info
	cols   int
	labels []int
	seed   uint64
	// Paper has signatures, and every other method has a finder.
	finder     finder
	signatures *signatureTable
}

// finder is a method that finds neighbours.
type finder interface {
	// find answers each query once, in any order, but never two at a time.
	find(ctx context.Context, e engine.Engine, queries rows.Block, k int, a answer) (fallbacks int, _ error)
}

// answer receives a query's k nearest rows and the norm's sums, which it must not keep.
type answer func(query int, rows []int32, sums []float64)

// inTurn returns a visitor that passes on runs of results as those of queries 0, 1, 2 and so on.
func (a answer) inTurn(k int) func(found) error {
	query := 0
	return func(f found) error {
		for first := 0; first < len(f.Rows); first += k {
			a(query, f.Rows[first:first+k], f.Distances[first:first+k])
			query++
		}
		spent.Put(&f)
		return nil
	}
}

// as returns an answer for which query i stands for queries[i].
func (a answer) as(queries []int32) answer {
	return func(query int, rows []int32, sums []float64) { a(int(queries[query]), rows, sums) }
}

// found holds k rows for each of a run of queries, nearest first. Its distances
// are the norm's plain sums.
type found struct {
	Rows      []int32
	Distances []float64
}

// spent holds the *found that have been read, to serve again.
var spent sync.Pool

func newFound(queries, k int) found {
	f, ok := spent.Get().(*found)
	if !ok {
		f = new(found)
	}
	return found{Rows: resized(f.Rows, queries*k), Distances: resized(f.Distances, queries*k)}
}

// Fit indexes the rows of x. The labels may be nil if only neighbours are wanted.
func Fit(ctx context.Context, x mat.Matrix, labels []int, cfg Config) (*Model, error) {
	data := rows.Of(x)
	m := &Model{cols: data.Cols, labels: labels, seed: cfg.Seed}
	if data.Len() == 0 {
		return nil, rows.ErrEmpty
	}
	if labels != nil || cfg.Method == Paper {
		if err := classes.CheckLabels(data, labels); err != nil {
			return nil, err
		}
	}
	cfg, err := cfg.resolve(data.Len())
	if err != nil {
		return nil, err
	}
	if cfg.Method == Paper {
		m.info = Info{Method: Paper}
		m.signatures, err = fitPaper(ctx, data, labels, cfg, &m.info)
	} else {
		m.info = Info{K: cfg.K, Method: cfg.Method, Metric: cfg.Metric}
		m.finder, err = fitFinder(ctx, data, labels, cfg, &m.info)
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func fitFinder(ctx context.Context, data rows.Block, labels []int, cfg Config, info *Info) (finder, error) {
	data, err := cfg.Metric.embed(data)
	if err != nil {
		return nil, err
	}
	if cfg.Method == MapReduce || cfg.Method == Spark {
		return fitBaseline(ctx, data, labels, cfg)
	}
	p, err := newPoints(ctx, inDriver(cfg.Options), data, labels, cfg.Metric.norm())
	if err != nil {
		return nil, err
	}
	if cfg.Method == Hash {
		return fitHash(ctx, p, cfg, info)
	}
	return fitExact(ctx, cfg.Runner(), p, cfg.K, info)
}

// resolve checks the settings for n training rows and fills in the defaults.
func (c Config) resolve(n int) (Config, error) {
	c.K = cmp.Or(c.K, min(5, n))
	c.Method, c.Metric = cmp.Or(c.Method, Exact), cmp.Or(c.Metric, Euclidean)
	c.TargetRecall, c.Splits = cmp.Or(c.TargetRecall, 0.95), cmp.Or(c.Splits, 20)
	switch {
	case n > math.MaxInt32:
		return c, fmt.Errorf("there are %d training rows, and the limit is %d", n, math.MaxInt32)
	case c.K < 1:
		return c, fmt.Errorf("k is %d, but must be at least 1", c.K)
	case c.K > n:
		return c, fmt.Errorf("k is %d, but there are only %d training rows", c.K, n)
	case !slices.Contains([]Method{Exact, Hash, Paper, MapReduce, Spark}, c.Method):
		return c, fmt.Errorf("unknown method %q: use exact, hash, paper, mapreduce or spark", c.Method)
	case !slices.Contains([]Metric{Euclidean, Manhattan, Cosine}, c.Metric):
		return c, fmt.Errorf("unknown metric %q: use euclidean, manhattan or cosine", c.Metric)
	case !(c.TargetRecall > 0 && c.TargetRecall <= 1):
		return c, fmt.Errorf("the target recall is %g, but must be above 0 and at most 1", c.TargetRecall)
	case min(c.Buckets, c.Probes, c.Splits) < 0:
		return c, errors.New("the numbers of buckets, probes and splits must not be negative")
	}
	return c, nil
}

// Info says what [Fit] built and chose.
func (m *Model) Info() Info { return m.info }
