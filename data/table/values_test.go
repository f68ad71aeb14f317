package table

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestColumnsAreJudgedByTheirValues(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 9))
	uniform := func(low, high int64) func(int64) int64 {
		return func(int64) int64 { return low + random.Int64N(high-low) }
	}
	rising := func(start, step int64) func(int64) int64 {
		return func(i int64) int64 { return start + i*step + random.Int64N(step) }
	}
	for _, c := range []struct {
		name   string
		value  func(row int64) int64
		reason string
	}{
		{"when", rising(1.7e9, 60), reasonDates},
		{"v", rising(1.7e12, 60_000), reasonDates},
		{"seen", uniform(1.6e15, 1.7e15), reasonDates},
		{"t", uniform(1.70e18, 1.71e18), reasonDates},
		{"x", func(i int64) int64 { return 1.7e9 - 3600*i }, reasonDates},
		{"created_at", uniform(0.9e9, 1.7e9), reasonDates},
		{"last_login", func(i int64) int64 { return min(i%5, 1) * (1.7e9 + random.Int64N(1e7)) }, reasonDates},
		{"v", uniform(1e9, 2e9), ""},
		{"v", rising(1e9, 3e7), ""},
		{"v", rising(1e9, 2), ""},
		{"v", uniform(1e12-50, 1e12+50), ""},
		{"v", uniform(1.5e9, 1.5e9+100), ""},
		{"revenue", uniform(1.5e9, 1.6e9), ""},
		{"population", rising(1.26e9, 5e6), ""},
		{"v", uniform(5e9, 5.1e9), ""},
		{"China", rising(1.26e9, 5e6), ""},
		{"Acme", uniform(1.4e12, 1.55e12), ""},
		{"rx_bytes", rising(1.5e9, 1e4), ""},
		{"rss", func(int64) int64 { return 4096 * (390_000 + random.Int64N(5000)) }, ""},
		{"time_ns", uniform(1.2e9, 1.25e9), ""},
		{"start_ms", uniform(1.6e12, 1.7e12), reasonDates},
		{"logged", uniform(1.6e9, 1.7e9), reasonDates},
		{"purchase", uniform(1.70e9, 1.73e9), reasonDates},
		{"calls_by_phone", uniform(0, 10), ""},
		{"phone", uniform(0, 200), ""},
		{"phone", uniform(2e9, 9e9), reasonID},
		{"zip", uniform(1000, 99999), reasonID},
		{"zip", func(i int64) int64 { return []int64{601, 2134, 90210}[i%3] }, reasonID},
		{"sku", uniform(100, 999), reasonID},
		{"phone", uniform(100, 999), ""},
		{"id", uniform(-1<<31, 1<<31), reasonID},
		{"timestamp", uniform(0, 5000), reasonDates},
		{"income_by_zip", uniform(20000, 90000), ""},
		{"orders_per_user_id", uniform(0, 30), ""},
		{"has_id", uniform(0, 2), ""},
		{"store_id", uniform(1, 6), reasonID},
		{"days_since_date", uniform(0, 400), ""},
		{"due_date", uniform(1, 29), ""},
		{"pupils_per_class", uniform(15, 35), ""},
	} {
		content := "m," + c.name + "\n"
		for i := range int64(30) {
			content += fmt.Sprintf("%.2f,%d\n", random.Float64(), c.value(i))
		}
		short, got := outcome(t, content, Options{})
		reason := ""
		for _, unused := range got.Unused {
			reason = unused.Reason
		}
		if got.X == nil || reason != c.reason {
			t.Errorf("%.80q: got %.60s and the reason %q, expected %q", content, short, reason, c.reason)
		}
	}
}

func TestALargeSeriesBesideItsDatesIsAMeasurement(t *testing.T) {
	for _, calendar := range []string{"year\n2016\n2017\n2018\n2019\n2020", "day\n2024-01-01\n2024-02-01\n2024-03-01\n2024-04-01\n2024-05-01"} {
		content := ""
		for i, cell := range strings.Fields(calendar) {
			content += cell + "," + []string{"China", "1387790113", "1396215007", "1402760541", "1407745019", "1411100233"}[i] + "\n"
		}
		if short, got := outcome(t, content, Options{}); !slices.Contains(got.Columns, "China") {
			t.Errorf("%q: got %s", content, short)
		}
	}
}

func TestPlaceholderLabels(t *testing.T) {
	for _, c := range []struct{ labels, classes string }{
		{"NA NA EU EU", "NA"},
		{"EMEA EMEA EMEA APAC APAC APAC NA", "NA"},
		{"Europe Europe Asia Asia NA NA", "NA"},
		{"yes yes no no N/A N/A", "N/A"},
		{"! ! . ?", "?"},
		{"cat cat cat dog dog dog NA", ""},
		{"0 1 NA NA", ""},
		{"TRUE FALSE NA NA", ""},
		{"cat dog NaN NaN ? ?", ""},
	} {
		content := "a,kind\n"
		var expected []string
		for i, label := range strings.Fields(c.labels) {
			content += fmt.Sprintf("%d.5,%s\n", i, label)
			if label == c.classes || !slices.Contains(placeholders[:], label) {
				expected = append(expected, label)
			}
		}
		_, train := outcome(t, content, Options{Label: "kind"})
		if !slices.Equal(train.Labels, expected) || strings.Join(train.Classes, " ") != c.classes {
			t.Errorf("%s: got the labels %q and the classes %q", c.labels, train.Labels, train.Classes)
		}
		_, test := outcome(t, "a,kind\n1.5,NA\n", Options{Match: &train.Schema})
		if (test.Labels[0] == "NA") != (c.classes == "NA") {
			t.Errorf("%s: a matched file has the labels %q", c.labels, test.Labels)
		}
	}
}

func TestBackslashes(t *testing.T) {
	for _, c := range []struct{ cell, expected string }{
		{`"the \"big\", red one"`, `the "big", red one`},
		{`"disk 3\" wide"`, `disk 3" wide`},
		{`"3\""`, `3"`},
		{`"3\", wide"`, `3", wide`},
		{`Lee\, Ann`, `Lee, Ann`},
		{`"\"a\" \\"`, `"a" \`},
		{`"C:\data\"`, `C:\data\`},
		{`C:\data\`, `C:\data\`},
		{`\\host\share\`, `\\host\share\`},
		{`"a ""b\"" c"`, `a "b\" c`},
	} {
		for _, above := range []int{0, 1, sampleLines + 1} {
			for _, below := range []string{"", "\"last\",5,6\n", c.cell + ",5,6\n"} {
				content := "name,a,b\n" + strings.Repeat("\"plain\",1,2\n", above) + c.cell + ",3,4\n" + below
				short, got := outcome(t, content, Options{Label: "name"})
				if len(got.Labels) != strings.Count(content, "\n")-1 || got.Labels[above] != c.expected || got.X.At(above, 1) != 4 {
					t.Errorf("%s between %d rows and %q: got %.200s, %q", c.cell, above, below, short, got.Labels[min(above, len(got.Labels)):])
				}
			}
		}
	}
}

func TestWidthErrorsNameTheFirstFaultyLine(t *testing.T) {
	for content, expected := range map[string]string{
		"a,b\n1.5,2\n2.5,3\n3.5,4,9\n4.5,5,9\n5.5,6,9\n6.5,7,9\n": `:4: "3.5,4,9" has 3 fields, but the table has 2`,
		"a,b\n1.5,2\n3.5,4,9,9\n4.5,5,9,9\n5.5,6,9,9\n":           `:3: "3.5,4,9,9" has 4 fields`,
		"Title\na,b,c\n1,2,3\n4,5\n6,7\n8,9\n":                    `:4: "4,5" has 2 fields, but the table has 3`,
		"n,a\np,1\nq,2,3\nr,4,5\ns,6,7\n":                         `:3: "q,2,3" has 3 fields`,
	} {
		if got, _ := outcome(t, content, Options{}); !strings.Contains(got, expected) {
			t.Errorf("%q: got %s, expected %s", content, got, expected)
		}
	}
}
