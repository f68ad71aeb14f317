package table

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// kind is what a cell, or most of a column, holds.
type kind uint8

const (
	kindMissing kind = iota
	kindNumber
	kindDate
	kindText
)

func (k kind) typed() bool { return k == kindNumber || k == kindDate }

func kindOf(cell string) kind {
	switch {
	case isPlainNumber(cell):
		return kindNumber
	case isMissing(cell):
		return kindMissing
	case isNumber(cell):
		return kindNumber
	case looksLikeDate(cell):
		return kindDate
	}
	return kindText
}

func isNumber(cell string) bool {
	if isPlainNumber(cell) {
		return true
	}
	_, ok := anyNumber(cell)
	return ok
}

// isPlainNumber is a short cut for digits with at most a minus and a point.
func isPlainNumber(cell string) bool {
	_, _, ok := cutPlain(cell)
	return ok
}

// cutPlain returns the digits before and after the point of a plain number.
func cutPlain(cell string) (whole, fraction string, ok bool) {
	cell = strings.TrimPrefix(cell, "-")
	n := 0
	for n < len(cell) && cell[n]-'0' <= 9 {
		n++
	}
	if n == len(cell) {
		return cell, "", n > 0
	}
	return cell[:n], cell[n+1:], n > 0 && cell[n] == '.' && isDigits(cell[n+1:])
}

// anyNumber reads cell with a decimal point or, failing that, a decimal comma.
func anyNumber(cell string) (float64, bool) {
	value, _, ok := parseNumber(cell, '.')
	if !ok && strings.ContainsAny(cell, ",.") {
		value, _, ok = parseNumber(cell, ',')
	}
	return value, ok
}

// isMissing reports whether cell is one of the ways to write "no value".
func isMissing(cell string) bool {
	if cell == "" {
		return true
	}
	if cell[0] == '#' {
		return isSpreadsheetError(cell)
	}
	if cell[0]-'0' <= 9 || len(cell) > len("missing") {
		return false
	}
	switch strings.ToLower(cell) {
	case "na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "none", "nil", "missing", `\n`,
		"?", ".", "..", "-", "--", "–", "—":
		return true
	}
	return false
}

// isSpreadsheetError knows "#DIV/0!", "#N/A" and their kin in other languages.
func isSpreadsheetError(cell string) bool {
	word := strings.ToUpper(cell[1:])
	shouted := len(word) > 3 && word == cell[1:] && !strings.Contains(word, " ") && strings.ContainsAny(word[len(word)-1:], "!?")
	return shouted || slices.Contains([]string{"N/A", "NA", "NV", "N/V", "N/D", "N/B", "Н/Д"}, word)
}

// parseNumber reads a number as people write it, with mark as its decimal mark:
// with grouped thousands, a currency or percent sign (returned as unit), any of
// the ways to show a negative, or full-width digits. The value may be infinite.
func parseNumber(cell string, mark byte) (value float64, unit string, ok bool) {
	const maxInt32Digits = 9
	if cell != "" && len(cell) <= maxInt32Digits && isDigits(cell) {
		integer, _ := strconv.Atoi(cell)
		return float64(integer), "", true
	}
	if !isASCII(cell) {
		cell = strings.Map(plainRune, width.Fold.String(cell))
	}
	dashed := strings.Contains(cell, "-")
	cell, negative, unit := stripSigns(cell)
	if cell == "" { // Accounts write zero as "$ -".
		return 0, unit, dashed && unit != "" && unit != "%"
	}
	if cell == "∞" || strings.EqualFold(cell, "inf") || strings.EqualFold(cell, "infinity") {
		cell = "inf"
	} else if cell, ok = ungroup(cell, mark); !ok {
		return 0, "", false
	}
	value, err := strconv.ParseFloat(cell, 64)
	if negative {
		value = -value
	}
	return value, unit, err == nil || errors.Is(err, strconv.ErrRange)
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func plainRune(r rune) rune {
	switch {
	case r == '−' || r == '–':
		return '-'
	case r == '’':
		return '\''
	case unicode.Is(unicode.Cf, r):
		return -1
	case unicode.IsSpace(r):
		return ' '
	}
	return r
}

// stripSigns takes one sign and one unit, in any order, off the ends of cell.
func stripSigns(cell string) (digits string, negative bool, unit string) {
	for signed := false; cell != ""; cell = strings.Trim(cell, " ") {
		first, last := cell[0], cell[len(cell)-1]
		switch {
		case !signed && first == '(' && last == ')':
			cell, signed, negative = cell[1:len(cell)-1], true, true
		case !signed && (first == '-' || first == '+'):
			cell, signed, negative = cell[1:], true, first == '-'
		case !signed && last == '-':
			cell, signed, negative = cell[:len(cell)-1], true, true
		case unit == "" && (first-'0' > 9 || last-'0' > 9):
			if cell, unit = cutUnit(cell); unit == "" {
				return cell, negative, ""
			}
		default:
			return cell, negative, unit
		}
	}
	return "", negative, unit
}

// currencies are the usual ways to write one with letters.
var currencies = strings.Fields("R$ US$ A$ C$ CA$ HK$ NZ$ S$ kr. kr zł Kč Ft lei TL руб. Rs. Rp RM 元 円 원 " +
	"USD EUR GBP CHF JPY CNY RMB CAD AUD NZD SEK NOK DKK PLN CZK HUF BRL MXN INR ZAR")

// cutUnit takes a currency or a percent sign off either end of cell.
func cutUnit(cell string) (rest, unit string) {
	if isASCII(cell) && !strings.ContainsAny(cell, " $%.") { // as most names are
		return cell, ""
	}
	cut := func(candidate string) bool {
		if candidate[0] != cell[0] && candidate[len(candidate)-1] != cell[len(cell)-1] {
			return false
		}
		var found bool
		if rest, found = strings.CutPrefix(cell, candidate); !found {
			rest, found = strings.CutSuffix(cell, candidate)
		}
		return found
	}
	// A code that touches its digits, as in "RM101", is more often a name.
	if i := slices.IndexFunc(currencies, cut); i >= 0 && (strings.Contains(cell, " ") || !isLetters(currencies[i])) {
		return rest, currencies[i]
	}
	first, _ := utf8.DecodeRuneInString(cell)
	last, _ := utf8.DecodeLastRuneInString(cell)
	for _, r := range []rune{first, last} {
		if (r == '%' || unicode.Is(unicode.Sc, r)) && cut(string(r)) {
			return rest, string(r)
		}
	}
	return cell, ""
}

func isLetters(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) })
}

// ungroup returns an unsigned number in strconv's syntax, if it is well formed.
func ungroup(cell string, mark byte) (string, bool) {
	if cell[0]-'0' > 9 && cell[0] != mark {
		return "", false
	}
	end := strings.IndexAny(cell, "eE")
	if end < 0 {
		end = len(cell)
	}
	whole, fraction, _ := strings.Cut(cell[:end], string(rune(mark)))
	if !isDigits(fraction) || whole == "" && fraction == "" || strings.Contains(cell[end:], "_") {
		return "", false
	}
	if isDigits(whole) && mark == '.' {
		return cell, true
	}
	if at := strings.IndexAny(whole, ",. '"); at >= 0 {
		groups := strings.Split(whole, whole[at:at+1])
		for i, group := range groups[1:] {
			indian := len(group) == 2 && whole[at] == ',' && at <= 2 && i+2 < len(groups)
			if len(group) != 3 && !indian {
				return "", false
			}
		}
		if at == 0 || at > 3 || whole[0] == '0' {
			return "", false
		}
		whole = strings.Join(groups, "")
	}
	return whole + "." + fraction + cell[end:], isDigits(whole)
}

// isDigits reports whether text holds nothing but digits; it may be empty.
func isDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return true
}
