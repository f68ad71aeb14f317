package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func init() {
	generators = append(generators, func() {
		for _, a := range isas {
			scorePanels(a)
		}
	}, leastTwo)
}

// quadRows must equal kernel.quadRows, and panelBytes hold kernel.panelCenters words.
const (
	quadRows   = 4
	panelBytes = 64
)

// scorePanels is kernel.scorePanelsPortable.
func scorePanels(a isa) {
	function("scorePanels"+a.name, "func(keys, words, panel *int32, cols, quads, panels int, indexMask int32, data *float64, upcoming []int32, quota int)")
	keys, panel, pairs, vectors := argument("keys"), argument("panel"), argument("cols"), panelBytes/a.bytes
	upcoming, left := Load(Param("upcoming").Base(), GP64()), Load(Param("upcoming").Len(), GP64())
	INCQ(pairs)
	SHRQ(U8(1), pairs)
	repeat("panel", argument("panels"), func() {
		next, column := argument("words"), GP64()
		repeat("quad", argument("quads"), func() {
			prefetchRows(upcoming, left, argument("cols"))
			// Each pointer is to a row's last word, which the index c counts up to.
			var rows [quadRows]Register
			for r := range rows {
				rows[r] = GP64()
				LEAQ(Mem{Base: next, Index: pairs, Scale: 4}, rows[r])
				LEAQ(Mem{Base: rows[r], Disp: 4}, next)
			}
			sums, c := a.vectors(quadRows*vectors), copyOf(pairs)
			for i, sum := range sums {
				VMOVUPS(a.at(panel, i%vectors), sum)
			}
			LEAQ(Mem{Base: panel, Disp: panelBytes}, column)
			NEGQ(c)
			Label("pair")
			centers := a.vectors(vectors)
			for v, pair := range centers {
				VMOVUPS(a.at(column, v), pair)
			}
			for r, row := range rows {
				a.addPairProducts(centers, a.broadcast32(Mem{Base: row, Index: c, Scale: 4}), sums[r*vectors:][:vectors])
			}
			advance(column, panelBytes)
			INCQ(c)
			JNZ(LabelRef("pair"))

			indexMask := a.broadcast32(onStack("indexMask"))
			for i, key := range sums {
				a.andNot(key, indexMask, key)
				a.or(a.at(column, i%vectors), key, key)
				VMOVUPS(key, a.at(keys, i))
			}
			advance(keys, quadRows*panelBytes)
		})
		LEAQ(Mem{Base: column, Disp: panelBytes}, panel)
	})
	finish()
}

// twoLeast is the least and second least keys, lane by lane.
type twoLeast struct{ best, second VecVirtual }

// merged picks lanes from a and b in two ways, and ranks the one pick against the other.
func merged(a, b twoLeast, pick, pickOther func(x, y, dst Op)) twoLeast {
	m, best, second := twoLeast{YMM(), YMM()}, YMM(), YMM()
	pick(b.best, a.best, m.best)
	pickOther(b.best, a.best, best)
	pick(b.second, a.second, m.second)
	pickOther(b.second, a.second, second)
	VPMINSD(second, m.second, m.second)
	rank(avx2, best, m.best, m.second)
	return m
}

// leastTwo is kernel.leastTwoPortable, four rows at a time.
func leastTwo() {
	function("leastTwoAVX2", "func(ranks, keys *int32, quads, panels int)")
	ranks, keys, stride := argument("ranks"), argument("keys"), argument("quads")
	IMUL3Q(U32(quadRows*panelBytes), stride, stride)
	greatestKey := YMM()
	VPCMPEQD(greatestKey, greatestKey, greatestKey)
	VPSRLD(U8(1), greatestKey, greatestKey)
	repeat("quad", argument("quads"), func() {
		var rows [quadRows]twoLeast
		for r := range rows {
			rows[r] = twoLeast{YMM(), YMM()}
			VMOVDQA(greatestKey, rows[r].best)
			VMOVDQA(greatestKey, rows[r].second)
		}
		panel := copyOf(keys)
		repeat("panel", argument("panels"), func() {
			for i := range 2 * quadRows {
				key := YMM()
				VMOVDQU(avx2.at(panel, i), key)
				rank(avx2, key, rows[i/2].best, rows[i/2].second)
			}
			ADDQ(stride, panel)
		})
		three := func(instruction func(...Op)) func(x, y, dst Op) {
			return func(x, y, dst Op) { instruction(x, y, dst) }
		}
		half := func(which U8) func(x, y, dst Op) { return func(x, y, dst Op) { VPERM2I128(which, x, y, dst) } }
		low, high := three(VPUNPCKLDQ), three(VPUNPCKHDQ)
		all := merged(merged(rows[0], rows[1], low, high), merged(rows[2], rows[3], low, high), three(VPUNPCKLQDQ), three(VPUNPCKHQDQ))
		all = merged(all, all, half(0x10), half(0x01))
		for i, interleave := range []func(x, y, dst Op){low, high} {
			two := XMM()
			interleave(all.second.AsX(), all.best.AsX(), two)
			VMOVDQU(two, Mem{Base: ranks, Disp: 16 * i})
		}
		advance(ranks, 8*quadRows)
		advance(keys, quadRows*panelBytes)
	})
	finish()
}
