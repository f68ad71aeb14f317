package knn

import (
	"fmt"

	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

// claims returns the paper's two claims for each set. That of time is judged
// twice, as our measurements and the cluster model are different evidence.
func claims() (all []experiment.Claim) {
	for _, from := range sources {
		all = append(all, accuracyClaim(from))
	}
	for _, from := range sources {
		all = append(all, timeClaim(from, results.Measured, "in compute"), timeClaim(from, results.Simulated, "on the cluster"))
	}
	return all
}

func timeClaim(from source, basis, where string) experiment.Claim {
	return experiment.Claim{
		Text:      fmt.Sprintf("On %s, HS-K-NN takes far less time than both baselines, %s", from.name, where),
		Published: "far less", Rule: "at least 5x, with the build counted",
		Simulated: basis == results.Simulated, Reconstructed: true,
		Check: func(e *experiment.Evidence) (bool, string) {
			total := func(method string) float64 { return e.Value(from.table, "total", "method", method, "basis", basis) }
			ratio := min(total(mapReduceName), total(sparkName)) / total(paperName)
			return ratio >= 5, fmt.Sprintf("%sx the faster baseline's speed, %s", chart.Number(ratio, 3), basis)
		},
	}
}

func accuracyClaim(from source) experiment.Claim {
	return experiment.Claim{
		Text:      fmt.Sprintf("On %s, HS-K-NN keeps the baselines' accuracy", from.name),
		Published: "kept", Rule: "at most 2 points lower", Reconstructed: true,
		Check: func(e *experiment.Evidence) (bool, string) {
			accuracy := func(method string) float64 { return e.Value("table13", "accuracy", "set", from.name, "method", method) }
			paper, baseline := accuracy(paperName), max(accuracy(mapReduceName), accuracy(sparkName))
			return paper >= baseline-2, fmt.Sprintf("%.1f%% against %.1f%%; naming the largest class gives %.1f%%", paper, baseline, accuracy(guessName))
		},
	}
}
