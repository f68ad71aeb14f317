package peers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/classify"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/knn"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/data/catalog"
	"github.com/quarry/quarry/data/output"
	knnjob "github.com/quarry/quarry/harness/jobs/knn"
)

func init() {
	var (
		scipy    = Peer{Name: "SciPy cKDTree", Package: "scipy", Function: "knn.scipy_tree"}
		pykdtree = Peer{Name: "pykdtree", Package: "pykdtree", Function: "knn.pykdtree_tree"}
		flat     = Peer{Name: "faiss flat", Package: "faiss-cpu", Function: "knn.faiss_flat"}
		sklearn  = Peer{Name: "scikit-learn", Package: "scikit-learn", Function: "knn.sklearn_brute"}
		intelex  = Peer{Name: "scikit-learn-intelex", Package: "scikit-learn-intelex", Function: "knn.intelex_brute"}
		ivf      = Peer{Name: "faiss IVF", Package: "faiss-cpu", Function: "knn.faiss_ivf"}
		hnsw     = Peer{Name: "faiss HNSW", Package: "faiss-cpu", Function: "knn.faiss_hnsw"}
		usearch  = Peer{Name: "usearch", Package: "usearch", Function: "knn.usearch_hnsw"}
		untuned  = Peer{Name: untunedEntrant, Quarry: onSplit(hashEntry(0))}
	)
	register(exactRace(realClasses("skin", "Skin"), 0).against(scipy, pykdtree).aiming(2))
	register(exactRace(realClasses("forest", "Forest"), 10_000).against(scipy, pykdtree).aiming(3))
	register(exactRace(realClasses("poker", "Poker"), 4_000).against(scipy, pykdtree).aiming(3))
	register(exactRace(blobClasses(1_000, 7, 5, 0.2), 0).against(scipy, pykdtree, flat, sklearn).aiming(1))
	register(exactRace(blobClasses(300_000, 2, 20, 0.02), 0).against(scipy, pykdtree).aiming(1).onEveryPath())
	register(exactRace(blobClasses(3_000_000, 2, 20, 0.02), 300_000).against(pykdtree).aiming(1).tenfoldOf("knn-exact-300000x2"))
	register(exactRace(blobClasses(200_000, 5, 20, 0.3).skewed(), 0).against(scipy, pykdtree).aiming(1))
	register(exactRace(blobClasses(60_000, 13, 20, 0.3), 4_000).against(pykdtree, flat, intelex).aiming(1))
	register(exactRace(blobClasses(60_000, 37, 50, 0.02), 4_000).against(pykdtree, flat, intelex).aiming(1))
	register(exactRace(blobClasses(30_000, 129, 64, 0.3), 4_000).against(flat, intelex, sklearn).aiming(1))
	register(exactRace(blobClasses(12_000, 768, 16, 0.5), 0).against(flat, intelex).aiming(1))

	register(hashRace(realClasses("forest", "Forest"), 20_000, byAccuracy).against(ivf, hnsw, usearch).aiming(3).against(untuned))
	register(hashRace(realClasses("poker", "Poker"), 20_000, byAccuracy).against(ivf, hnsw).aiming(3).against(untuned))
	register(hashRace(blobClasses(60_000, 128, 512, 0.2), 0, byRecall).against(ivf, hnsw, usearch).aiming(1).against(untuned))
	register(hashRace(blobClasses(60_000, 31, 10, 0.3), 0, byRecall).against(ivf, hnsw).aiming(1).against(untuned))
	register(hashRace(blobClasses(20_000, 768, 40, 0.05), 0, byRecall).against(ivf, hnsw).aiming(1).against(untuned))

	register(knnCommand(blobClasses(500_000, 4, 10, 0.1), Peer{Name: "pandas and pykdtree", Function: "knn.pandas_pykdtree"}))
	register(knnCommand(blobClasses(10_000, 301, 10, 2), Peer{Name: "pandas and faiss flat", Function: "knn.pandas_faiss"}))
}

// labelled is a table with classes, which a race splits 7:3 and scales by min-max.
type labelled struct {
	name, text string
	load       func(context.Context) (*mat.Dense, []int, error)
}

func realClasses(name, text string) labelled {
	return labelled{name, text, func(ctx context.Context) (*mat.Dense, []int, error) {
		set, err := catalog.Catalog{}.Table(ctx, name)
		if err != nil {
			return nil, nil, err
		}
		if set.StandIn {
			return nil, nil, fmt.Errorf("%w: %s", ErrNoData, set.Note)
		}
		return set.X, set.Labels, nil
	}}
}

func blobClasses(n, cols, centers int, deviation float64) labelled {
	s := generated(n, cols, centers, deviation)
	return labelled{s.name, fmt.Sprintf("%s, %d blobs of deviation %g", s.text, centers, deviation), func(context.Context) (*mat.Dense, []int, error) {
		x, labels := blobs(n, cols, centers, deviation)
		return x, labels, nil
	}}
}

func (l labelled) skewed() labelled {
	return labelled{"skewed", l.text + ", log-normal", func(ctx context.Context) (*mat.Dense, []int, error) {
		x, labels, err := l.load(ctx)
		x.Apply(func(_, _ int, v float64) float64 { return math.Exp(3 * v) }, x)
		return x, labels, err
	}}
}

func (l labelled) split(ctx context.Context) (*classify.Split, error) {
	x, labels, err := l.load(ctx)
	if err != nil {
		return nil, err
	}
	return classify.RandomSplit(x, labels, 0.7, scale.MinMax, 1)
}

// comparedQueries is the most queries on which answers are compared.
const comparedQueries = 4_000

// A peer answers only the first asked queries, if that is not 0, and its time for the rest is scaled.
func sampling(asked int) string {
	if asked == 0 {
		return ""
	}
	return "; peers' query times scaled from " + output.Count(asked)
}

func exactRace(l labelled, asked int) Race {
	return Race{
		Name: "knn-exact-" + l.name, Work: "exact 5-NN, " + l.text + sampling(asked), Prepare: l.saved(asked, byRecall),
		Quarry: onSplit(func(ctx context.Context, s *savedSplit) (func() Answer, error) {
			model, err := knn.Fit(ctx, s.Train, s.TrainLabels, knn.Config{})
			if err != nil {
				return nil, err
			}
			found, err := model.Neighbors(ctx, s.Test, engine.Options{})
			return func() Answer {
				sums := Answer{}
				for at, distance := range found.Distances[:len(s.exactLabels)*found.K] {
					sums[fmt.Sprint("distance ", at%found.K+1)] += distance
				}
				return sums
			}, err
		}),
		Agree: Within(1e-5),
	}
}

// bar is what an approximate method must reach. Each entrant is tuned to it, untimed.
type bar bool

const (
	byRecall   bar = true
	byAccuracy bar = false
)

func (b bar) String() string {
	if b == byRecall {
		return "at a recall of 0.9"
	}
	return "within 1 point of exact accuracy"
}

func (b bar) metBy(a Answer, exactAccuracy float64) bool {
	if b == byRecall {
		return a["recall"] >= 0.9
	}
	return a["accuracy"] >= exactAccuracy-0.01
}

// hashRace tunes hash as it does the peers.
func hashRace(l labelled, asked int, b bar) Race {
	return Race{
		Name: "knn-hash-" + l.name, Work: fmt.Sprintf("5-NN %v, %s%s", b, l.text, sampling(asked)),
		Prepare: func(ctx context.Context, dir string) error {
			if err := l.saved(asked, b)(ctx, dir); err != nil {
				return err
			}
			return b.saveProbes(ctx, dir)
		},
		Quarry: func(ctx context.Context, dir string) (Entry, error) {
			probes, err := loadLabels(dir, "probes")
			if err != nil {
				return nil, err
			}
			return onSplit(hashEntry(probes[0]))(ctx, dir)
		},
		Agree: func(ours, theirs Answer) error {
			if !b.metBy(ours, ours["exact accuracy"]) || !b.metBy(theirs, ours["exact accuracy"]) {
				return fmt.Errorf("one is not %v: it has %v, and we have %v", b, theirs, ours)
			}
			return nil
		},
	}
}

// probeSteps is PROBES of python/knn.py.
var probeSteps = []int{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256}

// saveProbes finds the fewest probes with which hash meets the bar on the compared queries.
func (b bar) saveProbes(ctx context.Context, dir string) error {
	s, err := loadSplit(dir)
	if err != nil {
		return err
	}
	s.Test = firstRows(s.Test, len(s.exactLabels))
	for _, probes := range probeSteps {
		answer, err := hashEntry(probes)(ctx, s)
		if err != nil {
			return err
		}
		if a := answer(); b.metBy(a, a["exact accuracy"]) {
			return saveLabels(dir, "probes", []int{probes})
		}
	}
	return fmt.Errorf("hash is never %v", b)
}

// hashEntry leaves it to hash to choose its probes, or exact search, if they are 0.
func hashEntry(probes int) splitWork {
	return func(ctx context.Context, s *savedSplit) (func() Answer, error) {
		model, err := knn.Fit(ctx, s.Train, s.TrainLabels, knn.Config{Method: knn.Hash, Probes: probes})
		if err != nil {
			return nil, err
		}
		found, err := model.Neighbors(ctx, s.Test, engine.Options{})
		return func() Answer {
			labels, err := model.Predict(ctx, firstRows(s.Test, len(s.exactLabels)), engine.Options{})
			if err != nil {
				return nil // which fails the race
			}
			return Answer{
				"effort":         float64(model.Info().Probes),
				"recall":         shareOf(len(labels)*found.K, func(at int) bool { return found.Distances[at] <= s.reach.At(at/found.K, 0) }),
				"accuracy":       shareOf(len(labels), func(i int) bool { return labels[i] == s.TestLabels[i] }),
				"exact accuracy": shareOf(len(labels), func(i int) bool { return s.exactLabels[i] == s.TestLabels[i] }),
			}
		}, err
	}
}

func shareOf(n int, holds func(int) bool) (share float64) {
	for i := range n {
		if holds(i) {
			share++
		}
	}
	return share / float64(n)
}

func firstRows(x *mat.Dense, n int) *mat.Dense {
	all := rows.Of(x)
	return all.Slice(0, min(n, all.Len())).Matrix()
}

// saved is a [Race.Prepare] that writes a [savedSplit], and the peers' settings.
func (l labelled) saved(asked int, b bar) func(context.Context, string) error {
	return func(ctx context.Context, dir string) error {
		s, err := l.split(ctx)
		if err != nil {
			return err
		}
		model, err := knn.Fit(ctx, s.Train, s.TrainLabels, knn.Config{})
		if err != nil {
			return err
		}
		exact, errLabels := model.Predict(ctx, firstRows(s.Test, comparedQueries), engine.Options{})
		found, errFound := model.Neighbors(ctx, firstRows(s.Test, comparedQueries), engine.Options{})
		if err := errors.Join(errLabels, errFound); err != nil {
			return err
		}
		all := matrices{
			"train": s.Train, "test": s.Test, "asked": scalar(float64(len(s.TestLabels))), "by-recall": scalar(0),
			"reach": mat.NewDense(len(exact), 1, mat.Col(nil, found.K-1, mat.NewDense(len(exact), found.K, found.Distances))),
		}
		if asked > 0 {
			all["asked"] = scalar(float64(asked))
		}
		if b == byRecall {
			all["by-recall"] = scalar(1)
		}
		return errors.Join(saveMatrices(dir, all),
			saveLabels(dir, "train-labels", s.TrainLabels), saveLabels(dir, "test-labels", s.TestLabels), saveLabels(dir, "exact-labels", exact))
	}
}

// savedSplit is a split, with the exact method's label and the distance to its
// last neighbour for each compared query.
type savedSplit struct {
	classify.Split
	exactLabels []int
	reach       *mat.Dense
}

func loadSplit(dir string) (*savedSplit, error) {
	var (
		s    savedSplit
		errs [6]error
	)
	s.Train, errs[0] = loadMatrix(dir, "train")
	s.Test, errs[1] = loadMatrix(dir, "test")
	s.TrainLabels, errs[2] = loadLabels(dir, "train-labels")
	s.TestLabels, errs[3] = loadLabels(dir, "test-labels")
	s.exactLabels, errs[4] = loadLabels(dir, "exact-labels")
	s.reach, errs[5] = loadMatrix(dir, "reach")
	return &s, errors.Join(errs[:]...)
}

type splitWork func(context.Context, *savedSplit) (func() Answer, error)

// onSplit makes an entrant of work on a saved split.
func onSplit(work splitWork) func(context.Context, string) (Entry, error) {
	return func(ctx context.Context, dir string) (Entry, error) {
		s, err := loadSplit(dir)
		return func() (func() Answer, error) { return work(ctx, s) }, err
	}
}

// knnCommand is quarry knn, from two CSV files to the accuracy.
func knnCommand(l labelled, peer Peer) Race {
	peer.Package, peer.Target = "pandas", 1
	write := func(path string, x *mat.Dense, labels []int) error {
		var table mat.Dense
		table.Augment(x, columnOf(labels))
		return output.Write(path, func(w io.Writer) error { return csvFile{decimals: allDigits}.write(w, rows.Of(&table)) })
	}
	return Race{
		Name: "knn-csv-" + l.name, Work: "quarry knn, from CSV to the accuracy, " + l.text, Peers: []Peer{peer}, Agree: Within(0.005), // float32 breaks a few ties otherwise
		Prepare: func(ctx context.Context, dir string) error {
			s, err := l.split(ctx)
			if err != nil {
				return err
			}
			return errors.Join(write(filepath.Join(dir, "train.csv"), s.Train, s.TrainLabels), write(filepath.Join(dir, "test.csv"), s.Test, s.TestLabels))
		},
		Quarry: func(ctx context.Context, dir string) (Entry, error) {
			return func() (func() Answer, error) {
				r, err := knnjob.Run(ctx, filepath.Join(dir, "train.csv"), filepath.Join(dir, "test.csv"), knnjob.Config{})
				return func() Answer { return Answer{"rows": float64(r.Rows), "accuracy": r.Accuracy} }, err
			}, nil
		},
	}
}
