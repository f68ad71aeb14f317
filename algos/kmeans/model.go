package kmeans

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
)

// Model labels rows by their nearest centre.
type Model struct {
	// Centers has one row for each cluster.
	Centers *mat.Dense
	// ColumnWeights multiplies each column's squared difference; nil means 1.
	ColumnWeights []float64
}

// Predict returns the label of each row of x: the first centre at the least distance.
func (m Model) Predict(ctx context.Context, x mat.Matrix, opts engine.Options) ([]int, error) {
	data := rows.Of(x)
	plan, err := m.plan(data)
	if err != nil {
		return nil, err
	}
	labels := make([]int, 0, data.Len())
	err = engine.Each(ctx, opts.Runner(), engine.Map(data.Split(predictRows), predictTask, plan), func(_ int, part []int32) error {
		if len(part) == 0 {
			return data.Check()
		}
		for _, label := range part {
			labels = append(labels, int(label))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return labels, nil
}

const predictRows = 4096

type predictPlan struct {
	Round   *round
	Stretch []float64 // by column; nil for none
}

func (m Model) plan(data rows.Block) (plan predictPlan, err error) {
	centers := rows.Of(m.Centers)
	if err := centers.Check(); err != nil {
		return plan, fmt.Errorf("the model's centres: %w", err)
	}
	switch {
	case data.Len() == 0:
		return plan, rows.ErrEmpty
	case data.Cols != centers.Cols:
		return plan, fmt.Errorf("the rows have %d columns, and the model %d", data.Cols, centers.Cols)
	case m.ColumnWeights != nil && len(m.ColumnWeights) != centers.Cols:
		return plan, fmt.Errorf("there are %d column weights for %d columns", len(m.ColumnWeights), centers.Cols)
	}
	for c, weight := range m.ColumnWeights {
		if !(weight >= 0) || math.IsInf(weight, 0) || floats.Max(m.ColumnWeights) == 0 {
			return plan, fmt.Errorf("column %d has weight %g: weights must be finite, not negative and not all 0", c+1, weight)
		}
		plan.Stretch = append(plan.Stretch, math.Sqrt(weight/floats.Max(m.ColumnWeights)))
	}
	plan.Round = &round{Centers: stretched(centers, plan.Stretch)}
	return plan, nil
}

// predictTask returns no labels for a partition with a bad value.
var predictTask = engine.NewTask("kmeans.predict", func(ctx context.Context, _ int, b rows.Block, plan predictPlan) ([]int32, error) {
	if !valid(b) {
		return nil, nil
	}
	return nearest(ctx, stretched(b, plan.Stretch), plan.Round)
})

func stretched(b rows.Block, by []float64) rows.Block {
	if by != nil {
		b.Data = slices.Clone(b.Data)
		for i := range b.Len() {
			floats.Mul(b.Row(i), by)
		}
	}
	return b
}
