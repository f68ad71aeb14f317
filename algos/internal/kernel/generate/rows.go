package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// These kernels read whole float64 rows. Memory bounds them, so AVX2 serves
// AVX-512 machines too.
func init() { generators = append(generators, pack, roundRow, moveRows) }

// quadLoader loads four float64 values.
type quadLoader func(from Mem, to VecVirtual)

// eachQuad emits body for each group of four columns of a row of rowBytes, with
// offset at the group. The lanes past the row's end are zero, and are not read.
func eachQuad(rowBytes Register, tailMask VecVirtual, body func(name string, offset Register, load quadLoader)) {
	offset, whole := GP64(), copyOf(rowBytes)
	XORQ(offset, offset)
	ANDQ(I8(-32), whole)
	JZ(LabelRef("tail"))
	Label("quad")
	body("quad", offset, func(from Mem, to VecVirtual) { VMOVUPD(from, to) })
	advance(offset, 32)
	CMPQ(offset, whole)
	JB(LabelRef("quad"))
	CMPQ(offset, rowBytes)
	JE(LabelRef("done"))
	Label("tail")
	body("tail", offset, func(from Mem, to VecVirtual) { VMASKMOVPD(from, tailMask, to) })
	Label("done")
}

// rowShape loads the arguments that eachQuad needs.
func rowShape() (rowBytes Register, tailMask VecVirtual) {
	rowBytes, tailMask = argument("cols"), YMM()
	SHLQ(U8(3), rowBytes)
	VMOVUPD(Mem{Base: argument("tailMask")}, tailMask)
	return rowBytes, tailMask
}

// rowAddress returns the address of the row whose int32 index is at index.
func rowAddress(index Mem, data Op, rowBytes Register) Register {
	row := GP64()
	MOVLQSX(index, row)
	IMULQ(rowBytes, row)
	ADDQ(data, row)
	return row
}

// pack shifts, scales, rounds and transposes eight rows into a float32 tile.
func pack() {
	function("packAVX2", "func(tile *float32, data *float64, which *int32, origin *float64, scale float64, cols int, tailMask *int64)")
	rowBytes, tailMask := rowShape()
	data, which := argument("data"), argument("which")
	var rows [8]Register
	for r := range rows {
		rows[r] = rowAddress(Mem{Base: which, Disp: 4 * r}, data, rowBytes)
	}
	tile, origin, scale := argument("tile"), argument("origin"), avx2.broadcast64(onStack("scale"))

	eachQuad(rowBytes, tailMask, func(_ string, offset Register, load quadLoader) {
		shift := YMM()
		load(Mem{Base: origin, Index: offset, Scale: 1}, shift)
		narrow := avx2.vectors(len(rows))
		for r, v := range narrow {
			load(Mem{Base: rows[r], Index: offset, Scale: 1}, v)
			VSUBPD(shift, v, v)
			VMULPD(scale, v, v)
			VCVTPD2PSY(v, v.AsX())
		}
		for r, v := range narrow[:4] {
			VINSERTF128(U8(1), narrow[r+4].AsX(), v, v)
		}
		for c, column := range transposeHalves(narrow[:4]) {
			VMOVUPS(column, Mem{Base: tile, Disp: c * tileRows * 4})
		}
		advance(tile, 4*tileRows*4)
	})
	finish()
}

// transposeHalves transposes the 4 by 4 float32 matrix in each half of rows.
func transposeHalves(rows []VecVirtual) []VecVirtual {
	pairs, columns := avx2.vectors(4), avx2.vectors(4)
	VUNPCKLPS(rows[1], rows[0], pairs[0])
	VUNPCKLPS(rows[3], rows[2], pairs[1])
	VUNPCKHPS(rows[1], rows[0], pairs[2])
	VUNPCKHPS(rows[3], rows[2], pairs[3])
	for c := 0; c < 4; c += 2 {
		VUNPCKLPD(pairs[c+1], pairs[c], columns[c])
		VUNPCKHPD(pairs[c+1], pairs[c], columns[c+1])
	}
	return columns
}

// roundRow is kernel.roundRowPortable, but that a value far past 16 bits may clamp to either end.
func roundRow() {
	function("roundRowAVX2", "func(dst *int32, row, origin *float64, scale float64, cols int, tailMask *int64) int64")
	rowBytes, tailMask := rowShape()
	dst, row, origin := argument("dst"), argument("row"), argument("origin")
	scale, sums := avx2.broadcast64(onStack("scale")), avx2.zeroed(1)[0].AsX()
	eachQuad(rowBytes, tailMask, func(_ string, offset Register, load quadLoader) {
		values, shift, whole := YMM(), YMM(), XMM()
		PREFETCHT0(Mem{Base: row, Index: offset, Scale: 1, Disp: pageBytes / 2})
		load(Mem{Base: row, Index: offset, Scale: 1}, values)
		load(Mem{Base: origin, Index: offset, Scale: 1}, shift)
		VSUBPD(shift, values, values)
		VMULPD(scale, values, values)
		VCVTPD2DQY(values, whole)
		VPACKSSDW(whole, whole, whole)
		VMOVQ(whole, Mem{Base: dst})
		VPMADDWD(whole, whole, whole)
		VPMOVZXDQ(whole, whole)
		VPADDQ(whole, sums, sums)
		advance(dst, 8)
	})
	upper, squared := XMM(), GP64()
	VPUNPCKHQDQ(sums, sums, upper)
	VPADDQ(upper, sums, sums)
	VMOVQ(sums, squared)
	Store(squared, ReturnIndex(0))
	finish()
}

// moveRows is kernel.moveRowsPortable.
func moveRows() {
	function("moveRowsAVX2", "func(folds *float64, strideBytes int, anchors []float64, data *float64, cols int, tailMask *int64, weights *float64, weightMask int, labels *int32, stale *bool, which, to *int32, n int)")
	rowBytes, tailMask := rowShape()
	labels, which, to := argument("labels"), argument("which"), argument("to")

	repeat("row", argument("n"), func() {
		index, source, target := GP64(), GP64(), GP64()
		label := Mem{Base: labels, Index: index, Scale: 4}
		MOVLQZX(Mem{Base: which}, index)
		MOVLQZX(Mem{Base: to}, target)
		CMPL(label, target.As32())
		JE(LabelRef("done"))
		MOVLQZX(label, source)
		MOVL(target.As32(), label)
		stale := argument("stale")
		for _, folds := range []Register{source, target} {
			MOVB(U8(1), Mem{Base: stale, Index: folds, Scale: 1})
			IMULQ(onStack("strideBytes"), folds)
			ADDQ(onStack("folds"), folds)
		}

		row := rowAddress(Mem{Base: which}, onStack("data"), rowBytes)
		ANDQ(onStack("weightMask"), index)
		weight, first := YMM(), YMM()
		VMOVSD(Mem{Base: argument("weights"), Index: index, Scale: 8}, first.AsX())
		VBROADCASTSD(first.AsX(), weight)
		moveQuad("weight", first, source, target)
		eachQuad(rowBytes, tailMask, func(name string, offset Register, load quadLoader) {
			values := YMM()
			load(Mem{Base: row, Index: offset, Scale: 1}, values)
			VMULPD(weight, values, values)
			moveQuad(name, values, source, target)
		})
		advance(which, 4)
		advance(to, 4)
	})
	finish()
}

// moveQuad takes values, fold by fold, from source to target, and moves both on.
func moveQuad(name string, values VecVirtual, source, target Register) {
	move := func(fold VecVirtual) {
		sum := YMM()
		VMOVUPD(Mem{Base: source}, sum)
		VSUBPD(fold, sum, sum)
		VMOVUPD(sum, Mem{Base: source})
		VADDPD(Mem{Base: target}, fold, sum)
		VMOVUPD(sum, Mem{Base: target})
		advance(source, 32)
		advance(target, 32)
	}
	anchors, count := Load(Param("anchors").Base(), GP64()), Load(Param("anchors").Len(), GP64())
	repeat(name+"_fold", count, func() {
		anchor, fold := avx2.broadcast64(Mem{Base: anchors}), YMM()
		VADDPD(anchor, values, fold)
		VSUBPD(anchor, fold, fold)
		VSUBPD(fold, values, values)
		move(fold)
		advance(anchors, 8)
	})
	move(values)
}
