package stream

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/density"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/stream/micro"
)

// horizon is all that decides one window's clusters, so windows are surveyed in parallel.
type horizon struct {
	Blocks         []rows.Block // the panes, and last the window
	Eps, MinWeight float64
	// Slack times Eps is the gap that a known cluster survives, unless it is 0.
	Slack float64
	// With a Lens, Eps and Slack are its own, and Outer is the eps for all columns.
	Lens  *lens
	Outer float64
}

// survey is the clusters of a horizon, before they have ids.
type survey struct {
	Clustering *density.Clustering // nil if the horizon has no rows
	Outer      *density.Clustering // on all columns, if Clustering is through a lens
	Labels     []int               // of the horizon's rows
	IsCore     []bool
	// Whole and Fresh sum up each cluster in the horizon and in the window.
	Whole, Fresh []micro.Cluster
	// Witnesses is a few cores of each cluster, which weigh as much as it does.
	Witnesses     rows.Block
	WitnessLabels []int
	// Arrivals holds the labels that the horizon before's witnesses have in this one.
	Arrivals []int
}

var inline = engine.Local{Workers: 1}

// buffers holds room for a horizon's rows, of which a survey keeps only copies.
var buffers = sync.Pool{New: func() any { return new([]float64) }}

func cluster(ctx context.Context, data rows.Block, eps, minWeight float64) (*density.Clustering, []int, error) {
	index, err := density.NewIndex(ctx, inline, data, data.Len())
	if err != nil {
		return nil, nil, err
	}
	c, err := index.Cluster(ctx, inline, eps, minWeight)
	if err != nil {
		return nil, nil, err
	}
	labels, err := c.Labels(ctx, inline)
	return c, labels, err
}

var surveyTask = engine.NewTask("stream.survey", func(ctx context.Context, _ int, h horizon, _ struct{}) (s survey, err error) {
	buffer := buffers.Get().(*[]float64)
	defer buffers.Put(buffer)
	data := concatInto(buffer, h.Blocks...)
	if data.Len() == 0 {
		return s, nil
	}
	seen := data
	if h.Lens != nil {
		if s.Outer, s.Labels, err = cluster(ctx, data, h.Outer, h.MinWeight); err != nil {
			return s, err
		}
		seen = h.Lens.project(data, s.Labels)
	}
	if s.Clustering, s.Labels, err = cluster(ctx, seen, h.Eps, h.MinWeight); err != nil {
		return s, err
	}
	s.IsCore = s.Clustering.IsCore()
	s.sumUp(data, data.Len()-h.Blocks[len(h.Blocks)-1].Len())
	return s, nil
})

// sumUp sets the summaries and the witnesses. The window follows so many older rows.
func (s *survey) sumUp(data rows.Block, older int) {
	n := s.Clustering.Clusters
	s.Whole, s.Fresh = make([]micro.Cluster, n), make([]micro.Cluster, n)
	cores := make([]int, n)
	for i, label := range s.Labels {
		if label == Noise {
			continue
		}
		if i < older {
			s.Whole[label].Add(data.Row(i), data.Weight(i))
		} else {
			s.Fresh[label].Add(data.Row(i), data.Weight(i))
		}
		if s.IsCore[i] {
			cores[label]++
		}
	}
	for label, fresh := range s.Fresh {
		s.Whole[label].Merge(fresh)
	}
	s.callWitnesses(data, cores)
}

// release gives up the survey's trees.
func (s *survey) release() {
	for _, c := range []*density.Clustering{s.Clustering, s.Outer} {
		if c != nil {
			c.Tree.Release()
		}
	}
}

// place labels rows that need not be in the horizon.
func (s *survey) place(ctx context.Context, h horizon, others rows.Block) ([]int, error) {
	if h.Lens != nil {
		labels, err := s.Outer.Predict(ctx, inline, others)
		if err != nil {
			return nil, err
		}
		others = h.Lens.project(others, labels)
	}
	return s.Clustering.Predict(ctx, inline, others)
}

// mend joins the pieces that come from one earlier cluster, by their parents' ids,
// and that a wider eps would connect. A thin cluster often shows a gap by chance.
func (s *survey) mend(ctx context.Context, h horizon, parents []int) error {
	known := slices.DeleteFunc(slices.Sorted(slices.Values(parents)), func(id int) bool { return id == Noise })
	if n := len(known); h.Slack == 0 || len(slices.Compact(known)) == n {
		return nil
	}
	wider, err := s.Clustering.Cluster(ctx, inline, h.Slack*h.Eps, h.MinWeight)
	if err != nil {
		return err
	}
	around, joined := make([]int32, len(parents)), make([]int, len(parents))
	s.Clustering.EachGroup(wider, func(label, widerLabel int32) { around[label] = widerLabel })
	var whole, fresh []micro.Cluster
	labelOf := make(map[[2]int]int)
	for label, parent := range parents {
		key := [2]int{parent, int(around[label])}
		to, seen := labelOf[key]
		if !seen || parent == Noise {
			to, whole, fresh = len(whole), append(whole, micro.Cluster{}), append(fresh, micro.Cluster{})
		}
		labelOf[key], joined[label] = to, to
		whole[to].Merge(s.Whole[label])
		fresh[to].Merge(s.Fresh[label])
	}
	s.Whole, s.Fresh = whole, fresh
	relabel(s.Labels, joined)
	relabel(s.WitnessLabels, joined)
	relabel(s.Arrivals, joined)
	return nil
}

func relabel(labels, to []int) {
	for i, label := range labels {
		if label != Noise {
			labels[i] = to[label]
		}
	}
}

// callWitnesses picks evenly among each cluster's so many cores, up to the newest.
func (s *survey) callWitnesses(data rows.Block, cores []int) {
	const mostWitnesses = 16
	type turn struct{ first, wanted, called, wait int } // wait counts the cores up to the next witness
	turns := make([]turn, len(cores))
	for label, all := range cores {
		n := min(all, mostWitnesses)
		turns[label] = turn{first: len(s.WitnessLabels), wanted: n, wait: all / n}
		for range n {
			s.WitnessLabels = append(s.WitnessLabels, label)
		}
	}
	s.Witnesses = rows.Block{Cols: data.Cols, Data: make([]float64, len(s.WitnessLabels)*data.Cols), Weights: make([]float64, len(s.WitnessLabels))}
	for i, label := range s.Labels {
		if !s.IsCore[i] {
			continue
		}
		t := &turns[label]
		if t.wait--; t.wait == 0 {
			copy(s.Witnesses.Row(t.first+t.called), data.Row(i))
			s.Witnesses.Weights[t.first+t.called] = s.Whole[label].Weight / float64(t.wanted)
			t.called++
			t.wait = (t.called+1)*cores[label]/t.wanted - t.called*cores[label]/t.wanted
		}
	}
}

// plan moves the horizon on to a window.
func (c *Clusterer) plan(ctx context.Context, w window) (h horizon, suggested bool, err error) {
	s, p := &c.state, c.state.Parameters
	if p.Paper {
		return c.planPaper(ctx, w)
	}
	s.Panes = slices.DeleteFunc(s.Panes, func(old pane) bool { return old.End <= w.end-p.Horizon.ticks() })
	weight, grain := weightOf(w.rows), w.grain
	for _, old := range s.Panes {
		h.Blocks, weight, grain = append(h.Blocks, old.Rows), weight+weightOf(old.Rows), max(grain, old.Grain)
	}
	// A few sampled rows that meet by chance must not make a core.
	const leastSamples = 5
	s.MinPoints = max(cmp.Or(p.MinPoints, density.MinPoints(weight)), int(leastSamples*grain))
	h.Blocks, h.MinWeight = append(h.Blocks, w.rows), float64(s.MinPoints)
	if p.Eps == 0 {
		if suggested, err = c.tune(ctx, h, weight); err != nil {
			return h, false, err
		}
	}
	if h.Eps, h.Slack, h.Lens = s.Eps, s.Tuning.Slack, s.Tuning.Lens; h.Lens != nil {
		h.Outer, h.Eps, h.Slack = outer(s.Eps, h.Slack), h.Lens.Eps, h.Lens.Slack
	}
	if suggested {
		h.Slack = 0
	}
	s.remember(w)
	return h, suggested, nil
}

// tuning is what the suggested eps rests on.
type tuning struct {
	// Weight and Median are the horizon's weight and median k-distance at the time.
	Weight, Median float64
	Slack          float64
	Clear          bool
	Lens           *lens
	Unchecked      int // rows since the last check
}

// tune suggests eps each time the horizon has doubled. Now and then it also checks
// whether the density has changed beyond what eps can follow, and if so takes a new
// suggestion that shows clear clusters: a spell of pure noise must stay noise.
func (c *Clusterer) tune(ctx context.Context, h horizon, weight float64) (changed bool, err error) {
	const checkRows, checkSamples = 10_000, 50
	s, t := &c.state, &c.state.Tuning
	t.Unchecked += h.Blocks[len(h.Blocks)-1].Len()
	grown := weight >= 2*t.Weight
	if !grown && t.Median > 0 && t.Unchecked < checkRows {
		return false, nil
	}
	t.Unchecked = 0
	buffer := buffers.Get().(*[]float64)
	defer buffers.Put(buffer)
	data := concatInto(buffer, h.Blocks...)
	index, err := density.NewIndex(ctx, c.engine, data, 0)
	if err != nil {
		return false, err
	}
	defer index.Tree.Release()
	curve, err := index.KDistances(ctx, c.engine, h.MinWeight, checkSamples)
	if err != nil {
		return false, err
	}
	median := curve[len(curve)/2]
	sparser := median > 1.1*t.Median && (median > s.Eps || t.Median == 0)
	if !grown && !sparser && median >= t.Median/2 {
		return false, nil
	}
	suggestion, err := suggest(ctx, c.engine, index, data, h.MinWeight)
	if err != nil {
		return false, err
	}
	lens, err := findLens(ctx, c.engine, index, data, outer(suggestion.Eps, suggestion.Slack), h.MinWeight)
	if err != nil {
		return false, err
	}
	if plain := suggestion.Clear || lens != nil; plain || t.Median == 0 || grown && !t.Clear {
		changed, s.Eps = suggestion.Eps != s.Eps, suggestion.Eps
		t.Clear, t.Slack, t.Lens = plain, suggestion.Slack, lens
	}
	t.Weight, t.Median = max(t.Weight, weight), median
	return changed, nil
}

// suggest suggests eps for a horizon. One that is too large for a search gets a
// generous eps, which may merge near clusters, so its newest rows are searched too.
func suggest(ctx context.Context, e engine.Engine, index density.Index, data rows.Block, minWeight float64) (density.Suggestion, error) {
	const leastRows = 2000
	whole, err := index.Suggest(ctx, e, data, minWeight)
	n := density.MostLadderValues / data.Cols
	if err != nil || n < leastRows || data.Len() <= n {
		return whole, err
	}
	newest := data.Slice(data.Len()-n, data.Len())
	if index, err = density.NewIndex(ctx, e, newest, 0); err != nil {
		return whole, err
	}
	searched, err := index.Suggest(ctx, e, newest, minWeight)
	if searched.Clear && searched.Eps < whole.Eps {
		return searched, err
	}
	return whole, err
}
