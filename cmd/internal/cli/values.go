package cli

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quarry/quarry/data/output"
)

// The kinds of flag below check their own values. Each error ends the sentence
// that [explainFlag] starts.

// outputFlag adds a flag that names a file to write, which [shared.check] looks after.
func outputFlag(cmd *cobra.Command, path *string, name, usage string) {
	cmd.Flags().Var((*outputPath)(path), name, usage)
}

type outputPath string

func (p *outputPath) String() string { return string(*p) }
func (p *outputPath) Type() string   { return "FILE" }

func (p *outputPath) Set(text string) error {
	if text == "" || text[0] == '-' && text != output.Stdout { // an unset variable, or the next flag
		return errors.New("it needs the name of a file")
	}
	// Text under such a name would not open, and might replace the workbook that the input came from.
	if ending := strings.ToLower(filepath.Ext(text)); slices.Contains([]string{".xlsx", ".xlsm", ".xls", ".ods", ".parquet"}, ending) {
		return fmt.Errorf("no %s file can be written; tables are written as CSV", ending)
	}
	*p = outputPath(text)
	return nil
}

// countFlag adds a flag that takes a whole number from 1 up. *value keeps its
// content, the default, when the flag is not given.
func countFlag(cmd *cobra.Command, value *int, name, usage string) {
	shorthand := ""
	if len(name) == 1 {
		shorthand = name
	}
	cmd.Flags().VarP((*count)(value), name, shorthand, usage)
}

type count int

func (c *count) String() string { return strconv.Itoa(int(*c)) }
func (c *count) Type() string   { return "N" }

func (c *count) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return errors.New("it must be a whole number, 1 or more")
	}
	*c = count(n)
	return nil
}

// distanceFlag adds a flag that takes a finite number above 0.
func distanceFlag(cmd *cobra.Command, value *float64, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		if *value, err = strconv.ParseFloat(text, 64); err != nil || !(*value > 0) || math.IsInf(*value, 0) {
			return errors.New("it must be a number above 0, such as 0.5")
		}
		return nil
	})
}

// shareFlag adds a flag that takes a share above 0.
func shareFlag(cmd *cobra.Command, value *float64, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		if *value, err = readShare(text); err == nil && *value == 0 {
			return errors.New("it must be above 0")
		}
		return err
	})
}

func readShare(text string) (float64, error) {
	number, percent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		share /= 100
	}
	if err != nil || !(0 <= share && share <= 1) {
		return 0, errors.New("it must be a share up to 1, such as 0.9 or 90%")
	}
	return share, nil
}

// choiceFlag adds a flag that takes one of choices, in any letter case.
func choiceFlag(cmd *cobra.Command, value *string, name, byDefault string, choices []string, usage string) {
	*value = byDefault
	flag := cmd.Flags().VarPF(choice{value, choices}, name, "", usage+": "+strings.Join(choices, ", "))
	if byDefault == "default" {
		flag.DefValue = "" // The help would say "(default default)".
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

type choice struct {
	value   *string
	choices []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return "NAME" }

func (c choice) Set(text string) error {
	if text = strings.ToLower(text); !slices.Contains(c.choices, text) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.choices, ", "))
	}
	*c.value = text
	return nil
}
