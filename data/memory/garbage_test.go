// The race detector keeps its shadow of freed memory resident.

//go:build !race

package memory

import (
	"errors"
	"runtime"
	"strings"
	"testing"
)

func TestCheckCountsLiveMemoryButNotGarbage(t *testing.T) {
	limits := []Limit{newLimit(t, 512<<20)}
	block := allocateResident(128 << 20)
	err := checkLimits(limits, "sorting", 400<<20)
	runtime.KeepAlive(block)
	if !errors.Is(err, ErrExhausted) || !strings.Contains(err.Error(), "sorting needs 419 MB") {
		t.Errorf("beside a live block: got %v, expected a refusal", err)
	}
	if err := checkLimits(limits, "sorting", 400<<20); err != nil {
		t.Errorf("beside garbage: %v", err)
	}
}
