package stream

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/quarry/quarry/algos/stream/topology"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

var qualityColumns = []results.Column{
	results.Float("purity", "%"), results.Float("ARI", ""), results.Float("NMI", ""), results.Float("noise", "%"), results.Float("clusters", ""),
}

func quality(scores []score, first ...any) []any {
	return append(first, mean(scores, func(s score) float64 { return s.purity }), mean(scores, ariOf), mean(scores, func(s score) float64 { return s.nmi }),
		mean(scores, func(s score) float64 { return s.noise }), mean(scores, func(s score) float64 { return s.clusters }))
}

func lines(x, y string) chart.Panel {
	return chart.Panel{Kind: chart.Lines, X: chart.Axis{Column: x}, Y: chart.Axis{Column: y, Include: []float64{0}}, Series: "method"}
}

// report scores a study's best settings: by number of points, in bytes, and in all.
func (p parameters) report(ctx context.Context, s *study, accuracyName, bytesName string) (results.Set, error) {
	method, points := results.Text("method"), results.Int("points", "")
	accuracy := results.New(accuracyName, "Quality of each horizon on "+s.title, slices.Concat([]results.Column{method, points}, qualityColumns)...)
	accuracy.Note = fmt.Sprintf("The mean of %d seeds. Purity leaves out the rows that a method calls noise, which flatters it.", p.Seeds)
	bytes := results.New(bytesName, "Bytes sent to the global stage on "+s.title, method, points, results.Float("sent", "kB"))
	summary := results.New("summary-"+s.name, "Mean quality on "+s.title+", at each method's best setting",
		slices.Concat([]results.Column{method, results.Text("setting"), results.Float("sent", "kB")}, qualityColumns)...)
	for _, best := range s.methods() {
		scores, err := p.scores(ctx, best, p.Nodes, s.scored...)
		if err != nil {
			return nil, err
		}
		var sent float64
		for _, horizon := range scores[:len(scores)/len(s.scored)] {
			same := slices.DeleteFunc(slices.Clone(scores), func(other score) bool { return other.points != horizon.points })
			sent = mean(same, func(s score) float64 { return s.kilobytes })
			accuracy.Add(quality(same, best.method, int(horizon.points))...)
			bytes.Add(best.method, int(horizon.points), sent)
		}
		summary.Add(quality(scores, best.method, best.text, sent)...)
	}
	accuracy.Draw(lines("points", "purity"), lines("points", "ARI"), lines("points", "noise"), lines("points", "clusters"))
	tradeOff := lines("sent", "ARI")
	tradeOff.Kind = chart.Scatter
	return results.Set{summary, accuracy, bytes.Draw(lines("points", "sent")), s.tuning.Draw(tradeOff)}, nil
}

func yeast(ctx context.Context, env *experiment.Env, p parameters) (tables results.Set, err error) {
	for _, name := range []string{resampled, onePass} {
		s, err := p.yeastStudy(ctx, env, name)
		if err != nil {
			return nil, err
		}
		all, err := p.report(ctx, s, "fig2", "fig3")
		if err != nil {
			return nil, err
		}
		if name == onePass { // it has one horizon
			all = all[:1]
		}
		tables = append(tables, all...)
	}
	return tables, nil
}

func moonsAndRings(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	s, err := p.shapesStudy(ctx, env)
	if err != nil {
		return nil, err
	}
	return p.report(ctx, s, "quality-shapes", "bytes-shapes")
}

func byNodes(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	s, err := p.shapesStudy(ctx, env)
	if err != nil {
		return nil, err
	}
	t := results.New("quality-by-nodes", "Quality on "+s.title+" by number of local nodes", slices.Concat([]results.Column{results.Text("method"), results.Int("nodes", "")}, qualityColumns)...)
	t.Note = fmt.Sprintf("One seed, at the settings that were best on %d nodes.", p.Nodes)
	for _, best := range s.methods() {
		for _, nodes := range p.Workers {
			scores, err := p.scores(ctx, best, nodes, s.scored[0])
			if err != nil {
				return nil, err
			}
			t.Add(quality(scores, best.method, nodes)...)
		}
	}
	return results.Set{t.Draw(lines("nodes", "ARI"), lines("nodes", "noise"))}, nil
}

func pictures(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	s, err := p.shapesStudy(ctx, env)
	if err != nil {
		return nil, err
	}
	t := results.New("pictures", "The clusters over time", results.Text("view"), results.Float("x", ""), results.Float("y", ""), results.Int("cluster", ""))
	t.Note = "Every second row of a horizon. Grey is noise."
	f := s.scored[0]
	for _, best := range []setting{s.paper, s.baseline, s.defaults} {
		err := best.play(ctx, f, p.Nodes, serial, func(m topology.Method, tick, _ int) error {
			if tick != p.Horizon && tick != (p.Horizon+p.Ticks)/2 && tick != p.Ticks {
				return nil
			}
			x, _, labels, err := p.label(ctx, m, f, tick)
			for i := 0; i < len(labels); i += 2 {
				t.Add(fmt.Sprintf("%s, after %s rows", best.method, output.Count(tick*f.tickRows)), math.Round(100*x.Row(i)[0])/100, math.Round(100*x.Row(i)[1])/100, labels[i])
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return results.Set{t.Draw(chart.Panel{Kind: chart.Scatter, X: chart.Axis{Column: "x"}, Y: chart.Axis{Column: "y"}, Series: "cluster", Facet: "view"})}, nil
}
