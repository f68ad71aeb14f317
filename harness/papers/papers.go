// Package papers lists the papers that Quarry replays.
//
// Each has a package of the same layout:
//
//	NAME.go               the paper, its experiments and its index
//	NAME.toml             the parameters, which parameters.go mirrors and checks
//	methods.go            the paper's method, its baselines and Quarry's default
//	quality.go, speed.go  the experiments; other files hold more, or their input
//	claims.go, gains.go   what the report concludes from the stored tables
package papers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/papers/dedup"
	"github.com/quarry/quarry/harness/papers/knn"
	"github.com/quarry/quarry/harness/papers/stream"
	"github.com/quarry/quarry/harness/papers/weblog"
)

// All returns the papers in the order of the report.
func All() []*experiment.Paper {
	return []*experiment.Paper{weblog.Paper, knn.Paper, dedup.Paper, stream.Paper}
}

// Named returns the papers with these names, in any letter case, or all of them if there are no names.
func Named(names ...string) ([]*experiment.Paper, error) {
	var chosen []*experiment.Paper
	var known []string
	for _, paper := range All() {
		known = append(known, paper.Name)
		if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, paper.Name) }) {
			chosen = append(chosen, paper)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, strings.ToLower(name)) {
			return nil, fmt.Errorf("there is no paper %q; choose from %s", name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}
