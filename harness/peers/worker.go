package peers

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"
)

// reply is one line from a worker. The first says that it has loaded its inputs.
// After that it does the work once for each line that it is sent.
type reply struct {
	Version string  `json:"version,omitempty"`
	Absent  bool    `json:"absent,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	Answer  Answer  `json:"answer,omitempty"`
}

// entrantVariable tells a worker which entrant it is.
const entrantVariable = "QUARRY_ENTRANT"

// Serve is Quarry's side of a race: the counterpart of python/worker.py.
func Serve(ctx context.Context, race Race, dir string, requests io.Reader, replies io.Writer) error {
	load := race.Quarry
	for _, peer := range race.Peers {
		if peer.Name == os.Getenv(entrantVariable) {
			load = peer.Quarry
		}
	}
	entry, err := load(ctx, dir)
	if err != nil {
		return err
	}
	debug.FreeOSMemory()
	encoder := json.NewEncoder(replies)
	if err := encoder.Encode(reply{Version: runtime.Version()}); err != nil {
		return err
	}
	for lines := bufio.NewScanner(requests); lines.Scan(); {
		start := time.Now()
		answer, err := entry()
		if err != nil {
			return err
		}
		done := reply{Seconds: time.Since(start).Seconds()}
		done.Answer = answer()
		runtime.GC()
		if err := encoder.Encode(done); err != nil {
			return err
		}
	}
	return nil
}

var errNotInstalled = errors.New("not installed")

// worker is a running entrant.
type worker struct {
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
	version  string
}

func startWorker(process *exec.Cmd) (*worker, error) {
	requests, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	process.Stderr = os.Stderr
	if err := process.Start(); err != nil {
		return nil, err
	}
	w := &worker{process: process, requests: requests, replies: json.NewDecoder(replies)}
	var ready reply
	if err := w.replies.Decode(&ready); err != nil {
		w.stop()
		return nil, fmt.Errorf("it did not start: %w", err)
	}
	if ready.Absent {
		w.stop()
		return nil, errNotInstalled
	}
	w.version = ready.Version
	return w, nil
}

func (w *worker) stop() {
	_ = w.requests.Close()
	_ = w.process.Wait() // a failure has already shown as a missing reply
}

// settle lets the last entrant's idle threads stop spinning.
const settle = 150 * time.Millisecond

func (w *worker) run() (done reply, err error) {
	time.Sleep(settle)
	if _, err = io.WriteString(w.requests, "run\n"); err == nil {
		err = w.replies.Decode(&done)
	}
	if err != nil {
		return done, fmt.Errorf("it stopped: %w", err)
	}
	done.Seconds += done.Answer[skippedSeconds]
	delete(done.Answer, skippedSeconds)
	return done, nil
}

// warmUp runs once, and returns how far the process's resident memory rose above
// what the loaded inputs took. That is 0 on systems other than Linux.
func (w *worker) warmUp() (answer Answer, extraBytes float64, err error) {
	const resetPeak = "5" // see proc_pid_clear_refs(5)
	proc := fmt.Sprint("/proc/", w.process.Process.Pid)
	known := os.WriteFile(proc+"/clear_refs", []byte(resetPeak), 0) == nil
	before := peakBytes(proc)
	done, err := w.run()
	if known {
		extraBytes = peakBytes(proc) - before
	}
	return done.Answer, extraBytes, err
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

func peakBytes(proc string) float64 {
	status, _ := os.ReadFile(proc + "/status")
	match := peakLine.FindSubmatch(status)
	if match == nil {
		return 0
	}
	kibibytes, _ := strconv.ParseFloat(string(match[1]), 64)
	return 1024 * kibibytes
}
