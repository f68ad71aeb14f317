// Package stream replays Niu and Zhang: DBS-Stream, density clustering of a
// stream on Storm, against CluStream.
package stream

import "github.com/quarry/quarry/harness/experiment"

// Paper is the replay.
var Paper = &experiment.Paper{
	Name:     "stream",
	Title:    "DBS-Stream: density clustering of a stream on Storm",
	Citation: "Niu Liyuan and Zhang Guiyun, Tianjin Normal University",

	Method: "The paper deals a stream to local nodes. At each tick they run DBSCAN, drop the noise and send the rest to a centre, " +
		"which merges it into the global clusters. A query runs DBSCAN on what the centre holds. The baseline is CluStream, and the data is Yeast, resampled at 100 rows a second.",
	Reconstructed: "The paper gives no parameter, and defines neither accuracy nor pressure. We take purity without noise and ARI on all rows, and busy time over the length of a tick. " +
		"The distributed CluStream is **our reconstruction**: each node sends the k-means micro-clusters of its rows. " +
		"Every method gets the best of twelve settings by ARI on one seed, and is scored on others.",
	Improved: "Quarry's default runs DBSCAN over the whole horizon, so the number of nodes does not thin its density. " +
		"It suggests its own eps, keeps summaries of a fixed size, and follows each cluster under one id.",

	Parameters: defaults,
	Cluster:    "stream",
	Colors:     []string{paperName, baselineName, defaultName, tunedName},
	Claims:     claims,
	Gains:      gains,

	Experiments: []experiment.Experiment{
		experiment.New("yeast", yeast),
		experiment.New("shapes", moonsAndRings),
		experiment.New("pictures", pictures),
		experiment.New("nodes", byNodes),
		experiment.New("pressure", pressure),
		experiment.New("time", runTime),
		experiment.New("memory", memory),
		experiment.New("break-even", breakEven),
	},

	Index: []experiment.Item{
		{Name: "fig1", Title: "The topology", Mermaid: flow},
		{Name: "fig2", Title: "Accuracy by number of points"},
		{Name: "fig3", Title: "Communication cost"},
		{Name: "fig4", Title: "Pressure by number of threads"},
		{Name: "fig5", Title: "Processing time"},
	},
}

const flow = `flowchart LR
    first["First rows and parameters"] --> init["dbsstream.New"]
    source["topology.Source: rows by tick"] --> deal["Deal evenly"]
    deal --> one["Local stage: DBSCAN"] --> exchange["topology.Exchange"]
    deal --> two["Local stage: DBSCAN"] --> exchange
    init --> global["Global stage: merge and delete"]
    exchange --> global --> query["Method.Query"] --> print["Config.Print"]
    queries["Config.Queries"] --> query`
