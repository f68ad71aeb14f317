// Package report stores a paper's tables and draws everything else from them:
// the figures, claims.csv, report.html and README.md.
//
// [Replay] runs papers and stores them; [Write] redraws a folder and runs nothing.
// Both hold a lock on the folder while they write, and replace no file until all
// are ready. They replace or remove only the files that a manifest in the directory
// lists as theirs and unmodified.
package report

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/connect"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/progress"
	"github.com/quarry/quarry/harness/results"
)

// The folders that results go to unless another is named.
const (
	// Dir takes full runs on real data, with the papers' own settings.
	Dir = "figures"
	// LocalDir takes quick runs and runs on stand-in data.
	LocalDir = "figures/local"
	// CustomDir takes full runs on real data with other parameters or another cluster.
	CustomDir = "figures/local/custom"
)

// Page is the name of the report in such a folder.
const Page = "report.html"

// Outcome is what one paper's run left behind.
type Outcome struct {
	// Dir holds the report, and the paper's own folder.
	Dir      string
	Tables   results.Set
	Findings []experiment.Finding

	paper string
}

// String returns the verdicts and the place of the tables, for a terminal.
func (o Outcome) String() string {
	verdicts := output.NewTable()
	for _, f := range o.Findings {
		verdicts.Add(string(f.Verdict), f.Text)
	}
	return fmt.Sprintf("%s%s in %s\n", verdicts, output.Plural(len(o.Tables), "table"), output.Printable(filepath.Join(o.Dir, o.paper)))
}

// Replay runs a plan, stores its tables under out, and rewrites the report there for
// all of papers and for those that other programs stored, so that their results and
// claims stay. An empty out means [Dir], [CustomDir] or [LocalDir]. A quick or stand-in
// run never replaces real results. A run that fails or is cancelled changes nothing.
func Replay(ctx context.Context, plan *experiment.Plan, out string, papers []*experiment.Paper) (Outcome, error) {
	papers = appendPlanned(papers, plan)
	if err := Check(ctx, []*experiment.Plan{plan}, out, papers); err != nil {
		return Outcome{}, err
	}
	tables, err := plan.Run(ctx)
	if err != nil {
		return Outcome{}, err
	}
	provisional := slices.ContainsFunc(tables, func(t *results.Table) bool { return t.Provenance.Provisional() })
	out = chooseDir(out, plan, provisional)

	progress.Report(ctx, "%s: drawing", plan.Paper.Name)
	files, err := results.Encode(tables...)
	if err != nil {
		return Outcome{}, err
	}
	if err := draw(ctx, files, plan.Paper, tables, Options{}); err != nil {
		return Outcome{}, err
	}
	unlock, err := results.Lock(ctx, out)
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	m, sections, err := openDir(ctx, out, papers)
	if err != nil {
		return Outcome{}, err
	}
	outdated, err := findOutdated(m, plan, provisional)
	if err != nil {
		return Outcome{}, err
	}
	changes := results.Files{}
	for _, name := range outdated {
		changes[name] = nil
	}
	addPaperFiles(changes, plan.Paper, files)
	addRecords(changes, sections) // before claims.csv is replaced, which some come from
	if err := commit(ctx, m, changes); err != nil {
		return Outcome{}, err
	}

	if sections, err = load(m, papers); err == nil {
		err = writeSummary(ctx, m, sections, results.Files{})
	}
	if err != nil {
		return Outcome{}, fmt.Errorf("the tables of %s are stored, but the report is not: %w", plan.Paper.Name, err)
	}
	outcome := Outcome{Dir: out, Tables: tables, paper: plan.Paper.Name}
	if i := slices.IndexFunc(sections, func(s section) bool { return s.Paper.Name == plan.Paper.Name }); i >= 0 {
		outcome.Findings = sections[i].Findings
	}
	return outcome, nil
}

func appendPlanned(papers []*experiment.Paper, plan *experiment.Plan) []*experiment.Paper {
	if slices.ContainsFunc(papers, func(p *experiment.Paper) bool { return p.Name == plan.Paper.Name }) {
		return papers
	}
	return append(slices.Clip(papers), plan.Paper)
}

func chooseDir(out string, plan *experiment.Plan, provisional bool) string {
	switch {
	case out != "":
		return out
	case provisional:
		return LocalDir
	case plan.Custom:
		return CustomDir
	}
	return Dir
}

// openDir returns the manifest of dir, and the papers there that can be read.
func openDir(ctx context.Context, dir string, papers []*experiment.Paper) (*manifest, []section, error) {
	m, err := loadManifest(dir)
	if err != nil {
		return nil, nil, err
	}
	sections, _ := load(m, papers) // One damaged paper does not keep another's tables from being stored.
	return m, sections, m.adopt(ctx, sections)
}

func addPaperFiles(changes results.Files, paper *experiment.Paper, files results.Files) {
	for name, content := range files {
		changes[path.Join(paper.Name, name)] = content
	}
}

func addRecords(changes results.Files, sections []section) {
	for _, s := range sections {
		changes[path.Join(s.Paper.Name, paperFile)] = encodeJSON(s.record)
	}
}

// writeSummary writes the changes, the files that cover all the papers, and their records.
func writeSummary(ctx context.Context, m *manifest, sections []section, changes results.Files) error {
	pages, err := summary(sections)
	if err != nil {
		return err
	}
	maps.Copy(changes, pages)
	addRecords(changes, sections)
	return commit(ctx, m, changes)
}

// commit writes the changes, and notes any backups.
func commit(ctx context.Context, m *manifest, changes results.Files) error {
	backupCount := len(m.backups)
	err := m.write(changes)
	if err == nil && backupCount > 0 {
		connect.Note(ctx, fmt.Sprintf("%s has a copy of %s that no manifest lists and that may have been edited",
			filepath.Join(m.dir, backupDir), output.Plural(backupCount, "file")))
	}
	return err
}

// Options asks [Write] for more than the report needs.
type Options struct {
	// LaTeX also writes each table as NAME.tex and each figure as NAME.pdf.
	LaTeX bool
}

// Write redraws the figures, the verdicts and the report in dir from the tables stored
// there. A paper that is not among papers keeps the verdicts that its own program stored.
func Write(ctx context.Context, dir string, papers []*experiment.Paper, options Options) error {
	if _, err := os.Stat(dir); err != nil {
		return noTables(dir)
	}
	unlock, err := results.Lock(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	m, err := loadManifest(dir)
	if err != nil {
		return err
	}
	sections, err := load(m, papers)
	if err != nil {
		return err
	}
	if len(sections) == 0 {
		return noTables(dir)
	}
	if err := m.adopt(ctx, sections); err != nil {
		return err
	}
	if err := m.check(summaryFiles...); err != nil {
		return err
	}
	changes := results.Files{}
	for _, s := range sections {
		files := results.Files{}
		if err := draw(ctx, files, s.Paper, s.Tables, options); err != nil {
			return err
		}
		addPaperFiles(changes, s.Paper, files)
	}
	return writeSummary(ctx, m, sections, changes)
}

func noTables(dir string) error {
	return fmt.Errorf("%s holds no stored tables: run quarry figures first, or name the folder that it printed", dir)
}
