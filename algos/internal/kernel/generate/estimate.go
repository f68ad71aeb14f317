package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func init() { generators = append(generators, prefetchLines) }

// estimate is kernel.estimatePortable on groups of sixteen values.
func estimate(n norm) {
	function("estimate"+n.name+"AVX2", "func(query, row *float64, groups int) float64")
	query, row := argument("query"), argument("row")
	accumulate, sums := n.accumulate64(avx2), avx2.zeroed(lanes/4)
	repeat("group", argument("groups"), func() {
		for v, sum := range sums {
			difference := YMM()
			VMOVUPD(avx2.at(query, v), difference)
			VSUBPD(avx2.at(row, v), difference, difference)
			accumulate(difference, sum)
		}
		advance(query, lanes*8)
		advance(row, lanes*8)
	})
	total, other := sums[0], sums[1]
	VADDPD(other, total, total)
	VADDPD(sums[2], sums[3], other)
	VADDPD(other, total, total)
	VEXTRACTF128(U8(1), total, other.AsX())
	VADDPD(other.AsX(), total.AsX(), total.AsX())
	VHADDPD(total.AsX(), total.AsX(), total.AsX())
	result, err := ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	VMOVSD(total.AsX(), result.Addr)
	finish()
}

// prefetchLines asks for every cache line from first to last. Any amd64 processor runs it.
func prefetchLines() {
	function("prefetchLines", "func(first, last *float64)")
	line, last := argument("first"), argument("last")
	ANDQ(I8(-64), line)
	Label("line")
	PREFETCHT0(Mem{Base: line})
	advance(line, 64)
	CMPQ(line, last)
	JLS(LabelRef("line"))
	RET()
}
