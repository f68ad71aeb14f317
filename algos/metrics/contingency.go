// Package metrics scores predicted labels against true ones: a [Confusion] for
// classes, and a [Contingency] for clusters, whose names carry no meaning.
//
// Both take time and memory in proportion to the rows, however many classes or
// clusters there are. The definitions are those of scikit-learn.
package metrics

import (
	"errors"
	"fmt"
	"math"
)

// Contingency counts the rows that each true class shares with each cluster.
// Every label is a group of its own, so noise labelled -1 is one cluster.
type Contingency struct {
	rows                     int
	classSizes, clusterSizes []int
	cells                    []cell // those above zero, in order of first appearance
}

type cell struct{ class, cluster, count int }

// NewContingency compares two labellings of the same rows.
func NewContingency[T, C comparable](truth []T, clusters []C) (*Contingency, error) {
	if err := checkLengths(len(truth), len(clusters)); err != nil {
		return nil, err
	}
	classOf, classSizes := number(truth)
	clusterOf, clusterSizes := number(clusters)
	table := &Contingency{rows: len(truth), classSizes: classSizes, clusterSizes: clusterSizes}
	cellOf := make(map[[2]int]int, max(len(classSizes), len(clusterSizes)))
	for i, class := range classOf {
		key := [2]int{class, clusterOf[i]}
		at, seen := cellOf[key]
		if !seen {
			at = len(table.cells)
			cellOf[key] = at
			table.cells = append(table.cells, cell{class: class, cluster: clusterOf[i]})
		}
		table.cells[at].count++
	}
	return table, nil
}

func checkLengths(truth, predicted int) error {
	if truth != predicted {
		return fmt.Errorf("there are %d true labels but %d predicted ones", truth, predicted)
	}
	if truth == 0 {
		return errors.New("there are no labels to compare")
	}
	return nil
}

// number gives each distinct label an index, in order of first appearance.
func number[L comparable](labels []L) (indices, sizes []int) {
	indexOf := make(map[L]int)
	indices = make([]int, len(labels))
	for i, label := range labels {
		index, seen := indexOf[label]
		if !seen {
			index = len(sizes)
			indexOf[label] = index
			sizes = append(sizes, 0)
		}
		indices[i] = index
		sizes[index]++
	}
	return indices, sizes
}

// Purity is the share of rows that belong to their cluster's largest class.
func (t *Contingency) Purity() float64 {
	largest := make([]int, len(t.clusterSizes))
	for _, c := range t.cells {
		largest[c.cluster] = max(largest[c.cluster], c.count)
	}
	pure := 0
	for _, count := range largest {
		pure += count
	}
	return ratio(pure, t.rows)
}

// ARI is the adjusted Rand index: 1 for equal partitions, and about 0 for
// independent ones.
func (t *Contingency) ARI() float64 {
	both, sameClass, sameCluster := t.pairs()
	if both == max(sameClass, sameCluster) { // no pair is in dispute
		return 1
	}
	all := pairsOf(t.rows)
	neither := all - sameClass - sameCluster + both
	agreement := float64(both)*float64(neither) - float64(sameClass-both)*float64(sameCluster-both)
	return 2 * agreement / (float64(sameClass)*float64(all-sameCluster) + float64(sameCluster)*float64(all-sameClass))
}

// NMI is the mutual information of the two partitions over the mean of their
// entropies: 1 for equal partitions, and 0 for independent ones.
func (t *Contingency) NMI() float64 {
	if len(t.cells) == len(t.classSizes) && len(t.cells) == len(t.clusterSizes) {
		return 1
	}
	n := float64(t.rows)
	var mutual float64
	for _, c := range t.cells {
		expected := float64(t.classSizes[c.class]) * float64(t.clusterSizes[c.cluster])
		mutual += float64(c.count) / n * math.Log(float64(c.count)*n/expected)
	}
	return max(0, 2*mutual/(entropy(t.classSizes, n)+entropy(t.clusterSizes, n)))
}

func entropy(sizes []int, n float64) (h float64) {
	for _, size := range sizes {
		h -= float64(size) / n * math.Log(float64(size)/n)
	}
	return h
}

// PairScores judges a clustering as a claim about pairs of rows.
type PairScores struct {
	// Precision is the share of pairs in one cluster that are of one class; it
	// is 1 when no two rows share a cluster.
	Precision float64 `json:"precision"`
	// Recall is the share of pairs of one class that are in one cluster; it is
	// 1 when no two rows share a class.
	Recall float64 `json:"recall"`
	F1     float64 `json:"f1"`
}

// Pairwise scores the pairs of rows that the clustering puts together.
func (t *Contingency) Pairwise() PairScores {
	both, sameClass, sameCluster := t.pairs()
	return PairScores{
		Precision: share(both, sameCluster),
		Recall:    share(both, sameClass),
		F1:        share(2*both, sameClass+sameCluster),
	}
}

// share is 1 of nothing: no claim was made, so none was wrong.
func share[N int | int64](part, whole N) float64 {
	if whole == 0 {
		return 1
	}
	return float64(part) / float64(whole)
}

// pairs counts the unordered pairs of rows that share a class and a cluster, a
// class, and a cluster.
func (t *Contingency) pairs() (both, sameClass, sameCluster int64) {
	for _, c := range t.cells {
		both += pairsOf(c.count)
	}
	for _, size := range t.classSizes {
		sameClass += pairsOf(size)
	}
	for _, size := range t.clusterSizes {
		sameCluster += pairsOf(size)
	}
	return both, sameClass, sameCluster
}

func pairsOf(n int) int64 { return int64(n) * int64(n-1) / 2 }
