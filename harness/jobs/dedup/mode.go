package dedup

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/table"
)

// contentKind is what a file's name and first lines show it to be.
type contentKind int

const (
	otherContent contentKind = iota // neither of the others, and so read without loss
	logContent
	tableContent
)

// planSources sets r.Mode, and cfg.Exact if only identical records may match. It returns
// the partitions to read.
func (r *Result) planSources(ctx context.Context, cfg *Config) ([]source, error) {
	files := slices.DeleteFunc(slices.Clone(r.files), (*file).isEmpty)
	hasTableFlags := len(cfg.Table.Columns) > 0 || cfg.Table.Format != table.Format{}
	hasTable := hasTableFlags || slices.ContainsFunc(files, (*file).isTable)
	isDefaultMethod := cmp.Or(cfg.Method, dedup.Default) == dedup.Default
	var undetermined *file
	if r.Mode = cfg.Mode; r.Mode == "" && hasTableFlags {
		r.Mode = dedup.Records
	} else if r.Mode == "" {
		var err error
		if r.Mode, undetermined, err = detectMode(files); err != nil {
			return nil, err
		}
	}
	switch {
	case hasTableFlags || r.Mode == dedup.Records && hasTable:
		return r.tableSources(ctx, cfg.Table, true)
	case r.Mode == dedup.Logs && isDefaultMethod:
		return r.eventSources(ctx)
	case r.Mode != dedup.Records || !isDefaultMethod && cfg.Mode == "":
		return r.lineSources(), nil
	}
	if i := slices.IndexFunc(files, (*file).isJSON); i >= 0 && isDefaultMethod || undetermined != nil && cfg.Threshold == 0 {
		cfg.Exact = true
		return r.exactSources(ctx, cfg.Table, files, cmp.Or(undetermined, files[max(i, 0)]))
	}
	if slices.ContainsFunc(files, func(f *file) bool { return f.sample.delimited }) {
		return r.tableSources(ctx, cfg.Table, true)
	}
	return r.lineSources(), nil
}

// detectMode returns [dedup.Logs] only if every file shows that it is a log. undetermined
// is the first file that is neither a log nor a table, unless another is a table.
func detectMode(files []*file) (mode dedup.Mode, undetermined *file, err error) {
	const minLinesToOverrule = 3 // a shorter file is read as the logs beside it are
	first, overrules := map[contentKind]*file{}, false
	for _, f := range files {
		kind := f.detectContent()
		first[kind] = cmp.Or(first[kind], f)
		overrules = overrules || kind == otherContent && f.sample.lineCount >= minLinesToOverrule
	}
	switch {
	case first[tableContent] != nil && first[logContent] != nil:
		return "", nil, fmt.Errorf("%s looks like a table and %s like a log; give --mode logs or --mode records",
			input.Name(first[tableContent].given), input.Name(first[logContent].given))
	case first[tableContent] != nil:
		return dedup.Records, nil, nil
	case len(files) == 0 || first[logContent] != nil && !overrules:
		return dedup.Logs, nil, nil
	}
	return dedup.Records, first[otherContent], nil
}

func (f *file) detectContent() contentKind {
	switch {
	case f.isTable():
		return tableContent
	case !f.sample.isMultilineJSON() && f.sample.isLog(f.isNamedAsLog()):
		return logContent
	}
	return otherContent
}

// exactSources returns the partitions of files in which only identical records match,
// and notes that cause is the reason.
func (r *Result) exactSources(ctx context.Context, opts table.Options, files []*file, cause *file) ([]source, error) {
	hasBlocks := func(f *file) bool { return f.sample.isMultilineJSON() || f.sample.hasMultilineRecords() }
	if slices.ContainsFunc(files, hasBlocks) {
		return r.blockSources(), nil
	}
	note := "%s has no header and does not look like a log, so only identical records match; give --mode records to match typos too, or --mode logs"
	if cause.isJSON() {
		note = "%s is read as JSON records, so only identical lines match; if it is a log, give --mode logs"
	}
	r.Notes = append(r.Notes, fmt.Sprintf(note, input.Name(cause.given)))
	if cause.isJSON() {
		return r.lineSources(), nil
	}
	separator, width := cause.sample.separator, cause.sample.width
	opts.Separator, opts.Header = string(separator), "no"
	for _, f := range files {
		if separator == 0 || f.sample.separator != separator || f.sample.width != width || f.sample.hasTrace {
			return r.eventSources(ctx)
		}
		if profile, err := readTableProfile(ctx, f, opts); err != nil || profile.top != "" || len(profile.cells) != width {
			return r.eventSources(ctx) // a read error recurs there
		}
	}
	return r.tableSources(ctx, opts, false)
}

// blockSources returns one partition for each file, whose records may span lines.
func (r *Result) blockSources() (sources []source) {
	for i, f := range r.files {
		if f.isEmpty() {
			continue
		}
		fileLayout, note := documentLayout, "%s seems to have records of several lines, so every line is kept; to compare single lines, give --mode records or --mode logs"
		if f.isJSON() {
			fileLayout, note = jsonLayout, "%s is read as JSON: each top-level value or array element counts as one line, and only identical ones match"
		}
		r.Notes = append(r.Notes, fmt.Sprintf(note, input.Name(f.given)))
		sources = append(sources, source{Range: table.Range{Partition: f.whole}, Sheet: &sheet{Layout: fileLayout}, File: i})
	}
	return sources
}
