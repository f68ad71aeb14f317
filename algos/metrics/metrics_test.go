package metrics

import (
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/quarry/quarry/algos/internal/reference"
)

func Example() {
	c, err := NewConfusion([]string{"cat", "cat", "dog", "dog"}, []string{"cat", "cat", "dog", "cat"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Classes, c.Matrix(), c.Accuracy(), c.Class("dog").Recall)
	// Output: [cat dog] [[2 0] [1 1]] 0.75 0.5
}

func TestAgainstScikitLearn(t *testing.T) {
	truth, predicted := reference.Labels(t, "labels"), reference.Labels(t, "predicted")
	c, err := NewConfusion(truth, predicted)
	if err != nil {
		t.Fatal(err)
	}
	listed := func(s Scores) []float64 { return []float64{s.Precision, s.Sensitivity(), s.F1, s.Specificity} }
	var perClass []float64
	for _, class := range c.Classes {
		perClass = append(perClass, listed(c.Class(class))...)
	}
	reference.Expect(t, "confusion", 0, slices.Concat(c.Matrix()...)...)
	reference.Expect(t, "accuracy", 1e-12, c.Accuracy())
	reference.Expect(t, "class scores", 1e-12, perClass...)
	reference.Expect(t, "macro scores", 1e-12, listed(c.Macro())...)

	table, err := NewContingency(truth, predicted)
	if err != nil {
		t.Fatal(err)
	}
	pairs := table.Pairwise()
	reference.Expect(t, "purity", 1e-12, table.Purity())
	reference.Expect(t, "ari", 1e-12, table.ARI())
	reference.Expect(t, "nmi", 1e-12, table.NMI())
	reference.Expect(t, "pairwise", 1e-12, pairs.Precision, pairs.Recall, pairs.F1)
}

func TestExtremePartitions(t *testing.T) {
	const n = 1_000_000
	apart, together := make([]int, n), make([]int, 9)
	for i := range apart {
		apart[i] = -i
	}
	for _, c := range []struct {
		truth, clusters []int
		want            string // purity, ARI, NMI, pairwise
	}{
		{apart, apart, "1 1 1 {1 1 1}"},
		{together, together, "1 1 1 {1 1 1}"},
		{together, apart[:9], "1 0 0 {1 0 0}"},
		{apart[:4], together[:4], "0.25 0 0 {0 1 0}"},
		{apart[:1], apart[:1], "1 1 1 {1 1 1}"},
		{[]int{0, 0, 1, 1}, []int{0, 1, 0, 1}, "0.5 -0.5 0 {0 0 0}"},
	} {
		table, err := NewContingency(c.truth, c.clusters)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(table.Purity(), table.ARI(), table.NMI(), table.Pairwise()); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestLengthsMustMatch(t *testing.T) {
	for _, truth := range [][]int{nil, {1}} {
		_, errConfusion := NewConfusion(truth, nil)
		if _, errTable := NewContingency(truth, []int{}); errConfusion == nil || errTable == nil {
			t.Errorf("%v gives %v and %v", truth, errConfusion, errTable)
		}
	}
}
