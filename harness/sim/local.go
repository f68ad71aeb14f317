package sim

import "time"

// PriceLocal returns the time that the traced job would take with the local engine
// on some cores of the machine that recorded it. Data stays in memory, and
// nothing but compute costs time.
func PriceLocal(trace *Trace, cores int) (time.Duration, error) {
	const unlimited = 1e15
	machine := Cluster{
		Name: "local", Nodes: 1, Cores: cores, Speed: 1, Memory: unlimited, Bandwidth: unlimited, Disk: unlimited,
		Profile: Profile{ComputeFactor: 1, MemoryFactor: 1},
	}
	// Results are collected one at a time, and on the cores that run the tasks.
	// Either can be the limit.
	inTurn, err := Price(trace, machine)
	if err != nil {
		return 0, err
	}
	onCores, err := Price(trace.withTasks(func(t *Task) { t.Compute, t.Collect = t.Compute+t.Collect, 0 }), machine)
	return max(inTurn.Total, onCores.Total), err
}
