package logs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/chart"
)

// Plot draws traffic over time, the statuses and the busiest hosts and paths, in
// the format of path's extension.
func (r *Result) Plot(path string) error {
	var panels, names []string
	var times, requests []float64
	add := func(panel, name string, at float64, n int) {
		panels, names, times, requests = append(panels, panel), append(names, name), append(times, at), append(requests, float64(n))
	}
	series := r.Summary.Timeline.Series(trafficSteps, r.Summary.Last)
	unit, length := unitOf(series.Step * int64(len(series.Requests)) / 2)
	for i, n := range series.Requests {
		add("time", "", float64(int64(i)*series.Step)/float64(length), n)
	}
	statuses := slices.SortedFunc(maps.Keys(r.Status), func(a, b int) int { return cmp.Or(r.Status[b]-r.Status[a], a-b) })
	const most = 10
	for _, status := range statuses[:min(most, len(statuses))] {
		add("statuses", statusName(status), 0, r.Status[status])
	}
	for i, host := range r.Summary.Hosts.Top(most) {
		add("hosts", ranked(i, host.Name), 0, host.Requests)
	}
	for i, path := range r.Summary.Paths.Top(most) {
		add("paths", ranked(i, traffic.ReadablePath(path.Name)), 0, path.Requests)
	}

	figure := chart.New(fmt.Sprintf("%s from %s", output.Plural(r.Parsed, "request"), output.Plural(r.Hosts, "host")), chart.Panel{
		Kind: chart.Lines, Title: "Traffic over time", Where: map[string]string{"panel": "time"},
		X: chart.Axis{Column: "time", Label: "time since " + series.Start.Format(timeLayout), Unit: unit + "s"},
		Y: chart.Axis{Column: "requests", Label: "requests per " + stepName(series.Step), Include: []float64{0}},
	})
	for _, panel := range slices.Compact(slices.Clone(panels))[1:] {
		figure.Panels = append(figure.Panels, chart.Panel{
			Kind: chart.HorizontalBars, Title: "Top " + panel, Where: map[string]string{"panel": panel},
			X: chart.Axis{Column: "name", Label: " "}, Y: chart.Axis{Column: "requests"},
		})
	}
	return figure.Save(path, chart.Data{"panel": panels, "name": names, "time": times, "requests": requests})
}

// ranked labels a bar. The end of a long name says most, and the rank keeps apart
// those that end alike.
func ranked(i int, name string) string {
	const width = 22
	letters := []rune(output.Printable(name))
	if len(letters) > width {
		letters = append([]rune("…"), letters[len(letters)-width+1:]...)
	}
	return strconv.Itoa(i+1) + ". " + string(letters)
}
