package dedup

import (
	_ "embed"
	"errors"

	"github.com/quarry/quarry/harness/experiment"
)

//go:embed dedup.toml
var defaults string

// parameters mirrors dedup.toml, which explains them.
type parameters struct {
	Seed        uint64
	Workers     []int
	Lines       int
	Sizes       []int
	T2          float64
	ExactLines  int `toml:"exact_lines"`
	CanopyLines int `toml:"canopy_lines"`

	Draws    struct{ Count int }
	Variants struct {
		Lines          int
		ConvergedDelta float64 `toml:"converged_delta"`
	}
	Dump       struct{ Lines int }
	Thresholds struct {
		Lines  int
		Values []float64
	}
	Time struct {
		Lines   []int
		Repeats int
	}
	Speedup struct{ Lines, Repeats int }
}

// mostLines keeps a mistyped size from exhausting memory.
const mostLines = 50_000_000

// Validate refuses values that no experiment can use, before any of them starts.
func (p *parameters) Validate() error {
	twoTimed := p.Time.Lines[min(1, len(p.Time.Lines)-1)] // The claim about scaling needs two sizes.
	return errors.Join(
		experiment.Within("workers", 1, experiment.MaxWorkers, p.Workers...),
		experiment.Within("lines", 100, mostLines, p.Lines),
		experiment.Rising("sizes", 100, p.Lines, p.Sizes),
		experiment.Within("t2", 0.001, 0.999, p.T2),
		experiment.Within("exact_lines", twoTimed, mostLines, p.ExactLines),
		experiment.Within("canopy_lines", 1, mostLines, p.CanopyLines),
		experiment.Within("draws.count", 1, 1000, p.Draws.Count),
		experiment.Within("variants.lines", 100, mostLines, p.Variants.Lines),
		experiment.Within("variants.converged_delta", 1e-9, 1, p.Variants.ConvergedDelta),
		experiment.Within("dump.lines", 100, mostLines, p.Dump.Lines),
		experiment.Within("thresholds.lines", 100, mostLines, p.Thresholds.Lines),
		experiment.Within("thresholds.values", 0.001, 1, p.Thresholds.Values...),
		experiment.Rising("time.lines", 100, mostLines, p.Time.Lines),
		experiment.Within("time.repeats", 1, 1000, p.Time.Repeats),
		experiment.Within("speedup.lines", 100, mostLines, p.Speedup.Lines),
		experiment.Within("speedup.repeats", 1, 1000, p.Speedup.Repeats),
	)
}
