package sim_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/kmeans"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/harness/sim"
)

var (
	load = engine.NewTask("test.load", func(ctx context.Context, _ int, _ input.Partition, n int64) ([]float64, error) {
		for range 2 {
			engine.Report(ctx, engine.Usage{Read: 1, Written: 2, StoreRequests: 3, StoreKeys: 4, StoreBytes: 5})
		}
		return make([]float64, n), nil
	})
	deal = engine.NewTask("test.deal", func(_ context.Context, _ int, values []float64, n int32) ([]float64, error) {
		return values[:n], nil
	})
)

func TestRecordCountsBytes(t *testing.T) {
	trace, err := sim.Record(0, func(on engine.Options) error {
		data := engine.Map(engine.From([]input.Partition{{Length: 1000}}), load, 10).Cache()
		_, err := engine.Collect(t.Context(), on.Runner(), engine.Map(data, sum, struct{}{}))
		if err == nil {
			_, err = engine.Collect(t.Context(), on.Runner(), engine.Map(engine.Shuffle(engine.Map(data, deal, 2), 2), sum, struct{}{}))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	trace.Stages[0].Tasks[0].Carried = 0 // the description itself
	// A slice takes 4 bytes and its elements.
	want := []sim.Stage{
		{
			Name: "test.load+example.sum", Broadcast: 8, Caches: []sim.Cache{{ID: 1, Bytes: []int64{84}}},
			Tasks: []sim.Task{{Out: 8, Usage: engine.Usage{Read: 1002, Written: 4, StoreRequests: 6, StoreKeys: 8, StoreBytes: 10}}},
		},
		{Name: "test.deal", Broadcast: 4, ToShuffle: true, Tasks: []sim.Task{{Reuses: 1, Out: 20}}},
		{Name: "example.sum", Tasks: []sim.Task{{Fetched: 12, Out: 8}, {Fetched: 12, Out: 8}}},
	}
	if got := trace.WithoutCompute().Stages; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestRecordingChangesNoAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	x := mat.NewDense(3000, 3, nil)
	x.Apply(func(int, int, float64) float64 { return random.Float64() }, x)
	fit := func(on engine.Options) string {
		r, err := kmeans.Fit(t.Context(), x, kmeans.Config{Options: on, K: 5, PartitionRows: 100, SampleRows: 200})
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf("%x %x %v", r.Centers.RawMatrix().Data, r.Inertia, r.Labels)
	}
	want := fit(engine.Options{})
	var first *sim.Trace
	for _, workers := range []int{1, 2, 64} {
		trace, err := sim.Record(workers, func(on engine.Options) error {
			if fit(on) != want {
				return errors.New("another answer")
			}
			return nil
		})
		if err != nil {
			t.Fatalf("%d workers: %v", workers, err)
		}
		if first == nil {
			first = trace.WithoutCompute()
		} else if !reflect.DeepEqual(trace.WithoutCompute(), first) {
			t.Errorf("%d workers: the trace differs in more than its times", workers)
		}
	}
}

func TestRecordReturnsTheJobsError(t *testing.T) {
	trace, err := sim.Record(0, func(on engine.Options) error {
		_, err := engine.Collect(t.Context(), on.Runner(), engine.Map(engine.From([][]float64{nil}), deal, 1).Cache())
		return err
	})
	if err == nil || trace != nil {
		t.Errorf("got %v, %v from a task that panics", trace, err)
	}
}

// BenchmarkRecord measures the cost of recording 1,000 empty tasks.
func BenchmarkRecord(b *testing.B) {
	data := engine.Map(engine.From(make([][]float64, 1000)), sum, struct{}{})
	var charged time.Duration
	for b.Loop() {
		trace, err := sim.Record(1, func(on engine.Options) error {
			_, err := engine.Collect(b.Context(), on.Runner(), data)
			return err
		})
		if err != nil {
			b.Fatal(err)
		}
		charged, _ = trace.Compute()
	}
	b.ReportMetric(float64(charged)/1000, "charged-ns/task")
}
