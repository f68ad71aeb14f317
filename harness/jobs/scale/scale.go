// Package scale predicts what a cluster would do for a job: the job of "quarry scale".
//
// [Run] traces the job on this machine, cuts its data afresh for each size of
// cluster, and prices it with package sim. [BreakEven] asks only how many nodes it
// takes to beat this machine, and returns a table for a report.
package scale

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/progress"
	"github.com/quarry/quarry/harness/results"
	"github.com/quarry/quarry/harness/sim"
)

// MaxRows is the most rows that a job is extrapolated to.
const MaxRows = 1e13

// Job is a batch job on files.
type Job struct {
	Name   string
	Inputs []string
	// Table says that the inputs are tables, whose rows are sampled at random.
	// Otherwise they are logs, whose first lines are taken.
	Table bool
	// Repeatable says that copies of a row cost what new rows would.
	Repeatable bool
	Encoding   string
	Format     table.Format
	// Run runs the job on the given files, which stand for Inputs. It should write nothing.
	Run func(ctx context.Context, inputs []string, on engine.Options) error
}

// Config holds the options of [Run]. The zero value works.
type Config struct {
	// Cluster defaults to the spark profile on the default hardware.
	Cluster sim.Cluster
	// Nodes lists the sizes of cluster; nil means the powers of two up to 64, and the cluster's own.
	Nodes []int
	// Rows is the size of the input to predict for; 0 means as it is.
	Rows int
	// Workers is the number of this machine's cores to use; 0 means all.
	Workers int
}

// Result is a job's predicted times. It marshals to the JSON of quarry scale.
type Result struct {
	Job string `json:"job"`
	// Basis applies to all times but Run's.
	Basis string `json:"basis"`
	// Rows is the size that is predicted for, and InputRows that of the input.
	Rows      int         `json:"rows"`
	InputRows int         `json:"input_rows"`
	Run       Measurement `json:"measured"`
	Machine   Machine     `json:"this_machine"`
	Cluster   Hardware    `json:"cluster"`

	Predictions []Prediction `json:"predictions"`
	// Knee is the number of nodes past which doubling them saves less than a quarter
	// of the time, and Bottleneck is why. Knee is nil if there is none below MaxNodes.
	Knee       *int       `json:"knee"`
	Bottleneck Bottleneck `json:"bottleneck"`
	BreakEven  []Rival    `json:"break_even"`

	Stages      []Stage  `json:"stages"`
	Assumptions []string `json:"assumptions"`

	cluster sim.Cluster
	work    work
}

// Measurement is the largest run that really took place. Tracing slows it, so it is
// [Machine] that a cluster has to beat.
type Measurement struct {
	Rows    int     `json:"rows"`
	Seconds float64 `json:"seconds"`
}

// Machine is this machine's predicted time for [Result.Rows].
type Machine struct {
	Cores   int     `json:"cores"`
	Seconds float64 `json:"seconds"`
}

// Hardware names the cluster, and lists its settings by key.
type Hardware struct {
	Name           string            `json:"name"`
	Profile        string            `json:"profile"`
	StartupSeconds float64           `json:"startup_seconds"`
	Settings       map[string]string `json:"settings"`
}

// Stage adds up the stages that end in one task and grow alike.
type Stage struct {
	Name string `json:"name"`
	Runs int    `json:"runs"`
	// CPUSeconds is on this machine's cores, for [Result.Rows].
	CPUSeconds float64 `json:"cpu_seconds"`
	// Exponent is the power of the rows by which that grows. It is nil unless the job was extrapolated.
	Exponent *float64 `json:"exponent,omitempty"`
}

// Run runs job on this machine and predicts its time on clusters. It runs the job
// once, or to extrapolate, also on a half and a quarter of the rows. It tells
// [progress.Report] what it is doing.
func Run(ctx context.Context, job Job, cfg Config) (*Result, error) {
	cfg, err := cfg.resolved()
	if err != nil {
		return nil, err
	}
	s, inputRows, err := job.study(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return s.result(ctx, job.Name, inputRows, cfg)
}

func (c Config) resolved() (_ Config, err error) {
	if c.Cluster.Cores == 0 {
		if c.Cluster, err = sim.Load("spark"); err != nil {
			return c, err
		}
	}
	if len(c.Nodes) == 0 {
		c.Nodes = []int{1, 2, 4, 8, 16, 32, 64, min(c.Cluster.Nodes, MaxNodes)}
	}
	c.Nodes = slices.Compact(slices.Sorted(slices.Values(c.Nodes)))
	if c.Nodes[0] < 1 || slices.Max(c.Nodes) > MaxNodes {
		return c, fmt.Errorf("a cluster has from 1 to %s nodes", output.Count(MaxNodes))
	}
	if c.Rows < 0 || c.Rows > MaxRows {
		return c, fmt.Errorf("the rows must number from 1 to %s", output.Count(int64(MaxRows)))
	}
	if cores := runtime.GOMAXPROCS(0); c.Workers <= 0 || c.Workers > cores {
		c.Workers = cores
	}
	return c, c.Cluster.Check()
}

func (s *study) result(ctx context.Context, name string, inputRows int, cfg Config) (r *Result, err error) {
	progress.Report(ctx, "pricing the clusters")
	c := cfg.Cluster
	w := s.under(c.Profile)
	r = &Result{
		Job: name, Basis: results.Simulated, Rows: s.rows, InputRows: inputRows,
		Run: Measurement{s.run.rows, s.run.seconds}, Machine: Machine{Cores: cfg.Workers},
		Cluster: Hardware{c.Name, c.Profile.Name, c.Profile.Startup.Seconds(), map[string]string{}},
		Stages:  s.stages(w), Assumptions: s.assumptions(c, inputRows), cluster: c, work: w,
	}
	for _, constant := range c.Constants() {
		r.Cluster.Settings[constant.Key] = constant.Value
	}
	if r.Machine.Seconds, err = s.onThisMachine(cfg.Workers); err != nil {
		return nil, err
	}

	sound := c
	sound.Faults = sim.Faults{}
	coarse := newPricer(ctx, w, sound)
	actual, faultless := coarse, coarse
	if c.Faults.Any() {
		actual, faultless = newPricer(ctx, w, c), newPricer(ctx, w, sound)
		faultless.fine = true // so that the two differ by the faults alone
	}
	for _, nodes := range cfg.Nodes {
		p := actual.on(nodes)
		p.Faultless, p.Speedup = faultless.on(nodes).Seconds, faultless.on(1).Seconds/p.Seconds
		p.Efficiency = p.Speedup / float64(nodes)
		r.Predictions = append(r.Predictions, p)
	}
	var knee int
	if knee, r.Bottleneck = coarse.knee(); knee > 0 {
		r.Knee = &knee
	}
	if err := cmp.Or(coarse.err, faultless.err, actual.err); err != nil {
		return nil, err
	}
	r.BreakEven, err = s.rivals(ctx, c, r.Machine.Seconds)
	return r, err
}

// stages returns the stages, the dearest first.
func (s *study) stages(w work) []Stage {
	stages := []Stage{}
	for _, stage := range w[:len(w)-1] {
		i := slices.IndexFunc(stages, func(other Stage) bool {
			return other.Name == lastTask(stage.name) && (other.Exponent == nil || *other.Exponent == stage.exponent)
		})
		if i < 0 {
			i, stages = len(stages), append(stages, Stage{Name: lastTask(stage.name)})
		}
		stages[i].Runs++
		stages[i].CPUSeconds += stage.total[compute]
		if s.rows != s.run.rows {
			stages[i].Exponent = new(stage.exponent)
		}
	}
	slices.SortStableFunc(stages, func(a, b Stage) int { return cmp.Compare(b.CPUSeconds, a.CPUSeconds) })
	return stages
}
