package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/data/input"
)

// The oracle is encoding/csv's writer: what it wrote must come back, across
// many blocks and on any number of workers.
func TestReadsWhatWasWritten(t *testing.T) {
	texts := []string{"plain", "two words", "a,b;c\td", "line\n1,2,3\nbreak", `say "hi"`, "阀门"}
	for seed, separator := range ",;\t|" {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma, w.UseCRLF = separator, seed == 1
		records := [][]string{{"n", "a", "note", "b"}}
		var want []float64
		var labels []string
		var skipped []int
		for i := range 20_000 {
			a, b, label := random.NormFloat64(), float64(random.IntN(1e6))/100, texts[random.IntN(len(texts))]
			record := []string{strconv.Itoa(i), fmt.Sprint(a), label, fmt.Sprint(b)}
			if separator == ';' {
				record[1], record[3] = strings.Replace(record[1], ".", ",", 1), strings.Replace(record[3], ".", ",", 1)
			}
			if random.IntN(50) == 0 {
				record[3], skipped = "", append(skipped, i)
			} else {
				want, labels = append(want, a, b), append(labels, label)
			}
			records = append(records, record)
		}
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		got, err := Read(t.Context(), write(t, file.String()), Options{Label: "note", Workers: 1 + seed%2})
		if err != nil {
			t.Fatal(err)
		}
		sameLabels := slices.EqualFunc(got.Labels, labels, func(a, b string) bool { return strings.ReplaceAll(a, "\r", "") == b })
		if !slices.Equal(rows.Of(got.X).Data, want) || !sameLabels || !slices.Equal(got.Skipped, skipped) {
			t.Errorf("separator %q: columns %q differ from what was written", separator, got.Columns)
		}
	}
}

// Rows of plain numbers are read many at a time, and any other line ends such a run.
func TestOddLinesAmongPlainRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 5))
	for _, cols := range []int{2, 3, 9, 40} {
		var file strings.Builder
		var want []float64
		var skipped []int
		nonRows := 0
		for i := range 2000 {
			cells, row := make([]string, cols), make([]float64, cols)
			for j := range cells {
				row[j] = float64(random.IntN(3))
				if random.IntN(3) == 0 {
					row[j] = 50 * random.NormFloat64()
				}
				format := "%v"
				if random.IntN(10*cols) == 0 {
					format = []string{`"%v"`, " %v", "%v ", "%.17e"}[random.IntN(4)]
				}
				cells[j] = fmt.Sprintf(format, row[j])
			}
			if i > 0 && random.IntN(40) == 0 {
				cells[random.IntN(cols)], skipped, row = "NA", append(skipped, i+nonRows), nil
			}
			want = append(want, row...)
			end := []string{"\n\n", "\n# 1,2\n", "\r\n", "\n"}[min(random.IntN(40), 3)]
			file.WriteString(strings.Join(cells, ",") + end)
			if strings.Count(end, "\n") == 2 && (i < 1999 || end != "\n\n") {
				nonRows++
				skipped = append(skipped, i+nonRows)
			}
		}
		got, err := Read(t.Context(), write(t, file.String()), Options{Format: Format{Header: "no"}})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(rows.Of(got.X).Data, want) || !slices.Equal(got.Skipped, skipped) {
			t.Errorf("%d columns differ from what was written", cols)
		}
	}
}

func FuzzTable(f *testing.F) {
	for _, seed := range []string{
		",0\n\xbd\n,0",
		"a,b\n1,2\n3,NA\n", "T\n\nn;a\n\"p\nq\";1,5\nTotal;1,5\n", "# a b\n1 2\n 3\t4 \n", "sep=|\n|a|\n|1%|\n", ",0,1\n0,\"1\",2\r\n", "a b\nr 1 2\n",
		`n,a` + "\n" + `"p\", q",1` + "\n" + `r\,s,2` + "\n", "n,a\nAll,3\np,1\n\nq,2\nMedian,1.5\nMax,2\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(checkAnyFile)
}

func TestJumbledFiles(t *testing.T) {
	cells := []string{
		"1", "0", "-2.5", "3,5", "1e3", "2020", "", "", "a", "id", "Total", "NA", "-", "---", "#", "# c", "\"", `""`, `"7"`, "\"a\nb\"",
		" ", "\t", "\r", "5%", "(", "x:", "1/2/2020", "Max", "All", "$-", "5 kr", "#!", "Min", "\u00a0", "\xff", "```", "sep=;",
		`\`, `"a\"`, `"\"b"`, `c\`, "Mean", "Median", "Count", "#1", "1700000000", "phone",
	}
	random := rand.New(rand.NewPCG(1, 4))
	for range 300 {
		var file strings.Builder
		separator, width, usual := []string{",", ";", "\t", " ", "  ", "|"}[random.IntN(6)], 1+random.IntN(4), random.IntN(4)
		for range random.IntN(7) {
			row := make([]string, width+random.IntN(8)/7-random.IntN(8)/7)
			for j := range row {
				if row[j] = cells[random.IntN(3)]; random.IntN(4) >= usual {
					row[j] = cells[random.IntN(len(cells))]
				}
			}
			file.WriteString(strings.Join(row, separator) + "\n")
		}
		checkAnyFile(t, file.String())
	}
}

func checkAnyFile(t *testing.T, content string) {
	defer func() {
		if fault := recover(); fault != nil {
			t.Fatalf("%q: %v\n%s", content, fault, debug.Stack())
		}
	}()
	path := write(t, content)
	checkRecords(t, path)
	checkFastPath(t, path)
	if len(content)%4 == 0 { // each range costs as much as a file
		checkRanges(t, engine.Local{}, path, Options{}, 4)
	}
	if got, err := Read(t.Context(), path, Options{}); err == nil {
		if x := rows.Of(got.X); x.Cols != len(got.Columns) || slices.ContainsFunc(x.Data, func(v float64) bool { return v-v != 0 }) {
			t.Errorf("got %v for columns %q", x, got.Columns)
		}
	}
	if s, err := Scan(t.Context(), path, Options{Label: LastColumn}); err == nil {
		defer s.Close()
		for err == nil || errors.As(err, new(*input.LineError)) {
			_, err = s.Next()
		}
	}
}

// checkRecords checks that the records' stored bytes make up the input.
func checkRecords(t *testing.T, path string) {
	records, err := OpenRecords(t.Context(), path, Options{})
	if err != nil {
		return
	}
	defer records.Close()
	var got, want strings.Builder
	for err == nil {
		var record Record
		record, err = records.Next()
		got.WriteString(record.Raw)
	}
	in, openErr := input.Open(t.Context(), path, "")
	if openErr != nil || !errors.Is(err, io.EOF) {
		return
	}
	defer in.Close()
	for chunk, err := in.Next(nil); err == nil; chunk, err = in.Next(nil) {
		want.Write(chunk.Raw)
	}
	if got.String() != want.String() {
		t.Errorf("the records make %q, not %q", got.String(), want.String())
	}
}

// checkFastPath checks that the general parser agrees wherever the fast one answers.
func checkFastPath(t *testing.T, path string) {
	l, err := open(t.Context(), path, Options{}, false)
	if err != nil {
		return
	}
	defer l.in.Close()
	c, times, err := l.prepare(Options{})
	if err != nil {
		return
	}
	p := l.newParser(c, times)
	fast, slow := make([]float64, len(c.numeric)), make([]float64, len(c.numeric))
	for text := l.held.text; text != ""; {
		end := p.parsePlain(text, fast)
		rest, recordType, err := p.parseAny(text, 1, slow)
		isRow := recordType == typeRow
		if end > 0 && (err != nil || !isRow || rest != text[end:] || fmt.Sprint(fast) != fmt.Sprint(slow)) {
			t.Errorf("%q: fast %v, slow %v (row %t, %v)", text[:end], fast, slow, isRow, err)
		}
		text = rest
	}
}

func BenchmarkRead(b *testing.B) {
	for _, format := range []string{"%.0f", "%.4f", "%v", `"%.4f"`} {
		b.Run(format, func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 3))
			var file strings.Builder
			for i := range 2_000_000 {
				fmt.Fprintf(&file, format+"%c", 100*random.NormFloat64(), ",,,,,,,\n"[i%8])
			}
			path := write(b, file.String())
			b.SetBytes(int64(file.Len()))
			for b.Loop() {
				if _, err := Read(b.Context(), path, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
