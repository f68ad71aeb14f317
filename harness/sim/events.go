package sim

import (
	"container/heap"
	"math"
	"time"
)

// clock is a moment of virtual time, in seconds, and how the chain of work that
// led there spent it.
type clock struct {
	at    float64
	spent [causes]float64
}

func (c *clock) spend(cause Cause, seconds float64) {
	c.at += seconds
	c.spent[cause] += seconds
}

// waitUntil moves the clock on to t, if that is later.
func (c *clock) waitUntil(cause Cause, t float64) {
	if t > c.at {
		c.spent[cause] += t - c.at
		c.at = t
	}
}

// compute spends measured CPU time on a core that takes scale times as long.
func (c *clock) compute(cause Cause, measured time.Duration, scale float64) {
	c.spend(cause, measured.Seconds()*min(scale, 1))
	c.spend(Slowdown, measured.Seconds()*max(scale-1, 0))
}

func toDuration(seconds float64) time.Duration { return time.Duration(math.Round(seconds * 1e9)) }

// resource is a link, disk or server that takes requests in order of arrival.
type resource struct{ freeAt float64 }

// use queues for the resource at time now, and returns when it is done.
func (r *resource) use(now, seconds float64) float64 {
	if seconds == 0 {
		return now
	}
	r.freeAt = max(r.freeAt, now) + seconds
	return r.freeAt
}

type event struct {
	at    float64
	order int // breaks ties, first come first
	fire  func()
}

// agenda is a heap of the events to come.
type agenda struct {
	events []event
	added  int
}

func (a *agenda) add(at float64, fire func()) {
	a.added++
	a.events = append(a.events, event{at, a.added, fire})
	heap.Fix(a, len(a.events)-1)
}

func (a *agenda) due(by float64) bool { return len(a.events) > 0 && a.events[0].at <= by }

func (a *agenda) fireNext() {
	fire := a.events[0].fire
	heap.Pop(a)
	fire()
}

func (a *agenda) Len() int      { return len(a.events) }
func (a *agenda) Swap(i, j int) { a.events[i], a.events[j] = a.events[j], a.events[i] }

func (a *agenda) Less(i, j int) bool {
	x, y := &a.events[i], &a.events[j]
	return x.at < y.at || x.at == y.at && x.order < y.order
}

func (a *agenda) Push(e any) { a.events = append(a.events, e.(event)) }

// Pop returns nothing, which saves an allocation for each event.
func (a *agenda) Pop() any {
	a.events = a.events[:len(a.events)-1]
	return nil
}
