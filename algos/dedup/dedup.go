// Package dedup finds duplicate lines and chooses one of each group to keep.
//
// The default method needs no set-up. In [Logs] mode, lines of one event are
// duplicates whatever their times, ids, addresses, paths, names and numbers. In
// [Records] mode, typos, abbreviations and reordered words match, and numbers count.
// In both, a group's first line is kept, every other line scores at least the
// threshold against that one, and a line that is not valid UTF-8 matches only its
// exact copies. Time is near linear in the input.
//
// The other methods are those of Li and Wang (2020), doi:10.15913/j.cnki.kjycx.2020.20.005,
// and the two classics that they name. They keep a group's first line too, but
// promise nothing of how near the rest are to it.
package dedup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/quarry/quarry/algos/dedup/internal/event"
	"github.com/quarry/quarry/algos/dedup/internal/record"
	"github.com/quarry/quarry/algos/engine"
)

// Mode says what makes lines duplicates, for the default method. The zero value means [Logs].
type Mode string

// The modes.
const (
	// Logs groups the lines of one event. The score is the share of their words
	// that agree, leaving out the parts that vary.
	Logs Mode = "logs"
	// Records groups the descriptions of one thing. The score is the share of their
	// information that agrees, halved if they conflict. [Record] joins fields.
	Records Mode = "records"
)

// Method selects the algorithm. The zero value means [Default].
type Method string

// The methods.
const (
	// Default is described in the package's comment.
	Default Method = "default"
	// Paper is TF-IDF, canopies and cosine k-means, as Mahout runs them. The score is
	// the cosine, and the threshold is 1 - T2.
	Paper Method = "paper"
	// SNM sorts the lines by a key, and joins those within a window whose Dice
	// coefficient of tokens reaches the threshold.
	SNM Method = "snm"
	// MPN is the transitive closure of three SNM passes with different keys.
	MPN Method = "mpn"
)

// Config sets up [Fit]. The zero value groups log lines by the default method.
type Config struct {
	engine.Options
	Method Method
	Mode   Mode
	// Threshold is the least score of a duplicate, up to 1. Zero means 1 for [Logs],
	// 0.5 for [Records], 0.62 for [Paper] and 0.8 for [SNM] and [MPN].
	Threshold float64
	// Exact makes the default method match only identical lines.
	Exact bool
	// Delta is the cosine distance that no centre of [Paper]'s k-means may move for
	// it to stop; 0 means Mahout's 0.5.
	Delta float64
	// SplitLines is the number of distinct lines that one of [Paper]'s canopy mappers
	// takes; 0 means 10,000. The result depends on it.
	SplitLines int
	// CanopyLines, if positive, is how many distinct lines make [Paper]'s canopies.
	// Mahout uses them all, which takes quadratic time where most are far apart.
	CanopyLines int
	// Window is the number of neighbouring lines that [SNM] and [MPN] compare; 0 means 10.
	Window int
}

func (c Config) threshold() float64 {
	switch {
	case c.Threshold != 0:
		return c.Threshold
	case c.Method == Paper:
		return 0.62
	case c.Method != Default:
		return 0.8
	case c.Mode == Records && !c.Exact:
		return 0.5
	}
	return 1
}

func (c Config) check() error {
	switch {
	case !(c.Threshold >= 0 && c.Threshold <= 1):
		return fmt.Errorf("the threshold is %v, but must be above 0 and at most 1", c.Threshold)
	case !slices.Contains([]Method{Default, Paper, SNM, MPN}, c.Method):
		return fmt.Errorf("there is no method %q; choose default, paper, snm or mpn", c.Method)
	case c.Mode != Logs && c.Mode != Records:
		return fmt.Errorf("there is no mode %q; choose logs or records", c.Mode)
	case !(c.Delta >= 0) || c.SplitLines < 0 || c.Window < 0:
		return errors.New("the delta, split and window cannot be negative")
	}
	return nil
}

// Record returns the line that stands for a record's fields in [Records] mode.
func Record(fields ...string) string { return string(AppendRecord(nil, fields...)) }

// AppendRecord appends the [Record] of the fields to line.
func AppendRecord(line []byte, fields ...string) []byte {
	for i, field := range fields {
		if i > 0 {
			line = append(line, record.Separator)
		}
		line = append(line, field...)
	}
	return line
}

// Lines calls visit with each line of one partition, in order and without its
// line end. visit neither keeps nor changes the bytes.
type Lines = event.Lines

var walk = engine.NewTask("dedup.lines", func(_ context.Context, _ int, lines []string, _ struct{}) (Lines, error) {
	return func(visit func([]byte)) error {
		for _, line := range lines {
			visit(unsafe.Slice(unsafe.StringData(line), len(line))) // visit does not change it
		}
		return nil
	}, nil
})

// Fit groups the lines.
func Fit(ctx context.Context, lines []string, cfg Config) (*Result, error) {
	// Lines of one partition share their reading, so partitions are as large as balance allows.
	parts := slices.Collect(slices.Chunk(lines, min(max(len(lines)/8, 1<<10), 1<<15)))
	g, err := FitPartitions(ctx, engine.Map(engine.From(parts), walk, struct{}{}), cfg)
	if err != nil {
		return nil, err
	}
	return g.Load(ctx)
}

// FitPartitions is [Fit] for lines that the workers read for themselves. The groups
// do not depend on how the lines are partitioned. With the default method nothing
// reaches the driver but a description of each partition: [Logs] takes one
// submission, and [Records] four.
func FitPartitions(ctx context.Context, lines engine.Dataset[Lines], cfg Config) (*Grouping, error) {
	cfg.Method, cfg.Mode = cmp.Or(cfg.Method, Default), cmp.Or(cfg.Mode, Logs)
	if err := cmp.Or(cfg.check(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	g, err := fit(ctx, lines, cfg)
	if err != nil {
		return nil, err
	}
	g.Threshold, g.lines, g.engine = cfg.threshold(), lines, cfg.Runner()
	return g, nil
}

func fit(ctx context.Context, lines engine.Dataset[Lines], cfg Config) (*Grouping, error) {
	if lines.Partitions() == 0 {
		return new(Grouping), nil
	}
	if cfg.Method == Default && cfg.Mode == Logs && !cfg.Exact {
		return fitLogs(ctx, lines, cfg)
	}
	all, err := gather(ctx, cfg.Runner(), lines)
	switch {
	case err != nil:
		return nil, err
	case cfg.Method == Default && cfg.Exact:
		return collectOne(ctx, cfg.Runner(), engine.Map(engine.From([]int{all.Layout.Items}), settleExact, all.KindTables))
	case cfg.Method == Default && len(all.Blocks) > 0:
		return fitRecords(ctx, all.KindTables, all.Layout, all.Blocks, cfg)
	}
	return fitBaseline(ctx, all, cfg)
}
