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
			siftGrid(a)
		}
	})
}

// siftGrid is kernel.siftGridPortable: four queries against two vectors of rows at a time.
func siftGrid(a isa) {
	function("siftGrid"+a.name, "func(distances *float32, masks *uint64, queries *[]int32, limits *float32, tiles *int32, pairs, count int)")
	distances, masks, tiles := argument("distances"), argument("masks"), argument("tiles")
	headers, queries := argument("queries"), make([]Register, sieveQueries)
	for q := range queries {
		queries[q] = GP64()
		MOVQ(Mem{Base: headers, Disp: sliceBytes * q}, queries[q])
	}
	pairs := argument("pairs")
	repeat("tile", argument("count"), func() {
		column := GP64()
		for first := 0; first < tileRows*4/a.bytes; first += 2 {
			dots, c, loop := a.zeroed(2*sieveQueries), GP64(), fmt.Sprint("pair", first)
			// combine gives step each query's word c beside two vectors of the rows' word c.
			combine := func(step func(ofQuery VecVirtual, ofRows, dots []VecVirtual)) {
				words := a.vectors(2)
				for v, word := range words {
					VMOVUPS(a.at(column, first+v), word)
				}
				for q, query := range queries {
					step(a.broadcast32(Mem{Base: query, Index: c, Scale: 4}), words, dots[2*q:][:2])
				}
				advance(column, tileRows*4)
			}
			MOVQ(tiles, column)
			XORQ(c, c)
			Label(loop)
			combine(func(ofQuery VecVirtual, ofRows, dots []VecVirtual) {
				// Zen 3 keeps the additions off its multipliers better if both come in pairs.
				products := a.vectors(2)
				for v, product := range products {
					VPMADDWD(ofQuery, ofRows[v], product)
				}
				for v, dot := range dots {
					VPADDD(products[v], dot, dot)
				}
			})
			INCQ(c)
			CMPQ(c, pairs)
			JB(LabelRef(loop))
			combine(func(queryNorm VecVirtual, rowNorms, dots []VecVirtual) {
				for v, dot := range dots {
					VPADDD(dot, dot, dot)
					VPSUBD(dot, rowNorms[v], dot)
					VPADDD(queryNorm, dot, dot)
					VCVTDQ2PS(dot, dot)
				}
			})
			for i, squared := range dots {
				VMOVUPS(squared, a.at(distances, first+i%2).Offset(i/2*sieveRows*4))
			}
		}
		MOVQ(column, tiles)
		maskTile(distances, masks)
	})
	finish()
}
