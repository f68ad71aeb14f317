// Package launch lets a program in another module be quarry's command line, with
// the batch jobs run on a cluster of its own. quarry-beam is one.
package launch

import "github.com/quarry/quarry/cmd/internal/cli"

// Backend says how to reach the cluster.
type Backend = cli.Backend

// Main runs the command line args and returns the exit status. Under a ulimit on memory
// it runs the program again as a child process, so call it first in main.
func Main(backend Backend, args []string) int { return cli.MainOn(backend, args) }
