package report_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/report"
	"github.com/quarry/quarry/harness/results"
)

type parameters struct {
	Requests int    `toml:"requests"`
	Origin   string `toml:"origin"`
	Extra    string `toml:"extra"`
}

func hosts(_ context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	env.Uses(results.Source{Name: "log", Origin: results.Origin(p.Origin), SHA256: "abc123"})
	t := results.New("fig1", "Hosts", results.Text("host"), results.Int("requests", ""))
	t.Add("<script>|=x", p.Requests)
	return results.Set{t.Draw(chart.Panel{Kind: chart.Bars, X: chart.Axis{Column: "host"}, Y: chart.Axis{Column: "requests"}})}, nil
}

func extra(_ context.Context, _ *experiment.Env, p parameters) (results.Set, error) {
	if p.Extra == "fail" {
		return nil, errors.New("out of luck")
	}
	t := results.New(p.Extra, "100% & more", results.Text("a_b"))
	t.Add("x")
	return results.Set{t}, nil
}

func paper(name string) *experiment.Paper {
	return &experiment.Paper{
		Name: name, Title: "The <" + name + "> paper", Method: "It counts *hosts*.",
		Parameters:  "requests = 20\norigin = 'real'\nextra = 'table1'",
		Experiments: []experiment.Experiment{experiment.New("hosts", hosts), experiment.New("extra", extra)},
		Index:       []experiment.Item{{Name: "fig1"}, {Name: "fig2", Title: "Flow", Mermaid: "flowchart LR\n  a --> b"}, {Name: "table1"}},
		Gains: []experiment.Gain{
			func(e *experiment.Evidence) string {
				return fmt.Sprint("It saw <", e.Value("fig1", "requests"), "> requests.")
			},
			func(e *experiment.Evidence) string { return fmt.Sprint("It lacks ", e.Value("absent", "requests")) },
		},
		Claims: []experiment.Claim{{Text: "A host is busy", Published: "over 10", Check: func(e *experiment.Evidence) (bool, string) {
			requests := e.Value("fig1", "requests")
			return requests > 10, fmt.Sprint(requests)
		}}},
	}
}

var papers = []*experiment.Paper{paper("one"), paper("two")}

func replay(ctx context.Context, paper int, out string, options experiment.Options) (report.Outcome, error) {
	plans, err := experiment.Prepare(papers[paper:paper+1], options)
	if err != nil {
		return report.Outcome{}, err
	}
	return report.Replay(ctx, plans[0], out, papers)
}

func Example() {
	dir, err := os.MkdirTemp("", "figures")
	if err == nil {
		_, err = replay(context.Background(), 0, dir, experiment.Options{})
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	claims, _ := os.ReadFile(filepath.Join(dir, "claims.csv"))
	fmt.Print(string(claims))
	// Output:
	// paper,claim,published,measured,verdict
	// one,A host is busy,over 10,20,reproduced
}

func set(settings ...string) experiment.Options { return experiment.Options{Set: settings} }

// mustReplay runs a paper into its default folder, and returns all files below the working directory.
func mustReplay(t *testing.T, paper int, options experiment.Options) map[string]string {
	t.Helper()
	return mustReplayInto(t, paper, "", options)
}

func mustReplayInto(t *testing.T, paper int, out string, options experiment.Options) map[string]string {
	t.Helper()
	outcome, err := replay(t.Context(), paper, out, options)
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(outcome.String(), outcome.Dir) || len(outcome.Findings) != 1 {
		t.Errorf("the outcome does not give the verdict and %s:\n%v", outcome.Dir, outcome)
	}
	return snapshot(t)
}

func snapshot(t *testing.T) map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(path)
			files[path] = string(content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func expect(t *testing.T, files map[string]string, path string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(files[path], want) {
			t.Errorf("%s lacks %q", path, want)
		}
	}
}

func TestFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	files := mustReplay(t, 0, set())
	expect(t, files, "figures/one/fig1.csv", "host,requests\n<script>|=x,20\n")
	expect(t, files, "figures/one/fig1.png", "PNG")
	expect(t, files, "figures/one/fig2.md", "```mermaid")
	expect(t, files, "figures/one/table1.md", "| x |")
	expect(t, files, "figures/README.md", `The \<one\> paper`, "(one/fig1.svg)", "**reproduced**", "a --> b", "abc123")
	expect(t, files, "figures/report.html", "The &lt;one&gt; paper", "<em>hosts</em>", "data:image/svg", "&lt;script&gt;", "requests = 20")
	expect(t, files, "figures/README.md", "\n\n- It saw \\<20\\> requests. [fig1](one/fig1.csv)\n\n###")
	expect(t, files, "figures/report.html", "It saw &lt;20&gt; requests.", `<img class="narrow"`, `<svg class="flow"`)
	for _, foreign := range []string{"It lacks", "<script", "http://", "https://", "ZgotmplZ"} {
		if strings.Contains(files["figures/report.html"], foreign) {
			t.Errorf("the report has %s", foreign)
		}
	}
}

func TestRedrawUsesStoredTablesAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	before := mustReplay(t, 0, set())
	for path := range before {
		if !strings.HasSuffix(path, ".json") && !strings.HasSuffix(path, "1.csv") {
			os.Remove(path)
		}
	}
	if err := report.Write(t.Context(), report.Dir, papers, report.Options{}); err != nil || !maps.Equal(before, snapshot(t)) {
		t.Fatalf("redrawing gives other files (error %v)", err)
	}

	err := os.WriteFile("figures/one/fig1.csv", []byte("host,requests\na,3\n"), 0o666)
	if err = errors.Join(err, report.Write(t.Context(), report.Dir, papers, report.Options{LaTeX: true})); err != nil {
		t.Fatal(err)
	}
	files := snapshot(t)
	expect(t, files, "figures/claims.csv", "3,not reproduced")
	expect(t, files, "figures/one/table1.tex", `\caption{100\% \& more}`)
	expect(t, files, "figures/one/fig1.pdf", "%PDF")
}

func TestProvisionalRunsSpareRealResults(t *testing.T) {
	t.Chdir(t.TempDir())
	realFiles := mustReplay(t, 0, set())
	for label, options := range map[string]experiment.Options{"Quick run": {Quick: true}, "Stand-in data": set("origin=stand-in")} {
		files := mustReplay(t, 0, options)
		for _, name := range []string{"report.html", "README.md", "one/fig1.svg"} {
			expect(t, files, "figures/local/"+name, label)
		}
		if !options.Quick {
			expect(t, files, "figures/local/claims.csv", "not checkable")
		}
		if _, err := replay(t.Context(), 0, report.Dir, options); err == nil || !strings.Contains(err.Error(), "holds real results") {
			t.Errorf("%s into the real folder gives %v", label, err)
		}
		files = snapshot(t)
		maps.DeleteFunc(files, func(path, _ string) bool { return strings.HasPrefix(path, report.LocalDir) })
		if !maps.Equal(files, realFiles) {
			t.Errorf("%s changed the real results", label)
		}
	}
}

func TestChangedSettingsSpareTheDefaultResults(t *testing.T) {
	t.Chdir(t.TempDir())
	before := mustReplay(t, 0, set("requests=20")) // That is no change.
	expect(t, before, "figures/claims.csv", "20,reproduced")
	for changed, options := range map[string]experiment.Options{"requests": set("requests=3"), "cluster": {Cluster: "hadoop"}} {
		files := mustReplay(t, 0, options)
		expect(t, files, "figures/local/custom/report.html", "Changed settings: "+changed)
		for path, content := range before {
			if files[path] != content {
				t.Errorf("another %s changed %s", changed, path)
			}
		}
	}
	expect(t, mustReplay(t, 0, experiment.Options{Quick: true}), "figures/local/custom/report.html", "Changed settings")
}

func TestFailedRunsChangeNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	before := mustReplay(t, 0, set())
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, failure := replay(t.Context(), 0, report.Dir, set("requests=1", "extra=fail"))
	_, clash := replay(t.Context(), 0, report.Dir, set("requests=1", "extra=fig1"))
	_, interruption := replay(cancelled, 0, report.Dir, set("requests=1"))
	if failure == nil || clash == nil || interruption == nil || !maps.Equal(before, snapshot(t)) {
		t.Errorf("errors %v, %v and %v, or the files changed", failure, clash, interruption)
	}
}

func TestRerunReplacesOnlyItsOwnFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	mustReplay(t, 1, set())
	mustReplay(t, 0, set())
	if err := os.WriteFile("figures/one/notes.csv", []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	files := mustReplayInto(t, 0, report.Dir, experiment.Options{Only: []string{"extra"}, Set: []string{"extra=other", "requests=1"}})
	expect(t, files, "figures/claims.csv", "one,A host is busy,over 10,20,reproduced\ntwo,")
	expect(t, files, "figures/one/notes.csv", "mine")
	expect(t, files, "figures/one/other.csv", "x")
	if files["figures/one/table1.csv"]+files["figures/one/table1.md"] != "" {
		t.Error("an outdated table is left")
	}
}

func TestSomebodyElsesReadmeIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("README.md", []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := replay(t.Context(), 0, ".", set()); err == nil || !maps.Equal(snapshot(t), map[string]string{"README.md": "mine"}) {
		t.Errorf("error %v, or the files changed", err)
	}
}

func TestRunsAtOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	var runs sync.WaitGroup
	for i := range 4 {
		runs.Go(func() {
			if _, err := replay(t.Context(), i%2, report.Dir, set(fmt.Sprint("requests=", 100+i))); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	after := snapshot(t)
	expect(t, after, "figures/claims.csv", "\none,", "\ntwo,")
	if err := report.Write(t.Context(), report.Dir, papers, report.Options{}); err != nil || !maps.Equal(after, snapshot(t)) {
		t.Errorf("the figures and the report do not match the tables (error %v)", err)
	}
}
