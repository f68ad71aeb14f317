package catalog

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const sample = "1,2,b\n3,4,a\n5,6,b\n"

// publish makes the catalogue one table, "sample", that a loopback server
// publishes, and returns a Catalog with empty folders that may download it.
func publish(t *testing.T, handler http.HandlerFunc) Catalog {
	t.Helper()
	server := httptest.NewServer(handler)
	all := sets
	t.Cleanup(func() { sets = all; server.Close(); silentHosts.Clear() })
	sets = []Set{{
		Name: "sample", Rows: 3,
		files:  []file{whole(server.URL+"/sample.data.gz", checksum([]byte(sample)), int64(len(sample)))},
		format: tableFormat{features: 2, classSizes: []int{1, 2}},
	}}
	t.Setenv("QUARRY_OFFLINE", "0")
	return Catalog{Dir: t.TempDir(), Cache: t.TempDir()}
}

func serve(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) }
}

func refuse(t *testing.T) http.HandlerFunc {
	return func(http.ResponseWriter, *http.Request) { t.Error("a download was started") }
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	w.Close()
	return packed.String()
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func wantSample(t *testing.T, c Catalog) {
	t.Helper()
	table, err := c.Table(t.Context(), "sample")
	if err != nil {
		t.Fatal(err)
	}
	if table.StandIn || table.SHA256 != checksum([]byte(sample)) || table.X.At(2, 1) != 6 || table.Classes[table.Labels[1]] != "a" {
		t.Errorf("got %+v", table)
	}
}

func TestDownloadsOnce(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"plain":   serve(sample),
		"gzipped": serve(gzipped(sample)),
		"unpacked by the client": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			serve(gzipped(sample))(w, r)
		},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			c := publish(t, func(w http.ResponseWriter, r *http.Request) { requests.Add(1); handler(w, r) })
			var received int64
			c.Progress = func(_ string, n, _ int64) { received = n }
			wantSample(t, c)
			wantSample(t, c)
			if requests.Load() != 1 || received == 0 {
				t.Errorf("%d requests, progress at %d bytes", requests.Load(), received)
			}
			if paths, err := c.Locate(sets[0]); err != nil || len(paths) != 1 || paths[0] != filepath.Join(c.Cache, "sample.data") {
				t.Errorf("Locate = %q, %v", paths, err)
			}
		})
	}
}

func TestFailedDownloadLeavesNothingAndExplainsTheStandIn(t *testing.T) {
	for _, test := range []struct {
		name, reason string
		handler      http.HandlerFunc
	}{
		{"missing", "404 Not Found", http.NotFound},
		{"wrong", "checksum", serve(strings.ToUpper(sample))},
		{"short", "checksum", serve(sample[:5])},
		{"cut off", "unexpected EOF", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(len(sample)))
			serve(sample[:5])(w, r)
		}},
		{"cut-off gzip", "unexpected EOF", serve(gzipped(sample)[:20])},
		{"too long", "longer than 18 bytes", serve(gzipped(strings.Repeat(sample, 100_000)))},
		{"stalled before the header", "nothing arrived", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
		{"stalled in the body", "nothing arrived", func(w http.ResponseWriter, r *http.Request) {
			serve(sample[:5])(w, r)
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := publish(t, test.handler)
			if strings.HasPrefix(test.name, "stalled") {
				c.Timeout = 50 * time.Millisecond
			}
			if _, err := c.Fetch(t.Context(), sets[0]); !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), test.reason) {
				t.Errorf("Fetch: %v, want %q", err, test.reason)
			}
			table, err := c.Table(t.Context(), "sample")
			if err != nil || !table.StandIn || table.SHA256 != "" || !strings.Contains(table.Note, test.reason) {
				t.Errorf("Table = %+v, %v", table, err)
			}
			if left, _ := fs.Glob(os.DirFS(c.Cache), "*"); len(left) > 0 {
				t.Errorf("the cache holds %q", left)
			}
		})
	}
}

func TestLoadersWaitOnceForASilentHost(t *testing.T) {
	var awake atomic.Bool
	c := publish(t, func(w http.ResponseWriter, r *http.Request) {
		if !awake.Load() {
			<-r.Context().Done()
		}
		serve(sample)(w, r)
	})
	for _, c.Timeout = range []time.Duration{50 * time.Millisecond, time.Minute} {
		if table, err := c.Table(t.Context(), "sample"); err != nil || !table.StandIn {
			t.Fatalf("Table = %+v, %v", table, err)
		}
		awake.Store(true)
	}
	if _, err := c.Fetch(t.Context(), sets[0]); err != nil {
		t.Errorf("Fetch does not try again: %v", err)
	}
}

func TestCancelledDownloadIsAnErrorAndNoStandIn(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := publish(t, func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() })
	if _, err := c.Table(ctx, "sample"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestOfflineDownloadsNothing(t *testing.T) {
	c := publish(t, refuse(t))
	t.Setenv("QUARRY_OFFLINE", "1")
	table, err := c.Table(t.Context(), "sample")
	if err != nil || !table.StandIn || !strings.Contains(table.Note, "QUARRY_OFFLINE") {
		t.Errorf("got %+v, %v", table, err)
	}
}

func TestOwnFolderComesBeforeTheCache(t *testing.T) {
	for name, text := range map[string]string{"sample.data": sample, "sample.data.gz": gzipped(sample)} {
		c := publish(t, refuse(t))
		write(t, c.Dir, name, text)
		write(t, c.Cache, "sample.data", "damaged")
		t.Setenv("QUARRY_DATA", c.Dir)
		c.Dir = ""
		wantSample(t, c)
	}
}

func TestDamagedFileIsAnError(t *testing.T) {
	for _, text := range []string{"", sample[:6], sample + "\n", gzipped(sample)[:20]} {
		c := publish(t, refuse(t))
		sets[0].files = append([]file{whole(sets[0].files[0].url+"/absent", "", 1)}, sets[0].files...)
		write(t, c.Dir, "sample.data", text)
		_, err := c.Table(t.Context(), "sample")
		if err == nil || errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), filepath.Join(c.Dir, "sample.data")) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestHeadOfALongerFile(t *testing.T) {
	longer := gzipped(sample + "7,8,c\n")
	for _, local := range []bool{false, true} {
		c := publish(t, serve(longer))
		sets[0].files[0].editions[0].head = true
		if local {
			c.Offline = true
			write(t, c.Dir, "sample.data.gz", longer)
		}
		wantSample(t, c)
	}
}

func TestExport(t *testing.T) {
	offline := Catalog{Dir: t.TempDir(), Cache: t.TempDir(), Offline: true}
	for name, lines := range map[string]int{"apache": 10_000, Names()[len(sets)-1]: 2000} {
		var text strings.Builder
		if origin, err := offline.Export(t.Context(), name, &text); err != nil || !origin.StandIn || strings.Count(text.String(), "\n") != lines {
			t.Errorf("%s: %d lines from %+v, %v", name, strings.Count(text.String(), "\n"), origin, err)
		}
	}
	var text strings.Builder
	if origin, err := publish(t, serve(sample)).Export(t.Context(), "sample", &text); err != nil || origin.StandIn || text.String() != "x1,x2,class\n"+sample {
		t.Errorf("got %q from %+v, %v", text.String(), origin, err)
	}
}
