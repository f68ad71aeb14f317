package kernel

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/quarry/quarry/algos/rows"
)

// gridScreen finds the nearest of many or wide centres on a [Grid], at twice the speed of
// the float32 screen. Centres that it cannot tell apart are measured in float64.
//
// A row's key for a centre is |c|^2/2 - x.c, with the centre's index in place of the low bits.
type gridScreen struct {
	grid    *Grid
	centers rows.Block
	// A panel holds panelCenters centres side by side: the constant terms of their keys,
	// their negated pairs, and their indices.
	panels    []int32
	indexMask int32
}

// The kernels compare quadRows rows with a panel at once.
const (
	quadRows     = 4
	panelCenters = 16
)

// gridScreenPays says whether the products saved outweigh the work for each row and each key.
func gridScreenPays(centers rows.Block) bool {
	return centers.Len() >= 12 && centers.Cols >= 32 && len(centers.Data) >= 3072
}

// newGridScreen returns a screen for rows like those of b, or nil if integers cannot serve.
func newGridScreen(b, centers rows.Block) *gridScreen {
	const headroom = 1.15
	origin, k := SampleMean(b), centers.Len()
	grid := gridAround(origin, likelyReach(b, centers, origin), queryRadius/headroom)
	if grid == nil {
		return nil
	}
	s := &gridScreen{grid: grid, centers: centers, indexMask: 1<<bits.Len(uint(k-1)) - 1}
	s.panels = make([]int32, roundUp(k, panelCenters)*(grid.Words()+1))
	mirror, words, pairs := Grid{origin, -grid.Scale}, make([]int32, grid.Words()), grid.Words()-1
	for j := range roundUp(k, panelCenters) {
		lane := s.panels[j/panelCenters*panelCenters*(pairs+2)+j%panelCenters:]
		if lane[0] = math.MaxInt32; j >= k { // padding never wins
			continue
		}
		mirror.place(words, centers.Row(j))
		lane[0], lane[(1+pairs)*panelCenters] = words[pairs]/2, int32(j)
		spread(lane[panelCenters:], panelCenters, words[:pairs])
	}
	return s
}

// gridBatch is the scratch space for up to a tile of rows.
type gridBatch struct {
	words, keys []int32 // the keys are by panel, row and centre
	ranks       [TileRows]ranking

	// These follow the pairs of a row in doubt and a centre that may be its nearest.
	places, rows, centers []int32
	squared               []float64
}

var gridBatches = sync.Pool{New: func() any { return new(gridBatch) }}

// find is [Finder.Find], but that it may leave some rows, whose places it returns.
func (s *gridScreen) find(b rows.Block, which, labels []int32, margins []float64) (left []int32) {
	batch := gridBatches.Get().(*gridBatch)
	defer gridBatches.Put(batch)
	batch.places, batch.rows, batch.centers = batch.places[:0], batch.rows[:0], batch.centers[:0]
	words, blur, unit := s.grid.Words(), s.grid.Blur().Reach+1, 1/s.grid.Scale
	for first := 0; first < len(which); first += TileRows {
		end := min(first+TileRows, len(which))
		if useless := len(left) > TileRows/2+first/4; useless {
			for at := first; at < len(which); at++ {
				left = append(left, int32(at))
			}
			break
		}
		s.rank(batch, b, which[first:end], which[end:min(end+TileRows, len(which))])
		for r, rank := range batch.ranks[:end-first] {
			at, norm := first+r, batch.words[(r+1)*words-1]
			// Beyond reach, a centre is surely farther than the best.
			reach := math.Sqrt(float64(norm)+2*float64(rank.best|s.indexMask)+1) + blur
			lead := math.Sqrt(float64(norm)+2*float64(rank.second&^s.indexMask)) - reach
			labels[at], margins[at] = rank.best&s.indexMask, lead*unit
			if norm == offGrid || !(lead > 0) && !s.doubt(batch, r, (reach*reach-float64(norm))/2, int32(at), which[at]) {
				left = append(left, int32(at))
			}
		}
	}
	s.settle(batch, b, labels, margins)
	return left
}

// rank fills in the batch's words, keys and ranks, and starts to fetch the upcoming rows.
func (s *gridScreen) rank(batch *gridBatch, b rows.Block, which, upcoming []int32) {
	words, n, k := s.grid.Words(), roundUp(len(which), quadRows), roundUp(s.centers.Len(), panelCenters)
	batch.words, batch.keys = slices.Grow(batch.words[:0], n*words)[:n*words], slices.Grow(batch.keys[:0], n*k)[:n*k]
	for r, i := range which {
		s.grid.place(batch.words[r*words:], b.Row(int(i)))
	}
	scorePanels(batch.keys, batch.words, s, b.Data, upcoming)
	leastTwo(batch.ranks[:n], batch.keys)
}

// doubt lists the centres whose keys for row r of the batch may be at most limit, unless
// they are so many that the float32 screen would be quicker.
func (s *gridScreen) doubt(batch *gridBatch, r int, limit float64, place, row int32) bool {
	k, before, bar := s.centers.Len(), len(batch.centers), int32(min(limit+1, math.MaxInt32))|s.indexMask
	stride := len(batch.words) / s.grid.Words() * panelCenters
	for first, at := 0, r*panelCenters; first < k; first, at = first+panelCenters, at+stride {
		for _, key := range batch.keys[at:][:min(panelCenters, k-first)] {
			if key <= bar {
				batch.centers = append(batch.centers, key&s.indexMask)
			}
		}
	}
	if len(batch.centers)-before > 3+k/16 {
		batch.centers = batch.centers[:before]
		return false
	}
	for range batch.centers[before:] {
		batch.places, batch.rows = append(batch.places, place), append(batch.rows, row)
	}
	return true
}

// settle gives each row in doubt the first of its listed centres at the least distance.
func (s *gridScreen) settle(batch *gridBatch, b rows.Block, labels []int32, margins []float64) {
	batch.squared = slices.Grow(batch.squared[:0], len(batch.rows))[:len(batch.rows)]
	SquaredDistancesOf(batch.squared, b, batch.rows, s.centers, batch.centers)
	var least float64
	for pair, at := range batch.places {
		if pair == 0 || at != batch.places[pair-1] || batch.squared[pair] < least {
			least, labels[at], margins[at] = batch.squared[pair], batch.centers[pair], 0
		}
	}
}

func scorePanelsPortable(keys, words []int32, s *gridScreen) {
	pairs := s.grid.Words() - 1
	for panel := range slices.Chunk(s.panels, (pairs+2)*panelCenters) {
		for row := range slices.Chunk(words, pairs+1) {
			for lane, key := range panel[:panelCenters] {
				for pair, word := range row[:pairs] {
					x, center := halves(word), halves(panel[(1+pair)*panelCenters+lane])
					key += x[0]*center[0] + x[1]*center[1]
				}
				keys[lane] = key&^s.indexMask | panel[(1+pairs)*panelCenters+lane]
			}
			keys = keys[panelCenters:]
		}
	}
}

func leastTwoPortable(ranks []ranking, keys []int32) {
	for r := range ranks {
		ranks[r] = ranking{math.MaxInt32, math.MaxInt32}
		for at := r * panelCenters; at < len(keys); at += len(ranks) * panelCenters {
			for _, key := range keys[at:][:panelCenters] {
				ranks[r] = ranks[r].with(key)
			}
		}
	}
}
