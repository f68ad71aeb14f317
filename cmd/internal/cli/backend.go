package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/data/input"
)

// Backend is a cluster that another program gives the batch commands.
type Backend struct {
	// Program is that program's name.
	Program string
	// AddFlags adds the flags that say where the cluster is.
	AddFlags func(*pflag.FlagSet)
	// Check refuses flags that cannot work, which gives exit status 2.
	Check func() error
	// Open connects. The command calls release when it has written its outputs.
	Open func(context.Context) (cluster engine.Cluster, release func() error, err error)
}

// clusterCommands lists the commands whose workers read the input for themselves.
var clusterCommands = []string{"logs", "kmeans", "knn", "dedup"}

// MainOn is [Main] with those commands run on a cluster, and the others here.
func MainOn(backend Backend, args []string) int {
	return run(args, func(con *console) *cobra.Command {
		root := newRoot(con)
		root.Use = backend.Program
		for _, cmd := range root.Commands() {
			if slices.Contains(clusterCommands, cmd.Name()) {
				backend.AddFlags(cmd.Flags())
				cmd.Example = strings.ReplaceAll(cmd.Example, "quarry "+cmd.Name(), backend.Program+" "+cmd.Name())
				cmd.RunE = backend.around(con, cmd.RunE)
			}
		}
		return root
	})
}

// around has a command run on the cluster. A closed pipe or terminal, which would end
// the process at once, waits until the cluster is released.
func (b Backend) around(con *console, run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := errors.Join(b.Check(), checkShared(cmd, args)); err != nil {
			return misuseError{err}
		}
		ctx := cmd.Context()
		if !signal.Ignored(syscall.SIGHUP) { // as under nohup
			var stop func()
			ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
			defer stop()
		}
		closed := make(chan os.Signal, 1)
		signal.Notify(closed, syscall.SIGPIPE)
		cluster, release, err := b.Open(ctx)
		if err == nil {
			cmd.SetContext(context.WithValue(ctx, engineKey{}, cluster))
			err = errors.Join(run(cmd, args), release())
		}
		if signal.Stop(closed); errors.Is(cmp.Or(con.Flush(), err), syscall.EPIPE) {
			fmt.Println() // which now ends the process as it does any filter
		}
		return err
	}
}

// checkShared refuses what only this process could read, or would have to.
func checkShared(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("rejects") {
		return errors.New("--rejects reads every line in this process, so it does not run on a cluster: use quarry logs")
	}
	inputs := slices.Clone(args)
	for _, name := range []string{"train", "test"} {
		if flag := cmd.Flags().Lookup(name); flag != nil {
			inputs = append(inputs, flag.Value.String())
		}
	}
	for _, path := range inputs {
		info, err := os.Stat(path)
		ownDescriptor := path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/")
		if path == input.Stdin || ownDescriptor || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			return errors.New("a cluster's workers cannot read " + input.Name(path) + ": save it to a file that they share")
		}
	}
	return nil
}
