package kdtree

import (
	"encoding/binary"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/quarry/quarry/algos/rows"
)

// Places numbers the different rows of data in order of first appearance, and
// returns each row's number. It tells them apart by a 128-bit hash.
func Places(data rows.Block) []int {
	ids := make([]int, data.Len())
	numberRows(data, func(row, id int) { ids[row] = id })
	return ids
}

// Distinct returns the index of the first of each set of equal rows.
func Distinct(data rows.Block) (which []int) {
	numberRows(data, func(row, id int) {
		if id == len(which) {
			which = append(which, row)
		}
	})
	return which
}

// numberRows passes visit each row's index and its number as in [Places].
func numberRows(data rows.Block, visit func(row, id int)) {
	const maxSizeHint = 1 << 18 // Most rows of a large table may be repeats.
	seen := make(map[xxh3.Uint128]int, min(data.Len(), maxSizeHint))
	var key []byte
	for row := range data.Len() {
		key = key[:0]
		for _, v := range data.Row(row) {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(v))
		}
		hash := xxh3.Hash128(key)
		id, known := seen[hash]
		if !known {
			id = len(seen)
			seen[hash] = id
		}
		visit(row, id)
	}
}
