package report

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

// section is one paper's part of the report.
type section struct {
	Paper    *experiment.Paper
	Tables   results.Set
	Findings []experiment.Finding

	gains  []experiment.Statement
	record *paperRecord
	// foreign is set if the paper is known from its record alone.
	foreign bool
}

// Title is the paper's title, or its name if it has none.
func (s section) Title() string { return cmp.Or(s.Paper.Title, s.Paper.Name) }

// passage is a heading, its text, and the numbers that bear it out.
type passage struct {
	Heading, Text string
	Statements    []experiment.Statement
}

// Prose returns what the paper's author wrote about it, in Markdown.
func (s section) Prose() []passage {
	return slices.DeleteFunc([]passage{
		{"The method", s.Paper.Method, nil},
		{"What we reconstructed", s.Paper.Reconstructed, nil},
		{"What our default does better", s.Paper.Improved, s.gains},
		breakEven(s.Tables),
	}, func(p passage) bool { return p.Text == "" && p.Statements == nil })
}

// exhibit is a figure, table or diagram, or the remark that stands for one.
type exhibit struct {
	// Paper and Name make its anchor and the path of its files.
	Paper, Name string
	// Number is the paper's own, as in "Figure 3", and empty for an addition of ours.
	Number, Title   string
	Table           *results.Table
	Mermaid, Remark string
}

// maxRows is the most rows of a table that the report prints.
const maxRows = 50

// Head returns the rows that the report prints.
func (e exhibit) Head() *results.Table {
	return e.Table.Filter(func(row int) bool { return row < maxRows })
}

// Cut says that Head leaves rows out, if it does.
func (e exhibit) Cut() string {
	if e.Table.Len() <= maxRows {
		return ""
	}
	return fmt.Sprintf("The first %d of %d rows.", maxRows, e.Table.Len())
}

// gallery is some exhibits under a heading.
type gallery struct {
	Heading  string
	Exhibits []exhibit
}

// Galleries returns the paper's numbered items in its own order, and then our additions.
func (s section) Galleries() []gallery {
	numbered, ours := gallery{Heading: "The paper's figures and tables"}, gallery{Heading: "Our additions"}
	shown := map[string]string{}
	for _, item := range s.Paper.Index {
		e := exhibit{Paper: s.Paper.Name, Name: item.Name, Number: number(item.Name), Title: item.Title, Mermaid: item.Mermaid, Remark: item.Omitted}
		switch name := item.TableName(); {
		case name == "":
		case shown[name] != "":
			e.Remark = "See " + shown[name] + "."
		case s.Tables.Get(name) == nil:
			e.Remark = "Not run yet."
		default:
			e.Name, e.Table, shown[name] = name, s.Tables.Get(name), e.Number
			e.Title = cmp.Or(e.Title, e.Table.Title)
		}
		numbered.Exhibits = append(numbered.Exhibits, e)
	}
	for _, t := range s.Tables {
		if shown[t.Name] == "" {
			ours.Exhibits = append(ours.Exhibits, exhibit{Paper: s.Paper.Name, Name: t.Name, Title: cmp.Or(t.Title, t.Name), Table: t})
		}
	}
	if len(numbered.Exhibits) == 0 {
		ours.Heading = "Results"
	}
	return slices.DeleteFunc([]gallery{numbered, ours}, func(g gallery) bool { return g.Exhibits == nil })
}

// number turns "fig3" into "Figure 3".
func number(name string) string {
	for prefix, word := range map[string]string{"fig": "Figure ", "table": "Table "} {
		if digits, ok := strings.CutPrefix(name, prefix); ok {
			return word + digits
		}
	}
	return name
}

// fact is something that a table's provenance states.
type fact struct{ what, value string }

// facts gathers what state finds in each table's provenance, in order. With each
// fact come the names of its tables, or "" if it holds for all.
func (s section) facts(state func(results.Provenance) []fact) iter.Seq2[fact, string] {
	tables := map[fact][]string{}
	for _, t := range s.Tables {
		for _, f := range state(t.Provenance) {
			if f.value != "" {
				tables[f] = append(tables[f], t.Name)
			}
		}
	}
	return func(yield func(fact, string) bool) {
		for _, f := range slices.SortedFunc(maps.Keys(tables), func(a, b fact) int {
			return cmp.Or(cmp.Compare(a.what, b.what), cmp.Compare(a.value, b.value))
		}) {
			scope := ""
			if len(tables[f]) < len(s.Tables) {
				scope = strings.Join(tables[f], ", ")
			}
			if !yield(f, scope) {
				return
			}
		}
	}
}

// Provenance lists where the tables came from.
func (s section) Provenance() *results.Table {
	t := results.New("provenance", "", results.Text("item"), results.Text("value"), results.Text("tables"))
	for f, scope := range s.facts(origins) {
		t.Add(f.what, f.value, cmp.Or(scope, "all"))
	}
	return t
}

func origins(p results.Provenance) []fact {
	facts := []fact{{"commit", p.Commit}, {"machine", p.Machine}, {"cluster model", p.Cluster}}
	for _, source := range p.Data {
		parts := []string{fmt.Sprintf("%s (%s)", source.Name, source.Origin)}
		if source.Note != "" {
			parts = append(parts, strings.TrimSuffix(source.Note, "."))
		}
		if source.SHA256 != "" {
			parts = append(parts, "SHA-256 "+source.SHA256)
		}
		facts = append(facts, fact{"data", strings.Join(parts, ". ")})
	}
	return facts
}

// Parameters lists the runs' parameters as "key = value".
func (s section) Parameters() []string {
	var settings []string
	for f, scope := range s.facts(func(p results.Provenance) (facts []fact) {
		for key, value := range p.Parameters {
			facts = append(facts, fact{key, value})
		}
		return facts
	}) {
		if scope != "" {
			scope = " (" + scope + ")"
		}
		settings = append(settings, f.what+" = "+f.value+scope)
	}
	return settings
}

// score is a verdict, what it means, and how many claims have it.
type score struct {
	Verdict experiment.Verdict
	Meaning string
	Count   int
}

func scores(sections []section) []score {
	board := []score{
		{Verdict: experiment.Reproduced, Meaning: "The rule holds on measured values, or on simulated ones with every assumption at 0.1x, 1x and 10x, and over the spread of the timings."},
		{Verdict: experiment.NotReproduced, Meaning: "The rule fails, under the same conditions."},
		{Verdict: experiment.FollowsFromModel, Meaning: "The modelled overhead alone makes the rule hold, so our run is no evidence."},
		{Verdict: experiment.NotCheckable, Meaning: "The data is not to be had, or the outcome changes with the assumptions or within the spread of the timings."},
	}
	for _, s := range sections {
		for _, finding := range s.Findings {
			board[slices.IndexFunc(board, func(s score) bool { return s.Verdict == finding.Verdict })].Count++
		}
	}
	return board
}

// qualifier returns the small print under a verdict.
func qualifier(f experiment.Finding) string {
	if f.Reason == "" && f.Reconstructed {
		return "by our reconstruction"
	}
	return f.Reason
}
