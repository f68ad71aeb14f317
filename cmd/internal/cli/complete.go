package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/harness/papers"
	"github.com/quarry/quarry/harness/sim"
)

// addCompletion gives root the command completion, and the shell the values of every flag.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Short = "Print a script that completes commands and flags in your shell"
	completion.Example = "  source <(quarry completion bash)\n  quarry completion fish > ~/.config/fish/completions/quarry.fish"
	completion.RunE = func(*cobra.Command, []string) error { return misuse("name a shell: bash, zsh, fish or powershell") }
	visit(root, func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if _, has := cmd.GetFlagCompletionFunc(flag.Name); !has {
				cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag.Name, completionOf(flag)))
			}
		})
	})
}

// visit calls do for cmd and every command below it.
func visit(cmd *cobra.Command, do func(*cobra.Command)) {
	do(cmd)
	for _, sub := range cmd.Commands() {
		visit(sub, do)
	}
}

// completionOf offers a flag's values. Only one whose usage names a file offers files.
func completionOf(flag *pflag.Flag) cobra.CompletionFunc {
	oneOf := func(values ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	}
	switch flag.Name {
	case "encoding":
		return oneOf(input.UsualEncodings()...)
	case "separator":
		return oneOf("tab", "space", "none")
	case "plot", "timeline":
		return cobra.FixedCompletions([]string{"png", "svg", "pdf"}, cobra.ShellCompDirectiveFilterFileExt)
	case "cluster":
		return completeCluster
	case "paper", "experiment":
		return completeReplay(flag.Name)
	}
	switch value, _ := pflag.UnquoteUsage(flag); value {
	case "FILE", "MODEL":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case "DIR":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	}
	return cobra.NoFileCompletions
}

// completeCluster offers the built-in clusters, and files when none of them fits.
func completeCluster(_ *cobra.Command, _ []string, start string) ([]string, cobra.ShellCompDirective) {
	names := append(sim.Profiles(), sim.Presets()...)
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, start) }), cobra.ShellCompDirectiveDefault
}

// completeReplay offers the papers, or the experiments of those named so far.
func completeReplay(flag string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		named, _ := cmd.Flags().GetStringSlice("paper")
		for _, paper := range papers.All() {
			if flag == "paper" {
				names = append(names, paper.Name)
			} else if len(named) == 0 || slices.Contains(named, paper.Name) {
				for _, e := range paper.Experiments {
					names = append(names, e.Name)
				}
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(names))), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeJob offers the jobs of quarry scale, and after one, files.
func completeJob(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return slices.Sorted(maps.Keys(batchJobs)), cobra.ShellCompDirectiveNoFileComp
}
