package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/papers"
	"github.com/quarry/quarry/harness/report"
	"github.com/quarry/quarry/harness/results"
)

func init() { register(figuresCommand) }

func figuresCommand(con *console) *cobra.Command {
	var (
		options      experiment.Options
		names        []string
		workers, out string
		list         bool
	)
	cmd := &cobra.Command{
		Use:     "figures",
		GroupID: "papers",
		Short:   "Replay the papers: tables, figures, verdicts and the report",
		Long: `Replay the papers, and write their tables, figures and verdicts under figures/.

A quick run, or one on stand-in data, goes to figures/local/ and never replaces
real results. A full run with other parameters, workers or cluster goes to
figures/local/custom/. Running one paper keeps the others' results.`,
		Example: `  quarry figures --quick
  quarry figures --paper weblog --list
  quarry figures --paper weblog --workers 1,2,4,8,16 --cluster mine.toml --out mine`,
		Args: noArguments("name a paper with --paper"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			chosen, err := papers.Named(names...)
			if err != nil {
				return misuse("--paper: %w", err)
			}
			if cmd.Flags().Changed("workers") {
				if options.Workers, err = experiment.ParseCounts(workers); err != nil {
					return misuse("--workers: %w", err)
				}
			}
			plans, err := experiment.Prepare(chosen, options)
			if err != nil {
				return misuse("%w", err)
			}
			if !list {
				return replay(cmd.Context(), con, plans, out)
			}
			for _, plan := range plans {
				con.printf("%s\n", plan)
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&names, "paper", nil, "replay only the paper of this `NAME`")
	flags.StringSliceVar(&options.Only, "experiment", nil, "run only the experiment of this `NAME`")
	flags.BoolVar(&options.Quick, "quick", false, "run at reduced sizes")
	flags.StringVar(&options.Cluster, "cluster", "", "simulate the cluster in this `FILE` or preset, not the paper's")
	flags.StringVar(&workers, "workers", "", "numbers of workers, as a `LIST` such as 1-8 or 1,2,4")
	flags.StringVar(&options.ParametersFile, "params", "", "take parameters from this TOML `FILE`")
	flags.StringArrayVar(&options.Set, "set", nil, "change one parameter, as `KEY=VALUE`; may be repeated")
	flags.BoolVar(&list, "list", false, "print the experiments and parameters, as a file for --params, and run nothing")
	flags.StringVar(&out, "out", "", "write to this `DIR` (default figures, or a folder in it)")
	return cmd
}

// replay prints each paper's verdicts as they come, and then where the report is.
func replay(ctx context.Context, con *console, plans []*experiment.Plan, out string) error {
	if err := output.CheckFolder(cmp.Or(out, report.Dir)); err != nil {
		return err
	}
	if len(plans) > 1 { // Replay checks its own plan.
		if err := report.Check(ctx, plans, out, papers.All()); err != nil {
			return err
		}
	}
	var dirs []string
	standIn := false
	for _, plan := range plans {
		outcome, err := report.Replay(ctx, plan, out, papers.All())
		if err != nil {
			return err
		}
		if warning := outcome.Tables.Warning(); warning != "" {
			con.notef("%s: %s", plan.Paper.Name, warning)
		}
		con.printf("%s\n", outcome)
		if err := con.Flush(); err != nil {
			return err
		}
		dirs = append(dirs, outcome.Dir)
		standIn = standIn || slices.ContainsFunc(outcome.Tables, func(t *results.Table) bool { return len(t.Provenance.From(results.StandIn)) > 0 })
	}
	if standIn {
		con.notef("Claims about a real data set cannot be checked on its stand-in. Get the sets with quarry data fetch, or name their folder in QUARRY_DATA.")
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(dirs))) {
		printReport(con, dir)
	}
	return nil
}
