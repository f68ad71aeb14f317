package knn

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
)

// cells divides space with hyperplanes fitted to a sample. Each one bisects the
// two means of the rows on its side of those before, and gives one bit, so cells
// whose signatures share a long prefix lie close together.
type cells struct {
	signatures []string
	centers    rows.Block

	points  points
	form    screen
	maxRows int
	random  *rand.Rand
	// ends holds the two means of the latest hyperplane, and normal their difference.
	ends   [2][]float64
	normal []float64
}

const (
	// samplePerCell is the number of sample rows that a cell is fitted to, on average.
	samplePerCell = 32
	// A hyperplane is fitted in planeRounds of 2-means, to at most planeRows rows.
	planeRounds = 2
	planeRows   = 64
	// lloydRounds is how often the centres then move to the mean of the sample rows nearest to them.
	lloydRounds = 1
)

// fitCells makes about n cells for the distinct rows of p, which form fits.
func fitCells(ctx context.Context, e engine.Engine, p points, form screen, n int, random *rand.Rand) (*cells, error) {
	sample := sampleOf(len(p.heads), n*samplePerCell, random, func(i int) int32 { return p.heads[i] })
	random.Shuffle(len(sample), func(i, j int) { sample[i], sample[j] = sample[j], sample[i] })
	cols := p.Data.Cols
	// Splitting whatever exceeds maxRows leaves cells of about two thirds of it.
	c := &cells{
		centers: rows.Block{Cols: cols}, points: p, form: form, maxRows: max(1, 3*len(sample)/(2*n)), random: random,
		ends: [2][]float64{make([]float64, cols), make([]float64, cols)}, normal: make([]float64, cols),
	}
	c.divide(sample, "1")
	for range lloydRounds {
		members, err := c.file(ctx, e, sample)
		if err != nil {
			return nil, err
		}
		for cell, which := range members {
			if len(which) > 0 {
				c.mean(c.centers.Row(cell), which)
			}
		}
	}
	return c, nil
}

// sampleOf returns pick(i) for a random i in each of size equal stretches of 0 to n.
func sampleOf[T any](n, size int, random *rand.Rand, pick func(int) T) []T {
	sample := make([]T, min(n, size))
	for at := range sample {
		from, to := at*n/len(sample), (at+1)*n/len(sample)
		sample[at] = pick(from + random.IntN(to-from))
	}
	return sample
}

// divide splits the cell that holds the given rows, which are in random order.
func (c *cells) divide(which []int32, signature string) {
	if len(which) <= c.maxRows {
		c.signatures, c.centers.Data = append(c.signatures, signature), append(c.centers.Data, c.mean(c.normal, which)...)
		return
	}
	few := which[:min(len(which), planeRows)]
	for side, at := range c.random.Perm(len(few))[:2] {
		copy(c.ends[side], c.points.row(few[at]))
	}
	for range planeRounds {
		zeros, ones := c.sides(few)
		c.mean(c.ends[0], zeros)
		c.mean(c.ends[1], ones)
	}
	zeros, ones := c.sides(which)
	c.divide(zeros, signature+"0")
	c.divide(ones, signature+"1")
}

// sides parts two or more rows by the hyperplane that bisects the ends. If
// rounding puts them all on one side, it cuts them in half.
func (c *cells) sides(which []int32) (zeros, ones []int32) {
	floats.SubTo(c.normal, c.ends[1], c.ends[0])
	offset := (floats.Dot(c.normal, c.ends[0]) + floats.Dot(c.normal, c.ends[1])) / 2
	zeros, ones = make([]int32, 0, len(which)), make([]int32, 0, len(which))
	for _, i := range which {
		if floats.Dot(c.normal, c.points.row(i)) > offset {
			ones = append(ones, i)
		} else {
			zeros = append(zeros, i)
		}
	}
	if len(zeros) == 0 || len(ones) == 0 {
		return which[:len(which)/2], which[len(which)/2:]
	}
	return zeros, ones
}

// mean writes that of some rows to dst, and returns it.
func (c *cells) mean(dst []float64, which []int32) []float64 {
	copy(dst, c.points.row(which[0]))
	for _, i := range which[1:] {
		floats.Add(dst, c.points.row(i))
	}
	floats.Scale(1/float64(len(which)), dst)
	return dst
}

// index returns a scan of the centres. Being means of the rows, they fit the rows' screen.
func (c *cells) index(ctx context.Context) (*scanIndex, error) {
	p, err := newPoints(ctx, oneWorker, c.centers, nil, c.points.Norm)
	if err != nil {
		return nil, err
	}
	p.Approximate = true
	x := &scanIndex{Points: p}
	x.Screen = c.form.triedOn(c.centers, func(trial int) ([]float64, []int32) {
		return c.points.row(c.points.heads[trial*len(c.points.heads)/trialQueries]), x.Points.heads
	})
	return x, x.pack(ctx, oneWorker)
}

// file returns, for each centre, those of some rows that are nearest to it.
func (c *cells) file(ctx context.Context, e engine.Engine, which []int32) (members [][]int32, _ error) {
	centers, err := c.index(ctx)
	if err != nil {
		return nil, err
	}
	nearest, err := nearestCenters(ctx, e, centers, c.points.Data, which, 1)
	if err != nil {
		return nil, err
	}
	order, members := byNearest(nearest, 1, c.centers.Len())
	for i, at := range order {
		order[i] = which[at]
	}
	return members, nil
}
