//go:build linux || darwin || freebsd

package sim

import (
	"time"

	"golang.org/x/sys/unix"
)

func threadCPU() time.Duration  { return readClock(unix.CLOCK_THREAD_CPUTIME_ID) }
func processCPU() time.Duration { return readClock(unix.CLOCK_PROCESS_CPUTIME_ID) }

func readClock(id int32) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(id, &now) // fails only for a clock that the system lacks
	return time.Duration(now.Nano())
}
