package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"
)

// ScratchPath returns a new name in the system's temporary folder, for a file or
// folder that the caller creates and removes. If the process is killed first, the next
// one to call ScratchPath removes it.
func ScratchPath() string {
	sweep(filepath.Clean(os.TempDir()))
	return filepath.Join(os.TempDir(), temporaryName(os.Getpid()))
}

func hiddenName(dir string) string { return filepath.Join(dir, "."+temporaryName(os.Getpid())) }

// temporaryName returns a new name that says whose the file is.
func temporaryName(pid int) string {
	return fmt.Sprintf("quarry-%s-%d-%s", machine(), pid, rand.Text())
}

var temporaryPattern = regexp.MustCompile(`^\.?quarry-([0-9a-f]{16})-(\d{1,9})-[A-Z2-7]{26,}$`)

// machine stands for the processes whose ids this one can look up.
var machine = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	container, _ := os.Readlink("/proc/self/ns/pid")
	return fmt.Sprintf("%016x", xxh3.HashString(host+container))
})

var swept sync.Map // of folders

// sweep removes the temporary files that killed processes of this machine have left
// in dir. It looks once, and not far, so that a huge folder does not slow each write.
func sweep(dir string) {
	const mostNames = 10_000
	if _, done := swept.LoadOrStore(dir, true); done {
		return
	}
	folder, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(mostNames)
	for _, name := range names {
		if owner := temporaryPattern.FindStringSubmatch(name); owner != nil && owner[1] == machine() {
			if pid, _ := strconv.Atoi(owner[2]); errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
				os.RemoveAll(filepath.Join(dir, name))
			}
		}
	}
}
