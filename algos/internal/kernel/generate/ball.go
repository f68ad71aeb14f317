package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func init() { generators = append(generators, ballsHold, ballsTouch, gridBallsHold, gridBallsTouch) }

// notAbove emits a bit for each lane of sums that does not exceed its limit.
func notAbove(sums []VecVirtual, limit func(v int) Op) GPVirtual {
	const lessOrEqual = U8(0x12)
	mask := GP32()
	XORL(mask, mask)
	for v, sum := range sums {
		bits := GP32()
		VCMPPD(lessOrEqual, limit(v), sum, sum)
		VMOVMSKPD(sum, bits)
		SHLL(U8(4*v), bits)
		ORL(bits, mask)
	}
	return mask
}

// Sums only grow, so after each run of this many columns a ball is left if all exceed its limit.
const runColumns = 24

// eachBall emits body for the index of each bit of which. It needs at least one.
func eachBall(which Register, body func(ball GPVirtual)) {
	ball, rest := GP64(), GP64()
	Label("ball")
	BSFQ(which, ball)
	body(ball)
	LEAQ(Mem{Base: which, Disp: -1}, rest)
	ANDQ(rest, which)
	JNZ(LabelRef("ball"))
}

// inRuns emits column up to cols times. It stops after a run that leaves within 0.
func inRuns(cols Register, column func(), within func() Register) {
	left, run := copyOf(cols), GP64()
	Label("run")
	MOVQ(U32(runColumns), run)
	CMPQ(left, run)
	CMOVQLT(left, run)
	SUBQ(run, left)
	repeat("column", run, column)
	TESTQ(left, left)
	JZ(LabelRef("summed"))
	bits := within()
	TESTL(bits, bits)
	JNZ(LabelRef("run"))
	Label("summed")
}

// leastOf emits the lanewise minimum of some vectors.
func leastOf(vectors []VecVirtual, lesser func(...Op)) []VecVirtual {
	least := YMM()
	lesser(vectors[0], vectors[1], least)
	for _, v := range vectors[2:] {
		lesser(v, least, least)
	}
	return []VecVirtual{least}
}

// ballsHold is kernel.ballsHoldPortable, for each number of rows.
func ballsHold() {
	for rows := 16; rows <= tileRows; rows += 8 {
		ballsHoldRows(rows)
	}
}

func ballsHoldRows(rows int) {
	function(fmt.Sprint("ballsHold", rows, "AVX2"), "func(masks *[32]uint32, centers *float64, limits *[32]float64, tile *float64, strideBytes int, cols int, which uint64, marginKey int32) uint32")
	masks, centers, limits := argument("masks"), argument("centers"), argument("limits")
	tile, stride, cols := argument("tile"), argument("strideBytes"), argument("cols")
	marginal := GP32()
	XORL(marginal, marginal)
	eachBall(argument("which"), func(ball GPVirtual) {
		center, column := GP64(), copyOf(tile)
		LEAQ(Mem{Base: centers, Index: ball, Scale: 8}, center)
		sums, limit := avx2.zeroed(rows/4), avx2.broadcast64(Mem{Base: limits, Index: ball, Scale: 8})
		within := func(sums []VecVirtual) Register { return notAbove(sums, func(int) Op { return limit }) }
		inRuns(cols, func() {
			coordinate := avx2.broadcast64(Mem{Base: center})
			for v, sum := range sums {
				difference := YMM()
				VSUBPD(avx2.at(column, v), coordinate, difference)
				addRoundedSquare(difference, sum)
			}
			advance(center, tileRows*8)
			ADDQ(stride, column)
		}, func() Register { return within(leastOf(sums, VMINPD)) })

		// The sign of limit - sum says that a row is outside. As a signed integer, the
		// upper half of that difference is least for the row that is nearest outside.
		mask, bits := GP32(), GP32()
		for v, sum := range sums {
			VSUBPD(sum, limit, sum)
			if v == 0 {
				VMOVMSKPD(sum, mask)
				continue
			}
			VMOVMSKPD(sum, bits)
			SHLL(U8(4*v), bits)
			ORL(bits, mask)
		}
		NOTL(mask)
		MOVL(mask, Mem{Base: masks, Index: ball, Scale: 4})
		nearest := leastOf(sums, VPMINSD)[0]
		VPCMPGTD(nearest, avx2.broadcast32(onStack("marginKey")), nearest)
		MOVL(marginal, bits)
		BTSL(ball.As32(), bits)
		VTESTPD(nearest, nearest)
		CMOVLNE(bits, marginal)
	})
	Store(marginal, ReturnIndex(0))
	finish()
}

// ballsTouch is kernel.ballsTouchPortable. It takes eight balls at a time, and only
// the eights whose first bit is set in groups.
func ballsTouch() {
	function("ballsTouchAVX2", "func(centers *float64, limits *[32]float64, box *float64, cols int, groups uint64) uint32")
	centers, limits, box, cols, touching := argument("centers"), argument("limits"), argument("box"), argument("cols"), GP32()
	XORL(touching, touching)
	eachBall(argument("groups"), func(first GPVirtual) {
		column, sides, sums := GP64(), copyOf(box), avx2.zeroed(2)
		LEAQ(Mem{Base: centers, Index: first, Scale: 8}, column)
		repeat("column", copyOf(cols), func() {
			lower, upper := avx2.broadcast64(Mem{Base: sides}), avx2.broadcast64(Mem{Base: sides, Disp: 8})
			for v, sum := range sums {
				center, nearest := YMM(), YMM()
				VMOVUPD(avx2.at(column, v), center)
				VMAXPD(lower, center, nearest)
				VMINPD(upper, nearest, nearest)
				VSUBPD(nearest, center, nearest)
				addRoundedSquare(nearest, sum)
			}
			advance(sides, 16)
			advance(column, tileRows*8)
		})
		mask := notAbove(sums, func(v int) Op { return Mem{Base: limits, Index: first, Scale: 8, Disp: v * avx2.bytes} })
		MOVQ(first, RCX)
		SHLL(CL, mask)
		ORL(mask, touching)
	})
	Store(touching, ReturnIndex(0))
	finish()
}

// below emits a bit for each 32-bit lane of sums that is less than limit.
func below(sums []VecVirtual, limit VecVirtual) Register {
	mask := GP32()
	XORL(mask, mask)
	for v, sum := range sums {
		less, bits := YMM(), GP32()
		VPCMPGTD(sum, limit, less)
		VMOVMSKPS(less, bits)
		SHLL(U8(8*v), bits)
		ORL(bits, mask)
	}
	return mask
}

// addPairSquares uses up difference, a pair of 16-bit values to a lane.
func addPairSquares(difference, sum VecVirtual) {
	VPMADDWD(difference, difference, difference)
	VPADDD(difference, sum, sum)
}

// gridBallsHold is kernel.gridBallsHoldPortable.
func gridBallsHold() {
	function("gridBallsHoldAVX2", "func(maybe, sure *[32]uint32, centers *int32, outer, inner *[32]int32, tile *int32, pairs int, which uint64)")
	centers, tile, pairs := argument("centers"), argument("tile"), argument("pairs")
	eachBall(argument("which"), func(ball GPVirtual) {
		of := func(array string) Mem { return Mem{Base: argument(array), Index: ball, Scale: 4} }
		center, column := GP64(), copyOf(tile)
		LEAQ(Mem{Base: centers, Index: ball, Scale: 4}, center)
		sums, outer := avx2.zeroed(tileRows/8), avx2.broadcast32(of("outer"))
		inRuns(pairs, func() {
			pair := avx2.broadcast32(Mem{Base: center})
			for v, sum := range sums {
				difference := YMM()
				VPSUBW(avx2.at(column, v), pair, difference)
				addPairSquares(difference, sum)
			}
			advance(center, tileRows*4)
			advance(column, tileRows*4)
		}, func() Register { return below(leastOf(sums, VPMINSD), outer) })
		MOVL(below(sums, outer), of("maybe"))
		MOVL(below(sums, avx2.broadcast32(of("inner"))), of("sure"))
	})
	finish()
}

// gridBallsTouch is kernel.gridBallsTouchPortable. A centre and a corner take size bytes.
func gridBallsTouch() {
	function("gridBallsTouchAVX2", "func(centers *int32, outer *[32]int32, lower, upper *int32, size int, which uint64) uint32")
	centers, outer, lower, upper, size := argument("centers"), argument("outer"), argument("lower"), argument("upper"), argument("size")
	touching := GP32()
	XORL(touching, touching)
	eachBall(argument("which"), func(ball GPVirtual) {
		center, offset, sum := copyOf(size), GP64(), avx2.zeroed(1)[0]
		at := func(base Register) Mem { return Mem{Base: base, Index: offset, Scale: 1} }
		IMULQ(ball, center)
		ADDQ(centers, center)
		XORQ(offset, offset)
		Label("vector")
		values, nearest := YMM(), YMM()
		VMOVDQU(at(center), values)
		VPMAXSW(at(lower), values, nearest)
		VPMINSW(at(upper), nearest, nearest)
		VPSUBW(nearest, values, nearest)
		addPairSquares(nearest, sum)
		advance(offset, avx2.bytes)
		CMPQ(offset, size)
		JB(LabelRef("vector"))

		other, squared, with := XMM(), GP32(), GP32()
		VEXTRACTI128(U8(1), sum, other)
		for _, swap := range []U8{0b01001110, 0b10110001} {
			VPADDD(other, sum.AsX(), sum.AsX())
			VPSHUFD(swap, sum.AsX(), other)
		}
		VPADDD(other, sum.AsX(), sum.AsX())
		VMOVD(sum.AsX(), squared)
		MOVL(touching, with)
		BTSL(ball.As32(), with)
		CMPL(squared, Mem{Base: outer, Index: ball, Scale: 4})
		CMOVLLT(with, touching)
	})
	Store(touching, ReturnIndex(0))
	finish()
}
