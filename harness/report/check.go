package report

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

// Check returns the error with which [Replay] would refuse to store the plans under out,
// as far as that is known before they run. It writes nothing.
func Check(ctx context.Context, plans []*experiment.Plan, out string, papers []*experiment.Paper) error {
	plansByDir := map[string][]*experiment.Plan{}
	for _, plan := range plans {
		papers = appendPlanned(papers, plan)
		dir := chooseDir(out, plan, plan.Quick)
		plansByDir[dir] = append(plansByDir[dir], plan)
	}
	for dir, dirPlans := range plansByDir {
		if err := checkDir(ctx, dir, dirPlans, papers); err != nil {
			return err
		}
	}
	return nil
}

func checkDir(ctx context.Context, dir string, plans []*experiment.Plan, papers []*experiment.Paper) error {
	if _, err := os.Stat(dir); err != nil {
		return nil // It holds nothing to replace.
	}
	unlock, err := results.Lock(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	m, _, err := openDir(ctx, dir, papers)
	if err != nil {
		return err
	}
	for _, plan := range plans {
		if _, err := findOutdated(m, plan, plan.Quick); err != nil {
			return err
		}
	}
	return nil
}

// findOutdated returns the files that the plan's experiments, or ones that no longer exist,
// may have written before. It returns an error if the run must leave the directory alone.
func findOutdated(m *manifest, plan *experiment.Plan, provisional bool) ([]string, error) {
	paper := plan.Paper
	paperDir := filepath.Join(m.dir, paper.Name)
	stored, err := loadKnown(m.dir, paper)
	switch {
	case err != nil:
		return nil, err
	case stored.foreign && len(stored.Tables) > 0:
		return nil, fmt.Errorf("%s holds another paper, %q: name another directory", paperDir, stored.Title())
	case provisional && slices.ContainsFunc(stored.Tables, func(t *results.Table) bool { return !t.Provenance.Provisional() }):
		return nil, fmt.Errorf("%s holds real results, which a quick or stand-in run does not replace: name another directory, or delete that one", paperDir)
	}
	var outdated []string
	written := append(slices.Clone(summaryFiles), listIndexFiles(plan)...)
	for _, t := range stored.Tables {
		from := t.Provenance.Experiment
		planned := slices.Contains(plan.Experiments, from)
		if from == "" || paper.Position(from) >= 0 && !planned {
			continue
		}
		stem := path.Join(paper.Name, t.Name)
		outdated = appendEndings(outdated, stem, ".csv", ".json", ".sensitivity.csv", ".svg", ".png", ".pdf", ".md", ".tex")
		if planned {
			written = appendEndings(written, stem, listEndings(t)...)
		}
	}
	return outdated, m.check(written...)
}

// listIndexFiles returns the files that the paper's index says the plan will write.
func listIndexFiles(plan *experiment.Plan) []string {
	names := []string{path.Join(plan.Paper.Name, paperFile)}
	for _, item := range plan.Paper.Index {
		stem := path.Join(plan.Paper.Name, item.Name)
		switch {
		case item.Mermaid != "":
			names = appendEndings(names, stem, ".md")
		case item.TableName() != item.Name || len(plan.Experiments) < len(plan.Paper.Experiments):
		case strings.HasPrefix(item.Name, "table"):
			names = appendEndings(names, stem, ".csv", ".json", ".md")
		default:
			names = appendEndings(names, stem, ".csv", ".json", ".svg", ".png")
		}
	}
	return names
}

// listEndings returns the endings of the files that a run writes for a table.
func listEndings(t *results.Table) []string {
	endings := []string{".csv", ".json"}
	if t.Sensitivity != nil {
		endings = append(endings, ".sensitivity.csv")
	}
	if t.Chart != nil {
		endings = append(endings, ".svg", ".png")
	}
	if hasPage(t) {
		endings = append(endings, ".md")
	}
	return endings
}

func appendEndings(names []string, stem string, endings ...string) []string {
	for _, ending := range endings {
		names = append(names, stem+ending)
	}
	return names
}
