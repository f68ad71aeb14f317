package dedup

import (
	"fmt"
	"slices"

	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/experiment"
)

var gains = []experiment.Gain{
	func(e *experiment.Evidence) string {
		records := slices.Max(e.Values("table3", "records"))
		f1 := func(method string) float64 { return e.Value("table3", "f1", "method", method, "records", records) }
		return fmt.Sprintf("On %s generated lines its F1 is %.3f, and that of the paper's method %.3f. Flagging every line gives %.3f.",
			output.Count(int(records)), f1(defaultName), f1(paperName), f1(flagAllName))
	},
	func(e *experiment.Evidence) string {
		sets := e.Table("loghub-means").Texts("set")
		set := sets[len(sets)-1]
		accuracy := func(method string) float64 {
			return e.Value("loghub-means", "grouping_accuracy", "method", method, "set", set)
		}
		return fmt.Sprintf("On raw Loghub lines (%s) its mean grouping accuracy is %.3f, and that of the paper's method %.3f.",
			set, accuracy(defaultName), accuracy(paperName))
	},
}
