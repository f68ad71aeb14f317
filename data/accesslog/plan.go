package accesslog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/input"
)

// Log is a set of files, cut into parts that can be read independently.
type Log struct {
	// Parts are in the order of the files as named, and of their lines.
	Parts []Part

	warnings []string
	unopened []File
}

// Plan cuts the files at paths into parts. A file that is named twice, by any name,
// or is a copy of another, is read once, with a warning in the [Report].
func Plan(ctx context.Context, paths []string, cfg Config) (*Log, error) {
	if len(paths) == 0 {
		return nil, errors.New("no log file is named")
	}
	if _, err := compile(cfg.Format); err != nil {
		return nil, err
	}
	log := &Log{}
	copyOf := log.findRepeatedFiles(paths)
	log.findCopies(ctx, paths, copyOf, cfg)
	var openErr error
	for i, path := range paths {
		// A missing file or a failing object store always ends the run.
		_, statErr := os.Stat(path)
		part := Part{
			Partition:            input.Partition{Path: path, Encoding: cfg.Encoding, Whole: true},
			Format:               cfg.Format,
			ForwardedFor:         cfg.ForwardedFor,
			TrustInternalProxies: cfg.TrustInternalProxies,
			ContinueOnError:      cfg.ContinueOnError && len(paths)-len(copyOf) > 1 && statErr == nil,
			ReadAhead:            cfg.Engine == nil && cfg.Workers != 1,
		}
		if original := resolveOriginal(copyOf, i); original != i {
			if part.CopyOf = paths[original]; isRegularFile(path) {
				log.Parts = append(log.Parts, part)
			}
			continue
		}
		partitions, err := input.Split(ctx, path, cfg.Encoding, cmp.Or(cfg.PartitionBytes, 16<<20))
		if err != nil && (!part.ContinueOnError || ctx.Err() != nil) {
			return nil, err
		}
		if err != nil {
			openErr = cmp.Or(openErr, err)
			log.unopened = append(log.unopened, newFailedFile(path, err.Error()))
		}
		// After an error in one range, the next one's line numbers would be unknown.
		part.ContinueOnError = part.ContinueOnError && len(partitions) == 1
		for _, part.Partition = range partitions {
			log.Parts = append(log.Parts, part)
		}
	}
	if len(log.Parts) == 0 {
		return nil, openErr
	}
	if err := inheritHeaders(ctx, cfg.Runner(), log.Parts); err != nil {
		return nil, err
	}
	return log, nil
}

// findRepeatedFiles maps the index of each path that leads to an earlier one's file to
// the index of that one.
func (l *Log) findRepeatedFiles(paths []string) map[int]int {
	type file struct {
		index int
		info  os.FileInfo
	}
	copyOf := map[int]int{}
	bySize := map[int64][]file{}
	for i, path := range paths {
		info, err := os.Stat(path)
		if path == input.Stdin {
			info, err = os.Stdin.Stat()
		}
		first := i
		if err != nil { // It is an object, or opening it will explain the error.
			first = slices.Index(paths, path)
		} else if j := slices.IndexFunc(bySize[info.Size()], func(f file) bool { return os.SameFile(f.info, info) }); j >= 0 {
			first = bySize[info.Size()][j].index
		} else {
			bySize[info.Size()] = append(bySize[info.Size()], file{i, info})
		}
		if first != i {
			copyOf[i] = first
			l.warn(path, paths[first])
		}
	}
	return copyOf
}

func (l *Log) warn(path, earlier string) {
	warning := fmt.Sprintf("%s is the same file as %s, and is read once", input.Name(path), input.Name(earlier))
	if path == earlier {
		warning = input.Name(path) + " is named more than once, and is read once"
	}
	if !slices.Contains(l.warnings, warning) {
		l.warnings = append(l.warnings, warning)
	}
}

// inheritHeaders gives each part the W3C header above it. That takes a pass over
// a file, which is spared if every part of it starts with lines that need no
// header. All the files share each pass, since on a cluster one costs seconds.
func inheritHeaders(ctx context.Context, e engine.Engine, parts []Part) error {
	cut := slices.DeleteFunc(slices.Clone(parts), func(p Part) bool { return p.Whole })
	if len(cut) == 0 {
		return nil
	}
	needed := map[string]bool{}
	err := engine.Each(ctx, e, engine.Map(engine.From(cut), needsHeaderTask, 100), func(i int, needs bool) error {
		needed[cut[i].Path] = needed[cut[i].Path] || needs
		return nil
	})
	var heirs []int
	var above []Part
	for i, part := range parts {
		if needed[part.Path] && part.Offset > 0 {
			heirs, above = append(heirs, i), append(above, parts[i-1])
		}
	}
	if err != nil || len(heirs) == 0 {
		return err
	}
	return engine.Each(ctx, e, engine.Map(engine.From(above), lastHeaderTask, 0), func(at int, header Header) error {
		parts[heirs[at]].Header = parts[heirs[at]-1].Header.then(header)
		return nil
	})
}

var needsHeaderTask = engine.NewTask("accesslog.needsHeader", func(ctx context.Context, _ int, part Part, lines int) (needed bool, err error) {
	parser, err := part.parser()
	if err != nil {
		return false, err
	}
	err = part.eachLine(ctx, func(_ int, line string, _ error) bool {
		format, err := parser.Parse(line, new(traffic.Request))
		if needed = err != nil || parser.w3c.Fields != ""; format != Blank {
			lines--
		}
		return !needed && lines > 0
	})
	return needed, err
})

var lastHeaderTask = engine.NewTask("accesslog.lastHeader", func(ctx context.Context, _ int, part Part, _ int) (header Header, err error) {
	parser, err := part.parser()
	if err != nil {
		return Header{}, err
	}
	err = part.eachLine(ctx, func(_ int, line string, _ error) bool {
		if strings.Contains(line, "#") { // A directive may be inside a wrapper.
			_, _ = parser.Parse(line, new(traffic.Request))
		}
		return true
	})
	return parser.w3c.Header, err
})

// Scan reads the files at paths one after another, on the calling goroutine, and
// passes their lines to h. Its errors include those of [Log.Report].
func Scan(ctx context.Context, paths []string, cfg Config, h Handler) (*Report, error) {
	cfg.PartitionBytes = -1 // whole files
	log, err := Plan(ctx, paths, cfg)
	if err != nil {
		return nil, err
	}
	tallies := make([]Tally, len(log.Parts))
	for i, part := range log.Parts {
		if tallies[i], err = part.Scan(ctx, h); err != nil {
			return nil, err
		}
	}
	return log.Report(tallies)
}

// Read returns all the requests in the files at paths, in order.
func Read(ctx context.Context, paths []string, cfg Config) ([]traffic.Request, *Report, error) {
	var requests []traffic.Request
	report, err := Scan(ctx, paths, cfg, Handler{Request: func(r *traffic.Request, _ int) { requests = append(requests, r.Clone()) }})
	if err != nil {
		return nil, nil, err
	}
	return requests, report, nil
}
