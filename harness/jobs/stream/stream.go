// Package stream clusters a table file, an endless pipe or a Kafka topic as a stream:
// the job of "quarry stream".
//
// A topic's offsets are saved in one piece with the clusters that depend on them, so
// after any fault each message counts once. Reading it may be left to other
// processes: see [RunLocal].
package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/algos/stream"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/connect"
	"github.com/quarry/quarry/harness/kafka"
	"github.com/quarry/quarry/harness/redis"
)

// The methods.
const (
	MethodDefault = "default"
	MethodPaper   = "paper"
)

// Config holds the options of [Run]. The zero value works.
type Config struct {
	stream.Config
	// Method is the checkpoint's if it is "", or else the default.
	Method string
	Table  table.Options
	// Scale is learnt from the first window, up to 1,000 rows; "" means [scale.None].
	Scale scale.Method
	// Labels is a file for each row's label, or "-" or "". It is appended to if the
	// input is a pipe or followed, or there is a checkpoint, and otherwise written in one step.
	Labels string
	// Checkpoint is a file that the run resumes from, if it exists, and keeps up to date.
	Checkpoint string
	// Follow keeps reading a file as it grows and is rotated, until the context is done.
	Follow bool
	// CountReplayed counts all rows of a pipe, even if it starts with some that the checkpoint has counted.
	CountReplayed bool
	// Queries lists horizons to report on at the end.
	Queries []stream.Span
	Topic   TopicConfig
	// OnEvent and OnNote, if set, are told of events and remarks as they happen. Any
	// goroutine may call OnNote.
	OnEvent func(Event)
	OnNote  func(string)
}

const (
	checkpointEvery = time.Second
	serveEvery      = 200 * time.Millisecond
	maxReported     = 10 // bad rows
)

type run struct {
	Config
	progress
	clusterer *stream.Clusterer
	held      batch // until there are enough rows to learn the scale
	// For a table:
	labels *labelFile
	whole  bool
	saved  bool
	// remainder is a file's provisional records. It may be read once the last batch is taken.
	remainder *batch
	// For a topic, if they are asked for:
	global *redis.Global
	desk   *desk
}

// Run clusters the table at path, standard input for "-", or the Kafka topic at a URL
// such as kafka://broker:9092/points, until it ends or ctx is done. Either way it
// writes the checkpoint, and then closes the open window. But a file with no
// checkpoint is given up at once when ctx is done.
//
// On resuming, a file or a topic is read from where the checkpoint was taken, and a
// file must be the same up to there. A pipe's first rows are skipped if they repeat
// counted ones. A last line with no line end is in the result, but a checkpoint keeps it
// apart, to be read again.
// With an empty path, Run only reports on the checkpoint.
func Run(ctx context.Context, path string, cfg Config) (result *Result, err error) {
	// A file with no checkpoint cannot be resumed, so its run is done whole or not at all.
	r := &run{Config: cfg, whole: isFile(path) && cfg.Checkpoint == "" && !cfg.Follow}
	if path != "" && cfg.Checkpoint != "" {
		unlock, err := lockCheckpoint(cfg.Checkpoint)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	if !r.whole || cfg.Labels == "" || output.IsStdout(cfg.Labels) {
		return r.run(ctx, path)
	}
	err = output.Write(cfg.Labels, func(w io.Writer) error {
		r.labels = newLabelWriter(w, &r.labelling)
		result, err = r.run(ctx, path)
		return err
	})
	return result, err
}

// working returns the context for clustering, which an interrupt ends only if nothing would be kept.
func (r *run) working(ctx context.Context) context.Context {
	if r.whole {
		return ctx
	}
	return context.WithoutCancel(ctx)
}

func (r *run) run(ctx context.Context, path string) (result *Result, err error) {
	var report table.Report
	switch {
	case path == "":
		if err = r.start(ctx, true); err == nil {
			err = r.takeProvisional(ctx)
		}
		report.Schema = r.Space.Schema
	case kafka.IsURL(path):
		report, err = r.readTopic(connect.WithNotes(ctx, r.OnNote), path)
	default:
		defer func() { r.labels.close() }()
		report, err = r.readTable(ctx, path)
	}
	if err != nil {
		return nil, err
	}
	windows, err := r.clusterer.Flush(r.working(ctx))
	if err = cmp.Or(r.working(ctx).Err(), err, r.tell(windows)); err != nil {
		return nil, err
	}
	if r.Good == 0 && (!r.Follow || r.Bad > 0) {
		return nil, fmt.Errorf("%s has no row that can be used", input.Name(cmp.Or(path, r.Checkpoint)))
	}
	return r.result(report, ctx.Err() != nil && (isFile(path) && !r.Follow || r.Topic.Drain))
}

func (c Config) note(format string, args ...any) {
	if c.OnNote != nil {
		c.OnNote(fmt.Sprintf(format, args...))
	}
}

// consume takes batches until next returns an error, which may come with a last one.
// It is no fault if that is [io.EOF], or if ctx is done and
// so has interrupted next. That is called on another
// goroutine, a bounded way ahead, and must return when its context is done.
func (r *run) consume(ctx context.Context, next func(context.Context) (batch, error)) error {
	const ahead = 16
	reading, stop := context.WithCancel(ctx)
	batches := make(chan batch, ahead)
	var ended error
	go func() {
		defer close(batches)
		for ended == nil {
			var b batch
			if b, ended = next(reading); !b.empty() {
				batches <- b
			}
		}
	}()
	err := r.takeAll(ctx, batches)
	stop()
	for range batches { // it waits for the goroutine
	}
	if err != nil || errors.Is(ended, io.EOF) || ctx.Err() != nil && !r.Follow {
		return err
	}
	return ended
}

// takeAll takes the batches, and between them saves the state and serves queries.
func (r *run) takeAll(ctx context.Context, batches <-chan batch) (err error) {
	work := r.working(ctx)
	var serving <-chan time.Time
	if r.desk != nil && !r.Topic.Drain {
		serving = time.Tick(serveEvery)
	}
	for due, unsaved := time.NewTimer(0), false; err == nil; {
		var saving <-chan time.Time
		if unsaved && r.held.rows.Len() == 0 {
			saving = due.C
		}
		select {
		case b, open := <-batches:
			if !open {
				if err = r.releaseLast(work); err == nil && unsaved {
					err = r.save(work)
				}
				return err
			}
			for range len(batches) { // several windows at once can use several cores
				b.join(<-batches)
			}
			err, unsaved = r.take(work, b), true
		case <-saving:
			start := time.Now()
			err, unsaved = r.save(work), false
			due.Reset(max(checkpointEvery, 10*time.Since(start)))
		case <-serving:
			served, failed := r.serve(ctx)
			if unsaved = unsaved || served; ctx.Err() == nil {
				err = failed
			}
		}
	}
	return err
}

func (r *run) take(ctx context.Context, b batch) error {
	for _, fault := range b.faults {
		r.countFault(fault)
	}
	if r.Good += int64(b.rows.Len()); b.cursor != nil {
		r.cursor = *b.cursor
	}
	if b.positions != nil {
		r.reach(b)
	}
	for _, w := range b.windows {
		r.Good += w.rows
		windows, err := stream.Staged{Clusterer: r.clusterer}.Merge(ctx, w.summaries, w.rows)
		if err = cmp.Or(err, r.tell(windows)); err != nil {
			return err
		}
	}
	r.held.join(batch{rows: b.rows, times: b.times})
	if r.Space.Scaler.Method == "" && r.Scale != scale.None && r.held.rows.Len() < r.scaleRows() {
		return nil
	}
	return r.release(ctx)
}

// countFault counts a fault of the batch that is being taken, and queues its NA labels.
func (r *run) countFault(f fault) {
	if r.labels != nil {
		r.skipAfter(r.Good+int64(f.After), f.countRecords())
	}
	if r.NonRows += f.NonRows; f.NonRows > 0 {
		return
	}
	if r.Bad++; r.Bad <= maxReported {
		r.note("%s; the row is left out", f.Message)
	} else if r.Bad == maxReported+1 {
		r.note("further bad rows are only counted")
	}
}

func (r *run) scaleRows() int { return int(min(cmp.Or(r.Window.Rows, 1000), 1000)) }

// release clusters the held rows.
func (r *run) release(ctx context.Context) error {
	b := r.held
	if r.held = (batch{}); b.rows.Len() == 0 {
		return r.tell(nil)
	}
	if err := r.fitScale(b.rows); err != nil {
		return err
	}
	if err := applyScale(r.Space.Scaler, b.rows); err != nil {
		return err
	}
	windows, err := r.clusterer.Add(ctx, b.rows.Matrix(), b.times)
	return cmp.Or(err, r.tell(windows))
}

// releaseLast is release at the end of the input. A short file's scale covers its
// provisional rows too, as it does in a run with no checkpoint.
func (r *run) releaseLast(ctx context.Context) error {
	if held := r.held.rows; held.Len() > 0 && r.remainder != nil {
		if err := r.fitScale(rows.Block{Cols: held.Cols, Data: slices.Concat(held.Data, r.remainder.rows.Data)}); err != nil {
			return err
		}
	}
	return r.release(ctx)
}

// fitScale learns the scale from the first of the rows, unless it is known.
func (r *run) fitScale(first rows.Block) (err error) {
	if r.Space.Scaler.Method == "" {
		r.Space.Scaler, err = scale.Fit(firstRows(first, r.scaleRows()).Matrix(), r.Scale)
	}
	return err
}

// applyScale scales rows in place. A wild value stays within the limit, so that it cannot end the stream.
func applyScale(scaler scale.Scaler, b rows.Block) error {
	err := scaler.ApplyInPlace(b.Matrix())
	for i := 0; i < len(b.Data) && scaler.Columns != nil; i++ {
		b.Data[i] = max(-rows.MaxMagnitude, min(b.Data[i], rows.MaxMagnitude))
	}
	return err
}

func firstRows(b rows.Block, n int) rows.Block { return b.Slice(0, min(n, b.Len())) }

// tell writes the labels of closed windows, and then reports their events.
func (r *run) tell(windows []stream.Window) error {
	const mostRecent = 100
	if err := r.labels.write(windows); err != nil {
		return err
	}
	for _, w := range windows {
		if w.Suggested {
			r.note("eps is %v, suggested by the rows up to %s; --eps sets another", w.Eps, output.Count(w.Points))
		}
		r.Noise += w.Noise
		for _, change := range w.Events {
			event, err := r.describe(w, change)
			if err != nil {
				return err
			}
			r.Changes[event.Change]++
			if r.Recent = append(r.Recent[max(0, len(r.Recent)+1-mostRecent):], event); r.OnEvent != nil {
				r.OnEvent(event)
			}
		}
	}
	return nil
}
