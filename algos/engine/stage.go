package engine

import (
	"context"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
)

// Stage is a [Dataset] as an engine sees it: the partitions' inputs, and a
// chain of steps that each partition goes through on one worker.
type Stage struct {
	Partitions int
	// Carried holds each partition's input, unless Shuffled is set.
	Carried []any
	// Shuffled is the stage whose buckets are this stage's input.
	Shuffled *Stage
	Steps    []Step

	input, output reflect.Type
}

// Name returns the names of the stage's tasks, joined by plus signs.
func (s *Stage) Name() string {
	names := make([]string, len(s.Steps))
	for i, step := range s.Steps {
		names[i] = step.Task
	}
	return strings.Join(names, "+")
}

// Step is one task with its broadcast argument.
type Step struct {
	Task string
	Arg  any

	cacheID uint64
	cache   []atomic.Pointer[any] // by partition
}

var lastCacheID atomic.Uint64

// CacheID identifies the step's cache among the stages that share it. It is 0
// if the step is not cached.
func (s Step) CacheID() uint64 { return s.cacheID }

// Cached returns the step's result for a partition, if this process has kept it.
func (s Step) Cached(part int) (value any, ok bool) {
	if s.cacheID != 0 {
		if kept := s.cache[part].Load(); kept != nil {
			return *kept, true
		}
	}
	return nil, false
}

// cached returns s with a cache on its last task, which may lie before a shuffle.
func (s Stage) cached() Stage {
	switch last := len(s.Steps) - 1; {
	case last < 0 && s.Shuffled != nil:
		s.Shuffled = new(s.Shuffled.cached())
	case last >= 0 && s.Steps[last].cacheID == 0:
		s.Steps = slices.Clone(s.Steps)
		s.Steps[last].cacheID = lastCacheID.Add(1)
		s.Steps[last].cache = make([]atomic.Pointer[any], s.Partitions)
	}
	return s
}

// Resume returns the first step that partition part still has to run. If that
// is not step 0, value is its cached input.
func (s *Stage) Resume(part int) (step int, value any) {
	for i, step := range slices.Backward(s.Steps) {
		if value, ok := step.Cached(part); ok {
			return i + 1, value
		}
	}
	return 0, nil
}

// needsInput reports whether some partition has nothing cached.
func (s *Stage) needsInput() bool {
	for part := range s.Partitions {
		if step, _ := s.Resume(part); step == 0 {
			return true
		}
	}
	return false
}

// Compute takes one partition through the steps, from input or from its latest
// cached value. A task's panic comes back as an error.
func (s *Stage) Compute(ctx context.Context, part int, input any) (any, error) {
	first, value := s.Resume(part)
	if first == 0 {
		value = input
	}
	for _, step := range s.Steps[first:] {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		var err error
		if value, err = step.run(ctx, part, value); err != nil {
			return nil, err
		}
		if step.cacheID != 0 {
			step.cache[part].Store(new(value))
		}
	}
	return value, nil
}

func (s Step) run(ctx context.Context, part int, in any) (out any, err error) {
	def, err := lookup(s.Task)
	if err != nil {
		return nil, err
	}
	defer recoverAs(&err, "task", func() string { return s.Task }, part)
	return def.run(ctx, part, in, s.Arg)
}

// recoverAs, when deferred, turns a panic into an error. On a worker's goroutine
// the caller of an algorithm could not recover it.
func recoverAs(err *error, doing string, name func() string, part int) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%s %s panicked on partition %d: %v\n%s", doing, name(), part, cause, debug.Stack())
	}
}
