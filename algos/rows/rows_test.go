package rows_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/engine/enginetest"
	"github.com/quarry/quarry/algos/rows"
)

func Example() {
	block := rows.Of(mat.NewDense(3, 2, []float64{1, 2, 3, 4, 5, 6}))
	parts, _ := engine.Collect(context.Background(), engine.Local{}, block.Split(2))
	for _, part := range parts {
		fmt.Println(part.Len(), part.Row(0))
	}
	// Output:
	// 2 [1 2]
	// 1 [5 6]
}

func TestOf(t *testing.T) {
	x := mat.NewDense(3, 2, []float64{1, 2, 3, 4, 5, 6})
	for _, m := range []mat.Matrix{x, x.T(), x.Slice(0, 2, 0, 2), x.Slice(1, 3, 1, 2), x.ColView(1)} {
		if b := rows.Of(m); !mat.Equal(b.Matrix(), m) {
			t.Errorf("got %v for %v", b, mat.Formatted(m))
		}
	}
	if &rows.Of(x).Data[0] != &x.RawMatrix().Data[0] {
		t.Error("a contiguous matrix was copied")
	}
	if top := rows.Of(x.Slice(0, 2, 0, 2)); cap(top.Data) != 4 {
		t.Error("appending to a block would overwrite the matrix")
	}
	for _, empty := range []mat.Matrix{nil, (*mat.Dense)(nil), &mat.Dense{}, &mat.VecDense{}} {
		if b := rows.Of(empty); b.Len() != 0 || !b.Matrix().IsEmpty() || !errors.Is(b.Check(), rows.ErrEmpty) {
			t.Errorf("got %v for %#v", b, empty)
		}
	}
}

func TestWeightsFollowTheirRows(t *testing.T) {
	b := rows.Block{Cols: 1, Data: []float64{1, 2, 3}, Weights: []float64{10, 20, 30}}
	if got := b.Pick([]int{2, 0, 2}); fmt.Sprint(got) != "{1 [3 1 3] [30 10 30]}" {
		t.Errorf("picked %v", got)
	}
	if got := b.Slice(1, 3).Weight(0); got != 20 {
		t.Errorf("weight %v", got)
	}
	b.Weights = nil
	if b.Slice(1, 3).Weight(0) != 1 || b.Pick([]int{0}).Weights != nil {
		t.Error("unweighted rows must weigh 1")
	}
}

func TestSplitKeepsEveryRow(t *testing.T) {
	b := rows.Block{Cols: 2, Data: []float64{1, 2, 3, 4, 5, 6, 7, 8}, Weights: []float64{1, 2, 3, 4}}
	for size, want := range map[int]int{1: 4, 2: 2, 3: 2, 4: 1, math.MaxInt: 1} {
		parts, err := engine.Collect(t.Context(), enginetest.Remote{}, b.Split(size))
		joined := rows.Block{Cols: 2}
		for _, part := range parts {
			joined.Data, joined.Weights = append(joined.Data, part.Data...), append(joined.Weights, part.Weights...)
		}
		if err != nil || len(parts) != want || !reflect.DeepEqual(joined, b) {
			t.Errorf("size %d: got %v, %v", size, parts, err)
		}
	}
	defer func() {
		if recover() == nil {
			t.Error("size 0 did not panic")
		}
	}()
	b.Split(0)
}

func TestCheckNamesTheValue(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(-1), 2 * rows.MaxMagnitude} {
		err := rows.Block{Cols: 3, Data: []float64{0, 0, -rows.MaxMagnitude, 0, 0, bad}}.Check()
		if err == nil || !strings.HasPrefix(err.Error(), fmt.Sprintf("row 2, column 3 is %g", bad)) {
			t.Errorf("got %v", err)
		}
	}
}
