package experiment_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

func Example() {
	type parameters struct {
		Sizes []int `toml:"sizes"`
	}
	squares := func(_ context.Context, _ *experiment.Env, p parameters) (results.Set, error) {
		t := results.New("table1", "Squares", results.Int("size", ""), results.Int("area", ""))
		for _, size := range p.Sizes {
			t.Add(size, size*size)
		}
		return results.Set{t}, nil
	}
	paper := &experiment.Paper{
		Name:        "squares",
		Parameters:  "sizes = [1, 2]",
		Experiments: []experiment.Experiment{experiment.New("areas", squares)},
		Claims: []experiment.Claim{{Text: "A square of 3 covers 10", Check: func(e *experiment.Evidence) (bool, string) {
			area := e.Value("table1", "area", "size", 3)
			return area == 10, fmt.Sprint(area)
		}}},
	}

	tables, err := paper.Run(context.Background(), experiment.Options{Set: []string{"sizes=2,3"}})
	if err != nil {
		log.Fatal(err)
	}
	finding := paper.Judge(tables)[0]
	fmt.Println(finding.Measured, finding.Verdict)
	// Output: 9 not reproduced
}

func ExampleSummarize() {
	fmt.Printf("%+v\n", experiment.Summarize([]float64{1.2, 9, 1.1}))
	// Output: {Median:1.2 Low:1.1 High:9 Confidence:0.75 Repeats:3}
}

func ExampleSweep() {
	halvings := func(_ context.Context, rows int, _ uint64) (float64, error) { return math.Log2(float64(rows)), nil }
	t, err := experiment.Sweep[int]{
		Over: results.Int("rows", ""), Values: []int{8, 1024}, Measure: results.Float("steps", ""),
		Methods: []experiment.Method[int]{{Name: "binary search", Run: halvings}},
	}.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Floats("steps"), t.Chart.Note)
	// Output: [3 10] Medians of 5 runs, with 94% confidence intervals.
}

func ExampleWithin() {
	fmt.Println(errors.Join(experiment.Within("folds", 2, 100, 10), experiment.Within("share", 0.1, 0.9, 1.5)))
	// Output: share must be from 0.1 to 0.9, not 1.5
}
