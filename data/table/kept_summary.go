package table

import (
	"context"
	"math"
	"slices"

	"github.com/quarry/quarry/algos/engine"
)

// summariesRequest is the parsed ranges of a file, with line numbers from its start.
type summariesRequest struct {
	Path   string
	Ranges []parsed
}

// summariesResult is those ranges without their summary rows, and the candidates' findings.
type summariesResult struct {
	Ranges []parsed
	Found  findings
}

// removeSummaries returns the ranges without their summary rows. One task reads the ranges
// in order, since a summary may cover any number of them.
func (p *parser) removeSummaries(ctx context.Context, e engine.Engine, request summariesRequest, opts Options) ([]parsed, error) {
	results, err := engine.Collect(ctx, e, engine.Map(engine.From([]summariesRequest{request}), summariesTask, opts))
	if err != nil {
		return nil, err
	}
	p.found.merge(results[0].Found)
	return results[0].Ranges, nil
}

var summariesTask = engine.NewTask("table.summaries", func(ctx context.Context, _ int, request summariesRequest, opts Options) (out summariesResult, err error) {
	l, err := open(ctx, request.Path, opts, false)
	if err != nil {
		return out, err
	}
	defer l.in.Close()
	c, times, err := l.prepare(opts)
	if err != nil {
		return out, err
	}
	p := l.newParser(c, times)
	summaries, err := p.findKeptSummaries(ctx, request.Ranges)
	if err != nil {
		return out, err
	}
	out = summariesResult{slices.Clone(request.Ranges), p.found}
	first := 0
	for i := range out.Ranges {
		r := &out.Ranges[i]
		rowCount, _ := r.Share.X.Dims()
		var indices []int
		for ; len(summaries) > 0 && summaries[0] < first+rowCount; summaries = summaries[1:] {
			indices = append(indices, summaries[0]-first)
		}
		first += rowCount
		if err := p.removeKeptRows(ctx, r, indices); err != nil {
			return out, err
		}
	}
	return out, nil
})

// findKeptSummaries returns the indices of the summary rows among those of all the ranges.
func (p *parser) findKeptSummaries(ctx context.Context, ranges []parsed) ([]int, error) {
	var candidates []candidate
	first := 0
	for _, r := range ranges {
		for _, c := range r.Candidates {
			c.Row += first
			candidates = append(candidates, c)
		}
		rowCount, _ := r.Share.X.Dims()
		first += rowCount
	}
	scan := newSummaryScan(p.newRowFinder(), candidates)
	for _, r := range ranges {
		x, err := r.Share.X.Load(ctx)
		if err != nil {
			return nil, err
		}
		scan.addBlock(x)
	}
	return p.resolveCandidates(scan)
}

func (p *parser) removeKeptRows(ctx context.Context, r *parsed, indices []int) error {
	if len(indices) == 0 {
		return nil
	}
	t, x, err := r.Share.load(ctx)
	if err != nil {
		return err
	}
	x.Data = slices.Clone(x.Data)
	x = t.removeRows(x, indices)
	r.Columns = p.describe(x, math.MaxInt)
	r.Share, err = t.keep(ctx, x)
	return err
}
