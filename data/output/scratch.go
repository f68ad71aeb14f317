package output

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// RemoveScratch removes what the process pid has created at names from [ScratchPath].
// It is for a process that ends without running its deferred calls.
func RemoveScratch(pid int) {
	prefix := fmt.Sprintf("quarry-%s-%d-", machine(), pid)
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			os.RemoveAll(filepath.Join(os.TempDir(), entry.Name()))
		}
	}
}
