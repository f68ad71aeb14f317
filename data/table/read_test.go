package table

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
)

func write(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// outcome is a table in short: "x,y [1 2 3 4]", then any skipped rows, or else the error.
func outcome(t *testing.T, content string, opts Options) (short string, got *Table) {
	t.Helper()
	path := write(t, content)
	checkRanges(t, engine.Local{}, path, opts, max(7-int64(len(content))/100, 2))
	got, err := Read(t.Context(), path, opts)
	if err != nil {
		return err.Error(), &Table{}
	}
	short = fmt.Sprint(strings.ReplaceAll(strings.Join(got.Columns, ","), "column ", "#"), " ", rows.Of(got.X).Data)
	if len(got.Skipped) > got.NonRows {
		short += fmt.Sprint(" skipped ", got.Skipped)
	}
	return short, got
}

func TestSavedForms(t *testing.T) {
	const named, bare = "a,b [1.5 2000 -3 4.25]", "#1,#2 [1.5 2000 -3 4.25]"
	for _, c := range []struct{ name, content, want, note string }{
		{"clean", "a,b\n1.5,2000\n-3,4.25\n", named, ""},
		{"no header", "1.5,2000\n-3,4.25", bare, ""},
		{"mark and CRLF", "\ufeffa,b\r\n1.5,2000\r\n-3,4.25\r\n", named, ""},
		{"CR", "a,b\r1.5,2000\r-3,4.25\r", named, ""},
		{"semicolons", "a;b\n1,5;2.000\n-3;4,25\n", named, ""},
		{"bare semicolons", "1,5;2000\n-3;4,25\n", bare, ""},
		{"tabs", "a\tb\n1.5\t2000\n-3\t4.25\n", named, ""},
		{"aligned", "    a     b\n  1.5  2000\n   -3  4.25  \n", named, ""},
		{"aligned commas", "1,5 2000\n-3,0 4,25\n", bare, ""},
		{"aligned names", "town      a    b\nNew York  1.5  2000\nOslo      -3   4.25\n", named, ""},
		{"Markdown", "```\n| a | b |\n|---|--:|\n| 1.5 | 2000 |\n| -3 | 4.25 |\n```\n", named, ""},
		{"psql", " a | b\n---+---\n 1.5 | 2000\n -3 | 4.25\n(2 rows)\n", named, "below the table"},
		{"quoted", `"a","b"` + "\n" + `"1.5", "2,000"` + "\n" + `"-3" ,"4.25"`, named, ""},
		{"quoted commas", "a,b\n\"1,5\",2000\n-3,\"4,25\"\n", named, ""},
		{"sep line", "sep=;\na;b\n1.5;2000\n-3;4.25\n", named, ""},
		{"trailing separators", "a,b\n1.5,2000,\n-3,4.25,\n,,\n", named, ""},
		{"blank rows", "\n\na,b\n\n1.5,2000\n,\n  \n-3,4.25\n\n", named + " skipped [0 2 3]", ":6: left out 1 empty row"},
		{"title", "Sales, 2024\n\na,b\n1.5,2000\n-3,4.25\n", named, ":1: left out 1 line above"},
		{"padded title", "Sales,\n,\na,b\n1.5,2000\n-3,4.25\n", named, "above"},
		{"title only", "Sales\n1.5,2000\n-3,4.25\n", bare, "above"},
		{"details", "Author,Ann\nRows,2\n\na,b\n1.5,2000\n-3,4.25\n", named, "2 lines above"},
		{"groups", "size,size\na,b\n1.5,2000\n-3,4.25\n", named, "above"},
		{"units", "a,b\ncm,kg\n1.5,2000\n-3,4.25\n", named, "units"},
		{"no units", "n,a,b\n,-,-\np,1.5,2000\nq,-3,4.25\n", named, "units"},
		{"comments", "# made by hand\na,b\n1.5,2000\n# 7,7\n-3,4.25\n", named, ":4: left out 1 line of comments"},
		{"NumPy", "# a b\n1.5e+00 2.0e+03\n-3.0e+00 4.25e+00\n", named, ""},
		{"joined", "a,b\n1.5,2000\n\ufeffa,b\n-3,4.25\n", named, "repeated"},
		{"total", "n,a,b\np,1.5,2000\nq,-3,4.25\nTotal,-1.5,2004.25\n\nSource: us\n", named, ":4: left out 2 lines below"},
		{"signs", "a,b\n1.5%,\"$2,000\"\n(3%),$4.25\n", named, ""},
		{"typography", "a;b\n１,５;2\u00a0000 €\n−3;4,25 €\n", named, ""},
		{"pandas", ",a,b\n7,1.5,2000\n3,-3,4.25\n", named, ""},
		{"R", "a b\n\"1\" 1.5 2000\n\"2\" -3 4.25\n", named, ""},
		{"ids", "userId,a,zip,b\n9,1.5,10115,2000\n9,-3,80331,4.25\n", named, ""},
		{"quoted lines", "n,a,b\n\"p,\n\"\"1\"\",2\n\",1.5,2000\n5\" nail,-3,4.25\n", named, ""},
		{"lost quote", "n,a,b\n\"p,1.5,2000\n\"q\",-3,4.25\n", named, ""},
		{"hash values", "n,a,b\n#f00,1.5,2000\nred,-3,4.25\n", named, ""},
		{"short rows", "a,b,note\n1.5,2000\n-3,4.25,ok\n", named, ""},
		{"dates", "on,a,b\n31/01/2024,1.5,2000\n01/02/2024,-3,4.25\n", named, ""},
		{"same names", "a,a,\n1,2,3\n", "a,a (2),#3 [1 2 3]", ""},
		{"years", "land,2019,2020\np,1,2\nq,3,5\n", "2019,2020 [1 2 3 5]", "for the header"},
		{"pandas names", "0,1,2\n.5,1.5,2.0\n", "0,1,2 [0.5 1.5 2]", "for the header"},
		{"small first row", "1,2\n1.5,1.8\n", "#1,#2 [1 2 1.5 1.8]", ""},
		{"one column", "0\n1\n2\n3\n10\n", "#1 [0 1 2 3 10]", ""},
		{"one counting column", "id\n1\n2\n3\n4\n5\n6\n7\n", "id [1 2 3 4 5 6 7]", ""},
		{"one column of commas", "a\n1,5\n2,25\n", "a [1.5 2.25]", "one column"},
		{"row numbers", "1,5\n2,5\n3,7\n4,1\n5,0\n6,2\n", "#2 [5 5 7 1 0 2]", ""},
		{"serial numbers", "who,a\n1001,5\n1002,5\n1003,7\n1004,1\n1005,0\n1006,2\n", "a [5 5 7 1 0 2]", ""},
		{"tabs that align", "1.5\t\t2000\n-3.0000000\t4.25\n", bare, ""},
		{"a line", "x,y\n1,5\n2,5\n3,7\n4,1\n5,0\n6,2\n", "x,y [1 5 2 5 3 7 4 1 5 0 6 2]", ""},
		{"an index that measures", "uv index,b\n3,1\n1,2\n3,5\n", "uv index,b [3 1 1 2 3 5]", ""},
		{"thousands", "a,b\n\"1,234\",1\n\"2,000\",2\n", "a,b [1234 1 2000 2]", "as 1234"},
		{"missing", "a,b\n1,NA\n2,3\n,4\n5,6\n#N/A,1\n", "a,b [2 3 5 6] skipped [0 2 4]", `:2: column "b" has no value; left out 3 of 5 rows`},
		{"mostly missing", "a,b\n1,\n2,3\n4,\n", "a [1 2 4]", ""},
		{"bare total", "1,2\n3,1\n2,2\n5,1\n11,6\n", "#1,#2 [1 2 3 1 2 2 5 1] skipped [4]", "sum of the others"},
		{"currencies in letters", "a;b\nR$ 1,5;2.000,00 EUR\n-R$ 3;4,25 EUR\n", named, ""},
		{"crowns", "a;b\n1,5 kr;CHF 2'000\n-3 kr;CHF 4.25\n", named, ""},
		{"rooms", "room,a,b\nRM101,1.5,2000\nRM7,-3,4.25\n", named, ""},
		{"accounts' zero", "a,b\n $1.50 ,1\n $-   ,2\n", "a,b [1.5 1 0 2]", ""},
		{"German total", "n;a;b\np;1,5;2000\nq;-3;4,25\nGesamtergebnis;-1,5;2004,25\n", named, "below"},
		{"rounded total", "1.01,200\n300,1\n2,2\n5,100\n308.02,303\n", "#1,#2 [1.01 200 300 1 2 2 5 100] skipped [4]", "sum of the others"},
		{"totals of groups", "n,a\nEast,1\nEast,2\nEast Total,3\nWest,7\nWest Total,7\nGrand Total,10\n", "a [1 2 7]", ":4: left out 1 line of totals"},
		{"a name that ends in total", "n,a\nHDL,1\nLDL,2\nProtein Total,7\nIron,4\n", "a [1 2 7 4]", ""},
		{"logger", "when,a,b\nTS,cm,kg\n,Avg,Max\n2024-01-01,1.5,2000\n2024-01-02,-3,4.25\n", named, "2 lines of units"},
		{"pandas levels", ",a,b\n,mean,mean\nkey,,\np,1.5,2000\nq,-3,4.25\n", named, "further names"},
		{"details with a number", "Site,Oslo,\nCount,2,\n,,\nn,a,b\np,1.5,2000\nq,-3,4.25\n", named, "2 lines above"},
		{"classes", "a,b,target\n1.5,2000,0\n-3,4.25,1\n", named, ""},
		{"a target that measures", "a,target\n1,151\n2,75\n", "a,target [1 151 2 75]", ""},
		{"classes alone vary", "a,class\n1,0\n1,1\n", "a,class [1 0 1 1]", ""},
		{"more ids", "InvoiceNo,Kundennummer,customer,a,b\n7,9,40,1.5,2000\n7,9,52,-3,4.25\n", named, ""},
		{"Chinese ids", "订单号,手机号码,信号,尺码\n17,13800138000,3,42\n21,13900139000,5,38\n", "信号,尺码 [3 42 5 38]", ""},
		{"long codes", "ref,a,b\n2024031500000017,1.5,2000\n2024031500000093,-3,4.25\n", named, ""},
		{"a name that partly decodes", "Gr\xf6\xdfe,town\n1,K\xf6ln\n", `Gr\xf6\xdfe [1]`, "--encoding"},
		{"Unix times", "created_at,a,b\n1700000900,1.5,2000\n1700000000,-3,4.25\n", named, ""},
		{"compact dates", "day,a\n20240131,1\n20240201,2\n20231224,4\n20240131,3\n", "a [1 2 4 3]", ""},
		{"Excel dates", "when,paid_on,a,b\n45678,45700,1.5,2000\n45678.5,45690,-3,4.25\n", named, ""},
		{"Excel times that rise", "time,a,b\n45678.25,1.5,2000\n45678.5,-3,4.25\n", named, ""},
		{"Excel dates or not", "v,a\n45678,1\n45678.5,2\n", "v,a [45678 1 45678.5 2]", `:2: took the numbers in "v" for measurements; if they are Excel dates (45678 is 2025-01-21)`},
		{"measurements as large as dates", "salary,day,v\n45678,3,45678\n41000,5,9000\n", "salary,day,v [45678 3 45678 41000 5 9000]", ""},
		{"a measurement for each day", "hits per day,a\n45678,1\n41000,2\n", "hits per day,a [45678 1 41000 2]", "Excel dates"},
		{"title with a comma", "Sales, 2024\na,b\n1.5,2000\n-3,4.25\n", named, "above"},
		{"statistics", "n,a,b\np,1.5,2000\nq,-3,4.25\nMin,-3,4.25\nMax,1.5,2000\nMean,-0.75,1002\nStd,3.18,1411\n", named, "4 lines below"},
		{"statistics under numbers", "a,b\n1.5,2000\n-3,4.25\nMean,9\nStd,1\n", named, "2 lines below"},
		{"a person named Max", "n,a,b\nAda,1.5,2000\nMax,-3,4.25\nTotal,-1.5,2004.25\n", named, "1 line below"},
		{"named total", "n,a,b\np,1.5,2000\nq,-3,4.25\nTotal sales,-1.5,2004.25\n", named, "1 line below"},
		{"total on top", "n,a,b\nAll,-1.5,2004.25\np,1.5,2000\nq,-3,4.25\n", named, "1 line of totals"},
		{"errors in German", "a;b\n1;#WERT!\n2;3\n#NV;4\n5;6\n", "a,b [2 3 5 6] skipped [0 2]", "2 of 4 rows"},
		{"a sum by chance", "n,a,b\np,4,1\nq,9,1\nTotal Wine,5,2\nr,1,1\n", "a,b [4 1 9 1 5 2 1 1]", ""},
		{"an average by chance", "n,a\nlow,1\ngood,2\naverage,3\nlow,7\n", "a [1 2 3 7]", ""},
		{"a class named average", "n,a\naverage,1\ngood,2\naverage,4\n", "a [1 2 4]", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			short, got := outcome(t, c.content, Options{})
			notes := strings.Join(got.Notes, "\n")
			if short != c.want || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
				t.Errorf("got %s with notes %q, want %s with %q", short, notes, c.want, c.note)
			}
		})
	}
}

func TestColumnsOfLongerTables(t *testing.T) {
	for _, c := range []struct {
		header, row, want string
		opts              Options
	}{
		{"n,a", "%d,%d.5", "a", Options{}},
		{"depth,a", "%d,%d.5", "depth,a", Options{}},
		{"sample,400,410,425", "s%d,%d.5,0.1,0.2", "400,410,425", Options{}},
		{"class,a,kind", "%d,%d.5,p", "a", Options{}},
		{"a,class,kind", "%d.5,%d,p", "a,class", Options{Label: "kind"}},
	} {
		content := c.header + "\n"
		for i := range 30 {
			content += fmt.Sprintf(c.row+"\n", i+i/7, i%3)
		}
		if _, got := outcome(t, content, c.opts); strings.Join(got.Columns, ",") != c.want {
			t.Errorf("%s: got %q, want %s", c.header, got.Columns, c.want)
		}
	}
}

func TestTwoRunsOfIntegersAreNoRowNumbers(t *testing.T) {
	content := ""
	for i := range 40 {
		content += fmt.Sprintf("%d,%d\n", i+i/20*10, i%3)
	}
	if _, got := outcome(t, content, Options{}); len(got.Columns) != 2 {
		t.Errorf("got %q", got.Columns)
	}
}

func TestRefusals(t *testing.T) {
	long := "a,b\n" + strings.Repeat("1.5,2\n3,4.5\n", 50_000)
	for _, c := range []struct{ content, want string }{
		{"", "has no rows"},
		{"a,b\n", "has no rows"},
		{"a,b\nx,y\n", "no column of measurements"},
		{"a,b\n1,2\n3,oops\n5,6\n", `:3: column "b" has "oops", which is not a number`},
		{"a,b\noops,oops\n1,2\n5,6\n", `:2: column "a" has "oops"`},
		{"n,a\np,oops\nq,2\nr,3\n", `:2: column "a" has "oops"`},
		{"n,a\np,1\n\nq,oops\nr,3\n", `:4: column "a" has "oops"`},
		{"a\noops\n1\n2\n", `:2: column "a" has "oops"`},
		{"1,oops\n3,4\n5,6\n", "--header yes"},
		{"1\n2\noops\n", `:3: column "column 1" has "oops"`},
		{long + "7,oops\n1,2\n", `:100002: column "b" has "oops"`},
		{long + "Total,3\n" + long[4:], `:100002: column "a" has "Total"`},
		{long + "7", `:100002: "7" has 1 field, but the table has 2`},
		{"a,b\n1,2\n3,4,5\n6,7\n", ":3: \"3,4,5\" has 3 fields"},
		{"1,2\n3,4,5\n6,7,8\n", ":1: \"1,2\" has 2 fields"},
		{"a,b\n1,5,2,5\n3,5,4,5\n", ":1: the header has 2 names"},
		{"a,b\n1,inf\n2,3\n", "not a finite number"},
		{"a,b\n1,1e999\n2,3\n", "not a finite number"},
		{"a;b\n1,234;1\n2,345;2\n", `:2: column "a" has "1,234", whose mark may`},
		{"a;b\n1.5;1\n2.5;1\n2,5;2\n", `:4: column "a" has "2,5", whose decimal mark`},
		{"a,b\n5%,1\n0.1,2\n", "percent sign"},
		{"a,b\n$5,1\n€5,2\n", "currency"},
		{"\xb5\xa5\xba\xc5,a\n17,1.5\n21,2\n", "which does not decode: give the file's --encoding"},
		{"a,b\n\xa35.50,1.5\n\xa37,2\n", `:2: column "a" has "\xa35.50", which does not decode`},
		{"PK\x03\x04\x14\x00", "Excel workbook"},
		{"a\x00,\x00b\x00\n\x001\x00", "--encoding utf-16le"},
		{"\x01\x02\x03\x00\x04\x05", "binary"},
		{`[{"a": 1}]`, "JSON"},
		{strings.Repeat("1,", MaxColumns+5), "more than 100,000 columns"},
	} {
		if got, _ := outcome(t, c.content, Options{}); !strings.Contains(got, c.want) {
			t.Errorf("%.40q: got %.200s, want %s", c.content, got, c.want)
		}
	}
}

func TestOptions(t *testing.T) {
	const content = "ID,Body Mass,b,class\n1,2,3,p\n4,5,6,\n"
	_, trained := outcome(t, content, Options{Label: LastColumn})
	if !reflect.DeepEqual(trained.Labels, []string{"p"}) || !reflect.DeepEqual(trained.Skipped, []int{1}) {
		t.Errorf("got labels %q and skipped %v", trained.Labels, trained.Skipped)
	}
	_, german := outcome(t, "a;b\n1,5;1.000,5\n", Options{})
	_, priced := outcome(t, "a,b\n5%,$1\n", Options{})
	match := Options{Match: &trained.Schema}
	for _, c := range []struct {
		content string
		opts    Options
		want    string
	}{
		{content, Options{Columns: []string{"body_mass", "1"}}, "Body Mass,ID [2 1 5 4]"},
		{content, Options{Columns: []string{"2-3"}}, "Body Mass,b [2 3 5 6]"},
		{content, Options{Columns: []string{"c"}}, `has no column "c"; its columns are ID, Body Mass, b, class`},
		{content, Options{Columns: []string{"class"}}, `:2: column "class" has "p", and is not a column of numbers`},
		{"a,b\n16.6%,$5\n", Options{Match: &priced.Schema}, "a,b [16.6 5]"},
		{"a,b\n0,5\n", Options{Match: &priced.Schema}, "a,b [0 5]"},
		{"a,b\n0.166,$5\n", Options{Match: &priced.Schema}, `:2: column "a" has "0.166", where the training file had %`},
		{"a,b\n1%,€5\n", Options{Match: &priced.Schema}, `:2: column "b" has "€5", where the training file had $`},
		{"a,b\n1%,5\n", Options{Match: &german.Schema}, "had no percent sign"},
		{"a,b\n1%,5\n", Options{Match: &Schema{Columns: []string{"a"}}}, "a [1]"},
		{"a;b\n1,234;1\n", Options{Format: Format{Decimal: "comma"}}, "a,b [1.234 1]"},
		{"1:2\n3:4\n", Options{Format: Format{Separator: ":", Header: "yes"}}, "1,2 [3 4]"},
		{"B,x,BODYMASS\n1,2,3\n", match, "BODYMASS,B [3 1]"},
		{"a;b\n9;9.000\n", Options{Match: &german.Schema}, "a,b [9 9000]"},
		{"a,b\n9,9.000\n", Options{Match: &german.Schema}, "a,b [9 9]"},
		{"b,x\n1,2\n", match, `has no column "Body Mass"`},
		{"1,2,3,p\n", match, "#2,#3 [2 3]"},
		{"1,2,3\n", match, "#2,#3 [2 3]"},
		{"2,3\n", match, "#1,#2 [2 3]"},
		{"1,2,3,4,5\n", match, "has 5 columns where the training file had 4"},
	} {
		if got, _ := outcome(t, c.content, c.opts); !strings.Contains(got, c.want) {
			t.Errorf("%q with %+v: got %s, want %s", c.content, c.opts, got, c.want)
		}
	}
}

func TestTimes(t *testing.T) {
	want := time.Date(2024, 1, 31, 13, 5, 0, 0, time.UTC)
	for _, cell := range []string{
		"2024-01-31T13:05:00Z", "2024-01-31 21:05:00+08:00", "2024/01/31 13:05", "31/01/2024 13:05", "1/31/2024 1:05 PM",
		"31.01.24 13:05:00", "31 Jan 2024 13:05", "31/Jan/2024:13:05:00 +0000", "1706706300", "1706706300000",
	} {
		if short, got := outcome(t, "t,a\n"+cell+",1\n", Options{Time: "T"}); len(got.Times) != 1 || !got.Times[0].Equal(want) {
			t.Errorf("%s: got %s, %v", cell, short, got.Times)
		}
	}
	const open = "t,a\n01/02/2024,1\n"
	if short, _ := outcome(t, open, Options{Time: "t"}); !strings.Contains(short, `:2: "01/02/2024" may have the day or the month first`) {
		t.Error(short)
	}
	if _, got := outcome(t, open, Options{Time: "t", Format: Format{Dates: "day-first"}}); got.Times[0].Month() != time.February {
		t.Error(got.Times)
	}
}

func TestTimesThatMayBeExcelDates(t *testing.T) {
	for _, c := range []struct{ name, dates, want string }{
		{"when", "", "2025-01-21 12:00:00"}, {"t", "excel", "2025-01-21 12:00:00"}, {"when", "unix", "1970-01-01 12:41:18.5"},
		{"t", "", `:2: column "t" may count seconds or be Excel dates`},
	} {
		short, got := outcome(t, c.name+",a\n45678.5,1\n", Options{Time: "1", Format: Format{Dates: c.dates}})
		if !strings.Contains(fmt.Sprint(short, got.Times), c.want) {
			t.Errorf("%+v: got %s, %v", c, short, got.Times)
		}
	}
}
