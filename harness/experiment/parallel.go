package experiment

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// mostAtOnce bounds the memory that [Parallel] takes on a machine of many cores.
const mostAtOnce = 4

// Parallel calls work for each i below n, a few at once, and starts no more after an
// error. It is for work that is not timed and would leave cores idle.
func Parallel(ctx context.Context, n int, work func(i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostAtOnce))
	for i := range n {
		group.Go(func() error {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			return work(i)
		})
	}
	return group.Wait()
}
