// Package supervisor runs the program again as a child process, so that a failed
// allocation, which the Go runtime reports only by crashing, can be reported as an error.
//
// The child's descriptor 2 is a pipe to the parent and receives the crash report. Its
// os.Stderr, and all its other descriptors, are the parent's own.
package supervisor

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"regexp"
	"strconv"
	"syscall"
)

// stderrVariable is the environment variable that gives a child its parent's standard error.
const stderrVariable = "QUARRY_SUPERVISOR_STDERR"

// Outcome is how a child ended.
type Outcome struct {
	PID        int
	ExitStatus int
	// OutOfMemory says that an allocation failed. The crash report has been discarded.
	OutOfMemory bool
}

// Attach reports whether this process is the child of [Run], and if so sets os.Stderr.
// A child must treat repeated SIGINT and SIGTERM as one, since it may get each from
// both the terminal and its parent.
func Attach() bool {
	descriptor, err := strconv.Atoi(os.Getenv(stderrVariable))
	if err != nil {
		return false
	}
	os.Unsetenv(stderrVariable)
	syscall.CloseOnExec(descriptor)
	os.Stderr = os.NewFile(uintptr(descriptor), os.Stderr.Name())
	return true
}

// relayUntilCrash copies lines from src to dst up to the start of a crash report, and
// returns the rest of src. A MiB that is no report of running out of memory is copied too.
func relayUntilCrash(dst io.Writer, src io.Reader) (report []byte) {
	const maxReportBytes = 1 << 20
	lines := bufio.NewReader(src)
	for {
		line, err := lines.ReadSlice('\n')
		if len(report) > 0 || isCrashStart(line) {
			report = append(report, line...)
		} else {
			_, _ = dst.Write(line) // The child must not block on a closed standard error.
		}
		if len(report) > maxReportBytes && !isOutOfMemory(report) {
			_, _ = dst.Write(report)
			report = nil
		}
		if err != nil && err != bufio.ErrBufferFull { //nolint:errorlint // ReadSlice does not wrap it.
			return report
		}
	}
}

func isCrashStart(line []byte) bool {
	for _, prefix := range []string{"runtime:", "runtime/cgo:", "fatal error:"} {
		if bytes.HasPrefix(line, []byte(prefix)) {
			return true
		}
	}
	return false
}

// isOutOfMemory recognises the messages of the runtime's allocators, and of a C thread
// whose stack cannot be mapped.
func isOutOfMemory(report []byte) bool {
	const pattern = `(?m)^(fatal error|runtime|runtime/cgo): .*(out of memory|cannot allocate memory|failed to reserve|failed to allocate|pthread_create failed|malloc failed)`
	return len(report) > 0 && regexp.MustCompile(pattern).Match(report)
}
