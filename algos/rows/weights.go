package rows

import (
	"errors"
	"fmt"
)

// maxWeight keeps weighted sums of squared distances finite.
const maxWeight = 1e15

// WithWeights returns b with one weight a row, or with none for nil. It checks
// that they are in range and not all zero.
func (b Block) WithWeights(weights []float64) (Block, error) {
	b.Weights = weights
	if weights == nil {
		return b, nil
	}
	if len(weights) != b.Len() {
		return b, fmt.Errorf("there are %d weights for %d rows", len(weights), b.Len())
	}
	var total float64
	for i, weight := range weights {
		if !(weight >= 0 && weight <= maxWeight) {
			return b, fmt.Errorf("row %d has weight %g: weights must be from 0 to %g", i+1, weight, maxWeight)
		}
		total += weight
	}
	if total == 0 {
		return b, errors.New("every weight is 0")
	}
	return b, nil
}
