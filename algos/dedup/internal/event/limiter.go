package event

import (
	"cmp"
	"slices"
)

// slotLimiter bounds the variants of a shape by finding its slots that have overflowed.
// Such a slot overflows in the whole input too, so the partitioning does not affect the result.
type slotLimiter struct {
	slots []limitedSlot // sorted
}

type limitedSlot struct {
	slot          observation
	hasOverflowed bool
	distinct      []uint64
}

// find returns the index of a slot, or the index at which to insert it. It tries the index guess first.
func (l *slotLimiter) find(slot observation, guess int) (index int, isKnown bool) {
	if guess < len(l.slots) && l.slots[guess].slot == slot {
		return guess, true
	}
	return slices.BinarySearchFunc(l.slots, slot, func(s limitedSlot, slot observation) int { return cmp.Compare(s.slot, slot) })
}

// markFields sets hasOverflowed in the fields whose slot has.
func (l *slotLimiter) markFields(fields []field) {
	for i := range fields {
		if index, isKnown := l.find(fields[i].slot(), i); isKnown {
			fields[i].hasOverflowed = l.slots[index].hasOverflowed
		}
	}
}

func (l *slotLimiter) add(observations []uint64) {
	const maxSlotCount = 1024
	for i, o := range observations {
		slot := observation(o).slot()
		index, isKnown := l.find(slot, i)
		if !isKnown && len(l.slots) == maxSlotCount {
			continue
		}
		if !isKnown {
			l.slots = slices.Insert(l.slots, index, limitedSlot{slot: slot})
		}
		s := &l.slots[index]
		if s.hasOverflowed || slices.Contains(s.distinct, o) {
			continue
		}
		if s.distinct = append(s.distinct, o); len(s.distinct) > slot.role().maxDistinct() {
			s.hasOverflowed, s.distinct = true, nil
		}
	}
}
