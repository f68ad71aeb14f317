package kmeans

import (
	"context"
	"errors"
	"slices"

	"github.com/quarry/quarry/algos/silhouette"
)

// Candidate is one k that was tried. On large data its figures are estimates
// from a sample.
type Candidate struct {
	K          int
	Inertia    float64
	Silhouette float64
	// Rows is the number of rows on which the silhouette was taken.
	Rows int
}

const (
	// The search tries every k up to alwaysTryK, and beyond that goes on until
	// patience values in a row have not beaten the best.
	alwaysTryK = 10
	patience   = 5
	// scoredRows is the size of the silhouette's sample for each candidate.
	scoredRows = 3_000
	// searchBudget caps restarts times k times the values in the sample.
	searchBudget = 4_000_000
)

// chooseK returns the solution with the best mean silhouette, the smallest k on
// a tie. Rows that are all the same make one cluster.
func (j *job) chooseK(ctx context.Context, plan *restartPlan) (solution, error) {
	if j.cfg.MaxK == 1 {
		return j.bestRestart(ctx, plan, []restart{{K: 1}})
	}
	if plan.Sample.Len() < 2 {
		return solution{}, errIndistinct
	}
	x := plan.Sample.Matrix()
	scorer, err := silhouette.NewScorer(x, silhouette.Config{
		Options: j.cfg.Nearby(), SampleRows: scoredRows, Seed: plan.Seed, Weights: plan.Sample.Weights,
	})
	if err != nil {
		return solution{}, err
	}
	var (
		best, last solution
		leader     Candidate
		tried      []Candidate
	)
	for k := 2; k <= min(j.cfg.MaxK, max(alwaysTryK, leader.K+patience)); k++ {
		// One run builds on the last k, which finds what seeding afresh would need
		// many runs for. The others are as many as the budget allows.
		restarts := slices.Repeat([]restart{{K: k}}, min(j.cfg.Restarts, max(searchBudget/(k*len(plan.Sample.Data)), 2)))
		restarts[0].From = last.Centers.Data
		s, err := j.bestRestart(ctx, plan, restarts)
		if errors.Is(err, errIndistinct) && k > 2 {
			break
		} else if err != nil {
			return best, err
		}
		last = s
		labels, err := Model{Centers: s.Centers.Matrix()}.Predict(ctx, x, j.cfg.Nearby())
		if err != nil {
			return best, err
		}
		score, err := scorer.Score(ctx, labels)
		if err != nil {
			return best, err
		}
		candidate := Candidate{K: k, Inertia: s.Inertia, Silhouette: score.Mean, Rows: score.Rows}
		if tried = append(tried, candidate); k == 2 || candidate.Silhouette > leader.Silhouette {
			best, leader = s, candidate
		}
	}
	best.candidates = tried
	return best, nil
}
