package scale

import (
	"math"
	"slices"

	"github.com/quarry/quarry/harness/sim"
)

// probes is a job's work on a quarter of some rows, on half, and on all of them.
type probes [3]work

// kind is the stages that grow alike: those of one name whose input and broadcast do.
type kind struct {
	name             string
	input, broadcast float64 // exponents
	opens            bool    // the driver's first work is unlike its later work
}

// grown returns the work on factor times all the rows. The stages stay the same,
// and so does the number of iterations.
func (p probes) grown(factor float64) work {
	quarter, half, w := p[2].counterparts(p[0]), p[2].counterparts(p[1]), slices.Clone(p[2])
	w.markSampled()
	quarter[0].total[driver], half[0].total[driver] = p[0][0].total[driver], p[1][0].total[driver]
	kinds := make([]kind, len(w))
	seconds := map[kind]*[amounts]curve{}
	for i := range w {
		s := &w[i]
		k := kind{s.name, sizeExponent(half[i].input(), s.input()), sizeExponent(half[i].total[broadcast], s.total[broadcast]), i == 0}
		if kinds[i] = k; seconds[k] == nil {
			seconds[k] = new([amounts]curve)
		}
		for size, probe := range []*stage{&quarter[i], &half[i], s} {
			seconds[k][driver][size] += probe.total[driver]
			seconds[k][compute][size] += probe.total[compute]
		}
	}

	for i, k := range kinds {
		s, t := &w[i], seconds[k]
		if onSample := i > 0 && (w[i-1].is(drawing) || w[i-1].is(sampled) && s.is(sampled)); !onSample {
			serial := t[driver].serial(factor)
			s.total[driver] *= serial
			s.total[opening] *= serial
		}
		if s.is(sampled) {
			continue
		}
		// A task that sees only its own partition cannot outgrow it. One that sees a
		// growing broadcast or a shuffle's groups can.
		sees, growth := k.broadcast > 0 || s.total[fetched] > 0, math.Pow(factor, k.input)
		if sees {
			growth = t[compute].free(factor)
		} else if k.input == 1 {
			growth = t[compute].partitioned(factor)
		}
		if s.is(saturating) {
			growth = min(growth, factor)
		}
		if s.exponent = math.Round(100*math.Log(growth)/math.Log(factor)) / 100; growth > 1 {
			s.exponent = max(s.exponent, 1) // A fixed part counts for nothing in the end.
		}
		tasks, results := math.Pow(factor, k.input), math.Pow(factor, sizeExponent(half[i].total[out], s.total[out]))
		if sees {
			tasks = max(tasks, min(growth, factor))
		}
		if s.is(summary) {
			results = tasks
		}
		s.total[compute] *= growth
		for _, a := range ofResults {
			s.total[a] *= results
		}
		for _, a := range []amount{broadcast, carried, fetched, fetchedRecords, read, reused, written, storeRequests, storeKeys, storeBytes} {
			s.total[a] *= math.Pow(factor, sizeExponent(half[i].total[a], s.total[a]))
		}
		s.fills = slices.Clone(s.fills)
		for j := range s.fills {
			s.fills[j].bytes *= math.Pow(factor, k.input)
		}
		if n := len(s.traced); s.is(whole) {
			s.traced = slices.Repeat([]sim.Task{s.share(n, n)}, n) // as many as before, and larger
		} else {
			s.tasks *= tasks
		}
	}
	return w
}

// markSampled finds the stages that lead up to a sampled one or finish it, and have
// no more input than the sample that it broadcasts. A sample that has not yet
// reached its bound would otherwise seem to grow without end.
func (w work) markSampled() {
	sample, last := 0.0, -1
	for i, s := range w {
		if s.is(sampled) {
			sample, last = max(sample, s.total[broadcast]), i
		}
	}
	for i := 0; last >= 0 && i <= last+1; i++ {
		if s := &w[i]; s.tasks > 0 && s.total[read]+s.total[fetched] == 0 && s.input() <= 1.25*sample {
			s.traits |= sampled
		}
	}
}

// counterparts returns, for each stage of w, the one that does the same in other,
// or an empty stage. Loops differ in length, so among the stages of one name the
// first half is matched from the start and the second from the end.
func (w work) counterparts(other work) work {
	mine, theirs := w.byName(), other.byName()
	matched := make(work, len(w))
	for name, places := range mine {
		candidates := theirs[name]
		for j, i := range places {
			if 2*j >= len(places) {
				j += len(candidates) - len(places)
			}
			if len(candidates) > 0 {
				matched[i] = other[candidates[min(max(j, 0), len(candidates)-1)]]
			}
		}
	}
	return matched
}

func (w work) byName() map[string][]int {
	places := map[string][]int{}
	for i, s := range w {
		places[s.name] = append(places[s.name], i)
	}
	return places
}

// sizeExponent returns how bytes grow with the rows. What grows more slowly than
// they do, such as a partition's distinct hosts, counts as linear: past one
// partition it is. So does what only the larger run has.
func sizeExponent(half, all float64) float64 {
	switch exponent := math.Log2(all / half); {
	case all == 0 || exponent < fixedBelow:
		return 0
	case half == 0 || exponent < 1.3:
		return 1
	default:
		return min(exponent, 2)
	}
}
