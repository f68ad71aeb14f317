package engine_test

import (
	"context"
	"errors"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/engine/enginetest"
)

// Most tests run in a synctest bubble, where sleeping is virtual, and where a
// deadlock or a goroutine that outlives the test fails it.

type work func(ctx context.Context, part int) (int, error)

var call = engine.NewTask("test.call", func(ctx context.Context, part, _ int, w work) (int, error) { return w(ctx, part) })

func run(n int, w work) engine.Dataset[int] { return engine.Map(engine.From(make([]int, n)), call, w) }

func ignore(int, int) error { return nil }

func TestOrderAndConcurrency(t *testing.T) {
	for workers := 1; workers <= 64; workers++ {
		synctest.Test(t, func(t *testing.T) {
			var running, next atomic.Int64
			var full atomic.Bool
			squares := run(200, func(_ context.Context, part int) (int, error) {
				defer running.Add(-1)
				if n := int(running.Add(1)); n > workers {
					t.Errorf("%d tasks at once on %d workers", n, workers)
				} else if n == workers {
					full.Store(true)
				}
				time.Sleep(time.Duration(1 + part*7919%13))
				return part * part, nil
			})
			err := engine.Each(t.Context(), engine.Local{Workers: workers}, squares, func(part, square int) error {
				if int(next.Load()) != part || square != part*part {
					t.Errorf("got %d for partition %d, in place %d", square, part, next.Load())
				}
				time.Sleep(time.Nanosecond) // a second collector would now see the old count
				next.Add(1)
				return nil
			})
			if err != nil || next.Load() != 200 || !full.Load() {
				t.Errorf("%d workers: %d results, all busy: %v, error %v", workers, next.Load(), full.Load(), err)
			}
		})
	}
}

func TestLookaheadIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started atomic.Int64
		data := run(1000, func(_ context.Context, part int) (int, error) {
			started.Add(1)
			if part == 0 {
				time.Sleep(time.Hour)
				if n := started.Load(); n != 4*3 {
					t.Errorf("%d partitions started behind a slow first one, want 4 a worker", n)
				}
			}
			return 0, nil
		})
		if err := engine.Each(t.Context(), engine.Local{Workers: 3}, data, ignore); err != nil {
			t.Error(err)
		}
	})
}

func TestFailureStopsEverything(t *testing.T) {
	failures := map[string]func() error{
		"no space":                             func() error { return errors.New("no space") },
		"test.call panicked on partition 5: x": func() error { panic("x") },
	}
	for want, fail := range failures {
		for _, inCollector := range []bool{false, true} {
			for _, workers := range []int{1, 2, 7, 64} {
				synctest.Test(t, func(t *testing.T) {
					var running atomic.Int64
					data := run(1000, func(ctx context.Context, part int) (int, error) {
						running.Add(1)
						defer running.Add(-1)
						if part > 5 {
							<-ctx.Done()
							time.Sleep(time.Second)
							return 0, ctx.Err()
						}
						if part == 5 && !inCollector {
							return 0, fail()
						}
						return 0, nil
					})
					err := engine.Each(t.Context(), engine.Local{Workers: workers}, data, func(part, _ int) error {
						if part == 5 {
							return fail()
						}
						return nil
					})
					if err == nil || !strings.Contains(err.Error(), want) || running.Load() != 0 {
						t.Errorf("got %v with %d tasks running, want %q", err, running.Load(), want)
					}
				})
			}
		}
	}
}

func TestGoexitLeavesNoOneWaiting(t *testing.T) {
	for exiting := range 8 {
		synctest.Test(t, func(t *testing.T) {
			done := make(chan struct{})
			go func() { // The caller is a worker too, and may be the one that exits.
				defer close(done)
				data := run(100, func(_ context.Context, part int) (int, error) {
					time.Sleep(time.Nanosecond)
					if part == exiting {
						runtime.Goexit()
					}
					return 0, nil
				})
				if err := engine.Each(t.Context(), engine.Local{Workers: 4}, data, ignore); err == nil {
					t.Error("a lost partition gave no error")
				}
			}()
			<-done
		})
	}
}

func TestCancelIsPrompt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cause := errors.New("out of time")
		ctx, cancel := context.WithTimeoutCause(t.Context(), 2500*time.Millisecond, cause)
		defer cancel()
		data := run(1000, func(context.Context, int) (int, error) {
			time.Sleep(time.Second)
			return 0, nil
		})
		start := time.Now()
		for range 2 { // The second time nothing starts.
			_, err := engine.Collect(ctx, engine.Local{Workers: 4}, data)
			if !errors.Is(err, cause) || time.Since(start) != 3*time.Second {
				t.Errorf("got %v after %v, want the cause once the running tasks end", err, time.Since(start))
			}
		}
	})
}

func TestNothingIsCollectedAfterCancel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		data := run(4, func(_ context.Context, part int) (int, error) {
			time.Sleep(time.Duration(4 - part))
			return 0, nil
		})
		collected := 0
		err := engine.Each(ctx, engine.Local{Workers: 4}, data, func(int, int) error {
			collected++
			cancel()
			return nil
		})
		if !errors.Is(err, context.Canceled) || collected != 1 {
			t.Errorf("got %v after %d results", err, collected)
		}
	})
}

func TestShuffleTransposes(t *testing.T) {
	for _, e := range []engine.Engine{engine.Local{Workers: 1}, engine.Local{Workers: 64}, enginetest.Remote{}} {
		rows := [][]int{{1, 2}, {3, 4}, {5, 6}}
		for _, c := range []struct {
			data engine.Dataset[[]int]
			want [][]int
		}{
			{engine.Shuffle(engine.From(rows), 2), [][]int{{1, 3, 5}, {2, 4, 6}}},
			{engine.Shuffle(engine.Shuffle(engine.From(rows), 2), 3), rows},
			{engine.Shuffle(engine.From([][]int{}), 2), [][]int{nil, nil}},
			{engine.From([][]int{}), [][]int{}},
		} {
			if got, err := engine.Collect(t.Context(), e, c.data); err != nil || !reflect.DeepEqual(got, c.want) {
				t.Errorf("%T: got %v, %v, want %v", e, got, err, c.want)
			}
		}
		_, err := engine.Collect(t.Context(), e, engine.Shuffle(engine.From(rows), 3))
		if err == nil || err.Error() != "partition 0 has 2 buckets for a shuffle into 3" {
			t.Errorf("%T: got %v", e, err)
		}
	}
}

var (
	add    = engine.NewTask("test.add", func(_ context.Context, _, in, arg int) (int, error) { return in + arg, nil })
	repeat = engine.NewTask("test.repeat", func(_ context.Context, _, in, n int) ([]int, error) {
		return slices.Repeat([]int{in}, n), nil
	})
)

func TestCache(t *testing.T) {
	var runs atomic.Int64
	source := run(3, func(_ context.Context, part int) (int, error) {
		runs.Add(1)
		return part, nil
	})
	expect := func(what string, data engine.Dataset[int], want []int, wantRuns int64) {
		got, err := engine.Collect(t.Context(), engine.Local{}, data)
		if n := runs.Swap(0); err != nil || !slices.Equal(got, want) || n != wantRuns {
			t.Errorf("%s: got %v, %v in %d runs, want %v in %d", what, got, err, n, want, wantRuns)
		}
	}
	cached := source.Cache()
	expect("first use", engine.Map(cached, add, 10), []int{10, 11, 12}, 3)
	expect("another branch", engine.Map(cached, add, 20), []int{20, 21, 22}, 0)
	expect("cached twice", cached.Cache(), []int{0, 1, 2}, 0)
	expect("the original", source, []int{0, 1, 2}, 3)

	shuffled := engine.Shuffle(engine.Map(source, repeat, 2), 2).Cache()
	for range 2 {
		if got, err := engine.Collect(t.Context(), engine.Local{}, shuffled); err != nil || !reflect.DeepEqual(got, [][]int{{0, 1, 2}, {0, 1, 2}}) {
			t.Errorf("got %v, %v", got, err)
		}
	}
	if runs.Load() != 3 {
		t.Errorf("a cached shuffle took %d runs", runs.Load())
	}
}

func TestTaskNamesAreUnique(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	engine.NewTask("test.add", func(context.Context, int, int, int) (int, error) { return 0, nil })
}

// BenchmarkLocal measures the engine's own cost for a stage of 100 empty tasks.
func BenchmarkLocal(b *testing.B) {
	data := engine.Map(engine.From(make([]int, 100)), add, 1)
	for b.Loop() {
		if err := engine.Each(b.Context(), engine.Local{}, data, ignore); err != nil {
			b.Fatal(err)
		}
	}
}
