package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func init() {
	generators = append(generators, func() {
		for _, a := range isas {
			screen(a)
		}
	})
}

// groupCenters must equal kernel.groupCenters. With two vectors of rows it makes
// eight accumulators, which is what two four-cycle FMA units need.
const groupCenters = 4

// The offsets of the fields of kernel.screenBounds.
const (
	scoreMask = 4 * iota
	indexMask
	upperFactor
	lowerFactor
	normFactor
	floor
	ceiling
)

// screen is kernel.screenPortable, two vectors of rows at a time.
func screen(a isa) {
	function("screen"+a.name, "func(labels *int32, margins, tile, panel *float32, cols, groups int, bounds *uint32, data *float64, upcoming []int32, quota int)")
	labels, margins, tile := argument("labels"), argument("margins"), argument("tile")
	cols, bounds := argument("cols"), argument("bounds")
	bound := func(field int) VecVirtual { return a.broadcast32(Mem{Base: bounds, Disp: field}) }

	upcoming, left := Load(Param("upcoming").Base(), GP64()), Load(Param("upcoming").Len(), GP64())
	storeNorms(a, tile, cols, margins) // they wait there, to leave the registers to the inner loop
	eachPass(a, []Register{labels, margins, tile}, func() {
		norms := []Mem{a.at(margins, 0), a.at(margins, 1)}
		best := []VecVirtual{bound(ceiling), bound(ceiling)}
		second := []VecVirtual{bound(ceiling), bound(ceiling)}

		panel := argument("panel")
		repeat("group", argument("groups"), func() {
			prefetchRows(upcoming, left, cols)
			// A score is |x|^2 + |c|^2 - 2 x.c, and the panel goes on with the indices.
			scores := scoreGroup(a, tile, panel, cols,
				func(v int, centerNorm, score VecVirtual) { VADDPS(norms[v], centerNorm, score) },
				addProducts)
			mask := bound(scoreMask)
			for c, pair := range scores {
				index := a.broadcast32(Mem{Base: panel, Disp: 4 * c})
				for v, score := range pair {
					a.and(mask, score, score)
					a.or(index, score, score)
					rank(a, score, best[v], second[v])
				}
			}
			advance(panel, 4*groupCenters)
		})

		for v := range 2 {
			label := bound(indexMask)
			a.and(best[v], label, label)
			VMOVUPS(label, a.at(labels, v))
			slack := bound(normFactor)
			VMULPS(norms[v], slack, slack)
			VADDPS(bound(floor), slack, slack)
			VFMADD132PS(bound(upperFactor), slack, best[v])
			VFMSUB132PS(bound(lowerFactor), slack, second[v])
			VSQRTPS(best[v], best[v])
			VSQRTPS(second[v], second[v])
			VSUBPS(best[v], second[v], second[v])
			VMOVUPS(second[v], a.at(margins, v))
		}
	})
	finish()
}

// eachPass emits body for each two vectors of a tile's rows, moving pointers along.
func eachPass(a isa, pointers []Register, body func()) {
	passes := GP64()
	MOVQ(U32(tileRows*4/(2*a.bytes)), passes)
	repeat("pass", passes, func() {
		body()
		for _, pointer := range pointers {
			advance(pointer, 2*a.bytes)
		}
	})
}

// rank keeps the two least scores, as integers.
func rank(a isa, score, best, second VecVirtual) {
	loser := a.vector()
	VPMAXSD(score, best, loser)
	VPMINSD(score, best, best)
	VPMINSD(loser, second, second)
}

// prefetchRows requests the next few of the rows that are left.
func prefetchRows(upcoming, left, cols Register) {
	repeat("upcoming", argument("quota"), func() {
		TESTQ(left, left)
		JZ(LabelRef("fetched"))
		offset := copyOf(cols)
		SHLQ(U8(3), offset)
		row := rowAddress(Mem{Base: upcoming}, onStack("data"), offset)
		PREFETCHT0(Mem{Base: row})
		Label("line")
		PREFETCHT0(Mem{Base: row, Index: offset, Scale: 1, Disp: -1})
		SUBQ(U8(64), offset)
		JG(LabelRef("line"))
		advance(upcoming, 4)
		DECQ(left)
	})
	Label("fetched")
}

// eachColumn emits body for each column of a tile of 32-bit values, with n vectors of it.
func eachColumn(a isa, name string, tile, cols Register, n int, body func(values []VecVirtual)) {
	column := copyOf(tile)
	repeat(name+"_column", copyOf(cols), func() {
		values := a.vectors(n)
		for v, value := range values {
			VMOVUPS(a.at(column, v), value)
		}
		body(values)
		advance(column, tileRows*4)
	})
}

func storeNorms(a isa, tile, cols, to Register) {
	norms := a.zeroed(tileRows * 4 / a.bytes)
	eachColumn(a, "norm", tile, cols, len(norms), func(values []VecVirtual) {
		for v, value := range values {
			VFMADD231PS(value, value, norms[v])
		}
	})
	for v, norm := range norms {
		VMOVUPS(norm, a.at(to, v))
	}
}

// scoreGroup emits the scores of two vectors of rows for one group of centres,
// from each centre's constant term and then its columns, and moves panel past them.
func scoreGroup(a isa, tile, panel, cols Register, start func(v int, constant, score VecVirtual), add func(values []VecVirtual, center VecVirtual, scores []VecVirtual)) [][]VecVirtual {
	scores := make([][]VecVirtual, groupCenters)
	for c := range scores {
		scores[c] = a.vectors(2)
		constant := a.broadcast32(Mem{Base: panel, Disp: 4 * c})
		for v, score := range scores[c] {
			start(v, constant, score)
		}
	}
	advance(panel, 4*groupCenters)
	eachColumn(a, "score", tile, cols, 2, func(values []VecVirtual) {
		for c, pair := range scores {
			add(values, a.broadcast32(Mem{Base: panel, Disp: 4 * c}), pair)
		}
		advance(panel, 4*groupCenters)
	})
	return scores
}
