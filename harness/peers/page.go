package peers

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/results"
)

// job is a section of the page: the races whose names start with one of its words.
// Jobs may share a panel of the plot.
type job struct {
	words, panel string
	Title, About string
	Races        []outcome
}

var jobs = []job{
	{words: "kmeans", panel: "k-means, silhouette, metrics", Title: "k-means from given centres", About: "20 iterations of Lloyd's algorithm from the first k rows, and every row's label. Inertia agrees within 1e-4, but for the cases below the tables."},
	{words: "seeded restarted", panel: "k-means, silhouette, metrics", Title: "k-means from nothing but k", About: "One start is the peers' default, and luck then moves the inertia by up to 25%. Ten starts are Quarry's default; it adds swaps, and its inertia is at most 0.5% above the peer's. [Default against default](#quarry-under-other-settings), Quarry takes longer."},
	{words: "silhouette metrics", panel: "k-means, silhouette, metrics", Title: "Silhouette and metrics", About: "Silhouettes agree within 1e-6, and metrics within 1e-9."},
	{words: "dbscan", panel: "DBSCAN", Title: "DBSCAN", About: "Min-points is 10. The clusters' number, the cores and the noise are the same."},
	{words: "read", panel: "Tables, commands, logs", Title: "Reading a table", About: "From a CSV file to a float64 matrix, with the types found from the file. Shapes and sums agree."},
	{words: "csv", panel: "Tables, commands, logs", Title: "Commands, from file to answer", About: "Reading, scaling, seeding and clustering. Quarry also scores the clusters, which a peer is spared."},
	{words: "logs", panel: "Tables, commands, logs", Title: "Access logs", About: "From a file to totals by host, path, status and minute. Quarry finds the format and loses no line; DuckDB is given the columns."},
	{words: "knn", panel: "Nearest neighbours", Title: "Nearest neighbours", About: "Build and query. Exact methods find the same distances; each approximate race states its bar. " +
		"Every entrant in one, Quarry too (`Probes`), is given the least effort that meets the bar, found untimed. [Hash at its defaults](#quarry-under-other-settings) is timed too."},
	{words: "stream", panel: "Stream clustering", Title: "Stream clustering", About: "Quarry's ARI is at most 0.001 below the peer's. A peer with an ARI near 0 found no clusters under our settings."},
	{words: "dedup", panel: "Near-duplicates", Title: "Near-duplicates", About: "Each entrant's F1 is among its answers."},
}

// entrant is one row of a stored race.
type entrant struct {
	Name                               string
	Median, Least, Most, Memory, Ratio float64
	Target                             float64 // NaN for a yardstick
}

// outcome is a stored race.
type outcome struct {
	*results.Table
	Ours   entrant
	Others []entrant
	// Tenth is the same work on a tenth of the rows, if that is stored.
	Tenth *outcome
}

func newOutcome(t *results.Table) outcome {
	var all []entrant
	for i, name := range t.Texts("entrant") {
		at := func(column string) float64 { return t.Floats(column)[i] }
		all = append(all, entrant{name, at("median"), at("least"), at("most"), at("extra_memory"), at("ratio"), at("target")})
	}
	return outcome{Table: t, Ours: all[0], Others: all[1:]}
}

// Fastest returns the quickest rival, or nil if none ran.
func (o outcome) Fastest() (fastest *entrant) {
	for _, e := range o.Others {
		if e.Target > 0 && (fastest == nil || e.Median < fastest.Median) {
			fastest = &e
		}
	}
	return fastest
}

// Missed returns the rival against which the race is farthest short of its target, or nil.
func (o outcome) Missed() (worst *entrant) {
	for _, e := range o.Others {
		if e.Ratio < e.Target && (worst == nil || e.Ratio/e.Target < worst.Ratio/worst.Target) {
			worst = &e
		}
	}
	return worst
}

// report is what the templates show.
type report struct {
	Jobs                    []job
	All, Peaks              []outcome
	Machines, Notes, Absent []string
	Raced, Met, Won         int
}

func newReport(stored results.Set) report {
	r := report{Jobs: slices.Clone(jobs)}
	for _, race := range races {
		t := stored.Get(race.Name)
		if t == nil {
			continue
		}
		o := newOutcome(t)
		if tenth := stored.Get(race.Tenfold); tenth != nil {
			o.Tenth = new(newOutcome(tenth))
		}
		r.add(o)
	}
	for _, list := range []*[]string{&r.Machines, &r.Notes, &r.Absent} {
		*list = slices.Compact(slices.Sorted(slices.Values(*list)))
	}
	return r
}

func (r *report) add(o outcome) {
	r.All = append(r.All, o)
	r.Machines = append(r.Machines, o.Provenance.Machine+", "+o.Provenance.Parameters["vectors"])
	for _, e := range o.Others {
		if caveat := o.Provenance.Parameters["caveat."+e.Name]; caveat != "" {
			r.Notes = append(r.Notes, caveat)
		}
		if math.IsNaN(e.Median) {
			r.Absent = append(r.Absent, e.Name)
		}
	}
	if strings.HasPrefix(o.Name, "peak-") {
		r.Peaks = append(r.Peaks, o)
	}
	if j := jobOf(o.Name); j >= 0 && o.Fastest() != nil {
		r.Jobs[j].Races = append(r.Jobs[j].Races, o)
		r.Raced++
		if o.Missed() == nil {
			r.Met++
		}
		if o.Fastest().Ratio >= 1 {
			r.Won++
		}
	}
}

// jobOf returns the index in jobs of a race's section, or -1.
func jobOf(race string) int {
	word, _, _ := strings.Cut(race, "-")
	return slices.IndexFunc(jobs, func(j job) bool { return slices.Contains(strings.Fields(j.words), word) })
}

// plot draws each race's ratio to its fastest peer, against how long the race takes.
func (r report) plot() ([]byte, error) {
	t := results.New("ratios", "Quarry against the fastest peer, one point for each race",
		results.Text("job"), results.Text("verdict"), results.Float("time", "s"), results.Float("ratio", ""))
	for _, j := range r.Jobs {
		for _, o := range j.Races {
			verdict := "target met"
			if o.Missed() != nil {
				verdict = "target missed"
			}
			t.Add(j.panel, verdict, o.Ours.Median, o.Fastest().Ratio)
		}
	}
	return t.Draw(chart.Panel{
		Kind: chart.Scatter, Facet: "job", Series: "verdict", Guides: []chart.Guide{{Label: "a tie", Intercept: 1}},
		X: chart.Axis{Column: "time", Label: "Quarry's time", Log: true},
		Y: chart.Axis{Column: "ratio", Label: "times as fast", Log: true, Include: []float64{1}},
	}).Render(chart.PNG)
}

//go:embed *.md.tmpl
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"text":    results.EscapeMarkdown,
	"join":    strings.Join,
	"number":  func(v float64) string { return chart.Number(v, 3) },
	"ms":      func(seconds float64) string { return chart.Number(1000*seconds, 3) },
	"percent": func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) },
	"over":    func(a, b float64) float64 { return a / b },
	"spread":  func(e entrant) float64 { return (e.Most - e.Least) / e.Median },
	"isOurs": func(e entrant) bool {
		return slices.Contains([]string{portableEntrant, avx2Entrant, tenStartsEntrant, untunedEntrant}, e.Name)
	},
}).ParseFS(templateFiles, "*.md.tmpl"))

// WritePage writes the benchmark page, its plot and the list of every entrant
// from the tables that are stored under docs/benchmarks.
func WritePage(docs string) error {
	stored, err := results.LoadAll(filepath.Join(docs, "benchmarks"))
	if err != nil {
		return err
	}
	r := newReport(stored)
	var page, entrants bytes.Buffer
	plot, err := r.plot()
	if err := errors.Join(err, templates.ExecuteTemplate(&page, "page.md.tmpl", r), templates.ExecuteTemplate(&entrants, "entrants.md.tmpl", r)); err != nil {
		return err
	}
	return results.Files{"benchmarks.md": page.Bytes(), "benchmarks/README.md": entrants.Bytes(), "benchmarks/ratios.png": plot}.Write(docs)
}
