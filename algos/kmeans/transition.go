package kmeans

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// Transition holds the parameters of the first phase of [Paper], after Qi, Zhu
// and Song (2023). The paper's formulas are lost, so this is a reconstruction
// from its text, which matches ant-colony k-means. With d the distance from row
// i to centre j, and a trail s(i,j) that starts at 1:
//
//	row i takes the j with the largest s(i,j)^Alpha * (1/d)^Beta
//	s(i,j) becomes (1-Rho) s(i,j), plus Q/d for the j that was taken
//	each centre moves to the mean of the rows that took it
//
// The paper stops when the mean squared error is under a threshold, which may
// never happen; this stops on its relative change. The trails take memory for k
// numbers a row.
type Transition struct {
	// Alpha, Beta, Rho and Q default to 1, 2, 0.1 and 1.
	Alpha, Beta, Rho, Q float64
	// DepositOnAll adds Q/d to every trail of a row: the text's other reading.
	DepositOnAll bool
	// Tolerance is the relative change that ends the phase; 0 means 1e-3.
	Tolerance float64
	// MaxIterations caps the phase; 0 means 20.
	MaxIterations int
}

func (t Transition) resolved() Transition {
	t.Alpha, t.Beta, t.Rho, t.Q = cmp.Or(t.Alpha, 1), cmp.Or(t.Beta, 2), cmp.Or(t.Rho, 0.1), cmp.Or(t.Q, 1)
	t.Tolerance, t.MaxIterations = cmp.Or(t.Tolerance, 1e-3), cmp.Or(t.MaxIterations, 20)
	return t
}

// transition runs the first phase from centers, and counts its iterations.
func (j *job) transition(ctx context.Context, centers rows.Block) (rows.Block, int, error) {
	colonies := engine.Map(j.parts, colonyTask, centers.Len()).Cache()
	walk := walk{Transition: j.cfg.Transition}
	for previous := math.Inf(1); len(walk.History) < walk.MaxIterations; {
		walk.History = append(walk.History, centers)
		var (
			total totals
			cost  float64
		)
		err := engine.Each(ctx, j.engine, engine.Map(colonies, transitionTask, walk), func(_ int, part tally) error {
			total.add(part.Totals)
			cost += part.Cost
			return nil
		})
		if err != nil {
			return centers, 0, err
		}
		centers, _ = means(total, centers)
		if math.Abs(previous-cost) <= walk.Tolerance*cost {
			break
		}
		previous = cost
	}
	return centers, len(walk.History), nil
}

// walk is the broadcast for one iteration. It holds the centres of every
// iteration so far, from which lost trails are laid again.
type walk struct {
	Transition
	History []rows.Block
}

type tally struct {
	Totals rows.Block
	Cost   float64
}

// colony is a partition with its trails after some steps.
type colony struct {
	*kernel.Sums
	trails []float64
	steps  int
	cost   float64 // of the last step
}

var colonyTask = engine.NewTask("kmeans.colony", func(_ context.Context, _ int, b rows.Block, k int) (*colony, error) {
	return &colony{Sums: kernel.NewSums(b, k), trails: slices.Repeat([]float64{1}, b.Len()*k)}, nil
})

var transitionTask = engine.NewTask("kmeans.transition", func(ctx context.Context, _ int, c *colony, w walk) (tally, error) {
	for ; c.steps < len(w.History) && ctx.Err() == nil; c.steps++ {
		c.step(w.History[c.steps], w.Transition)
	}
	return tally{c.Totals(), c.cost}, context.Cause(ctx)
})

// tinySquared keeps 1/d finite for a row that lies on a centre.
const tinySquared = 1e-24

func (c *colony) step(centers rows.Block, t Transition) {
	k := centers.Len()
	c.cost = 0
	tile := kernel.NewTiles(c.Slice(0, min(kernel.TileRows, c.Len())))
	squared := make([]float64, k*kernel.TileRows)
	var which, labels [kernel.TileRows]int32
	for first := 0; first < c.Len(); first += kernel.TileRows {
		batch := c.Slice(first, min(first+kernel.TileRows, c.Len()))
		n := batch.Len()
		for r := range n {
			tile.Set(r, batch.Row(r))
		}
		tile.SquaredDistances(squared, 0, centers.Data)
		for r := range n {
			label := t.move(c.trails[(first+r)*k:][:k], squared[r:])
			which[r], labels[r] = int32(first+r), int32(label)
			c.cost += float64(batch.Weight(r) * squared[label*kernel.TileRows+r])
		}
		c.Move(which[:n], labels[:])
	}
}

// move returns the centre that a row takes, and updates its trails. Its squared
// distance to centre j is squared[j*kernel.TileRows].
func (t *Transition) move(trails, squared []float64) (label int) {
	to := func(j int) float64 { return squared[j*kernel.TileRows] + tinySquared }
	best := -1.0
	for j, trail := range trails {
		if appeal := power(trail, t.Alpha) / power(to(j), t.Beta/2); appeal > best {
			label, best = j, appeal
		}
		trails[j] = trail * (1 - t.Rho)
	}
	if !t.DepositOnAll {
		trails[label] += t.Q / math.Sqrt(to(label))
		return label
	}
	for j := range trails {
		trails[j] += t.Q / math.Sqrt(to(j))
	}
	return label
}

// power spares the method the cost of math.Pow at the usual exponents.
func power(x, exponent float64) float64 {
	if exponent == 1 {
		return x
	}
	return otherPower(x, exponent)
}

//go:noinline
func otherPower(x, exponent float64) float64 {
	if exponent == 2 {
		return x * x
	}
	return math.Pow(x, exponent)
}
