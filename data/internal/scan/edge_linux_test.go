package scan

import (
	"os"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The assembly loads bytes beside a text. It must keep off the pages around it.
func TestTextAtTheEdgeOfMemory(t *testing.T) {
	size := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 3*size, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Munmap(memory) }()
	room := memory[size : 2*size]
	if err := unix.Mprotect(room, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	var shape Shape
	shape.Add(`[""]`, 2, 2, Quoted)
	shape.Add(`[""]`, 4, 4, Nothing)
	for gap := range 40 {
		for _, atEnd := range []bool{false, true} {
			place := func(text string) string {
				at := gap
				if atEnd {
					at = size - gap - len(text)
				}
				return unsafe.String(&room[at], copy(room[at:], text))
			}
			values := make([]float64, 30)
			if n, _ := Numbers(place("0000000000000001,"+strings.Repeat("1,", 28)+"1\n"), 0, values, '.', ','); n == 0 || values[0] != 1 {
				t.Errorf("gap %d: got %v", gap, values[:n])
			}
			if ok, _ := shape.Match(place(`["a"]`)); !ok {
				t.Errorf("gap %d: no match", gap)
			}
		}
	}
}
