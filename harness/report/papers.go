package report

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

var paperHeader = fileHeader{"quarry paper", 1}

// paperRecord is what the report says of a paper. It is stored beside the tables, so
// that a program without the paper's code can report on it.
type paperRecord struct {
	fileHeader
	Name          string                 `json:"name"`
	Title         string                 `json:"title"`
	Citation      string                 `json:"citation,omitempty"`
	Method        string                 `json:"method,omitempty"`
	Reconstructed string                 `json:"reconstructed,omitempty"`
	Improved      string                 `json:"improved,omitempty"`
	Experiments   []string               `json:"experiments"`
	Index         []experiment.Item      `json:"index,omitempty"`
	Gains         []experiment.Statement `json:"gains,omitempty"`
	Findings      []findingRecord        `json:"findings,omitempty"`
	// TablesHash identifies the rows that Gains and Findings come from.
	TablesHash string `json:"tables_sha256"`
}

// findingRecord is an [experiment.Finding] without its function.
type findingRecord struct {
	Claim         string             `json:"claim"`
	Published     string             `json:"published,omitempty"`
	Rule          string             `json:"rule,omitempty"`
	Reconstructed bool               `json:"reconstructed,omitempty"`
	Measured      string             `json:"measured,omitempty"`
	Verdict       experiment.Verdict `json:"verdict"`
	Reason        string             `json:"reason,omitempty"`
	Tables        []string           `json:"tables,omitempty"`
}

func hashTables(tables results.Set) string {
	var hashes []string
	for _, t := range tables {
		hashes = append(hashes, t.Name+" "+hashContent(t.CSV()))
		if t.Sensitivity != nil {
			hashes = append(hashes, t.Name+" "+hashContent(t.Sensitivity.CSV()))
		}
	}
	slices.Sort(hashes)
	return hashContent([]byte(strings.Join(hashes, "\n")))
}

// newSection judges a paper whose code is at hand.
func newSection(paper *experiment.Paper, tables results.Set) section {
	sortTables(tables, paper)
	s := section{Paper: paper, Tables: tables, Findings: paper.Judge(tables), gains: experiment.State(tables, paper.Gains...)}
	s.record = &paperRecord{
		fileHeader: paperHeader, Name: paper.Name, Title: paper.Title, Citation: paper.Citation,
		Method: paper.Method, Reconstructed: paper.Reconstructed, Improved: paper.Improved,
		Index: paper.Index, Gains: s.gains, TablesHash: hashTables(tables),
	}
	for _, e := range paper.Experiments {
		s.record.Experiments = append(s.record.Experiments, e.Name)
	}
	for _, f := range s.Findings {
		s.record.Findings = append(s.record.Findings, findingRecord{
			Claim: f.Text, Published: f.Published, Rule: f.Rule, Reconstructed: f.Reconstructed,
			Measured: f.Measured, Verdict: f.Verdict, Reason: f.Reason, Tables: f.Tables,
		})
	}
	return s
}

// newForeignSection returns another program's paper, with the verdicts that it stored.
func newForeignSection(r *paperRecord, tables results.Set) section {
	paper := &experiment.Paper{
		Name: r.Name, Title: r.Title, Citation: r.Citation,
		Method: r.Method, Reconstructed: r.Reconstructed, Improved: r.Improved,
		Index: slices.DeleteFunc(slices.Clone(r.Index), func(item experiment.Item) bool { return results.CheckName(item.Name) != nil }),
	}
	for _, name := range r.Experiments {
		paper.Experiments = append(paper.Experiments, experiment.Experiment{Name: name})
	}
	sortTables(tables, paper)
	s := section{Paper: paper, Tables: tables, record: r, foreign: true}
	upToDate := r.TablesHash == hashTables(tables)
	if upToDate {
		s.gains = r.Gains
	}
	for _, f := range r.Findings {
		if !upToDate || !isVerdict(f.Verdict) {
			f.Measured, f.Verdict = "", experiment.NotCheckable
			f.Reason = "the stored files changed after the program that has this rule applied it"
		}
		claim := experiment.Claim{Text: f.Claim, Published: f.Published, Rule: f.Rule, Reconstructed: f.Reconstructed}
		s.Findings = append(s.Findings, experiment.Finding{Claim: claim, Measured: f.Measured, Verdict: f.Verdict, Reason: f.Reason, Tables: f.Tables})
	}
	return s
}

func isVerdict(verdict experiment.Verdict) bool {
	return slices.ContainsFunc(scores(nil), func(s score) bool { return s.Verdict == verdict })
}

func sortTables(tables results.Set, paper *experiment.Paper) {
	slices.SortStableFunc(tables, func(a, b *results.Table) int {
		return cmp.Compare(paper.Position(a.Provenance.Experiment), paper.Position(b.Provenance.Experiment))
	})
}

// loadRecord returns the record in a paper's directory, or nil.
func loadRecord(paperDir string) (*paperRecord, error) {
	var record paperRecord
	if found, err := readJSON(filepath.Join(paperDir, paperFile), paperHeader, &record); !found || err != nil {
		return nil, err
	}
	return &record, nil
}

// loadKnown returns the section of a paper whose code is at hand. It is foreign if
// another program has stored a different paper under that name.
func loadKnown(dir string, paper *experiment.Paper) (section, error) {
	paperDir := filepath.Join(dir, paper.Name)
	tables, err := results.LoadOriginals(paperDir)
	if err != nil {
		return section{}, err
	}
	record, err := loadRecord(paperDir)
	if err != nil {
		return section{}, err
	}
	hasExperiment := func(name string) bool { return paper.Position(name) >= 0 }
	if record != nil && record.Name == paper.Name && record.Title != paper.Title && !slices.ContainsFunc(record.Experiments, hasExperiment) {
		return newForeignSection(record, tables), nil
	}
	return newSection(paper, tables), nil
}

// load returns the papers that have tables in the manifest's directory: those of papers,
// and then those of other programs. It also returns the errors of those that it cannot read.
func load(m *manifest, papers []*experiment.Paper) (sections []section, err error) {
	for _, paper := range papers {
		s, loadErr := loadKnown(m.dir, paper)
		if err = errors.Join(err, loadErr); len(s.Tables) > 0 {
			sections = append(sections, s)
		}
	}
	entries, listErr := os.ReadDir(m.dir)
	if !errors.Is(listErr, fs.ErrNotExist) {
		err = errors.Join(err, listErr)
	}
	known := slices.Clone(sections)
	for _, entry := range entries {
		name := entry.Name()
		if results.CheckName(name) != nil || slices.ContainsFunc(papers, func(p *experiment.Paper) bool { return p.Name == name }) {
			continue
		}
		s, loadErr := loadForeign(m, name, known)
		if err = errors.Join(err, loadErr); len(s.Tables) > 0 {
			sections = append(sections, s)
		}
	}
	return sections, err
}

// loadForeign returns the paper that another program stored under name. The section has
// no tables if the directory holds something else, such as a copy of a known paper.
func loadForeign(m *manifest, name string, known []section) (section, error) {
	paperDir := filepath.Join(m.dir, name)
	tables, tablesErr := results.LoadOriginals(paperDir)
	record, recordErr := loadRecord(paperDir)
	if err := cmp.Or(tablesErr, recordErr); err != nil {
		if !m.hasPaper(name) {
			return section{}, nil
		}
		return section{}, fmt.Errorf("the paper %s: %w", name, err)
	}
	if record == nil { // An earlier release stored the verdicts in claims.csv alone.
		record = &paperRecord{fileHeader: paperHeader, Name: name, Findings: readClaims(m, name), TablesHash: hashTables(tables)}
		fromExperiment := slices.ContainsFunc(tables, func(t *results.Table) bool { return t.Provenance.Experiment != "" })
		if record.Findings == nil && (!fromExperiment || isCopy(tables, known)) {
			return section{}, nil
		}
	}
	if record.Name != name {
		return section{}, nil
	}
	return newForeignSection(record, tables), nil
}

// isCopy reports whether most of the tables have the name, title and experiment of a known paper's.
func isCopy(tables results.Set, known []section) bool {
	copyCount := 0
	for _, t := range tables {
		if slices.ContainsFunc(known, func(s section) bool {
			original := s.Tables.Get(t.Name)
			return original != nil && original.Title == t.Title && original.Provenance.Experiment == t.Provenance.Experiment
		}) {
			copyCount++
		}
	}
	return 2*copyCount > len(tables)
}

// readClaims returns a paper's rows of claims.csv.
func readClaims(m *manifest, paper string) (findings []findingRecord) {
	if !m.hasSummaryFormat(claimsFile) {
		return nil
	}
	rows, _ := csv.NewReader(bytes.NewReader(m.read(claimsFile))).ReadAll() // A damaged file has no rows.
	for _, row := range rows[min(1, len(rows)):] {
		for i := range row {
			row[i] = strings.TrimPrefix(row[i], "'")
		}
		if row[0] == paper {
			findings = append(findings, findingRecord{Claim: row[1], Published: row[2], Measured: row[3], Verdict: experiment.Verdict(row[4])})
		}
	}
	return findings
}
