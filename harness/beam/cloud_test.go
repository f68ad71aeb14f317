package beam

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/quarry/quarry/data/input"
)

func serveS3(t *testing.T, handler http.Handler) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
}

func TestEverythingInAnObjectStore(t *testing.T) {
	backend := s3mem.New()
	if err := backend.CreateBucket("data"); err != nil {
		t.Fatal(err)
	}
	serveS3(t, gofakes3.New(backend).Server())
	r, dir := startPrism(t), t.TempDir()
	writeInputs(t, dir)
	writeInputs(t, "s3://data")
	read := func(path string) string {
		in, err := input.Open(t.Context(), path, "")
		if err != nil {
			t.Fatal(err)
		}
		defer in.Close()
		content, _ := io.ReadAll(in)
		return string(content)
	}
	for _, name := range []string{"kmeans", "dedup"} {
		args := strings.Fields(commands[name])
		want := outcome(t, command(t, dir, "quarry", args...))
		args[1], args[len(args)-1] = "s3://data/"+args[1], "s3://data/out"
		got := outcome(t, command(t, dir, "quarry-beam", slices.Concat(args, r.flags("s3://data/work/"))...))
		if got = strings.ReplaceAll(got, "s3://data/", ""); got != want || read("s3://data/out") != read(dir+"/out") {
			t.Errorf("on Beam: %.1500s\nlocally: %.1500s", got, want)
		}
	}
	if left, err := backend.ListBucket("data", &gofakes3.Prefix{HasPrefix: true, Prefix: "work"}, gofakes3.ListBucketPage{}); err != nil || len(left.Contents) > 0 {
		t.Errorf("left %d objects behind: %v", len(left.Contents), err)
	}

	store, broken := &cloud{idleTimeout: time.Minute}, errors.New("broken")
	err := store.Write(t.Context(), "s3://data/half", func(w io.Writer) error {
		_, err := io.WriteString(w, "half")
		return errors.Join(err, broken)
	})
	if _, missing := store.Size(t.Context(), "s3://data/half"); !errors.Is(err, broken) || !errors.Is(missing, fs.ErrNotExist) {
		t.Errorf("a failed write gave %v, and then the object %v", err, missing)
	}
}

func TestSilentObjectStore(t *testing.T) {
	serveS3(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	_, err := (&cloud{idleTimeout: 200 * time.Millisecond}).Read(t.Context(), "s3://silent/key", 0, -1)
	expectError(t, err, "s3://silent did not answer within 200ms")
}
