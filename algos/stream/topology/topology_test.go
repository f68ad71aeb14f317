package topology_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/stream"
	"github.com/quarry/quarry/algos/stream/clustream"
	"github.com/quarry/quarry/algos/stream/dbsstream"
	"github.com/quarry/quarry/algos/stream/topology"
	"github.com/quarry/quarry/data/shapes"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type moons struct {
	*shapes.Generator
	tick, ticks int64
}

func newMoons(ticks int64) *moons {
	return &moons{Generator: shapes.New(shapes.Config{Scene: shapes.Moons}), ticks: ticks}
}

func (m *moons) Next(context.Context) (topology.Batch, error) {
	if m.tick == m.ticks {
		return topology.Batch{}, io.EOF
	}
	m.tick++
	x, _ := m.Generator.Next(900)
	return topology.Batch{Tick: m.tick, Rows: rows.Of(x)}, nil
}

func firstRows() *mat.Dense {
	x, _ := newMoons(0).Generator.Next(900)
	return x
}

func Example() {
	ctx := context.Background()
	method, _ := dbsstream.New(ctx, firstRows(), dbsstream.Config{Eps: 0.15, MinPoints: 5})
	err := topology.Run(ctx, method, newMoons(2), topology.Config{Horizon: 2, Print: func(a topology.Answer) error {
		labels, err := a.Predict(ctx, mat.NewDense(3, 2, []float64{0.5, 0.8, 1.5, -0.7, 9, 9}), engine.Options{})
		fmt.Println(a.Tick, slices.Sorted(slices.Values(labels)))
		return err
	}})
	fmt.Println(err)
	// Output:
	// 1 [-1 0 1]
	// 2 [-1 0 1]
	// <nil>
}

// stuttering is an exchange that delivers each summary twice.
type stuttering []chan topology.Message

func (s stuttering) Put(_ context.Context, node int, m topology.Message) error {
	s[node] <- m
	s[node] <- m
	return nil
}

func (s stuttering) Take(_ context.Context, node int) (topology.Message, error) {
	return <-s[node], nil
}

func staged() topology.Method { return stream.Staged{Clusterer: must(stream.New(stream.Config{}))} }

func stepped(t *testing.T, m topology.Method, nodes int) []int {
	source := newMoons(4)
	for range 4 {
		must(topology.Step(t.Context(), m, must(source.Next(t.Context())), nodes, engine.Options{}))
	}
	return must(must(m.Query(t.Context(), 2)).Predict(t.Context(), firstRows(), engine.Options{}))
}

func TestRunEqualsStepsDespiteRedelivery(t *testing.T) {
	for i, method := range []func() topology.Method{
		staged,
		func() topology.Method { return must(dbsstream.New(t.Context(), firstRows(), dbsstream.Config{})) },
		func() topology.Method { return must(clustream.New(t.Context(), firstRows(), clustream.Config{})) },
	} {
		var answers []topology.Answer
		queries := make(chan int64, 1)
		queries <- 7
		err := topology.Run(t.Context(), method(), newMoons(4), topology.Config{
			Nodes: 2, Horizon: 2, Queries: queries, Exchange: stuttering{make(chan topology.Message, 10), make(chan topology.Message, 10)},
			Print: func(a topology.Answer) error { answers = append(answers, a); return nil },
		})
		if err != nil || len(answers) != 5 || answers[1].Horizon != 7 {
			t.Fatalf("method %d: %d answers, %v", i, len(answers), err)
		}
		if !slices.Equal(must(answers[4].Predict(t.Context(), firstRows(), engine.Options{})), stepped(t, method(), 2)) {
			t.Errorf("method %d: the labels differ", i)
		}
	}
}

func TestTheDefaultDoesNotDependOnTheNodes(t *testing.T) {
	if !slices.Equal(stepped(t, staged(), 1), stepped(t, staged(), 8)) {
		t.Error("the labels differ")
	}
}

func TestAStuckStageHoldsUpAnEndlessSource(t *testing.T) {
	source, stuck := newMoons(-1), errors.New("stuck")
	err := topology.Run(t.Context(), staged(), source, topology.Config{Horizon: 1, Print: func(topology.Answer) error { return stuck }})
	if !errors.Is(err, stuck) || source.tick > 30 {
		t.Errorf("%v after %d ticks", err, source.tick)
	}
}
