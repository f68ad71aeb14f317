package stream

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/quarry/quarry/algos/stream/topology"
	"github.com/quarry/quarry/harness/redis"
)

// supplier offers a merger the parts that it has room for. It reports whether there
// were any, and whether saved state may have been lost.
type supplier interface {
	fill(ctx context.Context, m *topology.Merger, ends []int64) (filled, lost bool, err error)
}

// partsAhead is the most parts of a partition that a merger is given to hold.
const partsAhead = 2

// direct makes the parts in this process.
type direct struct {
	maker   *partMaker
	workers int
}

func (d direct) fill(ctx context.Context, m *topology.Merger, ends []int64) (filled, lost bool, err error) {
	parts := make([]*topology.Part, len(ends))
	group, ctx := newGroup(ctx, d.workers)
	for p, end := range ends {
		if from, held := m.Wanted(p); from < end && held < partsAhead {
			group.Go(func() (err error) {
				parts[p], err = d.maker.make(ctx, p, from)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return false, false, err
	}
	for _, part := range parts {
		filled = part != nil && m.Offer(part) || filled
	}
	return filled, false, nil
}

// newGroup has twice as many goroutines as cores, since each also waits for a broker.
func newGroup(ctx context.Context, workers int) (*errgroup.Group, context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * cmp.Or(max(workers, 0), runtime.GOMAXPROCS(0)))
	return group, ctx
}

// remote takes the parts that local stages have put in Redis.
type remote struct {
	*redis.Global
	setup      setup
	note       func(string, ...any)
	partitions int // at the last reset
}

func (r *remote) fill(ctx context.Context, m *topology.Merger, ends []int64) (filled, lost bool, err error) {
	next, wanted := make([]int64, len(ends)), make([]int64, len(ends))
	for p := range ends {
		var held int
		next[p], held = m.Wanted(p)
		if wanted[p] = next[p]; held >= partsAhead {
			wanted[p] = -1
		}
	}
	if r.partitions != len(ends) {
		r.partitions = len(ends)
		encoded, err := json.Marshal(r.setup)
		if err != nil {
			return false, false, err
		}
		return false, false, r.Reset(ctx, encoded, next)
	}
	parts, intact, err := r.Take(ctx, wanted)
	if err != nil {
		return false, false, err
	}
	for _, encoded := range parts {
		part, ok := r.setup.decodePart(encoded, len(ends))
		if !ok {
			return false, false, fmt.Errorf("%v holds what no local stage wrote", r)
		}
		intact = m.Offer(part) && intact
	}
	if !intact {
		r.note("%v has lost data; the local stages read it from Kafka again", r)
		r.partitions = 0
	}
	return len(parts) > 0, !intact, nil
}
