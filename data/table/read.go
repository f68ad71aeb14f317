package table

import (
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/internal/scan"
	"github.com/quarry/quarry/data/output"
)

// Table is the complete rows of a file.
type Table struct {
	Report
	// X has a row for each complete row and a column for each of Columns. Its
	// values are finite.
	X *mat.Dense
	// Labels and Times have an element for each row of X, if those columns were
	// read. Under [Options.Match] a row's label may be missing, and is then "".
	Labels []string
	Times  []time.Time
	// Skipped lists the records that are not in X, counting from 0 below the header or, if
	// there is none, at the top of the file. NonRows of them are not rows; the others are
	// empty, lack a value or are a bare total. Pass it on to [output.Labels].
	Skipped []int

	candidates []candidate
}

// Read loads the table at path, or on standard input for "-".
//
// A row that lacks a value in a used column is left out, listed in Skipped and
// told of in Notes. Any other cell of such a column that is not a finite number,
// and a row of the wrong width, is an [*input.LineError].
func Read(ctx context.Context, path string, opts Options) (*Table, error) {
	l, err := open(ctx, path, opts, false)
	if err != nil {
		return nil, err
	}
	defer l.in.Close()
	c, times, err := l.prepare(opts)
	if err != nil {
		return nil, err
	}
	workers := runtime.GOMAXPROCS(0)
	if opts.Workers > 0 {
		workers = min(workers, opts.Workers)
	}
	p, t, x, err := l.load(c, times, workers)
	if err != nil {
		return nil, err
	}
	if len(t.candidates) > 0 {
		scan := newSummaryScan(p.newRowFinder(), t.candidates)
		scan.addBlock(x)
		summaries, err := p.resolveCandidates(scan)
		if err != nil {
			return nil, err
		}
		x = t.removeRows(x, summaries)
		t.candidates = nil
	}
	noLabel := p.resolveClasses(func() []LabelCount { return countLabels(t.Labels) })
	var columns []series
	if p.automatic {
		columns = p.describe(x, x.Len())
	}
	n := x.Len()
	used, slots, err := p.settle(n, columns)
	if err != nil {
		return nil, err
	}
	if c := (cut{slots, noLabel, p.needsLabel}); p.mustCut(c) {
		x = t.keepComplete(x, c)
	}
	if err := p.noteGaps(x.Len(), n); err != nil {
		return nil, err
	}
	if endsInTotal(x) {
		x = t.removeRows(x, []int{x.Len() - 1})
		l.noteTotal()
	}
	l.noteFooter()
	t.Report, t.X = l.report(used), x.Matrix()
	t.NonRows = p.found.NonRows
	return t, nil
}

// load parses the rest of the source. It returns a parser with all the findings,
// the labels and times, and the rows, with NaN for what is missing or faulty.
func (l *layout) load(c choice, times clock, workers int) (*parser, *Table, rows.Block, error) {
	ld := loader{layout: l, cols: len(c.numeric)}
	if l.in.Fraction() == 1 { // The first lines were all, and make one block.
		workers = 1
	} else if workers > 1 {
		l.in.ReadAhead()
	}
	parsers := make([]*parser, workers)
	var running sync.WaitGroup
	for i := range parsers {
		if parsers[i] = l.newParser(c, times); i > 0 {
			running.Go(func() { ld.work(parsers[i]) })
		}
	}
	ld.work(parsers[0])
	running.Wait()
	for _, other := range parsers[1:] {
		parsers[0].found.merge(other.found)
	}
	t, x, err := ld.join()
	if err == nil {
		footer := 0
		if !l.more {
			footer = l.countFooter()
		}
		t.appendSkipped(x.Len(), footer)
		parsers[0].found.NonRows += l.leading + footer
	}
	return parsers[0], t, x, err
}

// loader parses blocks in parallel, each straight into its place in the matrix.
type loader struct {
	*layout
	cols int

	reading sync.Mutex // guards the source, parts and reserved
	parts   []*part
	// reserved counts the rows for which data has room set aside.
	reserved int
	failed   atomic.Bool

	moving sync.RWMutex // held to move data; shared by those who write to it
	data   []float64
}

// part is the outcome of one block.
type part struct {
	first, room, rows int
	labels            []string
	times             []time.Time
	skipped           []int // as in [Table], from the start of the block
	candidates        []candidate
	err               error
}

func (ld *loader) work(p *parser) {
	buf := make([]byte, 0, input.ChunkSize)
	for {
		b, out := ld.take(buf, p.minFields)
		if out == nil {
			return
		}
		ld.moving.RLock()
		out.err = p.parseBlock(b, ld.data[out.first*ld.cols:][:out.room*ld.cols], out)
		ld.moving.RUnlock()
		if out.err != nil {
			ld.failed.Store(true)
		}
	}
}

// take returns the next block, with room for its rows, or nil at the end.
func (ld *loader) take(buf []byte, minFields int) (block, *part) {
	ld.reading.Lock()
	defer ld.reading.Unlock()
	if ld.failed.Load() {
		return block{}, nil
	}
	b, err := ld.next(buf, ld.dialect, ld.footerStart)
	if errors.Is(err, io.EOF) {
		return block{}, nil
	}
	out := &part{first: ld.reserved, err: err}
	ld.parts = append(ld.parts, out)
	if err != nil {
		ld.failed.Store(true)
		return block{}, nil
	}
	// Each field takes a byte, which bounds what blank lines can claim.
	out.room = min(strings.Count(b.text, "\n"), len(b.text)/minFields+1)
	ld.reserved += out.room
	if out.err = ld.makeRoom(ld.reserved * ld.cols); out.err != nil {
		ld.failed.Store(true)
		return block{}, nil
	}
	return b, out
}

// makeRoom makes room for need values and, once enough of a file has been read to
// tell, for all that will follow. Pages that are never written cost nothing, so it
// is generous, and mends a low guess early, while there is little to move.
func (ld *loader) makeRoom(need int) error {
	const enoughToTell, early = 1 << 18, 0.25
	expected := need
	size, short := 2*need, need > len(ld.data)
	if done := ld.in.Fraction(); done == 1 {
		size = need + need/8
	} else if done > 0 && need >= enoughToTell {
		expected = int(float64(need) / done)
		size, short = expected+expected/4, short || done < early && expected > len(ld.data)
	}
	if !short {
		return nil
	}
	size, err := chooseCapacity(expected, size)
	if err != nil {
		return ld.errorf("%w", err)
	}
	grown := rows.Allocate(size)
	ld.moving.Lock()
	defer ld.moving.Unlock()
	copy(grown, ld.data[:min(need, len(ld.data))])
	ld.data = grown
	return nil
}

func (p *parser) parseBlock(b block, data []float64, out *part) error {
	cols := len(p.numeric)
	if p.label >= 0 {
		out.labels = make([]string, 0, out.room)
	}
	numbersOnly := p.label < 0 && p.time < 0
	first, credit := p.steps[0], 8 // for the tries that read no row
	inBulk := int(first.run) == len(p.steps) && first.mark != p.separator && !p.wideGaps
	for text, line := b.text, b.line; text != ""; line += p.lines {
		if inBulk {
			n, length := scan.Rows(text, data[out.rows*cols:], cols, first.mark, p.separator)
			text, line, out.rows = text[length:], line+n, out.rows+n
			credit += n - 1
			inBulk = credit > 0
		}
		row := data[out.rows*cols:][:cols]
		rest, recordType, err := p.parse(text, line, row)
		switch {
		case err != nil:
		case recordType == typeRow && numbersOnly:
			out.rows++
		case recordType == typeRow:
			err = p.appendRow(line, out)
		case recordType == typeCandidate:
			c := p.newCandidate(text[:len(text)-len(rest)], line, out.rows)
			out.candidates = append(out.candidates, c)
			p.peekCandidate(c.Text, row, out)
		default:
			out.skipped = append(out.skipped, out.rows+len(out.skipped))
		}
		if err != nil {
			return err
		}
		text = rest
	}
	return nil
}

// join closes the gaps between the parts.
func (ld *loader) join() (*Table, rows.Block, error) {
	t, n := &Table{}, 0
	t.appendSkipped(0, ld.leading)
	for _, out := range ld.parts {
		if out.err != nil {
			return nil, rows.Block{}, out.err
		}
		if out.first != n {
			copy(ld.data[n*ld.cols:], ld.data[out.first*ld.cols:][:out.rows*ld.cols])
		}
		above := n + len(t.Skipped)
		for _, index := range out.skipped {
			t.Skipped = append(t.Skipped, above+index)
		}
		for _, c := range out.candidates {
			c.Row += n
			t.candidates = append(t.candidates, c)
		}
		n += out.rows
		t.Labels, t.Times = append(t.Labels, out.labels...), append(t.Times, out.times...)
	}
	return t, rows.Block{Cols: ld.cols, Data: ld.data[:n*ld.cols]}, nil
}

// settle returns the columns to use, as [parser.used] does, once p has the
// findings of all n rows. An automatic choice needs the columns' description.
func (p *parser) settle(n int, columns []series) (used choice, slots []int, err error) {
	if n == 0 {
		return used, nil, p.errorf("%w", ErrNoRows)
	}
	if p.automatic {
		p.ruleOut(p.choice, columns, p.found)
	}
	used, slots = p.used()
	p.notePassed()
	if p.automatic {
		p.noteSerials(used.numeric)
	}
	return used, slots, errors.Join(p.needColumns(used.numeric), p.firstFault())
}

// mustCut reports whether c leaves out a column or a label, or some row is incomplete.
func (p *parser) mustCut(c cut) bool {
	line, _ := p.firstGap()
	return line > 0 || len(c.Slots) < len(p.numeric) || len(c.NoLabel) > 1
}

// noteGaps tells of the rows that were left out for missing values.
func (p *parser) noteGaps(complete, all int) error {
	line, name := p.firstGap()
	if complete == 0 {
		return p.lineErrorf(line, "column %s has no value, and no row has all of its values%s", quote(name), p.otherColumns())
	}
	if line > 0 {
		p.notef(line, "column %s has no value; left out %s of %s for missing values", quote(name), output.Count(all-complete), output.Plural(all, "row"))
	}
	return nil
}

// used returns the choice without the columns that were ruled out, and the
// others' places in a parsed row.
func (p *parser) used() (c choice, slots []int) {
	c = p.choice
	c.numeric, c.automatic = nil, false
	for slot, j := range p.numeric {
		if p.columns[j].unused == "" {
			c.numeric, slots = append(c.numeric, j), append(slots, slot)
		}
	}
	return c, slots
}
