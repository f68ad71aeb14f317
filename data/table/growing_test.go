package table

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/quarry/quarry/data/input"
)

// describeRows returns each row's values, or "bad", up to the end of the input.
func describeRows(t *testing.T, s *Scanner) (described []string) {
	t.Helper()
	for {
		row, err := s.Next()
		_, bad := errors.AsType[*input.LineError](err)
		switch {
		case errors.Is(err, io.EOF):
			return described
		case bad:
			described = append(described, "bad")
		case err != nil:
			t.Fatal(err)
		default:
			described = append(described, fmt.Sprint(row.Values))
		}
	}
}

func describeAllRows(t *testing.T, g *GrowingScanner) []string {
	t.Helper()
	described := describeRows(t, g.Scanner)
	if err := g.Finish(); err != nil {
		t.Fatal(err)
	}
	return append(described, describeRows(t, g.Scanner)...)
}

func openGrowing(text string) *input.Reader {
	in := input.FromText("text", text)
	in.HoldUnterminated()
	return in
}

// A restart reads a followed file with its stored sample, and must see the rows that the first run saw.
func TestAStoredSampleReadsItsFileAlike(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	tops := []string{"", "name,x,y\n", "A title\n\nname,x,y\n", "name,x,y\n,cm,kg\n", "# name,x,y\n"}
	irregularLines := []string{"\n", "# note\n", "Total,3,4\n", "ann,,\n", "\"a\nb\",1.5,2.5\n", "\"", "1", ",", "NA,1,2\n", "Source: a survey\n"}
	texts := []string{
		"# name,x,y\nuser 91,4.5,7\n,user 65,7.5,",
		"name,x,y\nuser 33,5.5,2\nuser 62,6.5,8\nTotal,3,4\nuser 31,0.5,0\nTotal,3,4\nuser 45,5.5,5",
		"A title\n\nname;x;y\nuser 63;6.5;0\nuser 75;2.5;8\nuser 36;3.5;0\n\"user 40;1.5;3\nNA;1;2\nuser 28;0.5;6\nann;;\n" +
			"user 97;4.5;3\n1user 70;0.5;1\nuser 75;1.5;4\nuser 4;5.5;7\n;user 95;8.5;1\nTotal;3;4\n",
	}
	for range 300 {
		text := tops[random.IntN(len(tops))]
		for range 1 + random.IntN(12) {
			if text += fmt.Sprintf("user %d,%d.5,%d\n", random.IntN(99), random.IntN(9), random.IntN(9)); random.IntN(4) == 0 {
				text += irregularLines[random.IntN(len(irregularLines))]
			}
		}
		text = strings.ReplaceAll(text, ",", []string{",", ";", "\t"}[random.IntN(3)])
		texts = append(texts, text[:len(text)-random.IntN(3)])
	}
	for _, text := range texts {
		first, err := ScanGrowing(openGrowing(text), Options{})
		if err != nil {
			continue
		}
		sample := first.Sample(Options{})
		expected := describeAllRows(t, first)
		again, err := ScanSuccessor(openGrowing(text), sample, "", Options{Match: &first.Schema})
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if described := describeAllRows(t, again.GrowingScanner); !slices.Equal(described, expected) || again.NonRows != first.NonRows {
			t.Errorf("%q: %v and %d non-rows, expected %v and %d", text, described, again.NonRows, expected, first.NonRows)
		}
	}
}

func TestASuccessorCompletesOnlyACutRecord(t *testing.T) {
	sample := Sample{Top: []byte("x,y\n"), Rows: []byte("1.5,2.5\n")}
	options := Options{Match: &Schema{Columns: []string{"x", "y"}}}
	for _, c := range []struct {
		remainder, text, expected string
	}{
		{"1.5,2", ".25\n", "[1.5 2.25]"},
		{"1", "0.5,2.5\n", "[10.5 2.5]"},
		{"1.5,2", "3.5,4.5\n", "[3.5 4.5]"},
		{"1", "x,y\n3.5,4.5\n", "[3.5 4.5]"},
	} {
		next, err := ScanSuccessor(openGrowing(c.text), sample, c.remainder, options)
		if err != nil {
			t.Fatal(err)
		}
		if described := describeAllRows(t, next.GrowingScanner); !slices.Equal(described, []string{c.expected}) {
			t.Errorf("%+v: %v", c, described)
		}
	}
}
