package kernel

import (
	"math"
	"slices"

	"github.com/quarry/quarry/algos/rows"
)

// Norm says what a distance sums over the columns.
type Norm int

// The norms. No root is taken.
const (
	L2 Norm = iota // squared differences
	L1             // absolute differences
)

// Term returns what one column's difference adds to a distance.
func (n Norm) Term(difference float64) float64 {
	if n == L1 {
		return math.Abs(difference)
	}
	return float64(difference * difference)
}

// RowsAtOnce is the number of rows that [Norm.Distances] takes.
const RowsAtOnce = 5

// Distances returns, for each row, the sum of the terms of query - row, first
// column to last. Several rows at once wait for memory together.
func (n Norm) Distances(query []float64, rows *[RowsAtOnce][]float64) [RowsAtOnce]float64 {
	cols := len(query)
	r0, r1, r2, r3, r4 := rows[0][:cols], rows[1][:cols], rows[2][:cols], rows[3][:cols], rows[4][:cols]
	var s0, s1, s2, s3, s4 float64
	for c, v := range query {
		d0, d1, d2, d3, d4 := v-r0[c], v-r1[c], v-r2[c], v-r3[c], v-r4[c]
		if n == L2 {
			s0, s1, s2, s3, s4 = s0+L2.Term(d0), s1+L2.Term(d1), s2+L2.Term(d2), s3+L2.Term(d3), s4+L2.Term(d4)
		} else {
			s0, s1, s2, s3, s4 = s0+L1.Term(d0), s1+L1.Term(d1), s2+L1.Term(d2), s3+L1.Term(d3), s4+L1.Term(d4)
		}
	}
	return [RowsAtOnce]float64{s0, s1, s2, s3, s4}
}

// Shape says whether [Items] are points or boxes.
type Shape uint8

// The shapes.
const (
	Points Shape = iota
	Boxes
)

const (
	// Lanes is the number of [Items] that are compared at once.
	Lanes = 16
	// MaxItems is the most [Items] there can be: one for each bit of a mask.
	MaxItems = 64
)

// Items is a few points or boxes, known on some columns only: one node of a tree.
type Items struct {
	Shape   Shape
	Count   int32
	Columns []int32
	// Values holds Lanes items at a time, column by column: their coordinates,
	// or their lower sides and then their upper ones.
	Values []float64
}

// NewItems returns count items to be [Items.Set]. The lanes past them lie infinitely far away.
func NewItems(shape Shape, count int, columns []int32) Items {
	items := Items{Shape: shape, Count: int32(count), Columns: columns}
	items.Values = make([]float64, items.groups()*len(columns)*items.stride())
	if used := count % Lanes; used > 0 && len(columns) > 0 {
		firstColumn := items.Values[count/Lanes*len(columns)*items.stride():]
		for lane := used; lane < Lanes; lane++ {
			firstColumn[lane], firstColumn[lane+items.stride()-Lanes] = math.Inf(1), math.Inf(1)
		}
	}
	return items
}

// Padded returns the number of items, rounded up to whole groups of [Lanes].
func (it *Items) Padded() int { return it.groups() * Lanes }

func (it *Items) groups() int { return (int(it.Count) + Lanes - 1) / Lanes }

// stride is the distance in Values from one column to the next.
func (it *Items) stride() int { return Lanes << it.Shape }

// Set stores item i, given its corners on all columns. A point is both corners.
func (it *Items) Set(i int, lower, upper []float64) {
	stride := it.stride()
	at := i/Lanes*len(it.Columns)*stride + i%Lanes
	for _, c := range it.Columns {
		it.Values[at], it.Values[at+stride-Lanes] = lower[c], upper[c]
		at += stride
	}
}

// SetPoints stores the chosen rows of b as all the items.
func (it *Items) SetPoints(b rows.Block, which []int32) {
	lanes := it.Values
	for group := range slices.Chunk(which, Lanes) {
		for _, c := range it.Columns {
			values, to := b.Data[c:], lanes[:len(group)]
			for lane, i := range group {
				to[lane] = values[int(i)*b.Cols]
			}
			lanes = lanes[Lanes:]
		}
	}
}

// Near sets dst[i] to start plus the distance from query to item i, and returns
// a bit for each that does not exceed limit. The padding is at infinity. For points on
// every column, from a start of 0, the sums are those of [Norm.Distances]. Any other
// is right only to within [Rounding] and [Underflow].
func (n Norm) Near(dst *[MaxItems]float64, query []float64, items *Items, start, limit float64) uint64 {
	return near(n, dst, query, items, start, limit) & (math.MaxUint64 >> (MaxItems - items.Count))
}

func nearPortable(norm Norm, dst *[MaxItems]float64, query []float64, items *Items, start, limit float64) uint64 {
	stride, count := items.stride(), int(items.Count)
	for i := 0; i < count; i += 4 {
		s0, s1, s2, s3 := start, start, start, start
		at := i/Lanes*len(items.Columns)*stride + i%Lanes
		for _, c := range items.Columns {
			v, x := query[c], (*[4]float64)(items.Values[at:at+4])
			d0, d1, d2, d3 := x[0]-v, x[1]-v, x[2]-v, x[3]-v
			if items.Shape == Boxes {
				upper := (*[4]float64)(items.Values[at+Lanes : at+Lanes+4])
				d0, d1 = positive(d0)+positive(v-upper[0]), positive(d1)+positive(v-upper[1])
				d2, d3 = positive(d2)+positive(v-upper[2]), positive(d3)+positive(v-upper[3])
			}
			if norm == L2 {
				s0, s1, s2, s3 = s0+L2.Term(d0), s1+L2.Term(d1), s2+L2.Term(d2), s3+L2.Term(d3)
			} else {
				s0, s1, s2, s3 = s0+math.Abs(d0), s1+math.Abs(d1), s2+math.Abs(d2), s3+math.Abs(d3)
			}
			at += stride
		}
		dst[i], dst[i+1], dst[i+2], dst[i+3] = s0, s1, s2, s3
	}
	for i, padded := count, items.Padded(); i < padded; i++ {
		dst[i] = math.Inf(1)
	}
	return maskPortable(dst[:count], limit)
}
