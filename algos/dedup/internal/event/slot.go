package event

import (
	"context"
	"errors"

	"github.com/zeebo/xxh3"

	"github.com/quarry/quarry/algos/dedup/internal/near"
)

// treatment says how a slot's values affect which lines are kept.
type treatment uint8

const (
	ignoreValues treatment = iota
	// coverZero keeps a line with zero and a line without.
	coverZero
	// coverValues keeps a line with each value.
	coverValues
	// splitByClass and splitByValue make the class or the value part of the outcome,
	// so a line is kept for each combination with the other such slots.
	splitByClass
	splitByValue
)

// slotStats describes the values in one slot of an event, over the whole input.
type slotStats struct {
	role      role
	treatment treatment

	lineCount, zeroCount, modeCount int
	distinctCount                   int
	hasOverflowed                   bool
	// Whether it has a reply code below 400, one from 400 up, and a value that is neither nor zero.
	hasGoodReply, hasFailedReply, hasOtherValue bool
	// hasNonLevel says that some value is on no scale of numeric levels.
	hasNonLevel bool
}

// decide returns the slot's treatment. Outcomes are few and recur, while ids and
// measurements spread over many values. The stronger the line's own evidence, which is
// the role, the less of that is required.
func (s *slotStats) decide() treatment {
	const maxWords, maxStatuses, maxNames = 8, 64, 128
	modeReaches := func(share float64) bool {
		return !s.hasOverflowed && s.modeCount > 1 && 2*(s.distinctCount-1) <= s.lineCount && float64(s.modeCount) >= share*float64(s.lineCount)
	}
	hasAtMost := func(count int) bool { return !s.hasOverflowed && s.distinctCount <= count }
	isReply := !s.hasOverflowed && !s.hasOtherValue && s.hasFailedReply
	switch {
	case isReply, s.role >= roleErrorCode && !s.hasOverflowed:
		return splitByValue
	case s.role >= roleStatus && (hasAtMost(maxStatuses) || modeReaches(0.25)):
		return splitByValue
	case s.role >= roleStatus:
		return splitByClass
	case s.role <= roleOrdinal && modeReaches(0.75), !s.hasOverflowed && !s.hasNonLevel:
		return coverValues
	case s.role == roleOrdinal:
		return ignoreValues
	case s.role > roleOrdinal && (modeReaches(0.25) || hasAtMost(1)), s.role == roleWord && hasAtMost(maxWords), s.role == roleName && hasAtMost(maxNames):
		return coverValues
	case 4*s.zeroCount < s.lineCount:
		return ignoreValues
	case hasAtMost(maxWords):
		return coverValues
	}
	return coverZero
}

// slotTable holds the statistics of the slots of all events.
type slotTable struct {
	slotNumbers near.Numbers
	slots       []slotStats
	// valueNumbers numbers the pairs of a slot and a value, and valueCounts holds their lines.
	valueNumbers near.Numbers
	valueCounts  []int
}

// slotValue is an observation, with its slot resolved to an index in a [slotTable].
type slotValue uint64

const maxSlots = 1 << (64 - valueBits)

func (v slotValue) slotIndex() int { return int(v >> valueBits) }
func (v slotValue) value() uint64  { return observation(v).value() }

func pairKey(a, b uint64) xxh3.Uint128 { return xxh3.Uint128{Lo: near.Mix(near.Mix(a) + b), Hi: b} }

// add counts lineCount lines of an event with an observation at a position in its pattern.
func (t *slotTable) add(event int32, position uint64, o observation, lineCount int) slotValue {
	index, isNew := t.slotNumbers.Of(pairKey(uint64(event), position<<32|uint64(o<<wordBits>>(wordBits+valueBits))))
	if isNew {
		t.slots = append(t.slots, slotStats{role: o.role()})
	}
	s, value := &t.slots[index], o.value()
	resolved := slotValue(index)<<valueBits | slotValue(value)
	s.lineCount += lineCount
	if valueClass(value) == 0 {
		s.zeroCount += lineCount
	}
	if s.hasOverflowed = s.hasOverflowed || value >= overflowed && value < hashFlag; s.hasOverflowed {
		return resolved
	}
	number, isNew := t.valueNumbers.Of(pairKey(0, uint64(resolved)))
	if isNew {
		t.valueCounts = append(t.valueCounts, 0)
		s.distinctCount++
		s.hasOverflowed = s.distinctCount > s.role.maxDistinct()
		s.hasOtherValue = s.hasOtherValue || !isReplyCode(value) && value != 0
		s.hasNonLevel = s.hasNonLevel || !mayBeNumericLevel(value, s.role)
		s.hasGoodReply = s.hasGoodReply || isReplyCode(value) && value < 400
		s.hasFailedReply = s.hasFailedReply || isReplyCode(value) && value >= 400
	}
	t.valueCounts[number] += lineCount
	if value != notCode {
		s.modeCount = max(s.modeCount, t.valueCounts[number])
	}
	return resolved
}

// countLines returns the number of lines with a value that its slot covers.
func (t *slotTable) countLines(v slotValue) int {
	switch s := &t.slots[v.slotIndex()]; {
	case s.treatment == coverValues:
		number, _ := t.valueNumbers.Of(pairKey(0, uint64(v)))
		return t.valueCounts[number]
	case v.value() == 0:
		return s.zeroCount
	default:
		return s.lineCount - s.zeroCount
	}
}

// isDeviation reports whether a covered value is not the one that nine in ten of its slot's lines have.
func (t *slotTable) isDeviation(v slotValue) bool {
	s := &t.slots[v.slotIndex()]
	usualCount := max(s.modeCount, s.zeroCount)
	if s.hasOverflowed {
		usualCount = s.zeroCount
	}
	return 10*usualCount >= 9*s.lineCount && t.countLines(v) < usualCount
}

// alignment relates a shape's words to its event's pattern.
type alignment struct {
	// positions holds the position after each number of the shape's words: the number of the
	// pattern's words so far, above 16 bits that count the words since then. It is nil if no word varies.
	positions []uint32
	// varying holds the words that the pattern lacks.
	varying []observation
}

func (a *alignment) position(o observation) uint64 {
	if a.positions == nil {
		return uint64(o.wordCount()) << 16
	}
	return uint64(a.positions[o.wordCount()])
}

func alignShape(shape, pattern []token) (a alignment) {
	countWords := func(tokens []token) (count int) {
		for _, t := range tokens {
			if !t.isValue() {
				count++
			}
		}
		return count
	}
	wordCount := countWords(shape)
	if wordCount == countWords(pattern) {
		return a
	}
	a.positions = make([]uint32, 1, wordCount+1)
	position := uint32(0)
	for _, t := range shape {
		if t.isValue() {
			continue
		}
		for len(pattern) > 0 && pattern[0].isValue() {
			pattern = pattern[1:]
		}
		if len(pattern) > 0 && pattern[0] == t {
			pattern, position = pattern[1:], (position>>16+1)<<16
		} else {
			// The last field index is reserved for a word, which ends its run of fields.
			slot := newSlot(len(a.positions)-1, 1<<fieldBits-1, roleWord)
			a.varying = append(a.varying, slot|observation(uint64(t)>>(64-valueBits)|hashFlag))
			position++
		}
		a.positions = append(a.positions, position)
	}
	return a
}

// resolvedVariants holds the slot values of a partition's variants end to end.
type resolvedVariants struct {
	values []slotValue
	ends   []int
}

var errTooManySlots = errors.New("the log's events have more than 16 million variables in all; split the input")

// addPartition counts a partition's observations, except in the events for which skip is true.
func (t *slotTable) addPartition(ctx context.Context, e *Events, index int, part Partition, skip func(event int32) bool) (resolvedVariants, error) {
	eventOf, alignments := e.ofShape[index], map[int32]alignment{}
	err := part.Shapes.each(ctx, func(i int, shape []token) {
		if event := eventOf[i]; !skip(event) {
			if a := alignShape(shape, e.patterns.at(int(event))); a.positions != nil {
				alignments[int32(i)] = a
			}
		}
	})
	lineCounts, countsErr := part.LineCounts.Load(ctx)
	if err := errors.Join(err, countsErr); err != nil {
		return resolvedVariants{}, err
	}
	resolved := resolvedVariants{ends: make([]int, part.Variants.Len())}
	err = part.Variants.each(ctx, func(i int, v variant) {
		if event := eventOf[v.shape]; !skip(event) {
			a := alignments[v.shape]
			for _, o := range v.observations {
				resolved.values = append(resolved.values, t.add(event, a.position(observation(o)), observation(o), int(lineCounts[i])))
			}
			for _, o := range a.varying {
				resolved.values = append(resolved.values, t.add(event, a.position(o), o, int(lineCounts[i])))
			}
		}
		resolved.ends[i] = len(resolved.values)
	})
	if err == nil && len(t.slots) > maxSlots {
		err = errTooManySlots
	}
	return resolved, err
}
