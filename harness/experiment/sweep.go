package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/progress"
	"github.com/quarry/quarry/harness/results"
)

// Sweep measures some methods at each value of one parameter, several times over.
type Sweep[X any] struct {
	// Name and Title are the table's.
	Name, Title string
	// Over is the parameter's column, and Values are its values.
	Over   results.Column
	Values []X
	// Measure is the column of what the methods return; the zero value is time in seconds.
	Measure results.Column
	Methods []Method[X]
	// Repeats defaults to 5. Repeat i gets the seed Seed + i.
	Repeats int
	Seed    uint64
	// Enough is as in [Rounds].
	Enough time.Duration
}

// Method is one contender in a sweep. Run returns one measurement, such as that of [Time].
type Method[X any] struct {
	Name string
	Run  func(ctx context.Context, x X, seed uint64) (float64, error)
}

// Run returns a table, with its chart, of the columns method, Over, Measure (the
// median) with its [Interval], confidence and repeats; a table of times also has basis.
func (s Sweep[X]) Run(ctx context.Context) (*results.Table, error) {
	if len(s.Methods) == 0 || len(s.Values) == 0 || s.Over.Name == "" || s.Repeats < 0 {
		return nil, errors.New("a sweep needs Methods, Over, Values, and Repeats of 0 or more")
	}
	samples := make([][]float64, len(s.Methods)*len(s.Values))
	err := Rounds{s.Repeats, s.Enough}.Run(ctx, len(samples), func(i, repeat int) error {
		method, x := s.Methods[i/len(s.Values)], s.Values[i%len(s.Values)]
		progress.Report(ctx, "%s, %s %v, run %d", method.Name, s.Over.Name, x, repeat+1)
		value, err := method.Run(ctx, x, s.Seed+uint64(repeat))
		if err != nil {
			return fmt.Errorf("%s at %s %v: %w", method.Name, s.Over.Name, x, err)
		}
		samples[i] = append(samples[i], value)
		return nil
	})
	if err != nil {
		return nil, err
	}

	measure := cmp.Or(s.Measure, results.Float("time", "s"))
	t := results.New(cmp.Or(s.Name, "sweep"), s.Title, slices.Concat([]results.Column{results.Text("method"), s.Over},
		Interval(measure.Name, measure.Unit), []results.Column{results.Float("confidence", ""), results.Int("repeats", "")})...)
	var basis []any
	if measure.Unit == "s" {
		t.Columns, basis = append(t.Columns, results.Basis()), []any{results.Measured}
	}
	repeats := make([]int, len(samples))
	for i, sample := range samples {
		summary := Summarize(sample)
		repeats[i] = len(sample)
		t.Add(append([]any{s.Methods[i/len(s.Values)].Name, s.Values[i%len(s.Values)],
			summary.Median, summary.Low, summary.High, summary.Confidence, summary.Repeats}, basis...)...)
	}
	panel := chart.Panel{
		Kind: chart.Lines, X: chart.Axis{Column: s.Over.Name}, Y: chart.Axis{Column: measure.Name},
		Series: "method", Low: measure.Name + lowSuffix, High: measure.Name + highSuffix,
	}
	if s.Over.Kind == results.KindText {
		panel.Kind = chart.Bars
	}
	t.Draw(panel).Chart.Note = Caption(repeats...)
	return t, nil
}
