package sim

import (
	"cmp"
	"fmt"
	"time"
)

// Cluster is a driver, some equal worker nodes, and the framework that runs on
// them. Start from [Load]; docs/simulator.md gives the key of each field.
type Cluster struct {
	Name string
	// Nodes counts the workers. The driver has a machine of its own.
	Nodes, Cores int
	// Speed is a core's speed relative to the one that recorded the trace.
	Speed float64
	// Memory is what a node has for cached partitions and shuffle input.
	Memory Size
	// Latency is one way. Bandwidth is each machine's, in each direction.
	Latency         time.Duration
	Bandwidth, Disk Rate
	// InputFromDriver sends carried partitions over the driver's link. Otherwise
	// they lie on the nodes' disks, as in a distributed file system.
	InputFromDriver bool

	Profile Profile
	Faults  Faults

	origins map[string]origin // by key; never changed once loaded
}

// Profile is the cost of a framework.
type Profile struct {
	Name string
	// Startup is paid once, Job for each result that the driver asks for, and
	// Stage for each stage.
	Startup, Job, Stage time.Duration
	// Broadcast is the driver's time to publish a stage's arguments, and
	// BroadcastRate how fast it serialises them. SerialiseRate is how fast a core
	// serialises its result or its buckets. A rate of 0 costs nothing.
	Broadcast                    time.Duration
	BroadcastRate, SerialiseRate Rate
	// Record is the time to serialise one record, and also to read it back.
	Record time.Duration
	// ShuffleBlock is the time for each bucket, of which there is one for each pair of
	// tasks. ShuffleWriter is for each task that files many records in buckets.
	ShuffleBlock, ShuffleWriter time.Duration
	// Dispatch is the driver's time to launch a task, and Task the worker core's.
	Dispatch, Task time.Duration
	// ComputeFactor multiplies CPU time, and MemoryFactor the size of data in memory.
	ComputeFactor, MemoryFactor float64
	// PlainFactor is the compute factor between the same loops in Go and in the
	// framework's language; 0 means ComputeFactor. See [Cluster.ForPlainCode].
	PlainFactor float64
	// TreeBroadcast has the nodes pass a broadcast on to each other.
	TreeBroadcast bool
	// ShuffleOnDisk and CacheOnDisk say what goes through disk. With CacheOnDisk,
	// every iteration reads its data again.
	ShuffleOnDisk, CacheOnDisk bool
	// Resubmits says that each result is a program of its own, which keeps no cache.
	// Jobs work differently there, so record them with [RecordResubmitted].
	Resubmits bool
	// StoreRequest is a client's wait for a key-value request, beyond the network.
	// StoreKey is a server's time for each key. StoreRegions bounds the number of
	// nodes that serve; 0 means all.
	StoreRequest, StoreKey time.Duration
	StoreRegions           int
}

// Faults says what goes wrong. In the zero value, nothing does.
type Faults struct {
	// Seed picks the tasks that straggle and the nodes that fail.
	Seed uint64
	// A share StragglerShare of tasks compute for 1+StragglerDelay times as long.
	StragglerShare, StragglerDelay float64
	// Speculation runs a second copy of a late task on another node.
	Speculation bool
	// Failures lists the times after start-up at which a node fails. It comes back,
	// empty, after Downtime.
	Failures []time.Duration
	Downtime time.Duration
}

// Any reports whether a task can straggle or a node fail.
func (f Faults) Any() bool { return f.StragglerShare > 0 || len(f.Failures) > 0 }

// Basis says where a constant comes from.
type Basis string

// A constant that a cluster file does not vouch for is Assumed.
const (
	Measured Basis = "measured"
	Sourced  Basis = "sourced"
	Assumed  Basis = "assumed"
)

type origin struct {
	basis Basis
	note  string
}

// Constant is one setting of a cluster, ready for a table.
type Constant struct {
	Key, Value string
	Basis      Basis
	Note       string
}

// Constants lists the cluster's settings with the basis that its file gave them.
// Faults are listed only if there are some.
func (c Cluster) Constants() (constants []Constant) {
	for _, s := range c.settings() {
		if s.group != faults || c.Faults.Any() {
			from := c.originOf(s.key)
			constants = append(constants, Constant{s.key, s.value.String(), from.basis, from.note})
		}
	}
	return constants
}

func (c Cluster) originOf(key string) origin {
	if from, ok := c.origins[key]; ok {
		return from
	}
	return origin{basis: Assumed}
}

// WithNodes returns c with n worker nodes.
func (c Cluster) WithNodes(n int) Cluster {
	c.Nodes = n
	return c
}

// ForPlainCode returns c for a job that would be ported to it line by line. The
// profiles' own compute factors also count the loss of Quarry's vector kernels,
// which a task in ordinary Go does not have.
func (c Cluster) ForPlainCode() Cluster {
	c.Profile.ComputeFactor = cmp.Or(c.Profile.PlainFactor, c.Profile.ComputeFactor)
	return c
}

// Check returns an error that names the first setting outside its limits.
func (c Cluster) Check() error {
	for _, s := range c.settings() {
		if err := s.value.check(); err != nil {
			return fmt.Errorf("%s: %w", s.key, err)
		}
	}
	return nil
}

// Vary returns c with its compute factor multiplied by compute, and each assumed
// cost by assumed: times grow, and bandwidths and memory shrink. Counts, speed
// and faults stay.
func (c Cluster) Vary(compute, assumed float64) Cluster {
	for _, s := range c.settings() {
		switch {
		case s.effect == slowness:
			s.value.scale(compute)
		case c.originOf(s.key).basis != Assumed:
		case s.effect == cost:
			s.value.scale(assumed)
		case s.effect == capacity:
			s.value.scale(1 / assumed)
		}
	}
	return c
}

// Variant is a cluster as [Cluster.Vary] returns it for two factors.
type Variant struct {
	Compute, Assumed float64
	Cluster          Cluster
}

// Variants returns c with the compute factor and the assumed costs each at 1x,
// 0.1x and 10x: nine clusters, c first. A conclusion should hold on all of them.
func (c Cluster) Variants() (variants []Variant) {
	factors := []float64{1, 0.1, 10}
	for _, compute := range factors {
		for _, assumed := range factors {
			variants = append(variants, Variant{compute, assumed, c.Vary(compute, assumed)})
		}
	}
	return variants
}
