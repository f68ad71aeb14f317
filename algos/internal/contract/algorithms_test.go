package contract_test

import (
	"context"
	"testing"

	"github.com/quarry/quarry/algos/classify"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/contract"
	"github.com/quarry/quarry/algos/kmeans"
	"github.com/quarry/quarry/algos/knn"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/algos/silhouette"
	"github.com/quarry/quarry/harness/sim"
)

// check adds the simulated engine, which the library itself may not import.
func check(t *testing.T, a contract.Algorithm) {
	contract.Check(t, a, contract.Venue{Name: "the simulated engine", Run: func(job func(engine.Options) error) error {
		_, err := sim.Record(2, job)
		return err
	}})
}

func TestKMeans(t *testing.T) {
	for name, method := range map[string]kmeans.Method{"default": kmeans.Default, "random": kmeans.Random, "paper": kmeans.Paper, "hierarchical": kmeans.Hierarchical} {
		check(t, contract.Algorithm{Name: name, Fit: func(ctx context.Context, in contract.Input) (any, error) {
			return kmeans.Fit(ctx, in.X, kmeans.Config{Options: in.Options, Seed: in.Seed, Method: method, MaxK: 5, PartitionRows: 128})
		}})
	}
}

func TestSilhouette(t *testing.T) {
	for name, sample := range map[string]int{"exact": 0, "sampled": 100} {
		check(t, contract.Algorithm{Name: name, Supervised: true, NeedsTwoRows: true, Fit: func(ctx context.Context, in contract.Input) (any, error) {
			return silhouette.Score(ctx, in.X, in.Labels, silhouette.Config{Options: in.Options, Seed: in.Seed, SampleRows: sample})
		}})
	}
}

func TestKNN(t *testing.T) {
	for name, cfg := range map[string]knn.Config{
		"exact": {}, "manhattan": {Metric: knn.Manhattan}, "cosine": {Metric: knn.Cosine},
		"hash": {Method: knn.Hash}, "hash with one probe": {Method: knn.Hash, Buckets: 40, Probes: 1},
		"paper": {Method: knn.Paper}, "mapreduce": {Method: knn.MapReduce}, "spark": {Method: knn.Spark},
	} {
		check(t, contract.Algorithm{Name: name, Supervised: true, Fit: func(ctx context.Context, in contract.Input) (any, error) {
			cfg.Options, cfg.Seed = in.Options, in.Seed
			return classify.KNN(cfg).Fit(ctx, in.X, in.Labels)
		}})
	}
}

func TestClassify(t *testing.T) {
	check(t, contract.Algorithm{Name: "naive Bayes", Supervised: true, Fit: func(ctx context.Context, in contract.Input) (any, error) {
		return classify.NaiveBayes{}.Fit(ctx, in.X, in.Labels)
	}})
	check(t, contract.Algorithm{Name: "SVM", Supervised: true, Fit: func(ctx context.Context, in contract.Input) (any, error) {
		return classify.SVM{Options: in.Options, Seed: in.Seed}.Fit(ctx, in.X, in.Labels)
	}})
	check(t, contract.Algorithm{Name: "cross-validation", Supervised: true, NeedsTwoRows: true, Fit: func(ctx context.Context, in contract.Input) (any, error) {
		return classify.CrossValidate(ctx, in.X, in.Labels, classify.NaiveBayes{}, classify.Config{Options: in.Options, Seed: in.Seed, Scale: scale.ZScore, Features: 1})
	}})
}
