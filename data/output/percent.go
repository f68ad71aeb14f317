package output

import "strconv"

// Percent returns a share from 0 to 1 as a percentage, with a decimal near the
// ends. It never rounds to 0% or 100%.
func Percent(share float64) string {
	switch percent := 100 * share; {
	case percent > 0 && percent < 0.05:
		return "<0.1%"
	case percent >= 99.95 && percent < 100:
		return "99.9%"
	case percent > 0 && percent < 9.95, percent >= 99.5 && percent < 100:
		return strconv.FormatFloat(percent, 'f', 1, 64) + "%"
	default:
		return strconv.FormatFloat(percent, 'f', 0, 64) + "%"
	}
}
