package silhouette_test

import (
	"testing"

	"github.com/quarry/quarry/algos/internal/reference"
	"github.com/quarry/quarry/algos/silhouette"
)

func TestAgainstScikitLearn(t *testing.T) {
	score, err := silhouette.Score(t.Context(), reference.Matrix(t, "train"), reference.Labels(t, "labels"), silhouette.Config{})
	if err != nil {
		t.Fatal(err)
	}
	reference.Expect(t, "silhouette", 1e-9, score.Mean)
	reference.Expect(t, "silhouette by label", 1e-9, score.Clusters[3], score.Clusters[7], score.Clusters[20])
}
