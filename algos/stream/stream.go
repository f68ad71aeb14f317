// Package stream clusters an endless stream by density, in bounded memory.
//
// Rows arrive in windows. When one closes, its rows get their final labels from
// DBSCAN over the horizon: the window and the stretch before it. That is exact
// while the horizon is small; a large one is kept as weighted summaries of a fixed
// size. Clusters keep their ids from window to window, and each birth, merge, split
// and death is an [Event]. The result depends on neither the workers nor on how
// the rows are divided among calls.
//
// The published methods are in the packages clustream and dbsstream. The second
// also runs here, with ids, events and checkpoints: see [Parameters.Paper].
package stream

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/dbscan"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/stream/dbsstream"
	"github.com/quarry/quarry/algos/stream/pyramid"
)

// Noise is the label of a row in no cluster.
const Noise = dbscan.Noise

// Clusterer clusters one stream. After an error other than a refusal of its
// input, it must not be used again.
type Clusterer struct {
	engine engine.Engine
	state  state
}

// state is all that a checkpoint holds, so its field names are a file format.
type state struct {
	Parameters  Parameters
	Cutter      cutter
	Points      float64 // in closed windows
	Origin, Now int64   // the start of the first and the end of the last of them
	Panes       []pane
	Eps         float64
	MinPoints   int
	Tuning      tuning
	Tracker     tracker
	Cores       rows.Block
	CoreIDs     []int
	Eras        pyramid.Frame[era]
	Paper       *dbsstream.Clusterer
	PaperEnd    int64 // of its last window
}

// New returns a clusterer that has seen no rows.
func New(cfg Config) (*Clusterer, error) {
	p, err := cfg.Resolved()
	if err != nil {
		return nil, err
	}
	return &Clusterer{cfg.Runner(), state{Parameters: p, Eps: p.Eps}}, nil
}

// Window is what is known when a window closes.
type Window struct {
	// Labels holds the id of each of its rows, or [Noise].
	Labels []int
	Noise  int64 // counts its rows in no cluster
	Events []Event
	// Points counts the stream's rows so far. Time is the end of a timed window.
	Points int64
	Time   time.Time
	// Eps and MinPoints were used. Suggested says that Eps is new.
	Eps       float64
	MinPoints int
	Suggested bool
}

// Add takes the next rows, and returns the windows that they close, which are
// clustered in parallel. If the windows are durations, times has each row's time.
//
// Timed windows start at multiples of their length, and close when a later row
// comes. A late row counts as part of the open window. So does a lone row from
// more than a horizon ahead: the clock leaps only when the next row agrees. After
// 100 successive rows from before the horizon, the clock is set back to them.
func (c *Clusterer) Add(ctx context.Context, x mat.Matrix, times []time.Time) ([]Window, error) {
	data, p, cut := rows.Of(x), c.state.Parameters, &c.state.Cutter
	if p.Timed() && len(times) != data.Len() {
		return nil, fmt.Errorf("there are %d times for %d rows", len(times), data.Len())
	}
	if err := c.admit(data); err != nil {
		return nil, err
	}
	if !p.Timed() {
		return c.close(ctx, cut.addRows(p, data))
	}
	var closed []window
	for i, at := range times {
		closed = cut.addTimed(p, data.Row(i), at, closed)
	}
	return c.close(ctx, closed)
}

func (c *Clusterer) admit(data rows.Block) error {
	pending := &c.state.Cutter.Pending
	if err := data.Check(); err != nil {
		return err
	}
	if pending.Cols != 0 && pending.Cols != data.Cols {
		return fmt.Errorf("the rows have %d columns, and the stream %d", data.Cols, pending.Cols)
	}
	pending.Cols = data.Cols
	return nil
}

// Flush closes the open window early, if it has rows.
func (c *Clusterer) Flush(ctx context.Context) ([]Window, error) {
	return c.close(ctx, c.state.Cutter.flush(c.state.Parameters))
}

func (c *Clusterer) close(ctx context.Context, windows []window) (closed []Window, err error) {
	const atOnce = 64 // each holds on to its own panes
	for batch := range slices.Chunk(windows, atOnce) {
		horizons, reports := make([]horizon, len(batch)), make([]Window, len(batch))
		for i, w := range batch {
			if horizons[i], reports[i].Suggested, err = c.plan(ctx, w); err != nil {
				return nil, err
			}
			reports[i].Eps, reports[i].MinPoints, reports[i].Time = c.state.Eps, c.state.MinPoints, w.closed
		}
		err = engine.Each(ctx, c.engine, engine.Map(engine.From(horizons), surveyTask, struct{}{}), func(i int, s survey) error {
			defer s.release()
			ids, err := c.state.label(ctx, batch[i], horizons[i], &s, &reports[i])
			if err == nil && len(closed)+i == len(windows)-1 {
				c.state.Cores, c.state.CoreIDs = keepNamed(concat(horizons[i].Blocks...), s.Labels, ids, s.IsCore)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		closed = append(closed, reports...)
	}
	return closed, nil
}

// label names a survey's clusters, and completes the window's report.
func (s *state) label(ctx context.Context, w window, over horizon, found *survey, report *Window) ([]int, error) {
	if s.Now <= w.start-s.Parameters.Horizon.ticks() { // a whole horizon passed with no rows
		report.Events = s.Tracker.endAll()
	}
	var least float64
	if s.Parameters.MinPoints == 0 && !s.Parameters.Paper {
		least = float64(min(2*report.MinPoints, len(found.Labels)/50))
	}
	ids, events, err := s.Tracker.follow(ctx, over, found, least)
	if err != nil {
		return nil, err
	}
	h := History{Points: w.points, Noise: max(0, w.points-weightOf(w.rows))} // a local stage may drop noise
	if !s.Parameters.Paper {
		report.Labels = slices.Clone(found.Labels[len(found.Labels)-w.rows.Len():])
	} else if report.Labels, err = found.predict(ctx, w.rows); err != nil {
		return nil, err
	}
	relabel(report.Labels, ids)
	for i, id := range report.Labels {
		if id == Noise {
			h.Noise += w.rows.Weight(i)
		}
	}
	for label, fresh := range found.Fresh {
		if ids[label] != Noise && fresh.Weight > 0 {
			h.Clusters = append(h.Clusters, Cluster{ids[label], fresh})
		}
	}
	s.record(w, h)
	s.Points, s.Now = s.Points+h.Points, w.end
	report.Points, report.Noise, report.Events = int64(s.Points+0.5), int64(h.Noise+0.5), append(report.Events, events...)
	return ids, nil
}

// Status is how things stood when the last window closed.
type Status struct {
	// Parameters is resolved. Eps and MinPoints are the values in use.
	Parameters Parameters
	Eps        float64
	MinPoints  int
	// Points counts the rows of closed windows, and Late the rows out of order.
	Points, Late int64
	// Clusters lists the live clusters by id, with their rows in the horizon. It must not be changed.
	Clusters []Cluster
}

// Status returns the live clusters and the counts.
func (c *Clusterer) Status() Status {
	s := &c.state
	return Status{s.Parameters, s.Eps, s.MinPoints, int64(s.Points + 0.5), s.Cutter.Late, s.Tracker.Live}
}

// Model returns a model that labels rows with the ids of the live clusters.
func (c *Clusterer) Model() dbscan.Model {
	return dbscan.Model{Eps: c.state.Eps, Cores: c.state.Cores.Matrix(), CoreLabels: c.state.CoreIDs}
}

// Result is a whole stream's clustering. Its model is that of the last horizon.
type Result struct {
	dbscan.Model
	Labels []int
	Events []Event
	// Clusters lists those alive at the end.
	Clusters []Cluster
}

// Fit clusters the rows of x as a stream, in windows of rows.
func Fit(ctx context.Context, x mat.Matrix, cfg Config) (*Result, error) {
	c, err := New(cfg)
	if err != nil {
		return nil, err
	}
	windows, err := c.Add(ctx, x, nil)
	if err != nil {
		return nil, err
	}
	last, err := c.Flush(ctx)
	if err != nil {
		return nil, err
	}
	r := &Result{Model: c.Model(), Clusters: c.Status().Clusters, Labels: make([]int, 0, c.Status().Points)}
	for _, w := range append(windows, last...) {
		r.Labels, r.Events = append(r.Labels, w.Labels...), append(r.Events, w.Events...)
	}
	return r, nil
}
