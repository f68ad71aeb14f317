package scale

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/results"
	"github.com/quarry/quarry/harness/sim"
)

// Table returns the predictions, with a chart of time, speedup and where the time goes.
func (r *Result) Table() *results.Table {
	seen := map[Bottleneck]bool{}
	for _, p := range r.Predictions {
		for b, seconds := range p.Spent {
			seen[b] = seen[b] || seconds >= 0.005*p.Seconds
		}
	}
	maps.DeleteFunc(seen, func(_ Bottleneck, matters bool) bool { return !matters })
	t := results.New("scale", r.title(), results.Int("nodes", ""), results.Text("profile"), results.Float("time", "s"),
		results.Float("speedup", ""), results.Float("efficiency", ""), results.Text("bottleneck"))
	var shares []string
	for _, b := range slices.Sorted(maps.Keys(seen)) {
		shares = append(shares, string(b))
		t.Columns = append(t.Columns, results.Int(string(b), "%"))
	}
	var knee []chart.Mark
	for _, p := range r.Predictions {
		row := []any{p.Nodes, r.Cluster.Profile, p.Seconds, p.Speedup, p.Efficiency, p.Bottleneck}
		for _, percent := range p.percentages(shares) {
			row = append(row, percent)
		}
		t.Add(row...)
		if r.Knee != nil && *r.Knee == p.Nodes && !r.cluster.Faults.Any() { // The knee is that of the faultless curve.
			knee = []chart.Mark{{X: float64(p.Nodes), Y: p.Speedup, Label: "knee"}}
		}
	}
	nodes := chart.Axis{Column: "nodes", Log: true}
	t.Draw(
		chart.Panel{
			Kind: chart.Lines, Title: "(a) Time", Series: "profile", X: nodes, Y: chart.Axis{Column: "time", Log: true, Include: []float64{r.Machine.Seconds}},
			Guides: []chart.Guide{{Label: "this machine", Intercept: r.Machine.Seconds}},
		},
		chart.Panel{Kind: chart.Lines, Title: "(b) Speedup", Series: "profile", X: nodes, Y: chart.Axis{Column: "speedup", Include: []float64{0}}, Marks: knee},
		chart.Panel{Kind: chart.Bars, Title: "(c) Where the time goes", X: chart.Axis{Column: "nodes"}, Y: chart.Axis{Label: "share", Unit: "%"}, Columns: shares, Stacked: true},
	)
	t.Chart.Note = fmt.Sprintf("A node has %s. Times leave out start-up. This machine has %s.", output.Plural(r.cluster.Cores, "core"), output.Plural(r.Machine.Cores, "core"))
	return t
}

// percentages splits the time among the named bottlenecks, in whole numbers that add up to 100.
func (p Prediction) percentages(names []string) []int {
	var total, sum float64
	for _, name := range names {
		total += p.Spent[Bottleneck(name)]
	}
	percentages, given := make([]int, len(names)), 0
	for i, name := range names {
		sum += p.Spent[Bottleneck(name)]
		percentages[i] = int(math.Round(100*sum/total)) - given
		given += percentages[i]
	}
	return percentages
}

func (r *Result) title() string {
	return fmt.Sprintf("%s on %s, simulated", r.Job, output.Plural(r.Rows, "row"))
}

// timelineCores is the most cores that a timeline shows.
const timelineCores = 64

// Timeline returns the tasks on the cluster's own number of nodes if that was
// predicted, and otherwise on the most, with a chart of them.
func (r *Result) Timeline() (*results.Table, error) {
	c := r.cluster
	if !slices.ContainsFunc(r.Predictions, func(p Prediction) bool { return p.Nodes == c.Nodes }) {
		c.Nodes = r.Predictions[len(r.Predictions)-1].Nodes
	}
	trace, _ := r.work.cut(c, c.Faults.Any())
	result, spans, err := sim.Timeline(trace, c)
	if err != nil {
		return nil, err
	}
	t := results.New("timeline", fmt.Sprintf("%s: the tasks on %s", r.title(), output.Plural(c.Nodes, "node")),
		results.Text("task"), results.Int("core", ""), results.Float("start", "s"), results.Float("end", "s"))
	cores := min(c.Nodes*c.Cores, timelineCores)
	for _, span := range spans {
		name := trace.Stages[span.Stage].Name
		switch {
		case span.Killed:
			name = "killed"
		case span.Speculative:
			name = "second copy"
		}
		if core := span.Node*c.Cores + span.Core + 1; core <= cores {
			t.Add(lastTask(name), core, span.Start-c.Profile.Startup, span.End-c.Profile.Startup)
		}
	}
	t.Draw(chart.Panel{
		Kind: chart.Spans, Series: "task", High: "end",
		X: chart.Axis{Column: "start", Label: "time", Include: []float64{0, result.Running().Seconds()}},
		Y: chart.Axis{Column: "core", Include: []float64{0.5, float64(cores) + 0.5}},
	})
	t.Chart.Note = fmt.Sprintf("Each row is a core, and a node has %d. Where none is busy, the driver is working, broadcasting or collecting.", c.Cores)
	if cores < c.Nodes*c.Cores {
		t.Chart.Note += fmt.Sprintf(" Only the first %d are shown.", cores)
	}
	return t, nil
}
