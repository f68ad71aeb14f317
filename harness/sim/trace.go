// Package sim predicts how long a job would take on a cluster.
//
// [Record] really runs the job, so its answer is the real one, and returns a
// [Trace] of each task's CPU time and bytes. [Price] replays a trace in virtual
// time on a [Cluster], which [Load] reads from a TOML file or a preset. One trace
// can be priced on many clusters: see [Sweep] and [Cluster.Variants].
package sim

import (
	"slices"
	"time"

	"github.com/quarry/quarry/algos/engine"
)

// Trace is what a job did. It is plain data, and says nothing of any cluster.
type Trace struct {
	Stages []Stage
	// DriverAfter is the driver's compute after the last stage.
	DriverAfter time.Duration
	// OpeningCPU is the CPU time, on all cores, of the driver's work before the
	// first stage, such as reading the input. Pricing uses that stage's Driver.
	OpeningCPU time.Duration
}

// Stage is one pass over the partitions of a dataset.
type Stage struct {
	// Name lists the tasks that ran, without those that a cache spared.
	Name string
	// Driver is the driver's compute since the previous stage.
	Driver time.Duration
	// Broadcast is the size in bytes of the tasks' arguments.
	Broadcast int64
	// ToShuffle says that the results go to the next stage, not to the driver.
	ToShuffle bool
	Tasks     []Task
	// Caches lists the caches that the stage fills.
	Caches []Cache
}

// Task is the work on one partition. Sizes are in bytes.
type Task struct {
	// Compute is the task's CPU time, and Collect the driver's for its result.
	Compute, Collect time.Duration
	// The input is Carried, or Fetched from a shuffle, or kept in the cache whose
	// ID is Reuses. Out is the size of the result.
	Carried, Fetched, Out int64
	Reuses                int
	// FetchedRecords and OutRecords count the values in those that are serialised one
	// by one, such as strings. Numbers, and structs of them, travel packed.
	FetchedRecords, OutRecords int64
	// Usage is what the task reported. Read includes a described input.
	engine.Usage
	// Batch, if more than 1, is the number of tasks that this one adds up. They run
	// one after another on a core, which keeps a huge stage quick to price.
	Batch int
}

func (t *Task) count() float64 { return float64(max(t.Batch, 1)) }

// Cache is a dataset that stays on the nodes.
type Cache struct {
	// ID is positive, and unique in the trace.
	ID int
	// Bytes holds each partition's size.
	Bytes []int64
}

// Tasks returns the number of tasks in all stages.
func (t *Trace) Tasks() (n int) {
	for _, stage := range t.Stages {
		n += len(stage.Tasks)
	}
	return n
}

// Compute returns the measured CPU time of all tasks, and of the driver.
func (t *Trace) Compute() (tasks, driver time.Duration) {
	driver = t.DriverAfter
	for _, stage := range t.Stages {
		driver += stage.Driver
		for _, task := range stage.Tasks {
			tasks += task.Compute
			driver += task.Collect
		}
	}
	return tasks, driver
}

// CPU returns the sum of the two times of [Trace.Compute].
func (t *Trace) CPU() time.Duration {
	tasks, driver := t.Compute()
	return tasks + driver
}

func (t *Trace) hasNegativeTime() bool {
	return t.DriverAfter < 0 || slices.ContainsFunc(t.Stages, func(s Stage) bool {
		return s.Driver < 0 || slices.ContainsFunc(s.Tasks, func(task Task) bool { return min(task.Compute, task.Collect) < 0 })
	})
}

// WithoutCompute returns a copy of t in which all measured times are zero. A
// conclusion that still holds for it follows from the model, not from the run.
func (t *Trace) WithoutCompute() *Trace {
	stages := t.withTasks(func(task *Task) { task.Compute, task.Collect = 0, 0 }).Stages
	for i := range stages {
		stages[i].Driver = 0
	}
	return &Trace{Stages: stages}
}

// withTasks returns a copy of t in which each task has been through change.
func (t *Trace) withTasks(change func(*Task)) *Trace {
	changed := *t
	changed.Stages = slices.Clone(t.Stages)
	for i := range changed.Stages {
		tasks := slices.Clone(changed.Stages[i].Tasks)
		for j := range tasks {
			change(&tasks[j])
		}
		changed.Stages[i].Tasks = tasks
	}
	return &changed
}
