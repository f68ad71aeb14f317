package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCeilingIsTheKthLeastOfTheLanesMinima(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		for n := range SieveRows + 1 {
			wide, narrow, minima := make([]float64, n), make([]float32, n), slices.Repeat([]float64{math.Inf(1)}, Lanes)
			for i := range wide {
				narrow[i] = [...]float32{float32(random.IntN(30)), random.Float32(), float32(math.Inf(1))}[random.IntN(3)]
				if wide[i] = float64(narrow[i]); i < n/Lanes*Lanes {
					minima[i%Lanes] = min(minima[i%Lanes], wide[i])
				}
			}
			slices.Sort(minima)
			for i, want := range minima {
				if got, got64 := Ceiling(narrow, i+1), Ceiling64(wide, i+1); got != want || !(got64 >= want && got64 <= want*(1+0x1p-20)+1e-300) {
					t.Fatalf("%d distances, k = %d: got %g and %g, want %g", n, i+1, got, got64, want)
				}
			}
		}
	})
}

func TestMaskFollowsTheLimit(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		var s Sieve
		for n := 1; n <= SieveRows; n++ {
			q := n % SieveQueries
			for i := range n {
				s.Distances[q][i], s.Limits[q] = float32(random.IntN(9)), float32(n%9)
			}
			s.Mask(q, n)
			wide := make([]float64, Lanes*(1+n%4))
			for i := range wide {
				wide[i] = float64(s.Distances[q][i])
			}
			if got := Within(wide, float64(s.Limits[q])); got != s.Masks[q][0]<<(64-len(wide))>>(64-len(wide)) {
				t.Fatalf("%d distances in float64 give %b, and in float32 %b", len(wide), got, s.Masks[q][0])
			}
			for i, distance := range s.Distances[q][:n] {
				if within := s.Masks[q][i/64]>>(i%64)&1 == 1; within != (distance <= s.Limits[q]) {
					t.Fatalf("row %d of %d: %g against %g gives %t", i, n, distance, s.Limits[q], within)
				}
			}
		}
	})
}
