//go:build amd64 && !purego

package scan

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var vectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// The kernels load up to reach bytes on either side of what they read. Outside a text
// that is safe within the same page, and those bytes never change an answer.
const reach, page = 33, 4096

func inPage(b *byte) uintptr { return uintptr(unsafe.Pointer(b)) % page }

// quickNumbers is [Numbers] for rows of cols values, and may stop at any number.
func quickNumbers(text string, i int, values []float64, cols int, mark, separator byte) (n, end int) {
	start, last := unsafe.StringData(text[i:]), len(text)-i-reach
	if !vectors || last < 0 || len(values) == 0 || i < reach && inPage(start) < reach {
		return 0, 0
	}
	n, end = numbersAVX2(start, last, values, cols, mark, separator, &fives[0].divisor)
	return n, i + end
}

func match(line string, steps []step) (ok, escapes bool) {
	if !vectors || inPage(unsafe.StringData(line[len(line)-1:])) >= page-reach {
		return matchPortable(line, steps)
	}
	return matchAVX2(line, &steps[0].text[0], len(steps), &inBare)
}
