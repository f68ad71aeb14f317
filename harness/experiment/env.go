package experiment

import (
	"context"
	"slices"

	"github.com/quarry/quarry/data/catalog"
	"github.com/quarry/quarry/harness/jobs/datasets"
	"github.com/quarry/quarry/harness/results"
	"github.com/quarry/quarry/harness/sim"
)

// Env is what an experiment knows of the run that it is part of.
type Env struct {
	// Cluster is the paper's cluster, or the user's.
	Cluster sim.Cluster

	sources []results.Source
	shared  map[string]sharedValue
}

// Uses records data that all of the experiment's tables come from. Data that
// only one table uses goes into that table's Provenance.Data instead.
func (e *Env) Uses(sources ...results.Source) { e.sources = union(e.sources, sources) }

func union(sources, more []results.Source) []results.Source {
	sources = slices.Clone(sources)
	for _, source := range more {
		if !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	return sources
}

type sharedValue struct {
	value   any
	sources []results.Source
}

// Shared returns what load returns, calling it once in a run for each key, so
// that experiments can share their input. The data that load passes to
// [Env.Uses] is recorded for each of them.
func Shared[T any](env *Env, key string, load func(*Env) (T, error)) (T, error) {
	kept, ok := env.shared[key]
	if !ok {
		inner := &Env{Cluster: env.Cluster, shared: env.shared}
		value, err := load(inner)
		if err != nil {
			return value, err
		}
		kept = sharedValue{value, inner.sources}
		env.shared[key] = kept
	}
	env.Uses(kept.sources...)
	return kept.value.(T), nil
}

// Table loads a table from the catalogue and records that the experiment uses it.
func (e *Env) Table(ctx context.Context, name string) (*catalog.Table, error) {
	table, err := datasets.Source(ctx).Table(ctx, name)
	if err != nil {
		return nil, err
	}
	return table, e.usesSet(table.Origin)
}

// AccessLog is [Env.Table] for an access log.
func (e *Env) AccessLog(ctx context.Context, name string) (*catalog.AccessLog, error) {
	log, err := datasets.Source(ctx).AccessLog(ctx, name)
	if err != nil {
		return nil, err
	}
	return log, e.usesSet(log.Origin)
}

// SystemLog is [Env.Table] for a Loghub sample.
func (e *Env) SystemLog(ctx context.Context, name string) (*catalog.SystemLog, error) {
	log, err := datasets.Source(ctx).SystemLog(ctx, name)
	if err != nil {
		return nil, err
	}
	return log, e.usesSet(log.Origin)
}

// usesSet records a real set with its credit, and a stand-in with its reason.
func (e *Env) usesSet(origin catalog.Origin) error {
	if origin.StandIn {
		e.Uses(results.Source{Name: origin.Name, Origin: results.StandIn, Note: origin.Note})
		return nil
	}
	set, err := catalog.Lookup(origin.Name)
	note := set.Title + ". " + set.Credit + " (" + set.License + ")"
	if origin.Note != "" {
		note += ". " + origin.Note
	}
	e.Uses(results.Source{Name: origin.Name, Origin: results.Real, SHA256: origin.SHA256, Note: note})
	return err
}

// ClusterTable returns the settings of the simulated cluster, to stand for a
// paper's table of hardware.
func (e *Env) ClusterTable(name string) *results.Table {
	t := results.New(name, "The simulated cluster", results.Text("setting"), results.Text("value"), results.Text("evidence"), results.Text("note"))
	t.Note = "Each constant is measured, taken from a named source, or assumed. None is fitted to a paper's result."
	for _, c := range e.Cluster.Constants() {
		t.Add(c.Key, c.Value, c.Basis, c.Note)
	}
	return t
}
