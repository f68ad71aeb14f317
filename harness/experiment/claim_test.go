package experiment

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/quarry/quarry/harness/results"
)

// race returns the stored times of "ours" and "theirs", each compute plus overhead.
func race(t *testing.T, ours, theirs [2]float64) results.Set {
	table, err := Simulate(func(s Scenario) (*results.Table, error) {
		table := results.New("race", "", results.Text("who"), results.Basis(), results.Float("time", "s"))
		for who, cost := range map[string][2]float64{"ours": ours, "theirs": theirs} {
			table.Add(who, results.Simulated, cost[0]*s.Compute+cost[1]*s.Assumed)
			table.Add(who, results.Measured, cost[0])
		}
		return table, nil
	})
	dir := t.TempDir()
	if err == nil {
		err = results.Save(t.Context(), dir, table)
	}
	if err != nil {
		t.Fatal(err)
	}
	tables, err := results.LoadAll(dir)
	if err != nil {
		t.Fatal(err)
	}
	return tables
}

func faster(basis string) Claim {
	return Claim{Simulated: basis == results.Simulated, Check: func(e *Evidence) (bool, string) {
		ratio := e.Value("race", "time", "who", "theirs", "basis", basis) / e.Value("race", "time", "who", "ours", "basis", basis)
		return ratio > 1, fmt.Sprint(ratio)
	}}
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		ours, theirs        [2]float64
		simulated, measured Verdict
	}{
		{[2]float64{1, 0.001}, [2]float64{2, 0.001}, Reproduced, Reproduced},
		{[2]float64{2, 0.001}, [2]float64{1, 0.001}, NotReproduced, NotReproduced},
		{[2]float64{1, 1}, [2]float64{2, 1}, NotCheckable, Reproduced}, // within the drift when overhead is most of both
		{[2]float64{2, 1}, [2]float64{1, 500}, FollowsFromModel, NotReproduced},
		{[2]float64{2, 1}, [2]float64{1, 50}, NotCheckable, NotReproduced}, // turns only with both factors at their ends
		{[2]float64{1, 3}, [2]float64{2, 1}, NotCheckable, Reproduced},
	} {
		findings := (&Paper{Claims: []Claim{faster(results.Simulated), faster(results.Measured)}}).Judge(race(t, c.ours, c.theirs))
		if findings[0].Verdict != c.simulated || findings[1].Verdict != c.measured {
			t.Errorf("%+v: got %s and %s", c, findings[0].Verdict, findings[1].Verdict)
		}
		if want := fmt.Sprint((c.theirs[0] + c.theirs[1]) / (c.ours[0] + c.ours[1])); findings[0].Measured != want {
			t.Errorf("%+v: measured %s, want %s", c, findings[0].Measured, want)
		}
	}
}

func TestNotCheckable(t *testing.T) {
	for want, spoil := range map[string]func(*Claim, *results.Table){
		"a stand-in took the place of log": func(_ *Claim, t *results.Table) {
			t.Provenance.Data = []results.Source{{Name: "log", Origin: results.StandIn}}
		},
		"unpublished":                       func(c *Claim, _ *results.Table) { c.Uncheckable = "unpublished" },
		"there is no table race":            func(_ *Claim, t *results.Table) { t.Name = "other" },
		"race has no row with who = theirs": func(_ *Claim, t *results.Table) { *t = *t.Where("who", "ours") },
		`no column "time"`:                  func(_ *Claim, t *results.Table) { t.Columns[2].Name = "span" },
		"has not been priced":               func(_ *Claim, t *results.Table) { t.Sensitivity = nil },
		"basis = simulated":                 func(c *Claim, _ *results.Table) { c.Simulated = false },
	} {
		claim, tables := faster(results.Simulated), race(t, [2]float64{1, 1}, [2]float64{2, 1})
		spoil(&claim, tables[0])
		if finding := claim.judge(tables); finding.Verdict != NotCheckable || !strings.Contains(finding.Reason, want) {
			t.Errorf("got %s (%s), want the reason %s", finding.Verdict, finding.Reason, want)
		}
	}
}

func TestAVerdictMustHoldOverTheSpread(t *testing.T) {
	nan := math.NaN()
	fiveTimes := func(basis string) Claim {
		return Claim{Simulated: basis == results.Simulated, Check: func(e *Evidence) (bool, string) {
			ratio := e.Value("race", "time", "who", "theirs", "basis", basis) / e.Value("race", "time", "who", "ours", "basis", basis)
			return ratio >= 5, fmt.Sprintf("%.1fx", ratio)
		}}
	}
	for _, c := range []struct {
		ours, theirs [3]float64 // median, low, high
		want         Verdict
		reason       string
	}{
		{[3]float64{1, 0.9, 1.1}, [3]float64{7, 5.6, 8}, Reproduced, ""},
		{[3]float64{1, 0.9, 1.1}, [3]float64{4, 3, 4.4}, NotReproduced, ""},
		{[3]float64{1, 0.9, 1.1}, [3]float64{7, 5.4, 8}, NotCheckable, "holds on the medians, but fails within the spread of the runs, at 4.9x"},
		{[3]float64{1, 0.9, 1.1}, [3]float64{4, 3, 4.6}, NotCheckable, "fails on the medians, but holds within the spread of the runs, at 5.1x"},
		{[3]float64{1, 0.9, 1.3}, [3]float64{7, nan, nan}, NotCheckable, "at 4.9x"},
		{[3]float64{1, 1, 1}, [3]float64{5.8, nan, nan}, NotCheckable, "at 4.8x"}, // by drift alone
	} {
		table, _ := Simulate(func(s Scenario) (*results.Table, error) {
			table := results.New("race", "", append(Interval("time", "s"), results.Text("who"), results.Basis())...)
			for _, basis := range []string{results.Measured, results.Simulated} {
				table.Add(c.ours[0], c.ours[1], c.ours[2], "ours", basis)
				table.Add(c.theirs[0]*min(1, 100*s.Compute), c.theirs[1], c.theirs[2], "theirs", basis)
			}
			return table, nil
		})
		for _, basis := range []string{results.Measured, results.Simulated} {
			got := fiveTimes(basis).judge(results.Set{table})
			if got.Verdict != c.want || !strings.Contains(got.Reason, c.reason) || got.Measured != fmt.Sprintf("%.1fx", c.theirs[0]) {
				t.Errorf("%+v, %s: got %s with %s: %s", c, basis, got.Verdict, got.Measured, got.Reason)
			}
		}
	}
}
