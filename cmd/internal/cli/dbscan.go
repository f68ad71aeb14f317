package cli

import (
	"github.com/spf13/cobra"

	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/harness/jobs/dbscan"
)

func init() { register(dbscanCommand) }

func dbscanCommand(con *console) *cobra.Command {
	var flags shared
	var cfg dbscan.Config
	cmd := &cobra.Command{
		Use:   "dbscan FILE",
		Short: "Find clusters of any shape, and noise, in a table",
		Long: `Find clusters of any shape, and noise, in a table, with exact DBSCAN.

A row with --min-points rows within --eps, itself included, is a core. Cores within
--eps share a cluster, and any other row joins its nearest core within --eps or is
noise, labelled -1. If the columns have different units, use --scale.`,
		Example: `  quarry dbscan points.csv --plot clusters.png
  quarry dbscan shops.csv --columns latitude,longitude
  quarry dbscan points.csv --eps 0.2 --min-points 10 --labels labels.csv`,
		Args: files(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cfg.Check(); err != nil {
				return misuseError{err}
			}
			if err := flags.check(args...); err != nil {
				return err
			}
			cfg.Options, cfg.Table, cfg.Scale = flags.options(), flags.table(), scale.Method(flags.scale)
			result, err := dbscan.Run(cmd.Context(), args[0], cfg)
			if err != nil {
				return err
			}
			con.notes(result.Report.Notes)
			if err := flags.write(outputs{result.Save, result.Plot, flags.labelsOf(result.Labels)}); err != nil {
				return err
			}
			return flags.print(con, result, result.String)
		},
	}
	addDensity(cmd, &flags, &cfg.Eps, &cfg.MinPoints)
	flags.addFormat(cmd, false)
	return cmd
}

// addDensity gives cmd the flags that dbscan and stream share.
func addDensity(cmd *cobra.Command, flags *shared, eps *float64, minPoints *int) {
	distanceFlag(cmd, eps, "eps", "the greatest `DISTANCE` of a neighbour, in scaled units (default suggested by the data)")
	countFlag(cmd, minPoints, "min-points", "a core has `N` neighbours, itself included (default log2 of the rows)")
	flags.addScale(cmd, "none")
	flags.add(cmd, "columns", "labels", "save", "plot", "json", "workers", "encoding")
}
