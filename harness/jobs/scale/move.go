package scale

import (
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/harness/sim"
)

// This file moves work from the driver to the nodes, as a port to a cluster would.

// driverReads reports whether the driver read the job's files, of so many stored
// bytes: it did if it hands rows to tasks before any of them reads.
func (w work) driverReads(stored float64) bool {
	for _, s := range w {
		if s.total[read] > 0 || s.total[carried] > stored/10 {
			return s.total[read] == 0
		}
	}
	return true
}

// readingName is the stage that readOnNodes adds.
const readingName = "read the table"

// readOnNodes returns w with the driver's opening work, which is to read and
// prepare a table of so many stored bytes, as a stage. The nodes keep the rows for
// the stages that carry them all. A table that cannot be split is read by one task.
func (w work) readOnNodes(stored float64, splittable bool) work {
	reading := stage{name: readingName, tasks: 1, exponent: w[0].exponent}
	reading.total[compute], reading.total[read] = w[0].total[opening], stored
	w = slices.Clone(w)
	w[0].total[driver] = 0
	if !splittable {
		reading.traits = whole
		reading.traced = []sim.Task{{Compute: duration(reading.total[compute]), Usage: engine.Usage{Read: int64(stored)}}}
		return append(work{reading}, w...)
	}
	rows := cache{id: 1}
	for _, s := range w {
		rows.bytes = max(rows.bytes, s.total[carried])
		for _, c := range s.fills {
			rows.id = max(rows.id, c.id+1)
		}
	}
	for i := range w {
		if s := &w[i]; s.total[carried] > 0.9*rows.bytes && !s.is(whole) {
			s.reuses, s.total[reused], s.total[carried] = rows.id, s.total[carried], 0
			reading.fills = []cache{rows}
		}
	}
	return append(work{reading}, w...)
}

// keepOnNodes returns w with the results of some stages written where they are
// made. The tasks of those stages share what the driver did with the results.
func (w work) keepOnNodes(which func(*stage) bool) work {
	w = slices.Clone(w)
	for i := range w[:len(w)-1] {
		if s := &w[i]; which(s) && s.tasks > 0 && !s.toShuffle && !s.is(whole) {
			s.total[compute] += s.total[collect] + w[i+1].total[driver]
			s.total[written] += s.total[out]
			s.total[out], s.total[outRecords], s.total[collect], w[i+1].total[driver] = 0, 0, 0, 0
		}
	}
	return w
}

// withoutSerialPart returns w as the best rewrite could make it: the tasks do all
// the driver's work, and only summaries reach the driver.
func (w work) withoutSerialPart() work {
	w = w.keepOnNodes(func(s *stage) bool { return !s.is(summary) })
	for i := range w {
		if s := &w[i]; s.tasks > 0 && !s.is(whole) {
			s.total[compute] += s.total[driver]
		}
		w[i].total[driver] = 0
	}
	return w
}
