package scale

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/sim"
)

// String returns the result as quarry scale prints it.
func (r *Result) String() string {
	var b strings.Builder
	c := r.cluster
	b.WriteString(r.verdict() + "\n\n")
	fmt.Fprintf(&b, "Traced: %s on %s.\n", output.Printable(r.Job), output.Plural(r.Run.Rows, "row"))
	fmt.Fprintf(&b, "Simulated: %s under the %s profile, on nodes of %s, %v, %v and a %v disk.\n\n",
		output.Plural(r.Rows, "row"), c.Profile.Name, output.Plural(c.Cores, "core"), c.Memory, c.Bandwidth, c.Disk)
	b.WriteString(r.predictionsText() + "\n")
	if slices.ContainsFunc(r.Predictions, func(p Prediction) bool { return p.Efficiency > 1.005 }) && r.Predictions[0].Spent[Memory] > 0 {
		b.WriteString("Efficiency passes 100% because the data does not fit in one node's memory.\n")
	}
	if c.Faults.Any() {
		b.WriteString("What follows is without faults.\n")
	}
	if r.Knee == nil {
		fmt.Fprintf(&b, "There is no knee up to %s nodes. The bottleneck there is %s.\n", output.Count(MaxNodes), r.Bottleneck)
	} else {
		fmt.Fprintf(&b, "The knee is at %s: twice as many save less than a quarter of the time. The bottleneck is %s.\n", output.Plural(*r.Knee, "node"), r.Bottleneck)
	}

	b.WriteString("\nThe fewest nodes that beat this machine:\n\n")
	rivals := output.NewTable("profile", "nodes", "time", "most time goes to", "with tuned code", "with no serial part")
	for _, rival := range r.BreakEven {
		took := timeText(rival.Seconds)
		if rival.Nodes == nil {
			took = fmt.Sprintf("at best %s, on %s", took, output.Plural(rival.AtNodes, "node"))
		}
		rivals.Add(rival.Profile, nodesText(rival.Nodes), took, string(rival.Bottleneck), nodesText(rival.Tuned), nodesText(rival.Rewritten))
	}
	b.WriteString(rivals.String())
	b.WriteString("\nSpark and Hadoop run plain JVM code, and bare is Quarry's own code with no framework.\n" +
		"Tuned code is as fast as Quarry's. With no serial part, tasks do all the driver's work.\n")

	if r.Rows != r.Run.Rows {
		stages := output.NewTable("stage", "runs", "CPU time", "grows as")
		for _, s := range r.Stages[:min(len(r.Stages), 6)] {
			stages.Add(s.Name, output.Count(s.Runs), timeText(s.CPUSeconds), growthText(*s.Exponent))
		}
		b.WriteString("\n" + stages.String())
	}
	b.WriteString("\nAssumed:\n")
	for _, assumption := range r.Assumptions {
		b.WriteString("- " + assumption + "\n")
	}
	return b.String()
}

// verdict says whether the cluster's framework would beat this machine.
func (r *Result) verdict() string {
	own := r.BreakEven[slices.IndexFunc(r.BreakEven, func(rival Rival) bool { return rival.Profile == r.Cluster.Profile })]
	text := fmt.Sprintf("This machine takes %s on %s. ", timeText(r.Machine.Seconds), output.Plural(r.Machine.Cores, "core"))
	if own.Nodes == nil {
		text += fmt.Sprintf("No simulated %s cluster of up to %s nodes beats that", own.Profile, output.Count(MaxNodes))
	} else {
		text += fmt.Sprintf("A simulated %s cluster beats that with %s", own.Profile, output.Plural(*own.Nodes, "node"))
		if r.cluster.Faults.Any() {
			text += " and no faults"
		}
	}
	if own.Tuned != nil && (own.Nodes == nil || *own.Tuned < *own.Nodes) {
		text += fmt.Sprintf("; with code as fast as Quarry's it takes %s", output.Plural(*own.Tuned, "node"))
	}
	return text + "."
}

func (r *Result) predictionsText() string {
	header := []string{"nodes", "tasks", "time", "speedup", "efficiency", "without faults", "retried", "most time goes to"}
	shown := func(cells []string) []string {
		if r.cluster.Faults.Any() {
			return cells
		}
		return slices.Delete(cells, 5, 7)
	}
	t := output.NewTable(shown(header)...)
	for _, p := range r.Predictions {
		t.Add(shown([]string{
			output.Count(p.Nodes), output.Count(p.Tasks), timeText(p.Seconds), fmt.Sprintf("%.2f", p.Speedup), fmt.Sprintf("%.0f%%", 100*p.Efficiency),
			timeText(p.Faultless), output.Count(p.Retried), fmt.Sprintf("%s, %s", p.Bottleneck, output.Percent(min(1, p.Spent[p.Bottleneck]/p.Seconds))),
		})...)
	}
	return t.String()
}

func nodesText(nodes *int) string {
	if nodes == nil {
		return "none"
	}
	return output.Count(*nodes)
}

func growthText(exponent float64) string {
	switch exponent {
	case 0:
		return "fixed"
	case 1:
		return "rows"
	}
	return "rows^" + chart.Number(exponent, 3)
}

func timeText(seconds float64) string {
	switch {
	case seconds < 1:
		return chart.Number(seconds*1e3, 3) + " ms"
	case seconds < 120:
		return chart.Number(seconds, 3) + " s"
	case seconds < 2*3600:
		return chart.Number(seconds/60, 3) + " min"
	case seconds < 72*3600:
		return chart.Number(seconds/3600, 3) + " h"
	}
	return chart.Number(seconds/(24*3600), 3) + " d"
}

const cuttingRule = "Data is cut evenly into a task for each core: more where a task would get over 128 MiB, fewer where scheduling would cost more than it saves."

func (s *study) assumptions(c sim.Cluster, inputRows int) []string {
	list := []string{cuttingRule}
	add := func(when bool, format string, args ...any) {
		if when {
			list = append(list, fmt.Sprintf(format, args...))
		}
	}
	grown, p := s.rows != s.run.rows, c.Profile
	add(s.run.splittable, "The input lies on the nodes' disks as plain text, and results for each row stay there.")
	add(!s.run.splittable, "One task reads each compressed or UTF-16 file. Plain UTF-8 text would be shared out.")
	add(true, "This machine has the memory for the job, and a disk that keeps up. The nodes have only what is said above.")
	add(p.ComputeFactor != 1, "Code under %s takes %v times Quarry's CPU time (compute_factor).", p.Name, p.ComputeFactor)
	add(p.PlainFactor > 0, "Code that is as well tuned as Quarry's takes %v times (plain_factor). Yours probably lies between the two.", p.PlainFactor)
	add(p.Startup > 0, "The cluster is running already. Starting it adds %s.", timeText(p.Startup.Seconds()))
	add(s.run.rows > inputRows, "The input's %s rows were repeated to make %s.", output.Count(inputRows), output.Count(s.run.rows))
	add(grown, "More rows are like these and take as many iterations.")
	add(grown && s.factor() > 100, "Growth holds over %s times the rows that ran. Quarry's own check goes to 10 times.", chart.Number(s.factor(), 3))
	var broadcasts, requests float64
	for _, stage := range s.under(p) {
		broadcasts, requests = max(broadcasts, stage.total[broadcast]*p.MemoryFactor), requests+stage.total[storeRequests]
	}
	add(broadcasts > float64(c.Memory), "Each node holds a broadcast of %s GiB. That is more than its memory, so the job would not run there as it is written.", chart.Number(broadcasts/(1<<30), 3))
	add(requests > 0, "The job's key-value store is spread over the nodes, and each request crosses the network.")
	return list
}
