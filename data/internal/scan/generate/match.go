package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// The layout of scan's step, and the kinds of its value.
const (
	maskAt, lengthAt, kindAt, fromAt, toAt, stepBytes = 32, 36, 37, 40, 48, 56
	quoted                                            = 1
)

func match() {
	TEXT("matchAVX2", NOSPLIT, "func(line string, steps *byte, n int, inBare *[256]bool) (ok, escapes bool)")
	Pragma("noescape")
	line, length := Load(Param("line").Base(), GP64()), Load(Param("line").Len(), GP64())
	step, n, inBare := Load(Param("steps"), GP64()), Load(Param("n"), GP64()), Load(Param("inBare"), GP64())
	quotes, backslashes, text, equal := eachByte('"'), eachByte('\\'), YMM(), YMM()
	i, bits, ok, escapes := GP64(), GP64(), GP32(), GP32()
	XORQ(i, i)
	XORL(ok, ok)
	XORL(escapes, escapes)

	Label("step")
	VMOVDQU(indexed(line, i, 0), text)
	VPCMPEQB(at(step, 0), text, equal)
	VPMOVMSKB(equal, bits.As32())
	ANDNL(at(step, maskAt), bits.As32(), bits.As32())
	JNE(LabelRef("done"))
	MOVBLZX(at(step, lengthAt), bits.As32())
	ADDQ(bits, i)
	MOVQ(i, at(step, fromAt))
	CMPB(at(step, kindAt), U8(quoted))
	JHI(LabelRef("bare"))
	JNE(LabelRef("found"))

	Label("quoted")
	CMPQ(i, length)
	JGE(LabelRef("done"))
	VMOVDQU(indexed(line, i, 0), text)
	VPCMPEQB(quotes, text, equal)
	VPCMPEQB(backslashes, text, text)
	VPOR(text, equal, equal)
	VPMOVMSKB(equal, bits.As32())
	ADDQ(U8(32), i)
	TESTL(bits.As32(), bits.As32())
	JEQ(LabelRef("quoted"))
	TZCNTL(bits.As32(), bits.As32())
	LEAQ(indexed(i, bits, -32), i)
	CMPB(indexed(line, i, 0), U8('"'))
	JEQ(LabelRef("found"))
	MOVL(U32(1), escapes)
	ADDQ(U8(2), i)
	JMP(LabelRef("quoted"))

	Label("inBare")
	INCQ(i)
	Label("bare")
	CMPQ(i, length)
	JGE(LabelRef("done"))
	MOVBLZX(indexed(line, i, 0), bits.As32())
	CMPB(indexed(inBare, bits, 0), U8(0))
	JNE(LabelRef("inBare"))

	Label("found")
	CMPQ(i, length)
	JGT(LabelRef("done"))
	MOVQ(i, at(step, toAt))
	ADDQ(U8(stepBytes), step)
	DECQ(n)
	JNE(LabelRef("step"))
	CMPQ(i, length)
	SETEQ(ok.As8())

	Label("done")
	Store(ok.As8(), Return("ok"))
	Store(escapes.As8(), Return("escapes"))
	VZEROUPPER()
	RET()
}
