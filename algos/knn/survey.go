package knn

import (
	"cmp"
	"context"
	"math"
	"math/bits"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// survey is a pass that checks rows and learns what an index needs to know of them.
// Memory bounds such a pass, so there is only one.
type survey struct {
	// Hash asks for a hash of each row.
	Hash bool
	// Center, if set, asks for the greatest squared distance from it.
	Center []float64
}

type surveyed struct {
	Hashes   []int32
	Farthest float64
}

// inDriver returns an engine for work that would cost a cluster more to share out than to do.
func inDriver(options engine.Options) engine.Engine {
	if options.Engine != nil {
		return oneWorker
	}
	return options.Runner()
}

// surveyPart is some rows, and where their hashes go. Only [inDriver] can run its task.
type surveyPart struct {
	Data   rows.Block
	hashes []int32
}

func (s survey) run(ctx context.Context, e engine.Engine, data rows.Block) (all surveyed, _ error) {
	const partValues = 1 << 17
	if data.Len() == 0 {
		return all, rows.ErrEmpty
	}
	if s.Hash {
		all.Hashes = make([]int32, data.Len())
	}
	var parts []surveyPart
	for first, size := 0, max(1, partValues/data.Cols); first < data.Len(); first += size {
		parts = append(parts, surveyPart{data.Slice(first, min(first+size, data.Len())), all.Hashes[min(first, len(all.Hashes)):]})
	}
	err := each(ctx, e, engine.From(parts), surveyTask, s, func(farthest float64) error {
		all.Farthest = max(all.Farthest, farthest)
		return nil
	})
	if err != nil && ctx.Err() == nil {
		err = cmp.Or(data.Check(), err) // it names the first bad value, which a task may not
	}
	return all, err
}

var surveyTask = engine.NewTask("knn.survey", func(_ context.Context, _ int, part surveyPart, s survey) (farthest float64, _ error) {
	const pageValues = 512
	data, n := part.Data, part.Data.Len()
	step := max(1, pageValues/data.Cols)
	zeros := make([]float64, step*data.Cols)
	for first := 0; first < n; first += step {
		end := min(first+step, n)
		page := data.Slice(first, end)
		kernel.Prefetch(data.Slice(end, min(end+step, n)).Data)
		// A small sum of magnitudes clears all the values at once.
		if !(kernel.L1.Estimate(page.Data, zeros) < rows.MaxMagnitude/2) {
			if err := page.Check(); err != nil {
				return 0, err
			}
		}
		for i := first; i < end && s.Hash; i++ {
			part.hashes[i] = int32(hashRow(data.Data[i*data.Cols:][:data.Cols]))
		}
		for i := first; i < end && s.Center != nil; i++ {
			farthest = max(farthest, kernel.L2.Estimate(s.Center, data.Data[i*data.Cols:]))
		}
	}
	return farthest, nil
})

// hashRow gives equal rows equal hashes, even where their zeros differ in sign,
// which a hash of their bytes would not.
func hashRow(row []float64) uint32 {
	const odd = 0x9e3779b97f4a7c15
	var sum, salt uint64
	for _, v := range row {
		salt += odd
		high, low := bits.Mul64(math.Float64bits(v+0)^salt, bits.RotateLeft64(salt, 29)|1)
		sum += high ^ low
	}
	high, low := bits.Mul64(sum, odd)
	return uint32(high ^ low>>32)
}
