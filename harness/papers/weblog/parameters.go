package weblog

import (
	"cmp"
	_ "embed"
	"errors"

	"github.com/quarry/quarry/harness/experiment"
)

//go:embed weblog.toml
var defaults string

// parameters mirrors weblog.toml, which explains them.
type parameters struct {
	Seed       uint64
	Workers    []int
	Lines      int
	Block      int
	Features   int
	K          int
	MaxK       int `toml:"max_k"`
	Sizes      []int
	Jitter     float64
	Partitions int
	SampleRows int `toml:"sample_rows"`

	Hosts  struct{ Lines int }
	Phase1 struct {
		Beta, Rho, Q []float64
		Seeds        int
	}
	Speedup struct{ Repeats int }
	Time    struct{ Seeds int }
	Samples struct {
		Rows  []int
		Seeds int
	}
	Classifiers struct {
		Features         []int
		Folds, Neighbors int
	}
	Starts struct {
		K     []int
		Seeds int
	}
	Planted struct{ Lines, Seeds int }
}

// These keep a mistyped size from exhausting memory.
const (
	largestSet    = 100_000_000
	largestSample = 50_000 // an agglomeration holds all its distances
)

// Validate refuses values that no experiment can use, before any of them starts.
func (p *parameters) Validate() error {
	var sets error
	if len(p.Sizes) > 26 {
		sets = errors.New("sizes may have 26 values, for sets A to Z")
	}
	return errors.Join(sets,
		experiment.Within("workers", 1, experiment.MaxWorkers, p.Workers...),
		experiment.Within("block", 1, 10_000, p.Block),
		experiment.Within("lines", 100*p.Block, largestSet, p.Lines),
		experiment.Within("features", 1, 100, p.Features),
		experiment.Within("k, unless it is 0,", 2, 1000, cmp.Or(p.K, 2)),
		experiment.Within("max_k", 2, 1000, p.MaxK),
		experiment.Rising("sizes", 1, largestSet/max(p.Lines, 1), p.Sizes),
		experiment.Within("jitter", 0, 1, p.Jitter),
		experiment.Within("partitions", 1, 100_000, p.Partitions),
		experiment.Within("sample_rows", 2, largestSample, p.SampleRows),
		experiment.Within("hosts.lines", 1, largestSet, p.Hosts.Lines),
		experiment.Within("phase1.beta", 0.001, 100, p.Phase1.Beta...),
		experiment.Within("phase1.rho", 0.001, 1, p.Phase1.Rho...),
		experiment.Within("phase1.q", 1e-6, 1e6, p.Phase1.Q...),
		experiment.Within("phase1.seeds", 1, 1000, p.Phase1.Seeds),
		experiment.Within("speedup.repeats", 1, 1000, p.Speedup.Repeats),
		experiment.Within("time.seeds", 1, 1000, p.Time.Seeds),
		experiment.Within("samples.rows", 2, largestSample, p.Samples.Rows...),
		experiment.Within("samples.seeds", 1, 1000, p.Samples.Seeds),
		experiment.Within("classifiers.features", 1, 100, p.Classifiers.Features...),
		experiment.Within("classifiers.folds", 2, 100, p.Classifiers.Folds),
		experiment.Within("classifiers.neighbors", 1, 100, p.Classifiers.Neighbors),
		experiment.Within("starts.k", 2, 1000, p.Starts.K...),
		experiment.Within("starts.seeds", 1, 1000, p.Starts.Seeds),
		experiment.Within("planted.lines", 1000, 10_000_000, p.Planted.Lines),
		experiment.Within("planted.seeds", 1, 1000, p.Planted.Seeds),
	)
}
