//go:build !amd64 || purego

package kernel

func near(norm Norm, dst *[MaxItems]float64, query []float64, items *Items, start, limit float64) uint64 {
	return nearPortable(norm, dst, query, items, start, limit)
}

func sift(norm Norm, s *Sieve, tiles []float32, cols int) { siftPortable(norm, s, tiles, cols) }

func siftGrid(s *Sieve, tiles []int32, pairs int) { siftGridPortable(s, tiles, pairs) }

func ceiling32(distances []float32, k int) uint32 {
	return ceiling32Portable(distances, k)
}

func ceiling64(distances []float64, k int) uint32 { return ceiling64Portable(distances, k) }

func within32(masks []uint64, distances []float32, limit float32) {
	within32Portable(masks, distances, limit)
}

func within64(distances []float64, limit float64) uint64 { return maskPortable(distances, limit) }

func estimate(norm Norm, query, row []float64) float64 { return estimatePortable(norm, query, row) }

func prefetch([]float64) {}
