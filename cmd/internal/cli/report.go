package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/papers"
	"github.com/quarry/quarry/harness/report"
)

func init() { register(reportCommand) }

func reportCommand(con *console) *cobra.Command {
	var (
		options report.Options
		out     string
	)
	cmd := &cobra.Command{
		Use:     "report",
		GroupID: "papers",
		Short:   "Redraw the figures, verdicts and report from the stored tables",
		Example: "  quarry report\n  quarry report --out figures/local --latex",
		Args:    noArguments("name the folder with --out"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := report.Write(cmd.Context(), out, papers.All(), options); err != nil {
				return err
			}
			printReport(con, out)
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", report.Dir, "the `DIR` that quarry figures wrote to")
	cmd.Flags().BoolVar(&options.LaTeX, "latex", false, "also write LaTeX tables and PDF figures")
	return cmd
}

func printReport(con *console, dir string) {
	con.printf("Report: %s\n", output.Printable(filepath.Join(dir, report.Page)))
}
