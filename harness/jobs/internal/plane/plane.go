// Package plane places rows of any number of columns in a picture.
package plane

import (
	"errors"
	"fmt"
	"math"
	"regexp"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/chart"
)

// Place returns the positions of scaled rows, and a panel for them. It draws the
// columns x and y by cluster, where the column panel is "rows".
//
// One column is set against the rows' numbers, two are shown in the file's units, and
// more along their first two principal components.
func Place(scaled rows.Block, scaler scale.Scaler, columns []string, numbers []float64) (panel chart.Panel, x, y []float64, err error) {
	panel = chart.Panel{
		Kind: chart.Scatter, X: chart.Axis{Column: "x"}, Y: chart.Axis{Column: "y"},
		Series: "cluster", Where: map[string]string{"panel": "rows"},
	}
	if scaled.Len() == 0 {
		return panel, nil, nil, nil
	}
	if scaled.Cols > 2 && scaled.Len() > 1 {
		x, y, err = principal(scaled, &panel)
		return panel, x, y, err
	}
	own, err := scaler.Invert(scaled.Matrix())
	if err != nil {
		return panel, nil, nil, err
	}
	if scaled.Cols == 1 {
		panel.X.Label, panel.Y.Label = columns[0], "row"
		return panel, mat.Col(nil, 0, own), numbers, nil
	}
	across, up := 0, 1
	if latitude.MatchString(columns[0]) {
		across, up = 1, 0 // as on a map
	}
	panel.X.Label, panel.Y.Label = columns[across], columns[up]
	return panel, mat.Col(nil, across, own), mat.Col(nil, up, own), nil
}

var latitude = regexp.MustCompile(`(?i)(^|[^a-z])lat([^a-z]|$)|latitude|纬度`)

func principal(all rows.Block, panel *chart.Panel) (x, y []float64, err error) {
	// The decomposition takes about rows times columns times the lesser of the two.
	const budget = 50e6
	enough := max(budget/float64(all.Cols*all.Cols), math.Sqrt(budget/float64(all.Cols)))
	var picked []int
	for i := 0; i < all.Len(); i += all.Len()/int(enough) + 1 {
		picked = append(picked, i)
	}
	var components stat.PC
	if !components.PrincipalComponents(all.Pick(picked).Matrix(), nil) {
		return nil, nil, errors.New("cannot find the principal components to plot: choose two columns with --columns")
	}
	var directions, placed mat.Dense
	components.VectorsTo(&directions)
	placed.Mul(all.Matrix(), directions.Slice(0, all.Cols, 0, 2))
	variances := components.VarsTo(nil)
	for i, axis := range []*chart.Axis{&panel.X, &panel.Y} {
		axis.Label = fmt.Sprintf("principal component %d", i+1)
		if total := floats.Sum(variances); total > 0 {
			axis.Unit = output.Percent(variances[i]/total) + " of the variance"
		}
	}
	x, y = mat.Col(nil, 0, &placed), mat.Col(nil, 1, &placed)
	floats.AddConst(-stat.Mean(x, nil), x)
	floats.AddConst(-stat.Mean(y, nil), y)
	return x, y, nil
}
