package memory

import (
	"fmt"
	"os"
	"runtime/metrics"
	"strings"
	"unsafe"
)

// arenaBytes is the unit in which the Go runtime reserves address space for the heap.
const arenaBytes = 64 << 20

// usage is the memory of the process, in bytes.
type usage struct {
	// The kernel's counts are 0 where there is no /proc.
	addressSpace, dataSegment, anonymous uint64
	// runtimeMapped is what the Go runtime has mapped. Of it, heapIdle can be allocated again.
	runtimeMapped, heapIdle uint64
}

func readUsage() (u usage) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	u.runtimeMapped = samples[0].Value.Uint64()
	u.heapIdle = samples[1].Value.Uint64() + samples[2].Value.Uint64()

	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return u
	}
	var size, resident, shared, text, libraries, data uint64
	if _, err := fmt.Sscan(string(statm), &size, &resident, &shared, &text, &libraries, &data); err != nil {
		return u
	}
	pageBytes := uint64(os.Getpagesize())
	u.addressSpace = size * pageBytes
	u.dataSegment = data * pageBytes
	u.anonymous = subtract(resident, shared) * pageBytes
	return u
}

// unmappedBytes returns how much more the Go runtime can map under a limit on mappings.
func (u usage) unmappedBytes(l Limit) uint64 {
	if l.resource == dataSegment {
		return subtract(l.Bytes, u.dataSegment)
	}
	arenas := subtract(l.Bytes, u.addressSpace) / arenaBytes
	return arenas*arenaBytes + readArenaRemainder()
}

// freeBytes returns an upper bound on what can still be allocated under a limit.
func (u usage) freeBytes(l Limit) uint64 {
	if l.resource == resident {
		return subtract(l.Bytes, u.anonymous)
	}
	return u.unmappedBytes(l) + u.heapIdle
}

// runtimeCapacity returns how much the Go runtime can map in all under a limit.
func (u usage) runtimeCapacity(l Limit) uint64 {
	if l.resource == resident {
		return l.Bytes
	}
	return u.runtimeMapped + u.unmappedBytes(l)
}

// readArenaRemainder returns the size of the reservation that follows the heap's mappings,
// into which the heap grows. The heap starts at a random offset, so only the kernel can tell.
func readArenaRemainder() uint64 {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return arenaBytes
	}
	address := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(maps)))) // in the heap
	for line := range strings.Lines(string(maps)) {
		var start, end uint64
		var permissions string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &permissions); err != nil || address < start || address >= end {
			continue
		}
		if permissions == "---p" {
			return end - start
		}
		address = end
	}
	return 0
}
