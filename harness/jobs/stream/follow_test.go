package stream

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func (w *workspace) appendText(name, text string) {
	file, err := os.OpenFile(w.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	w.check(err)
	defer file.Close()
	_, err = file.WriteString(text)
	w.check(err)
}

// rotate shifts the numbered files as logrotate does, and then renames or truncates the input.
func (w *workspace) rotate(rotatedCount int, copyTruncate bool) {
	for i := rotatedCount; i > 0; i-- {
		w.check(os.Rename(w.path(fmt.Sprint("rows.csv.", i)), w.path(fmt.Sprint("rows.csv.", i+1))))
	}
	if !copyTruncate {
		w.check(os.Rename(w.path("rows.csv"), w.path("rows.csv.1")))
		return
	}
	w.appendText("rows.csv.1", w.readFile("rows.csv"))
	w.check(os.Truncate(w.path("rows.csv"), 0))
}

// drainFollowed follows the input with a context that is done, and so reads what is there.
func (w *workspace) drainFollowed() (*Result, error) {
	ctx, stop := context.WithCancel(w.Context())
	stop()
	cfg := w.cfg
	cfg.Follow = true
	return Run(ctx, w.path("rows.csv"), cfg)
}

func TestFollowingRotationsAcrossRestartsEqualsOneRun(t *testing.T) {
	const header = "x,y\n"
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1))
			body := strings.Join(makeRows(random, 2000), "")
			w := newWorkspace(t)
			w.appendText("rows.csv", header+body[:300])
			_, err := w.drainFollowed()
			w.check(err)
			rest, rotatedCount := body[300:], 0
			for range 6 {
				length := 1 + random.IntN(len(rest)/3)
				repeatsHeader := random.IntN(2) == 0
				if repeatsHeader {
					length += strings.IndexByte(rest[length:], '\n') + random.IntN(2) // with or without its line end
				}
				w.appendText("rows.csv", rest[:length])
				if rest = rest[length:]; random.IntN(2) == 0 {
					_, err = w.drainFollowed()
					w.check(err)
				}
				if random.IntN(3) == 0 {
					continue
				}
				w.rotate(rotatedCount, random.IntN(2) == 0)
				if rotatedCount++; repeatsHeader {
					w.appendText("rows.csv", header)
					rest = strings.TrimPrefix(rest, "\n")
				}
			}
			w.appendText("rows.csv", rest)
			// A stopped follower reads for a limited time, so a slow machine may need several runs.
			result, err := w.drainFollowed()
			for attempt := 0; err == nil && result.Points < 2000 && attempt < 5; attempt++ {
				result, err = w.drainFollowed()
			}
			w.check(err)
			w.expectUninterrupted(result, header+body)
		})
	}
}

func TestFollowingMatchesASuccessorsColumnsByName(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.appendText("rows.csv", "user,x,y\n"+strings.Repeat("alice,1.5,20.5\n", 10))
	_, err := w.drainFollowed()
	w.check(err)
	w.rotate(0, false)
	w.appendText("rows.csv", "y,x\n"+strings.Repeat("20.5,1.5\n", 10))
	sample := w.loadProgress().Sample
	result, err := w.drainFollowed()
	w.check(err)
	if result.Points != 20 || result.Clusters != 1 || strings.Contains(string(sample.Rows), "alice") {
		t.Errorf("%+v from a checkpoint with the sample %s", result, sample.Rows)
	}
}

func (w *workspace) loadProgress() progress {
	r := new(run)
	w.check(r.load([]byte(w.readFile("state"))))
	return r.progress
}

func TestFollowingARewrittenFileCountsItsRowsOnce(t *testing.T) {
	w := newWorkspace(t)
	lines := makeRows(rand.New(rand.NewPCG(1, 0)), 300)
	w.appendText("rows.csv", "x,y\n"+strings.Join(lines[:200], ""))
	_, err := w.drainFollowed()
	w.check(err)
	rewritten := strings.ReplaceAll("x,y\n"+strings.Join(lines, ""), "\n", "\r\n")
	w.check(os.WriteFile(w.path("rows.csv"), []byte(rewritten), 0o600))
	for range 2 {
		result, err := w.drainFollowed()
		w.check(err)
		w.expectUninterrupted(result, rewritten)
	}
}

func TestFollowingRefusesAnEditedFileBesideItsBackup(t *testing.T) {
	t.Parallel()
	lines := makeRows(rand.New(rand.NewPCG(1, 0)), 300)
	for _, deletedIndex := range []int{0, 5, 150} {
		w := newWorkspace(t)
		w.appendText("rows.csv", "x,y\n"+strings.Join(lines, ""))
		_, err := w.drainFollowed()
		w.check(err)
		w.check(os.Rename(w.path("rows.csv"), w.path("rows.csv.bak")))
		edited := slices.Concat(lines[:deletedIndex], lines[deletedIndex+1:], makeRows(rand.New(rand.NewPCG(2, 0)), 10))
		w.appendText("rows.csv", "x,y\n"+strings.Join(edited, ""))
		// Without its first row, the file is a replay of the stream's last rows.
		result, err := w.drainFollowed()
		if refused := err != nil && strings.Contains(err.Error(), "none of it is counted"); !refused && (deletedIndex > 0 || result.Points != 310) {
			t.Errorf("without row %d: %+v, %v", deletedIndex, result, err)
		}
	}
}

func TestFollowingWaitsForConclusiveFirstLines(t *testing.T) {
	for _, start := range []string{"# sensor 7\n# started today\nx,y\n", "Sensor 7\nFirst floor\nx,y\n", "x,y\n1.5,\n2.5,\n"} {
		t.Run(start, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			w.appendText("rows.csv", start)
			body := strings.Join(makeRows(rand.New(rand.NewPCG(1, 0)), 100), "")
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			// The rows come after the half second for which a reader waits for a full sample.
			time.AfterFunc(1500*time.Millisecond, func() {
				defer stop()
				w.appendText("rows.csv", body)
			})
			w.cfg.Follow = true
			result, err := Run(ctx, w.path("rows.csv"), w.cfg)
			w.check(err)
			w.expectUninterrupted(result, start+body)
		})
	}
}

func TestFollowingAFileWithNoRowsEndsCleanly(t *testing.T) {
	for _, text := range []string{"", "x,", "x,y\n"} {
		w := newWorkspace(t)
		w.appendText("rows.csv", text)
		if result, err := w.drainFollowed(); err != nil || result.Points != 0 || !strings.HasPrefix(result.String(), "0 rows") {
			t.Errorf("%q: %+v, %v", text, result, err)
		}
	}
}

func TestARotatedFileIsNamedWithoutFollow(t *testing.T) {
	w := newWorkspace(t)
	_, err := w.runFile("x,y\n" + goodRows(20))
	w.check(err)
	w.rotate(0, false)
	if _, err := w.runFile("x,y\n7.5,8.5\n"); err == nil || !strings.Contains(err.Error(), "rows.csv.1, and --follow") {
		t.Errorf("got %v", err)
	}
	if result, err := w.drainFollowed(); err != nil || result.Points != 21 {
		t.Errorf("%+v, %v", result, err)
	}
}
