package sim

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Spark's classic rule: once this share of a stage has finished, a task is late
// when it has run for this multiple of their median.
const (
	speculationQuantile   = 0.75
	speculationMultiplier = 1.5
)

// straggles depends on the seed and the attempt alone, so that the same tasks
// straggle on every size of cluster.
func (m *model) straggles(a *attempt) bool {
	if m.Faults.StragglerShare == 0 {
		return false
	}
	draw := m.Faults.Seed
	for _, n := range []int{m.stage.index, a.part, a.number} {
		draw = rand.NewPCG(draw, uint64(n)).Uint64()
	}
	return float64(draw>>11)/(1<<53) < m.Faults.StragglerShare
}

// noteDuration takes a finished task's time, and begins speculation when there are enough.
func (m *model) noteDuration(seconds float64) {
	stage := &m.stage
	if !m.Faults.Speculation || stage.lateAfter > 0 {
		return
	}
	stage.durations = append(stage.durations, seconds)
	if len(stage.durations) != max(1, int(math.Floor(speculationQuantile*float64(len(stage.Tasks))))) {
		return
	}
	slices.Sort(stage.durations)
	stage.lateAfter = speculationMultiplier * stage.durations[len(stage.durations)/2]
	for part := range stage.tasks {
		for _, a := range stage.tasks[part].running {
			m.watch(a)
		}
	}
}

// watch asks for a second copy of an attempt when it becomes late.
func (m *model) watch(a *attempt) {
	if m.stage.lateAfter == 0 || a.speculative {
		return
	}
	at := max(m.now.at, a.start+m.stage.lateAfter)
	m.agenda.add(at, func() {
		if !a.over {
			m.now.waitUntil(Stragglers, at)
			m.stage.late = append(m.stage.late, a)
			m.fillCores()
		}
	})
}

// speculateOn starts a copy of a late attempt that runs on another node than n.
func (m *model) speculateOn(n int) bool {
	stage := &m.stage
	stage.late = slices.DeleteFunc(stage.late, func(a *attempt) bool { return a.over })
	i := slices.IndexFunc(stage.late, func(a *attempt) bool { return a.node != n })
	if i < 0 {
		return false
	}
	part := stage.late[i].part
	stage.late = slices.Delete(stage.late, i, i+1)
	m.result.Speculated++
	m.launch(part, n)
	return true
}

func (m *model) scheduleFailures() {
	random := rand.New(rand.NewPCG(m.Faults.Seed, 0))
	for _, after := range m.Faults.Failures {
		n, at := random.IntN(m.Nodes), m.now.at+after.Seconds()
		m.agenda.add(at, func() { m.fail(n, at) })
	}
}

// fail takes node n away with its running tasks, its caches and its buckets.
func (m *model) fail(n int, at float64) {
	failed := &m.nodes[n]
	if failed.down {
		return
	}
	m.now.waitUntil(Recovery, at)
	stage := &m.stage
	for part := range stage.tasks {
		state := &stage.tasks[part]
		if i := slices.IndexFunc(state.running, func(a *attempt) bool { return a.node == n }); i >= 0 {
			m.release(state.running[i], true)
			if len(state.running) == 0 {
				m.result.Retried++
				failed.pinned = append(failed.pinned, part)
				stage.waiting++
			}
		}
	}
	orphans := failed.pinned
	*failed = node{down: true, life: failed.life + 1}
	stage.waiting -= len(orphans)
	for _, part := range orphans {
		m.enqueue(part)
	}
	m.fetching.lose(n)
	m.filing.lose(n)
	m.redoLostShuffle()
	m.recoverAt(at+m.Faults.Downtime.Seconds(), func() { failed.down = false })
	m.fillCores()
}

// redoLostShuffle holds up the waiting tasks while the other nodes share the work
// of making lost buckets again.
func (m *model) redoLostShuffle() {
	if m.fetching == nil || m.fetching.lost.seconds == 0 || m.stage.waiting == 0 {
		return
	}
	lost := m.fetching.lost
	m.fetching.lost = mapWork{}
	cores := float64(max(m.Nodes-1, 1) * m.Cores)
	m.stage.resumeAt = max(m.stage.resumeAt, m.now.at) + max(lost.longest, lost.seconds/cores)
	m.recoverAt(m.stage.resumeAt, func() {})
}

// recoverAt makes a change at a later time, and then starts what it lets start.
func (m *model) recoverAt(at float64, change func()) {
	m.agenda.add(at, func() {
		m.now.waitUntil(Recovery, at)
		change()
		m.fillCores()
	})
}
