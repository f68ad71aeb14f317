package supervisor

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Run runs the program again with the same arguments, and waits for it. It forwards
// signals, and a signal that ends the child ends this process too, as does a second
// SIGINT or SIGTERM. After an error, no child has started.
func Run() (Outcome, error) {
	executable, err := os.Executable()
	if err != nil {
		return Outcome{}, err
	}
	limitMallocArenas(executable)

	// The kernel sends Pdeathsig when the thread that started the child ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	defer signal.Stop(signals)

	child, crashPipe, err := startChild(executable)
	if err != nil {
		return Outcome{}, err
	}
	defer crashPipe.Close()
	go forwardSignals(signals, child)

	outcome := Outcome{PID: child.Pid, ExitStatus: 1}
	report := relayUntilCrash(os.Stderr, crashPipe)
	state, err := child.Wait()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return outcome, nil
	}
	const crashStatus = 2
	status := state.Sys().(syscall.WaitStatus)
	outcome.ExitStatus = status.ExitStatus()
	outcome.OutOfMemory = (status.Signaled() || outcome.ExitStatus == crashStatus) && isOutOfMemory(report)
	if outcome.OutOfMemory {
		return outcome, nil
	}
	_, _ = os.Stderr.Write(report)
	if status.Signaled() {
		exitBySignal(status.Signal())
	}
	return outcome, nil
}

// limitMallocArenas restarts a build with cgo, in which glibc would reserve 64 MiB of
// address space for each thread and leave none for the next thread's stack.
func limitMallocArenas(executable string) {
	const variable = "MALLOC_ARENA_MAX"
	if _, isSet := os.LookupEnv(variable); isSet {
		return
	}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"}) {
		_ = syscall.Exec(executable, os.Args, append(os.Environ(), variable+"=1")) // A failure only loses the saving.
	}
}

func startChild(executable string) (child *os.Process, crashPipe *os.File, err error) {
	// The child inherits the duplicate under a free number, so /dev/fd/3 stays the user's.
	stderr, err := unix.Dup(unix.Stderr)
	if err != nil {
		return nil, nil, err
	}
	defer unix.Close(stderr)
	crashPipe, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer writeEnd.Close()
	child, err = os.StartProcess(executable, os.Args, &os.ProcAttr{
		Env:   append(os.Environ(), fmt.Sprint(stderrVariable, "=", stderr)),
		Files: []*os.File{os.Stdin, os.Stdout, writeEnd},
		Sys:   &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	})
	if err != nil {
		crashPipe.Close()
	}
	return child, crashPipe, err
}

func forwardSignals(signals <-chan os.Signal, child *os.Process) {
	interrupted := false
	for received := range signals {
		if received == syscall.SIGINT || received == syscall.SIGTERM {
			if interrupted {
				exitBySignal(received.(syscall.Signal))
			}
			interrupted = true
		}
		_ = child.Signal(received) // It fails only if the child has ended.
	}
}

// exitBySignal ends the process by a signal's default action. Package os/signal cannot
// restore that action, and the runtime's handler ignores a SIGPIPE that is sent to it.
func exitBySignal(sig syscall.Signal) {
	const signalSetBytes, shellStatusBase = 8, 128
	var defaultAction [4]uint64 // a struct sigaction with SIG_DFL
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(&defaultAction)), 0, signalSetBytes, 0, 0)
	runtime.LockOSThread()
	_ = unix.Tgkill(os.Getpid(), unix.Gettid(), sig)
	os.Exit(shellStatusBase + int(sig))
}
