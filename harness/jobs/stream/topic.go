package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/quarry/quarry/algos/stream"
	"github.com/quarry/quarry/algos/stream/topology"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/connect"
	"github.com/quarry/quarry/harness/kafka"
	"github.com/quarry/quarry/harness/redis"
)

// TopicConfig holds the options for an input that is a Kafka topic. The zero value works.
type TopicConfig struct {
	Kafka kafka.Options
	// RedisAddress, if set, makes [Run] the global stage of processes that call [RunLocal].
	// Without a checkpoint file it keeps its state there.
	RedisAddress string
	Redis        connect.Options
	// Group names the local stages' consumer group, and the keys in Redis; "" means
	// "quarry-" and the topic's name.
	Group string
	// Latest starts a new stream after the messages that are there already.
	Latest bool
	// Drain ends the run when it has read the messages that were there at its start.
	Drain bool
	// QueryTopic, if set, brings queries. Each answer goes to AnswerTopic if that is
	// set, and to OnAnswer if not.
	QueryTopic, AnswerTopic string
	OnAnswer                func(Reply)
}

func (c TopicConfig) group(topic *kafka.Topic) string { return cmp.Or(c.Group, "quarry-"+topic.Name) }

// topicProgress is how far a topic has been counted. Its field names are a file format.
type topicProgress struct {
	Name, ID  string
	Messages  table.Messages
	Positions []topology.Position
	Expired   int64
	// Queries holds the next offsets of the query topic whose id is QueryID.
	QueryID string
	Queries []int64
}

func offsetsOf(positions []topology.Position) (offsets []int64) {
	for _, p := range positions {
		offsets = append(offsets, p.Offset)
	}
	return offsets
}

// readTopic is the global stage, and without Redis the local ones too.
func (r *run) readTopic(ctx context.Context, url string) (report table.Report, err error) {
	if r.Labels != "" || r.Table.Encoding != "" {
		return report, errors.New("a topic takes neither --labels, as its rows have no one order, nor --encoding")
	}
	topic, err := kafka.Open(url, r.Topic.Kafka)
	if err != nil {
		return report, err
	}
	defer topic.Close()
	if r.Topic.RedisAddress != "" {
		exchange, err := redis.Open(r.Topic.RedisAddress, r.Topic.group(topic), r.Topic.Redis)
		if err != nil {
			return report, err
		}
		defer exchange.Close()
		if r.global, err = exchange.Global(ctx); err != nil {
			return report, err
		}
	}
	if err := r.start(ctx, false); err != nil {
		return report, err
	}
	if report, err = r.place(ctx, topic); err != nil {
		return report, err
	}
	if r.Topic.QueryTopic != "" {
		if r.desk, err = r.openDesk(ctx, topic); err != nil {
			return report, err
		}
	}
	if err := r.followTopic(ctx, topic); err != nil || r.desk == nil || !r.Topic.Drain || ctx.Err() != nil {
		return report, err
	}
	for more := true; more && err == nil; {
		more, err = r.serve(ctx)
	}
	return report, cmp.Or(err, r.save(ctx))
}

// place finds where the stream goes on, or else starts one.
func (r *run) place(ctx context.Context, topic *kafka.Topic) (report table.Report, err error) {
	id, err := topic.ID(ctx)
	switch was := r.Reached; {
	case err != nil:
		return report, err
	case was == nil && r.Good > 0:
		return report, fmt.Errorf("%s is of a file or a pipe: name another checkpoint", r.stateName())
	case was == nil:
		return r.learn(ctx, topic, id)
	case was.Name != topic.Name || was.ID != id:
		return report, fmt.Errorf("%s is of topic %s with the id %s, not of %v with %s: name another %s", r.stateName(), was.Name, was.ID, topic, id, r.stateFlag())
	}
	if r.Table.Columns != nil {
		sample := make([][]byte, len(r.Reached.Messages.Sample))
		for i, message := range r.Reached.Messages.Sample {
			sample[i] = []byte(message)
		}
		if asked, _, err := table.LearnMessages(topic.String(), sample, r.Table); err != nil || !slices.Equal(asked.Schema.Columns, r.Space.Schema.Columns) {
			return report, r.mismatch("columns", r.Space.Schema.Columns)
		}
	}
	r.noteResuming()
	return table.Report{Schema: r.Space.Schema}, nil
}

// learn starts a stream, with the columns of the topic's first messages.
func (r *run) learn(ctx context.Context, topic *kafka.Topic, id string) (report table.Report, err error) {
	starts, err := r.starts(ctx, topic)
	if err != nil {
		return report, err
	}
	sample, err := r.sample(ctx, topic, starts)
	if err != nil {
		return report, err
	}
	r.Reached = &topicProgress{Name: topic.Name, ID: id}
	for _, offset := range starts {
		r.Reached.Positions = append(r.Reached.Positions, topology.Position{Offset: offset})
	}
	r.Reached.Messages, report, err = table.LearnMessages(topic.String(), sample, r.Table)
	r.Space.Schema, report.Notes = report.Schema, nil // a note would be about a line of the sample
	return report, err
}

func (r *run) starts(ctx context.Context, topic *kafka.Topic) ([]int64, error) {
	if r.Topic.Latest {
		return topic.Ends(ctx)
	}
	return topic.Starts(ctx)
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// backOff waits before the next poll: the longer since there was work, the longer.
func backOff(ctx context.Context, worked time.Time) error {
	return pause(ctx, min(max(time.Since(worked)/4, time.Millisecond), 100*time.Millisecond))
}

// followTopic reads until the topic is drained or ctx is done.
func (r *run) followTopic(ctx context.Context, topic *kafka.Topic) error {
	s := setup{Version: setupVersion, TopicID: r.Reached.ID, Messages: r.Reached.Messages, Parameters: r.Parameters, Drain: r.Topic.Drain}
	maker, err := newPartMaker(topic, s)
	if err != nil {
		return err
	}
	source := &topicSource{topic: topic, merger: topology.NewMerger(r.Reached.Positions), supply: direct{maker, r.Workers}, drain: r.Topic.Drain, note: r.note}
	source.sink.cols, source.sink.timed, source.sink.topic = len(r.Space.Schema.Columns), r.Timed(), topic.Name
	if r.global == nil {
		return r.consume(ctx, source.next)
	}

	// A share of up to PaneRows rows would be its own summary, so the rows are sent, with their times.
	const mostRows = 100_000
	partitions := int64(len(r.Reached.Positions))
	share := min((r.Window.Rows+partitions-1)/partitions, mostRows)
	if share > 0 && (r.Paper || share > int64(r.PaneRows)) {
		// As in the paper, the global stage starts from some rows of its own reading.
		if source.sink.wanted = min(r.Window.Rows, mostRows) - r.Good; source.sink.wanted > 0 {
			if err := r.consume(ctx, source.next); err != nil || ctx.Err() != nil || source.sink.wanted > 0 {
				return err
			}
		}
		windows, err := r.clusterer.Flush(context.WithoutCancel(ctx))
		if err = cmp.Or(err, r.tell(windows)); err != nil {
			return err
		}
		s.ShareRows, s.Scaler, s.Parameters = int(share), r.Space.Scaler, stream.Staged{Clusterer: r.clusterer}.LocalParameters()
		source.merger, source.sink = topology.NewMerger(r.Reached.Positions), collector{topic: topic.Name, window: min(r.Window.Rows, share*partitions)}
	}
	source.supply = &remote{Global: r.global, setup: s, note: r.note}
	if err := r.consume(ctx, source.next); err != nil {
		return err
	}
	return r.global.Release(context.WithoutCancel(ctx), len(r.Reached.Positions))
}

// reach records how far a batch goes.
func (r *run) reach(b batch) {
	for _, lost := range b.expired {
		r.Reached.Expired += lost.offsets
		r.note("topic %s, partition %d: %s deleted before they were read; keep messages longer, or read faster",
			r.Reached.Name, lost.partition, output.Plural(int(lost.offsets), "offset"))
	}
	r.Reached.Positions = b.positions
}
