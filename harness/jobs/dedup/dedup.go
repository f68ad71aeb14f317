// Package dedup is the job behind quarry dedup: it reads files, groups their
// duplicate lines or rows, and writes those that are kept and an audit.
package dedup

import (
	"context"
	"slices"

	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
)

// Config sets up [Run]. The zero value works.
type Config struct {
	// Config sets up the method. If its Mode is empty, it is detected from the files' content.
	dedup.Config
	// Table gives every file's encoding and the size of its ranges, and a table's columns and format.
	Table table.Options
	// Top is how many of the largest groups, and of a log's rare and severe outcomes, to describe.
	Top int
}

// Result is the outcome. A line is a row in a table, whose header is not counted.
type Result struct {
	Mode      dedup.Mode `json:"mode"`
	Threshold float64    `json:"threshold"`
	Lines     int        `json:"lines"`
	Kept      int        `json:"kept"`
	Dropped   int        `json:"dropped"`
	// Groups counts a line without duplicates too. In a log Kept can exceed it: a group keeps
	// an event for each outcome, and an event may have several lines.
	Groups int `json:"groups"`
	// Notable lists a log's severe and rare outcomes, the most severe first.
	Notable []dedup.Outcome `json:"notable"`
	Largest []dedup.Group   `json:"largest"`
	// Notes tells what the user should know of how the files were read.
	Notes []string `json:"notes"`

	on      engine.Options
	files   []*file
	kept    output.Text
	audited []audited
	// readsEvents says that the files are read as logs, by the default method.
	readsEvents bool
}

// Run de-duplicates the files at paths as one input; "-" is standard input.
// The workers read the files, and the lines that are kept stay with the engine.
func Run(ctx context.Context, paths []string, cfg Config) (*Result, error) {
	r := &Result{Notes: []string{}, on: cfg.Options}
	for _, path := range paths {
		f, err := openFile(ctx, path, cfg)
		if err != nil {
			return nil, err
		}
		defer f.close()
		r.files = append(r.files, f)
	}
	if err := r.run(ctx, cfg); err != nil {
		return nil, renamed{err, r.withNames(err.Error())}
	}
	for i, note := range r.Notes {
		r.Notes[i] = r.withNames(note)
	}
	return r, nil
}

func (r *Result) run(ctx context.Context, cfg Config) error {
	sources, err := r.planSources(ctx, &cfg)
	if err != nil {
		return err
	}
	cfg.Mode = r.Mode
	groups, err := dedup.FitPartitions(ctx, engine.Map(engine.From(sources), read, struct{}{}), cfg.Config)
	if err != nil {
		return err
	}
	r.Lines, r.Kept, r.Groups, r.Threshold = groups.Lines, groups.Kept, groups.Groups, groups.Threshold
	if err := r.selectLines(ctx, sources, groups); err != nil {
		return err
	}
	r.Dropped = r.Lines - r.Kept
	if r.Notable, err = groups.Notable(ctx, cfg.Top); err != nil {
		return err
	}
	r.Largest, err = groups.Largest(ctx, min(cfg.Top, r.Dropped))
	r.Largest = slices.DeleteFunc(r.Largest, func(g dedup.Group) bool { return g.Lines == 1 })
	return err
}
