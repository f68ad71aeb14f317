package kmeans_test

import (
	"testing"

	"github.com/quarry/quarry/algos/internal/reference"
	"github.com/quarry/quarry/algos/kmeans"
	"github.com/quarry/quarry/algos/rows"
)

func TestLloydAgainstScikitLearn(t *testing.T) {
	x := reference.Matrix(t, "train")
	for name, weights := range map[string][]float64{"lloyd": nil, "weighted lloyd": reference.Values(t, "weights")} {
		for _, method := range []kmeans.Method{kmeans.Default, kmeans.Random} {
			fit, err := kmeans.Fit(t.Context(), x, kmeans.Config{
				Method: method, Init: rows.Of(x).Slice(0, 4).Matrix(), Weights: weights, Tolerance: kmeans.Exact, PartitionRows: 32,
			})
			if err != nil {
				t.Fatal(err)
			}
			reference.Expect(t, name+" labels", 0, fit.Labels...)
			reference.Expect(t, name+" centers", 1e-12, rows.Of(fit.Centers).Data...)
			reference.Expect(t, name+" inertia", 1e-12, fit.Inertia)
		}
	}
}
