// Package knn replays Zhai et al. (2018): k-nearest-neighbour classification by
// SimHash signatures kept in HBase.
package knn

import "github.com/quarry/quarry/harness/experiment"

// Paper is the replay.
var Paper = &experiment.Paper{
	Name:     "knn",
	Title:    "k-nearest neighbours with SimHash and HBase",
	Citation: "Zhai Junhai et al., 2018, doi:10.6040/j.issn.1672-3961.0.2017.414",

	Method: "HS-K-NN gives each row a SimHash signature, and stores each training label as one version of the HBase cell under that key. " +
		"A test row gets the majority of the labels under its own signature, so no distance is ever computed. " +
		"Its baselines are exact: MR-K-NN on MapReduce and Spark-K-NN (kNN-IS) scan every training row for every test row.",
	Reconstructed: "The paper's text hashes each component and its example takes the binary form, and it gives no signature length. " +
		"We try both readings at seven lengths, and give it the best on held-out training rows. " +
		"It has no rule for a missing key or a tie: ours are the training majority and the lowest label. " +
		"K = 5, min-max scaling and Landsat as the Statlog set are ours too. Its tables are missing from the text that we have, so no published number stands beside ours.",
	Improved: "Quarry's default, `exact`, gives the baselines' answer from a tree that skips almost all rows. " +
		"`hash` is the paper's idea with signatures that keep closeness: it scans the few nearest buckets of the same store, and ranks their rows exactly.",

	Parameters: defaults,
	Cluster:    "knn",
	Colors:     []string{paperName, mapReduceName, exactName, hashName, sparkName},
	Claims:     claims(),
	Gains:      gains(),

	Experiments: []experiment.Experiment{
		experiment.New("cells", describeCells),
		experiment.New("hardware", describeCluster),
		overSets("sets", loadSet, describeSets),
		overSets("signatures", sweepSignatures, signatureTables),
		timesOn(cmc), timesOn(statlog), timesOn(forest), timesOn(skin), timesOn(poker),
		overSets("accuracy", compare, accuracyTables),
		overSets("significance", runTrials, significanceTable),
		experiment.New("break-even", breakEven),
	},

	Index: []experiment.Item{
		{Name: "table1", Title: "Cells with versions"},
		{Name: "table2", Title: "The store's rows and their votes"},
		{Name: "table3", Title: "The data sets"},
		{Name: "table4", Title: "Run time on Cmc"},
		{Name: "table5", Title: "Run time on Statlog"},
		{Name: "table6", Title: "The cluster"},
		{Name: "table7", Title: "The nodes' roles under Hadoop"},
		{Name: "table8", Title: "The nodes' roles under Spark", Table: "table7"},
		{Name: "table9", Title: "The nodes' roles under HBase", Table: "table7"},
		{Name: "table10", Title: "Run time on Forest"},
		{Name: "table11", Title: "Run time on Skin"},
		{Name: "table12", Title: "Run time on Poker"},
		{Name: "table13", Title: "Test accuracy"},
	},
}
