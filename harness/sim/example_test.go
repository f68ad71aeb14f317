package sim_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/harness/sim"
)

var sum = engine.NewTask("example.sum", func(_ context.Context, _ int, values []float64, _ struct{}) (total float64, _ error) {
	for _, v := range values {
		total += v
	}
	return total, nil
})

func Example() {
	parts := [][]float64{{1, 2}, {3, 4}, {5, 6}}
	trace, err := sim.Record(0, func(on engine.Options) error {
		sums, err := engine.Collect(context.Background(), on.Runner(), engine.Map(engine.From(parts), sum, struct{}{}))
		fmt.Println(sums)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	cluster, err := sim.Load("hadoop")
	if err != nil {
		log.Fatal(err)
	}
	result, err := sim.Price(trace.WithoutCompute(), cluster)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(trace.Tasks(), "tasks wait", result.Total.Round(time.Second), "for the framework")
	// Output:
	// [3 7 11]
	// 3 tasks wait 26s for the framework
}

func ExampleSweep() {
	// One second on the driver, then 16 tasks of a second each.
	tasks := slices.Repeat([]sim.Task{{Compute: time.Second}}, 16)
	trace := &sim.Trace{Stages: []sim.Stage{{Driver: time.Second, Tasks: tasks}}}
	cluster, err := sim.Parse("mine.toml", []byte(`cores = 2`))
	if err != nil {
		log.Fatal(err)
	}
	sweep, err := sim.Sweep(trace, cluster, []int{1, 2, 8, 16})
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range sweep {
		fmt.Printf("%2d nodes: %.1f s, speedup %.1f\n", s.Nodes, s.Running().Seconds(), s.Speedup)
	}
	// Output:
	//  1 nodes: 9.0 s, speedup 1.0
	//  2 nodes: 5.0 s, speedup 1.8
	//  8 nodes: 2.0 s, speedup 4.5
	// 16 nodes: 2.0 s, speedup 4.5
}
