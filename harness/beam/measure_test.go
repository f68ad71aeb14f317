package beam

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/quarry/quarry/algos/engine"
	algorithm "github.com/quarry/quarry/algos/kmeans"
	"github.com/quarry/quarry/harness/jobs/dedup"
	"github.com/quarry/quarry/harness/jobs/kmeans"
	"github.com/quarry/quarry/harness/jobs/knn"
	"github.com/quarry/quarry/harness/jobs/logs"
	"github.com/quarry/quarry/harness/sim"
)

func seconds(b *testing.B, work func() error) float64 {
	b.Helper()
	start := time.Now()
	if err := work(); err != nil {
		b.Fatal(err)
	}
	return time.Since(start).Seconds()
}

var idle = engine.NewTask("measure.idle", func(_ context.Context, _ int, _ struct{}, n int) ([]int, error) { return make([]int, n), nil })

// empty returns the median seconds of a job that does nothing.
func empty(b *testing.B, e *Engine, tasks int, shuffled bool, runs int) float64 {
	job := engine.Map(engine.From(make([]struct{}, tasks)), idle, 2)
	if shuffled {
		job = engine.Shuffle(job, 2)
	}
	times := make([]float64, runs)
	for i := range times {
		times[i] = seconds(b, func() error { return engine.Each(b.Context(), e, job, func(int, []int) error { return nil }) })
	}
	slices.Sort(times)
	return times[runs/2]
}

// BenchmarkProfile prints the constants of the simulator's beam profile, from empty jobs.
func BenchmarkProfile(b *testing.B) {
	const many, cores = 2002, 2
	e := startSpark(b).open(b, Config{})
	first := empty(b, e, 2, false, 1)
	empty(b, e, 2, true, 3) // warms the JVM
	base := empty(b, e, 2, false, 5)
	stage := max(empty(b, e, 2, true, 3)-base, 0)
	task := max(empty(b, e, many, false, 3)-base, 0) / (many - 2) * cores
	fmt.Printf("startup = \"%.1fs\"\njob = \"%.2fs\"\nstage = \"%.2fs\"\ntask = \"%.2fms\"\n", max(first-base, 0), max(base-stage, 0), stage, task*1000)
}

// repeated writes a block some number of times, without its first line after the first.
func repeated(block func(io.Writer) error, times int) func(io.Writer) error {
	return func(w io.Writer) error {
		var text bytes.Buffer
		err := block(&text)
		content := text.Bytes()
		for range times {
			w.Write(content) //nolint:errcheck // the buffer keeps its error
			content = text.Bytes()[bytes.IndexByte(text.Bytes(), '\n')+1:]
		}
		return err
	}
}

// BenchmarkJobs times each job locally and on Spark, and
// predicts the latter from the profile, which is not fitted to it. The data is generated.
func BenchmarkJobs(b *testing.B) {
	ctx, dir := b.Context(), b.TempDir()
	train, test, table, access, system := dir+"/train.csv", dir+"/test.csv", dir+"/points.csv", dir+"/access.log", dir+"/system.log"
	writeFile(b, train, points(50_000, 1))
	writeFile(b, test, points(300_000, 2))
	writeFile(b, table, repeated(points(100_000, 3), 100))
	writeFile(b, access, repeated(accessLog(100_000), 50))
	writeFile(b, system, systemLog(500_000))
	cluster := func(k int) func(engine.Options) error {
		return func(on engine.Options) error {
			_, err := kmeans.Run(ctx, table, kmeans.Config{Config: algorithm.Config{Options: on, K: k}})
			return err
		}
	}
	e := startSpark(b).open(b, Config{})
	empty(b, e, 2, true, 1) // pays for the start-up
	// One machine, whose files are in memory and whose network is loopback.
	here, err := sim.Parse("here", []byte("profile = 'beam'\nnodes = 1\ncores = 2\ndisk = '2GB/s'\nbandwidth = '2GB/s'"))
	if err != nil {
		b.Fatal(err)
	}
	for _, job := range []struct {
		name, input string
		run         func(engine.Options) error
	}{
		{"logs", access, func(on engine.Options) error {
			var cfg logs.Config
			cfg.Options = on
			_, err := logs.Run(ctx, []string{access}, cfg)
			return err
		}},
		{"kmeans --k 4", table, cluster(4)},
		{"kmeans", table, cluster(0)},
		{"knn", test, func(on engine.Options) error {
			var cfg knn.Config
			cfg.Options = on
			_, err := knn.Run(ctx, train, test, cfg)
			return err
		}},
		{"dedup", system, func(on engine.Options) error {
			var cfg dedup.Config
			cfg.Options = on
			_, err := dedup.Run(ctx, []string{system}, cfg)
			return err
		}},
	} {
		b.Run(job.name, func(b *testing.B) {
			local, before := seconds(b, func() error { return job.run(engine.Options{}) }), e.submissions.Load()
			onSpark := seconds(b, func() error { return job.run(engine.Options{Engine: e}) })
			trace, err := sim.RecordResubmitted(0, job.run)
			if err != nil {
				b.Fatal(err)
			}
			predicted, err := sim.Price(trace, here)
			if err != nil {
				b.Fatal(err)
			}
			info, _ := os.Stat(job.input)
			fmt.Printf("%-13s %-11s %4d MB  local %5.2f s  Spark %5.2f s in %d submissions  simulated %5.2f s\n",
				job.name, filepath.Base(job.input), info.Size()/1e6, local, onSpark, e.submissions.Load()-before, predicted.Running().Seconds())
		})
	}
}
