package stream

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/quarry/quarry/harness/kafka"
)

// sampleMessages is how many messages the columns are chosen from.
const sampleMessages = 1000

// sample returns the first messages that are not blank. As on a pipe, a slow topic has
// half a second from its third.
func (r *run) sample(ctx context.Context, topic *kafka.Topic, starts []int64) (values [][]byte, err error) {
	const patience = 500 * time.Millisecond
	var first []kafka.Message
	next := slices.Clone(starts)
	for waited, last := false, false; ; waited = true {
		for p := range next {
			var more []kafka.Message
			if more, next[p], err = samplePartition(ctx, topic, p, next[p]); err != nil {
				return nil, err
			}
			// A header comes first, and of messages of one time it has the fewest digits.
			first = append(first, more...)
			slices.SortStableFunc(first, func(a, b kafka.Message) int {
				return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Offset, b.Offset), digits(a.Value)-digits(b.Value))
			})
			first = first[:min(len(first), sampleMessages)]
		}
		if last || len(first) == sampleMessages || r.Topic.Drain {
			break
		}
		if last = len(first) >= 3; !last && !waited {
			r.note("waiting for the first messages of %v", topic)
		}
		if err := pause(ctx, patience); err != nil {
			return nil, err
		}
	}
	for _, m := range first {
		values = append(values, m.Value)
	}
	if len(values) == 0 {
		return nil, fmt.Errorf("%v has no messages, or only empty ones", topic)
	}
	return values, nil
}

// samplePartition returns up to a megabyte of those messages, and where to go on. One
// read is not enough: it ends with a segment of the log, and may hold only what was aborted.
func samplePartition(ctx context.Context, topic *kafka.Topic, partition int, from int64) (first []kafka.Message, next int64, _ error) {
	const mostBytes = 1 << 20
	for size := 0; len(first) < sampleMessages && size < mostBytes; {
		run, err := topic.Read(ctx, partition, from)
		if err != nil || run.Next == from {
			return first, from, err
		}
		for _, m := range run.Messages {
			if len(first) < sampleMessages && len(bytes.TrimSpace(m.Value)) > 0 {
				first, size = append(first, m), size+len(m.Value)
			}
		}
		from = run.Next
	}
	return first, from, nil
}

func digits(text []byte) (n int) {
	for _, b := range text {
		if '0' <= b && b <= '9' {
			n++
		}
	}
	return n
}
