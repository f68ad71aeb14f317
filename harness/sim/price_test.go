package sim_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/harness/sim"
)

const (
	s  = time.Second
	mb = 1_000_000
)

// spent is a hand-derived time in seconds, by cause.
type spent map[sim.Cause]float64

// cluster returns two nodes of one core, with no latency, a link of 1 MB/s and a
// disk of 2 MB/s, except where keys say otherwise. Semicolons separate the keys.
func cluster(t testing.TB, keys string) sim.Cluster {
	text := strings.ReplaceAll(keys, "; ", "\n")
	for key, value := range map[string]string{"nodes": "2", "cores": "1", "latency": `"0s"`, "bandwidth": `"1MB/s"`, "disk": `"2MB/s"`} {
		if !strings.Contains("\n"+text, "\n"+key+" ") {
			text += "\n" + key + " = " + value
		}
	}
	c, err := sim.Parse("test", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func alike(n int, task sim.Task) sim.Stage {
	return sim.Stage{Tasks: slices.Repeat([]sim.Task{task}, n)}
}

func lasting(times ...time.Duration) (stage sim.Stage) {
	for _, d := range times {
		stage.Tasks = append(stage.Tasks, sim.Task{Compute: d})
	}
	return stage
}

func stages(list ...sim.Stage) []sim.Stage { return list }

// iterations loads two partitions of 2 MB from disk into a cache, then uses them twice.
func iterations() []sim.Stage {
	const n = 2
	load := alike(n, sim.Task{Compute: s, Usage: engine.Usage{Read: 2 * mb}})
	load.Caches = []sim.Cache{{ID: 1, Bytes: slices.Repeat([]int64{2 * mb}, n)}}
	use := alike(n, sim.Task{Compute: s, Reuses: 1})
	return stages(load, use, use)
}

// shuffle moves 4 MB from each mapper to the reducers. Every task computes for 1 s.
func shuffle(mappers, reducers int) []sim.Stage {
	first := alike(mappers, sim.Task{Compute: s, Out: 4 * mb})
	first.ToShuffle = true
	return stages(first, alike(reducers, sim.Task{Compute: s, Fetched: int64(mappers * 4 * mb / reducers)}))
}

func TestTimesWorkedOutByHand(t *testing.T) {
	broadcast := alike(7, sim.Task{})
	broadcast.Broadcast = mb
	serial := alike(2, sim.Task{Compute: s, Collect: 2 * s})
	serial.Driver = 3 * s
	derived := alike(2, sim.Task{Reuses: 1})
	derived.Caches = []sim.Cache{{ID: 2, Bytes: []int64{2 * mb, 2 * mb}}}
	lookups := alike(4, sim.Task{Usage: engine.Usage{StoreRequests: 1000, StoreKeys: 1000}})
	const store = `nodes = 4; latency = "0.5ms"; store_request = "1ms"; store_key = "1ms"`

	for _, c := range []struct {
		name, keys string
		stages     []sim.Stage
		want       spent
	}{
		{"nothing to do", `startup = "5s"; stage = "1s"`, stages(sim.Stage{}), spent{sim.Startup: 5}},
		{"9 tasks on 4 cores take 3 waves", "cores = 2", stages(alike(9, sim.Task{Compute: s})), spent{sim.Compute: 3}},
		{"a long last task starts after 1 s", "", stages(lasting(s, s, 4*s)), spent{sim.Compute: 5}},
		{"a stage waits for the one before", "", stages(lasting(3*s, s), lasting(s, 2*s)), spent{sim.Compute: 5}},
		{"factor 3 at half speed is 6x", "compute_factor = 3; speed = 0.5", stages(lasting(s)), spent{sim.Compute: 1, sim.Slowdown: 5}},
		{"a faster core", "speed = 4", stages(lasting(2 * s)), spent{sim.Compute: 0.5}},
		{"the driver takes 3 + 2 + 2", "", stages(serial), spent{sim.Compute: 1, sim.Driver: 7}},
		{"collecting overlaps a later task", "", stages(sim.Stage{Tasks: []sim.Task{{Compute: s, Collect: 2 * s}, {Compute: 4 * s, Collect: s}}}),
			spent{sim.Compute: 4, sim.Driver: 1}},

		{"job 20 + stage 3 + 2 waves of 0.5", `job = "20s"; stage = "3s"; task = "500ms"`,
			stages(alike(4, sim.Task{})), spent{sim.Scheduling: 24}},
		{"a shuffle is one job of two stages", `nodes = 1; job = "20s"; stage = "3s"`, shuffle(1, 1), spent{sim.Scheduling: 26, sim.Compute: 2}},
		{"the driver launches 8 tasks in turn", `nodes = 8; dispatch = "1s"`, stages(alike(8, sim.Task{Compute: s})), spent{sim.Scheduling: 8, sim.Compute: 1}},

		{"a batch of 3 pays for 3 tasks", `dispatch = "1s"; task = "2s"`, stages(alike(1, sim.Task{Compute: s, Batch: 3})), spent{sim.Scheduling: 9, sim.Compute: 1}},
		{"and has room for 3", `nodes = 1; memory = "1MB"`, stages(alike(1, sim.Task{Fetched: 4 * mb, Batch: 3})), spent{sim.Spill: 1}},
		{"a broadcast is serialised once", `nodes = 7; broadcast = "2s"; broadcast_rate = "250kB/s"`, stages(broadcast), spent{sim.Scheduling: 2, sim.Serialising: 4, sim.Network: 7}},
		{"buckets are serialised on their cores", `nodes = 1; cores = 2; serialise_rate = "1MB/s"`, shuffle(2, 2), spent{sim.Compute: 2, sim.Serialising: 4}},
		{"a task writes 3 records, and the driver reads them", `record = "1s"`, stages(alike(1, sim.Task{OutRecords: 3})), spent{sim.Serialising: 6}},
		{"the driver reads no shuffled record", `record = "1s"`,
			stages(sim.Stage{ToShuffle: true, Tasks: []sim.Task{{OutRecords: 4}}}, alike(2, sim.Task{FetchedRecords: 2})), spent{sim.Serialising: 4 + 2}},
		{"3 x 2 buckets on one core", `nodes = 1; shuffle_block = "1s"`, shuffle(3, 2), spent{sim.Compute: 5, sim.Serialising: 6}},
		{"batches of 3 and 2 have as many", `nodes = 1; shuffle_block = "1s"`,
			stages(sim.Stage{ToShuffle: true, Tasks: []sim.Task{{Batch: 3}}}, alike(1, sim.Task{Batch: 2})), spent{sim.Serialising: 6}},
		{"a writer of 500 records pays half", `nodes = 1; shuffle_writer = "2s"`,
			stages(sim.Stage{ToShuffle: true, Tasks: []sim.Task{{OutRecords: 500}, {OutRecords: 9000}}}), spent{sim.Serialising: 1 + 2}},

		{"latency there and back", `latency = "1s"`, stages(lasting(s)), spent{sim.Network: 2, sim.Compute: 1}},
		{"broadcast to the 7 nodes in use", "nodes = 100", stages(broadcast), spent{sim.Network: 7}},
		{"a tree reaches 1, 3, 7 nodes", "nodes = 7; tree_broadcast = true", stages(broadcast), spent{sim.Network: 3}},
		{"10 blocks take 2 more rounds", `nodes = 7; tree_broadcast = true; bandwidth = "4MiB/s"`,
			stages(sim.Stage{Broadcast: 40 << 20, Tasks: broadcast.Tasks}), spent{sim.Network: 12}},
		{"4 results share the driver's link", "nodes = 4", stages(alike(4, sim.Task{Out: mb})), spent{sim.Network: 4}},
		{"so do 4 inputs", "nodes = 4; input_from_driver = true", stages(alike(4, sim.Task{Carried: mb, Compute: s})), spent{sim.Network: 4, sim.Compute: 1}},
		{"2 cores share a disk", "cores = 2", stages(alike(4, sim.Task{Carried: 2 * mb})), spent{sim.Disk: 2}},
		{"output", "", stages(alike(1, sim.Task{Usage: engine.Usage{Written: 6 * mb}})), spent{sim.Disk: 3}},

		{"one node shuffles for free", "nodes = 1", shuffle(2, 2), spent{sim.Compute: 4}},
		{"each of 4 nodes fetches 3 of its 4 MB", "nodes = 4", shuffle(4, 4), spent{sim.Compute: 2, sim.Network: 3}},
		{"one sender serves 3 other nodes in turn", "nodes = 4", shuffle(1, 4), spent{sim.Compute: 2, sim.Network: 3}},
		{"4 MB are written and read", "nodes = 1; shuffle_on_disk = true", shuffle(1, 1), spent{sim.Compute: 2, sim.Disk: 4}},
		{"3 of 4 MB spill", `nodes = 1; memory = "1MB"`, shuffle(1, 1), spent{sim.Compute: 2, sim.Spill: 3}},

		{"a cache takes the room of the one that it is made from", `memory = "3MB"`, stages(iterations()[0], derived, alike(2, sim.Task{Reuses: 2})),
			spent{sim.Compute: 1, sim.Disk: 1}},
		{"a cache is read from disk once", "", iterations(), spent{sim.Compute: 3, sim.Disk: 1}},
		{"on disk it is written, and read twice more", "cache_on_disk = true", iterations(), spent{sim.Compute: 3, sim.Disk: 4}},
		{"one of two partitions spills", `nodes = 1; memory = "7MB"; memory_factor = 2`, iterations(), spent{sim.Compute: 6, sim.Disk: 2, sim.Spill: 3}},
		{"a cache is freed after its last use", `memory = "2MB"`,
			append(iterations(), sim.Stage{Tasks: make([]sim.Task, 2), Caches: []sim.Cache{{ID: 2, Bytes: []int64{2 * mb, 2 * mb}}}}),
			spent{sim.Compute: 3, sim.Disk: 1}},
		{"tasks wait for the node that has their data", "", // The second node took partitions 1 and 2.
			stages(sim.Stage{Tasks: lasting(3*s, s, s).Tasks, Caches: []sim.Cache{{ID: 1, Bytes: []int64{1, 1, 1}}}},
				sim.Stage{Tasks: []sim.Task{{Reuses: 1}, {Reuses: 1, Compute: s}, {Reuses: 1, Compute: s}}}),
			spent{sim.Compute: 5}},

		{"1,000 requests of 1 + 1 + 1 ms", store, stages(lookups), spent{sim.Store: 3, sim.Network: 0.001}},
		{"one region serves all 4,000 keys", store + "; store_regions = 1", stages(lookups), spent{sim.Store: 4, sim.Network: 0.001}},

		{"every task straggles", "straggler_share = 1; straggler_delay = 2", stages(lasting(s)), spent{sim.Compute: 1, sim.Stragglers: 2}},
		{"a task dies at 3 s, and starts again at 13 s", `nodes = 1; startup = "7s"; failures = ["3s"]; downtime = "10s"`,
			stages(lasting(4 * s)), spent{sim.Startup: 7, sim.Recovery: 13, sim.Compute: 4}},
		{"a failure after the end", `failures = ["1h"]`, stages(lasting(s)), spent{sim.Compute: 1}},
		// The survivor is busy from 2 to 3 s, rebuilds the lost partition in 2 s, uses
		// it until 6 s, and then has both partitions for the last stage.
		{"a lost cache is rebuilt", `failures = ["2.5s"]`, iterations(), spent{sim.Disk: 1, sim.Compute: 5, sim.Recovery: 2}},
		// The reducer dies at 1.5 s. The buckets are made again by 2.5 s.
		{"lost buckets are made again", `nodes = 1; bandwidth = "1000000GB/s"; failures = ["1.5s"]; downtime = "0s"`,
			shuffle(1, 1), spent{sim.Compute: 2, sim.Recovery: 1.5}},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, err := sim.Price(&sim.Trace{Stages: c.stages}, cluster(t, c.keys))
			if err != nil {
				t.Fatal(err)
			}
			expect(t, result, c.want)
		})
	}
}

func expect(t *testing.T, result sim.Result, want spent) {
	t.Helper()
	for i, got := range result.Spent {
		if cause := sim.Cause(i); math.Abs(got.Seconds()-want[cause]) > 1e-6 {
			t.Errorf("%v: simulated %v, by hand %vs", cause, got, want[cause])
		}
	}
}

func TestSpeculationOvertakesAStraggler(t *testing.T) {
	trace := &sim.Trace{Stages: stages(alike(4, sim.Task{Compute: s}))}
	c := cluster(t, "nodes = 4; straggler_share = 0.25; straggler_delay = 9; speculation = true")
	seen := 0
	for c.Faults.Seed = range uint64(40) {
		result, spans, err := sim.Timeline(trace, c)
		if err != nil {
			t.Fatal(err)
		}
		if result.Speculated == 1 && slices.ContainsFunc(spans, func(s sim.Span) bool { return s.Speculative && !s.Killed }) {
			// Late at 1.5 s, and its copy takes 1 s. Alone it would take 10 s.
			expect(t, result, spent{sim.Stragglers: 0.5, sim.Compute: 2})
			alone := c
			alone.Faults.Speculation = false
			result, _ = sim.Price(trace, alone)
			expect(t, result, spent{sim.Stragglers: 9, sim.Compute: 1})
			seen++
		}
	}
	if seen == 0 {
		t.Error("no seed gave one straggler")
	}
}

func TestStragglersHaveTheirShare(t *testing.T) {
	trace := &sim.Trace{Stages: slices.Repeat(stages(alike(100, sim.Task{Compute: s})), 100)}
	result, err := sim.Price(trace, cluster(t, "nodes = 1; straggler_share = 0.1; straggler_delay = 1"))
	if n := result.Spent[sim.Stragglers].Seconds(); err != nil || math.Abs(n-1000) > 4*30 { // 4 standard deviations
		t.Errorf("%v of 10,000 tasks straggled; error %v", n, err)
	}
}

func TestSpeedupLeavesOutStartup(t *testing.T) {
	trace := &sim.Trace{Stages: stages(alike(8, sim.Task{Compute: s})), DriverAfter: 2 * s}
	sweep, err := sim.Sweep(trace, cluster(t, `startup = "1h"`), []int{4})
	if err != nil {
		t.Fatal(err)
	}
	// (8 + 2) / (2 + 2), with the cores at work for 2 of the 4 seconds.
	if got := sweep[0]; got.Speedup != 2.5 || got.Efficiency != 0.625 || got.Utilisation != 0.5 || got.Measured() != 4*s || got.Total-got.Measured() != time.Hour {
		t.Errorf("got %+v", got)
	}
}

func TestWithoutCompute(t *testing.T) {
	trace := &sim.Trace{Stages: stages(sim.Stage{Driver: s, Tasks: []sim.Task{{Compute: s, Collect: s, Out: mb}}}), DriverAfter: s}
	result, err := sim.Price(trace.WithoutCompute(), cluster(t, "compute_factor = 5"))
	if tasks, driver := trace.Compute(); err != nil || tasks != s || driver != 3*s {
		t.Errorf("the original has %v and %v; error %v", tasks, driver, err)
	}
	expect(t, result, spent{sim.Network: 1})
}

func TestPriceRefusesTheAbsurd(t *testing.T) {
	trace := &sim.Trace{Stages: stages(alike(1, sim.Task{Out: 1e12}))}
	for want, c := range map[string]sim.Cluster{
		"nodes: 0 is not between 1 and 65536": {},
		"more than 200 years":                 cluster(t, `bandwidth = "1B/s"`),
	} {
		if _, err := sim.Price(trace, c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkPriceMillionTasks(b *testing.B) {
	for name, n := range map[string]int{"1 stage": 1_000_000, "100 stages": 10_000, "100000 stages": 10} {
		stage := alike(n, sim.Task{Out: 1000, Carried: mb, Collect: time.Microsecond})
		for i := range stage.Tasks {
			stage.Tasks[i].Compute = s + time.Duration(i*7919%1000)*time.Millisecond
		}
		trace := &sim.Trace{Stages: slices.Repeat(stages(stage), 1_000_000/n)}
		c := cluster(b, `profile = "spark"; nodes = 1024; cores = 4; straggler_share = 0.01; speculation = true; failures = ["20s"]`)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := sim.Price(trace, c); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestPriceLocal(t *testing.T) {
	trace := &sim.Trace{Stages: stages(alike(4, sim.Task{Compute: 3 * s, Collect: s, Carried: 1000 * mb})), DriverAfter: s}
	// Few cores share the collecting. With many, it is what the job waits for.
	for cores, want := range map[int]time.Duration{1: 17 * s, 2: 9 * s, 4: 8 * s} {
		if got, err := sim.PriceLocal(trace, cores); err != nil || got.Round(time.Millisecond) != want {
			t.Errorf("%d cores take %v, want %v (%v)", cores, got, want, err)
		}
	}
}

func TestANegativeTimeIsRefused(t *testing.T) {
	if _, err := sim.Price(&sim.Trace{Stages: stages(lasting(-s), lasting(s))}, cluster(t, "")); err == nil {
		t.Error("got no error")
	}
}
