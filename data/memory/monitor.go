package memory

import (
	"context"
	"runtime/debug"
	"time"
)

// Monitor tells the garbage collector the limits of the process, and calls onExhausted
// if resident memory nears the size at which the kernel would kill it. It is for a main
// function, returns at once, and works until ctx ends.
func Monitor(ctx context.Context, onExhausted func(error)) {
	for _, limit := range MappingLimits() {
		lowerCollectorLimit(limit)
	}
	// A command that ends sooner does not pay for reading the cgroup files.
	const startDelay = 10 * time.Millisecond
	time.AfterFunc(startDelay, func() {
		lowerCollectorLimit(residentLimit())
		if err := pollResident(ctx, residentLimit()); err != nil {
			onExhausted(err)
		}
	})
}

// lowerCollectorLimit leaves an eighth of limit for fragmentation and for what is
// allocated during a collection. A lower GOMEMLIMIT stays.
func lowerCollectorLimit(limit Limit) {
	capacity := readUsage().runtimeCapacity(limit)
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(capacity-capacity/8)))
}

// pollResident returns an error when resident memory nears limit, or nil when ctx ends.
// The interval is the time in which the fastest growth could use up the headroom.
func pollResident(ctx context.Context, limit Limit) error {
	const (
		maxBytesPerMillisecond = 8 << 20
		minMarginBytes         = 8 << 20
	)
	threshold := subtract(limit.Bytes, max(limit.Bytes/32, minMarginBytes))
	for {
		headroom := subtract(threshold, readUsage().anonymous)
		if headroom == 0 {
			return limit.Exceeded()
		}
		milliseconds := min(max(headroom/maxBytesPerMillisecond, 2), 1000)
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Duration(milliseconds) * time.Millisecond):
		}
	}
}
