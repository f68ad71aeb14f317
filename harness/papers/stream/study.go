package stream

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/data/shapes"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/progress"
	"github.com/quarry/quarry/harness/results"
)

// study is a kind of stream, with each method's best setting for it.
type study struct {
	name, title                      string
	draw                             func(seed uint64, ticks int) feed
	scored                           []feed
	paper, baseline, tuned, defaults setting
	tuning                           *results.Table
}

func (s *study) methods() []setting { return []setting{s.paper, s.baseline, s.tuned, s.defaults} }

func (p parameters) newStudy(ctx context.Context, name string, set setParameters, draw func(seed uint64, ticks int) feed) (*study, error) {
	s := &study{name: name, title: titles[name], draw: draw}
	progress.Report(ctx, "tuning on %s", s.title)
	tuning, candidates := draw(p.Seed, p.Ticks), p.settings(set)
	scores := make([][]score, len(candidates))
	err := experiment.Parallel(ctx, len(candidates), func(i int) (err error) {
		if scores[i], err = p.scores(ctx, candidates[i], p.Nodes, tuning); err == nil && len(scores[i]) == 0 {
			err = fmt.Errorf("%s is shorter than one horizon", s.title)
		}
		return err
	})
	if err != nil {
		return nil, err
	}

	s.tuning = results.New("tuning-"+name, "Bytes against quality on "+s.title+", for every setting",
		results.Text("method"), results.Text("setting"), results.Float("sent", "kB"), results.Float("ARI", ""), results.Float("noise", "%"))
	s.tuning.Note = "One seed, on which each method's best setting is chosen. The other tables score that setting on other seeds."
	best, bestARI := map[string]setting{}, map[string]float64{}
	for i, c := range candidates {
		ari := mean(scores[i], ariOf)
		s.tuning.Add(c.method, c.text, scores[i][len(scores[i])-1].kilobytes, ari, mean(scores[i], func(s score) float64 { return s.noise }))
		if most, seen := bestARI[c.method]; !seen || ari > most {
			best[c.method], bestARI[c.method] = c, ari
		}
	}
	s.paper, s.baseline, s.tuned, s.defaults = best[paperName], best[baselineName], best[tunedName], best[defaultName]
	for i := range uint64(p.Seeds) {
		s.scored = append(s.scored, draw(p.Seed+1+i, p.Ticks))
	}
	return s, nil
}

// The studies, as the tables' names end.
const (
	resampled = "yeast"
	onePass   = "yeast-once"
	curved    = "shapes"
)

var titles = map[string]string{resampled: "Yeast", onePass: "one pass over Yeast", curved: "moons and rings"}

// yeastStudy draws rows with replacement, as the paper does, or else goes through them once.
func (p parameters) yeastStudy(ctx context.Context, env *experiment.Env, name string) (*study, error) {
	return experiment.Shared(env, name, func(env *experiment.Env) (*study, error) {
		data, err := env.Table(ctx, "yeast")
		if err != nil {
			return nil, err
		}
		return p.newStudy(ctx, name, p.Yeast, func(seed uint64, ticks int) feed {
			random, n := rand.New(rand.NewPCG(seed, 0)), len(data.Labels)
			f, order := feed{tickRows: n / (p.Horizon + 1)}, random.Perm(n)
			if name == resampled {
				f.tickRows, order = p.Yeast.TickRows, nil
				for range (ticks + 1) * f.tickRows {
					order = append(order, random.IntN(n))
				}
			}
			for _, i := range order {
				f.truth = append(f.truth, data.Labels[i])
			}
			f.rows = rows.Of(data.X).Pick(order)
			return f
		})
	})
}

var generated = results.Source{Name: "moons and rings", Origin: results.Generated, Note: "data/shapes: 5% noise, drifting"}

func (p parameters) shapesStudy(ctx context.Context, env *experiment.Env) (*study, error) {
	return experiment.Shared(env, curved, func(env *experiment.Env) (*study, error) {
		env.Uses(generated)
		return p.newStudy(ctx, curved, p.Shapes, func(seed uint64, ticks int) feed {
			x, truth := shapes.New(shapes.Config{Seed: seed}).Next((ticks + 1) * p.Shapes.TickRows)
			return feed{rows.Of(x), truth, p.Shapes.TickRows}
		})
	})
}
