package metrics

// GroupingAccuracy is the share of rows whose cluster holds exactly the rows of
// their class.
func (t *Contingency) GroupingAccuracy() float64 {
	exact := 0
	for _, c := range t.cells {
		if c.count == max(t.classSizes[c.class], t.clusterSizes[c.cluster]) {
			exact += c.count
		}
	}
	return ratio(exact, t.rows)
}

// RecordScores judges a clustering as a claim about which rows are duplicates.
// It does not ask of what a row is a duplicate, so it flatters: where most rows
// are duplicates, one cluster of everything scores well.
type RecordScores struct {
	// Precision is the share of reported duplicates that are true ones; it is 1
	// when none is reported.
	Precision float64 `json:"precision"`
	// Recall is the share of true duplicates that are reported; it is 1 when
	// there is none.
	Recall float64 `json:"recall"`
	F1     float64 `json:"f1"`
}

// PerRecord scores the rows reported as duplicates. A row is a true duplicate if
// an earlier row has its class, and a reported one if an earlier row has its cluster.
func (t *Contingency) PerRecord() RecordScores {
	// Only a cell's first row can be the first of its class or cluster, and cells,
	// classes and clusters are all numbered in order of appearance.
	var classes, clusters, both int
	for _, c := range t.cells {
		both += c.count
		if c.class == classes || c.cluster == clusters {
			both--
		}
		classes, clusters = max(classes, c.class+1), max(clusters, c.cluster+1)
	}
	actual, reported := t.rows-classes, t.rows-clusters
	return RecordScores{Precision: share(both, reported), Recall: share(both, actual), F1: share(2*both, actual+reported)}
}
