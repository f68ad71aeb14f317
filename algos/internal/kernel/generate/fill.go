package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func init() { generators = append(generators, fillFourColumns, spreadOfFourColumns) }

// fillFourColumns is kernel.fillTilePortable for four columns. It transposes four rows at a time.
func fillFourColumns() {
	function("fillFourColumnsAVX2", "func(tile, box, data *float64, starts *[32]int)")
	tile, box, data, starts := argument("tile"), argument("box"), argument("data"), argument("starts")
	const lowHalves, highHalves = U8(0x20), U8(0x31)
	rowAt := func(i int) Mem {
		start := GP64()
		MOVQ(Mem{Base: starts, Disp: 8 * i}, start)
		return Mem{Base: data, Index: start, Scale: 8}
	}
	lower, upper, groups := YMM(), YMM(), GP64()
	VMOVUPD(rowAt(0), lower)
	VMOVAPD(lower, upper)
	MOVQ(U32(tileRows/4), groups)
	repeat("group", groups, func() {
		rows, pairs := avx2.vectors(4), avx2.vectors(4)
		for i, row := range rows {
			VMOVUPD(rowAt(i), row)
			VMINPD(row, lower, lower)
			VMAXPD(row, upper, upper)
		}
		for i := 0; i < 4; i += 2 {
			VUNPCKLPD(rows[i+1], rows[i], pairs[i])
			VUNPCKHPD(rows[i+1], rows[i], pairs[i+1])
		}
		for c, column := range rows {
			VPERM2F128([]U8{lowHalves, highHalves}[c/2], pairs[c%2+2], pairs[c%2], column)
			VMOVUPD(column, Mem{Base: tile, Disp: c * tileRows * 8})
		}
		advance(tile, 32)
		advance(starts, 32)
	})
	even, odd := YMM(), YMM()
	VUNPCKLPD(upper, lower, even)
	VUNPCKHPD(upper, lower, odd)
	for i, halves := range []U8{lowHalves, highHalves} {
		VPERM2F128(halves, odd, even, lower)
		VMOVUPD(lower, avx2.at(box, i))
	}
	finish()
}

// spreadOfFourColumns is kernel.spreadOfColumnsPortable for four columns.
func spreadOfFourColumns() {
	function("spreadOfFourColumnsAVX2", "func(sums, squares, origin, data *float64, starts *int, n int)")
	data, starts, origin, totals := argument("data"), argument("starts"), YMM(), avx2.zeroed(2)
	VMOVUPD(Mem{Base: argument("origin")}, origin)
	repeat("row", argument("n"), func() {
		start, offset := GP64(), YMM()
		MOVQ(Mem{Base: starts}, start)
		VMOVUPD(Mem{Base: data, Index: start, Scale: 8}, offset)
		VSUBPD(origin, offset, offset)
		VADDPD(offset, totals[0], totals[0])
		addRoundedSquare(offset, totals[1])
		advance(starts, 8)
	})
	VMOVUPD(totals[0], Mem{Base: argument("sums")})
	VMOVUPD(totals[1], Mem{Base: argument("squares")})
	finish()
}
