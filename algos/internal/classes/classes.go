// Package classes checks labelled rows at the door of every classifier.
package classes

import (
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/rows"
)

// Training returns the rows of x, which must be valid and have one label each.
func Training(x mat.Matrix, labels []int) (rows.Block, error) {
	data := rows.Of(x)
	if err := data.Check(); err != nil {
		return rows.Block{}, err
	}
	return data, CheckLabels(data, labels)
}

// CheckLabels returns an error unless there is one label for each row.
func CheckLabels(data rows.Block, labels []int) error {
	if len(labels) != data.Len() {
		return fmt.Errorf("there are %d rows but %d labels", data.Len(), len(labels))
	}
	return nil
}

// Queries returns the rows of x, which must be valid and as wide as the
// training rows were.
func Queries(x mat.Matrix, cols int) (rows.Block, error) {
	data := rows.Of(x)
	if err := data.Check(); err != nil {
		return rows.Block{}, err
	}
	return data, CheckWidth(data, cols)
}

// CheckWidth returns an error unless the rows are as wide as the training rows were.
func CheckWidth(data rows.Block, cols int) error {
	if data.Cols != cols {
		return fmt.Errorf("the rows have %d columns, but the model was fitted on %d", data.Cols, cols)
	}
	return nil
}

// Number returns the distinct labels in ascending order, and the index of each
// row's label among them.
func Number(labels []int) (distinct, indices []int) {
	indexOf := make(map[int]int)
	for _, label := range labels {
		indexOf[label] = 0
	}
	distinct = slices.Sorted(maps.Keys(indexOf))
	for index, label := range distinct {
		indexOf[label] = index
	}
	indices = make([]int, len(labels))
	for i, label := range labels {
		indices[i] = indexOf[label]
	}
	return distinct, indices
}
