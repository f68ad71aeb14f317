package record

import (
	"math/rand/v2"
	"testing"
)

// editDistance is the textbook table for optimal string alignment.
func editDistance(a, b []rune) int {
	var d [8][8]int
	for i := range len(a) + 1 {
		for j := range len(b) + 1 {
			if d[i][j] = i + j; i == 0 || j == 0 {
				continue
			}
			d[i][j] = min(d[i-1][j], d[i][j-1], d[i-1][j-1]) + 1
			if a[i-1] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-1][j-1])
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}

func TestWithinEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func() (word []rune) {
		for range random.IntN(7) {
			word = append(word, []rune("abéя")[random.IntN(4)])
		}
		return word
	}
	for range 20_000 {
		a, b, edits := draw(), draw(), random.IntN(3)
		if got := withinEdits([]byte(string(a)), []byte(string(b)), edits); got != (editDistance(a, b) <= edits) {
			t.Fatalf("%q and %q within %d edits: got %t", string(a), string(b), edits, got)
		}
	}
}
