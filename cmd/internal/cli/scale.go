package cli

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/jobs/scale"
	"github.com/quarry/quarry/harness/sim"
)

func init() { register(scaleCommand) }

type scaleFlags struct {
	shared
	cluster, nodes, rows, timeline string
	stragglers                     float64
	speculate                      bool
	failures                       []time.Duration
}

func scaleCommand(con *console) *cobra.Command {
	var flags scaleFlags
	cmd := &cobra.Command{
		Use:   "scale [flags] -- JOB ARGS...",
		Short: "Predict a job's time, speedup and efficiency on a cluster",
		Long: `Run a job on this machine and predict its time on a simulated cluster: where more
nodes stop paying, why, and how many it takes to beat this machine.

JOB is one of ` + strings.Join(slices.Sorted(maps.Keys(batchJobs)), ", ") + `, with its usual arguments.
Its answer is not printed, and it writes no files.`,
		ValidArgsFunction: completeJob,
		Example: `  quarry scale -- logs access.log
  quarry scale --rows 1e9 --nodes 1-256 --plot scale.png -- kmeans sample.csv --k 8
  quarry scale --cluster mine.toml --stragglers 5% --fail 30s --timeline tasks.png -- visitors access.log`,
		RunE: func(cmd *cobra.Command, args []string) error {
			job, workers, err := batchJob(con, args, cmd.Flags().Changed("rows"))
			if err != nil {
				return err
			}
			flags.encoding = job.Encoding // to be checked
			cfg, err := flags.config(cmd, job.Inputs)
			if err != nil {
				return err
			}
			if cfg.Workers == 0 {
				cfg.Workers = workers
			}
			result, err := scale.Run(cmd.Context(), job, cfg)
			if err != nil {
				return err
			}
			if err := flags.draw(result); err != nil {
				return err
			}
			return flags.print(con, result, result.String)
		},
	}
	set := cmd.Flags()
	set.SetInterspersed(false) // What follows the job's name is the job's, even with no "--".
	set.StringVar(&flags.cluster, "cluster", "spark", "a cluster `FILE`, or one of "+strings.Join(append(sim.Profiles(), sim.Presets()...), ", "))
	set.StringVar(&flags.nodes, "nodes", "", "numbers of nodes up to 1024, as a `LIST` such as 1-8 or 1,4,16; a long range is taken in steps (default 1-64)")
	set.StringVar(&flags.rows, "rows", "", "predict for `N` rows like the input's, such as 5000000 or 1e9")
	set.Func("stragglers", "have a `SHARE` of the tasks, such as 5%, run slowly", func(text string) (err error) {
		flags.stragglers, err = readShare(text)
		return err
	})
	set.BoolVar(&flags.speculate, "speculate", false, "start a second copy of each late task")
	set.DurationSliceVar(&flags.failures, "fail", nil, "have a node fail at each time in this `LIST`, such as 30s,2m")
	set.Lookup("fail").DefValue = ""
	outputFlag(cmd, &flags.timeline, "timeline", "draw a timeline of the tasks in `FILE` (.png, .svg or .pdf)")
	flags.add(cmd, "json", "plot", "seed", "workers")
	return cmd
}

func (f *scaleFlags) config(cmd *cobra.Command, inputs []string) (cfg scale.Config, err error) {
	given := cmd.Flags().Changed
	if given("nodes") {
		if cfg.Nodes, err = parseNodes(f.nodes); err != nil {
			return cfg, misuse("--nodes: %w", err)
		}
	}
	if given("rows") {
		rows, err := strconv.ParseFloat(strings.ReplaceAll(f.rows, ",", ""), 64)
		if err != nil || rows < 1 || rows > scale.MaxRows || rows != math.Trunc(rows) {
			return cfg, misuse("--rows is %q: it must be a whole number from 1 to %g, such as 5000000 or 1e9", f.rows, scale.MaxRows)
		}
		cfg.Rows = int(rows)
	}
	if _, err := chart.FormatOf(f.timeline); err != nil && f.timeline != "" {
		return cfg, misuseError{err}
	}
	if err := f.check(append(slices.Clip(inputs), f.cluster)...); err != nil {
		return cfg, err
	}

	cfg.Workers = f.workers
	if cfg.Cluster, err = sim.Load(f.cluster); err != nil {
		return cfg, err
	}
	faults := &cfg.Cluster.Faults
	faults.Speculation = faults.Speculation || f.speculate
	if given("stragglers") {
		faults.StragglerShare = f.stragglers
	}
	if given("fail") {
		faults.Failures = f.failures
	}
	if given("seed") {
		faults.Seed = f.seed
	}
	if err := cfg.Cluster.Check(); err != nil {
		return cfg, misuseError{err}
	}
	return cfg, nil
}

// parseNodes reads a list of counts. Of a range with more than 16 it keeps the ends
// and the powers of two.
func parseNodes(list string) ([]int, error) {
	var nodes []int
	for item := range strings.SplitSeq(list, ",") {
		counts, err := experiment.ParseCounts(item)
		if err != nil {
			return nil, err
		}
		if slices.Max(counts) > scale.MaxNodes {
			return nil, fmt.Errorf("%d is more than the limit of %d", slices.Max(counts), scale.MaxNodes)
		}
		for i, n := range counts {
			if len(counts) <= 16 || i == 0 || i == len(counts)-1 || n&(n-1) == 0 {
				nodes = append(nodes, n)
			}
		}
	}
	return nodes, nil
}

func (f *scaleFlags) draw(result *scale.Result) error {
	if err := f.write(outputs{plot: result.Table().Plot}); err != nil || f.timeline == "" {
		return err
	}
	timeline, err := result.Timeline()
	if err != nil {
		return err
	}
	return timeline.Plot(f.timeline)
}
