package experiment

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/quarry/quarry/harness/results"
)

// Evidence is the stored tables as a claim sees them. Asking for what they lack
// ends the check, and the claim is [NotCheckable].
type Evidence struct {
	tables    results.Set
	scenario  Scenario
	simulated bool
	used      results.Set

	// intervals names each call of Values whose numbers have an interval. Unless
	// corner is atMedians, its bits say which end the calls get.
	intervals []string
	corner    int
}

const (
	atMedians = -1
	// cornerBits bounds the corners that are tried. Further intervals move with earlier ones.
	cornerBits = 8
)

// Table returns the rows of a table that match where: a column, a value, a column, a value, and so on.
func (e *Evidence) Table(name string, where ...any) *results.Table {
	t := e.tables.Get(name)
	if t == nil {
		panic("there is no table " + name)
	}
	if !slices.Contains(e.used, t) {
		e.used = append(e.used, t)
	}
	if basis := results.Basis().Name; t.Has(basis) {
		bases := t.Texts(basis)
		if !e.simulated {
			t = t.Filter(func(row int) bool { return bases[row] != results.Simulated })
		} else if t.Sensitivity == nil && slices.Contains(bases, results.Simulated) {
			panic(name + " has not been priced under other assumptions")
		}
	}
	t = under(t, e.scenario)
	var wanted []string
	for pair := range slices.Chunk(where, 2) {
		t = t.Where(fmt.Sprint(pair[0]), pair[1])
		wanted = append(wanted, fmt.Sprintf(" with %v = %v", pair[0], pair[1]))
	}
	if t.Len() == 0 {
		panic(name + " has no row" + strings.Join(wanted, ","))
	}
	return t
}

// Values returns a column's numbers in the rows that match where, as for [Evidence.Table].
// A verdict must also hold at either end of their [Interval], and with times in seconds
// a tenth shorter or longer.
func (e *Evidence) Values(table, column string, where ...any) []float64 {
	t := e.Table(table, where...)
	values := t.Floats(column)
	if slices.ContainsFunc(values, math.IsNaN) {
		panic(fmt.Sprintf("%s lacks a value of %s", table, column))
	}
	low, high := interval(t, column)
	if low == nil {
		return values
	}
	call := fmt.Sprintln(table, column, where)
	if !slices.Contains(e.intervals, call) {
		e.intervals = append(e.intervals, call)
	}
	switch bit := slices.Index(e.intervals, call) % cornerBits; {
	case e.corner == atMedians:
		return values
	case e.corner>>bit&1 == 0:
		return low
	}
	return high
}

// drift is the factor by which any time is taken to be uncertain, either way. Repeats
// do not show it: they share a machine's state, and the medians of two replays differ
// by up to a fifth.
const drift = 1.1

// interval returns the ends between which a column's values could lie in another run,
// or nil if they are exact.
func interval(t *results.Table, column string) (low, high []float64) {
	isTime := slices.Contains(t.Columns, results.Float(column, "s"))
	stored := t.Has(column+lowSuffix) && t.Has(column+highSuffix)
	if !isTime && !stored {
		return nil, nil
	}
	low, high = t.Floats(column), t.Floats(column)
	if isTime {
		floats.Scale(1/drift, low)
		floats.Scale(drift, high)
	}
	if stored {
		lows, highs := t.Floats(column+lowSuffix), t.Floats(column+highSuffix)
		for i := range low {
			if lows[i] <= highs[i] { // A single run has none.
				low[i], high[i] = min(low[i], lows[i]), max(high[i], highs[i])
			}
		}
	}
	return low, high
}

// Value returns a column's number in the only row that matches where.
func (e *Evidence) Value(table, column string, where ...any) float64 {
	values := e.Values(table, column, where...)
	if len(values) > 1 {
		panic(fmt.Sprintf("%s has %d rows where the rule needs one", table, len(values)))
	}
	return values[0]
}
