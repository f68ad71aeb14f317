package stream

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/quarry/quarry/algos/stream/topology"
	"github.com/quarry/quarry/data/objects"
	"github.com/quarry/quarry/data/table"
)

func Example() {
	result, err := Run(context.Background(), "testdata/points.csv", Config{OnEvent: func(e Event) { fmt.Println(e.ID, e.Change, e.Rows) }})
	fmt.Println(result.Points, result.Clusters, err)
	// Output:
	// 0 born 23
	// 1 born 22
	// 45 2 <nil>
}

func storedCheckpoint(t testing.TB) []byte {
	content, err := os.ReadFile("testdata/version1.checkpoint")
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// It was taken after the first 25 rows.
func TestAStoredCheckpointStillResumes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	if err := os.WriteFile(path, storedCheckpoint(t), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := Run(t.Context(), "testdata/points.csv", Config{Checkpoint: path})
	if err != nil || r.Points != 45 || r.Clusters != 2 || len(r.Events) != 2 || r.Window != "10 rows" {
		t.Errorf("%+v, %v", r, err)
	}
}

// stage is a folder with a table that grows, and its checkpoint.
type stage struct {
	*testing.T
	dir string
}

func (s stage) path(name string) string { return filepath.Join(s.dir, name) }

func (s stage) write(name, content string) {
	if err := os.WriteFile(s.path(name), []byte(content), 0o600); err != nil {
		s.Fatal(err)
	}
}

// run reads the table in windows of 10 rows, and returns the content of the label file.
func (s stage) run(table, labels string) (string, error) {
	s.write("rows.csv", table)
	cfg := Config{Checkpoint: s.path("state")}
	if cfg.Eps, cfg.MinPoints, cfg.Window.Rows = 1, 2, 10; labels != "" {
		cfg.Labels = s.path(labels)
	}
	_, err := Run(s.Context(), s.path("rows.csv"), cfg)
	content, _ := os.ReadFile(cfg.Labels)
	return string(content), err
}

func goodRows(n int) string { return strings.Repeat("1.5,2.5\n", n) }

func TestAResumedRunAppendsOnlyToItsOwnLabels(t *testing.T) {
	const header = "x,y\n"
	stale := "label\n" + strings.Repeat("7\n", 99)
	for name, c := range map[string]struct {
		table, first, second, want string
	}{
		"the same file":                  {header + goodRows(25), "a", "a", "label\n" + strings.Repeat("0\n", 45)},
		"a longer file of another run":   {header + goodRows(25), "a", "stale", ""},
		"a new file before any label":    {header + goodRows(5), "a", "b", "label\n" + strings.Repeat("0\n", 25)},
		"a new file after a first NA":    {header + "1.5,\n" + goodRows(5), "", "b", ""},
		"a new file before a waiting NA": {header + goodRows(5) + "1.5,\n" + goodRows(1), "", "b", "label\n0\n0\n0\n0\n0\nNA\n" + strings.Repeat("0\n", 21)},
	} {
		s := stage{t, t.TempDir()}
		s.write("stale", stale)
		if _, err := s.run(c.table, c.first); err != nil {
			t.Fatal(name, err)
		}
		got, err := s.run(c.table+goodRows(20), c.second)
		if refused := strings.Contains(fmt.Sprint(err), "lacks the labels") && (got == "" || got == stale); refused != (c.want == "") || !refused && got != c.want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestOneRunHoldsACheckpointAndLeavesNoLock(t *testing.T) {
	dir := t.TempDir()
	var holders, turns atomic.Int64
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			for range 300 {
				if unlock, err := lockCheckpoint(filepath.Join(dir, "state")); err == nil {
					if turns.Add(1); holders.Add(1) > 1 {
						t.Error("two runs hold it")
					}
					runtime.Gosched()
					holders.Add(-1)
					unlock()
				}
			}
		})
	}
	runs.Wait()
	if left, _ := os.ReadDir(dir); len(left) > 0 || turns.Load() == 0 {
		t.Errorf("%d turns left %v", turns.Load(), left)
	}
}

// bucket serves the files of testdata as objects.
type bucket struct{ objects.Store }

func (bucket) Size(_ context.Context, path string) (int64, error) {
	content, err := os.ReadFile(strings.Replace(path, ":/", "", 1))
	return int64(len(content)), err
}

func (bucket) Read(_ context.Context, path string, offset, _ int64) (io.ReadCloser, error) {
	content, err := os.ReadFile(strings.Replace(path, ":/", "", 1))
	return io.NopCloser(bytes.NewReader(content[offset:])), err
}

func TestAnObjectIsResumedAsAFileIs(t *testing.T) {
	objects.Register("testdata", bucket{})
	cfg := Config{Checkpoint: filepath.Join(t.TempDir(), "state")}
	for range 2 {
		if r, err := Run(t.Context(), "testdata://points.csv", cfg); err != nil || r.Points != 45 {
			t.Fatalf("%+v, %v", r, err)
		}
	}
}

func FuzzPart(f *testing.F) {
	for _, p := range []topology.Part{
		{To: 3, Offsets: []int64{0, 2}, Stamps: []int64{5, 6}, Values: []float64{1, 2}, Faults: []topology.Fault{{Offset: 1}}},
		{To: 3, Offsets: []int64{2}, Stamps: []int64{5}, Summaries: []topology.Summary{{Rows: 3}}},
		{To: 3, Offsets: []int64{2}, Values: []float64{1}},
		{Partition: -1},
	} {
		encoded, _ := encodePart(&p)
		f.Add(string(encoded))
	}
	f.Fuzz(func(t *testing.T, encoded string) {
		for share := range 2 {
			s := setup{ShareRows: share, Messages: table.Messages{Schema: table.Schema{Columns: []string{"x"}}}}
			merger, sink := topology.NewMerger(make([]topology.Position, 1)), collector{cols: 1, timed: true, window: int64(share)}
			if p, ok := s.decodePart(encoded, 1); ok && merger.Offer(p) {
				if merger.Merge([]int64{p.To}, &sink); sink.batch.rows.Len() > len(p.Offsets) {
					t.Errorf("%+v gave %+v", p, sink.batch)
				}
			}
		}
	})
}

func FuzzQuery(f *testing.F) {
	for _, query := range []string{"10", `{"horizon": "1h"}`, `"9223372036854775807"`, "\xff", ""} {
		f.Add([]byte(query))
	}
	r := new(run)
	if err := r.load(storedCheckpoint(f)); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, query []byte) {
		reply := r.reply(query)
		if _, err := json.Marshal(reply); err != nil || (reply.Answer == nil) == (reply.Error == "") || reply.Answer != nil && reply.Points > r.Good {
			t.Errorf("%q gave %v, %v", query, reply, err)
		}
	})
}

func FuzzCheckpoint(f *testing.F) {
	f.Add(storedCheckpoint(f))
	f.Add([]byte("quarry-checkpoint 1 0\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if r := new(run); r.load(content) == nil && r.clusterer.Status().Points != 20 {
			t.Errorf("a changed checkpoint is accepted: %+v", r.clusterer.Status())
		}
	})
}
