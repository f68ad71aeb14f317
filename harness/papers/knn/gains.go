package knn

import (
	"fmt"

	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

// gains compares our methods with the paper's on each set.
func gains() (all []experiment.Gain) {
	for _, from := range sources {
		all = append(all, func(e *experiment.Evidence) string {
			outcome := func(method string) string {
				return fmt.Sprintf("%.1f%% in %s s", e.Value("table13", "accuracy", "set", from.name, "method", method),
					chart.Number(e.Value(from.table, "total", "method", method, "basis", results.Measured), 2))
			}
			return fmt.Sprintf("On %s, by measured compute, exact reaches an accuracy of %s and hash %s. HS-K-NN reaches %s.",
				from.name, outcome(exactName), outcome(hashName), outcome(paperName))
		})
	}
	return all
}
