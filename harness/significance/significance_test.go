package significance

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
)

// Six cases that all point one way are as much as Wilcoxon's test can be told.
func Example() {
	result, err := Wilcoxon([]float64{1.1, 1.2, 1.0, 1.3, 1.1, 1.2}, []float64{9, 8, 7, 9, 8, 9})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.P)
	// Output: 0.03125
}

func TestAgainstSciPy(t *testing.T) {
	var cases []struct {
		Methods               [][]float64
		T, Wilcoxon, Friedman Result
	}
	stored, err := os.ReadFile("testdata/scipy.json")
	if err != nil || json.Unmarshal(stored, &cases) != nil || len(cases) == 0 {
		t.Fatal("no cases:", err)
	}
	for i, c := range cases {
		expect := func(want Result) func(Result, error) {
			return func(got Result, err error) {
				t.Helper()
				if err != nil || !scalar.EqualWithinRel(got.Statistic, want.Statistic, 1e-9) || !scalar.EqualWithinRel(got.P, want.P, 1e-9) {
					t.Errorf("case %d: got %v, %v, want %v", i, got, err, want)
				}
			}
		}
		expect(c.T)(PairedT(c.Methods[0], c.Methods[1]))
		expect(c.Wilcoxon)(Wilcoxon(c.Methods[0], c.Methods[1]))
		expect(c.Friedman)(Friedman(c.Methods...))
	}
}

func TestEqualAndBadValues(t *testing.T) {
	same := []float64{1, 2, 3}
	friedman := func(a, b []float64) (Result, error) { return Friedman(a, b, a) }
	for i, test := range []func(a, b []float64) (Result, error){PairedT, Wilcoxon, friedman} {
		if got, err := test(same, same); err != nil || got.P != 1 {
			t.Errorf("test %d gives %v, %v for equal methods", i, got, err)
		}
		for _, bad := range [][]float64{nil, {1, 2}, {1, 2, math.NaN()}} {
			if _, err := test(same, bad); err == nil {
				t.Errorf("test %d takes %v", i, bad)
			}
		}
	}
	if got, err := PairedT(same, []float64{2, 3, 4}); err != nil || got.P != 0 {
		t.Errorf("a constant difference gives %v, %v", got, err)
	}
}
