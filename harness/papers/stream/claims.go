package stream

import (
	"fmt"

	"gonum.org/v1/gonum/stat"

	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

var claims = []experiment.Claim{
	{
		Text: "Accuracy is above CluStream's, as purity without noise", Published: "higher", Rule: "by 2 points or more", Reconstructed: true,
		Check: func(e *experiment.Evidence) (bool, string) {
			paper, baseline := both(e, resampled, "purity")
			noise, _ := both(e, resampled, "noise")
			clusters, k := both(e, resampled, "clusters")
			return paper >= baseline+2, fmt.Sprintf("%.1f%% against %.1f%%, in %.1f clusters against %.0f and after dropping %.0f%% of the rows", paper, baseline, clusters, k, noise)
		},
	},
	{
		Text: "Accuracy is above CluStream's, as ARI on all points", Published: "higher", Rule: "by 0.02 or more", Reconstructed: true,
		Check: func(e *experiment.Evidence) (bool, string) {
			paper, baseline := both(e, resampled, "ARI")
			return paper >= baseline+0.02, fmt.Sprintf("%.3f against %.3f", paper, baseline)
		},
	},
	{
		Text: "Communication is clearly lower than CluStream's", Published: "clearly lower", Rule: "20% fewer bytes or better", Reconstructed: true,
		Check: func(e *experiment.Evidence) (bool, string) {
			paper, baseline := both(e, resampled, "sent")
			ari, _ := both(e, resampled, "ARI")
			least, scores := baseline, e.Values("tuning-"+resampled, "ARI", "method", baselineName)
			for i, sent := range e.Values("tuning-"+resampled, "sent", "method", baselineName) {
				if scores[i] >= ari {
					least = min(least, sent)
				}
			}
			return paper <= 0.8*baseline, fmt.Sprintf("%.0f kB against %.0f kB, each at its best ARI; CluStream reaches DBS-Stream's ARI with %.0f kB", paper, baseline, least)
		},
	},
	{
		Text: "With more threads, local pressure falls and global pressure rises", Published: "falls; rises", Rule: "from 1 to 8 threads", Reconstructed: true,
		Check: func(e *experiment.Evidence) (bool, string) {
			change := func(stage string) float64 {
				at := func(threads int) float64 {
					return e.Value("fig4", "pressure", "method", paperName, "stage", stage, "threads", threads)
				}
				return at(8) / at(1)
			}
			local, global := change("local"), change("global")
			return local < 1 && global > 1, fmt.Sprintf("local %.2fx, global %.2fx", local, global)
		},
	},
	{
		Text: "Time is linear, slightly above CluStream's and within 10% on much data", Published: "linear; within 10%",
		Rule: "R² of 0.98 or more, and a ratio of 1.0 to 1.1 at the largest size", Reconstructed: true,
		Check: func(e *experiment.Evidence) (bool, string) {
			column := func(name string) []float64 {
				return e.Values("fig5", name, "method", paperName, "basis", results.Measured)
			}
			r, ratios := stat.Correlation(column("points"), column("time"), nil), column("relative")
			ratio := ratios[len(ratios)-1]
			return r*r >= 0.98 && ratio >= 1 && ratio <= 1.1, fmt.Sprintf("R² %.3f; ratio %.2f, measured", r*r, ratio)
		},
	},
	{
		Text: "It finds clusters of any shape, with no k", Published: "any shape", Rule: "ARI of 0.9 or more on moons and rings", Reconstructed: true,
		Check: func(e *experiment.Evidence) (bool, string) {
			paper, baseline := both(e, curved, "ARI")
			return paper >= 0.9, fmt.Sprintf("%.3f; CluStream %.3f", paper, baseline)
		},
	},
}

// both returns a column of a study's summary for DBS-Stream and for CluStream.
func both(e *experiment.Evidence, study, column string) (paper, baseline float64) {
	return e.Value("summary-"+study, column, "method", paperName), e.Value("summary-"+study, column, "method", baselineName)
}
