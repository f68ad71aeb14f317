package cli

import (
	"github.com/spf13/cobra"

	algorithm "github.com/quarry/quarry/algos/kmeans"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/harness/jobs/kmeans"
)

func init() { register(kmeansCommand) }

func kmeansCommand(con *console) *cobra.Command {
	var flags shared
	var cfg kmeans.Config
	cmd := &cobra.Command{
		Use:   "kmeans FILE",
		Short: "Cluster the rows of a table with k-means",
		Long: `Cluster the rows of a table with k-means.

Every column of measurements is used, unless --columns names some. Without --k,
the number of clusters is the one with the best silhouette.`,
		Example: `  quarry kmeans customers.csv --plot clusters.png
  quarry kmeans customers.csv --k 4 --columns age,income --labels labels.csv`,
		Args: files(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.check(args...); err != nil {
				return err
			}
			cfg.Options, cfg.Seed, cfg.Method = flags.options(), flags.seed, algorithm.Method(flags.method)
			cfg.Table, cfg.Scale = flags.table(), scale.Method(flags.scale)
			result, err := kmeans.Run(cmd.Context(), args[0], cfg)
			if err != nil {
				return err
			}
			con.notes(result.Report.Notes)
			if result.HoldsRows() {
				flags.modelRows = "a row of the input, as the centre of a cluster with no other"
			}
			if err := flags.write(outputs{result.Save, result.Plot, flags.labelsOf(result.Labels)}); err != nil {
				return err
			}
			return flags.print(con, result, result.String)
		},
	}
	countFlag(cmd, &cfg.K, "k", "make `N` clusters (default chosen by silhouette)")
	countFlag(cmd, &cfg.MaxK, "max-k", "choose at most `N` clusters (default 50)")
	flags.addMethod(cmd, "default", "paper", "random", "hierarchical")
	flags.addScale(cmd, "minmax")
	flags.add(cmd, "columns", "labels", "save", "plot", "json", "seed", "workers", "encoding")
	flags.addFormat(cmd, false)
	return cmd
}
