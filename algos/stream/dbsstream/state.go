package dbsstream

import (
	"errors"

	"github.com/fxamacker/cbor/v2"

	"github.com/quarry/quarry/algos/stream/internal/stored"
)

// storedState is a [Clusterer] in a checkpoint, so its field names are a file format.
type storedState struct {
	Config   Config
	Cols     int
	Now      int64
	Clusters []storedCluster
}

type storedCluster struct {
	Pieces       []piece
	Ticks        []int64
	Weight, Time float64
}

// MarshalBinary returns the global state. Whoever stores it adds a version and a checksum.
func (c *Clusterer) MarshalBinary() ([]byte, error) {
	s := storedState{Config: c.cfg, Cols: c.cols, Now: c.now}
	for _, live := range c.clusters {
		ticks := make([]int64, len(live.pieces))
		for i, p := range live.pieces {
			ticks[i] = p.tick
		}
		s.Clusters = append(s.Clusters, storedCluster{live.pieces, ticks, live.weight, live.time})
	}
	return cbor.Marshal(s)
}

// UnmarshalBinary restores the global state.
func (c *Clusterer) UnmarshalBinary(data []byte) error {
	var s storedState
	if err := stored.Decode(data, &s); err != nil {
		return err
	}
	*c = Clusterer{cfg: s.Config, cols: s.Cols, now: s.Now}
	for _, live := range s.Clusters {
		for i := range live.Pieces {
			if i >= len(live.Ticks) || s.Cols < 1 || len(live.Pieces[i].Cores) < s.Cols {
				return errors.New("a local cluster has no tick or no core")
			}
			live.Pieces[i].place(live.Ticks[i], s.Cols)
		}
		c.clusters = append(c.clusters, &cluster{live.Pieces, live.Weight, live.Time})
	}
	return nil
}
