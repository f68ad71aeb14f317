package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// isa hides the vector width, so that one description gives both kernels.
type isa struct {
	name   string
	bytes  int
	vector func() VecVirtual
	and    func(x, y, dst Op)
	andNot func(x, y, dst Op) // x and not y
	or     func(x, y, dst Op)
	xor    func(x, y, dst Op)
}

var (
	avx2 = isa{"AVX2", 32, YMM, VPAND, VPANDN, VPOR, VPXOR}
	// The 512-bit kernels use AVX-512F and AVX-512BW alone.
	avx512 = isa{
		"AVX512", 64, ZMM,
		func(x, y, dst Op) { VPANDD(x, y, dst) },
		func(x, y, dst Op) { VPANDND(x, y, dst) },
		func(x, y, dst Op) { VPORD(x, y, dst) },
		func(x, y, dst Op) { VPXORD(x, y, dst) },
	}
	isas = []isa{avx2, avx512}
)

func (a isa) vectors(n int) []VecVirtual {
	vectors := make([]VecVirtual, n)
	for i := range vectors {
		vectors[i] = a.vector()
	}
	return vectors
}

func (a isa) zeroed(n int) []VecVirtual {
	vectors := a.vectors(n)
	for _, v := range vectors {
		a.xor(v, v, v)
	}
	return vectors
}

// at addresses vector i after base.
func (a isa) at(base Register, i int) Mem { return Mem{Base: base, Disp: i * a.bytes} }

// broadcast32 loads four bytes into every lane of a new vector.
func (a isa) broadcast32(from Mem) VecVirtual {
	v := a.vector()
	VBROADCASTSS(from, v)
	return v
}

// broadcast64 loads eight bytes into every lane of a new vector.
func (a isa) broadcast64(from Mem) VecVirtual {
	v := a.vector()
	VBROADCASTSD(from, v)
	return v
}

// addPairProducts adds to each lane of dots[v] the products of its two 16-bit values in
// xs[v] and y. Zen 3 is a fifth slower if the products and the additions alternate.
func (a isa) addPairProducts(xs []VecVirtual, y VecVirtual, dots []VecVirtual) {
	products := a.vectors(len(xs))
	for v, x := range xs {
		VPMADDWD(x, y, products[v])
	}
	for v, dot := range dots {
		VPADDD(products[v], dot, dot)
	}
}

// addProducts is addPairProducts for one float32 to a lane.
func addProducts(xs []VecVirtual, y VecVirtual, dots []VecVirtual) {
	for v, dot := range dots {
		VFMADD231PS(xs[v], y, dot)
	}
}

// function starts a kernel that keeps none of its pointers.
func function(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func finish() {
	VZEROUPPER()
	RET()
}

// argument loads an integer or pointer argument.
func argument(name string) Register { return Load(Param(name), GP64()) }

// onStack addresses an argument. Read floats this way: Load emits an SSE
// instruction, which stalls for dozens of cycles among AVX ones.
func onStack(name string) Mem {
	component, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return component.Addr
}

func copyOf(r Register) Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// repeat emits a loop that runs body count times. It uses up count, which must
// be positive.
func repeat(label string, count Register, body func()) {
	Label(label)
	body()
	DECQ(count)
	JNZ(LabelRef(label))
}

func advance(pointer Register, bytes int) { ADDQ(U32(bytes), pointer) }
