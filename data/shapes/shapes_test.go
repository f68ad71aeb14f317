package shapes_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/data/shapes"
)

func Example() {
	x, labels := shapes.New(shapes.Config{Columns: 8}).Next(1000)
	fmt.Println(x.Dims())
	fmt.Println(slices.Compact(slices.Sorted(slices.Values(labels))))
	// Output:
	// 1000 8
	// [-1 0 1 2 3]
}

func TestStreamDoesNotDependOnItsCuts(t *testing.T) {
	for scene := shapes.MoonsAndRings; scene <= shapes.Blobs; scene++ {
		cfg := shapes.Config{Scene: scene, Columns: 3, Seed: 4}
		whole, _ := shapes.New(cfg).Next(50)
		cut := shapes.New(cfg)
		cut.Next(20)
		if rest, _ := cut.Next(30); !mat.Equal(rest, whole.Slice(20, 50, 0, 3)) {
			t.Errorf("scene %d differs", scene)
		}
	}
}

func TestRingsKeepTheirRadiiInAnyPlaneAndDrift(t *testing.T) {
	x, labels := shapes.New(shapes.Config{Scene: shapes.Rings, Columns: 50, Jitter: 1e-9, Noise: shapes.None, Drift: shapes.None}).Next(2000)
	var widest [4]float64
	for i, label := range labels {
		first := slices.Index(labels, label)
		widest[label] = max(widest[label], floats.Distance(x.RawRowView(i), x.RawRowView(first), 2))
	}
	if !floats.EqualApprox(widest[:], []float64{0, 0, 1, 2}, 1e-3) {
		t.Errorf("diameters %v", widest)
	}

	x, labels = shapes.New(shapes.Config{Scene: shapes.Rings, Jitter: 1e-9}).Next(50_000)
	noise := 0
	for i, label := range labels {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / 100_000)
		if label == shapes.Noise {
			noise++
		} else if radius := math.Hypot(x.At(i, 0)-cos, x.At(i, 1)-sin); math.Abs(radius-0.5*float64(label-1)) > 1e-6 {
			t.Fatalf("row %d of ring %d is %g from its centre", i, label, radius)
		}
	}
	if noise < 2300 || noise > 2700 {
		t.Errorf("%d of 50,000 rows are noise", noise)
	}
}
