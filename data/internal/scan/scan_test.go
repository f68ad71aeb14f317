package scan

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// margin is a text with room on both sides, so that the assembly takes all of it.
func margin(text string) (padded string, start int) {
	const digits = "1234567890123456789012345678901234567890"
	return digits + text + "\n" + digits + "\n", len(digits)
}

func sameAsStrconv(t *testing.T, text string, got []float64) {
	t.Helper()
	cells := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", \r\n", r) })
	if len(cells) != len(got) {
		t.Fatalf("%q: got %v", text, got)
	}
	for i, cell := range cells {
		if want, err := strconv.ParseFloat(cell, 64); err != nil || math.Float64bits(got[i]) != math.Float64bits(want) {
			t.Fatalf("%q: got %v, want %v (%v)", cell, got[i], want, err)
		}
	}
}

// checkNumbers returns how many numbers each path read.
func checkNumbers(t *testing.T, text string, room int) (counts [2]int) {
	padded, start := margin(text)
	for path, read := range []func(string, int, []float64, byte, byte) (int, int){Numbers, numbersPortable} {
		values := slices.Repeat([]float64{-7}, room+1)
		n, end := read(padded, start, values[:room], '.', ',')
		if counts[path] = n; n > 0 {
			sameAsStrconv(t, padded[start:end], values[:n])
		}
		if values[room] != -7 || n > 0 && strings.ContainsAny(padded[end:end+1], "0123456789") {
			t.Fatalf("%q: read to %d, into %v", text, end-start, values)
		}
	}
	return counts
}

func TestNumbersEqualStrconv(t *testing.T) {
	random, read := rand.New(rand.NewPCG(1, 1)), [2]int{}
	const n = 50_000
	for range n {
		v := random.NormFloat64() * math.Pow10(random.IntN(16)-8)
		counts := checkNumbers(t, strconv.FormatFloat(v, "efg"[random.IntN(3)], random.IntN(21)-1, 64)+",x", 2)
		read[0], read[1] = read[0]+counts[0], read[1]+counts[1]
		// These lie halfway between two floats, or just beside that.
		half := (1<<53 + 2*random.Uint64N(1<<52) + 1) * 5
		checkNumbers(t, fmt.Sprintf("%d.%d%d,x", half/10, half%10, random.IntN(2)), 2)
		// These have a point anywhere in up to 30 digits.
		digits := fmt.Sprintf("%0*d", random.IntN(31), random.Uint64()>>random.IntN(64))
		point := random.IntN(len(digits) + 1)
		checkNumbers(t, digits[:point]+"."+digits[point:]+",x", 2)
	}
	if read[0] != read[1] || read[0] < n*3/4 {
		t.Errorf("of %d numbers the two paths read %v", n, read)
	}
}

func checkRows(t *testing.T, text string, cols, room int) int {
	padded, start := margin(text)
	values := slices.Repeat([]float64{-7}, room+1)
	rows, length := Rows(padded[start:], values[:room], cols, '.', ',')
	lines := padded[start:][:length]
	sameAsStrconv(t, lines, values[:rows*cols])
	for line := range strings.Lines(lines) {
		if strings.Count(line, ",") != cols-1 || values[room] != -7 {
			t.Fatalf("%q was read as a row of %d, into %v", line, cols, values)
		}
	}
	return rows
}

func TestRowsOfEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cells := []string{"0", "1", "7", "0", "1", "9", "12", "-3", " .5", "-0", "6.", "0.8476480974589264"}
	for cols := 1; cols < 40; cols++ {
		var text strings.Builder
		const lines = 20
		for range lines {
			for range cols - 1 {
				text.WriteString(cells[random.IntN(len(cells))] + ",")
			}
			text.WriteString([]string{"1\n", "2.5\r\n"}[random.IntN(2)])
		}
		for _, room := range []int{0, cols - 1, 3*cols + 1, 50 * cols} {
			if rows := checkRows(t, text.String(), cols, room); vectors && room == 50*cols && rows == 0 {
				t.Errorf("no row of %d columns was read", cols)
			}
		}
	}
}

func FuzzNumbers(f *testing.F) {
	f.Add("-12.3456789012345678e-5,1", uint8(1))
	f.Add("1,0,0,1,0,5.25\n1,2,3,4,5, -0.12345678901234567\r\n1,2", uint8(5))
	f.Fuzz(func(t *testing.T, text string, cols uint8) {
		checkNumbers(t, text, 1+int(cols))
		checkRows(t, text, 1+int(cols%8), 24)
	})
}

// checkMatch compares the two paths, on a line that other text follows.
func checkMatch(t *testing.T, key, line, after string) bool {
	var s Shape
	first := `{"` + key + `":"v","n":1}`
	end := len(first)
	s.Add(first, end-len(`v","n":1}`), end-len(`","n":1}`), Quoted)
	s.Add(first, end-2, end-1, Bare)
	s.Add(first, end, end, Nothing)
	line = (line + after)[:len(line)]
	slow := slices.Clone(s.steps)
	want, wantEscapes := matchPortable(line, slow)
	if got, escapes := s.Match(line); got != want || got && (escapes != wantEscapes || !slices.Equal(s.steps, slow)) {
		t.Fatalf("%q: got %t, %t; want %t, %t", line, got, escapes, want, wantEscapes)
	}
	return want
}

func TestMatchAtEveryLength(t *testing.T) {
	for n := range 70 {
		key := strings.Repeat("k", n)
		for _, escape := range []string{"", `\"`, `\\`} {
			line := `{"` + key + `":"` + key + escape + `","n":-1.5}`
			for cut := range len(line) + 1 {
				if ok := checkMatch(t, key, line[:cut], line[cut:]); ok != (cut == len(line)) {
					t.Fatalf("%q: got %t", line[:cut], ok)
				}
			}
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add("a", `{"a":"b\"c","n":null}`, `"}`)
	f.Fuzz(func(t *testing.T, key, line, after string) {
		checkMatch(t, strings.ReplaceAll(key, `\`, ""), line, after)
	})
}

func ExampleNumbers() {
	values := make([]float64, 4)
	n, end := Numbers("1,5;-2;x\n", 0, values, ',', ';')
	fmt.Println(values[:n], end)
	// Output: [1.5 -2] 6
}
