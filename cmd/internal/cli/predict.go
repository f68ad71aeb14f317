package cli

import (
	"github.com/spf13/cobra"

	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/jobs/predict"
	"github.com/quarry/quarry/harness/model"
)

func init() { register(predictCommand) }

func predictCommand(con *console) *cobra.Command {
	var flags logFlags
	cmd := &cobra.Command{
		Use:   "predict MODEL FILE",
		Short: "Label a new file with a saved model",
		Long: `Label a new file with a model written by --save.

Columns are matched by name, in any order, letter case and spacing, and scaled as
they were for the model. Without --labels or --json, the labels go to standard
output and the summary to standard error.

A log is read as the model's was, unless --format or --forwarded-for is given.`,
		Example: `  quarry kmeans customers.csv --save customers.model
  quarry predict customers.model new.csv --labels new-labels.csv`,
		Args: files(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.labels == "" && !flags.json {
				flags.labels = output.Stdout
			}
			if args[0] == input.Stdin && args[1] == input.Stdin {
				return misuse("only one of MODEL and FILE can be standard input")
			}
			if _, err := flags.config(args); err != nil {
				return err
			}
			request := model.Request{Options: flags.options(), Path: args[1], Encoding: flags.encoding, Format: flags.format, LogFormat: flags.logFormat}
			if cmd.Flags().Changed("forwarded-for") {
				request.ForwardedFor = &flags.forwardedFor
			}
			result, err := predict.Run(cmd.Context(), args[0], request)
			if err != nil {
				return err
			}
			con.notes(result.Report.Notes)
			if err := flags.write(outputs{labels: flags.labelsOf(result.Labels)}); err != nil {
				return err
			}
			return flags.print(con, result, result.String)
		},
	}
	flags.add(cmd, "labels", "json", "workers", "encoding")
	flags.addFormat(cmd, false)
	flags.addLogFormat(cmd)
	return cmd
}
