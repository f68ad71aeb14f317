package experiment

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/quarry/quarry/harness/progress"
	"github.com/quarry/quarry/harness/results"
	"github.com/quarry/quarry/harness/sim"
)

// Options changes a run. The zero value runs every experiment at full size.
type Options struct {
	// Quick takes the parameters' quick values.
	Quick bool
	// Only names the experiments to run; nil means all.
	Only []string
	// ParametersFile is a TOML file of values that replace the defaults. Set holds
	// further ones as "key=value". A key may start with a paper's name and a dot,
	// and one that no paper has is refused.
	ParametersFile string
	Set            []string
	// Workers replaces the parameter workers, in the papers that have it.
	Workers []int
	// Cluster is a preset or a file that replaces the paper's cluster.
	Cluster string
}

// Plan is a paper with its options checked, ready to run.
type Plan struct {
	Paper *Paper
	// Experiments names those that will run.
	Experiments []string
	Quick       bool
	// Custom says that the options change a parameter or the cluster of this
	// paper, or of another that was prepared with it.
	Custom bool

	changed []string
	steps   []step
	values  parameters
	cluster sim.Cluster
}

// Prepare checks the options against the papers, so that a mistake shows before
// any work starts. It returns a plan for each paper that has something to run.
func Prepare(papers []*Paper, options Options) ([]*Plan, error) {
	plans := make([]*Plan, len(papers))
	for i, paper := range papers {
		values, err := paper.defaults(options.Quick)
		if err != nil {
			return nil, fmt.Errorf("the parameters of %s: %w", paper.Name, err)
		}
		if _, ok := values["workers"]; ok && options.Workers != nil {
			if err := values.set("workers", parseValue(literal(options.Workers))); err != nil {
				return nil, err
			}
		}
		cluster, err := sim.Load(cmp.Or(options.Cluster, paper.Cluster, defaultCluster))
		if err != nil {
			return nil, err
		}
		plans[i] = &Plan{Paper: paper, values: values, Quick: options.Quick, cluster: cluster}
	}
	overrides, err := options.overrides()
	if err != nil {
		return nil, err
	}
	for _, o := range overrides {
		if err := o.apply(plans); err != nil {
			return nil, err
		}
	}

	for _, plan := range plans {
		if plan.changed, err = plan.changes(); err != nil {
			return nil, err
		}
	}
	custom := slices.ContainsFunc(plans, func(plan *Plan) bool { return plan.changed != nil })

	var known []string
	for _, plan := range plans {
		plan.Custom = custom
		for _, e := range plan.Paper.Experiments {
			known = append(known, e.Name)
			if len(options.Only) > 0 && !slices.Contains(options.Only, e.Name) {
				continue
			}
			step, err := e.bind(plan.values)
			if err != nil {
				return nil, fmt.Errorf("the parameters of %s: %w", plan.Paper.Name, err)
			}
			plan.Experiments, plan.steps = append(plan.Experiments, e.Name), append(plan.steps, step)
		}
	}
	for _, name := range options.Only {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no experiment %q; choose from %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(plans, func(plan *Plan) bool { return plan.steps == nil }), nil
}

// changes names the parameters that differ from the paper's own, and the cluster if that does.
func (p *Plan) changes() ([]string, error) {
	defaults, err := p.Paper.defaults(p.Quick)
	if err != nil {
		return nil, err
	}
	var changed []string
	for _, key := range p.values.keys() {
		if literal(p.values[key]) != literal(defaults[key]) {
			changed = append(changed, key)
		}
	}
	own, err := sim.Load(cmp.Or(p.Paper.Cluster, defaultCluster))
	if !reflect.DeepEqual(own, p.cluster) {
		changed = append(changed, "cluster")
	}
	return changed, err
}

// String returns the plan's experiments and parameters, as a file for [Options.ParametersFile].
func (p *Plan) String() string {
	text := fmt.Appendf(nil, "[%s]\n# Experiments: %s\n", p.Paper.Name, strings.Join(p.Experiments, ", "))
	for _, key := range p.values.keys() {
		text = fmt.Appendf(text, "%s = %s\n", key, literal(p.values[key]))
	}
	return string(text)
}

// Run runs the planned experiments in order and returns their tables, each with
// its provenance. It stores nothing.
func (p *Plan) Run(ctx context.Context) (results.Set, error) {
	var all results.Set
	shared := map[string]sharedValue{}
	for i, name := range p.Experiments {
		env := &Env{Cluster: p.cluster, shared: shared}
		ctx := progress.Within(ctx, fmt.Sprintf("%s %d/%d %s", p.Paper.Name, i+1, len(p.steps), name))
		tables, err := p.steps[i](ctx, env)
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return nil, fmt.Errorf("%s, experiment %s: %w", p.Paper.Name, name, err)
		}
		for _, t := range tables {
			t.Provenance.Experiment, t.Provenance.Parameters, t.Provenance.Quick = name, p.values.literals(), p.Quick
			t.Provenance.Changed = p.changed
			t.Provenance.Data = union(env.sources, t.Provenance.Data)
			if t.Chart != nil && t.Chart.Colors == nil {
				t.Chart.Colors = p.Paper.Colors
			}
			if t.Sensitivity != nil {
				t.Provenance.Cluster = cmp.Or(t.Provenance.Cluster, describe(p.cluster))
			}
		}
		all = append(all, tables...)
	}
	standIn := slices.ContainsFunc(all, func(t *results.Table) bool { return t.Provenance.From(results.StandIn) != nil })
	for _, t := range all {
		t.Provenance.StandInRun = standIn
	}
	return all, nil
}

// Run runs the paper and returns its tables. It stores nothing.
func (p *Paper) Run(ctx context.Context, options Options) (results.Set, error) {
	plans, err := Prepare([]*Paper{p}, options)
	if err != nil || len(plans) == 0 {
		return nil, err
	}
	return plans[0].Run(ctx)
}

// Try runs one experiment at its quick sizes, with parameters changed as
// "key=value". It is made for a notebook's cell.
func (p *Paper) Try(ctx context.Context, experiment string, settings ...string) (results.Set, error) {
	return p.Run(ctx, Options{Quick: true, Only: []string{experiment}, Set: settings})
}
