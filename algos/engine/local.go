package engine

import (
	"context"
	"errors"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
)

// Local runs tasks on goroutines. It copies and serialises nothing.
type Local struct {
	// Workers is the number of tasks that run at once; 0 means GOMAXPROCS.
	Workers int
	// Observe, if set, is called before each pass and may wrap its functions.
	// The function that it returns is called when the pass is over.
	Observe func(*Pass) (done func())
}

// Pass is one run over a stage's partitions. A shuffle makes two.
type Pass struct {
	Stage *Stage
	// Inputs holds each partition's input, unless all of them are cached.
	Inputs []any
	// ToShuffle says that the results are buckets, which the driver never sees.
	ToShuffle bool
	Compute   func(ctx context.Context, part int) (any, error)
	Collect   func(part int, result any) error
}

// lookahead is how many results per worker may wait for an earlier, slower one.
const lookahead = 4

// Run implements [Engine].
func (l Local) Run(ctx context.Context, stage *Stage, collect func(part int, result any) error) error {
	return l.run(ctx, stage, false, collect)
}

func (l Local) run(ctx context.Context, stage *Stage, toShuffle bool, collect func(int, any) error) error {
	inputs := stage.Carried
	if stage.Shuffled != nil {
		inputs = make([]any, stage.Partitions)
		if stage.needsInput() {
			if err := l.shuffle(ctx, stage.Shuffled, inputs); err != nil {
				return err
			}
		}
	}
	pass := Pass{Stage: stage, Inputs: inputs, ToShuffle: toShuffle, Collect: collect}
	pass.Compute = func(ctx context.Context, part int) (any, error) {
		return stage.Compute(ctx, part, inputs[part])
	}
	if l.Observe != nil {
		defer l.Observe(&pass)()
	}
	return l.inOrder(ctx, stage.Partitions, pass.Compute, pass.Collect)
}

// shuffle computes stage and sets inputs[j] to every partition's bucket j.
func (l Local) shuffle(ctx context.Context, stage *Stage, inputs []any) error {
	return l.run(ctx, stage, true, func(part int, result any) error {
		buckets := reflect.ValueOf(result)
		if err := checkBuckets(part, buckets.Len(), len(inputs)); err != nil {
			return err
		}
		for j := range inputs {
			if part == 0 {
				inputs[j] = reflect.MakeSlice(buckets.Type(), stage.Partitions, stage.Partitions).Interface()
			}
			reflect.ValueOf(inputs[j]).Index(part).Set(buckets.Index(j))
		}
		return nil
	})
}

// inOrder computes n results in parallel and collects them in order. The
// calling goroutine is one of the workers, and whichever worker completes the
// next result collects it, so a short stage costs few goroutine switches.
func (l Local) inOrder(ctx context.Context, n int, compute func(context.Context, int) (any, error), collect func(int, any) error) error {
	workers := l.Workers
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	workers = min(workers, n)
	ctx, stop := context.WithCancelCause(ctx)
	var others sync.WaitGroup
	defer others.Wait()
	defer stop(nil)

	queue := resultQueue{waiting: make(map[int]any), room: make(chan struct{}, lookahead*workers), collect: collect}
	var started atomic.Int64
	work := func() {
		// Without this, the others would wait for ever for the result of a task
		// that called runtime.Goexit.
		returned := false
		defer func() {
			if !returned {
				stop(errExited)
			}
		}()
		for queue.reserve(ctx) {
			part := int(started.Add(1)) - 1
			if part >= n {
				<-queue.room
				break
			}
			result, err := compute(ctx, part)
			if err == nil {
				err = queue.deliver(ctx, part, result)
			}
			if err != nil {
				stop(err)
			}
		}
		returned = true
	}
	for range workers - 1 {
		others.Go(work)
	}
	if n > 0 {
		work()
	}
	others.Wait()
	return context.Cause(ctx)
}

var errExited = errors.New("a task or its collector ended its goroutine")

// resultQueue puts results back in partition order.
type resultQueue struct {
	room    chan struct{} // a token for each partition started and not yet collected
	collect func(int, any) error

	mu      sync.Mutex
	waiting map[int]any
	next    int // stays put while that partition is collected, and after a failure
}

// reserve waits for room to start a partition, and is false once ctx is done.
func (q *resultQueue) reserve(ctx context.Context) bool {
	select {
	case q.room <- struct{}{}:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// deliver files a result, and collects all that are now next in order.
func (q *resultQueue) deliver(ctx context.Context, part int, result any) error {
	q.mu.Lock()
	q.waiting[part] = result
	for {
		part = q.next
		result, ready := q.waiting[part]
		delete(q.waiting, part)
		q.mu.Unlock()
		if !ready || ctx.Err() != nil {
			return nil
		}
		if err := q.collect(part, result); err != nil {
			return err
		}
		<-q.room
		q.mu.Lock()
		q.next++
	}
}
