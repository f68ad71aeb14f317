package blocks

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/algos/traffic"
)

var noon = time.Date(2025, time.March, 1, 12, 0, 0, 0, time.UTC)

var sixRequests = []traffic.Request{
	{Client: "a", Time: noon, Method: "GET", Path: "/docs/", Status: 200, Bytes: 5000},
	{Client: "a", Time: noon.Add(time.Second), Method: "GET", Path: "/img/logo.gif", Status: 200, Bytes: 800},
	{Client: "b", Time: noon.Add(time.Second), Method: "GET", Path: "/img/logo.gif", Status: 304},
	{Client: "192.0.2.1", Time: noon.Add(9 * time.Second), Method: "GET", Path: "/img/a/b.png", Status: 404, Bytes: traffic.UnknownSize},
	{Client: "a", Time: noon.Add(31 * time.Second), Method: "POST", Path: "/search", Query: "q", Status: 200, Bytes: 900},
	{Client: "b", Time: noon.Add(32 * time.Second), Method: "GET", Path: "/docs/", Status: 200, Bytes: 5000},
}

func Example() {
	vectors, _ := Of(sixRequests, Config{Length: 2})
	images := slices.Index(vectors.Names, "images")
	fmt.Println(len(vectors.Names), "features; images by block:", mat.Col(nil, images, vectors.X))
	// Output: 100 features; images by block: [0.5 1 0]
}

func TestFeaturesByHand(t *testing.T) {
	want := map[string][]float64{ // for the three blocks of four
		"request rate":                 {math.Log1p(4.0 / 10), math.Log1p(4.0 / 31), math.Log1p(4.0 / 32)},
		"distinct clients":             {3, 3, 3},
		"distinct sections":            {2, 2, 3},
		"status 2xx":                   {0.5, 0.5, 0.5},
		"other status 3xx":             {0, 0, 0},
		"method POST":                  {0, 0.25, 0.25},
		"numeric clients":              {0.25, 0.25, 0.25},
		"same client again":            {0.25, 0.25, 0},
		"size in [0, 1) B":             {0.5, 0.5, 0.5},
		"depth in [2, 3)":              {0.25, 0.25, 0.25},
		"gap from 4 s":                 {0.25, 0.5, 0.5},
		"client's pause in [10, 60) s": {0, 0.25, 0.5},
		"client's pause from 1800 s":   {0.75, 0.5, 0.5},
		"section /img/":                {0.75, 0.75, 0.5},
		"path /docs/":                  {0.25, 0, 0.25},
		"path number 5":                {0, 0, 0},
		"time of day, cosine":          {-1, -1, -1},
	}
	for _, f := range featuresOf(sixRequests) {
		if values, ok := want[f.name]; ok && !floats.EqualApprox(f.measure(6, 4), values, 1e-5) {
			t.Errorf("%s = %v, want %v", f.name, f.measure(6, 4), values)
		}
		delete(want, f.name)
	}
	if len(want) > 0 {
		t.Errorf("missing features: %v", want)
	}
}

func TestRunningMeasuresAgreeWithEachBlockAlone(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 60).Draw(t, "n")
		length := rapid.IntRange(1, n).Draw(t, "length")
		values := rapid.SliceOfN(rapid.Float64Range(0, 30), n, n).Draw(t, "values")
		ids := rapid.SliceOfN(rapid.IntRange(0, n/3), n, n).Draw(t, "ids")
		value, gap := func(i int) float64 { return values[i] }, func(i int) float64 { return float64(ids[i]) }
		for start := range n - length + 1 {
			block := values[start : start+length]
			m, sd := stat.PopMeanStdDev(block, nil)
			seconds := 1.0
			for i := start + 1; i < start+length; i++ {
				seconds += gap(i)
			}
			different := len(slices.Compact(slices.Sorted(slices.Values(ids[start : start+length]))))
			want := []float64{m, sd, float64(different), math.Log1p(floats.Sum(block) / seconds)}
			for j, measure := range []measure{mean(value), spread(value), distinct(ids), rate(value, gap)} {
				if got := measure(n, length)[start]; math.Abs(got-want[j]) > 1e-3 {
					t.Fatalf("measure %d of block %d is %g, want %g", j, start, got, want[j])
				}
			}
		}
	})
}

func TestCutting(t *testing.T) {
	for _, test := range []struct {
		cfg        Config
		rows, cols int // 0 for an error
	}{
		{Config{Length: 4}, 1, 100},
		{Config{Length: 4, Overlap: true, Columns: []int{7, 2}}, 3, 2},
		{Config{}, 0, 0},
		{Config{Length: -1}, 0, 0},
		{Config{Length: 2, Columns: []int{100}}, 0, 0},
	} {
		var rows, cols int
		if v, err := Of(sixRequests, test.cfg); err == nil {
			rows, cols = v.X.Dims()
		}
		if rows != test.rows || cols != test.cols {
			t.Errorf("%+v gave %d by %d", test.cfg, rows, cols)
		}
	}
}

func TestBestPassesOverCopiesAndConstants(t *testing.T) {
	v := Vectors{Names: []string{"constant", "alone", "twin", "other twin"}, X: mat.NewDense(4, 4, []float64{
		0, 0, 0.0, 0.2,
		0, 1, 0.0, 0.2,
		0, 0, 0.1, 0.0,
		0, 1, 0.1, 0.0,
	})}
	if best := v.Best(9); len(best) != 4 || !strings.HasSuffix(v.Names[best[0]], "twin") || best[1] != 1 {
		t.Errorf("got %v", best)
	}
}
