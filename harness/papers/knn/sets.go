package knn

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/classify"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/progress"
	"github.com/quarry/quarry/harness/results"
	"github.com/quarry/quarry/harness/sim"
)

// source is one of the paper's data sets, with the table of its run times.
type source struct {
	name, table string
	// oneMachine says that the paper ran it without the cluster.
	oneMachine bool
}

var (
	cmc, statlog        = source{"Cmc", "table4", true}, source{"Statlog", "table5", true}
	forest, skin, poker = source{"Forest", "table10", false}, source{"Skin", "table11", false}, source{"Poker", "table12", false}
	sources             = []source{cmc, statlog, forest, skin, poker}
)

func (s source) key() string { return strings.ToLower(s.name) }

func (s source) cluster(env *experiment.Env) sim.Cluster {
	if s.oneMachine {
		return env.Cluster.WithNodes(1)
	}
	return env.Cluster
}

// set is a source, split and scaled.
type set struct {
	source
	*classify.Split
	classes int
}

func loadSet(ctx context.Context, env *experiment.Env, p parameters, from source) (*set, error) {
	return experiment.Shared(env, "set "+from.name, func(env *experiment.Env) (*set, error) {
		progress.Report(ctx, "loading %s", from.name)
		table, err := env.Table(ctx, from.key())
		if err != nil {
			return nil, err
		}
		x, labels := table.X, table.Labels
		if p.Rows > 0 && p.Rows < len(labels) {
			sample := rand.New(rand.NewPCG(p.Seed, 1)).Perm(len(labels))[:p.Rows]
			x, labels = rows.Of(x).Pick(sample).Matrix(), nil
			for _, i := range sample {
				labels = append(labels, table.Labels[i])
			}
		}
		split, err := classify.RandomSplit(x, labels, p.TrainShare, p.Scale, p.Seed)
		return &set{from, split, len(table.Classes)}, err
	})
}

// piece returns one of n equal parts of the test rows, with their labels.
func (s *set) piece(i, n int) (*mat.Dense, []int) {
	from, to := i*len(s.TestLabels)/n, (i+1)*len(s.TestLabels)/n
	return rows.Of(s.Test).Slice(from, to).Matrix(), s.TestLabels[from:to]
}

// guessing returns the accuracy of always naming the largest training class.
func (s *set) guessing() float64 {
	sizes := make([]int, s.classes)
	for _, label := range s.TrainLabels {
		sizes[label]++
	}
	return percentRight(s.TestLabels, slices.Repeat([]int{slices.Index(sizes, slices.Max(sizes))}, len(s.TestLabels)))
}

func percentRight(truth, predicted []int) float64 {
	right := 0
	for i, label := range truth {
		if predicted[i] == label {
			right++
		}
	}
	return percent(right, len(truth))
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }

// overSets returns an experiment that studies every set and makes tables of the findings.
func overSets[T any](name string,
	study func(context.Context, *experiment.Env, parameters, source) (T, error), tabulate func([]T) (results.Set, error),
) experiment.Experiment {
	return experiment.New(name, func(ctx context.Context, env *experiment.Env, p parameters) (_ results.Set, err error) {
		findings := make([]T, len(sources))
		for i, from := range sources {
			if findings[i], err = study(ctx, env, p, from); err != nil {
				return nil, err
			}
		}
		return tabulate(findings)
	})
}

func describeSets(sets []*set) (results.Set, error) {
	t := results.New("table3", "The data sets", results.Text("set"), results.Int("rows", ""), results.Int("columns", ""),
		results.Int("classes", ""), results.Int("training_rows", ""), results.Int("test_rows", ""), results.Float("largest_class", "%"))
	t.Note = "The largest class is that of the training rows, and its share is of the test rows: the accuracy of a guess."
	for _, s := range sets {
		train, cols := s.Train.Dims()
		t.Add(s.name, train+len(s.TestLabels), cols, s.classes, train, len(s.TestLabels), s.guessing())
	}
	return results.Set{t}, nil
}
