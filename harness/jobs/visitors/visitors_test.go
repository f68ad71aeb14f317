package visitors_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/engine/enginetest"
	"github.com/quarry/quarry/data/accesslog"
	"github.com/quarry/quarry/data/accesslog/loggen"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/jobs/visitors"
	"github.com/quarry/quarry/harness/model"
)

func write(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := output.WriteBytes(path, content); err != nil {
		t.Fatal(err)
	}
	return path
}

func generate(t *testing.T, cfg loggen.Config) ([]byte, map[string]loggen.Kind) {
	t.Helper()
	var text bytes.Buffer
	truth, err := loggen.Write(&text, cfg)
	if err != nil {
		t.Fatal(err)
	}
	return text.Bytes(), truth
}

func run(t *testing.T, cfg visitors.Config, paths ...string) *visitors.Result {
	t.Helper()
	result, err := visitors.Run(t.Context(), paths, cfg)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestPlantedRobotsGetClustersWithTheirNames(t *testing.T) {
	for seed := range uint64(4) {
		text, truth := generate(t, loggen.Config{Lines: 25_000, Seed: seed, Combined: seed%2 == 0})
		r := run(t, visitors.Config{Seed: seed}, write(t, "a.log", text))
		for kind, name := range map[loggen.Kind]string{loggen.Crawler: "Crawlers", loggen.Scanner: "Scanners", loggen.Poller: "Feed readers"} {
			var planted, named, both float64 // requests
			for i, v := range r.Visits {
				isPlanted, isNamed := truth[v.Client] == kind, strings.HasPrefix(r.Clusters[r.Labels[i]].Name, name)
				for total, counts := range map[*float64]bool{&planted: isPlanted, &named: isNamed, &both: isPlanted && isNamed} {
					if counts {
						*total += float64(v.Requests)
					}
				}
			}
			if !(both/planted >= 0.8 && both/named >= 0.9) {
				t.Errorf("seed %d, %s: recall %.2f, precision %.2f", seed, name, both/planted, both/named)
			}
		}
	}
}

func TestTheAnswerIsTheSameHoweverItIsRun(t *testing.T) {
	text, _ := generate(t, loggen.Config{Lines: 3000, Combined: true})
	half := bytes.IndexByte(text[len(text)/2:], '\n') + len(text)/2 + 1
	older, newer := write(t, "a.log.1", append([]byte("bad\n"), text[:half]...)), write(t, "a.log", text[half:])
	answer := func(cfg accesslog.Config, paths ...string) (summary, labels string) {
		r := run(t, visitors.Config{Config: cfg, K: 5}, paths...)
		var csv strings.Builder
		encoded, err := json.Marshal(r)
		if err := errors.Join(err, r.WriteLabels(&csv)); err != nil {
			t.Fatal(err)
		}
		return string(encoded) + r.String(), csv.String()
	}
	want, wantLabels := answer(accesslog.Config{}, older, newer)
	if got, _ := answer(accesslog.Config{}, newer, older); got != want || strings.Count(wantLabels, "\n") != 3002 {
		t.Error("the order of the files matters, or the labels miss a line")
	}
	for _, opts := range []engine.Options{{Workers: 1}, {Workers: 64}, {Engine: enginetest.Remote{}}} {
		if got, labels := answer(accesslog.Config{Options: opts, PartitionBytes: 40_000}, older, newer); got != want || labels != wantLabels {
			t.Errorf("another answer with %+v", opts)
		}
	}
}

func TestClusterNamesDiffer(t *testing.T) {
	text, _ := generate(t, loggen.Config{Lines: 5000})
	names := map[string]bool{}
	for _, c := range run(t, visitors.Config{K: 25}, write(t, "a.log", text)).Clusters {
		names[c.Name] = true
	}
	if len(names) != 25 {
		t.Errorf("got %v", names)
	}
}

func TestInternalProxyIsNotAVisitor(t *testing.T) {
	const line = `10.0.0.1 - - [03/Feb/2025:10:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "ua"`
	unforwarded := write(t, "a.log", bytes.Repeat([]byte(line+"\n"), 100))
	if r := run(t, visitors.Config{}, unforwarded); len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "may be a proxy") {
		t.Errorf("got %q", r.Warnings)
	}
	forwarded := write(t, "b.log", bytes.Repeat([]byte(line+` "192.0.2.1, 192.0.2.2, 10.0.0.2"`+"\n"), 100))
	for forwardedFor, expected := range map[bool]string{false: "192.0.2.2", true: "192.0.2.1"} {
		r := run(t, visitors.Config{Config: accesslog.Config{ForwardedFor: forwardedFor}}, forwarded)
		if len(r.Warnings) != 0 || r.Visits[0].Client != expected {
			t.Errorf("ForwardedFor = %v: got %q and %s, expected %s", forwardedFor, r.Warnings, r.Visits[0].Client, expected)
		}
	}
}

// A change to the features must keep this file's meaning.
func TestStoredModelStillPredicts(t *testing.T) {
	m, err := model.Load(t.Context(), "testdata/version1.model")
	if err != nil {
		t.Fatal(err)
	}
	request := model.Request{Path: "testdata/small.log"}
	p, err := m.Predict(t.Context(), request)
	if err != nil || !slices.Equal(p.Labels.Values, []int{0, 0, 1, 1, 2, 0, 0}) || !slices.Equal(p.Labels.Skipped, []int{4}) {
		t.Fatalf("got %+v, %v", p, err)
	}
	m.Parameters = []byte(`{"centers":"","names":["a"]}`)
	if _, err := m.Predict(t.Context(), request); !errors.Is(err, model.ErrDamaged) {
		t.Errorf("without centres: %v", err)
	}
}

func ExampleRun() {
	result, err := visitors.Run(context.Background(), []string{"testdata/small.log"}, visitors.Config{})
	if err != nil {
		panic(err)
	}
	for _, c := range result.Clusters {
		fmt.Println(c.Name, c.Visits, c.ErrorRate, c.Paths[0].Name)
	}
	// Unordered output:
	// Quick looks 2 0 /
	// Crawlers 1 0 /about
	// Scanners 1 1 /.env
}
