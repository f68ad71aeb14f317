package kdtree

import (
	"runtime"
	"runtime/debug"
)

// FreeGarbage returns unreachable memory to the system between the phases of a job on
// rowCount rows, if they are many. The collector would wait until the heap had doubled.
func FreeGarbage(rowCount int) {
	const minRowCount = 1 << 20
	if rowCount >= minRowCount {
		runtime.GC() // A sync.Pool keeps its values through one collection.
		debug.FreeOSMemory()
	}
}
