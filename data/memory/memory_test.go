package memory

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func ExampleCheck() {
	fmt.Println(Check("a small table", 1<<20))
	fmt.Println(errors.Is(Check("a huge table", 1<<60), ErrExhausted))
	// Output:
	// <nil>
	// true
}

// allocateResident returns a slice whose pages have all been written.
func allocateResident(size int) []byte {
	block := make([]byte, size)
	for i := 0; i < size; i += 4096 {
		block[i] = 1
	}
	return block
}

// newLimit returns a limit on resident memory with the given headroom.
func newLimit(t *testing.T, headroom uint64) Limit {
	if runtime.GOOS != "linux" {
		t.Skip("resident memory is read from /proc")
	}
	debug.FreeOSMemory()
	return Limit{Bytes: readUsage().anonymous + headroom, Source: "the test"}
}

func TestPollingEndsOnlyNearTheLimit(t *testing.T) {
	limit := newLimit(t, 64<<20)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	if err := pollResident(ctx, limit); err != nil {
		t.Errorf("below the limit: %v", err)
	}

	result := make(chan error)
	go func() { result <- pollResident(t.Context(), limit) }()
	block := allocateResident(64 << 20)
	if err := <-result; !errors.Is(err, ErrExhausted) {
		t.Errorf("at the limit: got %v, expected ErrExhausted", err)
	}
	runtime.KeepAlive(block)
}

func TestAddressSpaceIsFreeInWholeArenas(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the address space is read from /proc")
	}
	u := readUsage()
	limit := Limit{Bytes: u.addressSpace + 3*arenaBytes - 1, resource: addressSpace}
	if unmapped := u.unmappedBytes(limit); unmapped < 2*arenaBytes || unmapped > 3*arenaBytes || unmapped%(1<<20) != 0 {
		t.Errorf("unmappedBytes = %d, expected 2 arenas and the remainder of one", unmapped)
	}
}

func TestCapacityShrinksBeforeAnArrayIsRefused(t *testing.T) {
	u := usage{dataSegment: 1000, heapIdle: 90}
	for limit, expected := range map[uint64]uint64{9000: 200, 1400: 125, 1110: 105, 1100: 100, 1099: 0} {
		capacity, err := fitCapacity([]Limit{{Bytes: limit, resource: dataSegment}}, u, "sorting", 100, 200)
		if capacity != expected || errors.Is(err, ErrExhausted) != (expected == 0) {
			t.Errorf("limit %d: got %d and %v, expected %d", limit, capacity, err, expected)
		}
	}
}
