package show_test

import (
	"github.com/quarry/quarry/harness/results"
	"github.com/quarry/quarry/harness/show"
)

// In a notebook, these are HTML tables.
func Example() {
	t := results.New("sizes", "Cluster sizes", results.Text("cluster"), results.Int("visits", ""))
	t.Add("readers", 12345)
	t.Add("crawlers", 67)
	show.Table(t)

	frame := t.DataFrame()
	show.Frame(frame.Subset([]int{1}))
	// Output:
	// Cluster sizes
	// cluster   visits
	// readers   12,345
	// crawlers      67
	// cluster   visits
	// crawlers      67
}
