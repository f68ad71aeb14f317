//go:build amd64 && !purego

package kernel

type (
	nearKernel = func(dst, query *float64, columns *int32, cols int, values *float64, groups int, start, limit float64) uint64
	siftKernel = func(distances *float32, masks *uint64, queries *[]float32, limits, tiles *float32, cols, count int)
)

// nearKernels is indexed by level, norm and shape, and siftKernels by level and norm.
var (
	nearKernels = [...][2][2]nearKernel{
		avx2:   {L2: {nearPointsL2AVX2, nearBoxesL2AVX2}, L1: {nearPointsL1AVX2, nearBoxesL1AVX2}},
		avx512: {L2: {nearPointsL2AVX512, nearBoxesL2AVX512}, L1: {nearPointsL1AVX512, nearBoxesL1AVX512}},
	}
	siftKernels = [...][2]siftKernel{
		avx2:   {L2: siftL2AVX2, L1: siftL1AVX2},
		avx512: {L2: siftL2AVX512, L1: siftL1AVX512},
	}
)

func near(norm Norm, dst *[MaxItems]float64, query []float64, items *Items, start, limit float64) uint64 {
	if active == portable || len(items.Columns) == 0 {
		return nearPortable(norm, dst, query, items, start, limit)
	}
	return nearKernels[active][norm][items.Shape](&dst[0], &query[0], &items.Columns[0], len(items.Columns), &items.Values[0], items.groups(), start, limit)
}

func sift(norm Norm, s *Sieve, tiles []float32, cols int) {
	if active == portable {
		siftPortable(norm, s, tiles, cols)
		return
	}
	siftKernels[active][norm](&s.Distances[0][0], &s.Masks[0][0], &s.Queries[0], &s.Limits[0], &tiles[0], cols, len(tiles)/(cols*TileRows))
}

func siftGrid(s *Sieve, tiles []int32, pairs int) {
	count := len(tiles) / ((pairs + 1) * TileRows)
	switch active {
	case avx512:
		siftGridAVX512(&s.Distances[0][0], &s.Masks[0][0], &s.OnGrid[0], &s.Limits[0], &tiles[0], pairs, count)
	case avx2:
		siftGridAVX2(&s.Distances[0][0], &s.Masks[0][0], &s.OnGrid[0], &s.Limits[0], &tiles[0], pairs, count)
	default:
		siftGridPortable(s, tiles, pairs)
	}
}

func ceiling32(distances []float32, k int) uint32 {
	if active == portable {
		return ceiling32Portable(distances, k)
	}
	return ceiling32AVX2(&distances[0], len(distances)/Lanes, int32(k))
}

func ceiling64(distances []float64, k int) uint32 {
	if active == portable {
		return ceiling64Portable(distances, k)
	}
	return ceiling64AVX2(&distances[0], len(distances)/Lanes, int32(k))
}

func within32(masks []uint64, distances []float32, limit float32) {
	if active == portable {
		within32Portable(masks, distances, limit)
		return
	}
	within32AVX2(&masks[0], &distances[0], len(masks), limit)
}

func within64(distances []float64, limit float64) uint64 {
	if active == portable {
		return maskPortable(distances, limit)
	}
	return within64AVX2(&distances[len(distances)-Lanes], len(distances)/Lanes, limit)
}

func estimate(norm Norm, query, row []float64) float64 {
	groups := len(query) / Lanes
	if active == portable || groups == 0 {
		return estimatePortable(norm, query, row)
	}
	rest := estimatePortable(norm, query[groups*Lanes:], row[groups*Lanes:])
	if norm == L1 {
		return rest + estimateL1AVX2(&query[0], &row[0], groups)
	}
	return rest + estimateL2AVX2(&query[0], &row[0], groups)
}

func prefetch(values []float64) { prefetchLines(&values[0], &values[len(values)-1]) }
