package weblog

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

var claims = []experiment.Claim{
	{
		Text: "Speedup on 8 workers is 4.86, 5.25 and 6.18", Published: "4.86, 5.25, 6.18", Rule: "each within 15%",
		Simulated: true, Reconstructed: true,
		Uncheckable: "the paper gives neither the sizes of its sets nor k, and speedup depends on both",
		Check: func(e *experiment.Evidence) (bool, string) {
			ours := speedups(e)
			near := func(ours, theirs float64) bool { return math.Abs(ours/theirs-1) <= 0.15 }
			return floats.EqualFunc(ours, publishedSpeedups, near), fmt.Sprintf("%.2f, %.2f, %.2f, simulated", ours[0], ours[1], ours[2])
		},
	},
	{
		Text: "Speedup and efficiency grow with the data", Published: "A < B < C", Rule: "A < B < C on 8 workers",
		Simulated: true, Reconstructed: true,
		Check: func(e *experiment.Evidence) (bool, string) {
			ours := speedups(e)
			return ours[0] < ours[1] && ours[1] < ours[2], fmt.Sprintf("A %.2f, B %.2f, C %.2f, simulated", ours[0], ours[1], ours[2])
		},
	},
	{
		Text: "Run time is 75.97% of that of [11] at best", Published: "75.97%", Rule: "85% or less on one set, in the median of the seeds",
		Simulated: true, Reconstructed: true,
		Check: func(e *experiment.Evidence) (bool, string) {
			best := func(basis string) float64 {
				return slices.Min(e.Values("fig4", "relative", "method", paperName, "basis", basis))
			}
			simulated := best(results.Simulated)
			return simulated <= 0.85, fmt.Sprintf("%.0f%% simulated; %.0f%% measured on one machine", 100*simulated, 100*best(results.Measured))
		},
	},
	{
		Text: "Sensitivity, specificity and accuracy are no worse than those of [11]", Published: "no worse",
		Rule: "at most 2 points lower, for every classifier and number of features", Reconstructed: true,
		Check: func(e *experiment.Evidence) (bool, string) {
			var leads []float64
			for _, score := range scores {
				lead := e.Values(score.figure, score.name, "method", paperName)
				floats.Sub(lead, e.Values(score.figure, score.name, "method", hierarchicalName))
				leads = append(leads, lead...)
			}
			return slices.Min(leads) >= -2, fmt.Sprintf("from %+.2f to %+.2f points", slices.Min(leads), slices.Max(leads))
		},
	},
	{
		Text: "Spark beats MapReduce on k-means", Published: "faster", Rule: "at least 2x on every set",
		Simulated: true,
		Check: func(e *experiment.Evidence) (bool, string) {
			ratios := e.Values("fig4", "time", "method", lloydName, "profile", "hadoop")
			floats.Div(ratios, e.Values("fig4", "time", "method", lloydName, "profile", "spark"))
			return slices.Min(ratios) >= 2, fmt.Sprintf("%.0fx to %.0fx, simulated", slices.Min(ratios), slices.Max(ratios))
		},
	},
}

// speedups returns the simulated speedups of sets A, B and C on the paper's number of workers.
func speedups(e *experiment.Evidence) []float64 {
	ours := make([]float64, len(publishedSpeedups))
	for i := range ours {
		ours[i] = e.Value("fig3", "speedup", "set", setName(i), "workers", publishedWorkers, "basis", results.Simulated)
	}
	return ours
}
