package weblog

import (
	"context"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/kmeans"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/papers/weblog/blocks"
	"github.com/quarry/quarry/harness/results"
)

// vectors is the log as the clustering experiments see it.
type vectors struct {
	// all and apart are blocks that do not overlap, with every feature and with the
	// selected ones. Set A is the selected features of a block at every request.
	all, apart, setA blocks.Vectors
	k                int
	// search is the fit that tried every k. It is nil until something needs it.
	search *kmeans.Result
}

func loadVectors(ctx context.Context, env *experiment.Env, p parameters) (*vectors, error) {
	return experiment.Shared(env, "vectors", func(env *experiment.Env) (*vectors, error) {
		requests, err := firstRequests(ctx, env, p.Lines)
		if err != nil {
			return nil, err
		}
		var v vectors
		if v.all, err = blocks.Of(requests, blocks.Config{Length: p.Block}); err != nil {
			return nil, err
		}
		selected := v.all.Best(p.Features)
		if v.apart, err = blocks.Of(requests, blocks.Config{Length: p.Block, Columns: selected}); err != nil {
			return nil, err
		}
		if v.setA, err = blocks.Of(requests, blocks.Config{Length: p.Block, Columns: selected, Overlap: true}); err != nil {
			return nil, err
		}
		if v.k = p.K; v.k == 0 {
			if err := v.searchForK(ctx, p); err != nil {
				return nil, err
			}
			v.k = len(v.search.Sizes)
		}
		return &v, nil
	})
}

func (v *vectors) searchForK(ctx context.Context, p parameters) (err error) {
	if v.search == nil {
		v.search, err = kmeans.Fit(ctx, v.setA.X, kmeans.Config{MaxK: p.MaxK, Seed: p.Seed})
	}
	return err
}

// describeClusters shows how k was chosen, and what the clusters are.
func describeClusters(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	v, err := loadVectors(ctx, env, p)
	if err == nil {
		err = v.searchForK(ctx, p)
	}
	if err != nil {
		return nil, err
	}
	fit, err := kmeans.Fit(ctx, v.setA.X, kmeans.Config{K: v.k, Seed: p.Seed})
	if err != nil {
		return nil, err
	}
	return results.Set{silhouettes(v), centers(v.setA.Names, fit)}, nil
}

func silhouettes(v *vectors) *results.Table {
	t := results.New("silhouette-by-k", "Mean silhouette of set A by number of clusters",
		results.Int("k", ""), results.Float("silhouette", ""), results.Int("scored_rows", ""))
	t.Note = "The silhouette is 1 for clusters that lie far apart, and near 0 where a boundary cuts through one cloud."
	panel := chart.Panel{Kind: chart.Lines, X: chart.Axis{Column: "k"}, Y: chart.Axis{Column: "silhouette", Include: []float64{0, 0.5}}}
	for _, c := range v.search.Candidates {
		t.Add(c.K, c.Silhouette, c.Rows)
		if c.K == v.k {
			panel.Marks = []chart.Mark{{X: float64(c.K), Y: c.Silhouette, Label: fmt.Sprintf("k = %d", c.K)}}
		}
	}
	return t.Draw(panel)
}

func centers(features []string, fit *kmeans.Result) *results.Table {
	t := results.New("centers", "The selected features at each cluster's centre",
		results.Text("feature"), results.Text("cluster"), results.Float("center", ""))
	t.Note = "Features are in the order of their selection, and scaled to run from 0 to 1."
	for j, feature := range features {
		for label, size := range fit.Sizes {
			t.Add(feature, fmt.Sprintf("cluster %d, %.0f%% of blocks", label, 100*float64(size)/float64(len(fit.Labels))), fit.Centers.At(label, j))
		}
	}
	return t.Draw(chart.Panel{
		Kind: chart.HorizontalBars, Series: "cluster",
		X: chart.Axis{Column: "feature"}, Y: chart.Axis{Column: "center", Label: "scaled value", Include: []float64{1}},
	})
}

// loadSets returns sets A, B, C and so on.
func loadSets(env *experiment.Env, p parameters, v *vectors) ([]*mat.Dense, error) {
	return experiment.Shared(env, "sets", func(env *experiment.Env) ([]*mat.Dense, error) {
		original := rows.Of(v.setA.X)
		resampled := resample(original, p.Sizes[len(p.Sizes)-1]*original.Len(), p.Jitter, p.Seed)
		sets := make([]*mat.Dense, len(p.Sizes))
		for i, size := range p.Sizes {
			if sets[i] = v.setA.X; size > 1 {
				sets[i] = resampled.Slice(0, size*original.Len()).Matrix()
				env.Uses(results.Source{
					Name: "set " + setName(i), Origin: results.Generated,
					Note: fmt.Sprintf("the log's vectors, resampled with jitter to %d times their number", size),
				})
			}
		}
		return sets, nil
	})
}

func setName(i int) string { return string(rune('A' + i)) }

// resample draws n rows with replacement, and adds Gaussian noise to each value.
func resample(from rows.Block, n int, jitter float64, seed uint64) rows.Block {
	random := rand.New(rand.NewPCG(seed, 0))
	drawn := rows.Block{Cols: from.Cols, Data: make([]float64, 0, n*from.Cols)}
	for range n {
		for _, value := range from.Row(random.IntN(from.Len())) {
			drawn.Data = append(drawn.Data, value+jitter*random.NormFloat64())
		}
	}
	return drawn
}
