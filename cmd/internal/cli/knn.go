package cli

import (
	"github.com/spf13/cobra"

	algorithm "github.com/quarry/quarry/algos/knn"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/algos/simhash"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/connect"
	"github.com/quarry/quarry/harness/hbase"
	"github.com/quarry/quarry/harness/jobs/knn"
)

func init() { register(knnCommand) }

func knnCommand(con *console) *cobra.Command {
	var flags shared
	var cfg knn.Config
	var server hbase.Config
	var train, test, label, metric, reading string
	cmd := &cobra.Command{
		Use:   "knn --train FILE [--test FILE]",
		Short: "Classify the rows of a table by their nearest neighbours",
		Long: `Classify the rows of a table by the vote of their nearest training rows.

The label is the last column, unless --label names another. If the test file has
labels, the predictions are scored; if not, they go to standard output. Without
--test, the training file is cross-validated.`,
		Example: `  quarry knn --train flowers.csv --label species
  quarry knn --train known.csv --test new.csv --labels predicted.csv --save known.model`,
		Args: noArguments("name the files with --train and --test"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			given := cmd.Flags().Changed
			switch {
			case train == "" || given("test") && test == "":
				return misuse("name the files with --train and --test, as in: %s", cmd.UseLine())
			case train == "-" && test == "-":
				return misuse("only one of --train and --test can be standard input")
			case given("folds") && (test != "" || cfg.Folds < 2):
				return misuse("--folds takes 2 or more, and is for a run without --test")
			case given("recall") && flags.method != "hash":
				return misuse("--recall is for --method hash")
			case (given("bits") || given("reading")) && flags.method != "paper" || cfg.SimHash.Bits > 64:
				return misuse("--bits, from 1 to 64, and --reading are for --method paper")
			case given("hbase") && (flags.method == "exact" || test == ""):
				return misuse("--hbase is for --method hash or paper, with --test")
			case !given("hbase") && (given("hbase-table") || server.Options != connect.Options{Timeout: connect.DefaultTimeout}):
				return misuse("name the gateway with --hbase")
			}
			if err := flags.check(train, test); err != nil {
				return err
			}
			cfg.Options, cfg.Seed, cfg.Method = flags.options(), flags.seed, algorithm.Method(flags.method)
			cfg.Metric, cfg.SimHash.Reading = algorithm.Metric(metric), simhash.Reading(reading)
			cfg.Table, cfg.Scale = flags.table(), scale.Method(flags.scale)
			cfg.Table.Label = label
			if given("hbase") {
				store, err := hbase.Open(cmd.Context(), server)
				if err != nil {
					return err
				}
				cfg.Store = store
			}
			result, err := knn.Run(cmd.Context(), train, test, cfg)
			if err != nil {
				return err
			}
			con.notes(result.Report.Notes)
			if result.Score == nil && flags.labels == "" && !flags.json && len(flags.printedOutputs()) == 0 {
				flags.labels = output.Stdout
			}
			if err := flags.write(outputs{result.Save, result.Plot, flags.labelsOf(result.Labels)}); err != nil {
				return err
			}
			return flags.print(con, result, result.String)
		},
	}
	cmd.Flags().StringVar(&train, "train", "", "learn from the labelled table in `FILE`")
	cmd.Flags().StringVar(&test, "test", "", "predict the table in `FILE` (default cross-validate)")
	cmd.Flags().StringVar(&label, "label", "", "name or number of the `COLUMN` of classes (default the last)")
	countFlag(cmd, &cfg.K, "k", "let `N` neighbours vote (default 5)")
	countFlag(cmd, &cfg.Folds, "folds", "cross-validate in `N` folds (default 10)")
	choiceFlag(cmd, &metric, "metric", "euclidean", []string{"euclidean", "manhattan", "cosine"}, "the distance")
	shareFlag(cmd, &cfg.TargetRecall, "recall", "for hash: aim to find this `SHARE` of the true neighbours (default 0.95)")
	countFlag(cmd, &cfg.SimHash.Bits, "bits", "for paper: make signatures of `N` bits (default the best on the training rows)")
	choiceFlag(cmd, &reading, "reading", "", []string{"binary", "hashed"}, "for paper: how a value becomes a code")
	cmd.Flags().StringVar(&server.Address, "hbase", "", "for hash and paper: keep the buckets in HBase, through the REST gateway at this `URL`")
	cmd.Flags().StringVar(&server.Table, "hbase-table", hbase.DefaultTable, "the `TABLE`, which is created if it is missing")
	server.AddFlags(cmd.Flags(), hbase.Name)
	flags.addMethod(cmd, "exact", "hash", "paper")
	flags.addScale(cmd, "minmax")
	flags.add(cmd, "columns", "labels", "save", "plot", "json", "seed", "workers", "encoding")
	flags.addFormat(cmd, false)
	return cmd
}
