package supervisor

import (
	"strings"
	"testing"
)

func TestOnlyACrashReportIsWithheld(t *testing.T) {
	prefix := strings.Repeat("x", 10_000) + "\na fatal error: out of memory\n"
	for crash, expected := range map[string]bool{
		"": false,
		"fatal error: concurrent map writes\n\ngoroutine 1:\n":                             false,
		"fatal error: runtime: cannot allocate memory\n":                                   true,
		"runtime: out of memory: cannot allocate 8-byte block\nfatal error: out of memory": true,
		"runtime/cgo: pthread_create failed: Resource temporarily unavailable\n":           true,
	} {
		var relayed strings.Builder
		report := relayUntilCrash(&relayed, strings.NewReader(prefix+crash))
		if relayed.String() != prefix || string(report) != crash || isOutOfMemory(report) != expected {
			t.Errorf("%q: relayed %d bytes and withheld %q, expected isOutOfMemory = %v", crash, relayed.Len(), report, expected)
		}
	}
}
