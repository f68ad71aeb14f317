package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func init() {
	generators = append(generators, within32, within64, func() {
		kthLeast("32", 4, func(from Mem, keys VecVirtual) { VMOVUPS(from, keys) })
		kthLeast("64", 8, func(from Mem, keys VecVirtual) {
			const highWords = U8(0xdd)
			VMOVUPS(from, keys)
			VSHUFPS(highWords, from.Offset(avx2.bytes), keys, keys)
		})
	})
}

// kthLeast is kernel.ceilingPortable. load fetches the keys of eight distances.
func kthLeast(bits string, valueBytes int, load func(from Mem, keys VecVirtual)) {
	function("ceiling"+bits+"AVX2", "func(distances *float"+bits+", groups int, k int32) uint32")
	distances, minima := argument("distances"), avx2.vectors(2)
	for v, least := range minima {
		load(Mem{Base: distances, Disp: v * 8 * valueBytes}, least)
	}
	repeat("group", argument("groups"), func() {
		for v, least := range minima {
			keys := YMM()
			load(Mem{Base: distances, Disp: v * 8 * valueBytes}, keys)
			VPMINSD(keys, least, least)
		}
		advance(distances, lanes*valueBytes)
	})

	// Each lane counts down from k for every lesser one. The answer is the greatest that stays positive.
	stored, room := AllocLocal(4*lanes), avx2.vectors(2)
	for v, least := range minima {
		VMOVUPS(least, stored.Offset(v*avx2.bytes))
		VBROADCASTSS(onStack("k"), room[v])
	}
	for lane := range lanes {
		other := avx2.broadcast32(stored.Offset(4 * lane))
		for v, least := range minima {
			lesser := YMM()
			VPCMPGTD(other, least, lesser)
			VPADDD(lesser, room[v], room[v])
		}
	}
	zero := avx2.zeroed(1)[0]
	for v, least := range minima {
		VPCMPGTD(zero, room[v], room[v])
		VPAND(room[v], least, least)
	}
	greatest, other, result := minima[0], minima[1], GP32()
	VPMAXSD(other, greatest, greatest)
	VEXTRACTI128(U8(1), greatest, other.AsX())
	for _, swap := range []U8{0x4e, 0xb1} { // halves, then neighbours
		VPMAXSD(other.AsX(), greatest.AsX(), greatest.AsX())
		VPSHUFD(swap, greatest.AsX(), other.AsX())
	}
	VPMAXSD(other.AsX(), greatest.AsX(), greatest.AsX())
	VMOVD(greatest.AsX(), result)
	Store(result, ReturnIndex(0))
	finish()
}

// within64 is kernel.maskPortable. It goes back from the last group of lanes.
func within64() {
	function("within64AVX2", "func(last *float64, groups int, limit float64) uint64")
	group, mask := argument("last"), GP64()
	XORQ(mask, mask)
	repeat("group", argument("groups"), func() {
		SHLQ(U8(lanes), mask)
		ORQ(maskOf(Mem{Base: group}, onStack("limit"), lanes*8/avx2.bytes, 8), mask)
		SUBQ(U32(lanes*8), group)
	})
	Store(mask, ReturnIndex(0))
	finish()
}

// within32 is kernel.within32Portable.
func within32() {
	function("within32AVX2", "func(masks *uint64, distances *float32, n int, limit float32)")
	masks, distances := argument("masks"), argument("distances")
	repeat("mask", argument("n"), func() {
		MOVQ(maskOf(Mem{Base: distances}, onStack("limit"), 64*4/avx2.bytes, 4), Mem{Base: masks})
		advance(masks, 8)
		advance(distances, 64*4)
	})
	finish()
}
