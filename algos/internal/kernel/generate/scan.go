package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func init() { generators = append(generators, magnitudes) }

// magnitudes is kernel.magnitudesPortable on groups of four values. It compares
// 32-bit lanes, of which the odd ones hold the exponents.
func magnitudes() {
	function("magnitudesAVX2", "func(low, high *[4]uint64, values *float64, quads int)")
	lowAt, highAt, values := Mem{Base: argument("low")}, Mem{Base: argument("high")}, argument("values")
	low, high, minusOne := YMM(), YMM(), YMM()
	VMOVDQU(lowAt, low)
	VMOVDQU(highAt, high)
	VPCMPEQD(low, low, minusOne)
	repeat("quad", argument("quads"), func() {
		magnitude := YMM()
		PREFETCHT0(Mem{Base: values, Disp: pageBytes})
		VMOVDQU(Mem{Base: values}, magnitude)
		VPADDQ(magnitude, magnitude, magnitude)
		VPMAXUD(magnitude, high, high)
		VPADDQ(minusOne, magnitude, magnitude)
		VPMINUD(magnitude, low, low)
		advance(values, 32)
	})
	VMOVDQU(low, lowAt)
	VMOVDQU(high, highAt)
	finish()
}
