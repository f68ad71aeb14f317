package topology

import (
	"context"
	"io"
)

const queueLength = 4

// queues is a bounded queue for each node.
type queues[T any] []chan T

func newQueues[T any](nodes int) queues[T] {
	q := make(queues[T], nodes)
	for node := range q {
		q[node] = make(chan T, queueLength)
	}
	return q
}

func (q queues[T]) Put(ctx context.Context, node int, value T) error {
	select {
	case q[node] <- value:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (q queues[T]) Take(ctx context.Context, node int) (value T, err error) {
	select {
	case value, open := <-q[node]:
		if !open {
			return value, io.EOF
		}
		return value, nil
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
}

// inbox is one node's queue as its source.
type inbox struct {
	queues[Batch]
	node int
}

func (i inbox) Next(ctx context.Context) (Batch, error) { return i.Take(ctx, i.node) }
