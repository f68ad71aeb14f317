package dedup

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/quarry/quarry/algos/dedup/internal/record"
	"github.com/quarry/quarry/algos/engine"
)

// quotedLine is a kept line, with its group.
type quotedLine struct {
	Label int
	Text  string
}

type quoteRequest struct {
	Parts []Part
	// KeptIndexes is sorted.
	KeptIndexes []int
}

// quote returns the requested kept lines of a partition, by their index among the kept lines.
var quote = engine.NewTask("dedup.quote", func(ctx context.Context, number int, lines Lines, request quoteRequest) (map[int]quotedLine, error) {
	part, quotes := request.Parts[number], map[int]quotedLine{}
	first, _ := slices.BinarySearch(request.KeptIndexes, part.FirstKept)
	pending := request.KeptIndexes[first:]
	if len(pending) == 0 || pending[0] >= part.EndKept {
		return quotes, nil
	}
	verdicts, err := part.Load(ctx)
	if err != nil {
		return nil, err
	}
	lineCount := 0
	err = lines(func(line []byte) {
		if lineCount++; verdicts.Len() == 0 || len(pending) == 0 {
			return
		}
		if v := verdicts.Next(); v.Kept && v.KeptIndex == pending[0] {
			quotes[v.KeptIndex] = quotedLine{v.Label, strings.ReplaceAll(string(line), string(record.Separator), ", ")}
			pending = pending[1:]
		}
	})
	if err == nil && lineCount != part.Len() {
		err = ErrChanged
	}
	return quotes, err
})

// quoteKept reads the partitions that hold some kept lines again, and returns those lines by index.
func (g *Grouping) quoteKept(ctx context.Context, keptIndexes []int) (map[int]quotedLine, error) {
	quotes, request := map[int]quotedLine{}, quoteRequest{g.Parts, slices.Sorted(slices.Values(keptIndexes))}
	return quotes, engine.Each(ctx, g.engine, engine.Map(g.lines, quote, request), func(_ int, part map[int]quotedLine) error {
		maps.Copy(quotes, part)
		return nil
	})
}
