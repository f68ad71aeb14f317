package dedup

import (
	"cmp"
	"context"
	"slices"

	"github.com/quarry/quarry/algos/dedup/internal/event"
	"github.com/quarry/quarry/algos/engine"
)

// Outcome describes the lines of a log event that have the same level, codes and results.
type Outcome struct {
	Label int `json:"label"`
	Lines int `json:"lines"`
	// Severity is "fatal", "error", "warning" or "normal".
	Severity string `json:"severity"`
	// Example is the first of the lines.
	Example string `json:"example"`
}

// maxNotable is the number of outcomes that are ranked.
const maxNotable = 1000

// outcomeWidth is the number of integers for an outcome in [Grouping.Outcomes].
const outcomeWidth = 3

// rankOutcomes returns the first kept line, the line count and the severity of each outcome that is
// severe or has at most 1% of lineCount lines.
func rankOutcomes(selection *event.Selection, eventCount, lineCount int) []int64 {
	type candidate struct {
		event.Outcome
		// turn counts the earlier outcomes of its event and severity, so that one event does not fill the list.
		turn int
	}
	compare := func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), a.turn-b.turn, cmp.Compare(a.LineCount, b.LineCount), cmp.Compare(a.FirstKept, b.FirstKept))
	}
	var candidates []candidate
	turns := make([][event.Fatal + 1]uint8, eventCount)
	isFull := false
	for _, outcome := range append(selection.Outcomes, selection.Deviations...) {
		if outcome.Severity == event.Normal && 100*outcome.LineCount > int64(lineCount) {
			continue
		}
		turn := &turns[selection.Events[outcome.FirstKept]][outcome.Severity]
		c := candidate{outcome, int(*turn)}
		*turn = min(*turn, 254) + 1
		if isFull && compare(c, candidates[maxNotable-1]) > 0 {
			continue
		}
		if candidates = append(candidates, c); len(candidates) == 2*maxNotable {
			slices.SortFunc(candidates, compare)
			candidates, isFull = candidates[:maxNotable], true
		}
	}
	slices.SortFunc(candidates, compare)
	var ranked []int64
	for _, c := range candidates[:min(len(candidates), maxNotable)] {
		ranked = append(ranked, int64(c.FirstKept), c.LineCount, int64(c.Severity))
	}
	return ranked
}

// Notable describes up to n outcomes of a log that are severe, or have at most 1% of its lines: the most
// severe first, and among those the rarest, taking events in turn. n is limited to 1,000. It reads some lines
// again. Outside [Logs] mode and the default method there are none.
func (g *Grouping) Notable(ctx context.Context, n int) ([]Outcome, error) {
	outcomes := []Outcome{}
	head, _ := g.Outcomes.Cut(outcomeWidth * min(max(n, 0), maxNotable))
	if head.Len() == 0 {
		return outcomes, nil
	}
	ranked, err := head.Load(engine.OnDriver(ctx, g.engine))
	if err != nil {
		return nil, err
	}
	var keptIndexes []int
	for fields := range slices.Chunk(ranked, outcomeWidth) {
		keptIndexes = append(keptIndexes, int(fields[0]))
		outcomes = append(outcomes, Outcome{Lines: int(fields[1]), Severity: event.Severity(fields[2]).String()})
	}
	quotes, err := g.quoteKept(ctx, keptIndexes)
	for i, index := range keptIndexes {
		outcomes[i].Label, outcomes[i].Example = quotes[index].Label, quotes[index].Text
	}
	return outcomes, err
}
