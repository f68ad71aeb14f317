package dedup_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/jobs/dedup"
)

func readRecordsFixture(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/records/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// checkMarkedLines runs on lines that start with + if they must be kept, and with - if not.
func checkMarkedLines(t *testing.T, cfg dedup.Config, marked string) (kept string) {
	t.Helper()
	var text, expected strings.Builder
	for line := range strings.Lines(strings.TrimPrefix(marked, "\n") + "\n") {
		if text.WriteString(line[1:]); line[0] == '+' {
			expected.WriteString(line[1:])
		}
	}
	kept, _, summary := run(t, t.TempDir(), cfg, text.String())
	if kept != expected.String() {
		t.Errorf("kept\n%sexpected\n%s%s", kept, &expected, summary)
	}
	return kept
}

func TestRecordsFixtures(t *testing.T) {
	for _, c := range []struct {
		name     string
		columns  []string
		expected string
	}{
		{"refunds.csv", nil, "6 lines read as records: 4 kept"},
		{"same-amount.csv", nil, "4 lines read as records: 2 kept"},
		{"character-order.csv", nil, "10 lines read as records: 10 kept"},
		{"missing-keys.csv", []string{"email"}, "7 lines read as records: 7 kept"},
		{"objects.jsonl", nil, "40 lines read as records: 40 kept"},
	} {
		kept, _, summary := run(t, t.TempDir(), dedup.Config{Table: table.Options{Columns: c.columns}}, readRecordsFixture(t, c.name))
		if !strings.HasPrefix(summary, c.expected) {
			t.Errorf("%s: got %s, expected %s", c.name, summary, c.expected)
		}
		if c.name == "refunds.csv" && (!strings.Contains(kept, ",-$30.00\n") || !strings.Contains(kept, ",(20.00)\n")) {
			t.Errorf("a refund is missing from\n%s", kept)
		}
	}
}

func TestCellsCompareByValue(t *testing.T) {
	for name, marked := range map[string]string{
		"decimal point": `
+name,amount
+Ann,"1,200.50"
-Ann,1200.5
-Ann,１２００.５０
-Ann,1.2005e3
+Bo,5
-Bo,5.00
+Bo,-5
-Bo,(5)
-Bo,5-
+Bo,$5
+Bo,€5
-Bo,5.00 €
+Bo,5%
+Cy,1.5
+Cy,15
+Cy,5.1
+Di,0
-Di,-0.00`,
		"decimal comma": `
+name;amount
+Ann;1.200,50
-Ann;1200,5
+Bo;1,200
-Bo;1,2
+Bo;1200`,
		"codes": `
+name,code
+Ann,12345678901234567890
+Ann,12345678901234567891
+Bo,007
+Bo,7
+Cy,12E3
+Cy,12000`,
		"versions by name":  "+name,version\n+go,1.1\n+go,1.10",
		"versions by value": "+name,tag\n+go,1.1\n+go,1.10\n+zig,0.9.1",
		"no header":         "+Ann,165\n-Ann,165.00\n+Anne,165\n+Ann,0165",
		"missing values":    "+name,email\n+Ann Lee,NULL\n-Ann Lee,\\N\n-Ann Lee,NA\n+Bo Chan,NULL\n+Cy Diaz,cy@example.org",
		"NA as a code":      "+name,region\n+Acme Trading Company,EU\n+Acme Trading Company,NA",
	} {
		t.Run(name, func(t *testing.T) { checkMarkedLines(t, dedup.Config{}, marked) })
	}
}

// The file's many typos make a conflict in the last column excusable.
func TestSignsAndQuantitiesAreNeverExcused(t *testing.T) {
	for _, pair := range [][2]string{{"250", "-250"}, {"$250", "€250"}, {"250.10", "250.15"}, {"Paris to Rome", "Rome to Paris"}, {"250", "251"}} {
		var text strings.Builder
		text.WriteString("name,phone,street,account,value\n")
		for i := range 100 {
			row := fmt.Sprintf("customer%c%c,555%04d,%d Mill Road,AC%06d,", 'a'+i%10, 'a'+i/10, 37*i, i, 7919*i)
			fmt.Fprintf(&text, "%s%s\n%s%s\n", row, pair[0], strings.Replace(row, "Road", "Raod", 1), pair[0])
			if i == 99 {
				fmt.Fprintf(&text, "%s%s\n", row, pair[1])
			}
		}
		kept, _, _ := run(t, t.TempDir(), dedup.Config{}, text.String())
		if expected := pair[1] != "251"; strings.HasSuffix(kept, ","+pair[1]+"\n") != expected {
			t.Errorf("%q: the second is kept: %t, expected %t", pair, !expected, expected)
		}
	}
}

func TestRowsWithoutIdentifiersStay(t *testing.T) {
	var text strings.Builder
	text.WriteString("a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x\n")
	distinct := map[string]bool{}
	for i := range 1200 {
		bits, cells := uint32(i/4)*2654435761>>8^1<<(i*7%24), make([]string, 24)
		for j := range cells {
			cells[j] = fmt.Sprint(bits >> j & 1)
		}
		distinct[strings.Join(cells, ",")] = true
		fmt.Fprintln(&text, strings.Join(cells, ","))
	}
	if kept, _, _ := run(t, t.TempDir(), dedup.Config{}, text.String()); strings.Count(kept, "\n") != 1+len(distinct) {
		t.Errorf("kept %d lines, expected a header and %d rows", strings.Count(kept, "\n"), len(distinct))
	}
}

func TestReorderedColumnsBecomeOneTable(t *testing.T) {
	first, second := readRecordsFixture(t, "column-order-a.csv"), readRecordsFixture(t, "column-order-b.csv")
	toGBK := func(text string) string {
		stored, _ := simplifiedchinese.GBK.NewEncoder().String(text)
		return stored
	}
	for name, c := range map[string]struct {
		options                 table.Options
		first, second, expected string
	}{
		"all columns":   {table.Options{}, first, second, first + "Cy Diaz,Graz\n"},
		"named columns": {table.Options{Columns: []string{"name"}}, first, second, first + "Cy Diaz,Graz\n"},
		"header case":   {table.Options{}, first, "\"Name\",TOWN\nCy Diaz,Graz\n", first + "Cy Diaz,Graz\n"},
		"separator": {
			table.Options{}, "name,size\r\nAnn,1.5\r\n", "size;name\n1,50;Ann\n2;Diaz, \"Cy\"",
			"name,size\r\nAnn,1.5\r\n\"Diaz, \"\"Cy\"\"\",2\r\n",
		},
		"row numbers": {table.Options{}, "row,name\n1,Ann\n2,Bo\n", "name,row\nAnn,3\nCy,4\n", "row,name\n1,Ann\n2,Bo\n4,Cy\n"},
		"encoding":    {table.Options{Encoding: "gbk"}, toGBK("name|town\n亅|上海\n"), toGBK("town|name\n上海|亅\n北京|昞\n"), toGBK("name|town\n亅|上海\n昞|北京\n")},
	} {
		if kept, _, _ := run(t, t.TempDir(), dedup.Config{Table: c.options}, c.first, c.second); kept != c.expected {
			t.Errorf("%s: kept %q, expected %q", name, kept, c.expected)
		}
	}
}

func TestAuditHasARowForEachRecord(t *testing.T) {
	const text = "name,size\n\nAnn,1\n,\nname,size\n\"Bo\nChan\",2\n\nAnn,1\n,\n\n \n\n"
	const expected = "2,NA,NA,NA\n3,0,3,1\n4,NA,NA,NA\n5,NA,NA,NA\n6,1,6,1\n8,NA,NA,NA\n9,0,3,1\n10,NA,NA,NA\n"
	for _, rangeBytes := range []int64{0, 1, 7} {
		dir := t.TempDir()
		_, audit, _ := run(t, dir, dedup.Config{Table: table.Options{RangeBytes: rangeBytes, Format: table.Format{Separator: ","}}}, text, text)
		_, rows, _ := strings.Cut(strings.NewReplacer(dir+"/0,", "", dir+"/1,", "").Replace(audit), "\n")
		if rows != expected+expected {
			t.Errorf("RangeBytes = %d: the audit is\n%s", rangeBytes, rows)
		}
	}
}

func TestMultilineRecordsStayWhole(t *testing.T) {
	array := checkMarkedLines(t, dedup.Config{}, `
+[
+  {
+    "name": "Ann \"}",
+    "town": "Oslo"
+  },
+  {
+    "name": "Bo",
+    "town": "Oslo"
+  },
-  {
-    "name": "Ann \"}",
-    "town": "Oslo"
-  },
+  {"name": "Cy"}
+]`)
	if !json.Valid([]byte(array)) {
		t.Errorf("invalid JSON:\n%s", array)
	}
	for name, marked := range map[string]string{
		"one line":     `+[{"a":1},{"a":2}]`,
		"JSON values":  "+{\n+\"a\": 1\n+}\n+{\n+\"a\": 2\n+}\n-{\n-\"a\": 1\n-}",
		"wrapped JSON": "+{\"rows\": [\n+{\n+\"a\": 1\n+},\n+{\n+\"a\": 2\n+}\n+]}",
		"XML":          "+<rows>\n+<row>\n+<a>1</a>\n+</row>\n+<row>\n+<a>2</a>\n+</row>\n+</rows>",
		"YAML":         "+- name: Ann\n+  town: Oslo\n+- name: Bo\n+  town: Oslo",
		"vCard":        "+BEGIN:VCARD\n+FN:Ann\n+END:VCARD\n+BEGIN:VCARD\n+FN:Bo\n+END:VCARD",
		"paragraphs":   "+Ann Lee\n+Oslo\n+\n+Bo Chan\n+Oslo\n+\n+Cy Diaz\n+Oslo",
	} {
		t.Run(name, func(t *testing.T) { checkMarkedLines(t, dedup.Config{}, marked) })
	}
}
