package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func init() {
	generators = append(generators, func() {
		for _, a := range isas {
			coarseScreen(a)
		}
	})
}

// coarseScreen is kernel.coarseScreenPortable, two vectors of rows at a time.
func coarseScreen(a isa) {
	function("coarseScreen"+a.name, "func(found, labels *int32, tile *uint32, panel *int32, pairs, groups int, ceiling, threshold, indexMask int32) uint32")
	found, tile, pairs := argument("found"), argument("tile"), argument("pairs")
	constant := func(name string) VecVirtual { return a.broadcast32(onStack(name)) }

	eachPass(a, []Register{found, tile}, func() {
		// The processor's own prefetcher would stop at the end of the page.
		line := copyOf(tile)
		repeat("ahead", copyOf(pairs), func() {
			for offset := 0; offset < 2*a.bytes; offset += 64 {
				PREFETCHT0(Mem{Base: line, Disp: pageBytes + offset})
			}
			advance(line, tileRows*4)
		})

		best := []VecVirtual{constant("ceiling"), constant("ceiling")}
		second := []VecVirtual{constant("ceiling"), constant("ceiling")}
		panel := argument("panel")
		repeat("group", argument("groups"), func() {
			start := func(_ int, constant, score VecVirtual) { VMOVAPS(constant, score) }
			scores := scoreGroup(a, tile, panel, pairs, start, a.addPairProducts)
			for _, pair := range scores {
				for v, score := range pair {
					rank(a, score, best[v], second[v])
				}
			}
		})

		for v := range 2 {
			unproved := second[v]
			VPSUBD(best[v], unproved, unproved)
			VPSUBD(constant("threshold"), unproved, unproved)
			VPSRAD(U8(31), unproved, unproved)
			a.and(constant("indexMask"), best[v], best[v])
			a.or(unproved, best[v], best[v])
			VMOVUPS(best[v], a.at(found, v))
		}
	})

	found, labels, same := argument("found"), argument("labels"), GP32()
	XORL(same, same)
	for i := range tileRows / 8 {
		mask := GP32()
		VMOVDQU(avx2.at(found, i), Y0) // a register that needs no AVX-512 encoding
		VPCMPEQD(avx2.at(labels, i), Y0, Y0)
		VMOVMSKPS(Y0, mask)
		SHLL(U8(8*i), mask)
		ORL(mask, same)
	}
	NOTL(same)
	Store(same, ReturnIndex(0))
	finish()
}
