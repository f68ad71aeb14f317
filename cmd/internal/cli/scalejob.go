package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/jobs/scale"
)

// batchJobs lists the commands that quarry scale runs, and how they take their input.
var batchJobs = map[string]struct {
	table, repeatable bool     // see scale.Job
	inputFlags        []string // name files, as the arguments do
	// toGrow is a flag that --rows needs: the job's own choice of it takes
	// different work at different sizes.
	toGrow string
}{
	"logs":     {},
	"visitors": {},
	"dedup":    {},
	"kmeans":   {table: true, repeatable: true},
	"dbscan":   {table: true, toGrow: "eps"},
	"knn":      {table: true, inputFlags: []string{"train", "test"}},
}

// batchJob returns the command line args as a job that prints and writes nothing,
// and its --workers. Growing says that it is to be extrapolated.
func batchJob(con *console, args []string, growing bool) (job scale.Job, workers int, err error) {
	names := strings.Join(slices.Sorted(maps.Keys(batchJobs)), ", ")
	if len(args) == 0 {
		return job, 0, misuse("name a job after --, as in: quarry scale -- kmeans FILE. The jobs are %s", names)
	}
	kind, ok := batchJobs[args[0]]
	if !ok {
		return job, 0, misuse("%q is not a batch job; those are %s", args[0], names)
	}
	cmd, err := parseCommand(con, args)
	if errors.Is(err, pflag.ErrHelp) {
		return job, 0, misuse("for the job's own flags, run: quarry %s --help", args[0])
	} else if err != nil {
		return job, 0, misuse("%s: %w", args[0], err)
	}
	if growing && kind.toGrow != "" && !cmd.Flags().Changed(kind.toGrow) {
		return job, 0, misuse("with --rows, %[1]s needs --%[2]s, as its own choice depends on the rows. Run quarry %[1]s on the input to see one", args[0], kind.toGrow)
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		value, _ := pflag.UnquoteUsage(flag)
		if flag.Name == "json" || slices.Contains([]string{"FILE", "MODEL", "DIR"}, value) && !slices.Contains(kind.inputFlags, flag.Name) {
			err = cmp.Or(err, misuse("%s prints and writes nothing under quarry scale, so it takes no --%s. Flags of scale itself go before the job", args[0], flag.Name))
		}
	})
	value := func(name string) string {
		if flag := cmd.Flags().Lookup(name); flag != nil {
			return flag.Value.String()
		}
		return ""
	}
	job = scale.Job{
		Name: args[0], Table: kind.table, Repeatable: kind.repeatable, Encoding: value("encoding"),
		Format: table.Format{Separator: value("separator"), Decimal: value("decimal"), Header: value("header")},
	}
	inputFlags := slices.DeleteFunc(slices.Clone(kind.inputFlags), func(name string) bool { return value(name) == "" })
	for _, name := range inputFlags {
		job.Inputs = append(job.Inputs, value(name))
	}
	job.Inputs = append(job.Inputs, cmd.Flags().Args()...)
	job.Run = func(ctx context.Context, inputs []string, on engine.Options) error {
		// Notes on a copy of the input would name the wrong file and lines.
		silent := &console{out: bufio.NewWriter(io.Discard), messages: con.messages}
		if !slices.Equal(inputs, job.Inputs) {
			null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
			if err != nil {
				return err
			}
			defer null.Close()
			silent.messages = null
		}
		cmd, err := parseCommand(silent, args) // afresh, as a command may keep state in its flags
		if err != nil {
			return err
		}
		// With --json, no job prints a summary among its notes.
		err = errors.Join(cmd.Flags().Set("json", "true"), cmd.Flags().Set("workers", strconv.Itoa(on.Workers)))
		for i, name := range inputFlags {
			err = errors.Join(err, cmd.Flags().Set(name, inputs[i]))
		}
		if err != nil {
			return err
		}
		cmd.SetContext(context.WithValue(ctx, engineKey{}, on.Engine))
		return cmd.RunE(cmd, inputs[len(inputFlags):])
	}
	workers, _ = strconv.Atoi(value("workers"))
	return job, workers, err
}

// parseCommand returns the command that args name, with its flags and arguments accepted.
func parseCommand(con *console, args []string) (*cobra.Command, error) {
	cmd, rest, err := newRoot(con).Find(args)
	if err == nil {
		err = explainFlag(cmd, cmd.ParseFlags(rest))
	}
	if err != nil {
		return nil, err
	}
	return cmd, cmp.Or(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}
