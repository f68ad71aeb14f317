package dedup

import (
	"bytes"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/quarry/quarry/data/table"
)

// columnType says how a column's cells are normalised before they are compared.
type columnType struct {
	// Decimal is the decimal mark, for [table.ParseNumber].
	Decimal string
	// Verbatim is set for versions, where 1.10 is not 1.1.
	Verbatim bool
	// Fractional is set for quantities, which are then all written with a fraction.
	Fractional bool
	// Categorical is set for codes and categories, among which NA or None is a value.
	Categorical bool
}

var (
	versionColumn = compileLazily(`(?i)(?:^|[^a-z])(?:ver|rev)(?:$|[^a-z])|version|release|revision|firmware|section|chapter|版本`)
	versionCell   = compileLazily(`^\d+\.\d{1,2}(?:\.\d+)+$`)
)

// inferColumnType profiles the sampled cells of the column called name.
func inferColumnType(name, decimal string, cells []string) columnType {
	const maxCodeBytes = 4
	c := columnType{Decimal: decimal, Verbatim: versionColumn().MatchString(name)}
	valueCount, codeCount, numberCount, distinct := 0, 0, 0, map[string]bool{}
	for _, cell := range cells {
		if table.IsMissing(cell) {
			continue
		}
		valueCount++
		distinct[cell] = true
		if len(cell) <= maxCodeBytes && strings.Trim(cell, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
			codeCount++
		}
		if !mayBeNumber(cell) {
			continue
		}
		c.Verbatim = c.Verbatim || strings.Count(cell, ".") > 1 && versionCell().MatchString(cell)
		if number, ok := table.ParseNumber(cell, decimal); ok {
			numberCount++
			c.Fractional = c.Fractional || number.Value != float64(int64(number.Value)) && isExact(cell)
		}
	}
	c.Categorical = 2*numberCount < valueCount && (codeCount == valueCount || 2*len(distinct) <= valueCount)
	return c
}

// fullWidthPrefix starts the UTF-8 encoding of the full-width digits and signs.
const fullWidthPrefix = "\xef\xbc"

// appendCell appends the form in which cell is compared: nothing for a missing value,
// and one spelling for each number.
func (c *columnType) appendCell(row []byte, cell string) []byte {
	if !c.Fractional && isDigits(cell) {
		return append(row, cell...)
	}
	if strings.HasPrefix(cell, fullWidthPrefix) {
		cell = width.Fold.String(cell)
	}
	if !c.Verbatim && mayBeNumber(cell) {
		if trimmed, ok := c.trimPlainDecimal(cell); ok {
			return append(row, trimmed...)
		}
		if number, ok := table.ParseNumber(cell, c.Decimal); ok && isExact(cell) {
			return c.appendNumber(row, number)
		}
	}
	if isMissing(cell) && (!c.Categorical || !mayNameCategory(cell)) {
		return row
	}
	return append(row, cell...)
}

// isMissing is [table.IsMissing] with a fast path for numbers and long text.
func isMissing(cell string) bool {
	const maxMarkerBytes = 8
	return cell == "" || cell[0]-'0' > 9 && (len(cell) <= maxMarkerBytes || cell[0] == '#') && table.IsMissing(cell)
}

// mayNameCategory reports whether a missing-value marker is also an ordinary word or code.
func mayNameCategory(marker string) bool {
	return marker != "" && isLetter(marker[0]) && !strings.ContainsAny(marker, "/.") && !strings.EqualFold(marker, "null") && marker != "NaN"
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return true
}

// mayBeNumber is false for most text, which saves parsing it. It allows for a currency's letters.
func mayBeNumber(cell string) bool {
	const maxBytes, maxLetters, firstHanByte = 40, 4, 0xe4
	if len(cell) > maxBytes {
		return false
	}
	hasDigit, letterCount := false, 0
	for i := 0; i < len(cell) && letterCount <= maxLetters; i++ {
		switch c := cell[i]; {
		case c-'0' <= 9:
			hasDigit = true
		case c == ':' || c == '/' || c == '-' && hasDigit && i+1 < len(cell) && cell[i-1]|0x20 != 'e':
			return false
		case c >= firstHanByte: // a currency has one such character at most
			letterCount += maxLetters - 1
		case isLetter(c) || c >= 0xd0 && c != 0xe2: // 0xe2 starts signs and spaces
			letterCount++
		}
	}
	return hasDigit && letterCount <= maxLetters
}

// trimPlainDecimal returns a cell of the form 12.50 without its trailing zeros, as
// appendNumber writes it, at any precision. ok is false for any other form.
func (c *columnType) trimPlainDecimal(cell string) (trimmed string, ok bool) {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(cell, "-"), ".")
	if c.Decimal != "point" || whole == "" || whole[0] == '0' && len(whole) > 1 || !isDigits(whole) || !isDigits(fraction) {
		return "", false
	}
	significant := strings.TrimRight(fraction, "0")
	return cell[:len(cell)-len(fraction)+len(significant)], significant != ""
}

// isExact reports whether a number's float64 value tells it from every other cell. That
// is false for a code with a leading zero or an E ("007", "12E3"), and beyond 15 digits.
func isExact(cell string) bool {
	const maxDigits = 15
	first := strings.IndexAny(cell, "0123456789")
	if first < 0 {
		return false
	}
	digits := cell[first:]
	if len(digits) > 1 && digits[0] == '0' && digits[1]-'0' <= 9 && !strings.HasSuffix(cell[:first], ".") {
		return false
	}
	digitCount := 0
	for i := range len(digits) {
		if digits[i]-'0' <= 9 {
			digitCount++
		} else if digits[i]|0x20 == 'e' && i+1 < len(digits) && digits[i+1]-'0' <= 9 && !strings.Contains(digits, ".") {
			return false
		}
	}
	return digitCount <= maxDigits
}

func (c *columnType) appendNumber(row []byte, number table.Number) []byte {
	if number.Value == 0 {
		number.Value = 0 // not -0
	}
	start := len(row)
	row = strconv.AppendFloat(row, number.Value, 'f', -1, 64)
	if c.Fractional && bytes.IndexByte(row[start:], '.') < 0 {
		row = append(row, ".0"...)
	}
	if number.Unit != "" {
		row = append(append(row, ' '), number.Unit...)
	}
	return row
}
