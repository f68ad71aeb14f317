package event

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// naiveSkeleton is the oracle of [skeleton.set]: it reads one byte at a time.
func naiveSkeleton(line []byte) (text []byte, cut []int32) {
	line, cut = blankColours(slices.Clone(line)), []int32{0}
	for i := 0; i < len(line); {
		end := max(skip(line, i, isDigit|isLetter), i+1)
		run, seen := slices.Clone(line[i:end]), uint8(0)
		for _, c := range run {
			seen |= byteClass[c]
		}
		switch {
		case seen&isDigit == 0:
		case seen&isBeyondHex == 0 || byteClass[run[0]] == isDigit:
			run = []byte{markNumber}
		default:
			run = run[:markWord(run, line[i:end], end < len(line) && line[end] == '=')]
		}
		if text, i = append(text, run...), end; seen&isDigit != 0 {
			cut = append(cut, int32(i-len(text)))
		}
	}
	return text, cut
}

func TestSkeletonEqualsItsOracle(t *testing.T) {
	parts := []string{"0", "9", "123456789", "a", "F", "z", "Decoder", " ", "=", "/", ":", "\x1b", "\x1b[1;31m", "\xb0", "\xb9", "\x9b", "\x1c", "汉"}
	random := rand.New(rand.NewPCG(1, 1))
	var s skeleton
	for range 20_000 {
		var line []byte
		for range random.IntN(60) {
			line = append(line, parts[random.IntN(len(parts))]...)
		}
		s.set(line)
		if text, cut := naiveSkeleton(line); string(s.text) != string(text) || !slices.Equal(s.cut, cut) {
			t.Fatalf("%q gives %q and %v, expected %q and %v", line, s.text, s.cut, text, cut)
		}
	}
}
