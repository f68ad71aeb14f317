package sim

import "slices"

// stageState is the scheduler's view of the stage in progress.
type stageState struct {
	*Stage
	index    int
	expiring []int // caches that no later stage needs
	tasks    []taskState
	anywhere []int // waiting tasks that may run on any node
	waiting  int   // tasks in that queue or pinned to a node
	finished int
	resumeAt float64 // no task starts before this time

	durations []float64  // of finished tasks, until lateAfter is known
	lateAfter float64    // 0 until speculation begins
	late      []*attempt // waiting for a second copy
}

type taskState struct {
	running  []*attempt
	attempts int
	arrived  clock // when the driver has the result
}

// enqueue makes a task wait for a core: on the node that caches its input, if any.
func (m *model) enqueue(part int) {
	queue := &m.stage.anywhere
	if input := m.cachedInput(part); input != nil && m.holds(input) {
		queue = &m.nodes[input.node].pinned
	}
	*queue = append(*queue, part)
	m.stage.waiting++
}

// fillCores deals waiting tasks to the nodes in turn.
func (m *model) fillCores() {
	for started := true; started; {
		started = false
		for n := range m.nodes {
			if m.stage.waiting+len(m.stage.late) == 0 {
				return
			}
			started = m.startOn(n) || started
		}
	}
}

// startOn starts one task on node n, if it has a free core and there is work.
func (m *model) startOn(n int) bool {
	node, stage := &m.nodes[n], &m.stage
	if node.down || node.busy == m.Cores || m.now.at < stage.resumeAt {
		return false
	}
	for _, queue := range []*[]int{&node.pinned, &stage.anywhere} {
		if len(*queue) > 0 {
			part := (*queue)[0]
			*queue = (*queue)[1:]
			stage.waiting--
			m.launch(part, n)
			return true
		}
	}
	return m.speculateOn(n)
}

func (m *model) launch(part, n int) {
	node, state := &m.nodes[n], &m.stage.tasks[part]
	a := &attempt{
		Task: &m.stage.Tasks[part], part: part, node: n, core: node.busy,
		number: state.attempts, speculative: len(state.running) > 0, start: m.now.at, clock: m.now,
	}
	if last := len(node.freeCores) - 1; last >= 0 {
		a.core, node.freeCores = node.freeCores[last], node.freeCores[:last]
	}
	node.busy++
	state.attempts++
	state.running = append(state.running, a)
	a.resume = func() { m.advance(a) }
	m.agenda.add(a.at, a.resume)
	m.watch(a)
}

// finish sends off an attempt's result, and passes its core on.
func (m *model) finish(a *attempt) {
	stage, state := &m.stage, &m.stage.tasks[a.part]
	state.arrived = a.clock
	if stage.ToShuffle {
		m.filing.add(a.node, a.Out, a.at-a.start)
	} else {
		state.arrived.waitUntil(Network, m.driverIn.use(a.at, m.onLink(a.Out)))
	}
	state.arrived.spend(Network, m.Latency.Seconds())
	stage.finished++

	m.release(a, false)
	for len(state.running) > 0 {
		loser := state.running[0]
		m.release(loser, true)
		m.startOn(loser.node)
	}
	state.running = nil
	m.noteDuration(a.at - a.start)
	m.startOn(a.node)
}

// release ends an attempt now, and frees its core.
func (m *model) release(a *attempt, killed bool) {
	node, state := &m.nodes[a.node], &m.stage.tasks[a.part]
	a.over = true
	node.busy--
	node.freeCores = append(node.freeCores, a.core)
	state.running = slices.DeleteFunc(state.running, func(other *attempt) bool { return other == a })
	if killed {
		m.evict(a.kept)
	} else {
		m.publish(a)
	}
	m.coreSeconds += m.now.at - a.start
	if m.spans != nil {
		m.spans = append(m.spans, Span{
			Stage: m.stage.index, Task: a.part, Node: a.node, Core: a.core,
			Start: toDuration(a.start), End: toDuration(m.now.at), Speculative: a.speculative, Killed: killed,
		})
	}
}
