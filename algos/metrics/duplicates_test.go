package metrics_test

import (
	"testing"

	"github.com/quarry/quarry/algos/metrics"
)

func TestDuplicateScores(t *testing.T) {
	for _, c := range []struct {
		truth, clusters string
		accuracy        float64
		want            metrics.RecordScores
	}{
		{"aabc", "xxyz", 1, metrics.RecordScores{Precision: 1, Recall: 1, F1: 1}},
		{"abc", "xyz", 1, metrics.RecordScores{Precision: 1, Recall: 1, F1: 1}},
		{"aabbc", "xxxxx", 0, metrics.RecordScores{Precision: 0.5, Recall: 1, F1: 2.0 / 3}},
		{"aaabb", "xxyzz", 0.4, metrics.RecordScores{Precision: 1, Recall: 2.0 / 3, F1: 0.8}},
		{"abab", "xyyx", 0, metrics.RecordScores{Precision: 1, Recall: 1, F1: 1}},
	} {
		table, err := metrics.NewContingency([]byte(c.truth), []byte(c.clusters))
		if err != nil {
			t.Fatal(err)
		}
		if accuracy, got := table.GroupingAccuracy(), table.PerRecord(); accuracy != c.accuracy || got != c.want {
			t.Errorf("%s as %s: got %v and %+v, want %v and %+v", c.truth, c.clusters, accuracy, got, c.accuracy, c.want)
		}
	}
}
