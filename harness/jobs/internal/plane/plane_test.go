package plane_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/harness/jobs/internal/plane"
)

func ExamplePlace() {
	places := rows.Block{Cols: 2, Data: []float64{51.5, -0.1, 48.9, 2.4}}
	panel, x, y, err := plane.Place(places, scale.Scaler{}, []string{"Latitude", "Longitude"}, nil)
	fmt.Println(panel.X.Label, x, panel.Y.Label, y, err)
	// Output: Longitude [-0.1 2.4] Latitude [51.5 48.9] <nil>
}

func TestPrincipalComponentsAreCentred(t *testing.T) {
	line := rows.Block{Cols: 3, Data: []float64{1000, 7, 50, 1003, 7, 54, 1006, 7, 58}}
	_, x, y, err := plane.Place(line, scale.Scaler{}, []string{"a", "b", "c"}, nil)
	slices.Sort(x)
	if err != nil || !floats.EqualApprox(x, []float64{-5, 0, 5}, 1e-9) || floats.Norm(y, math.Inf(1)) > 1e-9 {
		t.Errorf("got %v and %v, %v", x, y, err)
	}
}
