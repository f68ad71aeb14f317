package dedup_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/engine/enginetest"
	"github.com/quarry/quarry/algos/metrics"
	"github.com/quarry/quarry/data/catalog"
	"github.com/quarry/quarry/data/dupgen"
)

var configs = map[string]dedup.Config{
	"logs": {}, "loose logs": {Threshold: 0.6}, "records": {Mode: dedup.Records}, "strict records": {Mode: dedup.Records, Threshold: 1},
	"paper": {Method: dedup.Paper, SplitLines: 100}, "strict paper": {Method: dedup.Paper, Threshold: 1}, "snm": {Method: dedup.SNM}, "mpn": {Method: dedup.MPN},
}

func fit(t testing.TB, lines []string, cfg dedup.Config) *dedup.Result {
	t.Helper()
	r, err := dedup.Fit(context.Background(), lines, cfg)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func compare[T comparable](t *testing.T, truth []T, r *dedup.Result) *metrics.Contingency {
	t.Helper()
	table, err := metrics.NewContingency(truth, r.Labels)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func asRecords(lines []string, separator string) []string {
	records := make([]string, len(lines))
	for i, line := range lines {
		records[i] = dedup.Record(strings.Split(line, separator)...)
	}
	return records
}

func TestSmallFiles(t *testing.T) {
	for _, mode := range []string{"logs", "records"} {
		text, err := os.ReadFile("testdata/" + mode + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		for file := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
			var truth []byte
			var lines []string
			for line := range strings.SplitSeq(file, "\n") {
				if line[0] != '#' {
					truth, lines = append(truth, line[0]), append(lines, line[2:])
				}
			}
			if mode == "records" {
				lines = asRecords(lines, "|")
			}
			if r := fit(t, lines, configs[mode]); len(lines) > 0 && compare(t, truth, r).GroupingAccuracy() < 1 {
				t.Errorf("as %s, got the groups %v for\n%s", mode, r.Labels, file)
			}
		}
	}
}

func TestColourCodesHideNoWord(t *testing.T) {
	r := fit(t, []string{"test 1 \x1b[1;32mgood\x1b[0m", "test 2 \x1b[1;31mbad\x1b[0m", "test 3 good"}, dedup.Config{})
	if !slices.Equal(r.Labels, []int{0, 1, 0}) {
		t.Errorf("got the groups %v", r.Labels)
	}
}

func TestOneOfThreeCopiesStays(t *testing.T) {
	for name, cfg := range configs {
		for _, line := range []string{"fan ok", "", "12", "the", "正常", "\xff"} {
			r := fit(t, []string{line, line, line}, cfg)
			if !slices.Equal(r.Kept, []int{0}) || !slices.Equal(r.Scores, []float32{1, 1, 1}) {
				t.Errorf("%s of %q kept %v with scores %v", name, line, r.Kept, r.Scores)
			}
		}
		if r := fit(t, nil, cfg); len(r.Kept) > 0 {
			t.Errorf("%s of nothing kept %v", name, r.Kept)
		}
	}
}

func TestLinesThatDoNotDecodeMatchOnlyCopies(t *testing.T) {
	lines := []string{"the pump at the east gate is \xff", "the pump at the east gate is \xfe", "\x81\x30 pump", "\x81\x31 pump", "other words", "more text"}
	for name, cfg := range configs {
		if r := fit(t, lines, cfg); len(r.Kept) != len(lines) {
			t.Errorf("%s gave the groups %v", name, r.Labels)
		}
	}
}

func TestNearnessIsNotTransitive(t *testing.T) {
	for _, c := range []struct {
		cfg   dedup.Config
		lines []string
	}{
		{dedup.Config{Threshold: 0.7}, []string{"red green blue pink", "red green blue grey", "red green teal grey"}},
		{dedup.Config{Mode: dedup.Records}, []string{"margaret wilson", "margaret wilsen", "margaret wilsem"}},
	} {
		if r := fit(t, c.lines[1:], c.cfg); len(r.Kept) != 1 {
			t.Errorf("%q are not near", c.lines[1:])
		}
		if r := fit(t, c.lines, c.cfg); !slices.Equal(r.Labels, []int{0, 0, 1}) {
			t.Errorf("%q gave the groups %v, want only the second to go", c.lines, r.Labels)
		}
	}
}

func names(random *rand.Rand, n int) []string {
	list := make([]string, n)
	for i := range list {
		for range 3 {
			list[i] += string("bdfgklmnprstvz"[random.IntN(14)]) + string("aiou"[random.IntN(4)])
		}
	}
	return list
}

func TestNamesThatChangeTogetherAreLearnt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var lines []string
	var truth []int
	for i := range 300 {
		name := names(random, 3)
		wording := []string{"%s sent a parcel to %s through %s", "%s took a parcel from %s through %s", "%s asked %s about the depot at %s"}[i%3]
		lines, truth = append(lines, fmt.Sprintf(wording, name[0], name[1], name[2])), append(truth, i%3)
	}
	if r := fit(t, lines, dedup.Config{}); compare(t, truth, r).GroupingAccuracy() < 1 {
		t.Errorf("got %d groups, want 3", len(r.Sizes))
	}
}

func TestEverydayWordsAmongPlentyOfNames(t *testing.T) {
	packages := append(names(rand.New(rand.NewPCG(1, 1)), 40), "less", "patch", "lib-error-dev", "py3-parsing", "lib2")
	var lines []string
	var truth []int
	for i, name := range packages {
		for event, wording := range []string{"install %s:%s <none> 1.2", "status unpacked %s:%s 1.2", "status installed %s:%s 1.2", "purge %s:%s 1.2"} {
			if event < 3 || i < 3 { // too few to learn from, but the names are known by then
				lines, truth = append(lines, "10:00:00 "+fmt.Sprintf(wording, name, []string{"amd64", "all"}[i%2])), append(truth, event)
			}
		}
	}
	r := fit(t, lines, dedup.Config{})
	groups, err := r.Largest(t.Context(), 1)
	if err != nil || compare(t, truth, r).GroupingAccuracy() < 1 || groups[0].Template != "<*> install <*>" {
		t.Errorf("got %d groups, the largest %v: %v", len(r.Kept), groups, err)
	}
}

// The customers' details agree far beyond chance, but the file shows that amounts and dates tell rows apart.
func TestRepeatOrdersAreKept(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var rows []string
	for range 500 {
		customer := dedup.Record(append(names(random, 4), fmt.Sprint(random.IntN(1e10)), fmt.Sprint(random.IntN(1e5)))...)
		for order := range 3 {
			rows = append(rows, dedup.Record(customer, fmt.Sprint(100*order+random.IntN(100))))
		}
	}
	if r := fit(t, rows, configs["records"]); len(r.Kept) != len(rows) {
		t.Errorf("kept %d of %d orders", len(r.Kept), len(rows))
	}
}

func TestTemplatesAndRareValues(t *testing.T) {
	var lines []string
	for i := range 40_000 {
		status := 200
		if i == 30_000 {
			status = 500
		}
		lines = append(lines, fmt.Sprintf("2024-01-0%d 10:%02d:00 served /p/%d with status %d cached=%t", 1+i%2, i%3, i, status, i%4 == 0))
	}
	groups, err := fit(t, append(lines, "42"), dedup.Config{}).Largest(t.Context(), 5)
	want := []dedup.Group{
		{Lines: 40_000, Template: "<*> served <*> with status <*> cached=<*>", Variables: []dedup.Variable{
			{After: "status", Values: []dedup.Value{{Text: "200", Lines: 39_999}, {Text: "500", Lines: 1}}},
			{After: "cached", Values: []dedup.Value{{Text: "false", Lines: 30_000}, {Text: "true", Lines: 10_000}}},
		}},
		{Label: 1, Lines: 1, Template: "42"},
	}
	if err != nil || !reflect.DeepEqual(groups, want) {
		t.Errorf("got %+v, %v", groups, err)
	}
}

func TestSameAnswerOnAnyEngine(t *testing.T) {
	for name, cfg := range configs {
		n := map[string]int{"logs": 3000, "records": 13_000}[name] // several partitions
		lines := asRecords(dupgen.Generate(max(n, 400), 1).Lines, ",")
		var first []any
		for _, on := range []engine.Options{{Workers: 1}, {Workers: 3}, {Engine: enginetest.Remote{}}} {
			cfg.Options = on
			r := fit(t, lines, cfg)
			groups, err := r.Largest(t.Context(), 3)
			if got := []any{r.Labels, r.Scores, r.Kept, groups}; first == nil {
				first = got
			} else if err != nil || !reflect.DeepEqual(got, first) {
				t.Errorf("%s gives another answer on %+v: %v", name, on, err)
			}
		}
	}
}

func TestBadConfigsAndCancellation(t *testing.T) {
	for _, cfg := range []dedup.Config{{Threshold: 1.5}, {Threshold: -1}, {Threshold: math.NaN()}, {Method: "none"}, {Mode: "rows"}, {Window: -1}} {
		if _, err := dedup.Fit(t.Context(), []string{"a"}, cfg); err == nil {
			t.Errorf("%+v was accepted", cfg)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := dedup.Fit(ctx, []string{"a"}, dedup.Config{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestRecordsOfTheGenerator(t *testing.T) {
	log := dupgen.Generate(10_000, 2)
	if scores := compare(t, log.Labels, fit(t, asRecords(log.Lines, ","), configs["records"])).Pairwise(); scores.F1 < 0.97 || scores.Precision < 0.999 {
		t.Errorf("got %+v", scores)
	}
}

func TestLoghub(t *testing.T) {
	for _, name := range catalog.SystemLogs() {
		log, err := catalog.Catalog{Offline: true}.SystemLog(t.Context(), name)
		if err != nil {
			t.Fatal(err)
		}
		if log.StandIn {
			t.Skip("the Loghub samples are not in QUARRY_DATA")
		}
		if table := compare(t, log.Labels, fit(t, log.Lines, dedup.Config{})); table.Pairwise().F1 < 0.97 || table.GroupingAccuracy() < 0.9 {
			t.Errorf("%s has F1 %.3f and accuracy %.3f", name, table.Pairwise().F1, table.GroupingAccuracy())
		}
	}
}

// Quadratic work on any of these would run for minutes.
func TestVeryLongLines(t *testing.T) {
	for _, unit := range []string{"word ", "/a,", "' ", "a='b ", `k="`, "[(", "<", "汉", "1 ", "a1,", "-", ".", "x.y(", "<-", "\x1f"} {
		long := strings.Repeat(unit, 30_000)
		for _, name := range []string{"loose logs", "records"} {
			r := fit(t, []string{"start " + long + " 1", "start " + long + " 2", "start " + long + " 1"}, configs[name])
			if _, err := r.Largest(t.Context(), 1); err != nil || r.Labels[2] != 0 {
				t.Errorf("%s of %q gave %v, %v", name, unit, r.Labels, err)
			}
		}
	}
}
