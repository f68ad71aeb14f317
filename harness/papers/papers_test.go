package papers_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/papers"
)

func ExampleNamed() {
	chosen, _ := papers.Named("KNN")
	fmt.Println(chosen[0].Title)
	_, err := papers.Named("unwritten")
	fmt.Println(err)
	// Output:
	// k-nearest neighbours with SimHash and HBase
	// there is no paper "unwritten"; choose from weblog, knn, dedup, stream
}

// TestEveryPaper holds each paper to the same contract, in a quick run on stand-in data.
func TestEveryPaper(t *testing.T) {
	t.Setenv("QUARRY_OFFLINE", "1")
	t.Setenv("QUARRY_DATA", "")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for _, paper := range papers.All() {
		t.Run(paper.Name, func(t *testing.T) {
			if err := paper.Check(); err != nil {
				t.Fatal(err)
			}
			if paper.Title == "" || paper.Citation == "" || paper.Method == "" || len(paper.Claims) == 0 {
				t.Error("a paper needs a title, a citation, its method and claims")
			}
			checkNumbering(t, paper)
			checkLimits(t, paper)
			if !testing.Short() {
				checkRun(t, paper)
			}
		})
	}
}

// checkNumbering expects all the paper's figures and tables, numbered from 1 with no gap.
func checkNumbering(t *testing.T, paper *experiment.Paper) {
	counts := map[string]int{}
	for _, item := range paper.Index {
		kind := strings.TrimRight(item.Name, "0123456789")
		counts[kind]++
		if want := fmt.Sprint(kind, counts[kind]); item.Name != want || kind != "fig" && kind != "table" {
			t.Errorf("the index has %s where %s is due", item.Name, want)
		}
	}
	printed := map[string][2]int{"weblog": {7, 3}, "knn": {0, 13}, "dedup": {8, 3}, "stream": {5, 0}}
	if got := [2]int{counts["fig"], counts["table"]}; got != printed[paper.Name] {
		t.Errorf("the index has %v figures and tables, and the paper %v", got, printed[paper.Name])
	}
}

// checkLimits expects every parameter to refuse, by name, what is negative or absurdly large.
func checkLimits(t *testing.T, paper *experiment.Paper) {
	plans, err := experiment.Prepare([]*experiment.Paper{paper}, experiment.Options{})
	if err != nil {
		t.Fatal(err)
	}
	settings := map[string][]string{
		"weblog": {"k=1", "sizes=4,1", "sizes=1,100000", "lines=30", "phase1.rho=2"},
		"knn":    {"rows=5", "train_share=1", "pieces=1", "scale=log"},
		"dedup":  {"t2=1", "sizes=400,400", "sizes=2000000", "exact_lines=9", "thresholds.values=0"},
		"stream": {"ticks=1", "yeast.eps=0", "shapes.k=0", "memory.rows=9,5"},
	}[paper.Name]
	for line := range strings.Lines(plans[0].String()) {
		if key, _, ok := strings.Cut(line, " = "); ok && key != "seed" {
			settings = append(settings, key+"=-1", key+"=9000000000000")
		}
	}
	for _, setting := range settings {
		key, _, _ := strings.Cut(setting, "=")
		if _, err := experiment.Prepare([]*experiment.Paper{paper}, experiment.Options{Set: []string{setting}}); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s gave %v", setting, err)
		}
	}
}

func checkRun(t *testing.T, paper *experiment.Paper) {
	tables, err := paper.Run(t.Context(), experiment.Options{Quick: true})
	if err != nil {
		t.Fatal(err)
	}
	for _, item := range paper.Index {
		if name := item.TableName(); name != "" && tables.Get(name) == nil {
			t.Errorf("no experiment makes %s", name)
		}
	}
	numbered := regexp.MustCompile(`^(fig|table)\d+$`)
	for _, table := range tables {
		if numbered.MatchString(table.Name) && !slices.ContainsFunc(paper.Index, func(i experiment.Item) bool { return i.TableName() == table.Name }) {
			t.Errorf("%s is not in the index", table.Name)
		}
		if _, err := table.Render(chart.SVG); table.Chart != nil && err != nil {
			t.Error(err)
		}
	}
	if statements := experiment.State(tables, paper.Gains...); len(statements) != len(paper.Gains) {
		t.Errorf("of %d gains, the tables support only %v", len(paper.Gains), statements)
	}
	for _, finding := range paper.Judge(tables) {
		if finding.Measured == "" {
			t.Errorf("the claim %q measures nothing: %s", finding.Text, finding.Reason)
		}
	}
}
