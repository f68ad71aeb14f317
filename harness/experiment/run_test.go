package experiment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/quarry/quarry/harness/progress"
	"github.com/quarry/quarry/harness/results"
)

type echoed struct {
	Seed    uint64  `toml:"seed"`
	Workers []int   `toml:"workers"`
	Method  string  `toml:"method"`
	Eps     float64 `toml:"eps"`
	Blocks  struct {
		Rows   int `toml:"rows"`
		Length int `toml:"length"`
	} `toml:"blocks"`
}

func (e echoed) Validate() error {
	if e.Eps <= 0 {
		return errors.New("eps must be positive")
	}
	return nil
}

// echo is a paper whose table's title is its parameters.
func echo() *Paper {
	return &Paper{
		Name: "echo",
		Parameters: `seed = 1
workers = [1, 2]
method = "paper"
eps = 0.5
blocks = {rows = 1000, length = 20}
[quick]
blocks.rows = 10`,
		Experiments: []Experiment{New("echo", func(_ context.Context, _ *Env, p echoed) (results.Set, error) {
			return results.Set{results.New("t", fmt.Sprint(p), results.Text("a"))}, nil
		})},
	}
}

func file(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "p.toml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestParameters(t *testing.T) {
	listed, err := Prepare([]*Paper{echo()}, Options{Set: []string{"seed=9"}})
	if err != nil {
		t.Fatal(err)
	}
	for want, options := range map[string]Options{
		"{1 [1 2] paper 0.5 {1000 20}}": {},
		"{1 [1 2] paper 0.5 {10 20}}":   {Quick: true},
		"{1 [4] hash 2 {7 20}}":         {Quick: true, Set: []string{"method=hash", "eps = 2", "echo.blocks.rows=7", "workers=4"}},
		"{1 [3 5] paper 0.5 {1000 20}}": {Workers: []int{3, 5}},
		"{3 [1 2] paper 0.5 {1000 5}}":  {ParametersFile: file(t, "\ufeffseed = 2\r\n[echo.blocks]\r\nlength = 5"), Set: []string{"seed=3"}},
		"{4 [1 2] paper 0.5 {10 20}}":   {ParametersFile: file(t, "seed = 2\n[quick]\nseed = 4"), Quick: true},
		"{9 [1 2] paper 0.5 {1000 20}}": {ParametersFile: file(t, listed[0].String())},
	} {
		tables, err := echo().Run(t.Context(), options)
		if err != nil || tables[0].Title != want {
			t.Fatalf("%+v gives %v (error %v), want %s", options, tables, err, want)
		}
		if p := tables[0].Provenance; p.Quick != options.Quick || p.Parameters["seed"] != want[1:2] || p.Experiment != "echo" {
			t.Errorf("%+v has the provenance %+v", options, p)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for want, options := range map[string]Options{
		`no parameter "sede"`:            {Set: []string{"sede=1"}},
		`no parameter "blocks.row"`:      {ParametersFile: file(t, "[blocks]\nrow = 1")},
		"p.toml: line 2":                 {ParametersFile: file(t, "seed = 1\neps =")},
		"seed takes a value like 1":      {Set: []string{"seed=1.5"}},
		"seed = -1":                      {Set: []string{"seed=-1"}},
		"workers takes a value like [1,": {Set: []string{"workers="}},
		"not of the form key=value":      {Set: []string{"seed"}},
		"eps must be positive":           {Set: []string{"eps=0"}},
		`no experiment "fig9"`:           {Only: []string{"fig9"}},
		"absent.toml":                    {Cluster: "absent.toml"},
	} {
		if _, err := Prepare([]*Paper{echo()}, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzSet(f *testing.F) {
	for _, setting := range []string{"workers=1,2", "eps=1e9", "method='a'", "blocks={a=1}"} {
		f.Add(setting)
	}
	f.Fuzz(func(t *testing.T, setting string) {
		plans, err := Prepare([]*Paper{echo()}, Options{Set: []string{setting}})
		if err != nil {
			return
		}
		if values, err := parseParameters(plans[0].String()); err != nil || len(values) != 6 {
			t.Errorf("the listing does not read back (error %v):\n%s", err, plans[0])
		}
	})
}

func TestParseCounts(t *testing.T) {
	if got, err := ParseCounts("8, 1-3,2"); err != nil || !slices.Equal(got, []int{1, 2, 3, 8}) {
		t.Errorf("got %v, error %v", got, err)
	}
	for _, text := range []string{"", "0", "3-1", "-2", "1-", "a", "1-99999999999999999999", "1025"} {
		if got, err := ParseCounts(text); err == nil {
			t.Errorf("%q gives %v", text, got)
		}
	}
}

func FuzzParseCounts(f *testing.F) {
	f.Add("1-8,16")
	f.Fuzz(func(t *testing.T, text string) {
		if counts, err := ParseCounts(text); err == nil && (!slices.IsSorted(counts) || counts[0] < 1 || len(counts) > MaxWorkers) {
			t.Errorf("%q gives %v", text, counts)
		}
	})
}

func TestSharedDataLoadsOnceAndLabelsEveryTable(t *testing.T) {
	loads := 0
	using := func(name string, needsData bool) Experiment {
		return New(name, func(ctx context.Context, env *Env, _ struct{}) (_ results.Set, err error) {
			if needsData {
				progress.Report(ctx, "loading")
				_, err = Shared(env, "log", func(env *Env) (int, error) {
					env.Uses(results.Source{Name: "log", Origin: results.StandIn})
					loads++
					return 0, nil
				})
			}
			return results.Set{results.New(name, "", results.Text("a"))}, err
		})
	}
	var statuses []string
	ctx := progress.With(t.Context(), func(status string) { statuses = append(statuses, status) })
	tables, err := (&Paper{Name: "p", Experiments: []Experiment{using("a", true), using("b", true), using("c", false)}}).Run(ctx, Options{})
	if err != nil || loads != 1 || !slices.Contains(statuses, "p 2/3 b: loading") {
		t.Fatalf("%d loads, statuses %q, error %v", loads, statuses, err)
	}
	for i, want := range []string{"Stand-in data, not the real log", "Stand-in data, not the real log", "Part of a run on stand-in data"} {
		if got := tables[i].Provenance.Warning(); got != want {
			t.Errorf("table %d warns %q, want %q", i, got, want)
		}
	}
}
