package cli

import (
	"os"
	"slices"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// FuzzFlags gives one text to every flag's own parser.
func FuzzFlags(f *testing.F) {
	for _, seed := range []string{"3", "1-64,100", "1.5d", "-Infd", "90s", "MinMax", "-"} {
		f.Add(seed)
	}
	root := newRoot(newConsole(os.Stdout, os.Stderr))
	f.Fuzz(func(t *testing.T, text string) {
		if nodes, err := parseNodes(text); err == nil && slices.Min(nodes) < 1 {
			t.Errorf("got the nodes %v", nodes)
		}
		if share, err := readShare(text); err == nil && !(share >= 0 && share <= 1) {
			t.Errorf("got the share %v", share)
		}
		visit(root, func(cmd *cobra.Command) {
			cmd.Flags().VisitAll(func(flag *pflag.Flag) {
				if _, isList := flag.Value.(pflag.SliceValue); isList {
					return // pflag's own, which would grow without end
				}
				if n, isCount := flag.Value.(*count); flag.Value.Set(text) == nil && isCount && *n < 1 {
					t.Errorf("--%s is %d", flag.Name, *n)
				}
			})
		})
	})
}
