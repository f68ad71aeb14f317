// Command generate writes the assembly of package kernel. It is a module of its
// own so that users of the library do not depend on avo.
package main

import (
	. "github.com/mmcloughlin/avo/build"
)

// tileRows must equal kernel.TileRows.
const tileRows = 32

// pageBytes is how far ahead a sequential read prefetches: the processor's own
// prefetcher stops at the end of each page.
const pageBytes = 4096

// generators holds one function for each family of kernels. Each file adds its own.
var generators []func()

func main() {
	ConstraintExpr("amd64,!purego")
	for _, generate := range generators {
		generate()
	}
	Generate()
}
