package dbscan

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/density"
	"github.com/quarry/quarry/algos/internal/kdtree"
	"github.com/quarry/quarry/algos/rows"
)

// Model labels rows by their nearest core within Eps.
type Model struct {
	Eps float64
	// Cores holds the core rows, and is empty if there is no cluster.
	Cores      *mat.Dense
	CoreLabels []int
}

// Predict returns the label of each row of x, or [Noise]. The rows do not count
// towards any density. For the fitted rows it gives the fitted labels.
func (m Model) Predict(ctx context.Context, x mat.Matrix, opts engine.Options) ([]int, error) {
	cores, data := rows.Of(m.Cores), rows.Of(x)
	if err := checkRows(data); err != nil {
		return nil, err
	}
	if len(m.CoreLabels) != cores.Len() {
		return nil, fmt.Errorf("the model has %d labels for %d cores", len(m.CoreLabels), cores.Len())
	}
	if cores.Len() == 0 {
		return slices.Repeat([]int{Noise}, data.Len()), nil
	}
	if err := m.check(cores, data.Cols); err != nil {
		return nil, err
	}
	// Repeated cores all tie, so a search would visit each of them.
	which := kdtree.Distinct(cores)
	labels := make([]int, len(which))
	for at, i := range which {
		labels[at] = m.CoreLabels[i]
	}
	index, err := density.NewIndex(ctx, opts.Runner(), cores.Pick(which), 0)
	if err != nil {
		return nil, err
	}
	return index.OfCores(m.Eps, labels).Predict(ctx, opts.Runner(), data)
}

func (m Model) check(cores rows.Block, cols int) error {
	switch {
	case cols != cores.Cols:
		return fmt.Errorf("the rows have %d columns, and the model %d", cols, cores.Cols)
	case !(m.Eps > 0) || math.IsInf(m.Eps, 0):
		return fmt.Errorf("the model's eps is %g: it must be finite and above 0", m.Eps)
	case slices.Min(m.CoreLabels) < 0 || slices.Max(m.CoreLabels) > math.MaxInt32:
		return fmt.Errorf("the model's labels must be from 0 to %d", math.MaxInt32)
	}
	if err := checkRows(cores); err != nil {
		return fmt.Errorf("the model's cores: %w", err)
	}
	return nil
}
