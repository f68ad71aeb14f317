package visitors

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/output"
)

// String returns the clusters as text for a terminal: a table, and then a
// paragraph on each.
func (r *Result) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s by %s, in %s\nLines %s (%s)\n", output.Plural(r.VisitCount, "visit"), output.Plural(r.Clients, "client"),
		output.Plural(r.K, "cluster"), r.Counts, r.FormatNames())
	if unread := r.DescribeUnreadFiles(); unread != "" {
		text.WriteString("Files " + unread + "\n")
	}
	text.WriteString("\n")
	table := output.NewTable("Label", "Cluster", "Visits", "Share", "Of requests", "Bytes", "Pages", "Duration", "Errors")
	for _, c := range r.Clusters {
		size := "-"
		if c.Bytes > 0 {
			size = humanize.Bytes(uint64(c.Bytes))
		}
		table.Add(strconv.Itoa(c.Label), c.Name, output.Count(c.Visits), output.Percent(c.VisitShare), output.Percent(c.RequestShare),
			size, output.Count(int(c.Pages)), duration(c.Seconds), output.Percent(c.ErrorRate))
	}
	text.WriteString(table.String() + "Pages and duration are those of the median visit. Names are guesses from behaviour.\n")
	for _, c := range r.Clusters {
		if c.Visits > 0 {
			text.WriteString("\n" + c.paragraph())
		}
	}
	return text.String()
}

func (c Cluster) paragraph() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d  %s: %s by %s, %s\n", c.Label, output.Printable(c.Name),
		output.Plural(c.Visits, "visit"), output.Plural(c.Clients, "client"), output.Plural(c.Requests, "request"))
	list := func(heading string, lines []string) {
		for _, line := range lines {
			fmt.Fprintf(&text, "   %-10s %s\n", heading, line)
			heading = ""
		}
	}
	if len(c.Traits) == 0 {
		list("Set apart", []string{"by little: these are much like the average visit"})
	}
	list("Set apart", c.Traits)
	const mixed = 0.8
	if c.Roles[0].Share < mixed {
		list("A mix of", []string{inLine(c.Roles, strings.ToLower)})
	}
	list("Paths", inLines(c.Paths, traffic.ReadablePath))
	list("Agents", inLines(c.Agents, shortAgent))
	list("Busiest", []string{inLine(c.TopClients, func(client string) string { return output.Shorten(client, 45) })})
	return text.String()
}

func inLines(shares []Share, show func(string) string) []string {
	lines := make([]string, len(shares))
	for i, s := range shares {
		lines[i] = fmt.Sprintf("%5s  %s", output.Percent(s.Share), output.Shorten(show(s.Name), 78))
	}
	return lines
}

func inLine(shares []Share, show func(string) string) string {
	items := make([]string, len(shares))
	for i, s := range shares {
		items[i] = fmt.Sprintf("%s (%s)", show(s.Name), output.Percent(s.Share))
	}
	return strings.Join(items, ", ")
}

// boilerplate is what nearly every browser's agent says, and a crawler's before
// it gives its name.
var boilerplate = regexp.MustCompile(`^.*\(compatible; ?|^Mozilla/5\.0 |AppleWebKit/\S+ |\(KHTML, like Gecko\) |Gecko/\d+ `)

func shortAgent(agent string) string {
	short := boilerplate.ReplaceAllString(agent, "")
	if strings.Count(short, ")") > strings.Count(short, "(") {
		short = strings.TrimSuffix(short, ")")
	}
	return cmp.Or(short, agent)
}
