package table_test

import (
	"testing"

	"github.com/quarry/quarry/data/table"
)

func TestParseNumber(t *testing.T) {
	for _, c := range []struct {
		cell, decimal string
		expected      table.Number
		ok            bool
	}{
		{"165.00", "", table.Number{Value: 165}, true},
		{" (12.5) ", "", table.Number{Value: -12.5}, true},
		{"-$1,200.50", "point", table.Number{Value: -1200.5, Unit: "$"}, true},
		{"1.200,50 €", "", table.Number{Value: 1200.5, Unit: "€"}, true},
		{"1,234", "comma", table.Number{Value: 1.234}, true},
		{"1,234", "point", table.Number{Value: 1234}, true},
		{"1,234", "", table.Number{}, false},
		{"1,5", "point", table.Number{}, false},
		{"inf", "", table.Number{}, false},
		{"NaN", "", table.Number{}, false},
		{"", "", table.Number{}, false},
	} {
		if got, ok := table.ParseNumber(c.cell, c.decimal); got != c.expected || ok != c.ok {
			t.Errorf("ParseNumber(%q, %q) = %v, %v; expected %v, %v", c.cell, c.decimal, got, ok, c.expected, c.ok)
		}
	}
}

func TestIsMissing(t *testing.T) {
	for cell, expected := range map[string]bool{"": true, "n/a": true, `\N`: true, "#DIV/0!": true, "0": false, "Nancy": false, "#1": false} {
		if got := table.IsMissing(cell); got != expected {
			t.Errorf("IsMissing(%q) = %v, expected %v", cell, got, expected)
		}
	}
}
