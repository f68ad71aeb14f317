//go:build unix

package stream

import (
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
)

// runPipe streams text through a named pipe, and also returns the notes.
func (w *workspace) runPipe(text string) (result *Result, notes string, err error) {
	path := w.path("pipe")
	w.check(syscall.Mkfifo(path, 0o600))
	defer os.Remove(path)
	go func() { _ = os.WriteFile(path, []byte(text), 0o600) }() // A refusal closes the pipe early.
	cfg := w.cfg
	cfg.OnNote = func(note string) { notes += note + "\n" }
	result, err = Run(w.Context(), path, cfg)
	return result, notes, err
}

func TestAPipeThatReplaysRowsCountsThemOnce(t *testing.T) {
	lines := makeRows(rand.New(rand.NewPCG(1, 0)), 3000)
	span := func(from, to int) string { return strings.Join(lines[from:to], "") }
	all := span(0, 3000)
	for name, sessions := range map[string][]string{
		"only new rows":              {span(0, 2000), span(2000, 3000)},
		"from the start":             {span(0, 500), span(0, 2000), all, all},
		"the last ten rows":          {span(0, 2000), span(1990, 3000)},
		"the last row":               {span(0, 2000), span(1999, 3000)},
		"two inputs joined":          {span(0, 1200), span(1200, 2400), all},
		"an earlier input again":     {span(0, 1200), span(1200, 3000), span(0, 1200)},
		"a few first rows again":     {all, span(0, 30)},
		"a cut line, then all again": {all[:len(span(0, 1500))+12], all},
		"no line end, then new rows": {strings.TrimSuffix(span(0, 1500), "\n"), span(1500, 3000)},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			var result *Result
			for _, text := range sessions {
				var err error
				result, _, err = w.runPipe(text)
				w.check(err)
			}
			w.expectUninterrupted(result, all)
		})
	}
}

func TestAPipeThatDivergesFromAReplayIsRefused(t *testing.T) {
	lines := makeRows(rand.New(rand.NewPCG(1, 0)), 600)
	w := newWorkspace(t)
	_, _, err := w.runPipe(strings.Join(lines[:300], ""))
	w.check(err)
	edited := strings.Join(lines[:100], "") + strings.Join(lines[101:], "")
	if _, _, err := w.runPipe(edited); err == nil || !strings.Contains(err.Error(), "none of it is counted") {
		t.Errorf("got %v", err)
	}
	w.cfg.CountReplayed = true
	if result, _, err := w.runPipe(edited); err != nil || result.Points != 899 {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestConstantRowsAreNoReplay(t *testing.T) {
	w := newWorkspace(t)
	_, _, err := w.runPipe(goodRows(100))
	w.check(err)
	if result, notes, err := w.runPipe(goodRows(150)); err != nil || result.Points != 250 || !strings.Contains(notes, "as new") {
		t.Errorf("%+v, %q, %v", result, notes, err)
	}
}

func TestAStoredCheckpointSkipsAReplayAndBecomesPrivate(t *testing.T) {
	w := newWorkspace(t)
	w.cfg = Config{Checkpoint: w.path("state")}
	w.check(os.WriteFile(w.path("state"), storedCheckpoint(t), 0o600))
	w.check(os.Chmod(w.path("state"), 0o644))
	text, err := os.ReadFile("testdata/points.csv")
	w.check(err)
	result, notes, err := w.runPipe(string(text))
	w.check(err)
	info, err := os.Stat(w.path("state"))
	w.check(err)
	if result.Points != 45 || info.Mode().Perm() != 0o600 || !strings.Contains(notes, "holds rows of the input") {
		t.Errorf("%d points, mode %v, notes %q", result.Points, info.Mode(), notes)
	}
}
