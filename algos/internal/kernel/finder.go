package kernel

import (
	"math"
	"slices"
	"sync"

	"github.com/quarry/quarry/algos/rows"
)

// Finder finds the nearest of a set of centres. It screens in 16-bit integers or
// in float32 and settles close calls in float64, so the answer is always the first
// centre with the least [SquaredDistance]. It is safe for concurrent use.
type Finder struct {
	centers rows.Block
	frame   Frame
	panel   func() *panel
	exact   func() Tiles

	fit    sync.Once
	onGrid *gridScreen // fitted to the first rows that are asked about
}

// NewFinder prepares for centers, which must not change while it is in use.
// frame is their [NewFrame].
func NewFinder(centers rows.Block, frame Frame) *Finder {
	return &Finder{
		centers: centers, frame: frame,
		panel: sync.OnceValue(func() *panel { return new(newPanel(centers, frame)) }),
		exact: sync.OnceValue(func() Tiles { return NewTiles(centers) }),
	}
}

var tilePool = sync.Pool{New: func() any { return new([]float32) }}

// Find sets labels[j] to the centre nearest to row which[j] of b, and margins[j]
// to a lower bound on how much farther, in plain distance, every other centre
// is. The indices are trusted to be in range.
func (f *Finder) Find(b rows.Block, which, labels []int32, margins []float64) {
	if len(which) == 0 {
		return
	}
	const halfPage = 256 // values
	span := int(which[len(which)-1]-which[0]) * b.Cols
	touch(b, which, max(halfPage*len(which)/max(span, 1), 1))
	f.fit.Do(func() {
		if Vectorised() && gridScreenPays(f.centers) {
			f.onGrid = newGridScreen(b, f.centers)
		}
	})
	if f.onGrid == nil {
		f.screen(b, which, labels, margins)
		return
	}
	places := f.onGrid.find(b, which, labels, margins)
	if len(places) == 0 {
		return
	}
	left, found, proved := make([]int32, len(places)), make([]int32, len(places)), make([]float64, len(places))
	for j, at := range places {
		left[j] = which[at]
	}
	f.screen(b, left, found, proved)
	for j, at := range places {
		labels[at], margins[at] = found[j], proved[j]
	}
}

// screen is Find in float32.
func (f *Finder) screen(b rows.Block, which, labels []int32, margins []float64) {
	buffer := tilePool.Get().(*[]float32)
	defer tilePool.Put(buffer)
	size := TileRows * roundUp(b.Cols, 4)
	*buffer = slices.Grow((*buffer)[:0], size)
	tile := (*buffer)[:size]

	var (
		batch, found [TileRows]int32 // a short batch is padded with earlier indices
		proved       [TileRows]float32
	)
	unit := 1 / f.frame.Scale
	for first := 0; first < len(which); first += TileRows {
		n := copy(batch[:], which[first:])
		pack(tile, b.Data, &batch, f.frame.Origin, f.frame.Scale)
		upcoming := which[min(first+TileRows, len(which)):min(first+2*TileRows, len(which))]
		screen(&found, &proved, tile, f.panel(), b.Data, upcoming)
		labels, margins := labels[first:][:n], margins[first:][:n]
		copy(labels, found[:])
		for r, margin := range proved[:n] {
			margins[r] = float64(margin) * unit
			if !(margin > 0) {
				labels[r], margins[r] = f.settle(b.Row(int(batch[r])))
			}
		}
	}
}

// touch reads a value of every step-th row. Their waits for memory, and for their
// pages' addresses, then overlap, where later each would stall on its own.
//
//go:noinline
func touch(b rows.Block, which []int32, step int) (sum float64) { //nolint:unparam // Returning the sum keeps the loads.
	for j := 0; j < len(which); j += step {
		sum += b.Data[int(which[j])*b.Cols]
	}
	return sum
}

// settle is Find for one row in float64.
func (f *Finder) settle(row []float64) (label int32, margin float64) {
	var squared [TileRows]float64
	best, second := math.MaxFloat64, math.MaxFloat64
	for first, k, centers := 0, f.centers.Len(), f.exact(); first < k; first += TileRows {
		centers.SquaredDistances(squared[:], first, row)
		for j, s := range squared[:min(TileRows, k-first)] {
			if s < best {
				label, best, second = int32(first+j), s, best
			} else if s < second {
				second = s
			}
		}
	}
	return label, math.Sqrt(second)*(1-Rounding) - math.Sqrt(best)*(1+Rounding) - Underflow
}

// A distance computed from [SquaredDistance] is within a factor 1 ± Rounding,
// plus or minus Underflow, of the true one, for up to a billion columns.
const (
	Rounding  = 1e-6
	Underflow = 1e-150
)
