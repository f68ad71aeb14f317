// Package dedup replays Li and Wang (2020): cleaning near-duplicate log records
// with canopies and k-means, on Mahout.
package dedup

import "github.com/quarry/quarry/harness/experiment"

// Paper is the replay.
var Paper = &experiment.Paper{
	Name:     "dedup",
	Title:    "Cleaning near-duplicate log records with Mahout",
	Citation: "Li Biqiu and Wang Jiabin, 2020, doi:10.15913/j.cnki.kjycx.2020.20.005",

	Method: "The paper makes a TF-IDF vector of each log line, finds canopies by cosine distance with T1 = 0.76 and T2 = 0.38, " +
		"and runs k-means from their centres. A cluster is a group of duplicates. " +
		"It counts records: a true positive is a duplicate that is reported as one, of whatever line.",
	Reconstructed: "The paper's log is unpublished, so ours is **generated**, in Chinese and English, with known duplicates and look-alikes. " +
		"The first line of a group is kept. The paper names SNM and MPN but runs neither; their keys, window and threshold are ours. " +
		"On this log nearly every line founds a canopy, which makes the method quadratic, so at the larger sizes its canopies come from a sample of the lines.",
	Improved: "Quarry's default has two modes. For logs it learns from raw lines which positions vary, and groups lines by event. " +
		"For records it weighs each word by its rarity, forgives typos, abbreviations and order, and lets numbers count. " +
		"In both, every dropped line is within the threshold of a line that is kept.",

	Parameters: defaults,
	Cluster:    "dedup",
	Colors:     []string{paperName, snmName, defaultName, mpnName},
	Claims:     claims,
	Gains:      gains,

	Experiments: []experiment.Experiment{
		experiment.New("sizes", scoreBySize),
		experiment.New("draws", scoreByDraw),
		experiment.New("variants", scoreVariants),
		experiment.New("dump", dumpClusters),
		experiment.New("addresses", groupAddresses),
		experiment.New("thresholds", scoreByThreshold),
		experiment.New("loghub", scoreLoghub),
		experiment.New("time", runTime),
		experiment.New("speedup", speedup),
		experiment.New("break-even", breakEven),
	},

	Index: []experiment.Item{
		{Name: "fig1", Title: "The MapReduce framework", Mermaid: stages},
		{Name: "fig2", Title: "How Mahout starts", Omitted: "it shows Mahout's launch script, which has no counterpart here"},
		{Name: "fig3", Title: "k-means as tasks", Mermaid: kmeansTasks},
		{Name: "fig4", Title: "The flow of k-means", Mermaid: kmeansFlow},
		{Name: "fig5", Title: "The flow of the canopy algorithm", Mermaid: canopyFlow},
		{Name: "fig6", Title: "The flow of the experiment", Mermaid: flow},
		{Name: "fig7", Title: "Lines and their clusters"},
		{Name: "fig8", Title: "The lines of one cluster"},
		{Name: "table1", Title: "Precision"},
		{Name: "table2", Title: "Recall"},
		{Name: "table3", Title: "F1"},
	},
}

const (
	stages = `flowchart LR
    from["engine.From: partitions"] --> mapped["engine.Map: a task on each"]
    mapped --> shuffle["engine.Shuffle: regroup by key"]
    shuffle --> reduce["engine.Map: a task on each bucket"]
    reduce --> collect["engine.Collect: results in order"]`

	kmeansTasks = `flowchart TD
    driver["Driver: broadcast the centres"] --> task["Task canopy.kmeans: each split's mean and count by cluster"]
    task --> merge["Driver: combine the splits in order"]
    merge -->|again| driver
    merge -->|done| classify["Task canopy.classify: label every line"]`

	kmeansFlow = `flowchart TD
    start["Start from the canopies' means"] --> assign["Each line takes the centre with the largest cosine"]
    assign --> update["Each centre becomes the mean of its lines"]
    update -->|a centre moved more than delta| assign
    update -->|none did, or 200 iterations| done["Clusters"]`

	canopyFlow = `flowchart TD
    next["Take the next point"] --> join["It joins every canopy whose founder is nearer than T1"]
    join -->|a founder is nearer than T2| next
    join -->|none is| found["It founds a canopy"]
    found --> next
    next -->|no more points| means["Task canopy.map emits the means; canopy.reduce does the same to those"]`

	flow = `flowchart TD
    read["input.Open: decode GBK"] --> collapse["Task dedup.collapse: collapse exact copies"]
    collapse --> vectors["tfidf.Fit: tokens and weights"]
    vectors --> canopies["canopy.Fit: canopies, then k-means"]
    canopies --> keep["Keep the first line of each cluster"]
    keep --> score["metrics.Contingency: score against the truth"]`
)
