package tfidf_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/engine/enginetest"
	"github.com/quarry/quarry/algos/tfidf"
)

func Example() {
	result, err := tfidf.Fit(context.Background(), []string{"pump started", "Pump stopped", "fan started", "水泵"}, tfidf.Config{})
	if err != nil {
		log.Fatal(err)
	}
	v := result.Vectors
	fmt.Printf("%d terms, %.3f %.3f\n", len(result.Terms), v[0].Distance(v[1]), v[0].Distance(v[3]))
	// Output: 2 terms, 0.293 1.000
}

func tokens(text string) (list []string) {
	for token := range tfidf.Tokens(text) {
		list = append(list, string(token))
	}
	return list
}

func TestTokens(t *testing.T) {
	for text, want := range map[string]string{
		"The backup is NOT finished!":   "backup finished",
		"华侨大学12ms":                      "华 侨 大 学 12ms",
		"can't reach 10.0.0.1:80, a_b.": "can't reach 10.0.0.1 80 a_b",
		"-- \xff":                       "",
	} {
		if got := strings.Join(tokens(text), " "); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestAgainstTheFormula(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var texts, expanded []string
	var copies []int
	for i := range 17_000 {
		text := fmt.Sprintf("everywhere w%d w%d u%d", random.IntN(5), random.IntN(50), i)
		texts, copies = append(texts, text), append(copies, 1+random.IntN(9)/8)
		expanded = append(expanded, slices.Repeat([]string{text}, copies[i])...)
	}
	total, documents := map[string]float64{}, map[string]float64{}
	for _, text := range expanded {
		terms := strings.Fields(text)
		for i, term := range terms {
			if total[term]++; slices.Index(terms, term) == i {
				documents[term]++
			}
		}
	}
	n := float64(len(expanded))
	for _, on := range []engine.Options{{}, {Engine: enginetest.Remote{}}} {
		result, err := tfidf.Fit(t.Context(), texts, tfidf.Config{Options: on, Copies: copies})
		if err != nil {
			t.Fatal(err)
		}
		for d, v := range result.Vectors {
			tf := map[string]float64{}
			for term := range strings.FieldsSeq(texts[d]) {
				if total[term] >= 2 && documents[term] <= 0.85*n {
					tf[term]++
				}
			}
			for i, id := range v.Terms {
				term := result.Terms[id]
				if want := math.Sqrt(tf[term]) * (math.Log(n/(documents[term]+1)) + 1); v.Weights[i] != want {
					t.Fatalf("%q in %q weighs %v, want %v", term, texts[d], v.Weights[i], want)
				}
			}
			if len(v.Terms) != len(tf) || !slices.IsSorted(v.Terms) {
				t.Fatalf("%q has the terms %v, want those of %v", texts[d], v.Terms, tf)
			}
		}
	}
}
