package main

import (
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func init() { generators = append(generators, bid) }

// bid is kernel.bidPortable, two vectors of rows at a time. Each point's savings
// are left in eight lanes. It fetches the next tile meanwhile, step bytes at a time.
func bid() {
	function("bidAVX2", "func(savings *[8]float32, masks *uint32, tile, bars, weights, panel *float32, cols, groups, tiles, step int)")
	masks, tile, bars, weights, cols := argument("masks"), argument("tile"), argument("bars"), argument("weights"), argument("cols")
	step := onStack("step")
	repeat("tile", argument("tiles"), func() {
		half, mask, ahead := copyOf(tile), GP64(), GP64()
		IMUL3Q(U32(4*tileRows), cols, ahead)
		ADDQ(ahead, tile)
		MOVQ(tile, ahead)
		eachPass(avx2, []Register{half, bars, weights}, func() {
			panel, savings := argument("panel"), argument("savings")
			MOVQ(masks, mask)
			repeat("group", argument("groups"), func() {
				fetchAhead := sync.OnceFunc(func() { // once in the loop over the columns
					PREFETCHT1(Mem{Base: ahead, Disp: pageBytes / 4})
					ADDQ(step, ahead)
				})
				scores := scoreGroup(avx2, half, panel, cols,
					func(v int, norm, score VecVirtual) { VSUBPS(avx2.at(bars, v), norm, score) },
					func(values []VecVirtual, center VecVirtual, scores []VecVirtual) {
						addProducts(values, center, scores)
						fetchAhead()
					})
				zero := avx2.zeroed(1)[0]
				for c, pair := range scores {
					saved := YMM()
					VMOVUPS(avx2.at(savings, c), saved)
					for v, score := range pair {
						below := GP32()
						VMOVMSKPS(score, below)
						MOVB(below.As8(), Mem{Base: mask, Disp: 4*c + v})
						VMINPS(zero, score, score)
						VFNMADD231PS(avx2.at(weights, v), score, saved)
					}
					VMOVUPS(saved, avx2.at(savings, c))
				}
				advance(panel, 4*groupCenters) // past the indices
				advance(mask, 4*groupCenters)
				advance(savings, avx2.bytes*groupCenters)
			})
			advance(masks, 2)
		})
		LEAQ(Mem{Base: mask, Disp: -2}, masks)
	})
	finish()
}
