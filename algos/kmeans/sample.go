package kmeans

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// randomIndices returns n different rows, or all of them, by Floyd's sampling.
func (j *job) randomIndices(n int) []int {
	chosen := make(map[int]bool)
	for last := max(j.n-n, 0); last < j.n; last++ {
		i := j.random.IntN(last + 1)
		if chosen[i] {
			i = last
		}
		chosen[i] = true
	}
	return slices.Sorted(maps.Keys(chosen))
}

// sample surveys the rows and returns about SampleRows of them, weighted to stand
// for all. Half of each partition's share is drawn by weight and half by squared
// distance from a rough clustering, so a small, distant cluster is not missed.
func (j *job) sample(ctx context.Context) (sample rows.Block, err error) {
	if j.n <= j.cfg.SampleRows {
		if _, err := j.survey(ctx, 0); err != nil {
			return sample, err
		}
		return j.all(ctx)
	}
	pilot, err := j.survey(ctx, max(j.cfg.SampleRows/4, 1))
	if err != nil {
		return sample, err
	}
	guide, err := seed(ctx, pilot, min(j.cfg.largestK(), guideCenters), j.random)
	if err != nil {
		return sample, err
	}
	plan := samplePlan{&round{Centers: guide}, float64(j.cfg.SampleRows) / float64(j.n), j.random.Uint64()}
	return j.join(ctx, engine.Map(j.parts, sampleTask, plan))
}

// all returns every row.
func (j *job) all(ctx context.Context) (rows.Block, error) {
	if block, ok := j.data.(rows.Block); ok {
		return block, nil
	}
	return j.join(ctx, j.parts)
}

func (j *job) join(ctx context.Context, parts engine.Dataset[rows.Block]) (rows.Block, error) {
	blocks, err := engine.Collect(ctx, j.engine, parts)
	return rows.Concat(blocks), err
}

// guideCenters caps the size of the rough clustering.
const guideCenters = 64

type samplePlan struct {
	Guide *round
	Rate  float64 // the share of the rows to draw
	Seed  uint64
}

var sampleTask = engine.NewTask("kmeans.sample", func(ctx context.Context, part int, b rows.Block, plan samplePlan) (rows.Block, error) {
	labels, err := nearest(ctx, b, plan.Guide)
	if err != nil {
		return rows.Block{}, err
	}
	weights, weighted := make([]float64, b.Len()), make([]float64, b.Len())
	for i, cost := range costs(b, plan.Guide.Centers, labels) {
		weights[i], weighted[i] = b.Weight(i), b.Weight(i)*cost
	}
	quota := max(plan.Rate*float64(b.Len())/2, minQuota)
	byWeight, byCost := chancePerUnit(weights, quota), chancePerUnit(weighted, quota)

	random := rand.New(rand.NewPCG(plan.Seed, uint64(part)))
	var (
		drawn    []int
		standFor []float64
	)
	for i, weight := range weights {
		chance := lesser(1, float64(weight*byWeight)+float64(weighted[i]*byCost))
		if random.Float64() < chance {
			drawn, standFor = append(drawn, i), append(standFor, weight/chance)
		}
	}
	sample := b.Pick(drawn)
	sample.Weights = standFor
	return sample, nil
})

// minQuota keeps a partition's outliers in the sample even at a tiny rate.
const minQuota = 4

// chancePerUnit returns about the f for which the chances min(1, f*size) add up
// to quota. Rows that are certain take no more than one place each, so that one
// huge size does not starve the rest.
func chancePerUnit(sizes []float64, quota float64) (f float64) {
	for certain := -1.0; ; {
		var sure, rest float64
		for _, size := range sizes {
			if f*size >= 1 {
				sure++
			} else {
				rest += size
			}
		}
		if sure <= certain || sure >= quota || rest < kernel.Underflow*kernel.Underflow {
			return f
		}
		certain, f = sure, (quota-sure)/rest
	}
}
