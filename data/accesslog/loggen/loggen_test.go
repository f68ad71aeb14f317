package loggen_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/accesslog"
	"github.com/quarry/quarry/data/accesslog/loggen"
)

func generate(t *testing.T, cfg loggen.Config) (string, map[string]loggen.Kind) {
	t.Helper()
	var log strings.Builder
	truth, err := loggen.Write(&log, cfg)
	if err != nil {
		t.Fatal(err)
	}
	return log.String(), truth
}

func TestLogIsInOrderAndEveryClientHasAKind(t *testing.T) {
	for combined, want := range map[bool]accesslog.Format{false: accesslog.Common, true: accesslog.Combined} {
		log, truth := generate(t, loggen.Config{Lines: 20_000, Seed: 1, Combined: combined})
		parser, _ := accesslog.NewParser(accesslog.Config{})
		clients, kinds, lines := map[string]bool{}, map[loggen.Kind]bool{}, 0
		var last time.Time
		for line := range strings.Lines(log) {
			var r traffic.Request
			format, err := parser.Parse(strings.TrimSuffix(line, "\n"), &r)
			kind, known := truth[r.Client]
			if err != nil || format != want || r.Time.Before(last) || !known {
				t.Fatalf("%s: format %v, error %v, known client %v", line, format, err, known)
			}
			clients[r.Client], kinds[kind], last = true, true, r.Time
			lines++
		}
		if lines != 20_000 || len(clients) != len(truth) || len(kinds) != 6 {
			t.Errorf("%d lines, %d of %d clients, %d kinds", lines, len(clients), len(truth), len(kinds))
		}
	}
}

func TestSeedDecidesTheLog(t *testing.T) {
	a, _ := generate(t, loggen.Config{Lines: 500, Seed: 1})
	again, _ := generate(t, loggen.Config{Lines: 500, Seed: 1})
	b, _ := generate(t, loggen.Config{Lines: 500, Seed: 2})
	if a != again || a == b {
		t.Errorf("same seed, same log: %v; other seed, same log: %v", a == again, a == b)
	}
}

func ExampleWrite() {
	var log strings.Builder
	truth, _ := loggen.Write(&log, loggen.Config{Lines: 1000, Seed: 1})
	client, _, _ := strings.Cut(log.String(), " ")
	_, known := truth[client]
	fmt.Println(strings.Count(log.String(), "\n"), known)
	// Output: 1000 true
}
