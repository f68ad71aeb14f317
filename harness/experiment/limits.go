package experiment

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Within returns an error that names a parameter unless its values are from least to
// most. A Validate method joins those of its parameters with [errors.Join].
func Within[T int | float64](key string, least, most T, values ...T) error {
	text := func(v T) string { return strconv.FormatFloat(float64(v), 'f', -1, 64) }
	for _, v := range values {
		if v < least || v > most || math.IsNaN(float64(v)) {
			return fmt.Errorf("%s must be from %s to %s, not %s", key, text(least), text(most), text(v))
		}
	}
	return nil
}

// Rising is [Within] for a list in which each value must be above the one before.
func Rising(key string, least, most int, values []int) error {
	if !slices.Equal(values, slices.Compact(slices.Sorted(slices.Values(values)))) {
		return fmt.Errorf("%s must rise from each value to the next", key)
	}
	return Within(key, least, most, values...)
}
