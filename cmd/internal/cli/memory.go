package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/quarry/quarry/cmd/internal/supervisor"
	"github.com/quarry/quarry/data/memory"
	"github.com/quarry/quarry/data/output"
)

// memoryAdvice says, by command, how to need less memory.
var memoryAdvice = map[string]string{
	"kmeans":   "use fewer --columns, a sample of the rows, or quarry stream",
	"dbscan":   "use fewer --columns, a sample of the rows, or quarry stream",
	"knn":      "use fewer --columns or fewer rows",
	"predict":  "split the input or use a smaller model",
	"stream":   "use a smaller --window or --horizon",
	"dedup":    "split the input, since memory grows with its distinct lines",
	"logs":     "read fewer files at a time, since memory grows with their distinct clients and paths",
	"visitors": "read fewer files at a time, since memory grows with their requests",
	"scale":    "give it a sample of the input, with --rows",
	"figures":  "use --quick or fewer --workers",
}

// addMemoryAdvice appends to an out-of-memory error what the user of cmd can do.
func addMemoryAdvice(err error, cmd *cobra.Command) error {
	return fmt.Errorf("%w: raise the limit, or %s", err, cmp.Or(memoryAdvice[cmd.Name()], "use a smaller input"))
}

// runSupervised runs the command line in a child process if ulimit can make an allocation
// fail. If ok is false, the caller must run it.
func runSupervised(args []string, newRoot func(*console) *cobra.Command) (status int, ok bool) {
	limits := memory.MappingLimits()
	if len(limits) == 0 || !slices.Equal(args, os.Args[1:]) {
		return 0, false
	}
	outcome, err := supervisor.Run()
	if err != nil {
		return 0, false
	}
	if !outcome.OutOfMemory {
		return outcome.ExitStatus, true
	}
	con := newConsole(os.Stdout, os.Stderr)
	con.showing = con.terminal // The child may have left a progress line.
	reportOutOfMemory(con, newRoot(con), args, outcome.PID, limits[0].Exceeded())
	return exitFailed, true
}

// reportOutOfMemory cleans up after the process pid, whose deferred calls will not run, and prints err.
func reportOutOfMemory(con *console, root *cobra.Command, args []string, pid int, err error) {
	output.RemoveScratch(pid)
	cmd, _, _ := root.Find(args)
	con.notef("%s: %v", root.Name(), addMemoryAdvice(err, cmd))
}
