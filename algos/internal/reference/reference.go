// Package reference gives tests the values that scikit-learn computes
// on one small generated table. testdata/generate.py writes them.
package reference

import (
	_ "embed"
	"encoding/json"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"
)

//go:embed testdata/sklearn.json
var stored []byte

// Values returns the numbers stored under name, row after row.
func Values(t testing.TB, name string) []float64 {
	t.Helper()
	var all map[string][]float64
	if err := json.Unmarshal(stored, &all); err != nil || all[name] == nil {
		t.Fatalf("no reference values for %q: %v", name, err)
	}
	return all[name]
}

// Labels is [Values] for whole numbers.
func Labels(t testing.TB, name string) (labels []int) {
	t.Helper()
	for _, v := range Values(t, name) {
		labels = append(labels, int(v))
	}
	return labels
}

// columns must equal COLUMNS in generate.py.
const columns = 5

// Matrix is [Values] for rows of the table, such as "train" and "test".
func Matrix(t testing.TB, name string) *mat.Dense {
	t.Helper()
	values := Values(t, name)
	return mat.NewDense(len(values)/columns, columns, values)
}

// Expect fails the test unless got is within an absolute or relative tolerance
// of the values stored under name.
func Expect[N int | float64](t testing.TB, name string, tolerance float64, got ...N) {
	t.Helper()
	want := Values(t, name)
	if len(got) != len(want) {
		t.Fatalf("%s: got %d values, want %d", name, len(got), len(want))
	}
	for i, v := range got {
		if !scalar.EqualWithinAbsOrRel(float64(v), want[i], tolerance, tolerance) {
			t.Fatalf("%s: value %d is %v, want %v", name, i, v, want[i])
		}
	}
}
