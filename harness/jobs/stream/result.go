package stream

import (
	"fmt"
	"math"
	"strings"
	"time"

	algorithm "github.com/quarry/quarry/algos/dbscan"
	"github.com/quarry/quarry/algos/stream"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/jobs/dbscan"
)

// Event is a change to a cluster, seen when the stream had some number of points.
type Event struct {
	Points int64         `json:"points"`
	Time   time.Time     `json:"time,omitzero"`
	Change stream.Change `json:"change"`
	dbscan.Cluster
	// Other is the cluster that it split from or merged into, or -1.
	Other int `json:"other"`
}

func (r *run) describe(w stream.Window, e stream.Event) (Event, error) {
	cluster, err := r.Space.Describe(e.ID, e.Cluster.Cluster)
	return Event{w.Points, w.Time, e.Change, cluster, e.Other}, err
}

func (e Event) String() string {
	const mostValues = 4
	when, what, where := "row "+output.Count(e.Points), string(e.Change), ""
	if !e.Time.IsZero() {
		when = e.Time.Format(time.RFC3339Nano) + ", " + when
	}
	switch e.Change {
	case stream.Split:
		what += fmt.Sprint(" from ", e.Other)
	case stream.Merged:
		what += fmt.Sprint(" into ", e.Other)
	}
	for _, v := range e.Center[:min(len(e.Center), mostValues)] {
		where += " " + output.Number(v)
	}
	if len(e.Center) > mostValues {
		where += " …"
	}
	return fmt.Sprintf("%s: cluster %d %s (%s around%s)", when, e.ID, what, output.Plural(int(e.Rows), "row"), where)
}

// Answer is how the rows of the last stretch of the stream were labelled.
type Answer struct {
	Horizon string `json:"horizon"`
	// Points is the rows that the nearest snapshot covers, which may be a few more.
	Points   int64            `json:"points"`
	Noise    int64            `json:"noise"`
	Clusters int              `json:"clusters"`
	Details  []dbscan.Cluster `json:"details"`
}

func (a *Answer) describe(space dbscan.Space) string {
	return fmt.Sprintf("The last %s: %s, %s of them noise, in %s\n", a.Horizon, output.Plural(int(a.Points), "row"), output.Count(a.Noise), output.Plural(a.Clusters, "cluster")) +
		space.Table(a.Details)
}

// TopicResult is how far a topic has been read.
type TopicResult struct {
	Name string `json:"name"`
	// Offsets holds each partition's next. Expired counts those that were deleted unread.
	Offsets []int64 `json:"offsets"`
	Expired int64   `json:"expired"`
}

// Result is a stream's state at its end. Its JSON is that of "quarry stream --json".
type Result struct {
	// Points counts the good rows, Noise those in no cluster, Late those out of
	// order in time, and Skipped the bad rows.
	Points  int64    `json:"points"`
	Noise   int64    `json:"noise"`
	Late    int64    `json:"late"`
	Skipped int64    `json:"skipped"`
	Columns []string `json:"columns"`
	// Clusters counts those alive, and Details gives their rows in the horizon.
	Clusters  int              `json:"clusters"`
	Details   []dbscan.Cluster `json:"details"`
	Method    string           `json:"method"`
	Eps       float64          `json:"eps"`
	Suggested bool             `json:"eps_suggested"`
	MinPoints int              `json:"min_points"`
	Window    string           `json:"window"`
	Horizon   string           `json:"horizon"`
	// Changes counts all events, and Events holds the last 100.
	Changes map[stream.Change]int64 `json:"changes"`
	Events  []Event                 `json:"events"`
	Queries []Answer                `json:"queries,omitempty"`
	Topic   *TopicResult            `json:"topic,omitempty"`

	// Unfinished says that a file, or a topic that was to be drained, was not read to its end.
	Unfinished bool         `json:"unfinished,omitempty"`
	Report     table.Report `json:"-"`

	space dbscan.Space
	model algorithm.Model
}

func (r *run) result(report table.Report, unfinished bool) (*Result, error) {
	s := r.clusterer.Status()
	live, err := r.describeAll(s.Clusters)
	if err != nil {
		return nil, err
	}
	result := &Result{
		Points: s.Points, Noise: r.Noise, Late: s.Late, Skipped: r.Bad, Columns: r.Space.Schema.Columns, Clusters: len(live), Details: live,
		Method: methodName(r.Paper), Eps: s.Eps, Suggested: r.Eps == 0, MinPoints: s.MinPoints, Window: r.Window.String(), Horizon: r.Horizon.String(),
		Changes: r.Changes, Events: append([]Event{}, r.Recent...), Unfinished: unfinished, Report: report, space: r.Space, model: r.clusterer.Model(),
	}
	result.Report.Notes = append(result.Report.Notes, r.Space.Imbalance(result.model.Cores, s.Eps)...)
	for _, span := range r.Queries {
		answer, err := r.answer(span)
		if err != nil {
			return nil, err
		}
		result.Queries = append(result.Queries, *answer)
	}
	if r.Reached != nil {
		result.Topic = &TopicResult{r.Reached.Name, offsetsOf(r.Reached.Positions), r.Reached.Expired}
	}
	return result, nil
}

func (r *run) answer(span stream.Span) (*Answer, error) {
	h, err := r.clusterer.Query(span)
	if err != nil {
		return nil, err
	}
	details, err := r.describeAll(h.Clusters)
	return &Answer{span.String(), int64(math.Round(h.Points)), int64(math.Round(h.Noise)), len(details), details}, err
}

func (r *run) describeAll(clusters []stream.Cluster) (all []dbscan.Cluster, err error) {
	all = make([]dbscan.Cluster, len(clusters))
	for i := 0; i < len(all) && err == nil; i++ {
		all[i], err = r.Space.Describe(clusters[i].ID, clusters[i].Cluster)
	}
	return all, err
}

// String returns the result for a terminal.
func (r *Result) String() string {
	text := fmt.Sprintf("%s, %s of them noise; %s at the end", output.Plural(int(r.Points), "row"), output.Count(r.Noise), output.Plural(r.Clusters, "cluster"))
	if r.Skipped > 0 {
		text += fmt.Sprintf("; %s left out", output.Plural(int(r.Skipped), "row"))
	}
	if r.Late > 0 {
		text += fmt.Sprintf("; %s out of order in time", output.Plural(int(r.Late), "row"))
	}
	if r.Topic != nil && r.Topic.Expired > 0 {
		text += fmt.Sprintf("; %s deleted from the topic unread", output.Plural(int(r.Topic.Expired), "offset"))
	}
	text += "\n" + r.Report.Describe() + r.space.Parameters(r.Eps, r.Suggested, r.MinPoints)
	text += fmt.Sprintf("Window:       %s, in a horizon of %s\n", r.Window, r.Horizon) + r.space.Table(r.Details)
	var answers strings.Builder
	for _, a := range r.Queries {
		answers.WriteString("\n" + a.describe(r.space))
	}
	return text + answers.String()
}

// Save writes the live clusters to a model file.
func (r *Result) Save(path string) error { return r.space.Save(path, r.model) }

// Plot draws the core rows of the live clusters.
func (r *Result) Plot(path string) error {
	title := fmt.Sprintf("The cores of %s after %s", output.Plural(r.Clusters, "cluster"), output.Plural(int(r.Points), "row"))
	return r.space.Plot(path, title, r.model.Cores, &algorithm.Result{Labels: r.model.CoreLabels})
}
