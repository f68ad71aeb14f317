package experiment

import (
	"context"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/results"
)

func TestSummarize(t *testing.T) {
	// The confidence is 1 - 2 P(B < rank) for B binomial on n fair trials.
	for n, want := range map[int]Summary{
		2:  {1.5, 1, 2, 0.5, 2},
		5:  {3, 1, 5, 1 - 2.0/32, 5},
		6:  {3.5, 1, 6, 1 - 2.0/64, 6},
		10: {5.5, 2, 9, 1 - 2*11.0/1024, 10},
		20: {10.5, 6, 15, 1 - 2*21700.0/1048576, 20},
	} {
		samples := []float64{math.NaN()}
		for i := range n {
			samples = append(samples, float64(n-i))
		}
		got := Summarize(samples)
		if math.Abs(got.Confidence-want.Confidence) < 1e-12 {
			got.Confidence = want.Confidence
		}
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if one := Summarize([]float64{7}); one.Median != 7 || !math.IsNaN(one.Low) || one.Confidence != 0 {
		t.Errorf("one sample gives %+v", one)
	}
}

func TestSweep(t *testing.T) {
	times := func(name string, factor int) Method[int] {
		return Method[int]{name, func(_ context.Context, x int, seed uint64) (float64, error) {
			return float64(factor*x) + float64(seed), nil
		}}
	}
	sweep := Sweep[int]{
		Over: results.Int("k", ""), Values: []int{1, 2}, Measure: results.Float("error", ""),
		Methods: []Method[int]{times("a", 10), times("b", 100)}, Repeats: 3, Seed: 1,
	}
	table, err := sweep.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(table.Floats("error"), []float64{12, 22, 102, 202}) || !slices.Equal(table.Floats("error_low"), []float64{11, 21, 101, 201}) {
		t.Errorf("got\n%v", table)
	}
	if svg, err := table.Render(chart.SVG); !strings.Contains(string(svg), "Medians of 3 runs, with 75% confidence intervals.") {
		t.Errorf("the figure does not say what its intervals are (error %v)", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := sweep.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled sweep gives %v", err)
	}
}

var double = engine.NewTask("experiment.double", func(_ context.Context, _ int, n int, by int) (int, error) { return n * by, nil })

func TestScaling(t *testing.T) {
	job := Job{Name: "double", Published: map[int]float64{4: 3}, Run: func(ctx context.Context, on engine.Options) error {
		_, err := engine.Collect(ctx, on.Runner(), engine.Map(engine.From(make([]int, 16)), double, 2))
		return err
	}}
	table, err := Scaling{Jobs: []Job{job}, Workers: []int{4, 1, 1000}, Repeats: 1}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	simulated, measured := table.Where("basis", results.Simulated), table.Where("basis", results.Measured)
	if !slices.Equal(simulated.Floats("workers"), []float64{1, 4, 1000}) || slices.Contains(measured.Floats("workers"), 1000) || measured.Floats("speedup")[0] != 1 {
		t.Fatalf("got\n%v", table)
	}
	at4 := func(column string) float64 { return simulated.Floats(column)[1] }
	for name, pair := range map[string][2]float64{
		"time":       {at4("time"), at4("compute") + at4("overhead")},
		"speedup":    {at4("speedup"), simulated.Floats("time")[0] / at4("time")},
		"efficiency": {at4("efficiency"), at4("speedup") / 4},
		"published":  {at4("efficiency_published"), 0.75},
	} {
		if !(math.Abs(pair[0]-pair[1]) < 1e-9) {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
	if compute := under(table, overheadAlone).Where("basis", results.Simulated).Floats("compute"); !slices.Equal(compute, []float64{0, 0, 0}) {
		t.Errorf("the overhead alone has compute %v", compute)
	}
}

func TestOwnJobInAnotherModule(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	checkout, _ := filepath.Abs("../..")
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/ownjob")); err != nil {
		t.Fatal(err)
	}
	// With Quarry's own requirements the build needs no module that is not yet in the cache.
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(checkout, name))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), content, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	const quarry = "github.com/quarry/quarry"
	edit := []string{"mod", "edit", "-module", "example.com/ownjob", "-require", quarry + "@v0.0.0", "-replace", quarry + "=" + checkout}
	for _, args := range [][]string{edit, {"run", "."}} {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOFLAGS=", "GOPROXY=off", "GOWORK=off")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, out)
		}
	}
	svg, _ := os.ReadFile(filepath.Join(dir, "speedup.svg"))
	for _, label := range []string{"primes below 3200", results.Simulated, results.Measured, "Efficiency"} {
		if !strings.Contains(string(svg), label) {
			t.Errorf("the plot lacks %q", label)
		}
	}
}

func TestRoundsTakeTurnsAndSpareLongRuns(t *testing.T) {
	for rounds, want := range map[Rounds][]int{
		{Repeats: 2}:                           {0, 1, 0, 1},
		{Repeats: 2, Enough: time.Hour}:        {0, 1, 0, 1},
		{Repeats: 2, Enough: time.Microsecond}: {0, 1},
	} {
		var order []int
		err := rounds.Run(t.Context(), 2, func(i, _ int) error {
			time.Sleep(time.Millisecond)
			order = append(order, i)
			return nil
		})
		if err != nil || !slices.Equal(order, want) {
			t.Errorf("%+v ran %v, want %v (error %v)", rounds, order, want, err)
		}
	}
}
