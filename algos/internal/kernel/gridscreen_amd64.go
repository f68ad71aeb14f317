//go:build amd64 && !purego

package kernel

// scorePanels also starts to fetch the upcoming rows of data, as [screen] does.
func scorePanels(keys, words []int32, s *gridScreen, data []float64, upcoming []int32) {
	cols, quads := s.centers.Cols, len(words)/s.grid.Words()/quadRows
	panels := len(keys) / (quads * quadRows * panelCenters)
	quota := (quadRows + panels - 1) / panels
	switch active {
	case avx512:
		scorePanelsAVX512(&keys[0], &words[0], &s.panels[0], cols, quads, panels, s.indexMask, &data[0], upcoming, quota)
	case avx2:
		scorePanelsAVX2(&keys[0], &words[0], &s.panels[0], cols, quads, panels, s.indexMask, &data[0], upcoming, quota)
	default:
		scorePanelsPortable(keys, words, s)
	}
}

func leastTwo(ranks []ranking, keys []int32) {
	if active == portable {
		leastTwoPortable(ranks, keys)
		return
	}
	leastTwoAVX2(&ranks[0].best, &keys[0], len(ranks)/quadRows, len(keys)/len(ranks)/panelCenters)
}
