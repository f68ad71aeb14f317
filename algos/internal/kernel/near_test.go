package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// Small whole numbers are exact at any width, fused or not.
func wholeNumbers(random *rand.Rand) func() float64 {
	return func() float64 { return float64(random.IntN(19) - 9) }
}

func TestNearFindsPointsAndBoxesWithinTheLimit(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		value := wholeNumbers(rand.New(rand.NewPCG(1, 1)))
		for count := 1; count <= MaxItems; count++ {
			for kind := range 4 {
				norm, shape := Norm(kind%2), Shape(kind/2)
				columns := []int32{0, 2, 3, 6, 7}[:count%6]
				lower, query := filled(count, 8, value), filled(1, 8, value).Data
				items, want := NewItems(shape, count, columns), make([]float64, count)
				for i := range count {
					upper := make([]float64, 8)
					want[i] = 3
					for _, c := range columns {
						upper[c] = lower.Row(i)[c] + float64(shape)*math.Abs(value())
						want[i] += norm.Term(max(lower.Row(i)[c]-query[c], query[c]-upper[c], 0))
					}
					items.Set(i, lower.Row(i), upper)
				}
				var got [MaxItems]float64
				mask := norm.Near(&got, query, &items, 3, want[0])
				for i := range MaxItems {
					if within := i < count && want[i] <= want[0]; within != (mask>>i&1 == 1) || i < count && got[i] != want[i] ||
						i >= count && i < items.Padded() && !math.IsInf(got[i], 1) {
						t.Fatalf("norm %d, shape %d: item %d of %d is at %g, mask %b", norm, shape, i, count, got[i], mask)
					}
				}
			}
		}
	})
}

func TestNearPointsOnEveryColumnAreExact(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		for count := 1; count <= MaxItems; count++ {
			cols := 1 + count%11
			data, query := filled(count, cols, random.NormFloat64), filled(1, cols, random.NormFloat64).Data
			items := NewItems(Points, count, indices(cols))
			items.SetPoints(data, indices(count))
			var got [MaxItems]float64
			L2.Near(&got, query, &items, 0, 0)
			for i, sum := range got[:count] {
				if want := SquaredDistance(query, data.Row(i)); sum != want {
					t.Fatalf("point %d of %d is at %g, want %g", i, count, sum, want)
				}
			}
		}
	})
}

func TestSiftFindsRowsWithinTheLimits(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		value := wholeNumbers(rand.New(rand.NewPCG(1, 1)))
		for cols := 1; cols <= 34; cols++ {
			norm, n := Norm(cols%2), 1+cols*15%SieveRows
			data, queries := filled(n, cols, value), filled(SieveQueries, cols, value)
			frame := Frame{Origin: filled(1, cols, value).Data, Scale: 1}
			distance := func(q, i int) float32 {
				row := data.Row(i)
				return float32(norm.Distances(queries.Row(q), &[RowsAtOnce][]float64{row, row, row, row, row})[i%RowsAtOnce])
			}
			var s Sieve
			for q := range s.Queries {
				s.Queries[q], s.Limits[q] = make([]float32, cols), distance(q, 0)
				frame.Narrow(s.Queries[q], queries.Row(q), norm)
			}
			norm.Sift(&s, frame.Pack(nil, data, indices(n)))
			for at := range n * SieveQueries {
				q, i := at%SieveQueries, at/SieveQueries
				got, within := s.Distances[q][i], s.Masks[q][i/64]>>(i%64)&1 == 1
				if want := distance(q, i); got != want || within != (want <= s.Limits[q]) {
					t.Fatalf("%d columns, query %d, row %d: got %g, %t, want %g", cols, q, i, got, within, want)
				}
			}
		}
	})
}
