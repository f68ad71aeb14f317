package scale

import (
	"math"

	"github.com/quarry/quarry/harness/sim"
)

// partitionBytes is the most input that a task gets: the default of Spark's
// spark.sql.files.maxPartitionBytes.
const partitionBytes = 128 << 20

// cut returns the trace of w with its partitions chosen for the cluster, and the
// number of tasks that it stands for. A fault strikes a whole batch of tasks, so
// to price faults, ask for fine batches.
func (w work) cut(c sim.Cluster, fine bool) (trace *sim.Trace, tasks int) {
	counts := make([]int, len(w))
	for _, group := range w.groups() {
		n := w.partitions(group, c)
		for _, i := range group {
			counts[i] = n
		}
	}
	cores, most := c.Nodes*c.Cores, 256
	if fine {
		most = max(4096, 4*cores)
	}
	trace = w.trace(func(i int) int { return counts[i] }, wholeWaves(most, cores))
	for i, s := range w {
		if s.is(whole) || s.tasks == 0 {
			counts[i] = len(s.traced)
		}
		tasks += counts[i]
	}
	return trace, tasks
}

// groups lists the stages that share a cache, and so their partitions.
func (w work) groups() (groups [][]int) {
	groupOf := map[int]int{} // by cache
	for i, s := range w {
		g, ok := groupOf[s.reuses]
		if !ok {
			g, groups = len(groups), append(groups, nil)
		}
		groups[g] = append(groups[g], i)
		for _, c := range s.fills {
			groupOf[c.id] = g
		}
	}
	return groups
}

// partitions returns how someone who tunes the job would cut a group of stages:
// a task for each core, more if a partition would be too large, and fewer if the
// driver would take longer over another task than it saves.
func (w work) partitions(group []int, c sim.Cluster) int {
	slowdown := c.Profile.ComputeFactor / c.Speed
	var parallel, eachTask, largest float64
	for _, i := range group {
		s := &w[i]
		if s.is(whole) {
			return len(s.traced)
		}
		parallel += s.total[compute]*slowdown + (s.total[read]+s.total[carried])/float64(c.Disk) +
			s.total[storeRequests]*(c.Profile.StoreRequest+2*c.Latency).Seconds() + s.total[storeKeys]*c.Profile.StoreKey.Seconds()
		parallel += (s.total[fetchedRecords] + s.total[outRecords]) * c.Profile.Record.Seconds()
		eachTask += c.Profile.Dispatch.Seconds()
		if s.toShuffle {
			eachTask += c.Profile.ShuffleBlock.Seconds()
		}
		if s.is(summary) && s.tasks > 0 {
			eachTask += (s.total[collect]*slowdown + s.total[out]/float64(c.Bandwidth)) / s.tasks
		}
		largest = max(largest, s.input())
	}
	cores := c.Nodes * c.Cores
	worthwhile := math.Inf(1)
	if eachTask > 0 {
		worthwhile = math.Sqrt(parallel / eachTask) // the n with the least parallel/n + n*eachTask
	}
	tasks := int(max(1, math.Round(min(float64(cores), worthwhile)), math.Ceil(min(largest, 1e18)/partitionBytes)))
	if full := wholeWaves(tasks, cores); float64(full) <= worthwhile {
		return full
	}
	return tasks
}

func wholeWaves(tasks, cores int) int { return (tasks + cores - 1) / cores * cores }

// onThisMachine returns the seconds that w takes on some local cores.
func (w work) onThisMachine(cores int) (float64, error) {
	trace := w.trace(func(i int) int { return int(min(w[i].tasks, 1e12)) }, 64*cores)
	took, err := sim.PriceLocal(trace, cores)
	return took.Seconds(), err
}
