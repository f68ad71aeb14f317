package knn

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/classes"
	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/rows"
)

// Result holds the predictions for some queries.
type Result struct {
	Labels []int
	// Fallbacks counts the queries whose buckets held too few rows. Hash scanned
	// more buckets for them, and Paper gave them the training majority.
	Fallbacks int
}

// Predict returns a label for each row of x.
func (m *Model) Predict(ctx context.Context, x mat.Matrix, options engine.Options) ([]int, error) {
	result, err := m.Classify(ctx, x, options)
	return result.Labels, err
}

// Classify is [Model.Predict] with the count of fall-backs.
func (m *Model) Classify(ctx context.Context, x mat.Matrix, options engine.Options) (Result, error) {
	if m.labels == nil {
		return Result{}, errors.New("the model was fitted without labels, so it only finds neighbours")
	}
	queries, hashes, err := m.queries(ctx, x, options, survey{Hash: m.skipsCopies()})
	if err != nil {
		return Result{}, err
	}
	if m.signatures != nil {
		return m.signatures.classify(ctx, options.Runner(), queries)
	}
	result := Result{Labels: make([]int, queries.Len())}
	votes, counts := make([]int, m.info.K), make(map[int]int)
	result.Fallbacks, err = m.search(ctx, options, queries, hashes, func(query int, rows []int32, _ []float64) {
		for i, row := range rows {
			votes[i] = m.labels[row]
		}
		result.Labels[query] = plurality(votes, counts)
	}, func(to, from int) { result.Labels[to] = result.Labels[from] })
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

// search answers each query. Given their hashes, it answers one of those that are
// equal and calls repeat for the others.
func (m *Model) search(ctx context.Context, options engine.Options, queries rows.Block, hashes []int32,
	a answer, repeat func(to, from int),
) (fallbacks int, err error) {
	next, order := m.plan(queries, hashes)
	if order != nil {
		queries, a = kdtree.Gather(nil, queries, order), a.as(order)
	}
	fallbacks, err = m.finder.find(ctx, options.Runner(), queries, m.info.K, a)
	for from, to := range next {
		if to >= 0 {
			repeat(int(to), from)
		}
	}
	return fallbacks, err
}

// Up to groupedCols columns, a tree search waits mostly for memory. From groupedRows
// queries on, it pays to give each task those of one region, in a copy.
const (
	groupedCols = 16
	groupedRows = 1 << 14
)

// plan returns the queries to answer, in order, or nil for all as they come. Those
// left out are copies, which next links as [chainCopies] does.
func (m *Model) plan(queries rows.Block, hashes []int32) (next, order []int32) {
	if hashes != nil {
		next, order = chainCopies(queries, hashes)
	} else if m.info.Tree {
		order = kdtree.Indices(queries.Len())
	}
	switch {
	case m.info.Tree && queries.Cols <= groupedCols && len(order) >= groupedRows:
		kdtree.Group(queries, order, runLength(len(order), m.info.K))
	case len(order) > queries.Len()*3/4:
		return nil, nil
	}
	return next, order
}

// skipsCopies reports whether it pays to look for equal queries. A tree is so
// quick that it does only in data that has many.
func (m *Model) skipsCopies() bool {
	switch x := m.finder.(type) {
	case *scanIndex:
		return true
	case *treeIndex:
		return len(x.Points.heads) < x.Points.Data.Len()*7/8
	}
	return false
}

// plurality returns the commonest vote, or the first cast among those that tie.
// counts is scratch space.
func plurality(votes []int, counts map[int]int) int {
	winner, most := votes[0], 0
	for _, vote := range votes {
		if vote == winner {
			most++
		}
	}
	if 2*most >= len(votes) {
		return winner
	}
	clear(counts)
	for _, vote := range votes {
		counts[vote]++
	}
	for _, vote := range votes {
		if count := counts[vote]; count > most {
			winner, most = vote, count
		}
	}
	return winner
}

// Neighbors holds the K nearest training rows of each query, nearest first. Rows
// that tie even in their labels come in their own order.
type Neighbors struct {
	K int
	// Rows and Distances hold K values for the first query, then K for the next.
	// The distances are not squared.
	Rows      []int
	Distances []float64
	// Fallbacks counts the queries for which Hash had to scan more buckets.
	Fallbacks int
}

// Of returns the neighbours of one query.
func (n *Neighbors) Of(query int) (rows []int, distances []float64) {
	from, to := query*n.K, (query+1)*n.K
	return n.Rows[from:to:to], n.Distances[from:to:to]
}

// Neighbors finds the nearest training rows of each row of x.
func (m *Model) Neighbors(ctx context.Context, x mat.Matrix, options engine.Options) (*Neighbors, error) {
	if m.finder == nil {
		return nil, fmt.Errorf("method %s finds no neighbours: use exact or hash", m.info.Method)
	}
	queries, hashes, err := m.queries(ctx, x, options, survey{Hash: m.skipsCopies()})
	if err != nil {
		return nil, err
	}
	k := m.info.K
	n := &Neighbors{K: k, Rows: make([]int, queries.Len()*k), Distances: make([]float64, queries.Len()*k)}
	n.Fallbacks, err = m.search(ctx, options, queries, hashes, func(query int, rows []int32, sums []float64) {
		to, distances := n.Of(query)
		for i, row := range rows {
			to[i] = int(row)
		}
		m.info.Metric.distances(distances, sums)
	}, func(to, from int) {
		rows, distances := n.Of(from)
		copy(n.Rows[to*k:], rows)
		copy(n.Distances[to*k:], distances)
	})
	if err != nil {
		return nil, err
	}
	return n, nil
}

// queries checks the rows of x and embeds them. It returns their hashes if s asks for those.
func (m *Model) queries(ctx context.Context, x mat.Matrix, options engine.Options, s survey) (_ rows.Block, hashes []int32, _ error) {
	given := rows.Of(x)
	queries, err := m.info.Metric.embed(given)
	if err != nil {
		return rows.Block{}, nil, err
	}
	found, err := s.run(ctx, inDriver(options), queries)
	return queries, found.Hashes, cmp.Or(err, classes.CheckWidth(given, m.cols))
}

// partition cuts rows into enough runs to share among workers, each long enough
// to reuse what it brings into the cache, yet with a bounded number of results.
func partition(data rows.Block, resultsPerRow int) engine.Dataset[rows.Block] {
	return data.Split(runLength(data.Len(), resultsPerRow))
}

func runLength(n, resultsPerRow int) int {
	return max(1, min(max(n/16, 64), 1<<14, 1<<19/resultsPerRow))
}

// each runs task on every partition and passes on the results in order.
func each[In, Arg, Out any](ctx context.Context, e engine.Engine, parts engine.Dataset[In], task engine.Task[In, Arg, Out], arg Arg, visit func(Out) error) error {
	return engine.Each(ctx, e, engine.Map(parts, task, arg), func(_ int, out Out) error { return visit(out) })
}
