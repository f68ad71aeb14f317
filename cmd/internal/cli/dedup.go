package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/data/output"
	job "github.com/quarry/quarry/harness/jobs/dedup"
)

func init() { register(dedupCommand) }

func dedupCommand(con *console) *cobra.Command {
	var (
		flags      shared
		mode, kept string
		cfg        = job.Config{Top: 10}
	)
	cmd := &cobra.Command{
		Use:   "dedup FILE...",
		Short: "Print the lines of logs or tables without their near duplicates",
		Long: `Print the input without its duplicates, byte for byte and in order. A summary goes
to standard error, and the input is never changed.

As logs, lines of one event are duplicates whatever their times, ids, addresses,
paths, user names and measurements, but a line is kept for each severity and
outcome, and a stack trace is kept or dropped whole. As records, typos,
abbreviations and reordered words match, and numbers count. A table with a header is
records, and a file is logs only if its content shows that. In other data only
identical records match. Several files are one input; - is standard input.`,
		Example: `  quarry dedup app.log > events.log
  quarry dedup customers.csv --columns name,address --labels audit.csv > clean.csv
  quarry dedup run-*.log --encoding gbk --json`,
		Args: files(1, 0),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := flags.check(paths...); err != nil {
				return err
			}
			if output.IsStdout(kept) {
				kept = ""
			}
			cfg.Options, cfg.Method, cfg.Mode, cfg.Table = flags.options(), dedup.Method(flags.method), dedup.Mode(mode), flags.table()
			con.progress("looking for duplicates")
			result, err := job.Run(cmd.Context(), paths, cfg)
			if err == nil && flags.labels != "" {
				err = result.SaveLabels(cmd.Context(), flags.labels)
			}
			if err == nil && kept != "" {
				err = result.SaveKept(cmd.Context(), kept)
			}
			if err != nil {
				return err
			}
			con.notes(result.Notes)
			if flags.json {
				return con.json(result)
			}
			if kept == "" && !output.IsStdout(flags.labels) {
				err = result.WriteKept(cmd.Context(), con)
			}
			if err = cmp.Or(err, con.Flush()); err == nil {
				fmt.Fprint(con.messages, result)
			}
			return err
		},
	}
	flags.add(cmd, "workers", "encoding", "columns", "json", "labels")
	flags.addFormat(cmd, false)
	flags.addMethod(cmd, "default", "paper", "snm", "mpn")
	choiceFlag(cmd, &mode, "mode", "", []string{string(dedup.Logs), string(dedup.Records)}, "what makes lines duplicates (default by the kind of file)")
	shareFlag(cmd, &cfg.Threshold, "threshold", "drop a line whose score against a kept one is at least `T` (default 1 for logs, 0.5 for records)")
	outputFlag(cmd, &kept, "output", "write the kept lines to `FILE` in place of standard output")
	countFlag(cmd, &cfg.Top, "top", "describe the `N` largest groups, and as many severe or rare outcomes")
	return cmd
}
