package scale

import (
	"context"
	"maps"
	"slices"

	"github.com/quarry/quarry/harness/sim"
)

// MaxNodes is the largest cluster that is priced.
const MaxNodes = 1024

// Bottleneck is something that a job's time on a cluster goes to.
type Bottleneck string

// The bottlenecks. Network includes serialising, and Memory is the disk traffic for lack of it.
const (
	Compute       Bottleneck = "compute"
	SerialPart    Bottleneck = "the serial part"
	FewPartitions Bottleneck = "too few partitions"
	Scheduling    Bottleneck = "scheduling"
	Network       Bottleneck = "network"
	Disk          Bottleneck = "disk"
	Memory        Bottleneck = "memory"
	Store         Bottleneck = "the store"
	Stragglers    Bottleneck = "stragglers"
	Failures      Bottleneck = "failures"
)

var modelled = map[sim.Cause]Bottleneck{
	sim.Scheduling: Scheduling, sim.Serialising: Network, sim.Network: Network, sim.Disk: Disk, sim.Spill: Memory,
	sim.Store: Store, sim.Stragglers: Stragglers, sim.Recovery: Failures,
}

// Prediction is the job on one number of nodes. Its times are simulated.
type Prediction struct {
	Nodes int `json:"nodes"`
	Tasks int `json:"tasks"`
	// Seconds leaves out the framework's start-up. It is the sum of Spent, and also
	// of the CPU time that was measured and the overhead that is modelled.
	Seconds  float64                `json:"seconds"`
	Measured float64                `json:"measured_compute_seconds"`
	Modelled float64                `json:"modelled_overhead_seconds"`
	Spent    map[Bottleneck]float64 `json:"spent_seconds"`
	// Bottleneck is the largest part of Spent.
	Bottleneck Bottleneck `json:"bottleneck"`
	// Speedup is against one node with no faults.
	Speedup    float64 `json:"speedup"`
	Efficiency float64 `json:"efficiency"`
	// Faultless is Seconds with no stragglers or failures. Retried counts tasks that
	// died with a node, and Speculated second copies.
	Faultless  float64 `json:"faultless_seconds"`
	Retried    int     `json:"retried"`
	Speculated int     `json:"speculated"`
}

// pricer prices some work on any number of a cluster's nodes, each once.
type pricer struct {
	ctx     context.Context
	work    work
	cluster sim.Cluster
	fine    bool // see cut
	priced  map[int]Prediction
	err     error // the first; after it, predictions are zero
}

func newPricer(ctx context.Context, w work, c sim.Cluster) *pricer {
	return &pricer{ctx: ctx, work: w, cluster: c, fine: c.Faults.Any(), priced: map[int]Prediction{}}
}

func (p *pricer) on(nodes int) Prediction {
	if p.err == nil {
		p.err = context.Cause(p.ctx)
	}
	if known, ok := p.priced[nodes]; ok || p.err != nil {
		return known
	}
	c := p.cluster.WithNodes(nodes)
	trace, tasks := p.work.cut(c, p.fine)
	var r sim.Result
	if r, p.err = sim.Price(trace, c); p.err != nil {
		return Prediction{}
	}
	spent := p.work.explain(r, c)
	p.priced[nodes] = Prediction{
		Nodes: nodes, Tasks: tasks, Seconds: r.Running().Seconds(), Spent: spent, Bottleneck: largest(spent),
		Measured: r.Measured().Seconds(), Modelled: (r.Running() - r.Measured()).Seconds(), Retried: r.Retried, Speculated: r.Speculated,
	}
	return p.priced[nodes]
}

// explain splits a result's time by bottleneck. Of the tasks' time, compute is what
// it would be if all cores shared it. Cores idle beside whole tasks for want of
// partitions, and beside others because more would not repay their scheduling.
func (w work) explain(r sim.Result, c sim.Cluster) map[Bottleneck]float64 {
	spent := map[Bottleneck]float64{}
	for cause, bottleneck := range modelled {
		spent[bottleneck] += r.Spent[cause].Seconds()
	}
	slowdown, cores := c.Profile.ComputeFactor/c.Speed, float64(c.Nodes*c.Cores)
	var shared, idle float64
	for _, s := range w {
		shared += s.total[compute] / cores * slowdown
		longest := 0.0
		for i := 0; s.is(whole) && i < len(s.traced); i++ {
			longest = max(longest, s.traced[i].Compute.Seconds())
		}
		idle += max(0, longest-s.total[compute]/cores) * slowdown
	}
	tasks := r.Spent[sim.Compute].Seconds() * max(slowdown, 1)
	spent[SerialPart] = r.Spent[sim.Driver].Seconds() * max(slowdown, 1)
	spent[Compute] = min(tasks, shared)
	spent[FewPartitions] = min(tasks-spent[Compute], idle)
	spent[Scheduling] += tasks - spent[Compute] - spent[FewPartitions]
	maps.DeleteFunc(spent, func(_ Bottleneck, seconds float64) bool { return seconds < 1e-9 })
	return spent
}

func largest(spent map[Bottleneck]float64) Bottleneck {
	most := Compute
	for _, b := range slices.Sorted(maps.Keys(spent)) {
		if spent[b] > spent[most] {
			most = b
		}
	}
	return most
}

// worthDoubling is the share of the time that twice the nodes must save. Under
// Amdahl's law, they do until the efficiency has fallen to about a half.
const worthDoubling = 0.25

// knee returns the first power of two past which no doubling of the nodes is worth
// it, and the bottleneck that falls furthest short of halving there. It returns 0
// if there is none below MaxNodes.
func (p *pricer) knee() (int, Bottleneck) {
	nodes := MaxNodes
	for nodes > 1 && p.on(nodes).Seconds >= (1-worthDoubling)*p.on(nodes/2).Seconds {
		nodes /= 2
	}
	if nodes == MaxNodes {
		return 0, p.on(MaxNodes).Bottleneck
	}
	shortfall := maps.Clone(p.on(2 * nodes).Spent)
	for b := range shortfall {
		shortfall[b] -= p.on(nodes).Spent[b] / 2
	}
	return nodes, largest(shortfall)
}
