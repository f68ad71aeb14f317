//go:build !(linux || darwin || freebsd)

package sim

import "time"

// The wall clock stands in for CPU clocks: Record runs at most one task a core.

var epoch = time.Now()

func threadCPU() time.Duration  { return time.Since(epoch) }
func processCPU() time.Duration { return time.Since(epoch) }
