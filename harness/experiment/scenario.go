package experiment

import (
	"context"
	"fmt"
	"slices"

	"github.com/quarry/quarry/harness/results"
	"github.com/quarry/quarry/harness/sim"
)

const defaultCluster = "spark"

// Scenario is a set of assumptions under which traces are priced: the compute
// factor and the assumed constants, each as a multiple of the cluster's own.
// A Compute of 0 leaves the modelled overhead alone.
type Scenario struct{ Compute, Assumed float64 }

var (
	nominal       = Scenario{1, 1}
	overheadAlone = Scenario{0, 1}
)

// doubts returns the scenarios, beside the nominal one, in which a verdict must stay the same.
func doubts() []Scenario {
	var scenarios []Scenario
	for _, variant := range (sim.Cluster{}).Variants()[1:] {
		scenarios = append(scenarios, Scenario{variant.Compute, variant.Assumed})
	}
	return scenarios
}

// assumptions says how s differs from the cluster as it is, or returns "".
func (s Scenario) assumptions() string {
	if s == nominal {
		return ""
	}
	return fmt.Sprintf("with the compute factor at %gx and the assumed constants at %gx", s.Compute, s.Assumed)
}

func (s Scenario) vary(trace *sim.Trace, cluster sim.Cluster) (*sim.Trace, sim.Cluster) {
	if s.Compute == 0 {
		return trace.WithoutCompute(), cluster.Vary(1, s.Assumed)
	}
	return trace, cluster.Vary(s.Compute, s.Assumed)
}

// Price is [sim.Price] under the scenario.
func (s Scenario) Price(trace *sim.Trace, cluster sim.Cluster) (sim.Result, error) {
	return sim.Price(s.vary(trace, cluster))
}

// Sweep is [sim.Sweep] under the scenario.
func (s Scenario) Sweep(trace *sim.Trace, cluster sim.Cluster, nodes []int) ([]sim.Scaling, error) {
	trace, cluster = s.vary(trace, cluster)
	return sim.Sweep(trace, cluster, nodes)
}

// The first columns of a table's Sensitivity.
const (
	computeColumn = "compute_factor_times"
	assumedColumn = "assumed_costs_times"
)

// Simulate returns a table of simulated times that a [Claim] can rest on. It
// calls build for the cluster as it is, and again for each other scenario, whose
// rows become the table's Sensitivity. Record the traces first: build should
// only price them, and several calls of it run at once.
func Simulate(build func(Scenario) (*results.Table, error)) (*results.Table, error) {
	scenarios := slices.Concat([]Scenario{nominal}, doubts(), []Scenario{overheadAlone})
	tables := make([]*results.Table, len(scenarios))
	err := Parallel(context.Background(), len(scenarios), func(i int) (err error) {
		tables[i], err = build(scenarios[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	table := tables[0]
	columns := slices.Concat([]results.Column{results.Float(computeColumn, ""), results.Float(assumedColumn, "")}, table.Columns)
	table.Sensitivity = results.New(table.Name, table.Title, columns...)
	for i, varied := range tables[1:] {
		s := scenarios[1+i]
		for row := range varied.Len() {
			table.Sensitivity.Add(append([]any{s.Compute, s.Assumed}, varied.Row(row)...)...)
		}
	}
	return table, nil
}

// under returns the table's rows in a scenario.
func under(table *results.Table, s Scenario) *results.Table {
	if s == nominal || table.Sensitivity == nil {
		return table
	}
	return table.Sensitivity.Where(computeColumn, s.Compute).Where(assumedColumn, s.Assumed)
}

func describe(c sim.Cluster) string {
	return fmt.Sprintf("%s (%s profile, %d cores a node, %v)", c.Name, c.Profile.Name, c.Cores, c.Bandwidth)
}
