package weblog

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

// tiny is a run that takes about a second.
var tiny = []string{
	"lines=4000", "hosts.lines=3000", "max_k=4", "sizes=1,2,3", "partitions=4", "workers=1,8", "sample_rows=200",
	"phase1.beta=2", "phase1.seeds=2", "speedup.repeats=1", "time.seeds=2", "samples.rows=50,100", "samples.seeds=1",
	"classifiers.folds=3", "starts.k=2,5", "starts.seeds=2", "planted.lines=2000", "planted.seeds=1",
}

func useStandIn(t *testing.T) {
	for _, name := range []string{"QUARRY_DATA", "XDG_CACHE_HOME", "HOME"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("QUARRY_OFFLINE", "1")
}

func run(t *testing.T, options experiment.Options) results.Set {
	t.Helper()
	tables, err := Paper.Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return tables
}

func TestReplayOnTheStandIn(t *testing.T) {
	useStandIn(t)
	tables, again := run(t, experiment.Options{Set: tiny}), run(t, experiment.Options{Set: tiny})
	for _, table := range tables {
		if labelled := strings.Contains(table.Provenance.Warning(), "Stand-in"); labelled == (table.Name == "table3") {
			t.Errorf("%s has the warning %q", table.Name, table.Provenance.Warning())
		}
		if table.Chart != nil || strings.HasPrefix(table.Name, "fig") {
			if _, err := table.Render(chart.SVG); err != nil {
				t.Error(err)
			}
		}
		for i := range table.Len() {
			if other := again.Get(table.Name).Row(i); !table.Has(chart.BasisColumn) && !slices.Equal(table.Row(i), other) {
				t.Errorf("%s has %v, and in a second run %v", table.Name, table.Row(i), other)
			}
		}
	}
	if statements := experiment.State(tables, gains...); len(statements) != len(gains) {
		t.Errorf("the tables support only %v", statements)
	}
	for _, finding := range Paper.Judge(tables) {
		if finding.Verdict != experiment.NotCheckable || finding.Measured == "" {
			t.Errorf("%q is %s, with %q: %s", finding.Text, finding.Verdict, finding.Measured, finding.Reason)
		}
	}
}

// The values were counted with awk.
func TestKnownValuesOfTheRealLog(t *testing.T) {
	t.Setenv("QUARRY_OFFLINE", "1")
	tables := run(t, experiment.Options{Only: []string{"log"}})
	totals, hosts := tables.Get("log-totals"), tables.Get("fig1")
	if totals.Provenance.Provisional() {
		t.Skip("the NASA log is not in QUARRY_DATA")
	}
	for i, want := range []string{
		"[170455 12777 4192469112 153869 6356 9346 825 2045]",
		"[200000 14867 4878447174 180766 7480 10704 990 2421]",
	} {
		if got := fmt.Sprint(totals.Row(i)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if requests := hosts.Floats("requests"); len(requests) != 10 || requests[0] != 2045 {
		t.Errorf("figure 1 has %v", requests)
	}
}

func TestBestSetting(t *testing.T) {
	setting := func(name string, squaredError float64, iterations ...float64) trial {
		return trial{method{name: name}, []float64{squaredError}, iterations}
	}
	first := setting("first", 100, 10, 12, 14)
	for want, other := range map[string]trial{
		"first":   setting("quicker by chance", 100, 9, 10, 11),
		"quicker": setting("quicker", 100.05, 5, 6, 7),
		"closer":  setting("closer", 99, 50, 60, 70),
	} {
		if got := (&grid{settings: []trial{first, other}}).best().name; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestResampleAddsTheJitter(t *testing.T) {
	drawn := resample(rows.Block{Cols: 1, Data: []float64{3}}, 10_000, 0.01, 1)
	if mean, spread := stat.MeanStdDev(drawn.Data, nil); drawn.Len() != 10_000 || math.Abs(mean-3) > 1e-3 || math.Abs(spread-0.01) > 1e-3 {
		t.Errorf("%d rows of mean %g and spread %g", drawn.Len(), mean, spread)
	}
}
