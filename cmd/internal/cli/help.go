package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addHelp gives root the command help, lists commands and flags by topic, and
// explains mistakes in flags.
func addHelp(root *cobra.Command) {
	root.AddGroup(&cobra.Group{ID: "files", Title: "Your own files:"}, &cobra.Group{ID: "papers", Title: "The papers:"})
	for _, cmd := range root.Commands() {
		if cmd.GroupID == "" {
			cmd.GroupID = "files"
		}
	}
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Example = "  quarry help kmeans"
	help.Args = func(_ *cobra.Command, topic []string) error {
		_, _, err := root.Find(topic)
		return err
	}
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), ".LocalFlags.FlagUsages", "flagsByTopic .LocalFlags", 1))
	root.SetFlagErrorFunc(explainFlag)
}

func init() { cobra.AddTemplateFunc("flagsByTopic", flagsByTopic) }

// flagTopics follow a command's own flags in its help. A name also stands for the
// flags that start with it and a dash.
var flagTopics = []struct{ title, names string }{
	{"Input", "columns dates decimal encoding format forwarded-for header separator"},
	{"Output", "json labels output plot rejects save timeline"},
	{"Kafka", "answer-topic drain kafka query-topic start"},
	{"Redis", "group redis stage"},
	{"HBase", "hbase"},
	{"Beam", "beam"},
}

func flagsByTopic(flags *pflag.FlagSet) string {
	var own pflag.FlagSet
	topics := make([]pflag.FlagSet, len(flagTopics))
	flags.VisitAll(func(flag *pflag.Flag) {
		set := &own
		for i, topic := range flagTopics {
			if slices.ContainsFunc(strings.Fields(topic.names), func(name string) bool { return strings.HasPrefix(flag.Name+"-", name+"-") }) {
				set = &topics[i]
			}
		}
		set.AddFlag(flag)
	})
	var text strings.Builder
	text.WriteString(own.FlagUsages())
	for i, topic := range flagTopics {
		if topics[i].HasFlags() {
			fmt.Fprintf(&text, "\n%s:\n%s", topic.title, topics[i].FlagUsages())
		}
	}
	return text.String()
}

// elsewhere holds the names that other tools give to our flags.
var elsewhere = map[string][]string{
	"k":          {"clusters", "n-clusters", "neighbors", "neighbours", "n-neighbors"},
	"min-points": {"min-samples", "min-pts", "minpts"},
	"columns":    {"cols", "features", "fields"},
	"label":      {"class", "target"},
	"labels":     {"o", "out", "output"},
	"output":     {"o"},
	"out":        {"o", "output"},
	"save":       {"model"},
	"seed":       {"random-state"},
	"separator":  {"d", "delimiter"},
	"scale":      {"normalize", "standardize"},
	"workers":    {"j", "jobs", "n-jobs", "threads"},
}

// explainFlag rewords an error in cmd's flags.
func explainFlag(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		why := invalid.Unwrap()
		switch invalid.GetFlag().Value.Type() { // pflag's own kinds, whose errors are Go's
		case "bool":
			why = errors.New("it takes no value")
		case "uint64":
			why = errors.New("it must be a whole number, 0 or more")
		case "duration", "durationSlice":
			why = errors.New("it must be a time with its unit, such as 30s or 2m")
		}
		return fmt.Errorf("--%s is %q: %w", invalid.GetFlag().Name, invalid.GetValue(), why)
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	typed, dashes := unknown.GetSpecifiedName(), "--"
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		typed, _, _ = strings.Cut(letters, "=")
		dashes = "-"
	}
	err = fmt.Errorf("there is no flag %s%s", dashes, typed)
	if near := nearFlags(cmd, strings.ReplaceAll(typed, "_", "-")); len(near) > 0 {
		return fmt.Errorf("%w; did you mean --%s?", err, strings.Join(near, " or --"))
	}
	return err
}

// nearFlags returns the flags that typed may stand for, by the rules with which cobra
// suggests commands.
func nearFlags(cmd *cobra.Command, typed string) []string {
	names := cobra.Command{SuggestionsMinimumDistance: min(2, len(typed)/3)}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		names.AddCommand(&cobra.Command{Use: flag.Name, SuggestFor: elsewhere[flag.Name], Run: func(*cobra.Command, []string) {}})
	})
	near := slices.Compact(names.SuggestionsFor(typed))
	return near[:min(len(near), 3)]
}
