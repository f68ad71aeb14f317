package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/cmd/internal/overwrite"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/objects"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/connect"
)

// shared holds the flags that mean the same in every job.
type shared struct {
	method   string
	workers  int
	seed     uint64
	encoding string
	columns  []string
	format   table.Format
	scale    string
	json     bool
	plot     string
	save     string
	labels   string

	// modelRows says which rows of the input the model holds, if the command alone does not.
	modelRows string

	cmd *cobra.Command
}

// add gives cmd the named flags: any of workers, seed, encoding, columns, json,
// plot, save and labels.
func (s *shared) add(cmd *cobra.Command, names ...string) {
	s.cmd = cmd
	flags := cmd.Flags()
	for _, name := range names {
		switch name {
		case "workers":
			countFlag(cmd, &s.workers, name, "use `N` cores (default all); the result is the same")
		case "seed":
			flags.Uint64Var(&s.seed, name, 0, "seed `N` of the random choices")
		case "encoding":
			flags.StringVar(&s.encoding, name, "", "`NAME` of the input's encoding, such as gbk or windows-1252 (default utf-8)")
		case "columns":
			flags.StringSliceVar(&s.columns, name, nil, "use this `LIST` of columns: names, numbers from 1, or ranges such as 2-5")
		case "json":
			flags.BoolVar(&s.json, name, false, "print one JSON object in place of the text")
		case "plot":
			outputFlag(cmd, &s.plot, name, "draw the result in `FILE` (.png, .svg or .pdf)")
		case "save":
			outputFlag(cmd, &s.save, name, "write a `MODEL` file for quarry predict; one that holds input rows is private")
		case "labels":
			outputFlag(cmd, &s.labels, name, "write each input row's label to a CSV `FILE`")
		default:
			panic("cli: no shared flag " + name)
		}
	}
}

// addMethod gives cmd the flag --method, whose default is the first of methods.
func (s *shared) addMethod(cmd *cobra.Command, methods ...string) {
	choiceFlag(cmd, &s.method, "method", methods[0], methods, "the algorithm")
}

// addScale gives cmd the flag --scale.
func (s *shared) addScale(cmd *cobra.Command, byDefault string) {
	choiceFlag(cmd, &s.scale, "scale", byDefault, []string{"none", "minmax", "zscore"}, "how to put the columns on one scale")
}

// addFormat gives a command that reads tables the flags that settle an ambiguous
// file. Those with a time column pass dates.
func (s *shared) addFormat(cmd *cobra.Command, dates bool) {
	cmd.Flags().StringVar(&s.format.Separator, "separator", "", "`CHAR` between fields, or tab, space or none (default from the file)")
	choiceFlag(cmd, &s.format.Decimal, "decimal", "", []string{"point", "comma"}, "the decimal mark, if the file leaves it open")
	choiceFlag(cmd, &s.format.Header, "header", "", []string{"yes", "no"}, "whether there is a header, if the file leaves it open")
	if dates {
		choiceFlag(cmd, &s.format.Dates, "dates", "", []string{"day-first", "month-first", "unix", "excel"}, "how to read a time such as 01/02/2024 or 45678")
	}
}

// table says how to read a table.
func (s *shared) table() table.Options {
	return table.Options{Encoding: s.encoding, Columns: s.columns, Workers: s.workers, Format: s.format}
}

// engineKey is the context key of an engine that a command must run on.
type engineKey struct{}

// options says where the job runs.
func (s *shared) options() engine.Options {
	on, _ := s.cmd.Context().Value(engineKey{}).(engine.Engine)
	return engine.Options{Workers: s.workers, Engine: on}
}

// check refuses, before the work starts, what would fail or do harm at its end.
func (s *shared) check(inputs ...string) error {
	if err := input.CheckEncoding(s.encoding); err != nil {
		return misuseError{err}
	}
	if _, err := chart.FormatOf(s.plot); err != nil && s.plot != "" {
		return misuseError{err}
	}
	printed := s.printedOutputs()
	if s.json {
		printed = append([]string{"--json"}, printed...)
	}
	if len(printed) > 1 {
		return misuse("only one of %s can go to standard output", strings.Join(printed, " and "))
	}
	var paths []string
	s.eachOutput(func(_, path string) { paths = append(paths, path) })
	err := output.Check(inputs, append(paths, output.Stdout)...)
	if errors.Is(err, output.ErrClash) {
		return misuseError{err}
	} else if err != nil {
		return err
	}
	return s.checkOverwrites(inputs)
}

// checkOverwrites refuses an output flag whose value is evidently an input.
func (s *shared) checkOverwrites(inputs []string) (err error) {
	command := overwrite.Command{Args: os.Args, Inputs: inputs, Encoding: s.encoding}
	s.eachOutput(func(flag, path string) {
		// A checkpoint is read first, and any other file is refused then.
		if err != nil || flag == "--checkpoint" || output.IsStdout(path) {
			return
		}
		filtered := flag == "--output"
		err = command.Check(s.cmd.Context(), overwrite.Output{Flag: flag, Path: path, Filtered: filtered})
		if filtered {
			s.cmd.PostRun = func(*cobra.Command, []string) { overwrite.Mark(path) }
		}
	})
	if err != nil {
		return misuseError{err}
	}
	return nil
}

// eachOutput calls do for each flag that names a file to write.
func (s *shared) eachOutput(do func(flag, path string)) {
	s.cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if path, ok := flag.Value.(*outputPath); ok && *path != "" {
			do("--"+flag.Name, path.String())
		}
	})
}

// printedOutputs returns the flags whose file is standard output.
func (s *shared) printedOutputs() (flags []string) {
	s.eachOutput(func(flag, path string) {
		if output.IsStdout(path) {
			flags = append(flags, flag)
		}
	})
	return flags
}

// outputs holds a result's ways to write its files. One that is nil is not for this command.
type outputs struct {
	save, plot, labels func(path string) error
}

// write writes those of --save, --plot and --labels that were asked for.
func (s *shared) write(o outputs) error {
	for _, file := range []struct {
		path  string
		write func(string) error
	}{{s.save, o.save}, {s.plot, o.plot}, {s.labels, o.labels}} {
		if file.path != "" && file.write != nil {
			if err := file.write(file.path); err != nil {
				return err
			}
		}
	}
	if o.save != nil && s.save != "" && s.describeModelRows() != "" {
		s.noteModelRows()
	}
	return nil
}

// describeModelRows says which rows of the input the command's model holds, or returns "".
func (s *shared) describeModelRows() string {
	switch s.cmd.Name() {
	case "knn":
		return "every training row and its label"
	case "dbscan", "stream":
		return "the core points, which are rows of the input"
	}
	return s.modelRows
}

// noteModelRows says what the saved model holds, and who can read it.
func (s *shared) noteModelRows() {
	name, access := s.save, ", so only you can read it (mode 0600)"
	if objects.At(s.save) != nil {
		access = ": anyone who can read the bucket can read them"
	} else if info, err := os.Stat(s.save); err != nil || !info.Mode().IsRegular() || info.Mode().Perm() != 0o600 {
		name, access = "the model", ""
	}
	connect.Note(s.cmd.Context(), name+" holds "+s.describeModelRows()+access)
}

// labelsOf returns the way to write labels where the job ran.
func (s *shared) labelsOf(labels output.Labels) func(path string) error {
	return func(path string) error { return labels.Save(s.cmd.Context(), s.options(), path) }
}

// print prints a job's result: as JSON under --json, and otherwise its text. The
// text goes to standard error if an output file has taken standard output.
func (s *shared) print(con *console, result any, text func() string) error {
	switch {
	case s.json:
		return con.json(result)
	case len(s.printedOutputs()) > 0:
		con.clearProgress()
		fmt.Fprint(con.messages, text())
	default:
		con.printf("%s", text())
	}
	return nil
}
