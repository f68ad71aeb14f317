package dedup

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/experiment"
)

var claims = []experiment.Claim{
	{
		Text: "Table 3 follows from tables 1 and 2", Published: "F1 from 0.809 to 0.893", Rule: "to three decimals, in the published values",
		Check: func(*experiment.Evidence) (bool, string) {
			var worst float64
			for i, f1 := range published[2].values {
				precision, recall := published[0].values[i], published[1].values[i]
				worst = max(worst, math.Abs(2*precision*recall/(precision+recall)-f1))
			}
			return worst <= 0.0005, fmt.Sprintf("the largest difference is %.5f", worst)
		},
	},
	{
		Text: "F1 lies between 0.809 and 0.893", Published: "0.809 to 0.893", Rule: "at all six sizes", Reconstructed: true,
		Uncheckable: "the paper's log and its truth are unpublished, and this F1 mostly follows the share of duplicates",
		Check: func(e *experiment.Evidence) (bool, string) {
			ours, trivial := e.Values("table3", "f1", "method", paperName), e.Values("table3", "f1", "method", flagAllName)
			return slices.Min(ours) >= 0.809 && slices.Max(ours) <= 0.893, fmt.Sprintf("%.3f to %.3f on generated lines; flagging everything gives %.3f to %.3f",
				slices.Min(ours), slices.Max(ours), slices.Min(trivial), slices.Max(trivial))
		},
	},
	{
		Text: "Recall is above precision", Published: "by 8 to 15 points", Rule: "at all six sizes", Reconstructed: true,
		Check: func(e *experiment.Evidence) (bool, string) {
			gaps := e.Values("table2", "recall", "method", paperName)
			for i, precision := range e.Values("table1", "precision", "method", paperName) {
				gaps[i] -= precision
			}
			return slices.Min(gaps) > 0, fmt.Sprintf("by %.0f to %.0f points, on generated lines", 100*slices.Min(gaps), 100*slices.Max(gaps))
		},
	},
	{
		Text: "F1 grows with the data", Published: "0.809 to 0.893", Rule: "higher in every draw of the largest size than in any of the smallest", Reconstructed: true,
		Check: func(e *experiment.Evidence) (bool, string) {
			sizes := e.Values("draws", "records")
			small := func(column string) []float64 { return e.Values("draws", column, "records", slices.Min(sizes)) }
			large := func(column string) []float64 { return e.Values("draws", column, "records", slices.Max(sizes)) }
			return slices.Min(large("f1")) > slices.Max(small("f1")), fmt.Sprintf("%.3f (%s) to %.3f (%s), as the share of duplicates in a draw goes from %.3f to %.3f",
				stat.Mean(small("f1"), nil), output.Plural(len(small("f1")), "draw"), stat.Mean(large("f1"), nil), output.Plural(len(large("f1")), "draw"),
				stat.Mean(small("duplicate_share"), nil), stat.Mean(large("duplicate_share"), nil))
		},
	},
	{
		Text: "It scales better than the classics", Published: "no timing is given", Reconstructed: true,
		Rule: "measured time grows less than SNM's and MPN's between the two largest sizes that it ran at",
		Check: func(e *experiment.Evidence) (bool, string) {
			lines := e.Values("time", "lines", "method", paperName)
			from, to := lines[max(0, len(lines)-2)], lines[len(lines)-1]
			growth := func(method string) float64 {
				return e.Value("time", "time", "method", method, "lines", to) / e.Value("time", "time", "method", method, "lines", from)
			}
			paper, snm, mpn := growth(paperName), growth(snmName), growth(mpnName)
			return paper < min(snm, mpn), fmt.Sprintf("from %s to %s lines its time grows %.0f times, SNM's %.0f and MPN's %.0f",
				output.Count(int(from)), output.Count(int(to)), paper, snm, mpn)
		},
	},
	{
		Text: "It finds 华侨大学 and 华大 to be the same", Published: "one cluster", Rule: "in one group, in a list of ten addresses", Reconstructed: true,
		Check: func(e *experiment.Evidence) (bool, string) {
			groups := e.Values("addresses", "paper")
			if groups[0] != groups[1] {
				return false, "in two groups"
			}
			others := slices.DeleteFunc(groups[2:], func(group float64) bool { return group != groups[0] })
			return true, fmt.Sprintf("in one group, with %d other places", len(others))
		},
	},
}
