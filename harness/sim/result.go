package sim

import "time"

// Cause is something that a simulated job spends time on.
type Cause int

// Compute and Driver are measured. The other causes are modelled.
const (
	Compute     Cause = iota // the tasks' CPU time
	Driver                   // the driver's CPU time
	Slowdown                 // what the compute factor and slower cores add to those two
	Startup                  // starting the framework
	Scheduling               // the framework's cost of jobs, stages and tasks
	Serialising              // turning broadcasts, results and buckets into bytes
	Network                  // latency, transfers and waiting for a link
	Disk                     // input, output, and what the framework puts on disk
	Spill                    // disk traffic for lack of memory
	Store                    // key-value requests
	Stragglers               // slow tasks
	Recovery                 // work lost with a node, and rebuilding its data
	causes
)

func (c Cause) String() string {
	return [causes]string{"compute", "driver", "slowdown", "startup", "scheduling", "serialising", "network", "disk", "spill", "store", "stragglers", "recovery"}[c]
}

// Result is a job's simulated time on one cluster.
type Result struct {
	Nodes int
	// Total includes start-up.
	Total time.Duration
	// Spent splits Total by [Cause], along the chain of work that finished last.
	Spent [causes]time.Duration
	// Utilisation is the share of the cores' time, after start-up, that tasks held.
	Utilisation float64
	// Retried counts tasks that died with a node, and Speculated second copies.
	Retried, Speculated int
}

// Running returns the time without start-up, on which speedup is based.
func (r Result) Running() time.Duration { return r.Total - r.Spent[Startup] }

// Measured returns the part of Total that is measured compute. The rest is modelled.
func (r Result) Measured() time.Duration { return r.Spent[Compute] + r.Spent[Driver] }

// Span is the time for which one attempt at a task held a core.
type Span struct {
	// Stage and Task are indices into the trace. Node and Core count from 0.
	Stage, Task, Node, Core int
	Start, End              time.Duration
	// Speculative marks a second copy. Killed marks an attempt that lost to its
	// other copy or died with its node.
	Speculative, Killed bool
}

// Scaling is a result beside the one for a single worker node.
type Scaling struct {
	Result
	// Speedup is the running time on one node over that on Nodes, and Efficiency
	// is Speedup over Nodes.
	Speedup, Efficiency float64
}

// Sweep prices trace on cluster with each number of nodes.
func Sweep(trace *Trace, cluster Cluster, nodes []int) ([]Scaling, error) {
	one, err := Price(trace, cluster.WithNodes(1))
	if err != nil {
		return nil, err
	}
	sweep := make([]Scaling, len(nodes))
	for i, n := range nodes {
		result, err := Price(trace, cluster.WithNodes(n))
		if err != nil {
			return nil, err
		}
		speedup := 1.0
		if result.Running() > 0 {
			speedup = float64(one.Running()) / float64(result.Running())
		}
		sweep[i] = Scaling{result, speedup, speedup / float64(n)}
	}
	return sweep, nil
}
