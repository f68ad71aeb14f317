package scale

import (
	"slices"
	"strings"
	"time"

	"github.com/quarry/quarry/harness/sim"
)

// work is a trace with its partitions forgotten: what each stage does in all.
// The last stage has no tasks, and holds the driver's closing work.
type work []stage

// amount is a total of a stage, in seconds, bytes or requests.
type amount int

const (
	driver  amount = iota // before the stage
	opening               // the same on all cores, for the first stage
	compute
	collect
	broadcast
	carried
	fetched
	fetchedRecords
	read
	reused // from a cache
	written
	out
	outRecords
	storeRequests
	storeKeys
	storeBytes
	amounts
)

// ofResults lists the amounts that go with the size of the results.
var ofResults = []amount{out, outRecords, collect}

type stage struct {
	name      string
	traits    trait
	total     [amounts]float64
	tasks     float64 // as the job cuts it on one machine
	traced    []sim.Task
	toShuffle bool
	reuses    int
	fills     []cache
	exponent  float64 // compute grows as the rows to this power
}

type cache struct {
	id    int
	bytes float64
}

func (s *stage) input() float64 {
	return s.total[carried] + s.total[fetched] + s.total[read] + s.total[reused]
}

// lastTask returns the end of a stage's name, which says what the stage is for.
func lastTask(stage string) string { return stage[strings.LastIndex(stage, "+")+1:] }

func workOf(trace *sim.Trace) work {
	var w work
	cached := map[int]float64{}
	for _, traced := range trace.Stages {
		s := stage{name: traced.Name, traits: traits[lastTask(traced.Name)], tasks: float64(len(traced.Tasks)), traced: traced.Tasks, toShuffle: traced.ToShuffle}
		s.total[driver], s.total[broadcast] = traced.Driver.Seconds(), float64(traced.Broadcast)
		for _, t := range traced.Tasks {
			s.total[compute] += t.Compute.Seconds()
			s.total[collect] += t.Collect.Seconds()
			for a, n := range counts(&t) {
				if n != nil {
					s.total[a] += float64(*n)
				}
			}
			s.reuses = max(s.reuses, t.Reuses)
		}
		if s.is(rowArgument) {
			s.total[carried], s.total[broadcast] = s.total[carried]+s.total[broadcast], 0
		}
		if s.is(loadsAll) && s.tasks > 0 {
			s.total[broadcast], s.total[read] = s.total[broadcast]+s.total[read]/s.tasks, 0
		}
		if s.is(peeking) {
			s.total[read] = 0
		}
		s.total[reused] = cached[s.reuses]
		for _, c := range traced.Caches {
			for _, bytes := range c.Bytes {
				cached[c.ID] += float64(bytes)
			}
			s.fills = append(s.fills, cache{c.ID, cached[c.ID]})
		}
		w = append(w, s)
	}
	w = append(w, stage{total: [amounts]float64{driver: trace.DriverAfter.Seconds()}})
	w[0].total[opening] = max(trace.OpeningCPU.Seconds(), w[0].total[driver])
	return w
}

// counts returns the task's field for each amount that is a count.
func counts(t *sim.Task) [amounts]*int64 {
	return [amounts]*int64{
		carried: &t.Carried, fetched: &t.Fetched, read: &t.Read, written: &t.Written, out: &t.Out,
		fetchedRecords: &t.FetchedRecords, outRecords: &t.OutRecords,
		storeRequests: &t.StoreRequests, storeKeys: &t.StoreKeys, storeBytes: &t.StoreBytes,
	}
}

// trace cuts each stage that is not whole into the equal tasks that tasks asks for.
// Beyond most, they are priced in batches.
func (w work) trace(tasks func(i int) int, most int) *sim.Trace {
	trace := &sim.Trace{}
	for i, s := range w {
		cut := sim.Stage{Name: s.name, Driver: duration(s.total[driver]), Broadcast: int64(s.total[broadcast]), ToShuffle: s.toShuffle, Tasks: s.traced}
		if !s.is(whole) && s.tasks > 0 {
			n := tasks(i)
			cut.Tasks = slices.Repeat([]sim.Task{s.share(n, min(n, most))}, min(n, most))
		}
		for _, c := range s.fills {
			each := int64(c.bytes / float64(len(cut.Tasks)))
			cut.Caches = append(cut.Caches, sim.Cache{ID: c.id, Bytes: slices.Repeat([]int64{each}, len(cut.Tasks))})
		}
		trace.Stages = append(trace.Stages, cut)
	}
	return trace
}

// share returns one of the batches into which the stage's tasks are dealt.
func (s *stage) share(tasks, batches int) sim.Task {
	total := s.total
	if s.is(summary) {
		for _, a := range ofResults {
			total[a] *= float64(tasks) / s.tasks
		}
	}
	n := float64(batches)
	t := sim.Task{Compute: duration(total[compute] / n), Collect: duration(total[collect] / n), Reuses: s.reuses, Batch: (tasks + batches/2) / batches}
	for a, count := range counts(&t) {
		if count != nil {
			*count = int64(min(total[a]/n, 1e18))
		}
	}
	return t
}

// duration stops at 250 years, which the simulator refuses, short of overflowing.
func duration(seconds float64) time.Duration { return time.Duration(min(seconds, 8e9) * 1e9) }
