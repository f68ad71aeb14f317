package classify

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// FScores returns each column's F statistic in a one-way analysis of variance:
// its variance between the classes over its variance within them. A column
// whose class means are equal scores 0; any other that is constant within each
// class scores +Inf.
func FScores(x mat.Matrix, labels []int) ([]float64, error) {
	m, err := momentsOf(x, labels)
	if err != nil {
		return nil, err
	}
	scores := make([]float64, m.means.Cols)
	for j := range scores {
		switch between, within := m.split(j); {
		case between == 0:
		case within == 0:
			scores[j] = math.Inf(1)
		default:
			scores[j] = between / within * float64(len(labels)-len(m.classes)) / float64(len(m.classes)-1)
		}
	}
	return scores, nil
}

// SelectFeatures returns the n columns with the highest [FScores], in ascending
// order. Of equal scores it takes the earlier column.
func SelectFeatures(x mat.Matrix, labels []int, n int) ([]int, error) {
	scores, err := FScores(x, labels)
	if err != nil {
		return nil, err
	}
	if n < 1 || n > len(scores) {
		return nil, fmt.Errorf("cannot select %d features from %d columns", n, len(scores))
	}
	columns := make([]int, len(scores))
	for j := range columns {
		columns[j] = j
	}
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	slices.Sort(columns[:n])
	return columns[:n], nil
}
