package knn_test

import (
	"os"
	"testing"

	"github.com/quarry/quarry/algos/classify"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/knn"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/data/catalog"
)

func realSplit(t testing.TB, name string) *classify.Split {
	t.Helper()
	if os.Getenv("QUARRY_DATA") == "" {
		t.Skip("QUARRY_DATA is not set")
	}
	set, err := catalog.Catalog{Offline: true}.Table(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	if set.StandIn {
		t.Skip(set.Note)
	}
	split, err := classify.RandomSplit(set.X, set.Labels, 0.7, scale.MinMax, 1)
	if err != nil {
		t.Fatal(err)
	}
	return split
}

func TestHashKeepsExactAccuracyOnTheRealSets(t *testing.T) {
	if testing.Short() {
		t.Skip("the sets are large")
	}
	for _, set := range []string{"cmc", "statlog", "skin", "forest", "poker"} {
		t.Run(set, func(t *testing.T) {
			split, accuracy := realSplit(t, set), map[knn.Method]float64{}
			truth := split.TestLabels[:min(len(split.TestLabels), 20_000)]
			for _, method := range []knn.Method{knn.Exact, knn.Hash} {
				model, err := knn.Fit(t.Context(), split.Train, split.TrainLabels, knn.Config{Method: method})
				if err != nil {
					t.Fatal(err)
				}
				labels, err := model.Predict(t.Context(), rows.Of(split.Test).Slice(0, len(truth)).Matrix(), engine.Options{})
				if err != nil {
					t.Fatal(err)
				}
				for i, label := range labels {
					if label == truth[i] {
						accuracy[method] += 100 / float64(len(truth))
					}
				}
			}
			if accuracy[knn.Hash] < accuracy[knn.Exact]-1 {
				t.Errorf("the accuracies are %v", accuracy)
			}
		})
	}
}

func BenchmarkBuildAndQuery(b *testing.B) {
	for _, set := range []string{"statlog", "skin", "forest", "poker"} {
		for _, method := range []knn.Method{knn.Exact, knn.Hash} {
			b.Run(set+"/"+string(method), func(b *testing.B) {
				split := realSplit(b, set)
				b.ReportAllocs()
				for b.Loop() {
					model, err := knn.Fit(b.Context(), split.Train, split.TrainLabels, knn.Config{Method: method})
					if err == nil {
						_, err = model.Neighbors(b.Context(), split.Test, engine.Options{})
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
