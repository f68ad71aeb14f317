package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/quarry/quarry/algos/dbscan"
	"github.com/quarry/quarry/algos/scale"
	algorithm "github.com/quarry/quarry/algos/stream"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/jobs/stream"
)

func init() { register(streamCommand) }

func streamCommand(con *console) *cobra.Command {
	var flags shared
	var cfg stream.Config
	var timeColumn, replayed string
	var topic topicFlags
	cmd := &cobra.Command{
		Use:   "stream FILE|kafka://BROKER/TOPIC",
		Short: "Cluster a file, an endless pipe or a Kafka topic as a stream",
		Long: `Cluster a file, an endless pipe or a Kafka topic as a stream, in bounded memory.

When a window closes, its rows are labelled by DBSCAN over the horizon, and each
birth, split, merge and death of a cluster is printed. A late row counts as part of
the open window. A bad row is counted and labelled NA. Ctrl-C closes the open window.

With --checkpoint, the same command resumes after any kind of stop: a file or a topic
from where it was, a pipe after any first rows that repeat counted ones. The checkpoint
holds rows of the input, and only you can read it. Without FILE it reports on the checkpoint.

With --follow it keeps reading FILE as it grows and is rotated, until Ctrl-C or SIGTERM.

A topic has one row in each message, as JSON or as a line of a table. With --redis,
any number of processes with --stage local read it for this one, the global stage.`,
		Example: `  quarry stream points.csv --labels labels.csv
  quarry stream sensors.csv --follow --time when --window 1m --horizon 10m --checkpoint state
  quarry stream --checkpoint state --query 1h --query 7d
  quarry stream kafka://broker:9092/points --checkpoint state
  quarry stream kafka://broker:9092/points --redis cache:6379 --query-topic asks --answer-topic answers
  quarry stream kafka://broker:9092/points --redis cache:6379 --stage local`,
		Args: files(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg.Options, cfg.Table, cfg.Labels = flags.options(), flags.table(), flags.labels
			cfg.CountReplayed = replayed == "count"
			if cfg.Table.Time = timeColumn; cmd.Flags().Changed("scale") {
				cfg.Scale = scale.Method(flags.scale)
			}
			if cmd.Flags().Changed("method") {
				cfg.Method = flags.method
			}
			if err := topic.check(cmd, &cfg.Topic, args); err != nil {
				return err
			}
			if err := checkStream(&flags, cfg, args); err != nil {
				return err
			}
			cfg.OnNote = func(note string) { con.notef("%s", note) }
			if topic.stage == "local" {
				result, err := stream.RunLocal(cmd.Context(), args[0], cfg)
				if err != nil {
					return err
				}
				return flags.print(con, result, result.String)
			}
			tell := func(news string) {
				if flags.json || len(flags.printedOutputs()) > 0 {
					con.notes(strings.Split(strings.TrimSuffix(news, "\n"), "\n"))
					return
				}
				con.printf("%s", news)
				_ = con.Flush() // Main reports the error
			}
			cfg.OnEvent = func(event stream.Event) { tell(event.String() + "\n") }
			cfg.Topic.OnAnswer = func(reply stream.Reply) { tell(reply.String()) }
			result, err := stream.Run(cmd.Context(), strings.Join(args, ""), cfg)
			if err != nil {
				return err
			}
			con.notes(result.Report.Notes)
			if err := flags.write(outputs{save: result.Save, plot: result.Plot}); err != nil {
				return err
			}
			if err := flags.print(con, result, result.String); err != nil || !result.Unfinished {
				return err
			}
			return cmd.Context().Err()
		},
	}
	addDensity(cmd, &flags, &cfg.Eps, &cfg.MinPoints)
	set := cmd.Flags()
	set.Func("window", "label the rows every `SPAN`: a number of rows, or with --time a duration such as 30s (default 1000)", spanFlag(func(s algorithm.Span) { cfg.Window = s }))
	set.Func("horizon", "a row counts for this `SPAN` (default two windows)", spanFlag(func(s algorithm.Span) { cfg.Horizon = s }))
	set.Func("query", "at the end, list the clusters of the last `SPAN`, however long; may be repeated", spanFlag(func(s algorithm.Span) { cfg.Queries = append(cfg.Queries, s) }))
	set.StringVar(&timeColumn, "time", "", "the `COLUMN` of the rows' times")
	outputFlag(cmd, &cfg.Checkpoint, "checkpoint", "keep the state in `FILE`, and resume from it if it exists")
	set.BoolVar(&cfg.Follow, "follow", false, "keep reading FILE as it grows and is rotated")
	choiceFlag(cmd, &replayed, "replayed", "skip", []string{"skip", "count"}, "what to do when a pipe starts with rows that the checkpoint has counted")
	flags.addMethod(cmd, stream.MethodDefault, stream.MethodPaper)
	countFlag(cmd, &cfg.Nodes, "nodes", "with --method paper, deal each window to `N` local stages (default 3)")
	flags.addFormat(cmd, true)
	topic.add(cmd, &cfg.Topic)
	return cmd
}

func checkStream(flags *shared, cfg stream.Config, inputs []string) error {
	if err := (dbscan.Config{Eps: cfg.Eps}).Check(); err != nil {
		return misuseError{err}
	}
	switch _, err := cfg.Resolved(); {
	case err != nil:
		return misuseError{err}
	case len(inputs) == 0 && (cfg.Checkpoint == "" || cfg.Labels != ""):
		return misuse("name a FILE, or - for standard input")
	case cfg.Follow && (len(inputs) == 0 || inputs[0] == input.Stdin || strings.Contains(inputs[0], "://")):
		return misuse("--follow needs the name of a local FILE")
	case cfg.CountReplayed && (cfg.Checkpoint == "" || cfg.Follow):
		return misuse("--replayed count is for a pipe with --checkpoint")
	case cfg.Timed() && cfg.Table.Time == "" && cfg.Checkpoint == "" && cfg.Topic.RedisAddress == "":
		return misuse("a window or horizon that is a duration needs --time COLUMN")
	case cfg.Nodes > 0 && cfg.Method != stream.MethodPaper:
		return misuse("--nodes needs --method paper")
	case output.IsStdout(cfg.Checkpoint):
		return misuse("the checkpoint must be a file")
	}
	return flags.check(inputs...)
}

func spanFlag(set func(algorithm.Span)) func(string) error {
	return func(text string) error {
		span, err := algorithm.ParseSpan(text)
		if err == nil {
			set(span)
		}
		return err
	}
}
