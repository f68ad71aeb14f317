package report_test

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/report"
	"github.com/quarry/quarry/harness/results"
)

func mustDo(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	mustDo(t, os.MkdirAll(filepath.Dir(path), 0o777))
	mustDo(t, os.WriteFile(path, []byte(content), 0o666))
}

// forEachLayout runs test in a directory whose figures/ holds both papers: with a
// manifest, and without one.
func forEachLayout(t *testing.T, test func(t *testing.T, files map[string]string)) {
	for _, layout := range []string{"manifest", "no manifest"} {
		t.Run(layout, func(t *testing.T) {
			t.Chdir(t.TempDir())
			mustReplay(t, 0, set())
			for path := range mustReplay(t, 1, set()) {
				if layout == "no manifest" && strings.HasPrefix(filepath.Base(path), "quarry.") {
					mustDo(t, os.Remove(path))
				}
			}
			test(t, snapshot(t))
		})
	}
}

// expectRefusalBeforeRun checks that paper one is not run, and that nothing changes.
func expectRefusalBeforeRun(t *testing.T, path string) {
	t.Helper()
	before := snapshot(t)
	_, err := replay(t.Context(), 0, report.Dir, set("extra=fail"))
	if err == nil || !strings.Contains(err.Error(), "refusing to replace "+path) || !maps.Equal(before, snapshot(t)) {
		t.Errorf("%s: got %v, or the files changed", path, err)
	}
}

func TestUsersFileIsAConflict(t *testing.T) {
	for _, name := range []string{"claims.csv", "README.md", "report.html", "one/fig1.svg", "one/fig1.csv", "one/fig2.md", "one/table1.md"} {
		t.Chdir(t.TempDir())
		writeFile(t, "figures/"+name, "paper,claim,published,measured,verdict\nmine,a,b,c,d\n")
		expectRefusalBeforeRun(t, "figures/"+name)
	}
}

func TestConflictOutsideTheIndexChangesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "figures/one/other.md", "mine")
	_, err := replay(t.Context(), 0, report.Dir, set("extra=other"))
	if err == nil || !maps.Equal(snapshot(t), map[string]string{"figures/one/other.md": "mine"}) {
		t.Errorf("got %v, or the files changed", err)
	}
}

func TestModifiedFileIsAConflict(t *testing.T) {
	forEachLayout(t, func(t *testing.T, files map[string]string) {
		for _, name := range []string{"claims.csv", "README.md", "report.html", "one/fig1.svg", "one/table1.md"} {
			path := "figures/" + name
			writeFile(t, path, strings.Replace(files[path], "\n", "\nmy note\n", 1))
			expectRefusalBeforeRun(t, path)
			before := snapshot(t)
			if err := report.Write(t.Context(), report.Dir, papers, report.Options{}); err == nil || !maps.Equal(before, snapshot(t)) {
				t.Errorf("%s: redrawing gave %v, or the files changed", path, err)
			}
			writeFile(t, path, files[path])
		}
	})
}

func TestEditedTableIsNotLost(t *testing.T) {
	const edited = "host,requests\nmine,3\n"
	forEachLayout(t, func(t *testing.T, files map[string]string) {
		writeFile(t, "figures/one/fig1.csv", edited)
		if files["figures/quarry.manifest.json"] != "" {
			expectRefusalBeforeRun(t, "figures/one/fig1.csv")
			return
		}
		expect(t, mustReplay(t, 0, set()), "figures/quarry.backup/one/fig1.csv", edited)
	})
}

func TestRerunKeepsNotesAndCopies(t *testing.T) {
	forEachLayout(t, func(t *testing.T, files map[string]string) {
		own := map[string]string{
			"figures/one/fig1.md":       "notes on the figure",
			"figures/one/table1.tex":    "my own layout",
			"figures/one/before.md":     "notes on the copy",
			"figures/one/before.csv":    files["figures/one/fig1.csv"],
			"figures/one/before.json":   files["figures/one/fig1.json"],
			"figures/one/fig1.old.json": files["figures/one/fig1.json"],
		}
		for path, content := range files {
			if name, ok := strings.CutPrefix(path, "figures/one/"); ok {
				own["figures/one-old/"+name] = content
			}
		}
		for path, content := range own {
			writeFile(t, path, content)
		}
		after := mustReplayInto(t, 0, report.Dir, set("requests=3", "extra=other"))
		for path, content := range own {
			if after[path] != content {
				t.Errorf("%s was replaced or removed", path)
			}
		}
		for path := range after {
			if strings.HasPrefix(path, "figures/quarry.backup") || path == "figures/one/table1.csv" {
				t.Errorf("unexpected file %s", path)
			}
		}
		if readme := after["figures/README.md"]; strings.Contains(readme, "one-old") || strings.Contains(readme, "before.csv") {
			t.Error("the report lists a copy")
		}
	})
}

func TestAnotherProgramsPaperKeepsItsVerdicts(t *testing.T) {
	const verdict = "two,A host is busy,over 10,20,reproduced"
	forEachLayout(t, func(t *testing.T, before map[string]string) {
		plans, err := experiment.Prepare(papers[:1], set())
		mustDo(t, err)
		_, err = report.Replay(t.Context(), plans[0], report.Dir, nil)
		mustDo(t, err)
		expect(t, snapshot(t), "figures/claims.csv", verdict)

		mustDo(t, os.Remove("figures/claims.csv"))
		mustDo(t, report.Write(t.Context(), report.Dir, nil, report.Options{}))
		after := snapshot(t)
		expect(t, after, "figures/claims.csv", verdict)
		expect(t, after, "figures/README.md", "(two/fig1.svg)")
		if before["figures/quarry.manifest.json"] != "" && !maps.Equal(before, after) {
			t.Error("the report differs without the papers' code")
		}

		writeFile(t, "figures/two/fig1.csv", "host,requests\na,3\n")
		mustDo(t, report.Write(t.Context(), report.Dir, nil, report.Options{}))
		expect(t, snapshot(t), "figures/claims.csv", "two,A host is busy,over 10,,not checkable")
	})
}

func TestAnotherPaperOfTheSameNameIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	before := mustReplay(t, 0, set())
	run := func(context.Context, *experiment.Env, struct{}) (results.Set, error) { return nil, nil }
	other := &experiment.Paper{Name: "one", Title: "Another", Experiments: []experiment.Experiment{experiment.New("other", run)}}
	plans, err := experiment.Prepare([]*experiment.Paper{other}, set())
	mustDo(t, err)
	_, err = report.Replay(t.Context(), plans[0], report.Dir, nil)
	if err == nil || !strings.Contains(err.Error(), "holds another paper") || !maps.Equal(before, snapshot(t)) {
		t.Errorf("got %v, or the files changed", err)
	}
}

// The release before manifests wrote testdata/no-manifest.
func TestDirectoryOfAnEarlierRelease(t *testing.T) {
	dir := t.TempDir()
	mustDo(t, os.CopyFS(filepath.Join(dir, report.Dir), os.DirFS("testdata/no-manifest")))
	t.Chdir(dir)
	files := mustReplayInto(t, 0, report.Dir, set("requests=3"))
	expect(t, files, "figures/claims.csv", "one,A host is busy,over 10,3,not reproduced", "two,A host is busy,over 10,20,reproduced")
}

func TestUnreadableManifestIsRefused(t *testing.T) {
	for content, expected := range map[string]string{"<<<<<<<": "is damaged", `{"format":"quarry manifest","version":2}`: "use a newer quarry"} {
		t.Chdir(t.TempDir())
		writeFile(t, "figures/quarry.manifest.json", content)
		if _, err := replay(t.Context(), 0, report.Dir, set()); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}
