package knn

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/quarry/quarry/algos/simhash"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

const guessName = "largest class"

// comparison is the trials on a set, with HS-K-NN's other signatures.
type comparison struct {
	*trials
	signatures []*run
}

func compare(ctx context.Context, env *experiment.Env, p parameters, from source) (comparison, error) {
	s, err := sweepSignatures(ctx, env, p, from)
	if err != nil {
		return comparison{}, err
	}
	t, err := runTrials(ctx, env, p, from)
	return comparison{t, s.runs}, err
}

func accuracyTables(all []comparison) (results.Set, error) {
	return results.Set{accuracyTable(all), bucketTable(all), tradeOffTable(all)}, nil
}

func accuracyTable(all []comparison) *results.Table {
	table := results.New("table13", "Test accuracy", results.Text("set"), results.Text("method"),
		results.Float("accuracy", "%"), results.Float("low", "%"), results.Float("high", "%"))
	table.Note = "Low and high are the worst and the best piece. The last method always names the largest training class."
	for _, t := range all {
		for _, e := range t.entries() {
			table.Add(t.name, e.name, e.overall, slices.Min(e.accuracy), slices.Max(e.accuracy))
		}
		table.Add(t.name, guessName, t.guessing(), nil, nil)
	}
	table.Draw(chart.Panel{
		Kind: chart.Bars, X: chart.Axis{Column: "set"}, Y: chart.Axis{Column: "accuracy", Include: []float64{0, 100}},
		Series: "method", Low: "low", High: "high",
	}).Chart.Note = "A whisker runs from the worst piece of the test rows to the best."
	return table
}

// bucketTable shows why HS-K-NN loses accuracy where hash does not.
func bucketTable(all []comparison) *results.Table {
	table := results.New("buckets", "What the buckets hold", results.Text("set"), results.Text("method"), results.Text("setting"),
		results.Int("buckets", ""), results.Float("mean_bucket", "rows"), results.Int("largest_bucket", "rows"),
		results.Float("fallbacks", "%"), results.Float("recall", ""), results.Float("below_exact", "points"))
	table.Note = "A large HS-K-NN bucket votes much as the whole training set does, and a test row that meets no bucket falls back on the training majority. " +
		"Hash ranks its buckets' rows by distance, so their size costs it only time. Its recall is measured on a sample of the test rows."
	for _, t := range all {
		add := func(name, setting string, r *run, recall any) {
			table.Add(t.name, name, setting, r.info.Buckets, float64(len(t.TrainLabels))/float64(r.info.Buckets), r.info.LargestBucket,
				percent(r.fallbacks, len(t.TestLabels)), recall, t.exact.overall-r.overall)
		}
		add(paperName, fmt.Sprintf("%d bits, %s", t.paper.info.SimHash.Bits, t.paper.info.SimHash.Reading), t.paper, nil)
		probes := fmt.Sprintf("%d probes", t.hash.info.Probes)
		if t.hash.info.Exact {
			probes = "all in reach"
		}
		add(hashName, probes, t.hash, t.hash.recall.Share)
	}
	return table
}

func tradeOffTable(all []comparison) *results.Table {
	table := results.New("accuracy-against-time", "Accuracy against time", results.Text("set"), results.Text("method"),
		results.Int("bits", ""), results.Basis(), results.Float("time", "s"), results.Float("accuracy", "%"))
	table.Note = "The time is CPU time for the build and all pieces. HS-K-NN has a point for each signature length."
	for _, t := range all {
		for _, e := range t.distinct() {
			if e.name != paperName {
				table.Add(t.name, e.name, nil, results.Measured, floats.Sum(e.seconds()), e.overall)
			}
		}
		for _, r := range t.signatures {
			table.Add(t.name, readingName(r.info.SimHash.Reading), r.info.SimHash.Bits, results.Measured, floats.Sum(r.seconds()), r.overall)
		}
	}
	table.Draw(chart.Panel{
		Kind: chart.Scatter, X: chart.Axis{Column: "time", Label: "CPU time", Log: true, Free: true}, Y: chart.Axis{Column: "accuracy", Free: true},
		Series: "method", Facet: "set",
	}).Chart.Colors = []string{readingName(simhash.Binary), baselinesName, exactName, hashName, readingName(simhash.Hashed)}
	return table
}

func readingName(reading simhash.Reading) string { return paperName + ", " + string(reading) }

func signatureTables(all []*sweep) (results.Set, error) {
	table := results.New("signatures", "HS-K-NN by signature length", results.Text("set"), results.Text("reading"), results.Int("bits", ""),
		results.Int("buckets", ""), results.Float("largest_bucket", "%"), results.Float("misses", "%"), results.Float("accuracy", "%"), results.Text("chosen"))
	table.Note = "Short signatures put unlike rows into a few large buckets, and long ones leave test rows with no bucket. " +
		"The chosen signature did best on held-out training rows; the accuracy shown is on the test rows."
	for _, s := range all {
		for _, r := range s.runs {
			table.Add(s.name, r.info.SimHash.Reading, r.info.SimHash.Bits, r.info.Buckets, percent(r.info.LargestBucket, len(s.TrainLabels)),
				percent(r.fallbacks, len(s.TestLabels)), r.overall, map[bool]string{true: "yes"}[r.info.SimHash == s.chosen])
		}
	}
	var panels []chart.Panel
	for _, reading := range slices.Compact(table.Texts("reading")[:len(all[0].runs)]) {
		for _, column := range []string{"accuracy", "misses"} {
			panels = append(panels, chart.Panel{
				Kind: chart.Lines, Title: fmt.Sprintf("The %s reading: %s", reading, column), Where: map[string]string{"reading": reading}, Series: "set",
				X: chart.Axis{Column: "bits", Log: true}, Y: chart.Axis{Column: column, Include: []float64{0, 100}},
			})
		}
	}
	return results.Set{table.Draw(panels...)}, nil
}
