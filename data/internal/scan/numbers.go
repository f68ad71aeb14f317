// Package scan holds the inner loops of the readers: it reads the plain numbers of a
// table, and finds the values in a line of JSON whose shape is known. Each has
// generated AVX2 assembly, chosen at run time, and portable Go.
package scan

//go:generate go run -C generate . -pkg scan -out ../scan_amd64.s -stubs ../stubs_amd64.go

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
)

// Numbers reads plain decimal numbers, such as -1.5e3, from text[i] on, while a
// separator follows each and values has room. It returns how many and, if any, the index
// after the last. Text ends in '\n', and neither mark nor separator is a letter. Each
// value is the nearest float64, and those after the last may be overwritten.
//
// It reads no number of over 19 digits or with a far exponent. After the first, it may
// stop early or skip spaces.
func Numbers(text string, i int, values []float64, mark, separator byte) (n, end int) {
	if vectors && len(values) > 1 {
		if n, end = quickNumbers(text, i, values, len(values), mark, separator); n > 0 {
			return n, end
		}
		const beforeNextTry = 16
		values = values[:min(len(values), beforeNextTry)]
	}
	return numbersPortable(text, i, values, mark, separator)
}

// Rows reads some of the lines at text's start, perhaps none, that are cols numbers and
// nothing else. It returns how many, and their length.
func Rows(text string, values []float64, cols int, mark, separator byte) (rows, length int) {
	n, end := quickNumbers(text, 0, values[:len(values)/cols*cols], cols, mark, separator)
	if n == 0 {
		return 0, 0
	}
	return (n - 1) / cols, strings.LastIndexByte(text[:end], '\n') + 1
}

func numbersPortable(text string, i int, values []float64, mark, separator byte) (n, end int) {
	for n < len(values) {
		var sign uint64
		if text[i] == '-' {
			sign = 1
		}
		start := i + int(sign)
		at, mantissa := start, uint64(0)
		for ; text[at]-'0' <= 9; at++ {
			mantissa = mantissa*10 + uint64(text[at]-'0')
		}
		point := at
		if text[at] == mark {
			at, point, start = at+1, point+1, start+1
			for ; at+8 <= len(text); at += 8 {
				word := binary.LittleEndian.Uint64([]byte(text[at:at+8])) ^ '0'*ones
				if ((word+(0x80-10)*ones)|word)&(0x80*ones) != 0 {
					break
				}
				mantissa = mantissa*1e8 + spell(word)
			}
			for ; text[at]-'0' <= 9; at++ {
				mantissa = mantissa*10 + uint64(text[at]-'0')
			}
		}
		var value float64
		if digits := at - start; uint(digits-1) < exactDigits && text[at]|0x20 != 'e' {
			value = float64(int64(mantissa)) / exactTens[at-point]
		} else if digits == 0 || digits > 19 && significantDigits(text[i:at]) > 19 {
			break
		} else if value, at = scaled(text, at, mantissa, at-point); at == 0 {
			break
		}
		values[n] = math.Float64frombits(math.Float64bits(value) | sign<<63)
		if n, i = n+1, at+1; text[at] != separator {
			break
		}
	}
	return n, i - 1
}

// exactDigits is how many digits a float64 always holds. One operation on two exact
// numbers is correctly rounded.
const exactDigits = 15

// scaled returns the value of a number whose digits end at text[i], and the index
// after any exponent, or 0 if it gives up.
func scaled(text string, i int, mantissa uint64, decimals int) (value float64, end int) {
	exponent := -decimals
	if text[i]|0x20 == 'e' {
		var power int
		power, i = scanExponent(text, i+1)
		exponent += power
	}
	switch {
	case mantissa == 0:
		return 0, i
	case uint(-exponent) < uint(len(fives)):
		return divideByPowerOfTen(mantissa, -exponent), i
	case mantissa < 1<<53 && uint(exponent) < uint(len(exactTens)):
		return float64(int64(mantissa)) * exactTens[exponent], i
	}
	return 0, 0
}

const ones = 0x0101010101010101

// spell returns the number whose eight digits are word's bytes, the lowest first.
func spell(word uint64) uint64 {
	word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

func significantDigits(number string) int {
	n := 0
	for i := range len(number) {
		if digit := number[i] - '0'; digit <= 9 && (digit > 0 || n > 0) {
			n++
		}
	}
	return n
}

func scanExponent(text string, i int) (power, end int) {
	negative := text[i] == '-'
	if negative || text[i] == '+' {
		i++
	}
	start := i
	for ; text[i]-'0' <= 9; i++ {
		power = power*10 + int(text[i]-'0')
	}
	if i == start || i-start > 3 {
		return 0, 0
	}
	if negative {
		power = -power
	}
	return power, i
}

// divideByPowerOfTen returns the float64 nearest to m / 10^k. It takes at least
// 62 bits of m / 5^k and sets the last if anything remains, so that the one
// rounding to 53 bits is that of the exact quotient. A product with the reciprocal
// is short of that quotient by less than 2, which seldom matters.
func divideByPowerOfTen(m uint64, k int) float64 {
	const belowHalf = 1<<9 - 1
	five, shift := &fives[k], bits.LeadingZeros64(m)
	m <<= uint(shift) % 64
	quotient, _ := bits.Mul64(m, five.reciprocal)
	remainder := uint64(1)
	if (quotient+1)&belowHalf < 2 {
		quotient, remainder = bits.Div64(m>>1, m<<63, five.divisor)
	}
	halved := quotient>>1 | quotient&1 | min(remainder, 1)
	return float64(int64(halved)) * math.Float64frombits(uint64(1023+five.power-shift)<<52)
}

// fives holds 5^k with its top bit first, 2^127 over that, and the power of two that
// makes up for both and for 2^k. The assembly knows its layout.
var fives = func() (table [28]struct {
	divisor, reciprocal uint64
	power               int
}) {
	for k, five := 0, uint64(1); k < len(table); k, five = k+1, 5*five {
		shift := bits.LeadingZeros64(five)
		table[k].divisor, table[k].power = five<<shift, shift-62-k
		table[k].reciprocal, _ = bits.Div64(1<<63-1, math.MaxUint64, five<<shift)
	}
	return table
}()

var exactTens = func() (table [23]float64) {
	for k := range table {
		table[k] = math.Pow10(k)
	}
	return table
}()
