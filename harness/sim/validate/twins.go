package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/kmeans"
	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/harness/sim"
)

// twin is Quarry's side of a job in ../spark/Jobs.java. It returns the same answer.
type twin func(ctx context.Context, on engine.Options) (float64, error)

const columns, k, iterations = 8, 16, 10

// reference is the run that gives the compute factor, as in ../spark/calibrate.py.
var reference = size{400_000, 4}

func (s size) partitionRows() int { return (s.rows + s.partitions - 1) / s.partitions }

// uniform returns the i-th number of SplitMix64, scaled to lie from 0 up to 1.
func uniform(i int) float64 {
	z := uint64(i+1) * 0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return float64((z^z>>31)>>11) * 0x1p-53
}

func points(rows int) *mat.Dense {
	values := make([]float64, rows*columns)
	for i := range values {
		values[i] = uniform(i)
	}
	return mat.NewDense(rows, columns, values)
}

// libraryKMeans is the library's unpruned k-means, on its vector kernels.
func libraryKMeans(at size) twin {
	x := points(at.rows)
	return func(ctx context.Context, on engine.Options) (float64, error) {
		result, err := kmeans.Fit(ctx, x, kmeans.Config{
			Options: on, Method: kmeans.Random, Init: points(k), MaxIterations: iterations, Tolerance: kmeans.Exact,
			PartitionRows: at.partitionRows(),
		})
		if err != nil {
			return 0, err
		}
		return result.Inertia, nil
	}
}

// request has the two fields that Spark's has.
type request struct {
	Client string
	Bytes  int64
}

func requests(rows int) []request {
	names := make([]string, 20_000)
	for i := range names {
		names[i] = fmt.Sprintf("host%d.example.net", i)
	}
	all := make([]request, rows)
	for i := range all {
		u := uniform(i)
		all[i] = request{names[int(u*u*float64(len(names)))], int64(i % 1000)}
	}
	return all
}

// libraryHosts is the library's host count, which reads whole requests and sorts its answer.
func libraryHosts(at size) twin {
	whole := make([]traffic.Request, at.rows)
	for i, r := range requests(at.rows) {
		whole[i] = traffic.Request{Client: r.Client, Bytes: r.Bytes}
	}
	return func(ctx context.Context, on engine.Options) (squares float64, err error) {
		hosts, err := traffic.CountHosts(ctx, whole, traffic.Config{Options: on, PartitionRows: at.partitionRows()})
		for _, host := range hosts {
			squares += float64(host.Requests) * float64(host.Requests)
		}
		return squares, err
	}
}

// record returns the trace of median CPU time among several on one core, and the answer.
func (run twin) record(ctx context.Context, repeats int) (trace *sim.Trace, answer float64, err error) {
	traces := make([]*sim.Trace, repeats)
	for i := range traces {
		runtime.GC()
		traces[i], err = sim.Record(1, func(on engine.Options) (err error) {
			answer, err = run(ctx, on)
			return err
		})
		if err != nil {
			return nil, 0, err
		}
	}
	return medianTrace(traces), answer, nil
}

func medianTrace(traces []*sim.Trace) *sim.Trace {
	slices.SortFunc(traces, func(a, b *sim.Trace) int { return cmp.Compare(a.CPU(), b.CPU()) })
	return traces[len(traces)/2]
}
