package classify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/classes"
	"github.com/quarry/quarry/algos/rows"
)

// SVM is a linear support vector machine, one class against the rest. For each
// class it minimises
//
//	(|w|² + b²)/2 + C Σ max(0, 1 - y(w·x + b))²
//
// as scikit-learn's LinearSVC does, by dual coordinate descent with shrinking
// (Hsieh et al., ICML 2008). It converges slowly on columns that are not scaled.
// Its models are of type [LinearModel].
type SVM struct {
	engine.Options
	// C weighs the errors against the margin; 0 means 1.
	C float64
	// Tolerance is the range of the projected gradient at which to stop; 0 means 0.1.
	Tolerance float64
	// MaxIterations caps the passes over the rows; 0 means 1000.
	MaxIterations int
	// Seed decides the order in which the rows are visited.
	Seed uint64
}

// LinearModel predicts the class whose plane gives a row the highest value.
type LinearModel struct {
	Classes []int
	Planes  []Plane // one for each class
}

// Plane is the function Weights·x + Intercept.
type Plane struct {
	Weights   []float64
	Intercept float64
	// Converged is false if the fit stopped at MaxIterations.
	Converged bool
}

func (p Plane) at(row []float64) float64 { return floats.Dot(p.Weights, row) + p.Intercept }

// Fit implements [Classifier].
func (s SVM) Fit(ctx context.Context, x mat.Matrix, labels []int) (Model, error) {
	data, err := classes.Training(x, labels)
	if err != nil {
		return nil, err
	}
	if !(s.C >= 0 && s.Tolerance >= 0 && s.MaxIterations >= 0) || math.IsInf(s.C, 0) {
		return nil, fmt.Errorf("the SVM's C is %g, Tolerance %g and MaxIterations %d: each must be finite and not negative", s.C, s.Tolerance, s.MaxIterations)
	}
	distinct, _ := classes.Number(labels)
	problem := svmProblem{
		Data: data, Labels: labels, Seed: s.Seed,
		C: cmp.Or(s.C, 1), Tolerance: cmp.Or(s.Tolerance, 0.1), MaxIterations: cmp.Or(s.MaxIterations, 1000),
	}
	planes, err := engine.Collect(ctx, s.Runner(), engine.Map(engine.From(distinct), separateTask, problem))
	if err != nil {
		return nil, err
	}
	return LinearModel{Classes: distinct, Planes: planes}, nil
}

// Predict implements [Model].
func (m LinearModel) Predict(ctx context.Context, x mat.Matrix, options engine.Options) ([]int, error) {
	data, err := classes.Queries(x, len(m.Planes[0].Weights))
	if err != nil {
		return nil, err
	}
	return label(ctx, options, data, linearTask, m)
}

var linearTask = engine.NewTask("classify.linear", func(_ context.Context, _ int, data rows.Block, m LinearModel) ([]int, error) {
	return highestScoring(data, m.Classes, func(row []float64, class int) float64 { return m.Planes[class].at(row) }), nil
})

type svmProblem struct {
	Data          rows.Block
	Labels        []int
	C, Tolerance  float64
	MaxIterations int
	Seed          uint64
}

// dual is one row's variable in the dual problem.
type dual struct {
	row                    int
	sign, alpha, curvature float64
}

var separateTask = engine.NewTask("classify.svm", separate)

// separate finds the plane between one class and the rest.
func separate(ctx context.Context, part, class int, p svmProblem) (Plane, error) {
	ridge := 1 / (2 * p.C)
	duals := make([]dual, p.Data.Len())
	for i := range duals {
		row := p.Data.Row(i)
		duals[i] = dual{row: i, sign: -1, curvature: floats.Dot(row, row) + 1 + ridge}
		if p.Labels[i] == class {
			duals[i].sign = 1
		}
	}
	random := rand.New(rand.NewPCG(p.Seed, uint64(part)))
	plane := Plane{Weights: make([]float64, p.Data.Cols)}
	// Rows that lie well outside the margin are set aside, at the end of duals.
	active, setAsideAbove := len(duals), math.Inf(1)
	for range p.MaxIterations {
		if err := context.Cause(ctx); err != nil {
			return Plane{}, err
		}
		sawAll := active == len(duals)
		random.Shuffle(active, func(i, j int) { duals[i], duals[j] = duals[j], duals[i] })
		var lowest, highest float64
		for i := active - 1; i >= 0; i-- {
			d := &duals[i]
			row := p.Data.Row(d.row)
			gradient := d.sign*plane.at(row) - 1 + ridge*d.alpha
			if d.alpha == 0 && gradient >= 0 {
				if gradient > setAsideAbove {
					active--
					duals[i], duals[active] = duals[active], duals[i]
				}
				continue
			}
			lowest, highest = min(lowest, gradient), max(highest, gradient)
			step := max(-gradient/d.curvature, -d.alpha)
			d.alpha += step
			floats.AddScaled(plane.Weights, step*d.sign, row)
			plane.Intercept += step * d.sign
		}
		switch {
		case highest-lowest > p.Tolerance:
			setAsideAbove = cmp.Or(highest, math.Inf(1))
		case sawAll:
			plane.Converged = true
			return plane, nil
		default:
			active, setAsideAbove = len(duals), math.Inf(1)
		}
	}
	return plane, nil
}
