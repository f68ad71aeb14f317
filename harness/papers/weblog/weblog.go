// Package weblog replays Qi, Zhu and Song (2023): k-means on web logs, started
// by feature transition probabilities, on Spark.
package weblog

import "github.com/quarry/quarry/harness/experiment"

// Paper is the replay.
var Paper = &experiment.Paper{
	Name:     "weblog",
	Title:    "Clustering web logs by feature transition probabilities",
	Citation: "Qi Wen, Zhu Xiyuan and Song Jie, Journal of Chinese Computer Systems, 2023",

	Method: "The paper cuts an access log into blocks of consecutive requests and makes a vector of each. " +
		"It takes the k with the best mean silhouette, and runs k-means in two phases on Spark: " +
		"the first moves k random centres by transition probabilities, and the second is Lloyd's algorithm. " +
		"Its baseline, its reference [11], starts Lloyd's algorithm from an agglomerative clustering.",
	Reconstructed: "The formulas of phase 1 are missing from the text that we have. Its remaining terms are those of ant-colony k-means, " +
		"so phase 1 is **our reconstruction** along those lines. We try two readings over a small grid and give the paper the best. " +
		"The features, the sizes of sets A, B and C, the partitions and the sample that [11] agglomerates are ours too: the paper gives none of them.",
	Improved: "Quarry's default takes the best of ten greedy k-means++ starts on a sample, and then skips the rows that provably keep their centre. " +
		"`quarry visitors` clusters visits instead of blocks, so that a cluster is a kind of visitor.",

	Parameters: defaults,
	Cluster:    "weblog",
	Claims:     claims,
	Gains:      gains,
	Colors:     []string{paperName, hierarchicalName, defaultName, lloydName},

	Experiments: []experiment.Experiment{
		experiment.New("log", describeLog),
		experiment.New("hardware", describeCluster),
		experiment.New("clusters", describeClusters),
		experiment.New("phase1", tunePhase1),
		onStudy("speedup", speedup),
		onStudy("time", runTime),
		onStudy("break-even", breakEven),
		onStudy("samples", sampleSizes),
		onStudy("classifiers", separability),
		onStudy("starts", starts),
		onStudy("planted", planted),
	},

	Index: []experiment.Item{
		{Name: "table1", Title: "The fields of a log entry"},
		{Name: "table2", Title: "Some records after parsing"},
		{Name: "fig1", Title: "The ten busiest hosts"},
		{Name: "fig2", Title: "The flow of the method", Mermaid: flow},
		{Name: "table3", Title: "The cluster"},
		{Name: "fig3", Title: "Speedup and efficiency by number of workers"},
		{Name: "fig4", Title: "Run time"},
		{Name: "fig5", Title: "Sensitivity against [11]"},
		{Name: "fig6", Title: "Specificity against [11]"},
		{Name: "fig7", Title: "Accuracy against [11]"},
	},
}

const flow = `flowchart TD
    parse["accesslog.Parser: lines to requests"] --> vectors["blocks.Of: a scaled vector for each block"]
    vectors --> best["Vectors.Best: select the features"]
    best --> k["silhouette.Score: choose k"]
    k --> start["kmeans.Fit: k random rows as centres"]
    start --> move["Phase 1, task kmeans.transition: each row takes its likeliest centre and lays a trail"]
    move --> merge["Driver: add up the partitions, move the centres"]
    merge -->|the error still changes| move
    merge -->|settled| assign["Phase 2, task kmeans.assign: each row takes its nearest centre"]
    assign --> update["Driver: add up the partitions, move the centres"]
    update -->|the centres still move| assign
    update -->|settled| predict["Model.Predict: label new vectors"]`
