package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Message is one message of a partition.
type Message struct {
	Offset     int64
	Time       time.Time
	Key, Value []byte
}

// Run is the messages from some offset up to Next. Offsets may be left out, as by
// compaction or a transaction.
type Run struct {
	Messages []Message
	Next     int64
	// Expired says that all those offsets were deleted by the topic's retention.
	Expired bool
}

// Starts returns each partition's first offset.
func (t *Topic) Starts(ctx context.Context) (starts []int64, err error) {
	err = t.persist(ctx, func(ctx context.Context) error {
		starts, err = t.offsets(ctx, t.admin.ListStartOffsets)
		return err
	})
	return starts, err
}

// Ends returns the offset after each partition's last message that can be read.
// It is an error if one stays below the offset in seen.
func (t *Topic) Ends(ctx context.Context, seen ...int64) (ends []int64, err error) {
	err = t.persist(ctx, func(ctx context.Context) error {
		ends, err = t.offsets(ctx, t.admin.ListCommittedOffsets)
		for p := 0; p < len(seen) && err == nil; p++ {
			if p >= len(ends) || ends[p] < seen[p] {
				err = errLost(p, seen[p])
			}
		}
		return err
	})
	return ends, err
}

func errLost(partition int, offset int64) error {
	return fmt.Errorf("partition %d ends before offset %d, which has been reached: the brokers have lost messages", partition, offset)
}

func (t *Topic) offsets(ctx context.Context, list func(context.Context, ...string) (kadm.ListedOffsets, error)) ([]int64, error) {
	detail, err := t.describe(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := list(ctx, t.Name)
	if shards, ok := errors.AsType[*kadm.ShardErrors](err); ok {
		err = shards.Errs[0].Err
	}
	if err = cmp.Or(err, listed.Error()); err != nil {
		return nil, err
	}
	offsets := make([]int64, len(detail.Partitions))
	for p := range offsets {
		at, found := listed.Lookup(t.Name, int32(p))
		if offsets[p] = at.Offset; !found || at.Offset < 0 {
			return nil, fmt.Errorf("partition %d has no leader", p)
		}
	}
	return offsets, nil
}

// Read returns about a megabyte of a partition. Run.Next equals from only at the
// partition's end, where Read does not wait for more.
//
// A broker may reply with no records below the end: while it reads a segment from tiered
// storage, or enforces a quota. Such a fetch is retried until the timeout.
func (t *Topic) Read(ctx context.Context, partition int, from int64) (run Run, err error) {
	belowEnd := false
	err = t.persist(ctx, func(ctx context.Context) error {
		reply, err := t.fetch(ctx, int32(partition), from, belowEnd)
		if errors.Is(err, kerr.OffsetOutOfRange) {
			run, err = t.skipExpired(ctx, partition, from)
			return err
		}
		if run = reply.Run; err != nil || run.Next > from {
			return err
		}
		if belowEnd && reply.emptyUntil > from && t.isCompactedLocally(ctx) {
			run.Next = reply.emptyUntil // Compaction has removed the last batches.
			return nil
		}
		ends, err := t.offsets(ctx, t.admin.ListCommittedOffsets)
		if err != nil || partition >= len(ends) || ends[partition] <= from {
			return err
		}
		belowEnd = true
		return fmt.Errorf("partition %d ends at offset %d, but a fetch from offset %d returns no messages, "+
			"as under slow tiered storage or a quota", partition, ends[partition], from)
	})
	return run, err
}

// skipExpired returns the run from an offset that is out of range to the partition's start.
func (t *Topic) skipExpired(ctx context.Context, partition int, from int64) (Run, error) {
	starts, err := t.offsets(ctx, t.admin.ListStartOffsets)
	if err != nil || partition >= len(starts) || starts[partition] <= from {
		return Run{}, cmp.Or(err, errLost(partition, from))
	}
	return Run{Next: starts[partition], Expired: true}, nil
}

// isCompactedLocally reports whether the topic is compacted and has no tiered storage.
// It is false if the brokers refuse to describe the topic's configuration.
func (t *Topic) isCompactedLocally(ctx context.Context) bool {
	described, err := t.admin.DescribeTopicConfigs(ctx, t.Name)
	if err != nil || len(described) != 1 {
		return false
	}
	compacted, tiered := false, false
	for _, config := range described[0].Configs {
		switch config.Key {
		case "cleanup.policy":
			compacted = strings.Contains(config.MaybeValue(), "compact")
		case "remote.storage.enable", "redpanda.remote.read":
			tiered = tiered || config.MaybeValue() == "true"
		}
	}
	return compacted && !tiered
}

// fetchReply is the result of one fetch request.
type fetchReply struct {
	Run
	// emptyUntil is the last stable offset if the reply has no batch and is not throttled, or else 0.
	emptyUntil int64
}

// maxFetchWait bounds MaxWaitMillis. Before KIP-1018, that is also a broker's timeout
// for reading a remote segment.
const maxFetchWait = 10 * time.Second

var decompressor = kgo.DefaultDecompressor()

// fetch sends one request. Unless blocking is set, a fetch at the partition's end returns at once.
func (t *Topic) fetch(ctx context.Context, partition int32, from int64, blocking bool) (fetchReply, error) {
	detail, err := t.describe(ctx)
	if err != nil {
		return fetchReply{}, err
	}
	const readCommitted, maxBytes = 1, 1 << 20 // a larger first batch comes all the same
	requested := kmsg.NewFetchRequestTopicPartition()
	requested.Partition, requested.FetchOffset, requested.PartitionMaxBytes = partition, from, maxBytes
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel = readCommitted
	request.MaxWaitMillis = int32(min(t.settings.Timeout/2, maxFetchWait).Milliseconds())
	if blocking {
		request.MinBytes = 1
	}
	request.Topics = []kmsg.FetchRequestTopic{{Topic: t.Name, TopicID: detail.ID, Partitions: []kmsg.FetchRequestTopicPartition{requested}}}
	response, err := request.RequestWith(ctx, t.client.Broker(int(detail.Partitions[partition].Leader)))
	if err != nil {
		return fetchReply{}, err
	}
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return fetchReply{Run: Run{Next: from}}, kerr.ErrorForCode(response.ErrorCode) // a quota holds the data back
	}
	opts := kgo.ProcessFetchPartitionOpts{Offset: from, IsolationLevel: kgo.ReadCommitted()}
	stored := &response.Topics[0].Partitions[0]
	fetched, next := kgo.ProcessFetchPartition(opts, stored, decompressor, nil)
	if fetched.Err != nil {
		return fetchReply{}, fmt.Errorf("partition %d, from offset %d: %w", partition, from, fetched.Err)
	}
	reply := fetchReply{Run: Run{Messages: make([]Message, len(fetched.Records)), Next: next}}
	for i, r := range fetched.Records {
		reply.Messages[i] = Message{r.Offset, r.Timestamp, r.Key, r.Value}
	}
	if len(stored.RecordBatches) == 0 && response.ThrottleMillis == 0 {
		reply.emptyUntil = stored.LastStableOffset
	}
	return reply, nil
}
