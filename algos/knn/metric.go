package knn

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// Metric is a distance between rows. The zero value means [Euclidean].
type Metric string

// The metrics.
const (
	Euclidean Metric = "euclidean"
	Manhattan Metric = "manhattan"
	// Cosine is 1 minus the cosine of the angle. It is computed as half the
	// squared distance between the rows at unit length, which stays accurate for
	// small angles, and its ties go by those unit rows. A row of zeros is at 0
	// from another and at 1 from all else.
	Cosine Metric = "cosine"
)

func (m Metric) norm() kernel.Norm {
	if m == Manhattan {
		return kernel.L1
	}
	return kernel.L2
}

// distances turns the norm's sums into the metric's distances.
func (m Metric) distances(dst, sums []float64) {
	switch m {
	case Manhattan:
		copy(dst, sums)
	case Cosine:
		floats.ScaleTo(dst, 0.5, sums)
	default:
		for i, sum := range sums {
			dst[i] = math.Sqrt(sum)
		}
	}
}

// embed returns rows that the norm ranks as the metric does. It checks them only
// if it changes them.
func (m Metric) embed(data rows.Block) (rows.Block, error) {
	if m != Cosine {
		return data, nil
	}
	if err := data.Check(); err != nil {
		return rows.Block{}, err
	}
	// One more column gives the rows of zeros a direction of their own.
	units := rows.Block{Cols: data.Cols + 1, Data: make([]float64, data.Len()*(data.Cols+1))}
	for i := range data.Len() {
		row, unit := data.Row(i), units.Row(i)
		largest := floats.Norm(row, math.Inf(1))
		if largest == 0 {
			unit[data.Cols] = 1
			continue
		}
		var squares float64
		for c, v := range row {
			unit[c] = v / largest
			squares += kernel.L2.Term(unit[c])
		}
		floats.Scale(1/math.Sqrt(squares), unit)
	}
	return units, nil
}
