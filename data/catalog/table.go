package catalog

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"
	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/rows"
)

// Table is a set of numeric rows, each with a class.
type Table struct {
	Origin
	// X holds the features in the publisher's units and row order. A training
	// file's rows come before a test file's.
	X *mat.Dense
	// Labels holds each row's index into Classes, which are sorted.
	Labels  []int
	Classes []string
}

// Table loads yeast, cmc, statlog, skin, forest or poker.
func (c Catalog) Table(ctx context.Context, name string) (*Table, error) {
	return load[Table](ctx, c, name, "a table")
}

// tableFormat is lines of fields between commas or blanks: skip fields to
// ignore, the features, and the class.
type tableFormat struct {
	skip, features int
	classSizes     []int // for the stand-in
	// spread is a stand-in's standard deviation within a class; 0 means 1. It
	// matters where a replay takes distances in the set's own units.
	spread float64
}

func (f tableFormat) parse(set Set, files [][]byte, origin Origin) (*Table, error) {
	values := make([]float64, 0, set.Rows*f.features)
	classes := make([]string, 0, set.Rows)
	var fields [][]byte
	for _, data := range files {
		for line := range bytes.Lines(data) {
			fields = appendFields(fields[:0], line)
			if want := f.skip + f.features + 1; len(fields) != want {
				return nil, fmt.Errorf("row %d has %d fields, not %d", len(classes)+1, len(fields), want)
			}
			for _, field := range fields[f.skip : f.skip+f.features] {
				if digit := field[0] - '0'; len(field) == 1 && digit <= 9 { // most of the large sets' fields
					values = append(values, float64(digit))
					continue
				}
				v, err := strconv.ParseFloat(string(field), 64)
				if err != nil {
					return nil, fmt.Errorf("row %d: %w", len(classes)+1, err)
				}
				values = append(values, v)
			}
			classes = append(classes, string(fields[len(fields)-1]))
		}
	}
	if len(classes) == 0 {
		return nil, rows.ErrEmpty
	}
	table := &Table{Origin: origin, X: mat.NewDense(len(classes), f.features, values)}
	table.Labels, table.Classes = number(classes)
	return table, nil
}

// appendFields appends what stands between the line's commas and blanks.
func appendFields(fields [][]byte, line []byte) [][]byte {
	start := 0
	for i, b := range line {
		if b == ',' || b <= ' ' {
			if i > start {
				fields = append(fields, line[start:i])
			}
			start = i + 1
		}
	}
	if start < len(line) {
		fields = append(fields, line[start:])
	}
	return fields
}

// standIn draws each class from a Gaussian of its own. The classes overlap: their
// means are about three standard deviations apart, however many features there are.
func (f tableFormat) standIn(set Set, origin Origin) *Table {
	random := randomFor(set)
	table := &Table{Origin: origin, X: mat.NewDense(set.Rows, f.features, nil)}
	means := mat.NewDense(len(f.classSizes), f.features, nil)
	for class, size := range f.classSizes {
		table.Classes = append(table.Classes, string(rune('A'+class)))
		table.Labels = append(table.Labels, slices.Repeat([]int{class}, size)...)
		for j := range f.features {
			means.Set(class, j, 3*random.NormFloat64()/math.Sqrt(2*float64(f.features)))
		}
	}
	random.Shuffle(set.Rows, func(i, j int) { table.Labels[i], table.Labels[j] = table.Labels[j], table.Labels[i] })
	for i, class := range table.Labels {
		row := table.X.RawRowView(i)
		for j, mean := range means.RawRowView(class) {
			row[j] = cmp.Or(f.spread, 1) * (mean + random.NormFloat64())
		}
	}
	return table
}

// number returns the sorted distinct values, and each value's place among them.
func number(values []string) (labels []int, distinct []string) {
	distinct = slices.Clone(slices.Compact(slices.Sorted(slices.Values(values))))
	labels = make([]int, len(values))
	for i, v := range values {
		labels[i], _ = slices.BinarySearch(distinct, v)
	}
	return labels, distinct
}

// seedFor returns the seed of whatever is generated for set.
func seedFor(set Set) uint64 { return xxh3.HashString(set.Name) }

func randomFor(set Set) *rand.Rand { return rand.New(rand.NewPCG(seedFor(set), 0)) }
