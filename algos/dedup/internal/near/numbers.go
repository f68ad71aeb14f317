package near

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// Numbers numbers distinct hashes in order of arrival. The zero value is empty.
type Numbers struct {
	// Hashes holds the low and the high half of each.
	Hashes []uint64
	slots  []uint64 // part of a hash above its number, from 1
}

// NewNumbers returns an empty table with room for n hashes.
func NewNumbers(n int) Numbers {
	return Numbers{make([]uint64, 0, 2*n), make([]uint64, powerOfTwo(3*n/2+1))}
}

// Reset empties the table, and keeps its room if that is enough for so many hashes.
func (n *Numbers) Reset(room int) {
	if cap(n.Hashes) < 2*room {
		*n = NewNumbers(room)
		return
	}
	n.Hashes = n.Hashes[:0]
	clear(n.slots)
}

// Len returns how many hashes have a number.
func (n *Numbers) Len() int { return len(n.Hashes) / 2 }

// Of returns the number of a hash whose low half is well mixed, and whether it is new.
func (n *Numbers) Of(hash xxh3.Uint128) (number int32, isNew bool) {
	if 4*n.Len() >= 3*len(n.slots) {
		n.grow()
	}
	tag, mask := hash.Lo>>32, uint64(len(n.slots)-1)
	for at := tag & mask; ; at = (at + 1) & mask {
		slot := n.slots[at]
		if slot == 0 {
			n.Hashes = append(n.Hashes, hash.Lo, hash.Hi)
			n.slots[at] = tag<<32 | uint64(n.Len())
			return int32(n.Len() - 1), true
		}
		if i := int(uint32(slot)) - 1; slot>>32 == tag && n.Hashes[2*i] == hash.Lo && n.Hashes[2*i+1] == hash.Hi {
			return int32(i), false
		}
	}
}

func (n *Numbers) grow() {
	slots := make([]uint64, max(256, 2*len(n.slots)))
	mask := uint64(len(slots) - 1)
	for _, slot := range n.slots {
		if slot == 0 {
			continue
		}
		at := slot >> 32 & mask
		for slots[at] != 0 {
			at = (at + 1) & mask
		}
		slots[at] = slot
	}
	n.slots, n.Hashes = slots, slices.Grow(n.Hashes, 3*len(slots)/2-len(n.Hashes))
}
