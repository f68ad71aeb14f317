package scale

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
)

// Fit learns the scaling of each column of x, whose values must be finite.
func Fit(x mat.Matrix, method Method) (Scaler, error) {
	return FitSource(context.Background(), rows.Of(x), method, engine.Options{Workers: 1})
}

// FitSource is [Fit] for rows that tasks read, with the same result. It takes a
// pass unless the rows' bounds are known, and two more for [ZScore].
func FitSource(ctx context.Context, data rows.Source, method Method, on engine.Options) (Scaler, error) {
	method, err := ParseMethod(string(cmp.Or(method, None)))
	if err != nil {
		return Scaler{}, err
	}
	n, cols := data.Dims()
	if n == 0 {
		return Scaler{}, rows.ErrEmpty
	}
	bounds, err := boundsOf(ctx, on.Runner(), data)
	if err != nil {
		return Scaler{}, err
	}
	if method == None {
		return Scaler{Method: None}, checkUnscaled(bounds.Least, bounds.Greatest)
	}
	least, greatest := slices.Clone(bounds.Least), slices.Clone(bounds.Greatest)
	floats.AddConst(0, least) // turns -0 into 0, whichever came first
	columns := make([]Column, cols)
	for j := range columns {
		factor := safeFactor(max(-least[j], greatest[j]))
		columns[j] = Column{Factor: factor, Offset: least[j] * factor, Spread: greatest[j]*factor - least[j]*factor}
	}
	if method == ZScore {
		if err := standardise(ctx, on.Runner(), data, columns); err != nil {
			return Scaler{}, err
		}
	}
	for j := range columns {
		if tolerance := roundingTolerance(least[j], greatest[j]); tolerance > 0 || least[j] == greatest[j] {
			columns[j] = Column{Factor: 1, Offset: least[j], Spread: 1, Tolerance: tolerance}
		}
	}
	return Scaler{Method: method, Columns: columns}, nil
}

func boundsOf(ctx context.Context, e engine.Engine, data rows.Source) (bounds rows.Bounds, err error) {
	if kept, ok := data.(rows.Kept); ok && kept.Bounds.Least != nil {
		return kept.Bounds, nil
	}
	size := rows.PartitionRows(data.Dims())
	err = engine.Each(ctx, e, engine.Map(data.Split(size), boundsTask, size), func(_ int, part extent) error {
		if part.Fault != "" {
			return errors.New(part.Fault)
		}
		bounds.Merge(part.Bounds)
		return nil
	})
	return bounds, err
}

// extent is a partition's bounds, or its first value that is not finite.
type extent struct {
	Bounds rows.Bounds
	Fault  string
}

var boundsTask = engine.NewTask("scale.bounds", func(_ context.Context, part int, b rows.Block, size int) (e extent, _ error) {
	infinite := func(v float64) bool { return !finite(v) }
	if e.Bounds.Add(b); slices.ContainsFunc(e.Bounds.Least, infinite) || slices.ContainsFunc(e.Bounds.Greatest, infinite) {
		at := slices.IndexFunc(b.Data, infinite)
		e.Fault = fmt.Sprintf("row %d, column %d is %g: values must be finite", part*size+at/b.Cols+1, at%b.Cols+1, b.Data[at])
	}
	return e, nil
})

// checkUnscaled refuses columns whose squared distances would overflow, or would
// vanish and make rows that differ look equal.
func checkUnscaled(least, greatest []float64) error {
	const cure = "scale the columns by minmax or zscore"
	size, spread := max(-slices.Min(least), slices.Max(greatest)), 0.0
	for j := range least {
		spread = max(spread, greatest[j]-least[j])
	}
	switch {
	case size > rows.MaxMagnitude:
		return fmt.Errorf("values reach %.3g, and unscaled ones may be at most %g in size: %s", size, rows.MaxMagnitude, cure)
	case spread > 0 && spread < 1/rows.MaxMagnitude:
		return fmt.Errorf("values differ by only %.3g, and unscaled ones must differ by %g or not at all: %s", spread, 1/rows.MaxMagnitude, cure)
	}
	return nil
}

// safeFactor returns a power of two that brings values of the given size into
// the range where their squared differences neither overflow nor vanish.
func safeFactor(size float64) float64 {
	switch {
	case size > 0x1p400:
		return 0x1p-600
	case size < 0x1p-400:
		return 0x1p700
	}
	return 1
}

// standardise turns min-max columns into z-score columns. Summing offsets from
// the least value, then deviations from the mean, avoids cancellation.
func standardise(ctx context.Context, e engine.Engine, data rows.Source, columns []Column) error {
	n, cols := data.Dims()
	parts := data.Split(rows.PartitionRows(n, cols)).Cache()
	for _, squared := range []bool{false, true} {
		sums := make([]float64, cols)
		err := engine.Each(ctx, e, engine.Map(parts, momentTask, moment{columns, squared}), func(_ int, part []float64) error {
			floats.Add(sums, part)
			return nil
		})
		if err != nil {
			return err
		}
		for j, sum := range sums {
			if squared {
				columns[j].Spread = math.Sqrt(sum / float64(n))
			} else {
				columns[j].Offset += sum / float64(n)
			}
		}
	}
	return nil
}

// moment asks for the sums of the deviations from the columns' offsets.
type moment struct {
	Columns []Column
	Squared bool
}

var momentTask = engine.NewTask("scale.moment", func(_ context.Context, _ int, b rows.Block, m moment) ([]float64, error) {
	sums := make([]float64, b.Cols)
	for i := range b.Len() {
		for j, v := range b.Row(i) {
			deviation := v*m.Columns[j].Factor - m.Columns[j].Offset
			if m.Squared {
				deviation *= deviation
			}
			sums[j] += deviation
		}
	}
	return sums, nil
})
