// Package experiment runs experiments and judges claims, for Quarry's papers and
// for any other Go program.
//
// [Scaling] gives a job's speedup and efficiency, simulated beside measured, and
// [Sweep] repeats any measurement over a parameter. Both return a table that
// draws itself. A [Paper] bundles experiments with their parameters and claims;
// [Paper.Run] runs it, and package report stores and draws what it returns.
package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/quarry/quarry/harness/results"
)

// Paper is a study: experiments, their parameters, and the claims that they test.
type Paper struct {
	// Name is the paper's folder under figures/.
	Name            string
	Title, Citation string
	// Method says what the paper does, Reconstructed what we had to fill in, and
	// Improved what our default does better. They are Markdown, and hold no results.
	Method, Reconstructed, Improved string
	// Gains put numbers to Improved. Each returns a plain sentence made from the
	// stored tables, and is left out if they lack what it asks for.
	Gains []Gain

	// Parameters is a TOML file of every parameter and its default. Its table
	// [quick] holds the values of a quick run, and --workers sets its key workers.
	Parameters string
	// Cluster is the preset or file of the simulated cluster; empty means "spark".
	Cluster string

	// Colors lists the methods' names, in the order of the colours that they have in every figure.
	Colors []string

	Experiments []Experiment
	Claims      []Claim
	// Index lists every numbered figure and table of the paper, in order.
	Index []Item
}

// Item is a figure or table of a paper, with what stands for it here: a table,
// a diagram, or the reason for having neither.
type Item struct {
	// Name is "fig" or "table" and the paper's own number.
	Name  string
	Title string
	// Table names our table if that is not Name, as when one serves for several.
	Table string
	// Mermaid is a diagram of our own code, in place of a flow chart.
	Mermaid string
	// Omitted says why there is nothing to regenerate.
	Omitted string
}

// TableName returns the name of the item's table, or "" if it has none.
func (i Item) TableName() string {
	switch {
	case i.Table != "":
		return i.Table
	case i.Mermaid != "" || i.Omitted != "":
		return ""
	}
	return i.Name
}

// Experiment is one step of a paper that can run alone. [New] makes it.
type Experiment struct {
	Name string
	// bind decodes the parameters and returns the step, ready to run.
	bind func(parameters) (step, error)
}

type step func(context.Context, *Env) (results.Set, error)

// New returns an experiment whose parameters are decoded from the paper's TOML
// into a P, a struct with toml tags that may leave out keys it does not need. If
// P has a method Validate() error, it is called before any experiment starts.
func New[P any](name string, run func(ctx context.Context, env *Env, params P) (results.Set, error)) Experiment {
	return Experiment{name, func(values parameters) (step, error) {
		var params P
		if err := values.decode(&params); err != nil {
			return nil, err
		}
		if checked, ok := any(&params).(interface{ Validate() error }); ok {
			if err := checked.Validate(); err != nil {
				return nil, err
			}
		}
		return func(ctx context.Context, env *Env) (results.Set, error) { return run(ctx, env, params) }, nil
	}}
}

// Check returns what is wrong with the paper's description, without running it.
func (p *Paper) Check() error {
	faults := []error{results.CheckName(p.Name)}
	for i, e := range p.Experiments {
		if p.Position(e.Name) != i {
			faults = append(faults, fmt.Errorf("two experiments are named %s", e.Name))
		}
	}
	for i, item := range p.Index {
		faults = append(faults, results.CheckName(item.Name))
		if slices.ContainsFunc(p.Index[:i], func(other Item) bool { return other.Name == item.Name }) {
			faults = append(faults, fmt.Errorf("the index lists %s twice", item.Name))
		}
	}
	for _, claim := range p.Claims {
		if claim.Text == "" || claim.Check == nil {
			faults = append(faults, fmt.Errorf("the claim %q needs a Text and a Check", claim.Text))
		}
	}
	for _, quick := range []bool{false, true} {
		_, err := Prepare([]*Paper{p}, Options{Quick: quick})
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

// Position returns the index of the named experiment, or -1.
func (p *Paper) Position(experiment string) int {
	return slices.IndexFunc(p.Experiments, func(e Experiment) bool { return e.Name == experiment })
}
