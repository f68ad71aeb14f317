// Package tfidf turns Chinese and English text into sparse vectors, as Mahout
// 0.13's seq2sparse does.
//
// A term that occurs tf times in a document, and in df of the N documents, weighs
// sqrt(tf) * (ln(N / (df + 1)) + 1). Vectors are not normalised. Where Mahout
// drops a document that has no term left, it gets an empty vector here.
package tfidf

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/quarry/quarry/algos/engine"
)

// Config sets up [Fit]. The zero value works.
type Config struct {
	engine.Options
	// MinCount is how often a term must occur in all to be kept; 0 means 2.
	MinCount int
	// MaxShare is the largest share of the documents that may hold a kept term; 0 means 0.85.
	MaxShare float64
	// Copies, if set, holds how many documents each one stands for.
	Copies []int
}

// Vector is a sparse vector. Its terms rise.
type Vector struct {
	Terms   []int32
	Weights []float64
}

// Norm returns the vector's Euclidean length.
func (v Vector) Norm() float64 {
	var sum float64
	for _, w := range v.Weights {
		sum += w * w
	}
	return math.Sqrt(sum)
}

// Distance returns 1 less the cosine of two vectors; it is 1 if either is empty.
func (v Vector) Distance(u Vector) float64 {
	var dot float64
	for i, j := 0, 0; i < len(v.Terms) && j < len(u.Terms); {
		switch {
		case v.Terms[i] < u.Terms[j]:
			i++
		case v.Terms[i] > u.Terms[j]:
			j++
		default:
			dot += v.Weights[i] * u.Weights[j]
			i, j = i+1, j+1
		}
	}
	if dot == 0 {
		return 1
	}
	return max(0, 1-dot/(v.Norm()*u.Norm()))
}

// Result is the documents as vectors.
type Result struct {
	// Terms holds the text of each term that was kept, the commonest first.
	Terms   []string
	Vectors []Vector
}

const (
	partitionRows = 1 << 14
	buckets       = 16
)

// documents is a partition of the input.
type documents struct {
	Texts  []string
	Copies []int
}

// counted is a partition's documents over its own dictionary.
type counted struct {
	terms []usage
	ids   []int32 // each document's tokens, end to end
	ends  []int
}

// usage is how often a term occurs, and in how many documents.
type usage struct {
	Term             string
	Count, Documents int
}

var tokenise = engine.NewTask("tfidf.tokenise", func(_ context.Context, _ int, docs documents, _ struct{}) (*counted, error) {
	c, idOf := new(counted), map[string]int32{}
	var latest []int // the last document, from 1, that had each term
	for d, text := range docs.Texts {
		for token := range Tokens(text) {
			id, seen := idOf[string(token)]
			if !seen {
				id = int32(len(c.terms))
				c.terms, latest = append(c.terms, usage{Term: string(token)}), append(latest, 0)
				idOf[c.terms[id].Term] = id
			}
			if c.terms[id].Count += docs.Copies[d]; latest[id] != d+1 {
				c.terms[id].Documents, latest[id] = c.terms[id].Documents+docs.Copies[d], d+1
			}
			c.ids = append(c.ids, id)
		}
		c.ends = append(c.ends, len(c.ids))
	}
	return c, nil
})

var fileTerms = engine.NewTask("tfidf.file", func(_ context.Context, _ int, c *counted, _ struct{}) ([][]usage, error) {
	filed := make([][]usage, buckets)
	for _, u := range c.terms {
		bucket := xxh3.HashString(u.Term) % buckets
		filed[bucket] = append(filed[bucket], u)
	}
	return filed, nil
})

type limits struct {
	MinCount     int
	MaxDocuments float64
}

var sumTerms = engine.NewTask("tfidf.sum", func(_ context.Context, _ int, lists [][]usage, l limits) (sums []usage, _ error) {
	index := map[string]int{}
	for _, list := range lists {
		for _, u := range list {
			if i, seen := index[u.Term]; seen {
				sums[i].Count, sums[i].Documents = sums[i].Count+u.Count, sums[i].Documents+u.Documents
			} else {
				index[u.Term], sums = len(sums), append(sums, u)
			}
		}
	}
	return slices.DeleteFunc(sums, func(u usage) bool { return u.Count < l.MinCount || float64(u.Documents) > l.MaxDocuments }), nil
})

type dictionary struct {
	IDs map[string]int32
	IDF []float64
}

var weigh = engine.NewTask("tfidf.weigh", func(_ context.Context, _ int, c *counted, dict dictionary) ([]Vector, error) {
	global := make([]int32, len(c.terms))
	for i, u := range c.terms {
		if id, kept := dict.IDs[u.Term]; kept {
			global[i] = id
		} else {
			global[i] = -1
		}
	}
	vectors := make([]Vector, len(c.ends))
	terms, weights := make([]int32, 0, len(c.ids)), make([]float64, 0, len(c.ids))
	var ids []int32
	start := 0
	for d, end := range c.ends {
		ids = ids[:0]
		for _, id := range c.ids[start:end] {
			if global[id] >= 0 {
				ids = append(ids, global[id])
			}
		}
		slices.Sort(ids)
		from, tf := len(terms), 0
		for i, id := range ids {
			if tf++; i+1 == len(ids) || ids[i+1] != id {
				terms, weights, tf = append(terms, id), append(weights, math.Sqrt(float64(tf))*dict.IDF[id]), 0
			}
		}
		vectors[d], start = Vector{slices.Clip(terms[from:]), slices.Clip(weights[from:])}, end
	}
	return vectors, nil
})

// Fit returns a vector for each text.
func Fit(ctx context.Context, texts []string, cfg Config) (*Result, error) {
	copies := cfg.Copies
	if copies == nil {
		copies = slices.Repeat([]int{1}, len(texts))
	}
	if len(copies) != len(texts) || slices.ContainsFunc(copies, func(n int) bool { return n < 1 }) {
		return nil, fmt.Errorf("the %d documents need as many counts of copies, each 1 or more", len(texts))
	}
	var parts []documents
	n := 0
	for i := range texts {
		if n += copies[i]; i%partitionRows == 0 {
			end := min(i+partitionRows, len(texts))
			parts = append(parts, documents{texts[i:end], copies[i:end]})
		}
	}
	docs := engine.Map(engine.From(parts), tokenise, struct{}{}).Cache()
	filed := engine.Shuffle(engine.Map(docs, fileTerms, struct{}{}), buckets)
	kept, err := engine.Collect(ctx, cfg.Runner(), engine.Map(filed, sumTerms, limits{cmp.Or(cfg.MinCount, 2), cmp.Or(cfg.MaxShare, 0.85) * float64(n)}))
	if err != nil {
		return nil, err
	}
	result, dict := &Result{Vectors: make([]Vector, 0, len(texts))}, dictionary{IDs: map[string]int32{}}
	terms := slices.Concat(kept...)
	slices.SortStableFunc(terms, func(a, b usage) int { return b.Documents - a.Documents })
	for _, u := range terms {
		dict.IDs[u.Term], result.Terms = int32(len(result.Terms)), append(result.Terms, u.Term)
		dict.IDF = append(dict.IDF, math.Log(float64(n)/float64(u.Documents+1))+1)
	}
	err = engine.Each(ctx, cfg.Runner(), engine.Map(docs, weigh, dict), func(_ int, vectors []Vector) error {
		result.Vectors = append(result.Vectors, vectors...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}
