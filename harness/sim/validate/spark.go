package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strings"

	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
	"github.com/quarry/quarry/harness/sim"
)

// localSpark is Spark's local mode: one process, whose files stay in the page cache.
const localSpark = `profile = "spark"
nodes = 1
latency = "0s"
bandwidth = "1000000GB/s"
disk = "1000000GB/s"`

const sparkRounds = 5

type size struct{ rows, partitions int }

// code is a twin of a Spark job. A plain one is priced with the profile's plain factor.
type code struct {
	name string
	twin func(size) twin
}

const plain, library = "plain", "library"

// sparkJob is a job of ../spark/Jobs.java, and the sizes at which it is held out.
// Once their times have informed a change to the model, they need replacing.
type sparkJob struct {
	name  string
	twins []code
	sizes []size
}

// sparkSuites holds the jobs of each table.
var sparkSuites = map[string][]sparkJob{
	"kmeans": {
		{"kmeans", []code{{plain, plainKMeans}, {library, libraryKMeans}}, []size{{60_000, 3}, {110_000, 24}, {180_000, 40}, {240_000, 5}, {320_000, 12}, {500_000, 2}}},
	},
	"shuffle": {
		{"hosts", []code{{plain, plainHosts}}, []size{{150_000, 4}, {400_000, 20}, {750_000, 2}, {1_000_000, 40}, {2_000_000, 10}, {2_500_000, 5}}},
		{"reduceByKey", []code{{library, libraryHosts}}, []size{{150_000, 4}, {400_000, 20}, {1_200_000, 7}}},
	},
}

// sparkTimer runs a job once on Spark.
type sparkTimer func(job string, at size, cores int) (seconds, answer float64, err error)

// checkSpark times a suite with a command line that runs ../spark/heldout.py.
func checkSpark(ctx context.Context, suite string, command []string) (*results.Table, error) {
	script := exec.CommandContext(ctx, command[0], command[1:]...)
	script.Stderr = os.Stderr
	requests, errIn := script.StdinPipe()
	out, errOut := script.StdoutPipe()
	if err := cmp.Or(errIn, errOut, script.Start()); err != nil {
		return nil, err
	}
	replies := bufio.NewReader(out)
	t, err := compare(ctx, suite, sparkSuites[suite], func(job string, at size, cores int) (seconds, answer float64, err error) {
		if _, err = fmt.Fprintln(requests, cores, job, at.rows, at.partitions); err == nil {
			_, err = fmt.Fscanln(replies, &seconds, &answer)
		}
		return seconds, answer, err
	})
	return t, cmp.Or(err, requests.Close(), script.Wait())
}

func compare(ctx context.Context, suite string, jobs []sparkJob, onSpark sparkTimer) (*results.Table, error) {
	cluster, err := sim.Parse("local Spark", []byte(localSpark))
	if err != nil {
		return nil, err
	}
	t := results.New("spark-"+suite, "Spark in local mode, "+suite+": predicted against measured",
		results.Text("job"), results.Text("traced"), results.Int("rows", ""), results.Int("partitions", ""), results.Int("cores", ""),
		results.Float("measured", "s"), results.Float("spread", "%"),
		results.Float("simulator", "s"), results.Float("simulator_error", "%"), results.Float("naive", "s"), results.Float("naive_error", "%"))
	for cluster.Cores = 1; cluster.Cores <= 2; cluster.Cores++ {
		for _, job := range jobs {
			runs, err := job.takeTurns(ctx, onSpark, cluster.Cores)
			if err != nil {
				return nil, err
			}
			for _, traced := range job.twins {
				for i, at := range job.sizes {
					simulated, naive, err := traced.predict(medianTrace(runs[i].traces[traced.name]), cluster)
					if err != nil {
						return nil, err
					}
					seconds := experiment.Summarize(runs[i].seconds).Median
					t.Add(job.name, traced.name, at.rows, at.partitions, cluster.Cores, seconds, spread(runs[i].seconds),
						simulated, percentError(simulated, seconds), naive, percentError(naive, seconds))
				}
			}
		}
	}

	var means []string
	for _, job := range jobs {
		for _, traced := range job.twins {
			rows := t.Where("job", job.name).Where("traced", traced.name)
			means = append(means, fmt.Sprintf("%s from the %s code, %.1f%% (naive %.1f%%)",
				job.name, traced.name, meanError(rows, "simulator_error"), meanError(rows, "naive_error")))
		}
	}
	t.Provenance.Data = []results.Source{{Name: "uniform points or skewed hosts", Origin: results.Generated}}
	t.Note = fmt.Sprintf("Mean error: %s. Times are medians of %d, and the spread is their range over their median.", strings.Join(means, "; "), sparkRounds)
	return t.Draw(chart.Panel{
		Kind: chart.Scatter, Facet: "traced", Columns: []string{"simulator", "naive"}, Guides: []chart.Guide{{Label: "exact", Slope: 1}},
		X: chart.Axis{Column: "measured", Log: true}, Y: chart.Axis{Label: "predicted", Unit: "s", Log: true},
	}), nil
}

// rounds holds Spark's times at one size, and each twin's traces.
type rounds struct {
	seconds []float64
	traces  map[string][]*sim.Trace
}

// takeTurns runs the job and its twins at each size. They alternate, so a machine
// whose speed drifts favours no size and neither side.
func (job sparkJob) takeTurns(ctx context.Context, onSpark sparkTimer, cores int) ([]rounds, error) {
	runs := make([]rounds, len(job.sizes))
	for i := range runs {
		runs[i].traces = map[string][]*sim.Trace{}
	}
	for range sparkRounds {
		for i, at := range job.sizes {
			seconds, want, err := onSpark(job.name, at, cores)
			if err != nil {
				return nil, fmt.Errorf("timing Spark: %w", err)
			}
			runs[i].seconds = append(runs[i].seconds, seconds)
			for _, traced := range job.twins {
				trace, answer, err := traced.twin(at).record(ctx, 1)
				if err != nil {
					return nil, err
				}
				if math.Abs(answer/want-1) > 1e-9 {
					return nil, fmt.Errorf("%s on %d rows: Spark's answer is %v, and the %s code's %v", job.name, at.rows, want, traced.name, answer)
				}
				runs[i].traces[traced.name] = append(runs[i].traces[traced.name], trace)
			}
		}
	}
	return runs, nil
}

// predict returns the seconds by the simulator, and by constant + work / cores with
// the same compute factor and an empty job for each stage as the constant.
func (traced code) predict(trace *sim.Trace, c sim.Cluster) (simulated, naive float64, err error) {
	if traced.name == plain {
		c = c.ForPlainCode()
	}
	p := c.Profile
	naive = float64(len(trace.Stages))*(p.Stage+p.Dispatch+p.Task).Seconds() + p.ComputeFactor*trace.CPU().Seconds()/float64(c.Cores)
	result, err := sim.Price(trace, c)
	return result.Running().Seconds(), naive, err
}
