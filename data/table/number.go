package table

import (
	"math"
	"strings"
)

// Number is the numeric value of a cell.
type Number struct {
	// Value is the nearest float64, with its sign. It is finite. Integers of more
	// than 15 digits may be rounded.
	Value float64
	// Unit is the currency or percent sign as written, or "".
	Unit string
}

// ParseNumber parses cell as [Read] does. decimal is "point", "comma", or "" to infer
// the mark from the cell. ok is false if the cell is not a finite number with that mark
// or, for "", if its value depends on the mark, as that of "1,234" does.
func ParseNumber(cell, decimal string) (n Number, ok bool) {
	mark := byte(eitherMark)
	switch decimal {
	case "point":
		mark = '.'
	case "comma":
		mark = ','
	}
	value, unit, err := parseFinite(strings.TrimSpace(cell), mark)
	return Number{value, unit}, err == nil
}

// IsMissing reports whether cell denotes a missing value: it is empty, or "NA", "null",
// "-", "#DIV/0!" or the like.
func IsMissing(cell string) bool { return isMissing(strings.TrimSpace(cell)) }

// parseFinite is parseNumber for finite values. mark may be eitherMark.
func parseFinite(cell string, mark byte) (value float64, unit string, err error) {
	if mark == eitherMark {
		var seen column
		if seen.observeNumber(cell, 0); seen.open.Count > 0 {
			return 0, "", errOpenMark
		}
		if mark = '.'; seen.commas > 0 {
			mark = ','
		}
	}
	value, unit, ok := parseNumber(cell, mark)
	switch {
	case !ok && isNumber(cell):
		return 0, "", errOtherMark
	case !ok:
		return 0, "", errNotNumber
	case math.IsInf(value, 0):
		return 0, "", errInfinite
	}
	return value, unit, nil
}

// decimalName returns the [Format.Decimal] of mark, or "" if it is undetermined.
func decimalName(mark byte) string {
	switch mark {
	case '.':
		return "point"
	case ',':
		return "comma"
	}
	return ""
}
