// Quarry mines logs and tables, and replays four big-data papers on a simulated
// cluster. Run "quarry --help" for its commands.
package main

import (
	"os"

	"github.com/quarry/quarry/cmd/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
