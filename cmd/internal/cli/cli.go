// Package cli is the quarry command line: flags in, a library call, output.
//
// Each command has a file of its own, whose init function passes its
// constructor to register. An error from a command's RunE gives exit status 1,
// unless misuse made it; an error in flags or arguments gives 2.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/quarry/quarry/cmd/internal/supervisor"
	"github.com/quarry/quarry/data/memory"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/connect"
	"github.com/quarry/quarry/harness/progress"
)

const (
	exitDone   = 0
	exitFailed = 1
	exitMisuse = 2
)

// stopNoticeDelay is how long a command may take to stop before the user is told.
const stopNoticeDelay = 2 * time.Second

// version is set by the linker in a release.
var version string

var commands []func(*console) *cobra.Command

// register adds a command to the root.
func register(command func(*console) *cobra.Command) { commands = append(commands, command) }

// misuseError is a fault in the command line rather than in the work.
type misuseError struct{ error }

// misuse returns an error that gives exit status 2.
func misuse(format string, args ...any) error { return misuseError{fmt.Errorf(format, args...)} }

// Main runs the command line args and returns the exit status.
//
// The first Ctrl-C or SIGTERM cancels the command's context, and a second ends
// the process. A closed standard output ends it quietly by SIGPIPE, as it does
// any filter, so commands write their files before they print. Any other failure
// to print cancels the context too.
//
// Under a ulimit on memory, Main runs the program again as a child process, to report
// a failed allocation as an error.
func Main(args []string) int { return run(args, newRoot) }

func run(args []string, newRoot func(*console) *cobra.Command) int {
	supervised := supervisor.Attach()
	if !supervised {
		if status, ok := runSupervised(args, newRoot); ok {
			return status
		}
	}
	con := newConsole(os.Stdout, os.Stderr)
	signalled, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	defer context.AfterFunc(signalled, func() {
		if !supervised { // The supervisor acts on the second signal.
			stop()
		}
		time.AfterFunc(stopNoticeDelay, func() { con.notef("stopping; Ctrl-C again ends it at once") })
	})()
	ctx, cancel := context.WithCancel(signalled)
	defer cancel()
	con.onFailure = cancel

	memory.Monitor(ctx, func(err error) {
		reportOutOfMemory(con, newRoot(con), args, os.Getpid(), err)
		os.Exit(exitFailed)
	})

	root := newRoot(con)
	started := false
	onStart(root, func() { started = true })
	root.SetArgs(append([]string{}, args...))
	ctx = connect.WithNotes(ctx, func(note string) { con.notef("%s", note) })
	cmd, err := root.ExecuteContextC(progress.With(ctx, con.progress))
	switch flushErr := con.Flush(); {
	case flushErr != nil:
		err, started = flushErr, true
	case err == nil:
		return exitDone
	case signalled.Err() != nil:
		err = errors.New("interrupted")
	case errors.Is(err, memory.ErrExhausted):
		err = addMemoryAdvice(err, cmd)
	}
	for line := range strings.Lines(root.Name() + ": " + connect.Redact(strings.TrimSpace(err.Error()))) {
		fmt.Fprintln(os.Stderr, output.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
	}
	if _, misused := errors.AsType[misuseError](err); misused || !started {
		if cmd.Name() == "help" {
			cmd = root
		}
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitMisuse
	}
	return exitFailed
}

func newRoot(con *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "quarry",
		Short: "Quarry mines logs and tables, and tells you whether a cluster would help",
		Example: `  quarry logs /var/log/nginx/access.log*
  quarry kmeans customers.csv --plot clusters.png
  quarry scale -- kmeans customers.csv
  quarry figures --quick`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("quarry {{.Version}}\n")
	root.SetOut(con)
	for _, command := range commands {
		root.AddCommand(command(con))
	}
	addHelp(root)
	addCompletion(root)
	return root
}

// onStart has every command call started once its flags and arguments have been accepted.
func onStart(root *cobra.Command, started func()) {
	visit(root, func(cmd *cobra.Command) {
		if run := cmd.RunE; run != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				started()
				return run(cmd, args)
			}
		}
	})
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "" {
		return info.Main.Version
	}
	return version
}

// files accepts from least to most arguments, or any number from least up if
// most is 0, and otherwise shows how the command is called.
func files(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most > 0 && len(args) > most {
			return fmt.Errorf("got %s, but the form is: %s", output.Plural(len(args), "argument"), cmd.UseLine())
		}
		if slices.Contains(args, "") {
			return errors.New("a file's name is empty")
		}
		return nil
	}
}

// noArguments refuses any argument, with a hint at what was meant.
func noArguments(hint string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("got %q, but %s takes only flags: %s", args[0], cmd.Name(), hint)
		}
		return nil
	}
}
