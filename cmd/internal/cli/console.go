package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/quarry/quarry/data/output"
)

// console is where a command prints. As a writer it is standard output, buffered:
// Main flushes it and reports a failed write. Nothing written to it can drive a terminal.
type console struct {
	out      *bufio.Writer
	messages *os.File
	terminal bool // messages go to a terminal
	// onFailure, if set, is called when a flush of standard output has failed.
	onFailure func()

	mu      sync.Mutex
	status  string      // the progress line that is wanted
	redraw  *time.Timer // pending, or nil
	showing bool
}

func newConsole(stdout, stderr *os.File) *console {
	return &console{
		out:      bufio.NewWriterSize(output.Guard(stdout), 64<<10),
		messages: stderr,
		terminal: term.IsTerminal(int(stderr.Fd())) && os.Getenv("TERM") != "dumb",
	}
}

func (c *console) Write(p []byte) (int, error) {
	if c.terminal {
		c.clearProgress()
	}
	return c.out.Write(p)
}

// Flush sends what has been written to standard output.
func (c *console) Flush() error {
	c.clearProgress()
	if err := c.out.Flush(); err != nil {
		if c.onFailure != nil {
			c.onFailure()
		}
		return fmt.Errorf("cannot write to standard output: %w", cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}

// printf prints to standard output. Pass users' text through output.Printable.
func (c *console) printf(format string, args ...any) { fmt.Fprintf(c, format, args...) }

// json prints value as the one object of --json.
func (c *console) json(value any) error {
	encoder := json.NewEncoder(c)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// notef prints one line to standard error, made safe for a terminal.
func (c *console) notef(format string, args ...any) {
	c.clearProgress()
	fmt.Fprintln(c.messages, output.Printable(fmt.Sprintf(format, args...)))
}

// notes prints a reader's notes to standard error.
func (c *console) notes(notes []string) {
	for _, note := range notes {
		c.notef("%s", note)
	}
}

// progress shows status on a terminal until the next status or output. It draws
// after a short delay, so a quick command shows none and frequent calls are
// cheap. Any goroutine may call it.
func (c *console) progress(status string) {
	if !c.terminal {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status = status
	if c.redraw == nil {
		c.redraw = time.AfterFunc(150*time.Millisecond, c.drawProgress)
	}
}

const eraseLine = "\r\x1b[K"

func (c *console) drawProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.redraw = nil
	if c.status == "" {
		return
	}
	width, _, err := term.GetSize(int(c.messages.Fd()))
	if err != nil || width == 0 {
		width = 80
	}
	fmt.Fprint(c.messages, eraseLine, output.Shorten(output.Printable(c.status), width-1))
	c.showing = true
}

func (c *console) clearProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.showing {
		fmt.Fprint(c.messages, eraseLine)
	}
	c.status, c.showing = "", false
}
