package stream

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/experiment"
)

var gains = []experiment.Gain{
	func(e *experiment.Evidence) string {
		ari := func(set, method string) float64 { return e.Value("summary-"+set, "ARI", "method", method) }
		return fmt.Sprintf("With no options its ARI is %.3f on generated moons and rings, where DBS-Stream at its best setting has %.3f. On Yeast the two have %.3f and %.3f.",
			ari(curved, defaultName), ari(curved, paperName), ari(resampled, defaultName), ari(resampled, paperName))
	},
	func(e *experiment.Evidence) string {
		nodes := slices.Max(e.Values("quality-by-nodes", "nodes"))
		ari := func(method string) float64 {
			return e.Value("quality-by-nodes", "ARI", "method", method, "nodes", nodes)
		}
		return fmt.Sprintf("On %.0f nodes, with both tuned, its ARI is %.3f and DBS-Stream's is %.3f.", nodes, ari(tunedName), ari(paperName))
	},
	func(e *experiment.Evidence) string {
		points := slices.Max(e.Values("memory", "points", "method", paperName))
		state := func(method string) float64 { return e.Value("memory", "state", "method", method, "points", points) }
		return fmt.Sprintf("After %s rows it holds %.0f kB, and DBS-Stream %.0f kB.", output.Count(int(points)), state(defaultName), state(paperName))
	},
}
