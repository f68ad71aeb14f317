package chart

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Data holds columns of one length by name. Each is a []float64, an []int or a
// []string. NaN is a missing value.
type Data map[string]any

// rows returns the columns' common length.
func (d Data) rows() (int, error) {
	rows := 0
	for i, name := range d.names() {
		var n int
		switch column := d[name].(type) {
		case []float64:
			n = len(column)
		case []int:
			n = len(column)
		case []string:
			n = len(column)
		default:
			return 0, fmt.Errorf("column %q is a %T; use []float64, []int or []string", name, column)
		}
		if i > 0 && n != rows {
			return 0, fmt.Errorf("column %q has %d rows where the others have %d", name, n, rows)
		}
		rows = n
	}
	return rows, nil
}

func (d Data) names() []string { return slices.Sorted(maps.Keys(d)) }

// reader converts columns and keeps the first error. An empty name gives nil.
type reader struct {
	data Data
	err  error
}

func (r *reader) column(name string) any {
	column, ok := r.data[name]
	if !ok && name != "" && r.err == nil {
		r.err = fmt.Errorf("no column %q among %s", name, strings.Join(r.data.names(), ", "))
	}
	return column
}

func (r *reader) numbers(name string) []float64 {
	switch column := r.column(name).(type) {
	case []float64:
		return column
	case []int:
		return convert(column, func(v int) float64 { return float64(v) })
	case []string:
		r.err = fmt.Errorf("column %q holds text where numbers are needed", name)
	}
	return nil
}

func (r *reader) texts(name string) []string {
	switch column := r.column(name).(type) {
	case []float64:
		return convert(column, func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) })
	case []int:
		return convert(column, strconv.Itoa)
	case []string:
		return column
	}
	return nil
}

func (r *reader) isText(name string) bool {
	_, ok := r.data[name].([]string)
	return ok
}

func convert[From, To any](values []From, f func(From) To) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = f(v)
	}
	return converted
}
