//go:build linux

package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func TestBadOutputs(t *testing.T) {
	forEachReader(t, func(t *testing.T, r reader) {
		name, good := r.file()
		f := newFolder(t, map[string]string{name: good, "old.svg": ""})
		mustDo(t, errors.Join(os.Symlink(name, f.path("soft.svg")), os.Link(f.path(name), f.path("hard.svg")), os.Symlink("/dev/full", f.path("full.svg"))))
		var first string
		for flag := range r.outputs() {
			f.run(t, r.line(name, flag, "soft.svg")).expectRefusal(t, exitMisuse, "also an input")
			f.run(t, r.line("-", flag, "./hard.svg")+" <"+name).expectRefusal(t, exitMisuse, "also an input")
			f.run(t, r.line(name, flag, "no/such.svg")).expectRefusal(t, exitFailed, "cannot write no/such.svg")
			f.run(t, r.line(name, flag, "--json")).expectRefusal(t, exitMisuse, "needs the name of a file")
			f.run(t, "ulimit -f 0; "+r.line(name, flag, "old.svg")).expectRefusal(t, exitFailed, "old.svg: file too large")
			if flag != "--checkpoint" { // which is read first
				f.run(t, r.line(name, flag, "full.svg")).expectRefusal(t, exitFailed, "full.svg: no space left")
			}
			if first != "" {
				f.run(t, r.line(name, first, "new.svg", flag, "./new.svg")).expectRefusal(t, exitMisuse, "two outputs")
			}
			first = flag
		}
		f.run(t, r.line(name)+" >>soft.svg").expectRefusal(t, exitMisuse, "redirected to an input")
		f.run(t, r.line(name)+" >/dev/full").expectRefusal(t, exitFailed, "no space left")
	})
}

func TestEndlessStreamStopsWhenItCannotPrint(t *testing.T) {
	newFolder(t, nil).run(t, "yes 1.5,2.5 | quarry stream - --eps 1 >/dev/full").expectRefusal(t, exitFailed, "no space left")
}

func TestClosedPipeEndsACommandQuietly(t *testing.T) {
	forEachReader(t, func(t *testing.T, r reader) {
		name, good := r.file()
		out, in, err := os.Pipe()
		mustDo(t, err)
		out.Close()
		defer in.Close()
		var messages strings.Builder
		shell := newFolder(t, map[string]string{name: good}).shell(t.Context(), "exec "+r.line(name))
		shell.Stdout, shell.Stderr = in, &messages
		err = shell.Run()
		if status, _ := shell.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGPIPE || strings.Contains(messages.String(), "quarry: ") {
			t.Errorf("got %v and %s", err, &messages)
		}
	})
}

// The input is a pipe that stays open, so the signal always lands in mid-run. A
// stream has its own tests, as it keeps what it has done.
func TestSignalsLeaveOutputsAsTheyWere(t *testing.T) {
	forEachReader(t, func(t *testing.T, r reader) {
		if r.command().Name() == "stream" {
			return
		}
		for signal, status := range map[syscall.Signal]int{syscall.SIGINT: exitFailed, syscall.SIGTERM: exitFailed, syscall.SIGKILL: -1} {
			name, good := r.file()
			flags, old := r.withOutputs()
			f := newFolder(t, old)
			mustDo(t, unix.Mkfifo(f.path(name), 0o600))
			o := f.run(t, "exec "+r.line(name, flags...), func(shell *exec.Cmd) {
				pipe, err := os.OpenFile(f.path(name), os.O_WRONLY, 0) // returns once quarry has opened it
				mustDo(t, err)
				t.Cleanup(func() { pipe.Close() })
				_, err = pipe.WriteString(good)
				mustDo(t, errors.Join(err, shell.Process.Signal(signal)))
			})
			o.expectRefusal(t, status, `(quarry: interrupted\n|\A)\z`)
		}
	})
}

func TestTheNextRunRemovesAKilledOnesCopyOfAPipe(t *testing.T) {
	for _, job := range []string{"dedup", "scale --nodes 1 -- logs"} {
		f := newFolder(t, nil)
		mustDo(t, errors.Join(os.Mkdir(f.path("tmp"), 0o700), unix.Mkfifo(f.path("pipe"), 0o600)))
		o := f.run(t, fmt.Sprintf(`export TMPDIR=$PWD/tmp; quarry %[1]s - <pipe & exec 3>pipe; cat good.log >&3
			until [ "$(ls tmp)" ]; do sleep 0.01; done; kill -9 $!; wait
			cat good.log | quarry %[1]s - >/dev/null && rmdir tmp`, job))
		if o.status != 0 {
			t.Error(o)
		}
	}
}

func TestTwoRunsLeaveOneWholeAnswer(t *testing.T) {
	f := newFolder(t, map[string]string{"long.csv": strings.Repeat("1.5,2\n7,8.5\n", 50_000)})
	f.run(t, "quarry kmeans long.csv --k 1 --labels one & quarry kmeans long.csv --k 2 --labels two; wait")
	f.run(t, "quarry kmeans long.csv --k 1 --labels both & quarry kmeans long.csv --k 2 --labels both; wait")
	files, err := f.files()
	if mustDo(t, err); files["one"] == files["two"] || !slices.Contains([]string{files["one"], files["two"]}, files["both"]) {
		t.Error("the labels are those of neither run")
	}
}

func TestCompressedOutputsReadBack(t *testing.T) {
	o := newFolder(t, nil).run(t, `quarry kmeans good.csv --save m.zst --labels l.gz >/dev/null &&
		quarry predict - good.csv --labels plain <m.zst && gzip -dc l.gz | cmp - plain`)
	if o.status != 0 {
		t.Error(o)
	}
}

// onTerminal returns what a script that must succeed sends to a terminal.
func (f folder) onTerminal(t *testing.T, script string) string {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("no terminal:", err)
	}
	defer screen.Close()
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	mustDo(t, errors.Join(err, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0)))
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_WRONLY|unix.O_NOCTTY, 0)
	mustDo(t, err)
	shell := f.shell(t.Context(), "TERM=dumb "+script) // which has no progress line
	shell.Stdout, shell.Stderr = terminal, terminal
	mustDo(t, errors.Join(shell.Start(), terminal.Close()))
	shown, _ := io.ReadAll(screen) // It ends in an error when the terminal is closed.
	if err := shell.Wait(); err != nil || len(shown) == 0 {
		t.Errorf("%s gave %v and %q", script, err, shown)
	}
	return string(shown)
}
