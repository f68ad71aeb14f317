//go:build !amd64 || purego

package kernel

func scorePanels(keys, words []int32, s *gridScreen, _ []float64, _ []int32) {
	scorePanelsPortable(keys, words, s)
}

func leastTwo(ranks []ranking, keys []int32) { leastTwoPortable(ranks, keys) }
