package weblog

import (
	"slices"
	"testing"

	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

// evidence is the numbers that decide the claims.
type evidence struct {
	speedups     [3]float64
	share        float64 // of [11]'s time, on the best set
	points       float64 // above [11]'s scores
	hadoopFactor float64
}

// tables returns tables with these numbers in every scenario but that of the
// overhead alone, where no simulated claim holds.
func (e evidence) tables(t *testing.T) (tables results.Set) {
	simulate := func(name string, fill func(*results.Table, evidence), columns ...results.Column) {
		table, err := experiment.Simulate(func(s experiment.Scenario) (*results.Table, error) {
			table, numbers := results.New(name, "", append(columns, results.Basis())...), e
			if s.Compute == 0 {
				numbers = evidence{share: 1}
			}
			fill(table, numbers)
			return table, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		tables = append(tables, table)
	}
	simulate("fig3", func(table *results.Table, e evidence) {
		for i, speedup := range e.speedups {
			table.Add(setName(i), 8, speedup, results.Simulated)
		}
	}, results.Text("set"), results.Int("workers", ""), results.Float("speedup", ""))
	simulate("fig4", func(table *results.Table, e evidence) {
		table.Add(paperName, "spark", 1, 2, results.Simulated)
		table.Add(paperName, "spark", 1, e.share, results.Simulated)
		table.Add(paperName, "", 1, 0.1, results.Measured)
		table.Add(lloydName, "spark", 10, 1, results.Simulated)
		table.Add(lloydName, "", 1, 1, results.Measured)
		table.Add(lloydName, "hadoop", 10*e.hadoopFactor, 1, results.Simulated)
	}, results.Text("method"), results.Text("profile"), results.Float("time", "s"), results.Float("relative", ""))
	for _, score := range scores {
		table := results.New(score.figure, "", results.Text("method"), results.Float(score.name, "%"))
		table.Add(paperName, 90+e.points)
		table.Add(hierarchicalName, 90)
		tables = append(tables, table)
	}
	return tables
}

func TestClaimsOnEitherSideOfTheirRules(t *testing.T) {
	for want, e := range map[experiment.Verdict]evidence{
		experiment.Reproduced:    {speedups: [3]float64{4, 4.1, 4.2}, share: 0.85, points: -2, hadoopFactor: 2.5},
		experiment.NotReproduced: {speedups: [3]float64{4, 4.1, 4.1}, share: 0.86, points: -2.1, hadoopFactor: 1.6},
	} {
		var got []experiment.Verdict
		for _, finding := range Paper.Judge(e.tables(t)) {
			got = append(got, finding.Verdict)
		}
		if !slices.Equal(got, []experiment.Verdict{experiment.NotCheckable, want, want, want, want}) {
			t.Errorf("%+v gave %q", e, got)
		}
	}
}
