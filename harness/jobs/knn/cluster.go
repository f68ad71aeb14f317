package knn

import (
	"context"
	"fmt"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/knn"
	"github.com/quarry/quarry/algos/kv"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/progress"
)

// runOnCluster is [Run] with the rows left on the workers. Each worker builds the
// model for itself, which takes about as long as receiving it would.
func runOnCluster(ctx context.Context, trainPath, testPath string, cfg Config) (*Result, error) {
	progress.Report(ctx, "reading %s", input.Name(trainPath))
	train, err := table.Keep(ctx, cfg.Engine, trainPath, cfg.Table)
	if err != nil {
		return nil, err
	}
	known := trainingClasses(namesOf(train.Labels))
	r := newResult(trainPath, train.Report, known, train.Labels.Hashes.Len(), cfg.Scale)

	test := train
	if testPath != "" {
		progress.Report(ctx, "reading %s", input.Name(testPath))
		if test, err = table.Keep(ctx, cfg.Engine, testPath, cfg.matching(train.Schema)); err != nil {
			return nil, err
		}
		_, notes := known.numberCounted(namesOf(test.Labels), func(i int) int { return test.Labels.Counts[i].Rows })
		r.Report.Notes = slices.Concat(r.Report.Notes, test.Notes, about(testPath, notes))
	}
	r.Rows, _ = test.X.Dims()
	plan := &lesson{Train: train.X, Labels: train.Labels, Classes: known.numbers, Settings: settingsOf(cfg.Config)}
	var total outcome
	if plan.Scaler, err = scale.FitSource(ctx, train.X, cfg.Scale, cfg.Options); err == nil && test == train {
		total, err = r.validateOnCluster(ctx, plan, cfg)
	} else if err == nil {
		total, err = r.classifyOnCluster(ctx, plan, test, cfg)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name(trainPath), err)
	}
	r.record(cfg, total.Account)
	r.Skipped, r.Score = test.Skipped, total.Pairs.score(known.names)
	r.Labels.Kept = &output.KeptLabels{Values: total.Labels, Names: r.Labels.Names, Runs: test.Runs}
	r.scaler, r.training = plan.Scaler, func() (rows.Block, []int, error) { return plan.scaled(engine.OnDriver(ctx, cfg.Engine)) }
	return r, nil
}

func namesOf(labels table.KeptLabels) (names []string) {
	for _, count := range labels.Counts {
		names = append(names, count.Label)
	}
	return names
}

func (r *Result) classifyOnCluster(ctx context.Context, plan *lesson, test *table.Kept, cfg Config) (total outcome, err error) {
	progress.Report(ctx, "classifying %s", output.Plural(r.Rows, "row"))
	var loaded []knn.Info
	if cfg.Store != nil { // one worker loads it, and the others find the model there
		ref, release := kv.Lend(cfg.Store)
		defer release()
		plan.Store = &ref
		if loaded, err = engine.Collect(ctx, cfg.Engine, engine.Map(engine.From([]int{0}), loadStoreTask, plan)); err != nil {
			return total, err
		}
	}
	plan.TestLabels = test.Labels.Counts
	err = engine.Each(ctx, cfg.Engine, engine.Map(engine.From(batchesOf(test, cfg.Config)), classifyTask, plan), total.add)
	if err == nil && loaded != nil {
		total.Account.Info = loaded[0]
	}
	return total, err
}

// batchesOf divides the test rows. Hash has one more batch, on which to measure its recall.
func batchesOf(test *table.Kept, cfg knn.Config) (batches []batch) {
	n, cols := test.X.Dims()
	size, truth := rows.PartitionRows(n, cols), test.Labels.Hashes
	for values := range test.X.Values.Chunks(size * cols) {
		b := batch{First: len(batches) * size, Values: values}
		b.Truth, truth = truth.Cut(size)
		batches = append(batches, b)
	}
	if cfg.Method != knn.Hash {
		return batches
	}
	sample := batch{ForRecall: true}
	for _, i := range knn.RecallSample(n, cfg.Seed) {
		_, from := batches[i/size].Values.Cut(i % size * cols)
		row, _ := from.Cut(cols)
		sample.Values = append(sample.Values, row...)
	}
	return append(batches, sample)
}

func (r *Result) validateOnCluster(ctx context.Context, plan *lesson, cfg Config) (total outcome, err error) {
	folding, err := cfg.validation(r.Rows)
	if err != nil {
		return total, err
	}
	progress.Report(ctx, "cross-validating %s", output.Plural(r.Rows, "row"))
	r.Folds = folding.FoldsFor(r.Rows)
	plan.Folds = r.Folds
	// If that is no fit number of folds, the first task says so.
	folds := engine.From(make([]struct{}, min(max(r.Folds, 1), r.Rows)))
	err = engine.Each(ctx, cfg.Engine, engine.Map(engine.Shuffle(engine.Map(folds, foldTask, plan), 1), joinFoldsTask, plan), total.add)
	return total, err
}
