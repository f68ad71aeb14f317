package experiment

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/quarry/quarry/harness/results"
)

// Claim is a statement of a paper, with the rule that tests it.
type Claim struct {
	Text string
	// Published is the paper's own figure or wording, and Rule is Check in words.
	Published, Rule string
	// Check applies the rule to the stored tables, and says what we found. It is
	// called again with the values that have an interval at its ends.
	Check func(*Evidence) (holds bool, measured string)

	// Simulated claims rest on tables from [Simulate] or [Scaling], and Check is
	// called for every scenario. Other claims do not see simulated rows.
	Simulated bool
	// Reconstructed claims rest on a method that we had to fill in.
	Reconstructed bool
	// Uncheckable says why no run of ours can settle the claim. What Check
	// measures still stands beside it.
	Uncheckable string
}

// Verdict is the outcome of a claim.
type Verdict string

// The verdicts.
const (
	// Reproduced and NotReproduced mean that the rule holds, or fails, on measured
	// values, or on simulated ones with the compute factor and the assumed
	// constants each at 0.1x, 1x and 10x.
	Reproduced    Verdict = "reproduced"
	NotReproduced Verdict = "not reproduced"
	// FollowsFromModel means that the rule also holds with no measured compute at
	// all, so our run is no evidence for it.
	FollowsFromModel Verdict = "follows from the model"
	// NotCheckable means that the data is not to be had, or that the outcome
	// changes between 0.1x and 10x, or within the spread of repeated runs.
	NotCheckable Verdict = "not checkable"
)

// Finding is a claim with its verdict.
type Finding struct {
	Claim
	Measured string
	Verdict  Verdict
	// Reason explains a verdict other than Reproduced and NotReproduced.
	Reason string
	// Tables names the evidence.
	Tables []string
}

// Judge tests each of the paper's claims against its tables.
func (p *Paper) Judge(tables results.Set) []Finding {
	findings := make([]Finding, len(p.Claims))
	for i, claim := range p.Claims {
		findings[i] = claim.judge(tables)
	}
	return findings
}

func (c Claim) judge(tables results.Set) Finding {
	first := c.test(tables, nominal, atMedians)
	finding := Finding{Claim: c, Measured: first.measured, Verdict: NotCheckable, Tables: first.names()}
	standIn := ""
	for _, t := range first.used {
		if names := t.Provenance.From(results.StandIn); len(names) > 0 {
			standIn = "a stand-in took the place of " + strings.Join(names, ", ")
		}
	}
	if finding.Reason = cmp.Or(c.Uncheckable, first.lacking, standIn); finding.Reason != "" {
		return finding
	}

	if finding.Reason = c.doubt(tables, first.holds); finding.Reason != "" {
		return finding
	}
	switch {
	case !first.holds:
		finding.Verdict = NotReproduced
	case c.Simulated && c.test(tables, overheadAlone, atMedians).holds:
		finding.Verdict, finding.Reason = FollowsFromModel, "the rule holds on the modelled overhead alone"
	default:
		finding.Verdict = Reproduced
	}
	return finding
}

// doubt says why the outcome on the medians and the cluster as it is might have
// been the other one, or returns "".
func (c Claim) doubt(tables results.Set, holds bool) string {
	outcome := map[bool]string{true: "holds", false: "fails"}
	scenarios := []Scenario{nominal}
	if c.Simulated {
		scenarios = append(scenarios, doubts()...)
	}
	intervals := 0
	for _, s := range scenarios {
		t := c.test(tables, s, atMedians)
		if t.lacking != "" || t.holds != holds {
			return cmp.Or(t.lacking, fmt.Sprintf("the rule %s on our cluster model, but %s %s", outcome[holds], outcome[!holds], s.assumptions()))
		}
		intervals = max(intervals, t.intervals)
	}
	for _, s := range scenarios {
		for corner := range 1 << min(intervals, cornerBits) {
			if t := c.test(tables, s, corner); t.lacking == "" && t.holds != holds {
				return fmt.Sprintf("the rule %s on the medians, but %s within the spread of the runs, %s", outcome[holds], outcome[!holds], cmp.Or(s.assumptions(), "at "+t.measured))
			}
		}
	}
	return ""
}

// trial is the outcome of one call of a claim's Check.
type trial struct {
	holds     bool
	measured  string
	lacking   string // what Check asked for in vain
	used      results.Set
	intervals int // how many it read
}

func (t trial) names() []string {
	var names []string
	for _, table := range t.used {
		names = append(names, table.Name)
	}
	return names
}

// test calls Check. Stored tables may come from other parameters or an older
// release, so a Check that panics over them lacks its evidence.
func (c Claim) test(tables results.Set, s Scenario, corner int) (t trial) {
	e := &Evidence{tables: tables, scenario: s, simulated: c.Simulated, corner: corner}
	defer func() {
		if cause := recover(); cause != nil {
			t.lacking = strings.TrimPrefix(fmt.Sprint(cause), "results: ")
		}
		t.used, t.intervals = e.used, len(e.intervals)
	}()
	t.holds, t.measured = c.Check(e)
	return t
}
