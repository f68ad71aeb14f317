package chart

import (
	"math"
	"strconv"
	"strings"
)

func plainNumber(v float64) string { return group(strconv.FormatFloat(v, 'f', -1, 64)) }

// Number writes v for people: whole from 1,000 up, and otherwise to the given
// number of significant digits.
func Number(v float64, digits int) string {
	size := math.Abs(v)
	switch {
	case v == 0:
		return "0"
	case !(size >= 1e-5 && size < 1e15):
		return strconv.FormatFloat(v, 'g', digits, 64)
	case v == math.Trunc(v):
		return plainNumber(v)
	}
	decimals := max(0, digits-1-int(math.Floor(math.Log10(size))))
	return group(strconv.FormatFloat(v, 'f', decimals, 64))
}

// group puts commas between the thousands of a decimal number.
func group(number string) string {
	whole, _, _ := strings.Cut(number, ".")
	sign := len(whole) - len(strings.TrimLeft(whole, "+-"))
	for i := len(whole) - 3; i > sign; i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	return number
}
