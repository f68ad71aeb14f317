package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// These must equal the constants of package kernel.
const (
	lanes        = 16
	sieveQueries = 4
	sieveRows    = 256
)

func init() {
	generators = append(generators, func() {
		norms := []norm{{name: "L2"}, {name: "L1", absolute: true}}
		norms[1].signless32 = ConstData("signless32", U32(1<<31-1))
		norms[1].signless64 = ConstData("signless64", U64(1<<63-1))
		for _, n := range norms {
			estimate(n)
		}
		for _, a := range isas {
			for _, n := range norms {
				near(a, n, "nearPoints", 1)
				near(a, n, "nearBoxes", 2)
				sift(a, n)
			}
		}
	})
}

// norm says whether a distance sums squared or absolute differences.
type norm struct {
	name                   string
	absolute               bool
	signless32, signless64 Mem
}

// accumulate64 returns an emitter that adds a difference's term to a sum.
func (n norm) accumulate64(a isa) func(difference, sum VecVirtual) {
	if !n.absolute {
		return func(difference, sum VecVirtual) { VFMADD231PD(difference, difference, sum) }
	}
	signless := a.broadcast64(n.signless64)
	return func(difference, sum VecVirtual) {
		a.and(signless, difference, difference)
		VADDPD(difference, sum, sum)
	}
}

// accumulate32 is accumulate64 in float32.
func (n norm) accumulate32(a isa) func(difference, sum VecVirtual) {
	if !n.absolute {
		return func(difference, sum VecVirtual) { VFMADD231PS(difference, difference, sum) }
	}
	signless := a.broadcast32(n.signless32)
	return func(difference, sum VecVirtual) {
		a.and(signless, difference, difference)
		VADDPS(difference, sum, sum)
	}
}

// greaterOrEqual is a quiet predicate of VCMPPS and VCMPPD.
const greaterOrEqual = U8(0x1d)

// maskOf emits a bit for each value in n AVX2 vectors at distances that does
// not exceed limit. Reading them back from memory makes it the same at any width.
func maskOf(distances, limit Mem, n, valueBytes int) GPVirtual {
	broadcast, compare, signs := avx2.broadcast64, VCMPPD, VMOVMSKPD
	if valueBytes == 4 {
		broadcast, compare, signs = avx2.broadcast32, VCMPPS, VMOVMSKPS
	}
	limits, mask := broadcast(limit), GP64()
	XORQ(mask, mask)
	for v := range n {
		within, bits := YMM(), GP64()
		compare(greaterOrEqual, distances.Offset(v*avx2.bytes), limits, within)
		signs(within, bits.As32())
		if v > 0 {
			SHLQ(U8(v*avx2.bytes/valueBytes), bits)
		}
		ORQ(bits, mask)
	}
	return mask
}

// near is kernel.nearPortable, for points (one side) or boxes (two).
func near(a isa, n norm, name string, sides int) {
	function(name+n.name+a.name, "func(dst, query *float64, columns *int32, cols int, values *float64, groups int, start, limit float64) uint64")
	dst, query, values := argument("dst"), argument("query"), argument("values")
	start, _ := Param("start").Resolve()
	limit, _ := Param("limit").Resolve()
	accumulate, perGroup := n.accumulate64(a), lanes*8/a.bytes
	if sides == 1 && !n.absolute {
		accumulate = addRoundedSquare
	}
	mask := GP64()
	XORQ(mask, mask)
	XORQ(RCX, RCX)
	repeat("group", argument("groups"), func() {
		sums := make([]VecVirtual, perGroup)
		for v := range sums {
			sums[v] = a.broadcast64(start.Addr)
		}
		columns := argument("columns")
		repeat("column", argument("cols"), func() {
			column := GP64()
			MOVLQSX(Mem{Base: columns}, column)
			coordinate := a.broadcast64(Mem{Base: query, Index: column, Scale: 8})
			for v, sum := range sums {
				difference := a.vector()
				if sides == 1 {
					VSUBPD(a.at(values, v), coordinate, difference)
				} else {
					VMAXPD(a.at(values, v), coordinate, difference)
					VMINPD(a.at(values, perGroup+v), difference, difference)
					VSUBPD(difference, coordinate, difference)
				}
				accumulate(difference, sum)
			}
			advance(columns, 4)
			advance(values, sides*lanes*8)
		})
		for v, sum := range sums {
			VMOVUPD(sum, a.at(dst, v))
		}
		bits := maskOf(Mem{Base: dst}, limit.Addr, lanes*8/avx2.bytes, 8)
		SHLQ(CL, bits)
		ORQ(bits, mask)
		advance(RCX, lanes)
		advance(dst, lanes*8)
	})
	Store(mask, ReturnIndex(0))
	finish()
}

// sliceBytes is the size of a slice header, which starts with its pointer.
const sliceBytes = 24

// sift is kernel.siftPortable: four queries against two vectors of rows at a time.
func sift(a isa, n norm) {
	function("sift"+n.name+a.name, "func(distances *float32, masks *uint64, queries *[]float32, limits, tiles *float32, cols, count int)")
	distances, masks, tiles := argument("distances"), argument("masks"), argument("tiles")
	headers, queries := argument("queries"), make([]Register, sieveQueries)
	for q := range queries {
		queries[q] = GP64()
		MOVQ(Mem{Base: headers, Disp: sliceBytes * q}, queries[q])
	}
	accumulate, cols := n.accumulate32(a), argument("cols")
	repeat("tile", argument("count"), func() {
		column := GP64()
		for first := 0; first < tileRows*4/a.bytes; first += 2 {
			sums, c, loop := a.zeroed(2*sieveQueries), GP64(), fmt.Sprint("column", first)
			MOVQ(tiles, column)
			XORQ(c, c)
			Label(loop)
			values := a.vectors(2)
			for v, value := range values {
				VMOVUPS(a.at(column, first+v), value)
			}
			for q, query := range queries {
				coordinate := a.broadcast32(Mem{Base: query, Index: c, Scale: 4})
				for v, value := range values {
					difference := a.vector()
					VSUBPS(value, coordinate, difference)
					accumulate(difference, sums[2*q+v])
				}
			}
			advance(column, tileRows*4)
			INCQ(c)
			CMPQ(c, cols)
			JB(LabelRef(loop))
			for i, sum := range sums {
				VMOVUPS(sum, a.at(distances, first+i%2).Offset(i/2*sieveRows*4))
			}
		}
		MOVQ(column, tiles)
		maskTile(distances, masks)
	})
	finish()
}

// maskTile emits the masks of one tile's distances, and moves both pointers on.
func maskTile(distances, masks Register) {
	limits := argument("limits")
	for q := range sieveQueries {
		mask := maskOf(Mem{Base: distances, Disp: q * sieveRows * 4}, Mem{Base: limits, Disp: 4 * q}, tileRows*4/avx2.bytes, 4)
		MOVL(mask.As32(), Mem{Base: masks, Disp: q * sieveRows / 8})
	}
	advance(distances, tileRows*4)
	advance(masks, tileRows/8)
}
