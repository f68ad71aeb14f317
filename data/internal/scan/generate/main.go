// Command generate writes the assembly of package scan. It is a module of its
// own so that users of the library do not depend on avo.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("amd64,!purego")
	numbers()
	match()
	Generate()
}

// repeated returns a vector that has word in each four bytes.
func repeated(word uint32) VecVirtual {
	scalar, vector := GP32(), YMM()
	MOVL(U32(word), scalar)
	VMOVD(scalar, vector.AsX())
	VPBROADCASTD(vector.AsX(), vector)
	return vector
}

func eachByte(b byte) VecVirtual { return repeated(uint32(b) * 0x01010101) }

// argument returns a parameter where it is on the stack, to spare a register.
func argument(name string) Mem {
	basic, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func at(base Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

func indexed(base, index Register, offset int) Mem {
	return Mem{Base: base, Index: index, Scale: 1, Disp: offset}
}
