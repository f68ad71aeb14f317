package results

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// Provenance says how a table came about.
type Provenance struct {
	Experiment string `json:"experiment,omitempty"`
	// Parameters holds every parameter of the run, seeds included, as TOML values by dotted key.
	Parameters map[string]string `json:"parameters,omitempty"`
	// Changed names the parameters that were not the paper's own, and "cluster" if that was not.
	Changed []string `json:"changed,omitempty"`
	// Quick marks a run at reduced sizes.
	Quick bool `json:"quick,omitempty"`
	// StandInRun marks every table of a run in which any used stand-in data.
	StandInRun bool     `json:"stand_in_run,omitempty"`
	Data       []Source `json:"data,omitempty"`
	// Basis lists the distinct values of the table's [Basis] column.
	Basis []string `json:"basis,omitempty"`
	// Cluster names the cluster of the simulated rows.
	Cluster string `json:"cluster,omitempty"`
	Commit  string `json:"commit,omitempty"`
	Machine string `json:"machine,omitempty"`
}

// Source is a data set that a table was computed from.
type Source struct {
	Name   string `json:"name"`
	Origin Origin `json:"origin"`
	SHA256 string `json:"sha256,omitempty"`
	// Note gives the credit, or says how the data was made.
	Note string `json:"note,omitempty"`
}

// Origin says whether data is real.
type Origin string

// The origins of data.
const (
	Real Origin = "real"
	// Generated data is made up by design, as part of the experiment.
	Generated Origin = "generated"
	// StandIn data is made up in place of a real set that was not to be had.
	StandIn Origin = "stand-in"
)

// From returns the names of the sources of that origin.
func (p Provenance) From(origin Origin) []string {
	var names []string
	for _, source := range p.Data {
		if source.Origin == origin {
			names = append(names, source.Name)
		}
	}
	return names
}

// Provisional reports whether the table comes from a quick run or from stand-in data.
func (p Provenance) Provisional() bool { return p.Quick || p.StandInRun || len(p.From(StandIn)) > 0 }

// Warning returns the label that every view of the table carries, or "".
func (p Provenance) Warning() string {
	var warnings []string
	if names := p.From(StandIn); len(names) > 0 {
		warnings = append(warnings, "Stand-in data, not the real "+strings.Join(names, ", "))
	} else if p.StandInRun {
		warnings = append(warnings, "Part of a run on stand-in data")
	}
	if names := p.From(Generated); len(names) > 0 {
		warnings = append(warnings, "Generated data: "+strings.Join(names, ", "))
	}
	if p.Quick {
		warnings = append(warnings, "Quick run at reduced sizes")
	}
	return strings.Join(warnings, " · ")
}

// Warning says whether any of the tables comes from a quick run, from stand-in data
// or from changed settings.
func (s Set) Warning() string {
	var all Provenance
	for _, t := range s {
		all.Changed = append(all.Changed, t.Provenance.Changed...)
		all.Quick = all.Quick || t.Provenance.Quick
		for _, name := range t.Provenance.From(StandIn) {
			if !slices.Contains(all.From(StandIn), name) {
				all.Data = append(all.Data, Source{Name: name, Origin: StandIn})
			}
		}
	}
	warnings := []string{all.Warning()}
	if slices.Sort(all.Changed); len(all.Changed) > 0 {
		warnings = append(warnings, "Changed settings: "+strings.Join(slices.Compact(all.Changed), ", "))
	}
	return strings.Join(slices.DeleteFunc(warnings, func(w string) bool { return w == "" }), " · ")
}

// stamped returns the table's provenance with the basis, commit and machine filled in.
func (t *Table) stamped() Provenance {
	p := t.Provenance
	if t.Has(Basis().Name) {
		p.Basis = slices.Compact(slices.Sorted(slices.Values(t.Texts(Basis().Name))))
	}
	if p.Machine == "" {
		p.Commit, p.Machine = commit(), machine()
	}
	return p
}

// commit returns the revision that the program was built from, if the go command recorded it.
func commit() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "unknown"
	}
	revision, suffix := "unknown", ""
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			revision = setting.Value[:min(12, len(setting.Value))]
		case setting.Key == "vcs.modified" && setting.Value == "true":
			suffix = "+changes"
		}
	}
	return revision + suffix
}

func machine() string {
	return fmt.Sprintf("%s, %d cores, %s/%s, %s", cmp.Or(cpuid.CPU.BrandName, "unknown CPU"), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
}
