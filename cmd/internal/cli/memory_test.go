//go:build linux

package cli

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// limitMemory returns the start of a script that runs under "ulimit -option".
func limitMemory(t *testing.T, option string, megabytes int) string {
	t.Helper()
	if capped == "" {
		t.Skip("the race detector cannot run under a memory limit")
	}
	// The variables keep the threads' share of the limit the same on any machine.
	return fmt.Sprintf("export GOMAXPROCS=2 MALLOC_ARENA_MAX=1; ulimit -s 1024; ulimit -%s %d; ", option, megabytes<<10)
}

// writeGenerated writes lineCount generated lines to a file outside the working directory.
func writeGenerated(t *testing.T, lineCount int, generateLine func(*rand.Rand) string) (path string) {
	t.Helper()
	var text strings.Builder
	random := rand.New(rand.NewPCG(1, 0))
	for range lineCount {
		text.WriteString(generateLine(random) + "\n")
	}
	path = filepath.Join(t.TempDir(), "input")
	mustDo(t, os.WriteFile(path, []byte(text.String()), 0o600))
	return path
}

func TestCommandsSucceedOrReportOutOfMemory(t *testing.T) {
	table := writeGenerated(t, 2_000_000, func(r *rand.Rand) string { return fmt.Sprintf("%d.5,%d.5", r.IntN(999), r.IntN(999)) })
	log := writeGenerated(t, 300_000, func(r *rand.Rand) string {
		const format = `10.%d.%d.%d - - [03/Feb/2025:10:00:00 +0000] "GET /%0200x HTTP/1.1" 200 5 "-" "ua"`
		return fmt.Sprintf(format, r.IntN(256), r.IntN(256), r.IntN(256), r.Uint64())
	})
	for name, command := range map[string]string{
		"kmeans":   "quarry kmeans " + table + " --k 2 --labels labels.csv",
		"dbscan":   "cat " + table + " | quarry dbscan - --eps 3 --labels labels.csv",
		"knn":      "quarry knn --train " + table + " --label 2 --save labels.csv",
		"logs":     "quarry logs " + log,
		"visitors": "quarry visitors " + log + " --k 2",
		"scale":    "cat " + table + " | quarry scale --nodes 1 -- kmeans - --k 2",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			failures := 0
			for _, limit := range []string{limitMemory(t, "d", 128), limitMemory(t, "v", 1440)} {
				f, scratch := newFolder(t, nil), t.TempDir()
				o := f.run(t, "export TMPDIR="+scratch+"; "+limit+command)
				if o.status != exitDone {
					failures++
					o.expectRefusal(t, exitFailed, `(?m)^quarry: .*out of memory: .*\(ulimit -[vd]\).*: raise the limit, or .*\n\z`)
				}
				if o.status != exitDone && o.stdout != "" {
					t.Errorf("partial output: %v", o)
				}
				mustDo(t, os.Remove(scratch)) // which fails unless it is empty
			}
			if failures == 0 {
				t.Error("the input is too small to reach a limit")
			}
		})
	}
}

func TestSupervisedCommandKeepsItsStreamsAndStatus(t *testing.T) {
	f, limit := newFolder(t, nil), limitMemory(t, "v", 2048)
	for _, script := range []string{
		"quarry kmeans - <good.csv",
		"quarry kmeans /dev/fd/3 3<good.csv",
		"quarry kmeans good.csv --labels /dev/stderr 2>&1 >/dev/null | sort",
		"quarry kmeans missing.csv",
		"quarry kmeans --no-such-flag",
	} {
		expected, actual := f.run(t, script), f.run(t, limit+script)
		if actual.status != expected.status || actual.stdout != expected.stdout || actual.stderr != expected.stderr {
			t.Errorf("got %v\nexpected %v", actual, expected)
		}
	}
}

func TestSupervisedCommandEndsBySIGPIPE(t *testing.T) {
	readEnd, writeEnd, err := os.Pipe()
	mustDo(t, errors.Join(err, readEnd.Close()))
	defer writeEnd.Close()
	shell := newFolder(t, nil).shell(t.Context(), limitMemory(t, "v", 2048)+"exec quarry kmeans good.csv")
	shell.Stdout = writeEnd
	err = shell.Run()
	if status, _ := shell.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGPIPE {
		t.Errorf("got %v, expected SIGPIPE", err)
	}
}

func TestSupervisedCommandReceivesSignals(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: exitFailed, syscall.SIGTERM: exitFailed, syscall.SIGKILL: -1} {
		f := newFolder(t, nil)
		mustDo(t, unix.Mkfifo(f.path("pipe"), 0o600))
		o := f.run(t, limitMemory(t, "v", 2048)+"exec quarry kmeans pipe", func(shell *exec.Cmd) {
			pipe, err := os.OpenFile(f.path("pipe"), os.O_WRONLY, 0) // returns once the child has opened it
			mustDo(t, err)
			defer pipe.Close()
			mustDo(t, shell.Process.Signal(signal))
			_, err = unix.Poll([]unix.PollFd{{Fd: int32(pipe.Fd())}}, -1) // returns once the child has closed it
			for errors.Is(err, unix.EINTR) {
				_, err = unix.Poll([]unix.PollFd{{Fd: int32(pipe.Fd())}}, -1)
			}
		})
		o.expectRefusal(t, status, `(quarry: interrupted\n|\A)\z`)
	}
}

func TestScaleRefusesAnEndlessLineFromAPipe(t *testing.T) {
	newFolder(t, nil).run(t, `yes | tr -d '\n' | quarry scale -- dedup -`).expectRefusal(t, exitFailed, "16 MiB")
}
