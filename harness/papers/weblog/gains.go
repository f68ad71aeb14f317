package weblog

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

var gains = []experiment.Gain{
	func(e *experiment.Evidence) string {
		largest := slices.Max(e.Values("fig4", "vectors"))
		seconds := func(method string) float64 {
			return e.Value("fig4", "time", "method", method, "vectors", largest, "basis", results.Measured)
		}
		return fmt.Sprintf("On %s vectors it takes %.2g s, measured on one machine. The paper's method takes %.2g s, and [11] %.2g s.",
			output.Count(int(largest)), seconds(defaultName), seconds(paperName), seconds(hierarchicalName))
	},
	func(e *experiment.Evidence) string {
		clusters := e.Table("error-by-method").Texts("clusters")
		last := clusters[len(clusters)-1]
		excess := func(method, column string) float64 {
			return e.Value("error-by-method", column, "method", method, "clusters", last)
		}
		return fmt.Sprintf("At %s its squared error is %.1f%% above the best found, and %.1f%% at worst. That of the paper's method is %.1f%% above, and %.1f%% at worst.",
			last, excess(defaultName, "excess"), excess(defaultName, "most"), excess(paperName, "excess"), excess(paperName, "most"))
	},
	func(e *experiment.Evidence) string {
		ari := func(method string) float64 {
			return e.Value("planted-visitors", "ARI", "method", method, "clusters", kChosen)
		}
		return fmt.Sprintf("With k not given, quarry visitors recovers the kinds planted in a generated log with an ARI of %.2f, and the paper's method with %.2f.",
			ari(visitorsName), ari(paperName))
	},
}
