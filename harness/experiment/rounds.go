package experiment

import (
	"cmp"
	"context"
	"runtime"
	"time"
)

const defaultRepeats = 5

// Rounds repeats some measurements. Each round goes through all of them, so that a
// machine whose speed drifts favours none.
type Rounds struct {
	// Repeats defaults to 5.
	Repeats int
	// Enough, if set, is the time after which a measurement is not made again. It is
	// the short ones that are noisy, and cheap to repeat.
	Enough time.Duration
}

// Run calls measure for each i below n in each round, until one call fails.
func (r Rounds) Run(ctx context.Context, n int, measure func(i, repeat int) error) error {
	spent := make([]time.Duration, n)
	for repeat := range cmp.Or(r.Repeats, defaultRepeats) {
		for i := range n {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			if r.Enough > 0 && spent[i] >= r.Enough {
				continue
			}
			start := time.Now()
			if err := measure(i, repeat); err != nil {
				return err
			}
			spent[i] += time.Since(start)
		}
	}
	return nil
}

// Time returns the seconds that run takes by the wall clock. It collects garbage
// first, so that run does not pay for what came before it.
func Time(run func() error) (seconds float64, err error) {
	runtime.GC()
	start := time.Now()
	err = run()
	return time.Since(start).Seconds(), err
}
