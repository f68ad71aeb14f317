// Package significance tests whether methods measured on the same cases differ
// by more than chance. All tests are two-sided.
package significance

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Result is a test's statistic, and the probability P of one at least as extreme
// if the methods did not differ. Methods that are equal in every case have P = 1.
type Result struct{ Statistic, P float64 }

// PairedT is Student's t-test of the mean of a - b.
func PairedT(a, b []float64) (Result, error) {
	if err := check(a, b); err != nil {
		return Result{}, err
	}
	if slices.Equal(a, b) {
		return Result{P: 1}, nil
	}
	n := float64(len(a))
	mean, deviation := stat.MeanStdDev(floats.SubTo(make([]float64, len(a)), a, b), nil)
	t := mean / stat.StdErr(deviation, n)
	return Result{t, 2 * distuv.StudentsT{Sigma: 1, Nu: n - 1}.CDF(-math.Abs(t))}, nil
}

// exactUpTo is the most differences for which [Wilcoxon] counts sign patterns.
const exactUpTo = 50

// Wilcoxon is the signed-rank test of a - b. Its statistic is the lesser of the
// two rank sums. Differences of zero are dropped. P is exact for up to 50 others,
// ties included, and beyond that comes from the normal approximation.
func Wilcoxon(a, b []float64) (Result, error) {
	if err := check(a, b); err != nil {
		return Result{}, err
	}
	var differences, sizes []float64
	for i := range a {
		if d := a[i] - b[i]; d != 0 {
			differences, sizes = append(differences, d), append(sizes, math.Abs(d))
		}
	}
	rank := ranks(sizes)
	var above float64
	for i, d := range differences {
		if d > 0 {
			above += rank[i]
		}
	}
	total := floats.Sum(rank)
	w := min(above, total-above)
	if len(rank) > exactUpTo {
		return Result{w, 2 * distuv.Normal{Mu: total / 2, Sigma: floats.Norm(rank, 2) / 2}.CDF(w)}, nil
	}
	// patterns[s] counts the choices of signs whose positive ranks sum to s/2.
	patterns := make([]float64, int(2*w)+1)
	patterns[0] = 1
	for _, r := range rank {
		for s := len(patterns) - 1; s >= int(2*r); s-- {
			patterns[s] += patterns[s-int(2*r)]
		}
	}
	return Result{w, min(1, math.Ldexp(floats.Sum(patterns), 1-len(rank)))}, nil
}

// Friedman tests whether three or more methods rank alike across the cases. Its
// statistic is corrected for ties, and P comes from the chi-squared approximation.
func Friedman(methods ...[]float64) (Result, error) {
	if len(methods) < 3 {
		return Result{}, fmt.Errorf("the Friedman test needs 3 or more methods, not %d", len(methods))
	}
	if err := check(methods...); err != nil {
		return Result{}, err
	}
	k := float64(len(methods))
	sums, values := make([]float64, len(methods)), make([]float64, len(methods))
	var scatter float64
	for i := range methods[0] {
		for m, method := range methods {
			values[m] = method[i]
		}
		centred := ranks(values)
		floats.AddConst(-(k+1)/2, centred)
		floats.Add(sums, centred)
		scatter += floats.Dot(centred, centred)
	}
	if scatter == 0 {
		return Result{P: 1}, nil
	}
	q := (k - 1) * floats.Dot(sums, sums) / scatter
	return Result{q, distuv.ChiSquared{K: k - 1}.Survival(q)}, nil
}

// ranks counts from 1, and gives equal values the mean of their ranks.
func ranks(values []float64) []float64 {
	sorted, rank := slices.Sorted(slices.Values(values)), make([]float64, len(values))
	for i, v := range values {
		below, upTo := sort.SearchFloat64s(sorted, v), sort.SearchFloat64s(sorted, math.Nextafter(v, math.Inf(1)))
		rank[i] = float64(below+1+upTo) / 2
	}
	return rank
}

func check(methods ...[]float64) error {
	for _, values := range methods {
		if len(values) < 2 || len(values) != len(methods[0]) {
			return errors.New("every method needs a value for each of the same 2 or more cases")
		}
		if slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
			return errors.New("the values must be finite")
		}
	}
	return nil
}
