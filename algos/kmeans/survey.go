package kmeans

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/kernel"
	"github.com/quarry/quarry/algos/rows"
)

// TooFewPointsError reports more clusters asked for than there are distinct
// rows of positive weight.
type TooFewPointsError struct{ K, Distinct int }

func (e *TooFewPointsError) Error() string {
	if e.Distinct == 1 {
		return fmt.Sprintf("k is %d, but there is only 1 distinct point: use k = 1", e.K)
	}
	return fmt.Sprintf("k is %d, but there are only %d distinct points: use a k of %d or less", e.K, e.Distinct, e.Distinct)
}

// inquiry is the broadcast of a survey.
type inquiry struct {
	Enough        int   // distinct rows
	Wanted        []int // rows, in rising order
	PartitionRows int
}

// findings is what a survey learns about a partition.
type findings struct {
	Fault    string
	Distinct []uint64 // hashes of distinct rows, up to the number asked for
	Picked   rows.Block
}

var surveyTask = engine.NewTask("kmeans.survey", func(_ context.Context, part int, b rows.Block, ask inquiry) (findings, error) {
	first := part * ask.PartitionRows
	if !valid(b) {
		return findings{Fault: b.CheckAfter(first).Error()}, nil
	}
	seen := make(map[uint64]struct{}, min(ask.Enough, b.Len()))
	for i := 0; i < b.Len() && len(seen) < ask.Enough; i++ {
		if b.Weight(i) > 0 {
			seen[hashRow(b.Row(i))] = struct{}{}
		}
	}
	var own []int
	for at, _ := slices.BinarySearch(ask.Wanted, first); at < len(ask.Wanted) && ask.Wanted[at] < first+b.Len(); at++ {
		own = append(own, ask.Wanted[at]-first)
	}
	return findings{Distinct: slices.Sorted(maps.Keys(seen)), Picked: b.Pick(own)}, nil
})

// valid is a quick b.Check.
func valid(b rows.Block) bool {
	_, exponent := kernel.Exponents(b.Data)
	return math.Ldexp(1, exponent) <= rows.MaxMagnitude || b.Check() == nil
}

func hashRow(row []float64) (hash uint64) {
	for _, v := range row {
		hash ^= math.Float64bits(v + 0) // adding 0 turns -0 into 0
		hash = (hash ^ hash>>32) * 0x9e3779b97f4a7c15
		hash ^= hash >> 29
	}
	return hash
}

// survey checks the values, and that there are enough distinct rows for K. If k
// is to be chosen, it lowers MaxK to what the rows allow. The same pass picks n
// different random rows, or all of them.
func (j *job) survey(ctx context.Context, n int) (rows.Block, error) {
	ask := inquiry{j.cfg.largestK(), j.randomIndices(n), j.cfg.PartitionRows}
	distinct := make(map[uint64]struct{})
	var picked []rows.Block
	err := engine.Each(ctx, j.engine, engine.Map(j.parts, surveyTask, ask), func(_ int, found findings) error {
		if found.Fault != "" {
			return errors.New(found.Fault)
		}
		for i := 0; i < len(found.Distinct) && len(distinct) < ask.Enough; i++ {
			distinct[found.Distinct[i]] = struct{}{}
		}
		picked = append(picked, found.Picked)
		return nil
	})
	if err != nil {
		return rows.Block{}, err
	}
	if len(distinct) < j.cfg.K {
		return rows.Block{}, &TooFewPointsError{K: j.cfg.K, Distinct: len(distinct)}
	}
	// With every row alone in its cluster, the silhouette would be 0.
	j.cfg.MaxK = min(j.cfg.MaxK, len(distinct), max(j.n-1, 2))
	return rows.Concat(picked), nil
}
