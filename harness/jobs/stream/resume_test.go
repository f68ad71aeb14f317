package stream

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/quarry/quarry/algos/scale"
)

// workspace is a directory with an input, its checkpoint and its labels.
type workspace struct {
	*testing.T
	directory string
	cfg       Config
}

func newWorkspace(t *testing.T) *workspace {
	w := &workspace{T: t, directory: t.TempDir()}
	w.cfg = Config{Checkpoint: w.path("state"), Labels: w.path("labels")}
	w.cfg.Eps, w.cfg.MinPoints, w.cfg.Window.Rows = 1, 3, 50
	return w
}

func (w *workspace) path(name string) string { return filepath.Join(w.directory, name) }

func (w *workspace) check(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *workspace) readFile(name string) string {
	content, err := os.ReadFile(w.path(name))
	w.check(err)
	return string(content)
}

func (w *workspace) runFile(text string) (*Result, error) {
	w.check(os.WriteFile(w.path("rows.csv"), []byte(text), 0o600))
	return Run(w.Context(), w.path("rows.csv"), w.cfg)
}

// expectUninterrupted compares a result and the label file with those of one run on text, with no checkpoint.
func (w *workspace) expectUninterrupted(result *Result, text string) {
	w.Helper()
	oracle := newWorkspace(w.T)
	oracle.cfg = w.cfg
	oracle.cfg.Labels, oracle.cfg.Checkpoint, oracle.cfg.Follow, oracle.cfg.OnNote = oracle.path("labels"), "", false, nil
	expected, err := oracle.runFile(text)
	w.check(err)
	resultJSON, _ := json.Marshal(result)
	if expectedJSON, _ := json.Marshal(expected); !slices.Equal(resultJSON, expectedJSON) {
		w.Errorf("got\n%.400s\nexpected\n%.400s", resultJSON, expectedJSON)
	}
	if labels, expected := w.readFile("labels"), oracle.readFile("labels"); labels != expected {
		w.Errorf("the labels differ: %d lines, expected %d", strings.Count(labels, "\n"), strings.Count(expected, "\n"))
	}
}

// makeRows returns lines of two numbers in three clusters, no two of them equal.
func makeRows(random *rand.Rand, count int) (lines []string) {
	for range count {
		lines = append(lines, fmt.Sprintf("%.5f,%.5f\n", float64(20*random.IntN(3))+random.Float64(), 10+random.Float64()))
	}
	return lines
}

// makeIrregularTable returns a table with quoted line breaks, multi-byte characters, bad rows
// and non-rows, and the number of its records below the header.
func makeIrregularTable(random *rand.Rand) (text string, recordCount int) {
	records := []string{"remark,x,y\n"}
	for i, row := range makeRows(random, 20+random.IntN(1500)) {
		remarks := []string{"plain,", "温度😀,", "\"two\nlines, 1.5,2.5\n\",", `"say ""é""",`}
		if i > 5 && random.IntN(40) == 0 {
			records = append(records, []string{"\n", "# a comment\n", "plain,1.5,\n", "plain,1.5,2.5,3.5\n", records[0]}[random.IntN(5)])
		}
		records = append(records, remarks[random.IntN(len(remarks))]+row)
	}
	text = strings.Join(records, "")
	if random.IntN(2) == 0 {
		text = strings.TrimSuffix(text, "\n")
	}
	if random.IntN(3) == 0 {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if random.IntN(3) == 0 {
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	}
	return text, len(records) - 1
}

func TestResumingAtAnyByteEqualsOneRun(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			text, recordCount := makeIrregularTable(random)
			w := newWorkspace(t)
			if seed%4 == 0 {
				w.cfg.Scale, w.cfg.Eps = scale.ZScore, 0.5
			}
			cuts := []int{random.IntN(200), len(text) - 1 - random.IntN(4)}
			for range 4 {
				cuts = append(cuts, random.IntN(len(text)))
			}
			slices.Sort(cuts)
			for _, cut := range cuts {
				// Only a file of a few bytes may be refused.
				if _, err := w.runFile(text[:cut]); err != nil && cut >= 200 {
					t.Fatalf("cut at byte %d: %v", cut, err)
				}
			}
			for range 2 {
				result, err := w.runFile(text)
				w.check(err)
				w.expectUninterrupted(result, text)
			}
			if labelCount := strings.Count(w.readFile("labels"), "\n") - 1; labelCount != recordCount {
				t.Errorf("%d labels for %d records", labelCount, recordCount)
			}
		})
	}
}

func TestAShortFilesScaleCoversItsUnterminatedRow(t *testing.T) {
	w := newWorkspace(t)
	w.cfg.Scale = scale.ZScore
	text := strings.Join(makeRows(rand.New(rand.NewPCG(1, 0)), 30), "") + "90.5,30.5"
	result, err := w.runFile(text)
	w.check(err)
	w.expectUninterrupted(result, text)
}

func TestAReportIncludesAnUnterminatedLastRow(t *testing.T) {
	w := newWorkspace(t)
	_, err := w.runFile("x,y\n" + goodRows(9) + "1.5,2.5")
	w.check(err)
	if result, err := Run(t.Context(), "", Config{Checkpoint: w.path("state")}); err != nil || result.Points != 10 {
		t.Errorf("%+v, %v", result, err)
	}
}

// These checkpoints have no digest, and counted their file's last line though it had no line end.
func TestCheckpointsThatCountedAnUnterminatedLineResume(t *testing.T) {
	for _, name := range []string{"cut-number", "cut-row", "unterminated"} {
		w := newWorkspace(t)
		content, err := os.ReadFile("testdata/version1-" + name + ".checkpoint")
		w.check(err)
		w.check(os.WriteFile(w.path("state"), content, 0o600))
		result, err := Run(t.Context(), "testdata/points.csv", Config{Checkpoint: w.path("state")})
		if err != nil || result.Points+result.Skipped != 45 {
			t.Errorf("%s: %+v, %v", name, result, err)
		}
	}
}

func TestAnEditedFileIsRefused(t *testing.T) {
	w := newWorkspace(t)
	lines := makeRows(rand.New(rand.NewPCG(1, 0)), 300)
	_, err := w.runFile(strings.Join(lines[:200], ""))
	w.check(err)
	_, err = w.runFile(strings.Join(slices.Delete(lines, 100, 101), ""))
	if err == nil || !strings.Contains(err.Error(), "restore that file, or name another --checkpoint") {
		t.Errorf("got %v", err)
	}
}
