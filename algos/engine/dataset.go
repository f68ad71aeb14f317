package engine

import (
	"context"
	"reflect"
	"slices"
)

// Dataset is a recipe for a sequence of partitions of type T.
type Dataset[T any] struct{ stage Stage }

// From returns a dataset with one partition for each element of parts.
func From[T any](parts []T) Dataset[T] {
	carried := make([]any, len(parts))
	for i, part := range parts {
		carried[i] = part
	}
	t := reflect.TypeFor[T]()
	return Dataset[T]{Stage{Partitions: len(parts), Carried: carried, input: t, output: t}}
}

// Partitions returns the number of partitions.
func (d Dataset[T]) Partitions() int { return d.stage.Partitions }

// Map returns the results of task on each partition of d, with arg broadcast.
func Map[In, Arg, Out any](d Dataset[In], task Task[In, Arg, Out], arg Arg) Dataset[Out] {
	stage := d.stage
	stage.Steps = append(slices.Clip(stage.Steps), Step{Task: task.name, Arg: arg})
	stage.output = reflect.TypeFor[Out]()
	return Dataset[Out]{stage}
}

// Shuffle regroups d, each of whose partitions holds exactly n buckets.
// Partition j of the result holds bucket j of every partition of d, in order.
// For a keyed shuffle, a task files each record under a hash of its key that is
// the same in every process.
func Shuffle[Bucket any](d Dataset[[]Bucket], n int) Dataset[[]Bucket] {
	t := reflect.TypeFor[[]Bucket]()
	return Dataset[[]Bucket]{Stage{Partitions: n, Shuffled: &d.stage, input: t, output: t}}
}

// Cache returns d with each partition kept once it is computed, for as long as
// the result or a dataset made from it is reachable. An engine may drop a
// partition and compute it again.
func (d Dataset[T]) Cache() Dataset[T] {
	d.stage = d.stage.cached()
	return d
}

// Each computes d and calls visit with each partition, one at a time and in
// order. It holds only a few partitions at once, so it is the way to combine
// partial results. visit may run on any goroutine; its panic comes back as an error.
func Each[T any](ctx context.Context, e Engine, d Dataset[T], visit func(part int, value T) error) error {
	return e.Run(ctx, &d.stage, func(part int, result any) (err error) {
		defer recoverAs(&err, "collecting", d.stage.Name, part)
		return visit(part, typed[T](result))
	})
}

// Collect computes d and returns its partitions in order.
func Collect[T any](ctx context.Context, e Engine, d Dataset[T]) ([]T, error) {
	values := make([]T, d.Partitions())
	err := Each(ctx, e, d, func(part int, value T) error {
		values[part] = value
		return nil
	})
	if err != nil {
		return nil, err
	}
	return values, nil
}
