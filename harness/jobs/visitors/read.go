package visitors

import (
	"context"
	"io"
	"strconv"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/accesslog"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/output"
)

// log is the visits in some files, and what it takes to find their lines again.
type log struct {
	report  *accesslog.Report
	visits  []*traffic.Visit
	parts   []accesslog.Part
	tallies []accesslog.Tally
}

// A number in Visit.Lines is a part's index above lineBits, and a line of it below.
const lineBits = 40

// bucket is what one part sends to one partition of the shuffle. Its tally
// travels with the first bucket.
type bucket struct {
	Trails  traffic.Trails
	Tallies []accesslog.Tally
}

type cut struct {
	Visits  []traffic.Visit
	Tallies []accesslog.Tally
}

var sortTask = engine.NewTask("visitors.sort", func(ctx context.Context, index int, part accesslog.Part, n int) ([]bucket, error) {
	var sorter traffic.Sorter
	tally, err := part.Scan(ctx, accesslog.Handler{Request: func(r *traffic.Request, line int) {
		sorter.Add(r, int64(index)<<lineBits|int64(line))
	}})
	buckets := make([]bucket, n)
	for i, trails := range sorter.Buckets() {
		buckets[i].Trails = trails
	}
	buckets[0].Tallies = []accesslog.Tally{tally}
	return buckets, err
})

var cutTask = engine.NewTask("visitors.cut", func(_ context.Context, _ int, buckets []bucket, _ int) (cut, error) {
	var c cut
	trails := make([]traffic.Trails, len(buckets))
	for i, b := range buckets {
		trails[i], c.Tallies = b.Trails, append(c.Tallies, b.Tallies...)
	}
	c.Visits = traffic.Cut(trails)
	return c, nil
})

// read finds the visits: tasks read ranges of the files, and a shuffle brings
// each client's requests together. An internal proxy is never a visitor.
func read(ctx context.Context, paths []string, cfg accesslog.Config) (*log, error) {
	cfg.TrustInternalProxies = true
	plan, err := accesslog.Plan(ctx, paths, cfg)
	if err != nil {
		return nil, err
	}
	sorted := engine.Map(engine.From(plan.Parts), sortTask, traffic.ShuffleBuckets)
	cuts, err := engine.Collect(ctx, cfg.Runner(), engine.Map(engine.Shuffle(sorted, traffic.ShuffleBuckets), cutTask, 0))
	if err != nil {
		return nil, err
	}
	lists := make([][]traffic.Visit, len(cuts))
	for i, c := range cuts {
		lists[i] = c.Visits
	}
	l := &log{visits: traffic.ByStart(lists), parts: plan.Parts, tallies: cuts[0].Tallies}
	l.report, err = plan.Report(l.tallies)
	return l, err
}

// visitsByLine gives, for each line of each part, its visit from 1, or 0 for none.
// A line in a copy of a file has the visit of the original line.
func (l *log) visitsByLine() [][]int32 {
	visitOf := make([][]int32, len(l.parts))
	for i, tally := range l.tallies {
		visitOf[i] = make([]int32, tally.Lines)
	}
	for v := range l.visits {
		for _, line := range l.visits[v].Lines {
			visitOf[line>>lineBits][line&(1<<lineBits-1)-1] = int32(v + 1)
		}
	}
	for i, duplicate := range l.parts {
		unfilled := visitOf[i]
		for j := 0; duplicate.CopyOf != "" && j < len(l.parts); j++ {
			if l.parts[j].Path == duplicate.CopyOf && l.parts[j].CopyOf == "" {
				unfilled = unfilled[copy(unfilled, visitOf[j]):]
			}
		}
	}
	return visitOf
}

// WriteLabels writes a CSV with one row for each line of the input, in order:
// its cluster, its visit (from 1, in order of start) and client, and where it
// stands. A line that is no request has the label NA.
func (r *Result) WriteLabels(w io.Writer) error {
	visitOf := r.log.visitsByLine()
	csv := output.NewCSV(w)
	csv.Write("label", "visit", "client", "file", "line")
	line := 0
	for i, part := range r.log.parts {
		if part.Offset == 0 {
			line = 0
		}
		for _, v := range visitOf[i] {
			label, visit, client := "NA", "", ""
			if line++; v > 0 {
				label, visit, client = strconv.Itoa(r.Labels[v-1]), strconv.Itoa(int(v)), r.Visits[v-1].Client
			}
			csv.Write(label, visit, output.Printable(client), input.Name(part.Path), strconv.Itoa(line))
		}
	}
	return csv.Flush()
}
