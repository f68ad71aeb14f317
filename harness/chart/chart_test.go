package chart

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func xy(kind Kind) Panel { return Panel{Kind: kind, X: Axis{Column: "x"}, Y: Axis{Column: "y"}} }

// labels draws the chart as SVG, checks that it is well formed, and returns its texts.
func labels(t rapid.TB, c *Chart, data Data) []string {
	t.Helper()
	svg, err := c.Render(SVG, data)
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatalf("invalid SVG: %v", err)
		}
		switch token := token.(type) {
		case xml.CharData:
			if text := strings.TrimSpace(string(token)); text != "" {
				texts = append(texts, text)
			}
		case xml.StartElement:
			for _, attribute := range token.Attr {
				if attribute.Name.Local != "href" && (strings.Contains(attribute.Value, "NaN") || strings.Contains(attribute.Value, "Inf")) {
					t.Fatalf("the SVG has %v", attribute)
				}
			}
		}
	}
}

func expectLabels(t *testing.T, got []string, want ...string) {
	t.Helper()
	for _, label := range want {
		if !slices.Contains(got, label) {
			t.Errorf("no label %q among %q", label, got)
		}
	}
}

func TestAnyValuesAndTextDraw(t *testing.T) {
	number := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, 1, -1, 1e9, 1e9 + 1, 1e-320, math.NaN(), math.Inf(1), math.MaxFloat64}))
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", "\x00\x1b", "\xff", "\uffff", "</text><script>", strings.Repeat("long", 99)}))
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 5).Draw(t, "rows")
		data := Data{"series": rapid.SliceOfN(text, n, n).Draw(t, "series")}
		for _, name := range []string{"x", "y", "low", "high", "paper"} {
			data[name] = rapid.SliceOfN(number, n, n).Draw(t, name)
		}
		data[BasisColumn] = rapid.SliceOfN(rapid.SampledFrom([]string{Measured, Simulated, Published}), n, n).Draw(t, "basis")
		p := xy(rapid.SampledFrom([]Kind{Lines, Bars, HorizontalBars, Scatter}).Draw(t, "kind"))
		p.Series, p.Low, p.High, p.Published = "series", "low", "high", "paper"
		p.X.Log, p.Y.Log, p.Stacked = rapid.Bool().Draw(t, "log x"), rapid.Bool().Draw(t, "log y"), rapid.Bool().Draw(t, "stacked")
		p.Facet = rapid.SampledFrom([]string{"", "series"}).Draw(t, "facet")
		p.Guides = []Guide{{Label: "ideal", Slope: 1}}
		labels(t, New(text.Draw(t, "title"), p), data)
	})
}

func TestLogAxis(t *testing.T) {
	p := xy(Bars)
	p.Y.Log = true
	got := labels(t, New("", p), Data{"x": []string{"zero", "few", "many"}, "y": []float64{0, 3, 40}})
	expectLabels(t, got, "2", "5", "10", "20", "50", "Left off the logarithmic axis for being zero or less: 1 of the values.")

	p.Kind = Lines
	expectLabels(t, labels(t, New("", p), Data{"x": []int{1, 2}, "y": []float64{7, 7}}), "7.0")
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		of   extent
		want string
	}{
		{extent{min: 0, max: 1, fractional: true}, "0 0.2 0.4 0.6 0.8 1.0"},
		{extent{min: 0, max: 2.2}, "0 1 2"},
		{extent{min: -2500, max: 2500}, "-2,000 -1,000 0 1,000 2,000"},
		{extent{min: 0, max: 2.4e6}, "0 500,000 1M 1.5M 2M"},
		{extent{min: 1e9, max: 1e9 + 2}, "1,000,000,000 1,000,000,001 1,000,000,002"},
		{extent{min: 0.008, max: 150, log: true}, "0.01 0.1 1 10 100"},
		{extent{min: 0.0009, max: 2e6, log: true}, "0.01 1 100 10,000 1M"},
	} {
		got := strings.Join(convert(c.of.ticks(5), func(tick plot.Tick) string { return tick.Label }), " ")
		if got != c.want {
			t.Errorf("%+v has ticks %s, want %s", c.of, got, c.want)
		}
	}
}

func TestLegendNamesSeriesBasesAndGuides(t *testing.T) {
	p := xy(Lines)
	p.Series, p.Published, p.Guides = "set", "paper", []Guide{{Label: "ideal", Slope: 1}}
	c := New("Title", p)
	c.Warning = "Generated data"
	expectLabels(t, labels(t, c, Data{
		"x": []int{1, 2}, "y": []int{1, 2}, "set": []string{"A", "large"},
		"paper": []float64{math.NaN(), 3}, BasisColumn: []string{Simulated, Measured},
	}), "Title", "Generated data", "set A", "large", Measured, Simulated, Published, "ideal")
}

func TestStylesDiffer(t *testing.T) {
	seen := map[style]bool{}
	for n := range 55 {
		seen[nthStyle(n)] = true
	}
	if len(seen) != 55 {
		t.Errorf("55 series have %d styles", len(seen))
	}
}

func TestColorsHoldAcrossFigures(t *testing.T) {
	p := xy(Bars)
	p.Series = "method"
	c := New("", p)
	c.Colors = []string{"paper", "ours"}
	svg, _ := c.Render(SVG, Data{"x": []int{1}, "y": []int{1}, "method": []string{"ours"}})
	if first, second := []byte("#0072B2"), []byte("#E69F00"); bytes.Contains(svg, first) || !bytes.Contains(svg, second) {
		t.Error("the second name does not have the second colour")
	}
}

func TestLongLegendIsCut(t *testing.T) {
	ids := make([]int, 30)
	for i := range ids {
		ids[i] = i
	}
	p := xy(Scatter)
	p.Series = "x"
	expectLabels(t, labels(t, New("", p), Data{"x": ids, "y": ids}), "x 23", "and 6 more")
}

func TestStackedBarsAddUp(t *testing.T) {
	p := Panel{Kind: HorizontalBars, X: Axis{Column: "x"}, Columns: []string{"compute", "overhead"}, Stacked: true}
	expectLabels(t, labels(t, New("", p), Data{"x": []string{"job"}, "compute": []int{13}, "overhead": []int{4}}), "17", "compute", "overhead")
}

func TestFacetsAndFilter(t *testing.T) {
	p := xy(Bars)
	p.Facet, p.Where = "k", map[string]string{"keep": "1"}
	got := labels(t, New("", p), Data{"x": []string{"aa", "bb", "cc"}, "y": []int{1, 2, 3}, "k": []int{2, 3, 3}, "keep": []int{1, 1, 0}})
	expectLabels(t, got, "k = 2", "k = 3", "aa", "bb")
	if slices.Contains(got, "cc") {
		t.Error("a row that Where leaves out is drawn")
	}
}

func TestChineseIsNeverBlank(t *testing.T) {
	draw := func(title string) []byte {
		image, err := New(title, xy(Lines)).Render(PNG, Data{"x": []int{1}, "y": []int{1}})
		if err != nil {
			t.Fatal(err)
		}
		return image
	}
	if bytes.Equal(draw("阀门开"), draw("阀门关")) {
		t.Error("two different titles give the same picture")
	}
	expectLabels(t, labels(t, New("阀门开", xy(Lines)), Data{"x": []int{1}, "y": []int{1}}), "阀门开")
}

func TestEastAsianTextNeedsNoInstalledFont(t *testing.T) {
	pen := newPen(PNG)
	defer pen.close()
	for _, r := range "阀门閥門（温度）ひらがなカナ한글" {
		if len(pen.outline(string(r), pen.style(10, nil).Font, vg.Point{})) == 0 || pen.installed.known != nil {
			t.Fatalf("%c is not built in", r)
		}
	}
}

func cloud(n int) (*Chart, Data) {
	random := rand.New(rand.NewPCG(1, 2))
	x, y, cluster := make([]float64, n), make([]float64, n), make([]int, n)
	for i := range n {
		cluster[i] = i%8 - 1
		x[i], y[i] = float64(cluster[i])+random.NormFloat64()/4, random.NormFloat64()
	}
	p := xy(Scatter)
	p.Series = "cluster"
	return New("Cloud", p), Data{"x": x, "y": y, "cluster": cluster}
}

func TestSave(t *testing.T) {
	c, data := cloud(20_000)
	dir := t.TempDir()
	for name, start := range map[string]string{"a.svg": "<?xml", "a.PNG": "\x89PNG", "a.pdf": "%PDF"} {
		if err := c.Save(filepath.Join(dir, name), data); err != nil {
			t.Fatal(err)
		}
		file, _ := os.ReadFile(filepath.Join(dir, name))
		if !bytes.HasPrefix(file, []byte(start)) || len(file) > 1<<20 {
			t.Errorf("%s has %d bytes and starts with %.8q", name, len(file), file)
		}
		if size, err := png.DecodeConfig(bytes.NewReader(file)); err == nil && size.Width < 1000 {
			t.Errorf("the PNG is %d pixels wide", size.Width)
		}
	}
	if err := c.Save(filepath.Join(dir, "a.gif"), data); err == nil || !strings.Contains(err.Error(), ".svg, .png or .pdf") {
		t.Errorf("a.gif gives %v", err)
	}
}

func TestStoredChartDrawsTheSame(t *testing.T) {
	c, data := cloud(50)
	c.Panels[0].Marks = []Mark{{1, 0, "centre"}}
	text, _ := json.Marshal(c)
	var stored Chart
	if err := json.Unmarshal(text, &stored); err != nil {
		t.Fatal(err)
	}
	before, _ := c.Render(SVG, data)
	if after, err := stored.Render(SVG, data); err != nil || !bytes.Equal(before, after) {
		t.Errorf("the stored chart draws differently (error %v)", err)
	}
}

func TestMistakesAreErrors(t *testing.T) {
	for want, data := range map[string]Data{
		`no column "y" among x`:   {"x": []int{1}},
		"holds text":              {"x": []int{1}, "y": []string{"a"}},
		"where the others have 1": {"x": []int{1}, "y": []int{1, 2}},
		"is a []float32":          {"x": []int{1}, "y": []float32{1}},
	} {
		if _, err := New("", xy(Lines)).Render(SVG, data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkMillionPoints(b *testing.B) {
	c, data := cloud(1_000_000)
	for b.Loop() {
		if _, err := c.Render(PNG, data); err != nil {
			b.Fatal(err)
		}
	}
}

func TestEveryAxisHasEnoughTicks(t *testing.T) {
	label := newPen(SVG).style(10, nil)
	rapid.Check(t, func(t *rapid.T) {
		from, width := rapid.IntRange(-1e6, 1e6).Draw(t, "from"), rapid.IntRange(3, 1e6).Draw(t, "width")
		if ticks := (extent{min: float64(from), max: float64(from + width)}).ticksAcross(270, label); len(ticks) < 2 {
			t.Errorf("got %v", ticks)
		}
	})
}

func TestLinesOnOneAnotherAllShow(t *testing.T) {
	p := xy(Lines)
	p.Series = "name"
	views, _ := New("", p).views(Data{"x": []int{1, 2, 1, 2}, "y": []int{5, 7, 5, 7}, "name": []string{"under", "under", "over", "over"}})
	f := frame{x: views[0].x, y: views[0].y}
	f.Max = vg.Point{X: 100, Y: 100}
	if got := convert(f.markers(views[0]), func(m marker) string { return m.of.name }); !slices.Equal(got, []string{"under", "over"}) {
		t.Errorf("the markers are those of %q", got)
	}
}

func TestALoneBasisIsNoSeries(t *testing.T) {
	expectLabels(t, labels(t, New("", xy(Lines)), Data{"x": []int{1}, "y": []int{1}, BasisColumn: []string{Simulated}}), "(all simulated)")
}

func TestValuesOfBarsStayOnThePage(t *testing.T) {
	c := New("", xy(HorizontalBars), xy(HorizontalBars))
	content, _ := c.Render(PNG, Data{"x": []string{strings.Repeat("long name ", 5)}, "y": []int{123_456_789}})
	image, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	for y := range image.Bounds().Dy() {
		if r, _, _, _ := image.At(image.Bounds().Dx()-margin, y).RGBA(); r != 0xffff {
			t.Fatalf("the right margin has ink at y = %d", y)
		}
	}
}
