// Package datasets lists and downloads the public data sets: the job of "quarry data".
package datasets

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/quarry/quarry/data/catalog"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/progress"
)

// Result is some sets. Its JSON is that of "quarry data list --json" and "fetch --json".
type Result struct {
	Sets []Set `json:"sets"`
}

// Set is a set with its files on this machine, if it has any.
type Set struct {
	catalog.Set
	Files []string `json:"files"`
}

// Source returns the user's catalogue, which reports its downloads to ctx's [progress].
func Source(ctx context.Context) catalog.Catalog {
	return catalog.Catalog{Progress: func(file string, received, total int64) {
		status := fmt.Sprintf("downloading %s: %.1f MB", file, float64(received)/1e6)
		if total > 0 {
			status += fmt.Sprintf(" of %.1f", float64(total)/1e6)
		}
		progress.Report(ctx, "%s", status)
	}}
}

// List finds the named sets on this machine, or all of them if there are no names.
// A set that fails has no files, and its error is joined to the others'.
func List(names ...string) (*Result, error) { return locate(names, catalog.Catalog{}.Locate) }

// Fetch is [List], but downloads what is missing and checks every file.
func Fetch(ctx context.Context, names ...string) (*Result, error) {
	return locate(names, func(set catalog.Set) ([]string, error) { return Source(ctx).Fetch(ctx, set) })
}

func locate(names []string, files func(catalog.Set) ([]string, error)) (*Result, error) {
	if len(names) == 0 {
		names = catalog.Names()
	}
	r := &Result{}
	var failures []error
	for _, name := range names {
		set, err := catalog.Lookup(name)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		paths, err := files(set)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", set.Name, err))
		}
		r.Sets = append(r.Sets, Set{set, append([]string{}, paths...)})
	}
	return r, errors.Join(failures...)
}

// String returns a line for each set, for a terminal.
func (r *Result) String() string {
	table := output.NewTable("name", "rows", "here", "content")
	for _, set := range r.Sets {
		here := "no"
		if len(set.Files) > 0 {
			here = "yes"
		}
		table.Add(set.Name, output.Count(set.Rows), here, set.Title)
	}
	return table.String()
}

// Details returns each set's credit, licence and files.
func (r *Result) Details() string {
	var texts []string
	for _, set := range r.Sets {
		table := output.NewTable()
		table.Add(set.Name, set.Title+", "+output.Plural(set.Rows, "row"))
		table.Add("credit", set.Credit)
		table.Add("licence", set.License)
		for _, path := range set.Files {
			table.Add("file", path)
		}
		if len(set.Files) == 0 {
			table.Add("file", "not here; run: quarry data fetch "+set.Name)
		}
		texts = append(texts, table.String())
	}
	return strings.Join(texts, "\n")
}

// Paths returns a line for each file.
func (r *Result) Paths() string {
	var text strings.Builder
	for _, set := range r.Sets {
		for _, path := range set.Files {
			fmt.Fprintln(&text, output.Printable(path))
		}
	}
	return text.String()
}

// Credits returns the credit and licence of each set that is here.
func (r *Result) Credits() (credits []string) {
	for _, set := range r.Sets {
		if len(set.Files) > 0 {
			credits = append(credits, fmt.Sprintf("%s: %s (%s)", set.Name, set.Credit, set.License))
		}
	}
	return credits
}
