package dupgen_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/quarry/quarry/data/dupgen"
)

func Example() {
	log := dupgen.Generate(1000, 1)
	fmt.Println(len(log.Lines), len(log.Records()[0]), len(log.Draw(10, 1).Lines))
	// Output: 1000 5 10
}

func TestAShorterLogIsTheStartOfALonger(t *testing.T) {
	short, long := dupgen.Generate(100, 7), dupgen.Generate(200, 7)
	if !slices.Equal(short.Lines, long.Lines[:100]) || !slices.Equal(short.Labels, long.Labels[:100]) {
		t.Error("the logs differ")
	}
	if slices.Equal(short.Lines, dupgen.Generate(100, 8).Lines) {
		t.Error("the seed changes nothing")
	}
}

func TestTheMixOfLines(t *testing.T) {
	const n = 20_000
	log := dupgen.Generate(n, 1)
	sizes, labelOf := map[int]int{}, map[string]int{}
	for i, line := range log.Lines {
		if strings.Count(line, ",") != len(dupgen.Columns)-1 {
			t.Fatalf("%q has the wrong number of fields", line)
		}
		if label, seen := labelOf[line]; seen && label != log.Labels[i] {
			t.Fatalf("%q has two labels", line)
		}
		labelOf[line] = log.Labels[i]
		sizes[log.Labels[i]]++
	}
	unique := 0
	for _, size := range sizes {
		if size == 1 {
			unique++
		}
	}
	if inexact := len(labelOf) - len(sizes); unique < n/5 || inexact < n/5 {
		t.Errorf("%d unique lines and %d inexact duplicates, want a fifth of %d or more of each", unique, inexact, n)
	}
}

func TestGBKLosesNothing(t *testing.T) {
	log := dupgen.Generate(3000, 1)
	var file bytes.Buffer
	if err := log.WriteGBK(&file); err != nil {
		t.Fatal(err)
	}
	text, err := simplifiedchinese.GBK.NewDecoder().String(file.String())
	if err != nil || text != strings.Join(log.Lines, "\n")+"\n" {
		t.Errorf("the file does not decode to the lines: %v", err)
	}
}
