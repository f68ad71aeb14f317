package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func init() {
	generators = append(generators, func() {
		for _, a := range isas {
			squaredDistances(a)
			addDistances(a)
		}
		addSquares()
	})
}

// tileToPoint adds to sums the squared distances from a float64 tile's rows to one
// point, and moves point past it. A lane is a row, so it sums its columns in order.
func tileToPoint(a isa, sums []VecVirtual, tile, point, cols Register, addSquare func(difference, sum VecVirtual), afterColumn func()) []VecVirtual {
	column := copyOf(tile)
	repeat("column", copyOf(cols), func() {
		coordinate := a.broadcast64(Mem{Base: point})
		for i, sum := range sums {
			difference := a.vector()
			VSUBPD(a.at(column, i), coordinate, difference)
			addSquare(difference, sum)
		}
		advance(point, 8)
		advance(column, tileRows*8)
		afterColumn()
	})
	return sums
}

// addRoundedSquare fuses nothing, and so rounds as the plain loop does.
func addRoundedSquare(difference, sum VecVirtual) {
	VMULPD(difference, difference, difference)
	VADDPD(difference, sum, sum)
}

func addFusedSquare(difference, sum VecVirtual) { VFMADD231PD(difference, difference, sum) }

// addSquares is kernel.addSquaresPortable, for two points and half a tile at a time.
// stride is in bytes. With an odd n it measures the last point twice, into a spare row.
func addSquares() {
	function("addSquaresAVX2", "func(squares *[32]float64, tile, points *float64, cols, stride, n int)")
	squares, points, stride, left := argument("squares"), argument("points"), argument("stride"), argument("n")
	const vectors = tileRows / 4 / 2
	Label("points")
	other, ahead := GP64(), GP64()
	LEAQ(Mem{Base: points, Index: stride, Scale: 1}, other)
	CMPQ(left, U8(1))
	CMOVQEQ(points, other)
	for half := range 2 {
		sums, column, c := avx2.vectors(2*vectors), argument("tile"), GP64()
		home := func(i int) Mem { return avx2.at(squares, (i/vectors*2+half)*vectors+i%vectors) }
		for i, sum := range sums {
			VMOVUPD(home(i), sum)
		}
		LEAQ(Mem{Base: []Register{points, other}[half], Index: stride, Scale: 2}, ahead)
		XORQ(c, c)
		repeat(fmt.Sprint("column", half), argument("cols"), func() {
			of := func(point Register) Mem { return Mem{Base: point, Index: c, Scale: 8} }
			coordinates := []VecVirtual{avx2.broadcast64(of(points)), avx2.broadcast64(of(other))}
			for v := range vectors {
				values, differences := YMM(), avx2.vectors(2)
				VMOVUPD(avx2.at(column, half*vectors+v), values)
				for p, difference := range differences {
					VSUBPD(values, coordinates[p], difference)
				}
				for p, difference := range differences {
					addFusedSquare(difference, sums[p*vectors+v])
				}
			}
			PREFETCHT0(of(ahead))
			advance(column, tileRows*8)
			INCQ(c)
		})
		for i, sum := range sums {
			VMOVUPD(sum, home(i))
		}
	}
	advance(squares, 2*tileRows*8)
	LEAQ(Mem{Base: points, Index: stride, Scale: 2}, points)
	SUBQ(U8(2), left)
	JG(LabelRef("points"))
	finish()
}

func squaredDistances(a isa) {
	function("squaredDistances"+a.name, "func(dst, tile, points *float64, cols, n int)")
	dst, tile, points, cols := argument("dst"), argument("tile"), argument("points"), argument("cols")
	repeat("point", argument("n"), func() {
		for i, squared := range tileToPoint(a, a.zeroed(tileRows*8/a.bytes), tile, points, cols, addRoundedSquare, func() {}) {
			VMOVUPD(squared, a.at(dst, i))
		}
		advance(dst, tileRows*8)
	})
	finish()
}

func addDistances(a isa) {
	function("addDistances"+a.name, "func(tileSums, tile, tileWeights, pointSums, points, pointWeights *float64, cols, n int)")
	tileSums, tile, tileWeights := argument("tileSums"), argument("tile"), argument("tileWeights")
	pointSums, points, pointWeights := argument("pointSums"), argument("points"), argument("pointWeights")
	cols := argument("cols")

	// A point's squares wait here for one turn of the loop. Their slow square roots
	// are taken one a column, where they overlap the next point's arithmetic.
	const tileBytes = tileRows * 8
	waiting, done := GP64(), GP64()
	LEAQ(AllocLocal(tileBytes+64).Offset(63), waiting)
	ANDQ(I8(-64), waiting)
	creditVector := func(otherwise string) {
		CMPQ(done, U32(tileBytes))
		JE(LabelRef(otherwise))
		of := func(base Register) Mem { return Mem{Base: base, Index: done, Scale: 1} }
		distance, sum := a.vector(), a.broadcast64(Mem{Base: pointWeights})
		VSQRTPD(of(waiting), distance)
		VFMADD213PD(of(tileSums), distance, sum)
		VMOVUPD(sum, of(tileSums))
		VMULPD(of(tileWeights), distance, distance)
		VMOVUPD(distance, of(waiting))
		advance(done, a.bytes)
	}
	creditRest := func(name string) {
		Label(name)
		creditVector(name + "_fold")
		JMP(LabelRef(name))
		Label(name + "_fold")
		halves := a.vectors(tileBytes / a.bytes / 2)
		for i, half := range halves {
			VMOVUPD(a.at(waiting, i), half)
			VADDPD(a.at(waiting, i+len(halves)), half, half)
		}
		total := foldHalves(a, halves)
		VADDSD(Mem{Base: pointSums}, total, total)
		VMOVSD(total, Mem{Base: pointSums})
		advance(pointWeights, 8)
		advance(pointSums, 8)
	}

	left := argument("n")
	MOVQ(U32(tileBytes), done)
	repeat("point", left, func() {
		squares := tileToPoint(a, a.zeroed(tileBytes/a.bytes), tile, points, cols, addFusedSquare, func() {
			creditVector("credited")
			Label("credited")
		})
		CMPQ(left, onStack("n"))
		JE(LabelRef("wait"))
		creditRest("previous")
		Label("wait")
		for i, square := range squares {
			VMOVUPD(square, a.at(waiting, i))
		}
		XORQ(done, done)
	})
	creditRest("last")
	finish()
}

// foldHalves adds the upper half of the lanes to the lower until one is left,
// which rounds the same at any vector width.
func foldHalves(a isa, vectors []VecVirtual) Register {
	for half := len(vectors) / 2; half > 0; half /= 2 {
		for i, v := range vectors[:half] {
			VADDPD(vectors[i+half], v, v)
		}
	}
	// Only the first 16 registers have narrower forms without AVX-512VL.
	if a.bytes == 64 {
		VEXTRACTF64X4(U8(1), vectors[0], Y1)
		VMOVAPD(vectors[0], Z0)
		VADDPD(Y1, Y0, Y0)
	} else {
		VMOVAPD(vectors[0], Y0)
	}
	VEXTRACTF128(U8(1), Y0, X1)
	VADDPD(X1, X0, X0)
	VUNPCKHPD(X0, X0, X1)
	VADDSD(X1, X0, X0)
	return X0
}
