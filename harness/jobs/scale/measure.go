package scale

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/progress"
	"github.com/quarry/quarry/harness/sim"
)

// leastRows is the smallest input that is extrapolated from. Below it a job's
// fixed costs hide how it grows.
const leastRows = 1000

// repeatedRows is the size to which a Repeatable job's table is filled up. A
// quarter of it is more than any sample that the algorithms draw.
const repeatedRows = 100_000

// run is one recorded run of a job.
type run struct {
	rows    int
	trace   *sim.Trace
	seconds float64 // by the wall clock
	// Of its files:
	stored     float64
	splittable bool
}

// recorder is [sim.Record] or [sim.RecordResubmitted].
type recorder func(workers int, job func(engine.Options) error) (*sim.Trace, error)

func (record recorder) run(ctx context.Context, rows, workers int, job func(engine.Options) error) (run, error) {
	progress.Report(ctx, "running the job on %s", output.Plural(rows, "row"))
	debug.FreeOSMemory() // so that each run pays for its own memory, as a new process would
	start := time.Now()
	trace, err := record(workers, job)
	return run{rows: rows, trace: trace, seconds: time.Since(start).Seconds(), splittable: true}, err
}

// subject is a job that can run on any number of rows up to its own.
type subject struct {
	rows int
	on   func(record recorder, rows int) (run, error)
}

// studies returns a study for each size, none of which is below the subject's rows.
func (job subject) studies(p sim.Profile, sizes ...int) ([]*study, error) {
	studies, err := job.studiesBy(sim.Record, sizes)
	if err != nil || !p.Resubmits {
		return studies, err
	}
	resubmitted, err := job.studiesBy(sim.RecordResubmitted, sizes)
	for i, s := range resubmitted {
		studies[i].resubmitted = s.cluster
	}
	return studies, err
}

func (job subject) studiesBy(record recorder, sizes []int) (studies []*study, err error) {
	var largest run
	var p probes
	if slices.Max(sizes) > job.rows {
		largest, p, err = job.probe(record)
	} else {
		largest, err = job.on(record, job.rows)
	}
	if err != nil {
		return nil, err
	}
	for _, rows := range sizes {
		studies = append(studies, newStudy(largest, rows, p))
	}
	return studies, nil
}

// probe runs the job on all its rows, a half and a quarter. A short run's time is
// noisy, and growth magnifies that, so quick jobs go round several times.
func (job subject) probe(record recorder) (largest run, p probes, err error) {
	var repeats [len(p)][]work
	for round, rounds := 0, 1; round < rounds; round++ {
		var seconds float64
		for halvings := range len(p) {
			r, err := job.on(record, job.rows>>halvings)
			if err != nil && halvings > 0 {
				err = fmt.Errorf("on %s, taken to see how the job grows: %w", output.Plural(job.rows>>halvings, "row"), err)
			}
			if err != nil {
				return run{}, p, err
			}
			if halvings == 0 {
				largest = r
			}
			size := len(p) - 1 - halvings
			repeats[size], seconds = append(repeats[size], workOf(r.trace)), seconds+r.seconds
		}
		if round == 0 {
			rounds = roundsAfter(seconds)
		}
	}
	for size := range p {
		p[size] = medianWork(repeats[size])
	}
	return largest, p, nil
}

// roundsAfter returns how many rounds of probes to make in all, if the first took so long.
func roundsAfter(seconds float64) int {
	switch {
	case seconds < 0.25:
		return 5
	case seconds < 1.5:
		return 3
	}
	return 1
}

// medianWork returns the last of some runs of one job, with each amount's median over
// those that have as many stages.
func medianWork(runs []work) work {
	w := slices.Clone(runs[len(runs)-1])
	runs = slices.DeleteFunc(runs, func(other work) bool { return len(other) != len(w) })
	values := make([]float64, len(runs))
	for i := range w {
		for a := range amounts {
			for r := range runs {
				values[r] = runs[r][i].total[a]
			}
			slices.Sort(values)
			w[i].total[a] = values[len(values)/2]
		}
	}
	return w
}

// study runs the job on its files, or on samples of them if cfg asks for other rows.
func (j Job) study(ctx context.Context, cfg Config) (s *study, inputRows int, err error) {
	dir := output.ScratchPath()
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, 0, err
	}
	defer os.RemoveAll(dir)
	progress.Report(ctx, "counting the rows")
	files, have, err := j.open(ctx, dir)
	if err != nil {
		return nil, 0, err
	}
	rows := cmp.Or(cfg.Rows, have)
	if rows > have && have < leastRows {
		return nil, 0, fmt.Errorf("the input has %s, and it takes %s to see how the job grows", output.Plural(have, "row"), output.Count(leastRows))
	}

	job := subject{rows: min(have, rows)}
	if j.Repeatable {
		job.rows = min(max(have, repeatedRows), rows)
	}
	samples := map[int][]file{}
	if rows == have {
		samples[have] = files
	}
	job.on = func(record recorder, n int) (run, error) {
		for _, f := range files[len(samples[n]):] {
			sample, err := j.resample(ctx, dir, f, float64(n)/float64(have))
			if err != nil {
				return run{}, err
			}
			samples[n] = append(samples[n], sample)
		}
		r, err := j.record(ctx, record, samples[n], n, cfg.Workers)
		r.splittable = r.splittable || rows != have // The copies are plain text.
		return r, err
	}
	studies, err := job.studies(cfg.Cluster.Profile, rows)
	if err != nil {
		return nil, 0, err
	}
	return studies[0], have, nil
}

func (j Job) record(ctx context.Context, record recorder, files []file, rows, workers int) (run, error) {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.path
	}
	r, err := record.run(ctx, rows, workers, func(on engine.Options) error { return j.Run(ctx, paths, on) })
	if err != nil {
		for _, f := range files {
			err = f.explain(err)
		}
		return r, err
	}
	r.stored, r.splittable, err = j.storage(ctx, files)
	return r, err
}
