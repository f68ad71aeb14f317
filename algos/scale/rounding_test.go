package scale_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/scale"
)

// scaleColumn scales values by a scaler that has been stored as JSON and read back.
func scaleColumn(t *testing.T, values []float64, method scale.Method) []float64 {
	t.Helper()
	x := mat.NewDense(len(values), 1, values)
	fitted, err := scale.Fit(x, method)
	if err != nil {
		t.Fatal(err)
	}
	var stored scale.Scaler
	if text, err := json.Marshal(fitted); err != nil || json.Unmarshal(text, &stored) != nil {
		t.Fatalf("cannot store %+v", fitted)
	}
	scaled, err := stored.Apply(x)
	if err != nil {
		t.Fatal(err)
	}
	return scaled.RawMatrix().Data
}

func TestRoundingErrorScalesToZero(t *testing.T) {
	columns := [][]float64{
		{0.3, 0.30000000000000004},
		{1, 0.999999999999999},
		{0.29999999999999716, 0.30000000000000426},
		{0, 5.551115123125783e-17, -1.1102230246251565e-16},
		{0, 5.55111512312578e-17},
	}
	random := rand.New(rand.NewPCG(1, 0))
	for exponent := -300; exponent <= 300; exponent += 7 {
		constant := (random.Float64() - 0.5) * math.Pow10(exponent)
		var roundTrips, shareSums, residues []float64
		for range 50 {
			a, b := random.Float64(), random.Float64()
			roundTrips = append(roundTrips, constant*a/a*b/b)
			shareSums = append(shareSums, 100*a/(a+b)+100*b/(a+b))
			residues = append(residues, a*100+b-b-a*100)
		}
		columns = append(columns, roundTrips, shareSums, residues)
	}
	for _, values := range columns {
		for _, method := range []scale.Method{scale.MinMax, scale.ZScore} {
			if scaled := scaleColumn(t, values, method); slices.Min(scaled) != 0 || slices.Max(scaled) != 0 {
				t.Errorf("%s scales %v to %v, expected zeros", method, values, scaled)
			}
		}
	}
}

func TestSmallRealRangesAreScaled(t *testing.T) {
	for _, values := range [][]float64{
		{1e15, 1e15 + 1},
		{1<<53 - 1, 1 << 53},
		{1000000000000.001, 1000000000000.009},
		{1700000000.000001, 1700000000.000009},
		{1700000000000000000, 1700000000000005000},
		{1.000000000001, 1.000000000002},
		{-1e9 - 0.001, -1e9},
		{0, 3e-17},
		{1.6e-19, 3.2e-19},
		{0, 0x1p-20},
	} {
		if scaled := scaleColumn(t, values, scale.MinMax); !slices.Equal(scaled, []float64{0, 1}) {
			t.Errorf("%v scales to %v, expected [0 1]", values, scaled)
		}
	}
}
