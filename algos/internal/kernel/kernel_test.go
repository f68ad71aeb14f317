package kernel

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/quarry/quarry/algos/rows"
)

// onEachLevel runs test on every instruction set, skipping those that this
// processor lacks.
func onEachLevel(t *testing.T, test func(t *testing.T)) {
	defer func() { active = supported() }()
	for active = portable; active <= avx512; active++ {
		t.Run(active.String(), func(t *testing.T) {
			if active > supported() {
				t.Skip("not on this processor")
			}
			test(t)
		})
	}
}

func filled(n, cols int, value func() float64) rows.Block {
	b := rows.Block{Cols: cols, Data: make([]float64, n*cols)}
	for i := range b.Data {
		b.Data[i] = value()
	}
	return b
}

func indices(n int) []int32 {
	which := make([]int32, n)
	for i := range which {
		which[i] = int32(i)
	}
	return which
}

func ExampleFinder() {
	centers := rows.Block{Cols: 1, Data: []float64{0, 10}}
	labels, margins := make([]int32, 3), make([]float64, 3)
	NewFinder(centers, NewFrame(centers)).Find(rows.Block{Cols: 1, Data: []float64{1, 5, 8}}, []int32{0, 1, 2}, labels, margins)
	fmt.Println(labels)
	// Output: [0 0 1]
}

func TestTilesRoundAsThePlainLoopDoes(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 0))
		for cols := 1; cols <= 40; cols++ {
			data, points := filled(1+random.IntN(80), cols, random.NormFloat64), filled(1+cols%7, cols, random.NormFloat64)
			tiles, squared := NewTiles(data), make([]float64, points.Len()*TileRows)
			for i := range data.Len() {
				tiles.SquaredDistances(squared, i-i%TileRows, points.Data)
				for p := range points.Len() {
					if got, want := squared[p*TileRows+i%TileRows], SquaredDistance(data.Row(i), points.Row(p)); got != want {
						t.Fatalf("%d columns, row %d, point %d: got %v, want %v", cols, i, p, got, want)
					}
				}
			}
		}
	})
}

func TestAddDistancesGivesTheSameBitsOnEveryLevel(t *testing.T) {
	firstSums := map[int][]float64{}
	onEachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(6, 0))
		for cols := 1; cols <= 400; cols += 1 + cols/40*17 {
			a, b := filled(1+random.IntN(TileRows), cols, random.NormFloat64), filled(1+cols%71, cols, random.NormFloat64)
			a.Weights, b.Weights = filled(a.Len(), 1, random.Float64).Data, filled(b.Len(), 1, random.Float64).Data
			got := filled(a.Len()+b.Len(), 1, random.Float64).Data
			want := slices.Clone(got)
			var tile WeightedTile
			tile.Load(a)
			tile.AddDistances(got, b, got[a.Len():])
			for i := range a.Len() {
				for j := range b.Len() {
					distance := floats.Distance(a.Row(i), b.Row(j), 2)
					want[i] += b.Weights[j] * distance
					want[a.Len()+j] += a.Weights[i] * distance
				}
			}
			if firstSums[cols] == nil {
				firstSums[cols] = got
			}
			if !floats.EqualApprox(got, want, 1e-12) || !slices.Equal(got, firstSums[cols]) {
				t.Fatalf("%d columns: got %v, want %v", cols, got, want)
			}
		}
	})
}

// exactTotal returns the sum of weight times value over the rows of one label,
// rounded once.
func exactTotal(s *Sums, label int, value func(i int) float64) float64 {
	total := new(big.Float).SetPrec(4000)
	for i, l := range s.Labels {
		if int(l) == label {
			total.Add(total, big.NewFloat(s.Weight(i)*value(i)))
		}
	}
	rounded, _ := total.Float64()
	return rounded
}

func TestSumsAreExactWhateverTheMoves(t *testing.T) {
	const k = 3
	onEachLevel(t, func(t *testing.T) {
		for name := range hardValues(nil) {
			random := rand.New(rand.NewPCG(2, 0))
			for trial := range 28 {
				data := filled(1+random.IntN(70), 1+trial/2, hardValues(random)[name])
				if trial%2 == 1 {
					data.Weights = filled(data.Len(), 1, random.ExpFloat64).Data
				}
				moved, direct := NewSums(data, k), NewSums(data, k)
				for range 5 {
					to := indices(data.Len())
					for i := range to {
						to[i] = random.Int32N(k)
					}
					moved.Move(indices(data.Len()), to)
					moved.Totals()
				}
				direct.Move(indices(data.Len()), moved.Labels)
				got := moved.Totals()
				if !reflect.DeepEqual(got, direct.Totals()) {
					t.Fatalf("%s, trial %d: the moves left their mark", name, trial)
				}
				for label := range k {
					for c, sum := range append(got.Row(label), got.Weights[label]) {
						want := exactTotal(moved, label, func(i int) float64 { return append(data.Row(i), 1)[c] })
						if sum != want && (len(moved.anchors) == 1 || !scalar.EqualWithinULP(sum, want, 1)) {
							t.Fatalf("%s, trial %d, column %d: got %v, want %v", name, trial, c, sum, want)
						}
					}
				}
			}
		}
	})
}

// hardValues are the kinds of data on which float32 is least to be trusted.
func hardValues(random *rand.Rand) map[string]func() float64 {
	return map[string]func() float64{
		"normal":     random.NormFloat64,
		"ties":       func() float64 { return float64(random.IntN(3)) },
		"near ties":  func() float64 { return float64(random.IntN(3)) + 1e-7*random.NormFloat64() },
		"far offset": func() float64 { return 1e9 + random.NormFloat64() },
		"two camps":  func() float64 { return 1e4*float64(random.IntN(2)) + random.NormFloat64() },
		"heavy tail": func() float64 { return math.Exp(8 * random.NormFloat64()) },
		"any size":   func() float64 { return math.Ldexp(random.Float64()-0.5, random.IntN(1500)-1050) },
		"huge":       func() float64 { return 1e139 * random.NormFloat64() },
		"underflow":  func() float64 { return 1e-162 * random.NormFloat64() },
		"constant":   func() float64 { return 0.1 },
	}
}

func TestFinderEqualsThePlainSearch(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		for name := range hardValues(nil) {
			random := rand.New(rand.NewPCG(3, 0))
			value := hardValues(random)[name]
			for _, cols := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 15, 16, 17, 54, 131} {
				for _, k := range []int{1, 2, 3, 4, 5, 9, 33, 70} {
					checkFinder(t, name, filled(1+random.IntN(170), cols, value), filled(k, cols, value))
				}
			}
		}
	})
}

func TestFinderOnTheGrid(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		for name := range hardValues(nil) {
			random := rand.New(rand.NewPCG(7, 0))
			value := hardValues(random)[name]
			for _, shape := range [][2]int{{12, 257}, {17, 200}, {96, 32}, {101, 35}} {
				data, centers := filled(1+random.IntN(100), shape[1], value), filled(shape[0], shape[1], value)
				copy(centers.Row(3), centers.Row(9))
				copy(data.Row(0), centers.Row(9))
				checkFinder(t, name, data, centers)
			}
		}
	})
}

func TestGridScreenLeavesOnlyRowsOffTheGrid(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(8, 0))
		for cols := 1; cols <= 40; cols++ {
			data, centers := filled(70, cols, random.NormFloat64), filled(1+2*cols, cols, random.NormFloat64)
			s, which := newGridScreen(data, centers), indices(data.Len())
			data.Row(33)[0] = 100
			got, want, margins := make([]int32, len(which)), make([]int32, len(which)), make([]float64, len(which))
			left := s.find(data, which, got, margins)
			NewFinder(centers, NewFrame(centers)).screen(data, which, want, margins)
			if got[33] = want[33]; !slices.Equal(left, []int32{33}) || !slices.Equal(got, want) {
				t.Fatalf("%d columns: rows %v are left, and the labels are %v, want %v", cols, left, got, want)
			}
		}
	})
}

func TestFinderOnRowsFarFromEveryCentre(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(4, 0))
		for exponent := -200; exponent < 200; exponent++ {
			data := filled(40, 3, func() float64 { return math.Ldexp(random.NormFloat64(), exponent) })
			checkFinder(t, fmt.Sprint("2^", exponent), data, filled(5, 3, random.NormFloat64))
		}
	})
}

func checkFinder(t *testing.T, name string, data, centers rows.Block) {
	t.Helper()
	which := indices(data.Len())
	slices.Reverse(which)
	labels, margins := make([]int32, len(which)), make([]float64, len(which))
	finder, sums := NewFinder(centers, NewFrame(centers)), NewSums(data, centers.Len())
	finder.Find(data, which, labels, margins)
	if coarse := NewCoarse(data, centers); coarse == nil {
		sums.Move(which, labels)
	} else {
		first, _, _ := coarse.Relabel(sums, finder)
		if again, _, ok := coarse.Relabel(sums, finder); first != data.Len() || again != 0 || !ok {
			t.Fatalf("%s: %d and then %d of %d rows moved", name, first, again, data.Len())
		}
	}
	for j, i := range which {
		squared := make([]float64, centers.Len())
		for c := range squared {
			squared[c] = SquaredDistance(data.Row(int(i)), centers.Row(c))
		}
		want := slices.Index(squared, slices.Min(squared))
		slices.Sort(squared)
		if int(labels[j]) != want || int(sums.Labels[i]) != want {
			t.Fatalf("%s, %d columns, k = %d, row %d: got centres %d and %d, want %d", name, data.Cols, centers.Len(), i, labels[j], sums.Labels[i], want)
		}
		if len(squared) > 1 && !(margins[j] <= math.Sqrt(squared[1])-math.Sqrt(squared[0])) {
			t.Fatalf("%s, %d columns, k = %d, row %d: margin %v with squared distances %v", name, data.Cols, centers.Len(), i, margins[j], squared[:2])
		}
	}
}

// A screen that proved nothing would still be right, only slow.
func TestScreenProvesOrdinaryRows(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(5, 0))
		value := hardValues(random)["far offset"]
		data, centers := filled(2000, 11, value), filled(21, 11, value)
		centers.Data[0] = 1e15
		finder, unproved := NewFinder(centers, NewFrame(centers)), 0
		exact := finder.exact
		finder.exact = func() Tiles { unproved++; return exact() }
		finder.Find(data, indices(data.Len()), make([]int32, data.Len()), make([]float64, data.Len()))
		if unproved > data.Len()/100 {
			t.Errorf("%d of %d rows fell back to float64", unproved, data.Len())
		}
	})
}

func TestCoarseProvesOrdinaryRowsAndRefusesFarCentres(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(7, 0))
		data, centers := filled(3000, 7, random.NormFloat64), filled(13, 7, random.NormFloat64)
		coarse, sums := NewCoarse(data, centers), NewSums(data, centers.Len())
		if _, doubted, ok := coarse.Relabel(sums, NewFinder(centers, NewFrame(centers))); !ok || doubted > data.Len()/25 {
			t.Errorf("%d of %d rows were left in doubt", doubted, data.Len())
		}
		centers.Data[0] = 50
		if _, _, ok := coarse.Relabel(sums, NewFinder(centers, NewFrame(centers))); ok {
			t.Error("a centre beyond the ball was accepted")
		}
	})
}

// Rows on and just off the plane between two centres test the proofs' bounds.
func TestFinderOnRowsBetweenTwoCentres(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(8, 0))
		for cols := 1; cols <= 12; cols++ {
			centers, data := filled(2+cols%3, cols, random.NormFloat64), filled(600, cols, random.NormFloat64)
			axis := floats.SubTo(make([]float64, cols), centers.Row(1), centers.Row(0))
			for i := range data.Len() {
				lead := SquaredDistance(data.Row(i), centers.Row(1)) - SquaredDistance(data.Row(i), centers.Row(0))
				floats.AddScaled(data.Row(i), lead/2/floats.Dot(axis, axis)+math.Ldexp(random.NormFloat64(), -6-i%20), axis)
			}
			checkFinder(t, "between", data, centers)
		}
	})
}

func BenchmarkFinder(b *testing.B) {
	for _, shape := range [][2]int{{8, 16}, {54, 64}, {128, 256}} {
		cols, k := shape[0], shape[1]
		b.Run(fmt.Sprintf("cols=%d/k=%d", cols, k), func(b *testing.B) {
			const n = 256
			random := rand.New(rand.NewPCG(1, 0))
			data, centers := filled(n, cols, random.Float64), filled(k, cols, random.Float64)
			finder := NewFinder(centers, NewFrame(centers))
			which, labels, margins := indices(n), make([]int32, n), make([]float64, n)
			for b.Loop() {
				finder.Find(data, which, labels, margins)
			}
			b.ReportMetric(float64(2*n*cols*k*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}
