package dedup

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/data/output"
)

const summaryWidth, valueWidth = 160, 40

// String returns the summary: the counts, a log's severe and rare outcomes, and the
// largest groups with their templates and the variables that have few values.
func (r *Result) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s read as %s: %s kept, %s dropped.\n", output.Plural(r.Lines, "line"), r.Mode, output.Count(r.Kept), output.Count(r.Dropped))
	writeNotable(&text, r.Notable)
	writeLargest(&text, r.Largest)
	return text.String()
}

// formatEvent returns an event as one line of the summary.
func formatEvent(event string) string {
	lines := strings.Split(event, "\n")
	for i := range lines[1:] {
		lines[i+1] = strings.TrimSpace(lines[i+1])
	}
	return output.Shorten(output.Printable(strings.Join(lines, " ")), summaryWidth)
}

func writeNotable(text *strings.Builder, outcomes []dedup.Outcome) {
	if len(outcomes) == 0 {
		return
	}
	text.WriteString("\nSevere and rare:\n")
	largest := slices.MaxFunc(outcomes, func(a, b dedup.Outcome) int { return a.Lines - b.Lines })
	indent := len(output.Count(largest.Lines)) + 2
	for _, outcome := range outcomes {
		reason := outcome.Severity
		if reason == "normal" {
			reason = "rare"
		}
		fmt.Fprintf(text, "%*s  %-7s  %s\n", indent, output.Count(outcome.Lines), reason, formatEvent(outcome.Example))
	}
}

func writeLargest(text *strings.Builder, groups []dedup.Group) {
	const maxVariables = 4
	if len(groups) == 0 {
		return
	}
	text.WriteString("\nLargest groups:\n")
	indent := len(output.Count(groups[0].Lines)) + 2
	for _, group := range groups {
		fmt.Fprintf(text, "%*s  %s\n", indent, output.Count(group.Lines), formatEvent(group.Template))
		// The most skewed come first, since a rare value is what a reader would miss.
		variables := slices.SortedStableFunc(slices.Values(group.Variables), func(a, b dedup.Variable) int { return b.Values[0].Lines - a.Values[0].Lines })
		for _, variable := range variables[:min(len(variables), maxVariables)] {
			writeVariable(text, variable, strings.Repeat(" ", indent+4))
		}
		if more := len(variables) - maxVariables; more > 0 {
			fmt.Fprintf(text, "%*s    and %d more, which --json lists\n", indent, "", more)
		}
	}
}

// writeVariable lists every value with its count, wrapped at summaryWidth.
func writeVariable(text *strings.Builder, variable dedup.Variable, indent string) {
	line := "at the start:"
	if variable.After != "" {
		line = "after " + output.Shorten(output.Printable(variable.After), valueWidth) + ":"
	}
	for i, value := range variable.Values {
		item := fmt.Sprintf(" %s (%s)", output.Shorten(output.Printable(value.Text), valueWidth), output.Count(value.Lines))
		if i+1 < len(variable.Values) {
			item += ","
		}
		if utf8.RuneCountInString(line+item) > summaryWidth {
			text.WriteString(indent + line + "\n")
			line = " "
		}
		line += item
	}
	text.WriteString(indent + line + "\n")
}
