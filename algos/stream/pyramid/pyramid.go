// Package pyramid keeps snapshots of a stream in the pyramidal time frame of
// Aggarwal et al. (2003): recent ones densely, and older ones ever more sparsely.
//
// Snapshots of order i are those at multiples of Alpha^i, and the last
// Alpha^Level + 1 of each order are kept. So their number grows with the logarithm
// of the time, and for any horizon h one lies between h and
// (1 + 1/Alpha^(Level-1)) h ticks back, unless the stream is younger than that.
package pyramid

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
)

// Snapshot is a stream's state from one tick until the next snapshot's.
type Snapshot[T any] struct {
	Tick  int64
	Value T
}

// Frame holds the snapshots. The zero value is empty and works.
type Frame[T any] struct {
	// Alpha is at least 2; 0 means 2. Level is at least 1; 0 means 4.
	Alpha, Level int
	// Snapshots is in order of time.
	Snapshots []Snapshot[T]
}

// Add stores the snapshot of a tick, and drops those that are no longer needed.
// Ticks count from 1 and may be skipped. A repeated tick replaces its snapshot.
// Unless fold is nil, it is told of each dropped value and of the one after it.
func (f *Frame[T]) Add(tick int64, value T, fold func(dropped T, next *T)) {
	if n := len(f.Snapshots); tick < 1 || n > 0 && tick < f.Snapshots[n-1].Tick {
		panic(fmt.Sprintf("pyramid: tick %d is out of order", tick))
	}
	alpha, depth := int64(max(f.Alpha, 2)), int64(1)
	for range cmp.Or(f.Level, 4) {
		depth *= alpha
	}
	all, kept := append(f.Snapshots, Snapshot[T]{tick, value}), 0 //nolint:gocritic // stored below
	for i, s := range all {
		if i == len(all)-1 || needed(s.Tick, all[i+1].Tick, tick, alpha, depth) {
			all[kept] = all[i]
			kept++
		} else if fold != nil {
			fold(s.Value, &all[i+1].Value)
		}
	}
	f.Snapshots = slices.Delete(all, kept, len(all))
}

// needed reports whether some tick from first up to end is among the last
// depth + 1 of its order.
func needed(first, end, now, alpha, depth int64) bool {
	for latest, before := end-1, first-1; latest > before; latest, before, now = latest/alpha, before/alpha, now/alpha {
		if now-latest <= depth {
			return true
		}
	}
	return false
}

// At returns the index of the last snapshot that is no later than tick, or -1.
func (f *Frame[T]) At(tick int64) int {
	return sort.Search(len(f.Snapshots), func(i int) bool { return f.Snapshots[i].Tick > tick }) - 1
}
