package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/quarry/quarry/data/catalog"
	"github.com/quarry/quarry/harness/jobs/datasets"
)

func init() { register(dataCommand) }

func dataCommand(con *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "data list|fetch",
		GroupID: "papers",
		Short:   "List or download the public data sets",
		Long: `List or download the public data sets that the replays use.

A set is looked for in $QUARRY_DATA, then in your cache folder, and is then
downloaded into the cache. QUARRY_OFFLINE=1 forbids downloads.`,
		Example: "  quarry data list\n  quarry data fetch nasa yeast",
		RunE:    func(*cobra.Command, []string) error { return misuse("say what to do: list or fetch") },
	}
	cmd.AddCommand(dataListCommand(con), dataFetchCommand(con))
	return cmd
}

func dataListCommand(con *console) *cobra.Command {
	var flags shared
	cmd := &cobra.Command{
		Use:               "list [NAME...]",
		Short:             "List the sets, or show the credit, licence and files of the named ones",
		Example:           "  quarry data list\n  quarry data list poker --json",
		Args:              setNames,
		ValidArgsFunction: completeSetNames,
		RunE: func(_ *cobra.Command, names []string) error {
			result, err := datasets.List(names...)
			if err != nil {
				return err
			}
			if len(names) > 0 {
				return flags.print(con, result, result.Details)
			}
			return flags.print(con, result, result.String)
		},
	}
	flags.add(cmd, "json")
	return cmd
}

func dataFetchCommand(con *console) *cobra.Command {
	var flags shared
	cmd := &cobra.Command{
		Use:               "fetch [NAME...]",
		Short:             "Download and check the named sets, or all of them, and print their paths",
		Example:           "  quarry data fetch nasa yeast",
		Args:              setNames,
		ValidArgsFunction: completeSetNames,
		RunE: func(cmd *cobra.Command, names []string) error {
			result, err := datasets.Fetch(cmd.Context(), names...)
			con.notes(result.Credits())
			return errors.Join(err, flags.print(con, result, result.Paths))
		},
	}
	flags.add(cmd, "json")
	return cmd
}

func setNames(_ *cobra.Command, names []string) error {
	for _, name := range names {
		if _, err := catalog.Lookup(name); err != nil {
			return err
		}
	}
	return nil
}

var completeSetNames = cobra.FixedCompletions(catalog.Names(), cobra.ShellCompDirectiveNoFileComp)
