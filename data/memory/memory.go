// Package memory compares what a job needs with what the process may use: the
// physical memory, the container's limit, and ulimit -v and -d.
//
// Go cannot recover from a failed allocation, so call [Check] before a large one.
package memory

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"
)

// ErrExhausted is wrapped by the errors of this package.
var ErrExhausted = errors.New("out of memory")

// resource is the quantity that a limit applies to.
type resource int

const (
	resident     resource = iota // pages that have been written
	dataSegment                  // writable mappings
	addressSpace                 // all mappings and reservations
)

// Limit is an upper bound on the memory of the process.
type Limit struct {
	Bytes uint64
	// Source names what sets the limit, such as "ulimit -v".
	Source   string
	resource resource
}

// String returns the size and the source, as in "2.05 GB (ulimit -v)".
func (l Limit) String() string { return fmt.Sprintf("%s (%s)", formatBytes(l.Bytes), l.Source) }

// Exceeded returns the error of a job that has reached the limit. For a limit on address
// space, it gives what this process has mapped as what a job starts with.
func (l Limit) Exceeded() error {
	err := fmt.Errorf("%w: the job needs more than the limit of %s", ErrExhausted, l)
	if l.resource == addressSpace {
		return fmt.Errorf("%w, of which the Go runtime reserves %s", err, formatBytes(readUsage().addressSpace))
	}
	return err
}

func formatBytes(bytes uint64) string {
	value, prefix := humanize.ComputeSI(float64(bytes))
	return fmt.Sprintf("%.3g %sB", value, prefix)
}

// MappingLimits returns the limits that make an allocation fail, the tightest first. It
// omits those that physical memory could not fill.
func MappingLimits() (limits []Limit) {
	for _, l := range []struct {
		id    int
		limit Limit
	}{
		{unix.RLIMIT_AS, Limit{Source: "ulimit -v", resource: addressSpace}},
		{unix.RLIMIT_DATA, Limit{Source: "ulimit -d", resource: dataSegment}},
	} {
		var rlimit unix.Rlimit
		if unix.Getrlimit(l.id, &rlimit) != nil || rlimit.Cur >= unix.RLIM_INFINITY {
			continue
		}
		// A growing slice maps several times what it holds.
		const maxMappedPerResident, maxOverhead = 4, 2 << 30
		if physical, err := memlimit.FromSystem(); err != nil || rlimit.Cur < maxMappedPerResident*physical+maxOverhead {
			l.limit.Bytes = rlimit.Cur
			limits = append(limits, l.limit)
		}
	}
	if len(limits) == 2 {
		if u := readUsage(); u.freeBytes(limits[1]) < u.freeBytes(limits[0]) {
			slices.Reverse(limits)
		}
	}
	return limits
}

// residentLimit returns the physical memory, or the container's limit if that is lower.
var residentLimit = sync.OnceValue(func() Limit {
	limit := Limit{Bytes: 1 << 62, Source: "physical memory"}
	if bytes, err := memlimit.FromSystem(); err == nil {
		limit.Bytes = bytes
	}
	if bytes, err := memlimit.FromCgroup(); err == nil && bytes < limit.Bytes {
		limit = Limit{Bytes: bytes, Source: "the container's cgroup"}
	}
	return limit
})

// subtract returns a - b, or 0 if that is negative.
func subtract(a, b uint64) uint64 { return a - min(a, b) }

// Check returns an error if bytes more cannot fit beside what the process holds. Pass a
// lower bound, so that a job that fits is not refused. Purpose is the subject of the
// message, as in "clustering 5,000 rows". Under 8 MiB, Check costs nothing and passes.
func Check(purpose string, bytes uint64) error {
	if bytes < minCheckedBytes {
		return nil
	}
	return checkLimits(append(MappingLimits(), residentLimit()), purpose, bytes)
}

const minCheckedBytes = 8 << 20

// ChooseCapacity is [Check] for one array of minBytes or more. It returns the size to
// allocate: preferredBytes, or less if ulimit makes unwritten capacity costly.
func ChooseCapacity(purpose string, minBytes, preferredBytes uint64) (uint64, error) {
	if preferredBytes < minCheckedBytes {
		return preferredBytes, nil
	}
	if err := Check(purpose, minBytes); err != nil {
		return 0, err
	}
	return fitCapacity(MappingLimits(), readUsage(), purpose, minBytes, preferredBytes)
}

func fitCapacity(limits []Limit, u usage, purpose string, minBytes, preferredBytes uint64) (uint64, error) {
	capacity := preferredBytes
	for _, l := range limits {
		// The runtime puts an array either in idle heap or in a new mapping of its whole size.
		largest := max(u.unmappedBytes(l), u.heapIdle)
		if minBytes > largest {
			return 0, l.newRefusal(purpose, minBytes, largest)
		}
		if preferredBytes > largest/4 {
			// A fixed share of the spare capacity keeps growth geometric.
			capacity = min(capacity, minBytes+(preferredBytes-minBytes)/4, minBytes+(largest-minBytes)/2)
		}
	}
	return capacity, nil
}

func (l Limit) newRefusal(purpose string, bytes, freeBytes uint64) error {
	return fmt.Errorf("%w: %s needs %s of memory or more, and the limit here is %s, of which %s is free",
		ErrExhausted, purpose, formatBytes(bytes), l, formatBytes(freeBytes))
}

func checkLimits(limits []Limit, purpose string, bytes uint64) error {
	u := readUsage()
	// The runtime grows the heap before it collects, so near a limit garbage must go first.
	if slices.ContainsFunc(limits, func(l Limit) bool { return bytes > u.freeBytes(l)/2 }) {
		debug.FreeOSMemory()
		u = readUsage()
	}
	for _, l := range limits {
		if free := u.freeBytes(l); bytes > free {
			return l.newRefusal(purpose, bytes, free)
		}
	}
	return nil
}
