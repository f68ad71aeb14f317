package logs

import (
	"context"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/accesslog"
)

// runOnCluster is [Run] with the hosts and paths added up by a shuffle, so that
// the driver sees only the busiest.
func runOnCluster(ctx context.Context, paths []string, cfg Config) (*Result, error) {
	log, err := accesslog.Plan(ctx, paths, cfg.Config)
	if err != nil {
		return nil, err
	}
	var (
		total            traffic.Summary
		tallies          []accesslog.Tally
		hosts, requested int
	)
	dealt := engine.Map(engine.Map(engine.From(log.Parts), summariseTask, 0), dealTask, 0)
	err = engine.Each(ctx, cfg.Engine, engine.Map(engine.Shuffle(dealt, traffic.ShuffleBuckets), addTask, cfg.Top), func(_ int, b added) error {
		if b.Rest != nil {
			total.Merge(b.Rest)
			tallies = b.Tallies
		}
		total.Hosts.Merge(slices.Values(b.Hosts))
		total.Paths.Merge(slices.Values(b.Paths))
		hosts, requested = hosts+b.AllHosts, requested+b.AllPaths
		return nil
	})
	if err != nil {
		return nil, err
	}
	report, err := log.Report(tallies)
	if err != nil {
		return nil, err
	}
	r := newResult(report, &total, cfg.Top)
	r.Hosts, r.Paths = hosts, requested
	return r, nil
}

// bucket is some of the hosts and paths. The first also has the rest of the
// summary, and the tallies.
type bucket struct {
	Hosts, Paths []traffic.Count
	Rest         *traffic.Summary
	Tallies      []accesslog.Tally
}

var dealTask = engine.NewTask("logs.deal", func(_ context.Context, _ int, p *partial, _ int) ([]bucket, error) {
	hosts, paths := p.Summary.Hosts.Buckets(), p.Summary.Paths.Buckets()
	buckets := make([]bucket, len(hosts))
	for i := range buckets {
		buckets[i] = bucket{Hosts: hosts[i], Paths: paths[i]}
	}
	rest := p.Summary
	rest.Hosts, rest.Paths = traffic.Counter{}, traffic.Counter{}
	if rest.Requests == 0 {
		rest = traffic.Summary{} // A pooled one would encode its empty slices differently.
	}
	buckets[0].Rest, buckets[0].Tallies = &rest, []accesslog.Tally{p.Tally}
	return buckets, nil
})

// added is the sum of one bucket of every part, cut to its busiest hosts and paths.
type added struct {
	bucket
	AllHosts, AllPaths int
}

var addTask = engine.NewTask("logs.add", func(_ context.Context, part int, buckets []bucket, top int) (sum added, _ error) {
	var hosts, paths traffic.Counter
	if part == 0 {
		sum.Rest = new(traffic.Summary)
	}
	for _, b := range buckets {
		hosts.Merge(slices.Values(b.Hosts))
		paths.Merge(slices.Values(b.Paths))
		if part == 0 {
			sum.Rest.Merge(b.Rest)
			sum.Tallies = append(sum.Tallies, b.Tallies...)
		}
	}
	sum.Hosts, sum.Paths, sum.AllHosts, sum.AllPaths = hosts.Top(top), paths.Top(top), hosts.Len(), paths.Len()
	return sum, nil
})
