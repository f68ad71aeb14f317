package stream

import (
	_ "embed"
	"errors"

	"github.com/quarry/quarry/harness/experiment"
)

//go:embed stream.toml
var defaults string

// parameters mirrors stream.toml, which explains them.
type parameters struct {
	Seed                                  uint64
	Seeds, Ticks, Horizon, Nodes, Repeats int
	TickSeconds                           int `toml:"tick_seconds"`
	Workers                               []int
	MinPoints                             []int `toml:"min_points"`
	LocalMicroClusters                    []int `toml:"local_micro_clusters"`
	Boundary                              []float64
	Yeast, Shapes                         setParameters
	Time                                  struct{ Ticks []int }
	Memory                                struct {
		Rows      []int
		PaperRows int `toml:"paper_rows"`
	}
}

type setParameters struct {
	TickRows int `toml:"tick_rows"`
	K        int
	Eps      []float64
}

// Validate refuses values that no experiment can use, before any of them starts.
func (p parameters) Validate() error {
	return errors.Join(p.Yeast.validate("yeast"), p.Shapes.validate("shapes"),
		experiment.Within("seeds", 1, 1000, p.Seeds),
		experiment.Within("ticks", max(p.Horizon, 1), 10_000, p.Ticks),
		experiment.Within("tick_seconds", 1, 86_400, p.TickSeconds),
		experiment.Within("horizon", 1, 100, p.Horizon),
		experiment.Within("nodes", 1, experiment.MaxWorkers, p.Nodes),
		experiment.Within("workers", 1, experiment.MaxWorkers, p.Workers...),
		experiment.Within("repeats", 1, 1000, p.Repeats),
		experiment.Within("min_points", 1, 10_000, p.MinPoints...),
		experiment.Within("local_micro_clusters", 1, 10_000, p.LocalMicroClusters...),
		experiment.Within("boundary", 0.001, 1000, p.Boundary...),
		experiment.Rising("time.ticks", 1, 10_000, p.Time.Ticks),
		experiment.Rising("memory.rows", 1, 1_000_000_000, p.Memory.Rows),
		experiment.Within("memory.paper_rows", 1, 100_000_000, p.Memory.PaperRows),
	)
}

func (s setParameters) validate(name string) error {
	return errors.Join(
		experiment.Within(name+".tick_rows", 100, 100_000, s.TickRows),
		experiment.Within(name+".k", 1, 100, s.K),
		experiment.Within(name+".eps", 1e-6, 1000, s.Eps...),
	)
}
