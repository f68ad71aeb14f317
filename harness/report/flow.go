package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// flow is a flow chart.
type flow struct {
	// steps are in the order in which the source first names them.
	steps  []step
	arrows []arrow
}

type step struct {
	id, text string
	// group is the title of the subgraph that holds the step.
	group    string
	decision bool
}

// arrow joins two steps, by their indices.
type arrow struct {
	from, to int
	label    string
}

var (
	flowHeader = regexp.MustCompile(`^(flowchart|graph)( +(TD|TB|LR))?$`)
	flowGroup  = regexp.MustCompile(`^subgraph +(?:\w+ *\["?(.*?)"?\]|"?(.*?)"?)$`)
	flowStep   = regexp.MustCompile(`^(\w+)(?:([\[({]+)(?:"([^"]*)"|([^"\])}]*))[\])}]+)? *`)
	flowArrow  = regexp.MustCompile(`^(?:(?:-->|-\.->|==>) *(?:\|"?([^|]*?)"?\|)?|-- +"?(.*?)"? +-->) *`)
	flowBreak  = regexp.MustCompile(`<br */?>`)
)

// parseFlow reads a Mermaid flow chart of steps, arrows and subgraphs. It
// returns nil for any other diagram, rather than draw a part of it.
func parseFlow(mermaid string) *flow {
	lines := strings.Split(strings.TrimSpace(flowBreak.ReplaceAllString(mermaid, " ")), "\n")
	if !flowHeader.MatchString(strings.TrimSpace(lines[0])) {
		return nil
	}
	var f flow
	var groups []string // the open subgraphs
	var groupIDs []string
	for _, line := range lines[1:] {
		line = strings.TrimSuffix(strings.TrimSpace(line), ";")
		switch group := flowGroup.FindStringSubmatch(line); {
		case line == "" || strings.HasPrefix(line, "%%") || strings.HasPrefix(line, "direction "):
		case group != nil:
			id, _, _ := strings.Cut(strings.TrimPrefix(line, "subgraph"), "[")
			groups, groupIDs = append(groups, group[1]+group[2]), append(groupIDs, strings.TrimSpace(id))
		case line == "end" && len(groups) > 0:
			groups = groups[:len(groups)-1]
		case !f.addChain(line, strings.Join(groups, ", ")):
			return nil
		}
	}
	if len(f.steps) == 0 || slices.ContainsFunc(f.steps, func(s step) bool { return slices.Contains(groupIDs, s.id) }) {
		return nil
	}
	return &f
}

// addChain adds a line such as "a[Read] -->|rows| b --> c", and reports whether it is one.
func (f *flow) addChain(line, group string) bool {
	for from, label := -1, ""; ; {
		named := flowStep.FindStringSubmatch(line)
		if named == nil {
			return false
		}
		to := slices.IndexFunc(f.steps, func(s step) bool { return s.id == named[1] })
		if to < 0 {
			to, f.steps = len(f.steps), append(f.steps, step{id: named[1], text: named[1]})
		}
		s := &f.steps[to]
		if s.group = cmp.Or(s.group, group); named[2] != "" {
			s.text, s.decision = named[3]+named[4], named[2] == "{"
		}
		if from >= 0 {
			f.arrows = append(f.arrows, arrow{from, to, label})
		}
		if line = line[len(named[0]):]; line == "" {
			return true
		}
		link := flowArrow.FindStringSubmatch(line)
		if link == nil {
			return false
		}
		from, label, line = to, link[1]+link[2], line[len(link[0]):]
	}
}
