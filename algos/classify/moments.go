package classify

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/internal/classes"
	"github.com/quarry/quarry/algos/rows"
)

// moments describes each column within each class.
type moments struct {
	classes []int
	counts  []float64
	// means and scatter, the sum of squared deviations from the mean, have a
	// row for each class.
	means, scatter rows.Block
}

func momentsOf(x mat.Matrix, labels []int) (moments, error) {
	data, err := classes.Training(x, labels)
	if err != nil {
		return moments{}, err
	}
	distinct, classOf := classes.Number(labels)
	perClass := func() rows.Block {
		return rows.Block{Cols: data.Cols, Data: make([]float64, len(distinct)*data.Cols)}
	}
	m := moments{classes: distinct, counts: make([]float64, len(distinct)), means: perClass(), scatter: perClass()}
	// Welford's update leaves a constant column with no scatter at all.
	for i, class := range classOf {
		m.counts[class]++
		share, mean, scatter := 1/m.counts[class], m.means.Row(class), m.scatter.Row(class)
		for j, v := range data.Row(i) {
			step := v - mean[j]
			mean[j] += step * share
			scatter[j] += step * (v - mean[j])
		}
	}
	return m, nil
}

// split divides column j's total scatter into the parts between and within the classes.
func (m moments) split(j int) (between, within float64) {
	first := m.means.Row(0)[j]
	var shift float64
	for class, count := range m.counts {
		shift += count * (m.means.Row(class)[j] - first)
	}
	shift /= floats.Sum(m.counts)
	for class, count := range m.counts {
		gap := m.means.Row(class)[j] - first - shift
		between += count * gap * gap
		within += m.scatter.Row(class)[j]
	}
	return between, within
}
