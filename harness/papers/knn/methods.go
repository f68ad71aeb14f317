package knn

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/knn"
	"github.com/quarry/quarry/algos/kv"
	"github.com/quarry/quarry/algos/simhash"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/progress"
	"github.com/quarry/quarry/harness/sim"
)

// The methods, as the tables name them.
const (
	mapReduceName = "MR-K-NN"
	sparkName     = "Spark-K-NN"
	paperName     = "HS-K-NN"
	exactName     = "exact"
	hashName      = "hash"
	// baselinesName stands for both where they share their measurements.
	baselinesName = "MR- and Spark-K-NN"
)

// run is one method on a set: what it answered, and each time that it was timed.
type run struct {
	info      knn.Info
	accuracy  []float64 // of each piece, in per cent
	overall   float64
	fallbacks int
	recall    knn.Recall // of hash
	timings   []timing   // the quickest first
}

// timing is the trace of a build, and then that of each piece of the test rows.
type timing []*sim.Trace

func (t timing) cpu() (total time.Duration) {
	for _, trace := range t {
		total += trace.CPU()
	}
	return total
}

// The times after which a method is not run again. Only the trials decide verdicts.
const (
	enoughForTrial = 1500 * time.Millisecond
	enoughForSweep = 20 * time.Millisecond
)

// runAll runs the methods in turn, and the quick ones again.
func (s *set) runAll(ctx context.Context, p parameters, enough time.Duration, methods ...knn.Config) ([]*run, error) {
	runs := make([]*run, len(methods))
	err := experiment.Rounds{Repeats: p.Repeats, Enough: enough}.Run(ctx, len(methods), func(i, repeat int) error {
		cfg := methods[i]
		cfg.K, cfg.Seed = p.Neighbors, p.Seed
		model, answers, traces, err := s.record(ctx, cfg, p.Pieces)
		if err == nil && repeat == 0 {
			runs[i], err = s.score(ctx, model, answers)
		}
		if err != nil {
			return fmt.Errorf("%s on %s: %w", cfg.Method, s.name, err)
		}
		runs[i].timings = append(runs[i].timings, traces)
		slices.SortFunc(runs[i].timings, func(a, b timing) int { return cmp.Compare(a.cpu(), b.cpu()) })
		return nil
	})
	return runs, err
}

// record builds a model and classifies each piece.
func (s *set) record(ctx context.Context, cfg knn.Config, pieces int) (model *knn.Model, answers []knn.Result, traces timing, err error) {
	answers, traces = make([]knn.Result, pieces), make(timing, 1+pieces)
	if cfg.Method == knn.Hash { // which then keeps to its buckets, even where the tree is quicker
		cfg.Store = new(kv.Memory)
	}
	runtime.GC() // so that no method pays for the one before
	traces[0], err = sim.Record(0, func(on engine.Options) (err error) {
		cfg.Options = on
		model, err = knn.Fit(ctx, s.Train, s.TrainLabels, cfg)
		return err
	})
	if cfg.Method == knn.MapReduce {
		// Its Fit only numbers the rows so that ties fall as in exact, which the paper's baselines do not do.
		traces[0] = new(sim.Trace)
	}
	for i := 0; i < pieces && err == nil; i++ {
		progress.Report(ctx, "%s on %s: piece %d of %d", cfg.Method, s.name, i+1, pieces)
		queries, _ := s.piece(i, pieces)
		traces[1+i], err = sim.Record(0, func(on engine.Options) (err error) {
			answers[i], err = model.Classify(ctx, queries, on)
			return err
		})
	}
	return model, answers, traces, err
}

func (s *set) score(ctx context.Context, model *knn.Model, answers []knn.Result) (r *run, err error) {
	r = &run{info: model.Info()}
	var predicted []int
	for i, answer := range answers {
		_, truth := s.piece(i, len(answers))
		r.accuracy = append(r.accuracy, percentRight(truth, answer.Labels))
		predicted, r.fallbacks = append(predicted, answer.Labels...), r.fallbacks+answer.Fallbacks
	}
	if r.overall = percentRight(s.TestLabels, predicted); r.info.Method == knn.Hash {
		r.recall, err = model.Recall(ctx, s.Test, engine.Options{})
	}
	return r, err
}

// seconds returns each piece's CPU time in the middle timing, with an equal share of the build's.
func (r *run) seconds() []float64 {
	middle := r.timings[len(r.timings)/2]
	times := make([]float64, len(middle)-1)
	for i, piece := range middle[1:] {
		times[i] = piece.CPU().Seconds() + middle[0].CPU().Seconds()/float64(len(times))
	}
	return times
}

// chooseSignature returns the set, and HS-K-NN with the signature that does best on held-out training rows.
func chooseSignature(ctx context.Context, env *experiment.Env, p parameters, from source) (*set, knn.Config, error) {
	s, err := loadSet(ctx, env, p, from)
	if err != nil {
		return nil, knn.Config{}, err
	}
	paper, err := experiment.Shared(env, "signature "+from.name, func(*experiment.Env) (knn.Config, error) {
		progress.Report(ctx, "choosing the signature for %s", s.name)
		cfg := knn.Config{Method: knn.Paper}
		tuned, err := knn.Fit(ctx, s.Train, s.TrainLabels, cfg)
		if err == nil {
			cfg.SimHash = tuned.Info().SimHash
		}
		return cfg, err
	})
	return s, paper, err
}

// sweep is HS-K-NN on one set with every signature.
type sweep struct {
	*set
	runs   []*run
	chosen simhash.Config
}

func sweepSignatures(ctx context.Context, env *experiment.Env, p parameters, from source) (*sweep, error) {
	return experiment.Shared(env, "sweep "+from.name, func(env *experiment.Env) (*sweep, error) {
		s, paper, err := chooseSignature(ctx, env, p, from)
		if err != nil {
			return nil, err
		}
		var methods []knn.Config
		for _, signature := range knn.Signatures() {
			methods = append(methods, knn.Config{Method: knn.Paper, SimHash: signature})
		}
		runs, err := s.runAll(ctx, p, enoughForSweep, methods...)
		return &sweep{s, runs, paper.SimHash}, err
	})
}

// trials is every method on one set.
type trials struct {
	*set
	// baseline serves for both. A trial loads the splits and scans them for one
	// piece, and on that the two run the same tasks: they differ in what the
	// framework costs and puts on disk, which is the simulator's part.
	baseline           *run
	paper, exact, hash *run
}

func runTrials(ctx context.Context, env *experiment.Env, p parameters, from source) (*trials, error) {
	return experiment.Shared(env, "trials "+from.name, func(env *experiment.Env) (*trials, error) {
		s, paper, err := chooseSignature(ctx, env, p, from)
		if err != nil {
			return nil, err
		}
		cluster := from.cluster(env)
		baseline := knn.Config{Method: knn.MapReduce, Splits: cmp.Or(p.Splits, min(cluster.Nodes*cluster.Cores, mostSplits))}
		runs, err := s.runAll(ctx, p, enoughForTrial, baseline, paper, knn.Config{Method: knn.Exact}, knn.Config{Method: knn.Hash})
		if err != nil {
			return nil, err
		}
		t := &trials{s, runs[0], runs[1], runs[2], runs[3]}
		if !slices.Equal(t.exact.accuracy, t.baseline.accuracy) {
			return nil, fmt.Errorf("on %s the exact methods disagree: %v against %v", t.name, t.exact.accuracy, t.baseline.accuracy)
		}
		return t, nil
	})
}

// entry is a method's run, with the profile under which it is priced.
type entry struct {
	name, profile string
	*run
}

func (t *trials) entries() []entry {
	return []entry{
		{mapReduceName, "hadoop", t.baseline}, {sparkName, "spark", t.baseline}, {paperName, "hbase", t.paper},
		{exactName, "spark", t.exact}, {hashName, "hbase", t.hash},
	}
}

// distinct is entries with the baselines as one.
func (t *trials) distinct() []entry {
	entries := t.entries()[1:]
	entries[0].name = baselinesName
	return entries
}
