package scale

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"golang.org/x/sync/errgroup"

	"github.com/quarry/quarry/harness/sim"
)

// toBeat returns the fewest nodes that take less than seconds, or else the
// fastest cluster and false.
func (p *pricer) toBeat(seconds float64) (Prediction, bool) {
	best := p.on(1)
	for nodes := 1; nodes <= MaxNodes && p.err == nil; nodes *= 2 {
		now := p.on(nodes)
		if now.Seconds < seconds {
			fewer := nodes / 2
			return p.on(fewer + 1 + sort.Search(nodes-fewer-1, func(i int) bool { return p.on(fewer+1+i).Seconds < seconds })), true
		}
		if now.Seconds < 0.99*best.Seconds {
			best = now
		}
	}
	return best, false
}

// fewest returns the fewest nodes on which any of the pricers takes less than seconds, or nil.
func fewest(seconds float64, pricers ...*pricer) (nodes *int) {
	for _, p := range pricers {
		if best, wins := p.toBeat(seconds); wins && (nodes == nil || best.Nodes < *nodes) {
			nodes = new(best.Nodes)
		}
	}
	return nodes
}

// Rival is a framework on the cluster's hardware, set against this machine.
type Rival struct {
	Profile string `json:"profile"`
	// Nodes is the fewest that beat this machine, or nil if none up to MaxNodes do.
	Nodes *int `json:"nodes"`
	// Seconds is the time on Nodes, or else the best time, and AtNodes says on how many.
	Seconds    float64    `json:"seconds"`
	AtNodes    int        `json:"at_nodes"`
	Bottleneck Bottleneck `json:"bottleneck"`
	// Rewritten is Nodes for the job with no serial part.
	Rewritten *int `json:"nodes_with_no_serial_part"`
	// Tuned is Nodes for code that is as well tuned as Quarry's: the profile's plain factor.
	Tuned *int `json:"nodes_with_tuned_code"`
}

// rivals sets the cluster's own framework, Spark, Hadoop and the bare hardware
// against a machine that takes so many seconds. Nothing fails in them.
func (s *study) rivals(ctx context.Context, c sim.Cluster, seconds float64) ([]Rival, error) {
	profiles := []string{"spark", "hadoop", "bare"}
	if !slices.Contains(profiles, c.Profile.Name) {
		profiles = slices.Insert(profiles, 0, c.Profile.Name)
	}
	c.Faults = sim.Faults{}
	all := make([]Rival, len(profiles))
	var pricing errgroup.Group
	for i, profile := range profiles {
		pricing.Go(func() (err error) {
			under := c
			if profile != c.Profile.Name {
				if under, err = c.WithProfile(profile); err != nil {
					return err
				}
			}
			all[i], err = s.under(under.Profile).rival(ctx, under, seconds)
			return err
		})
	}
	return all, pricing.Wait()
}

func (w work) rival(ctx context.Context, c sim.Cluster, seconds float64) (Rival, error) {
	asWritten, rewritten, tuned := newPricer(ctx, w, c), newPricer(ctx, w.withoutSerialPart(), c), newPricer(ctx, w, c.ForPlainCode())
	if tuned.cluster.Profile == c.Profile {
		tuned = asWritten
	}
	p, _ := asWritten.toBeat(seconds)
	r := Rival{
		Profile: c.Profile.Name, Seconds: p.Seconds, AtNodes: p.Nodes, Bottleneck: p.Bottleneck,
		Nodes: fewest(seconds, asWritten), Rewritten: fewest(seconds, asWritten, rewritten), Tuned: fewest(seconds, tuned),
	}
	return r, cmp.Or(asWritten.err, rewritten.err, tuned.err)
}
