package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	exactDigits = 15 // as in package scan
	mostDigits  = 27 // the last power of five in its table
	// The table of constants has 32 bytes of zeros, 32 of ones, and the powers of ten.
	tensAt = 64
)

// numberKernel holds the registers that last from one number to the next.
type numberKernel struct {
	cell, out, left, constants                 GPVirtual
	zeros, weights10, weights100, weights10000 VecVirtual
}

// numbers takes no branch on a number's sign or length, which no processor can predict.
func numbers() {
	constants := GLOBL("constants", RODATA|NOPTR)
	for i := range tensAt / 8 {
		DATA(8*i, U64(uint64(i/4)*math.MaxUint64))
	}
	for k := range exactDigits + 1 {
		DATA(tensAt+8*k, U64(math.Float64bits(math.Pow10(k))))
	}

	TEXT("numbersAVX2", NOSPLIT, "func(text *byte, last int, values []float64, cols int, mark, separator byte, fives *uint64) (n, end int)")
	Pragma("noescape")
	limit := AllocLocal(8)
	k := numberKernel{GP64(), GP64(), GP64(), GP64(), eachByte('0'), repeated(0x010a010a), repeated(1<<16 | 100), repeated(1<<16 | 10000)}
	bias, nine, separators, previous := eachByte(0x80-'0'), eachByte(0x80+9), YMM(), GP64()
	VPBROADCASTB(argument("separator"), separators)
	Load(Param("text"), k.cell)
	Load(Param("values").Base(), k.out)
	Load(Param("cols"), k.left)
	LEAQ(constants, k.constants)
	Load(Param("last"), previous)
	ADDQ(k.cell, previous)
	MOVQ(previous, limit)

	Label("cell")
	CMPQ(k.cell, limit)
	JHI(LabelRef("done"))
	text, flags, others := YMM(), YMM(), GP64()
	VMOVDQU(at(k.cell, 0), text)
	VPADDB(bias, text, flags)
	VPCMPGTB(nine, flags, flags)
	VPMOVMSKB(flags, others.As32())
	CMPB(others.As8(), U8(0b10101010))
	JEQ(LabelRef("flags"))

	Label("number")
	sign, end := k.number(others)
	next := GP32()
	MOVBLZX(at(end, 0), next)
	SHLQ(U8(63), sign)
	ORQ(others, sign)
	MOVQ(sign, at(k.out, 0))
	DECQ(k.left)
	JEQ(LabelRef("rowEnd"))
	CMPB(next.As8(), argument("separator"))
	JNE(LabelRef("done"))
	ADDQ(U8(8), k.out)
	MOVQ(end, previous)
	LEAQ(at(end, 1), k.cell)
	JMP(LabelRef("cell"))

	Label("rowEnd")
	ORL(U8(0x20), next)
	CMPL(next, U8('e'))
	JEQ(LabelRef("done"))
	ADDQ(U8(8), k.out)
	MOVQ(end, previous)
	CMPQ(k.count(), lengthOf("values"))
	JEQ(LabelRef("done"))
	CMPB(at(end, 0), U8('\r'))
	JNE(LabelRef("newline"))
	INCQ(end)
	Label("newline")
	LEAQ(at(end, 1), k.cell)
	Load(Param("cols"), k.left)
	CMPB(at(end, 0), U8('\n'))
	JEQ(LabelRef("cell"))
	JMP(LabelRef("done"))

	Comment("Four numbers of one digit, as in columns of flags.")
	Label("flags")
	found := GP32()
	VPCMPEQB(separators, text, flags)
	VPMOVMSKB(flags, found)
	CMPB(found.As8(), others.As8())
	JNE(LabelRef("number"))
	CMPQ(k.left, U8(4))
	JLE(LabelRef("number"))
	VPSUBB(k.zeros, text, text)
	VPSLLW(U8(8), text, text)
	VPSRLW(U8(8), text, text)
	VPMOVZXWD(text.AsX(), text.AsX())
	VCVTDQ2PD(text.AsX(), text)
	VMOVUPD(text, at(k.out, 0))
	ADDQ(U8(32), k.out)
	SUBQ(U8(4), k.left)
	LEAQ(at(k.cell, 7), previous)
	ADDQ(U8(8), k.cell)
	JMP(LabelRef("cell"))

	Label("noNumber")
	CMPB(at(k.cell, 0), U8(' '))
	LEAQ(at(k.cell, 1), k.cell)
	JEQ(LabelRef("cell"))

	Label("done")
	Store(k.count(), Return("n"))
	SUBQ(argument("text"), previous)
	Store(previous, Return("end"))
	VZEROUPPER()
	RET()
}

// count returns how many values have been read.
func (k numberKernel) count() GPVirtual {
	n, first := GP64(), Load(Param("values").Base(), GP64())
	MOVQ(k.out, n)
	SUBQ(first, n)
	SHRQ(U8(3), n)
	return n
}

func lengthOf(name string) Register { return Load(Param(name).Len(), GP64()) }

// number reads the cell whose bytes other than digits are the set bits of word, and
// leaves there the bits of its magnitude. It returns its sign bit and where it ends.
func (k numberKernel) number(word GPVirtual) (sign, end GPVirtual) {
	sign, end = GP64(), GP64()
	marked, decimals, digits := GP64(), GP64(), GP64()
	XORL(sign.As32(), sign.As32())
	XORL(marked.As32(), marked.As32())
	CMPB(at(k.cell, 0), U8('-'))
	SETEQ(sign.As8())
	XORL(sign.As32(), word.As32())
	TZCNTL(word.As32(), decimals.As32())
	BLSRL(word.As32(), word.As32())
	TZCNTL(word.As32(), end.As32())
	MOVBLZX(indexed(k.cell, decimals, 0), word.As32())
	CMPB(word.As8(), argument("mark"))
	SETEQ(marked.As8())
	CMOVQNE(decimals, end)
	MOVQ(end, digits)
	SUBQ(marked, digits)
	NEGQ(decimals)
	ADDQ(digits, decimals)
	SUBQ(sign, digits)
	JEQ(LabelRef("noNumber"))
	CMPQ(digits, U8(mostDigits))
	JHI(LabelRef("done"))
	ADDQ(k.cell, end)
	NEGQ(marked)

	// sixteen sets into the value of sixteen digits, which start that far before the end.
	sixteen := func(before int, into GPVirtual) {
		text, mask, lower := XMM(), XMM(), GP64()
		VMOVDQU(indexed(end, marked, -before), text)
		VMOVDQU(indexed(k.constants, decimals, 32-before), mask)
		VPBLENDVB(mask, at(end, -before), text, text)
		VPSUBB(k.zeros.AsX(), text, text)
		VPAND(indexed(k.constants, digits, 32-before), text, text)
		VPMADDUBSW(k.weights10.AsX(), text, text)
		VPMADDWD(k.weights100.AsX(), text, text)
		VPACKUSDW(text, text, text)
		VPMADDWD(k.weights10000.AsX(), text, text)
		VMOVQ(text, lower)
		MOVL(lower.As32(), into.As32())
		SHRQ(U8(32), lower)
		IMUL3Q(U32(1e8), into, into)
		ADDQ(lower, into)
	}
	sixteen(16, word)
	value := XMM()
	CMPQ(digits, U8(exactDigits))
	JHI(LabelRef("long"))
	VCVTSI2SDQ(word, k.zeros.AsX(), value)
	VDIVSD(Mem{Base: k.constants, Index: decimals, Scale: 8, Disp: tensAt}, value, value)
	VMOVQ(value, word)
	JMP(LabelRef("read"))

	Comment("As divideByPowerOfTen, which has the cases that need a division.")
	Label("long")
	high, five, shift := GP64(), GP64(), GP64()
	sixteen(32, high)
	CMPQ(high, U32(1000))
	JCC(LabelRef("done"))
	MOVQ(U64(1e16), RDX)
	IMULQ(high, RDX)
	ADDQ(word, RDX)
	JEQ(LabelRef("done"))
	LZCNTQ(RDX, shift)
	SHLXQ(shift, RDX, RDX)
	LEAQ(Mem{Base: decimals, Index: decimals, Scale: 2}, five)
	SHLQ(U8(3), five)
	ADDQ(argument("fives"), five)
	MULXQ(at(five, 8), word, word)
	LEAL(at(word, 1), EDX)
	TESTL(U32(1<<9-2), EDX)
	JEQ(LabelRef("done"))
	SHRQ(U8(1), word)
	ORQ(U8(1), word)
	VCVTSI2SDQ(word, k.zeros.AsX(), value)
	VMOVQ(value, word)
	SUBQ(at(five, 16), shift)
	SHLQ(U8(52), shift)
	SUBQ(shift, word)
	Label("read")
	return sign, end
}
