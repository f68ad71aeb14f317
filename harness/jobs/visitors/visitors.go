// Package visitors clusters the visits in access logs, and describes each
// cluster in a site owner's terms.
package visitors

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/accesslog"
	"github.com/quarry/quarry/data/output"
)

// Config holds the options of [Run]. The zero value works.
type Config struct {
	accesslog.Config
	// K is the number of clusters; 0 has it chosen.
	K    int
	Seed uint64
	// Scale is applied to [traffic.Features]; "" means [scale.MinMax].
	Scale scale.Method
}

// Result is a clustering of visits. It marshals to the JSON of quarry visitors.
type Result struct {
	*accesslog.Report
	VisitCount int `json:"visits"`
	Clients    int `json:"clients"`
	K          int `json:"k"`
	// Candidates is the evidence for K, if it was chosen.
	Candidates []traffic.Candidate `json:"candidates,omitempty"`
	// Clusters are in order of label. The one with the most visits has 0.
	Clusters []Cluster `json:"clusters"`

	// Visits are in order of start, and Labels holds the cluster of each.
	Visits []*traffic.Visit `json:"-"`
	Labels []int            `json:"-"`

	log   *log
	model traffic.Model
}

// Run clusters the visits in the logs at paths.
func Run(ctx context.Context, paths []string, cfg Config) (*Result, error) {
	log, err := read(ctx, paths, cfg.Config)
	if err != nil {
		return nil, err
	}
	fit, err := traffic.Fit(ctx, log.visits, traffic.FitConfig{Options: cfg.Options, K: cfg.K, Seed: cfg.Seed, Scale: cfg.Scale})
	if err != nil {
		return nil, err
	}
	k, _ := fit.Centers.Dims()
	r := &Result{Report: log.report, VisitCount: len(log.visits), K: k, Candidates: fit.Candidates, Visits: log.visits, Labels: fit.Labels, log: log, model: fit.Model}
	r.Clusters, r.Clients = describe(log.visits, fit.Labels, k)
	r.warnOfProxy()
	return r, nil
}

// warnOfProxy speaks up if nearly every request comes from one internal address.
func (r *Result) warnOfProxy() {
	busiest := slices.MaxFunc(r.Visits, func(a, b *traffic.Visit) int { return a.ClientRequests - b.ClientRequests })
	address, _ := netip.ParseAddr(busiest.Client)
	if share := float64(busiest.ClientRequests) / float64(r.Parsed); share >= 0.9 && r.Parsed >= 100 && (address.IsPrivate() || address.IsLoopback()) {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s of requests come from %s, which may be a proxy: log X-Forwarded-For after the agent, or name its field in --format",
			output.Percent(share), busiest.Client))
	}
}
