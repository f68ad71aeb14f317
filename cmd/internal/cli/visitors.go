package cli

import (
	"github.com/spf13/cobra"

	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/jobs/visitors"
)

func init() { register(visitorsCommand) }

func visitorsCommand(con *console) *cobra.Command {
	var (
		flags logFlags
		k     int
	)
	cmd := &cobra.Command{
		Use:   "visitors FILE...",
		Short: "Cluster the visits in access logs and describe each cluster",
		Long: `Group the requests in access logs into visits (one client, no pause over 30
minutes), cluster the visits by behaviour, and describe each cluster.

It reads the same files as quarry logs.`,
		Example: `  quarry visitors /var/log/nginx/access.log*
  quarry visitors access.log --k 6 --labels lines.csv --plot visitors.png
  quarry visitors march.log --save site.model && quarry predict site.model april.log`,
		Args: files(1, 0),
		RunE: func(cmd *cobra.Command, paths []string) error {
			reading, err := flags.config(paths)
			if err != nil {
				return err
			}
			con.progress("finding the visits")
			result, err := visitors.Run(cmd.Context(), paths, visitors.Config{Config: reading, K: k, Seed: flags.seed, Scale: scale.Method(flags.scale)})
			if err != nil {
				return err
			}
			con.notes(result.Notes())
			if err := flags.reportPartial(con, result.Err(), result, result.String); err != nil {
				return err
			}
			labels := func(path string) error { return output.Write(path, result.WriteLabels) }
			if err := flags.write(outputs{result.Save, result.Plot, labels}); err != nil {
				return err
			}
			return flags.print(con, result, result.String)
		},
	}
	flags.addTo(cmd)
	flags.add(cmd, "seed", "labels", "save")
	flags.addScale(cmd, "minmax")
	countFlag(cmd, &k, "k", "make `N` clusters (default as many as it takes to tell the kinds of visitor apart)")
	return cmd
}
