package kafka_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/quarry/quarry/harness/kafka"
)

// fixture is a mock broker on loopback, with a topic of one partition.
type fixture struct {
	*testing.T
	broker *kfake.Cluster
	topic  *kafka.Topic
}

func newFixture(t *testing.T, timeout time.Duration, configs map[string]*string, values ...string) fixture {
	f := fixture{T: t}
	var err error
	f.broker, err = kfake.NewCluster(kfake.NumBrokers(1))
	f.check(err)
	t.Cleanup(f.broker.Close)
	client := f.newClient()
	_, err = kadm.NewClient(client).CreateTopic(t.Context(), 1, 1, configs, "points")
	f.check(err)
	f.produce(client, values...)
	var opts kafka.Options
	opts.Timeout = timeout
	f.topic, err = kafka.Open("kafka://"+f.broker.ListenAddrs()[0]+"/points", opts)
	f.check(err)
	t.Cleanup(f.topic.Close)
	return f
}

func (f fixture) check(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err)
	}
}

func (f fixture) newClient(options ...kgo.Opt) *kgo.Client {
	options = append(options, kgo.SeedBrokers(f.broker.ListenAddrs()...), kgo.DefaultProduceTopic("points"), kgo.ProducerLinger(0))
	client, err := kgo.NewClient(options...)
	f.check(err)
	f.Cleanup(client.Close)
	return client
}

func (f fixture) produce(client *kgo.Client, values ...string) {
	for _, value := range values {
		f.check(client.ProduceSync(f.Context(), kgo.KeyStringRecord(value, value)).FirstErr())
	}
}

// replyEmpty makes the broker reply with no records to each fetch that matches, for a partition of two messages.
func (f fixture) replyEmpty(throttled bool, matches func(*kmsg.FetchRequest) bool) {
	const end = 2
	f.broker.ControlKey(int16(kmsg.Fetch), func(request kmsg.Request) (kmsg.Response, error, bool) {
		f.broker.KeepControl()
		fetch := request.(*kmsg.FetchRequest)
		if !matches(fetch) {
			return nil, nil, false
		}
		response := fetch.ResponseKind().(*kmsg.FetchResponse)
		if throttled {
			response.ThrottleMillis = 1
			return response, nil, true
		}
		partition := kmsg.NewFetchResponseTopicPartition()
		partition.HighWatermark = end
		partition.LastStableOffset = end
		response.Topics = []kmsg.FetchResponseTopic{
			{Topic: "points", TopicID: fetch.Topics[0].TopicID, Partitions: []kmsg.FetchResponseTopicPartition{partition}},
		}
		return response, nil, true
	})
}

// readAll returns the partition's values from offset 0, and the offset at which Read stops.
func (f fixture) readAll() (values []string, next int64, err error) {
	for {
		run, err := f.topic.Read(f.Context(), 0, next)
		if err != nil || run.Next == next {
			return values, next, err
		}
		for _, message := range run.Messages {
			values = append(values, string(message.Value))
		}
		next = run.Next
	}
}

func (f fixture) expectValues(expectedNext int64, expected ...string) {
	f.Helper()
	if values, next, err := f.readAll(); err != nil || next != expectedNext || !slices.Equal(values, expected) {
		f.Errorf("read %q up to offset %d, %v; expected %q up to %d", values, next, err, expected, expectedNext)
	}
}

func matchAny(*kmsg.FetchRequest) bool { return true }

func TestReadWaitsForARemoteSegment(t *testing.T) {
	f := newFixture(t, time.Minute, nil, "a", "b")
	f.replyEmpty(false, func(fetch *kmsg.FetchRequest) bool { return fetch.MaxWaitMillis < 2000 })
	f.expectValues(2, "a", "b")
}

func TestReadRetriesEmptyRepliesBelowTheEnd(t *testing.T) {
	for _, throttled := range []bool{false, true} {
		f := newFixture(t, time.Minute, nil, "a", "b")
		fetchCount := 0
		f.replyEmpty(throttled, func(*kmsg.FetchRequest) bool {
			fetchCount++
			return fetchCount <= 3
		})
		f.expectValues(2, "a", "b")
	}
}

func TestReadTimesOutOnEmptyReplies(t *testing.T) {
	compacted := map[string]*string{"cleanup.policy": new("compact")}
	for _, c := range []struct {
		configs   map[string]*string
		throttled bool
	}{{nil, false}, {nil, true}, {compacted, true}} {
		f := newFixture(t, time.Second, c.configs, "a", "b")
		f.replyEmpty(c.throttled, matchAny)
		if _, _, err := f.readAll(); err == nil || !strings.Contains(err.Error(), "ends at offset 2, but a fetch from offset 0 returns no messages") {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestReadSkipsACompactedSuffix(t *testing.T) {
	f := newFixture(t, time.Minute, map[string]*string{"cleanup.policy": new("compact,delete")}, "a", "b")
	f.replyEmpty(false, matchAny)
	f.expectValues(2)
}

func TestReadSkipsAbortedTransactionsAndMarkers(t *testing.T) {
	f := newFixture(t, time.Minute, nil)
	client := f.newClient(kgo.TransactionalID("writer"))
	for _, value := range []string{"aborted", "committed", "aborted", "open"} {
		f.check(client.BeginTransaction())
		f.produce(client, value)
		if value != "open" {
			f.check(client.EndTransaction(t.Context(), value == "committed"))
		}
	}
	f.expectValues(6, "committed")
}

func TestReadReportsExpiredOffsets(t *testing.T) {
	f := newFixture(t, time.Minute, nil, "a", "b", "c")
	var offsets kadm.Offsets
	offsets.AddOffset("points", 0, 2, -1)
	_, err := kadm.NewClient(f.newClient()).DeleteRecords(t.Context(), offsets)
	f.check(err)
	if run, err := f.topic.Read(t.Context(), 0, 0); err != nil || !run.Expired || run.Next != 2 {
		t.Errorf("%+v, %v", run, err)
	}
	f.expectValues(3, "c")
}
