package classify

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/classes"
	"github.com/quarry/quarry/algos/rows"
)

// NaiveBayes models each column within each class as an independent Gaussian.
// As in scikit-learn, every variance is raised by 1e-9 of the largest column
// variance, so that a constant column does no harm.
type NaiveBayes struct{}

const (
	varianceSmoothing = 1e-9
	leastVariance     = 1e-300 // its reciprocal is finite
)

type bayesModel struct {
	Classes []int
	// Peaks holds each class's log of prior times density at its mean, up to a constant.
	Peaks             []float64
	Means, Precisions rows.Block
}

// Fit implements [Classifier].
func (NaiveBayes) Fit(ctx context.Context, x mat.Matrix, labels []int) (Model, error) {
	m, err := momentsOf(x, labels)
	if err != nil {
		return nil, err
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	floor := leastVariance
	for j := range m.means.Cols {
		between, within := m.split(j)
		floor = max(floor, varianceSmoothing*(between+within)/float64(len(labels)))
	}
	model := bayesModel{Classes: m.classes, Means: m.means, Precisions: rows.Block{Cols: m.means.Cols}}
	for class, count := range m.counts {
		peak := math.Log(count)
		for _, scatter := range m.scatter.Row(class) {
			variance := scatter/count + floor
			peak -= math.Log(variance) / 2
			model.Precisions.Data = append(model.Precisions.Data, 1/variance)
		}
		model.Peaks = append(model.Peaks, peak)
	}
	return model, nil
}

func (m bayesModel) Predict(ctx context.Context, x mat.Matrix, options engine.Options) ([]int, error) {
	data, err := classes.Queries(x, m.Means.Cols)
	if err != nil {
		return nil, err
	}
	return label(ctx, options, data, bayesTask, m)
}

var bayesTask = engine.NewTask("classify.bayes", func(_ context.Context, _ int, data rows.Block, m bayesModel) ([]int, error) {
	return highestScoring(data, m.Classes, m.logPosterior), nil
})

func (m bayesModel) logPosterior(row []float64, class int) float64 {
	means, precisions := m.Means.Row(class), m.Precisions.Row(class)
	var sum float64
	for j, v := range row {
		sum += (v - means[j]) * (v - means[j]) * precisions[j]
	}
	return m.Peaks[class] - sum/2
}
