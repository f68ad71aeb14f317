package table

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/data/input"
)

// Range is a run of a table's lines, for an engine task to read. The task learns
// the layout for itself, from the top of the file. It can be serialised.
type Range struct {
	input.Partition
	// Above is the number of the file's lines before it.
	Above int
	// More is set if its last lines may belong with those after it.
	More bool
}

// ending is how a task's reading of a range ended.
type ending struct {
	Lines int
	// Left is how many bytes it left for the next range: a record whose quote is
	// still open, or lines that are the footer unless rows follow.
	Left int64
	// Fault is a bad line. It is no error yet, as the range may have started
	// inside a quoted field.
	Fault lineCounter
}

// ranges cuts the open table at path at line ends. The first range holds all that
// is above the rows.
func (l *layout) ranges(ctx context.Context, path string, opts Options) ([]Range, error) {
	const longestMark = 3 // a byte-order mark
	if l.in.Live() {
		return nil, l.errorf("is a pipe, which a cluster's workers cannot read: save it to a file that they share")
	}
	parts, err := input.Split(ctx, path, opts.Encoding, cmp.Or(opts.RangeBytes, 16<<20))
	if err != nil {
		return nil, err
	}
	for len(parts) > 1 && parts[0].Length <= int64(len(l.top.raw)+longestMark) {
		parts[1].Offset, parts[1].Length = 0, parts[0].Length+parts[1].Length
		parts = parts[1:]
	}
	ranges := make([]Range, len(parts))
	for i, part := range parts {
		ranges[i] = Range{Partition: part, More: i < len(parts)-1}
	}
	return ranges, nil
}

// moveTo makes r the source of a table that has just been opened.
func (l *layout) moveTo(ctx context.Context, r Range) error {
	if r.Whole {
		return nil
	}
	in, err := r.Open(ctx)
	if err != nil {
		return err
	}
	l.in.Close()
	l.source = source{in: in, more: r.More, above: r.Above}
	if r.Offset > 0 {
		l.top = block{}
		l.leading = 0
		return nil
	}
	if _, err = l.firstLines(false); err == nil {
		_, l.held = l.held.cut(len(l.top.text))
	}
	return err
}

// end reads what is left of a range, and returns how its reading ended, given the
// error so far. One that is no fault of a line comes back as it is.
func (l *layout) end(err error, footerStart func(string) int) (e ending, _ error) {
	for ; !errors.Is(err, io.EOF); _, err = l.next(nil, l.dialect, footerStart) {
		if bad, ok := errors.AsType[*input.LineError](err); ok {
			e.Fault.add(bad.Line, bad.Err.Error())
		} else if err != nil {
			return e, err
		}
	}
	e.Lines = l.in.Lines()
	if l.more && l.held.raw != "" {
		e.Lines, e.Left = l.held.line-1, int64(len(l.held.raw))
	}
	return e, nil
}

// sweep runs task on each range, and moves the ranges' bounds to where records
// end. A range whose start moves is read again, which few files need.
func sweep[Out any](ctx context.Context, e engine.Engine, l *layout, ranges []Range, task engine.Task[Range, Options, Out], opts Options, end func(Out) ending) ([]Out, error) {
	results, due := make([]Out, len(ranges)), make([]int, len(ranges))
	for i := range due {
		due[i] = i
	}
	for len(due) > 0 {
		batch := make([]Range, len(due))
		for at, i := range due {
			batch[at] = ranges[i]
		}
		err := engine.Each(ctx, e, engine.Map(engine.From(batch), task, opts), func(at int, out Out) error {
			results[due[at]] = out
			return nil
		})
		if err != nil {
			return nil, err
		}
		due = due[:0]
		for i, above := 0, 0; i < len(ranges); i++ {
			r, ended := ranges[i], end(results[i])
			if len(due) == 0 && ended.Fault.Count > 0 {
				return nil, l.lineErrorf(above+ended.Fault.Line, "%s", ended.Fault.Text)
			}
			above += ended.Lines
			if start := r.Offset + r.Length - ended.Left; r.More && start != ranges[i+1].Offset {
				next := &ranges[i+1]
				next.Offset, next.Length, due = start, next.Offset+next.Length-start, append(due, i+1)
			}
		}
	}
	for i := 1; i < len(ranges); i++ {
		before := &ranges[i-1]
		ranges[i].Above, before.Length, before.More = before.Above+end(results[i-1]).Lines, ranges[i].Offset-before.Offset, false
	}
	return results, nil
}

// SplitRecords cuts the table at path into ranges of whole records, of about
// [Options.RangeBytes] each. If there are several, that takes a pass on e. A file
// that is compressed or in UTF-16 is one range, and a pipe is refused.
func SplitRecords(ctx context.Context, e engine.Engine, path string, opts Options) ([]Range, error) {
	l, err := open(ctx, path, opts, false)
	if err != nil {
		return nil, err
	}
	defer l.in.Close()
	ranges, err := l.ranges(ctx, path, opts)
	if len(ranges) > 1 {
		_, err = sweep(ctx, e, l, ranges, boundsTask, opts, func(e ending) ending { return e })
	}
	if err != nil {
		return nil, err
	}
	return ranges, nil
}

var boundsTask = engine.NewTask("table.bounds", func(ctx context.Context, _ int, r Range, opts Options) (ending, error) {
	records, err := r.OpenRecords(ctx, opts)
	if err != nil {
		return ending{}, err
	}
	defer records.Close()
	return records.layout.end(nil, noFooter)
})

// OpenRecords is the package's [OpenRecords] for one range. The records of all the
// ranges, with their line numbers, are those of the file.
func (r Range) OpenRecords(ctx context.Context, opts Options) (*Records, error) {
	records, err := OpenRecords(ctx, r.Path, opts)
	if err != nil {
		return nil, err
	}
	if err := records.layout.moveTo(ctx, r); err != nil {
		records.Close()
		return nil, err
	}
	return records, nil
}
