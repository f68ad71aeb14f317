package classify

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/internal/classes"
	"github.com/quarry/quarry/algos/knn"
	"github.com/quarry/quarry/algos/rows"
)

// KNN classifies by the vote of the nearest training rows. Its models are of
// type *[knn.Model].
type KNN knn.Config

// Fit implements [Classifier].
func (c KNN) Fit(ctx context.Context, x mat.Matrix, labels []int) (Model, error) {
	data := rows.Of(x)
	if err := classes.CheckLabels(data, labels); err != nil { // knn would take nil for none
		return nil, err
	}
	model, err := knn.Fit(ctx, data.Matrix(), labels, knn.Config(c))
	if err != nil {
		return nil, err
	}
	return model, nil
}
