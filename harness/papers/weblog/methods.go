package weblog

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/kmeans"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

// The names of the methods in every table.
const (
	paperName        = "paper"
	hierarchicalName = "hierarchical [11]"
	lloydName        = "Lloyd"
	defaultName      = "Quarry"
	visitorsName     = "quarry visitors"
)

// reconstructionNote goes under each figure whose title does not say so.
const reconstructionNote = " The paper's method is by our reconstruction."

// method is a way to run k-means.
type method struct {
	name string
	cfg  kmeans.Config
}

// lloyd is the plain algorithm, from random rows.
var lloyd = method{lloydName, kmeans.Config{Method: kmeans.Random}}

// study is what the comparisons start from: the vectors, and the methods with the
// paper's at its best settings.
type study struct {
	*vectors
	parameters
	paper, hierarchical, ours method
}

func loadStudy(ctx context.Context, env *experiment.Env, p parameters) (*study, error) {
	v, err := loadVectors(ctx, env, p)
	if err != nil {
		return nil, err
	}
	g, err := loadGrid(ctx, env, p)
	if err != nil {
		return nil, err
	}
	return &study{
		vectors: v, parameters: p,
		paper:        method{paperName, kmeans.Config{Method: kmeans.Paper, Transition: g.best().cfg.Transition}},
		hierarchical: method{hierarchicalName, kmeans.Config{Method: kmeans.Hierarchical, SampleRows: p.SampleRows}},
		ours:         method{defaultName, kmeans.Config{}},
	}, nil
}

// onStudy returns an experiment that starts from the study.
func onStudy(name string, run func(context.Context, *experiment.Env, *study) (results.Set, error)) experiment.Experiment {
	return experiment.New(name, func(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
		s, err := loadStudy(ctx, env, p)
		if err != nil {
			return nil, err
		}
		return run(ctx, env, s)
	})
}

func (s *study) methods() []method { return []method{s.paper, s.hierarchical, s.ours, lloyd} }

// fit clusters x into k clusters, or lets the method choose if k is 0.
func (m method) fit(ctx context.Context, x *mat.Dense, k int, seed uint64) (*kmeans.Result, error) {
	m.cfg.K, m.cfg.Seed = k, seed
	return kmeans.Fit(ctx, x, m.cfg)
}

// runPartitioned is the job that is timed: m on the study's number of partitions.
func (s *study) runPartitioned(ctx context.Context, m method, x *mat.Dense, seed uint64, on engine.Options) error {
	m.cfg.Options, m.cfg.PartitionRows = on, (x.RawMatrix().Rows+s.Partitions-1)/s.Partitions
	_, err := m.fit(ctx, x, s.k, seed)
	return err
}
