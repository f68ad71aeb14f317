package engine_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/quarry/quarry/algos/engine"
)

var countAbove = engine.NewTask("example.countAbove", func(_ context.Context, _ int, values []float64, limit float64) (n int, _ error) {
	for _, v := range values {
		if v > limit {
			n++
		}
	}
	return n, nil
})

func Example() {
	data := engine.From([][]float64{{1, 5, 9}, {2, 6}, {7}})
	total := 0
	err := engine.Each(context.Background(), engine.Local{}, engine.Map(data, countAbove, 5), func(_, n int) error {
		total += n
		return nil
	})
	fmt.Println(total, err)
	// Output: 3 <nil>
}

var (
	fileWords = engine.NewTask("example.fileWords", func(_ context.Context, _ int, text string, n int) ([][]string, error) {
		buckets := make([][]string, n)
		for word := range strings.FieldsSeq(text) {
			b := len(word) % n // any hash that is the same in every process
			buckets[b] = append(buckets[b], word)
		}
		return buckets, nil
	})
	countWords = engine.NewTask("example.countWords", func(_ context.Context, _ int, lists [][]string, _ struct{}) (map[string]int, error) {
		counts := map[string]int{}
		for _, words := range lists {
			for _, word := range words {
				counts[word]++
			}
		}
		return counts, nil
	})
)

func ExampleShuffle() {
	filed := engine.Map(engine.From([]string{"to be or", "not to be"}), fileWords, 2)
	counts := engine.Map(engine.Shuffle(filed, 2), countWords, struct{}{})
	fmt.Println(engine.Collect(context.Background(), engine.Local{}, counts))
	// Output: [map[be:2 or:1 to:2] map[not:1]] <nil>
}
