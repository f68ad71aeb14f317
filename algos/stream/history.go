package stream

import (
	"cmp"
	"slices"
)

// History is how the rows of a stretch of the stream were labelled.
type History struct {
	// Points counts the rows, and Noise those in no cluster.
	Points, Noise float64
	// Clusters lists, by id, up to 256 clusters that had the most of them.
	Clusters []Cluster
}

const mostRemembered = 256

// add takes in other, and shares no memory with it.
func (h *History) add(other History) {
	h.Points, h.Noise = h.Points+other.Points, h.Noise+other.Noise
	known := len(h.Clusters)
	for _, c := range other.Clusters {
		if at, found := slices.BinarySearchFunc(h.Clusters[:known], c, byID); found {
			h.Clusters[at].Merge(c.Cluster)
		} else {
			h.Clusters = append(h.Clusters, Cluster{c.ID, c.Clone()})
		}
	}
	if len(h.Clusters) > mostRemembered {
		slices.SortStableFunc(h.Clusters, func(a, b Cluster) int { return cmp.Compare(b.Weight, a.Weight) })
		h.Clusters = slices.Clone(h.Clusters[:mostRemembered])
	}
	slices.SortFunc(h.Clusters, byID)
}

// era is a snapshot in the pyramid: what happened since the one before it.
type era struct {
	History History
	End     int64
}

func (s *state) record(w window, h History) {
	if len(s.Eras.Snapshots) == 0 {
		s.Origin = w.start
	}
	next, width := era{End: w.end}, s.Parameters.Window.ticks()
	next.History.add(h)
	s.Eras.Add((w.end-s.Origin+width-1)/width, next, func(dropped era, next *era) { next.History.add(dropped.History) })
}

// Query sums up the closed windows of the last stretch of the stream, however long.
// It goes back to the nearest snapshot that covers the stretch, which is at most an
// eighth and a window farther.
func (c *Clusterer) Query(last Span) (h History, err error) {
	if err := last.check("query", c.state.Parameters.Timed()); err != nil {
		return h, err
	}
	for _, snapshot := range c.state.Eras.Snapshots {
		if snapshot.Value.End > c.state.Now-last.ticks() {
			h.add(snapshot.Value.History)
		}
	}
	return h, nil
}
