// Package classify holds three classifiers behind one interface ([NaiveBayes],
// [SVM] and [KNN]), and the means to judge them fairly: stratified
// cross-validation that scales and selects features inside each fold.
//
// Labels are any integers. Score predictions with package metrics.
package classify

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
)

// Classifier is a method with its settings.
type Classifier interface {
	// Fit learns from the rows of x and their labels.
	Fit(ctx context.Context, x mat.Matrix, labels []int) (Model, error)
}

// Model is a fitted classifier.
type Model interface {
	// Predict returns a label for each row of x.
	Predict(ctx context.Context, x mat.Matrix, options engine.Options) ([]int, error)
}

const partitionRows = 4096

// label runs a model's task over the partitions of data.
func label[M any](ctx context.Context, options engine.Options, data rows.Block, task engine.Task[rows.Block, M, []int], model M) ([]int, error) {
	parts, err := engine.Collect(ctx, options.Runner(), engine.Map(data.Split(partitionRows), task, model))
	return slices.Concat(parts...), err
}

// highestScoring gives each row the class that scores most, or the first of them.
func highestScoring(data rows.Block, classes []int, score func(row []float64, class int) float64) []int {
	labels := make([]int, data.Len())
	for i := range labels {
		best, highest := 0, score(data.Row(i), 0)
		for class := 1; class < len(classes); class++ {
			if s := score(data.Row(i), class); s > highest {
				best, highest = class, s
			}
		}
		labels[i] = classes[best]
	}
	return labels
}
