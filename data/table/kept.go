package table

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"

	"github.com/zeebo/xxh3"
	"gonum.org/v1/gonum/floats"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/data/output"
)

// Kept is a [Table] whose rows tasks have left with an engine.
type Kept struct {
	Report
	X      rows.Kept
	Labels KeptLabels
	// Runs tells which of the file's records were skipped; pass it on to [output.KeptLabels].
	// Skipped counts those of them that are not NonRows.
	Runs    []output.RowRun
	Skipped int
}

// KeptLabels is a label column that tasks have left with an engine.
type KeptLabels struct {
	// Counts lists the different labels, in the order of their first rows.
	Counts []LabelCount
	// Hashes holds a hash of each row's label.
	Hashes engine.Kept[uint64]
}

// LabelCount is a label and the number of rows that have it.
type LabelCount struct {
	Label string
	Rows  int
}

// Load returns the label of each row; see [engine.Kept.Load].
func (k KeptLabels) Load(ctx context.Context) ([]string, error) {
	hashes, err := k.Hashes.Load(ctx)
	if len(hashes) == 0 {
		return nil, err
	}
	byHash, labels := make(map[uint64]string, len(k.Counts)), make([]string, len(hashes))
	for _, count := range k.Counts {
		byHash[xxh3.HashString(count.Label)] = count.Label
	}
	for i, hash := range hashes {
		labels[i] = byHash[hash]
	}
	return labels, nil
}

// labelCounter adds up [LabelCount] values.
type labelCounter struct {
	counts []LabelCount
	places map[uint64]int
}

func (c *labelCounter) add(label string, n int) (hash uint64) {
	hash = xxh3.HashString(label)
	at, seen := c.places[hash]
	if !seen {
		if c.places == nil {
			c.places = make(map[uint64]int)
		}
		at, c.places[hash], c.counts = len(c.counts), len(c.counts), append(c.counts, LabelCount{Label: label})
	}
	c.counts[at].Rows += n
	return hash
}

// Keep is [Read] on an engine: each task parses a range of the file and leaves its
// rows there, while the driver reads only the first lines. The rows, the report
// and the errors are those of Read. It takes one pass, another if rows or columns
// turn out to be unusable, and another if rows are named like totals. It reads no pipe and no time column.
func Keep(ctx context.Context, e engine.Engine, path string, opts Options) (*Kept, error) {
	if opts.Time != "" {
		return nil, errors.New("a time column cannot be read on an engine")
	}
	l, err := open(ctx, path, opts, false)
	if err != nil {
		return nil, err
	}
	defer l.in.Close()
	c, times, err := l.prepare(opts)
	if err != nil {
		return nil, err
	}
	p := l.newParser(c, times)
	shares, columns, err := p.parseRanges(ctx, e, path, opts)
	if err != nil {
		return nil, err
	}
	noLabel := p.resolveClasses(func() []LabelCount {
		k, _, _ := gather(shares, len(p.numeric))
		return k.Labels.Counts
	})
	n := columns[0].Rows
	used, slots, err := p.settle(n, columns)
	if err != nil {
		return nil, err
	}
	if c := (cut{slots, noLabel, p.needsLabel}); p.mustCut(c) {
		if shares, err = engine.Collect(ctx, e, engine.Map(engine.From(shares), completeTask, c)); err != nil {
			return nil, err
		}
	}
	k, whole, last := gather(shares, len(slots))
	complete, _ := k.X.Dims()
	if err := p.noteGaps(complete, n); err != nil {
		return nil, err
	}
	if isTotal(whole.Last, complete-1, whole.above) {
		without, err := engine.Collect(ctx, e, engine.Map(engine.From(shares[last:last+1]), skipLastTask, struct{}{}))
		if err != nil {
			return nil, err
		}
		shares[last] = without[0]
		k, _, _ = gather(shares, len(slots))
		l.noteTotal()
	}
	l.noteFooter()
	k.Report = l.report(used)
	k.NonRows = p.found.NonRows
	k.Skipped -= k.NonRows
	return k, nil
}

// parseRanges gives p the findings and the footer of the whole file.
func (p *parser) parseRanges(ctx context.Context, e engine.Engine, path string, opts Options) ([]share, []series, error) {
	ranges, err := p.ranges(ctx, path, opts)
	if err != nil {
		return nil, nil, err
	}
	results, err := sweep(ctx, e, p.layout, ranges, parseTask, opts, func(r parsed) ending { return r.End })
	if err != nil {
		return nil, nil, err
	}
	hasCandidates := false
	for i := range results {
		result := &results[i]
		result.Found.shift(ranges[i].Above)
		p.found.merge(result.Found)
		for k := range result.Candidates {
			result.Candidates[k].Line += ranges[i].Above
			hasCandidates = true
		}
		p.held = block{result.Footer.Text, result.Footer.Text, ranges[i].Above + result.Footer.Line}
	}
	if hasCandidates {
		if results, err = p.removeSummaries(ctx, e, summariesRequest{path, results}, opts); err != nil {
			return nil, nil, err
		}
	}
	shares, columns := make([]share, len(results)), make([]series, len(p.numeric))
	for i, result := range results {
		shares[i] = result.Share
		for slot, s := range result.Columns {
			columns[slot].join(s)
		}
	}
	return shares, columns, nil
}

// parsed is what a task learnt from a range.
type parsed struct {
	End        ending
	Found      findings
	Columns    []series
	Footer     lineCounter
	Share      share
	Candidates []candidate
}

var parseTask = engine.NewTask("table.parse", func(ctx context.Context, _ int, r Range, opts Options) (out parsed, err error) {
	l, err := open(ctx, r.Path, opts, false)
	if err != nil {
		return out, err
	}
	defer func() { l.in.Close() }()
	c, times, err := l.prepare(opts)
	if err == nil {
		err = l.moveTo(ctx, r)
	}
	if err != nil {
		return out, err
	}
	workers := 1
	if r.Whole { // and so the only task
		workers = runtime.GOMAXPROCS(0)
	}
	p, t, x, err := l.load(c, times, workers)
	if out.End, err = l.end(err, l.footerStart); err != nil || out.End.Fault.Count > 0 {
		return out, err
	}
	out.Found, out.Columns = p.found, p.describe(x, math.MaxInt)
	if !r.More {
		out.Footer = lineCounter{Line: l.held.line, Text: l.held.text}
	}
	out.Candidates = t.candidates
	out.Share, err = t.keep(ctx, x)
	return out, err
})

// share is one range's part of a [Kept].
type share struct {
	X      rows.Kept
	Labels KeptLabels
	Run    output.RowRun
	Tail   tail
}

// tail is what tells whether the last of some rows is the total of the others.
type tail struct {
	Last  []float64
	Sums  []float64 // of the rows above it
	Above rows.Bounds
}

func (t *tail) above(j int, _ float64) (sum, largest float64) {
	return t.Sums[j], max(-t.Above.Least[j], t.Above.Greatest[j])
}

// add takes in some rows that are not the last.
func (t *tail) add(x rows.Block) {
	t.Above.Add(x)
	for i := range x.Len() {
		floats.Add(t.Sums, x.Row(i))
	}
}

// keep leaves x, and the labels and skipped rows of t, with the engine.
func (t *Table) keep(ctx context.Context, x rows.Block) (s share, err error) {
	s.X.Cols, s.Run.Rows = x.Cols, x.Len()+len(t.Skipped)
	if n := x.Len(); n > 0 {
		s.Tail = tail{Last: slices.Clone(x.Row(n - 1)), Sums: make([]float64, x.Cols)}
		s.Tail.add(x.Slice(0, n-1))
	}
	var counter labelCounter
	hashes := make([]uint64, len(t.Labels))
	for i, label := range t.Labels {
		hashes[i] = counter.add(label, 1)
	}
	s.Labels.Counts = counter.counts
	var failed [3]error
	s.X.Values, failed[0] = engine.Keep(ctx, x.Data)
	s.Labels.Hashes, failed[1] = engine.Keep(ctx, hashes)
	s.Run.Skipped, failed[2] = engine.KeepInts[int64](ctx, t.Skipped)
	return s, errors.Join(failed[:]...)
}

// load is the reverse of [Table.keep].
func (s share) load(ctx context.Context) (*Table, rows.Block, error) {
	x, xErr := s.X.Load(ctx)
	labels, labelErr := s.Labels.Load(ctx)
	skipped, skipErr := engine.LoadInts(ctx, s.Run.Skipped)
	return &Table{Labels: labels, Skipped: skipped}, x, errors.Join(xErr, labelErr, skipErr)
}

var completeTask = engine.NewTask("table.complete", func(ctx context.Context, _ int, s share, c cut) (share, error) {
	t, x, err := s.load(ctx)
	if err != nil {
		return share{}, err
	}
	x.Data = slices.Clone(x.Data)
	return t.keep(ctx, t.keepComplete(x, c))
})

var skipLastTask = engine.NewTask("table.skipLast", func(ctx context.Context, _ int, s share, _ struct{}) (share, error) {
	t, x, err := s.load(ctx)
	if err != nil {
		return share{}, err
	}
	return t.keep(ctx, t.removeRows(x, []int{x.Len() - 1}))
})

// gather joins the shares. last is the one with the last row.
func gather(shares []share, cols int) (k *Kept, whole tail, last int) {
	k, whole.Sums = &Kept{X: rows.Kept{Cols: cols}}, make([]float64, cols)
	var counter labelCounter
	for i, s := range shares {
		k.X.Values, k.Labels.Hashes = append(k.X.Values, s.X.Values...), append(k.Labels.Hashes, s.Labels.Hashes...)
		k.Runs, k.Skipped = append(k.Runs, s.Run), k.Skipped+s.Run.Skipped.Len()
		for _, count := range s.Labels.Counts {
			counter.add(count.Label, count.Rows)
		}
		if s.Tail.Last != nil {
			whole.add(rows.Block{Cols: cols, Data: whole.Last})
			whole.Above.Merge(s.Tail.Above)
			floats.Add(whole.Sums, s.Tail.Sums)
			whole.Last, last = s.Tail.Last, i
		}
	}
	k.Labels.Counts = counter.counts
	k.X.Bounds.Merge(whole.Above)
	k.X.Bounds.Add(rows.Block{Cols: cols, Data: whole.Last})
	return k, whole, last
}
