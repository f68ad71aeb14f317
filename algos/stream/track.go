package stream

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/stream/micro"
)

// Cluster is a cluster's id and a summary of its rows.
type Cluster struct {
	ID int
	micro.Cluster
}

// Change is what can happen to a cluster.
type Change string

// The changes. In a merge the heavier cluster keeps its id, and in a split the
// heavier part. An id is never used again.
const (
	Born   Change = "born"
	Split  Change = "split"  // it came out of Other
	Merged Change = "merged" // it went into Other
	Died   Change = "died"
)

// Event is a change to a cluster, which is given as it was last seen.
type Event struct {
	Change Change
	Cluster
	// Other is an id, or [Noise] for a birth or a death.
	Other int
}

// tracker carries ids from one horizon to the next, by where the earlier clusters'
// witnesses fall among the later clusters.
type tracker struct {
	Live       []Cluster // by id
	Witnesses  rows.Block
	WitnessIDs []int
	NextID     int
}

// flow is the weight that passed from a cluster with an id to one with a label.
type flow struct {
	id, label int
	weight    float64
}

// flows returns them all, the heaviest first, and each label's heaviest source.
func (t *tracker) flows(s *survey) (flows []flow, parents []int) {
	byPair := make(map[[2]int]flow)
	for i, label := range s.Arrivals {
		if pair := [2]int{t.WitnessIDs[i], label}; label != Noise {
			byPair[pair] = flow{pair[0], label, byPair[pair].weight + t.Witnesses.Weights[i]}
		}
	}
	flows = slices.SortedFunc(maps.Values(byPair), func(a, b flow) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), a.id-b.id, a.label-b.label)
	})
	parents = slices.Repeat([]int{Noise}, len(s.Whole))
	for _, f := range slices.Backward(flows) {
		parents[f.label] = f.id
	}
	return flows, parents
}

// follow gives each label an id. A new cluster lighter than least gets [Noise].
func (t *tracker) follow(ctx context.Context, h horizon, s *survey, least float64) (ids []int, events []Event, err error) {
	if t.Witnesses.Len() > 0 && s.Clustering != nil {
		if s.Arrivals, err = s.place(ctx, h, t.Witnesses); err != nil {
			return nil, nil, err
		}
	}
	_, parents := t.flows(s)
	if err := s.mend(ctx, h, parents); err != nil {
		return nil, nil, err
	}
	flows, parents := t.flows(s)
	ids, heirs := slices.Repeat([]int{Noise}, len(s.Whole)), make(map[int]int)
	for _, f := range flows {
		if _, placed := heirs[f.id]; !placed {
			if heirs[f.id] = f.label; ids[f.label] == Noise {
				ids[f.label] = f.id
			}
		}
	}
	for _, old := range t.Live {
		if heir, placed := heirs[old.ID]; !placed {
			events = append(events, Event{Died, old, Noise})
		} else if ids[heir] != old.ID {
			events = append(events, Event{Merged, old, ids[heir]})
		}
	}
	t.Live = nil
	for label, whole := range s.Whole {
		if ids[label] == Noise && whole.Weight >= least {
			event := Event{Born, Cluster{t.NextID, whole}, parents[label]}
			if event.Other != Noise {
				event.Change = Split
			}
			ids[label], events = t.NextID, append(events, event)
			t.NextID++
		}
		if ids[label] != Noise {
			t.Live = append(t.Live, Cluster{ids[label], whole})
		}
	}
	slices.SortFunc(t.Live, byID)
	t.Witnesses, t.WitnessIDs = keepNamed(s.Witnesses, s.WitnessLabels, ids, nil)
	return ids, events, nil
}

// endAll reports the death of every cluster.
func (t *tracker) endAll() (events []Event) {
	for _, old := range t.Live {
		events = append(events, Event{Died, old, Noise})
	}
	*t = tracker{NextID: t.NextID}
	return events
}

// keepNamed returns the rows whose label has an id, and those ids. If wanted is
// set, it chooses among the rows. The result may be b itself.
func keepNamed(b rows.Block, labels, ids []int, wanted []bool) (rows.Block, []int) {
	which, named := make([]int, 0, len(labels)), make([]int, 0, len(labels))
	for i, label := range labels {
		if (wanted == nil || wanted[i]) && ids[label] != Noise {
			which, named = append(which, i), append(named, ids[label])
		}
	}
	if len(which) == b.Len() && len(which) > 0 {
		return b, named
	}
	return b.Pick(which), named
}

func byID(a, b Cluster) int { return a.ID - b.ID }
