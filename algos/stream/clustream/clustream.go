// Package clustream is CluStream (Aggarwal et al., 2003): a fixed number of
// micro-clusters, snapshots of them in a pyramid, and k-means on the difference of
// two snapshots. As published, the lists of merged ids grow with the stream.
//
// It departs from the paper in holding means and scatters in place of sums. As a
// [topology.Method], each local stage sends the k-means micro-clusters of its rows,
// and the global stage takes each in as it would a row.
package clustream

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/stream/micro"
	"github.com/quarry/quarry/algos/stream/pyramid"
)

// Config holds the options of [New]. The zero value works.
type Config struct {
	// K is the number of clusters in an answer; 0 means 10.
	K int
	// MicroClusters is the paper's q; 0 means 100. LocalMicroClusters is the number
	// that a local stage sends; 0 means as many.
	MicroClusters, LocalMicroClusters int
	// Boundary is how many RMS radii away a row still joins; 0 means 2.
	Boundary float64
	// Recent is the paper's m, the rows that a relevance stamp speaks for; 0 means 10.
	Recent int
	// Lifetime is the age in ticks at which a stamp is stale; 0 means 4.
	Lifetime float64
	// Alpha and Level shape the [pyramid.Frame].
	Alpha, Level int
	Seed         uint64
}

// MicroCluster sums up some rows and their times.
type MicroCluster struct {
	micro.Cluster
	Times micro.Cluster
	// IDs names the micro-clusters that merged into it. It is only ever appended to.
	IDs []int
}

func (m *MicroCluster) merge(other MicroCluster) {
	m.Merge(other.Cluster)
	m.Times.Merge(other.Times)
}

// Stamp estimates the mean time of the last recent rows, taking times to be normal.
func (m MicroCluster) Stamp(recent int) float64 {
	if m.Weight < float64(2*recent) {
		return m.Times.Center[0]
	}
	return m.Times.Center[0] + m.Times.Radius()*distuv.UnitNormal.Quantile(1-float64(recent)/(2*m.Weight))
}

// Clusterer clusters one stream.
type Clusterer struct {
	cfg    Config
	cols   int
	now    int64
	nextID int
	micros []MicroCluster
	frame  pyramid.Frame[[]MicroCluster]

	centers kernel.Tiles
	squared []float64
	// nearest holds each micro-cluster's nearest other, where it is still known.
	nearest []neighbor
}

type neighbor struct {
	index   int
	squared float64
	known   bool
}

// New makes the first micro-clusters by k-means on some rows, which count as tick 0.
func New(ctx context.Context, first mat.Matrix, cfg Config) (*Clusterer, error) {
	cfg.K, cfg.MicroClusters, cfg.Recent = cmp.Or(cfg.K, 10), cmp.Or(cfg.MicroClusters, 100), cmp.Or(cfg.Recent, 10)
	cfg.Boundary, cfg.Lifetime = cmp.Or(cfg.Boundary, 2), cmp.Or(cfg.Lifetime, 4)
	cfg.LocalMicroClusters = cmp.Or(cfg.LocalMicroClusters, cfg.MicroClusters)
	if min(cfg.K, cfg.MicroClusters-1, cfg.LocalMicroClusters, cfg.Recent) < 1 || !(cfg.Boundary > 0 && cfg.Lifetime > 0) {
		return nil, fmt.Errorf("the options %+v must be positive, with 2 or more micro-clusters", cfg)
	}
	data := rows.Of(first)
	parts, err := summarize(ctx, data, cfg.MicroClusters, cfg.Seed)
	if err != nil {
		return nil, err
	}
	c := &Clusterer{
		cfg: cfg, cols: data.Cols, frame: pyramid.Frame[[]MicroCluster]{Alpha: cfg.Alpha, Level: cfg.Level},
		centers: kernel.NewTiles(rows.Block{Cols: data.Cols, Data: make([]float64, cfg.MicroClusters*data.Cols)}),
		squared: make([]float64, cfg.MicroClusters+kernel.TileRows), nearest: make([]neighbor, cfg.MicroClusters),
	}
	for _, part := range parts {
		c.start(c.stamped(part))
	}
	c.snapshot()
	return c, nil
}

// Add takes in the rows of a tick one at a time, and then takes a snapshot.
func (c *Clusterer) Add(tick int64, x mat.Matrix) error {
	data := rows.Of(x)
	if err := data.Check(); err != nil {
		return err
	}
	parts := make([]micro.Cluster, data.Len())
	for i := range parts {
		parts[i].Add(data.Row(i), 1)
	}
	return c.take(tick, parts)
}

func (c *Clusterer) take(tick int64, parts []micro.Cluster) error {
	if tick < c.now {
		return fmt.Errorf("tick %d follows tick %d", tick, c.now)
	}
	c.now = tick
	for _, part := range parts {
		if len(part.Center) != c.cols {
			return fmt.Errorf("the rows have %d columns, and the stream %d", len(part.Center), c.cols)
		}
		arrival, found := c.stamped(part), c.search(part.Center, -1)
		if math.Sqrt(found.squared) <= c.boundary(found.index) {
			c.micros[found.index].merge(arrival)
			c.moved(found.index)
		} else {
			c.start(arrival)
		}
	}
	c.snapshot()
	return nil
}

func (c *Clusterer) stamped(part micro.Cluster) MicroCluster {
	m := MicroCluster{Cluster: part}
	m.Times.Add([]float64{float64(c.now)}, part.Weight)
	return m
}

// search returns the micro-cluster nearest to a point, and leaves all distances in squared.
func (c *Clusterer) search(point []float64, except int) neighbor {
	for first := 0; first < len(c.micros); first += kernel.TileRows {
		c.centers.SquaredDistances(c.squared[first:], first, point)
	}
	best := neighbor{-1, math.Inf(1), true}
	for i, squared := range c.squared[:len(c.micros)] {
		if squared < best.squared && i != except {
			best.index, best.squared = i, squared
		}
	}
	return best
}

func (c *Clusterer) nearestTo(i int) neighbor {
	if !c.nearest[i].known {
		c.nearest[i] = c.search(c.micros[i].Center, i)
	}
	return c.nearest[i]
}

// moved notes a new centre, and forgets the neighbours that it may have changed.
func (c *Clusterer) moved(i int) {
	c.centers.Set(i, c.micros[i].Center)
	c.nearest[i] = c.search(c.micros[i].Center, i)
	for j, squared := range c.squared[:len(c.micros)] {
		if n := &c.nearest[j]; j != i && (n.index == i || squared <= n.squared) {
			n.known = false
		}
	}
}

// boundary is the distance to the nearest other micro-cluster if there is no radius yet.
func (c *Clusterer) boundary(i int) float64 {
	if radius := c.micros[i].Radius(); radius > 0 || len(c.micros) == 1 {
		return c.cfg.Boundary * radius
	}
	return math.Sqrt(c.nearestTo(i).squared)
}

func (c *Clusterer) start(m MicroCluster) {
	m.IDs, c.nextID = []int{c.nextID}, c.nextID+1
	i := len(c.micros)
	if i < c.cfg.MicroClusters {
		c.micros = append(c.micros, m)
	} else {
		i = c.vacate()
		c.micros[i] = m
	}
	c.moved(i)
}

// vacate frees a place: the stalest micro-cluster's, or one of the closest pair's.
func (c *Clusterer) vacate() int {
	stalest, threshold := -1, float64(c.now)-c.cfg.Lifetime
	for i, m := range c.micros {
		if m.Times.Center[0] < threshold { // a stamp is never before the mean
			if stamp := m.Stamp(c.cfg.Recent); stamp < threshold {
				stalest, threshold = i, stamp
			}
		}
	}
	if stalest >= 0 {
		return stalest
	}
	kept := 0
	for i := range c.micros {
		if c.nearestTo(i).squared < c.nearestTo(kept).squared {
			kept = i
		}
	}
	gone := c.nearestTo(kept).index
	if len(c.micros[gone].IDs) > len(c.micros[kept].IDs) {
		kept, gone = gone, kept
	}
	c.micros[kept].merge(c.micros[gone])
	c.micros[kept].IDs = append(c.micros[kept].IDs, c.micros[gone].IDs...)
	c.moved(kept)
	return gone
}

// MicroClusters returns a copy of the present micro-clusters.
func (c *Clusterer) MicroClusters() []MicroCluster {
	copied := make([]MicroCluster, len(c.micros))
	for i, m := range c.micros {
		copied[i] = MicroCluster{m.Clone(), m.Times.Clone(), slices.Clip(m.IDs)}
	}
	return copied
}

// snapshot stores the present under the tick after it, since a frame counts from 1.
func (c *Clusterer) snapshot() { c.frame.Add(c.now+1, c.MicroClusters(), nil) }
