package event

import (
	"context"
	"slices"

	"github.com/quarry/quarry/algos/dedup/internal/near"
	"github.com/quarry/quarry/algos/engine"
)

// Partition is what [Scan] found in a partition.
type Partition struct {
	Shapes   Shapes
	Variants Variants
	// LineCounts holds each variant's number of lines.
	LineCounts engine.Kept[int32]
}

// Selection says which lines are kept. Kept lines are numbered in input order.
type Selection struct {
	// KeptOf holds, by partition and variant, the kept line that stands for the variant's lines.
	KeptOf [][]int32
	// Events holds each kept line's event.
	Events []int32
	// Outcomes lists the distinct outcomes of each event, in order of appearance.
	Outcomes []Outcome
	// Deviations lists, with no severity, the lines within an outcome that differ from a slot's usual value.
	Deviations []Outcome
}

// Outcome is the lines of an event that have the same level, codes and results.
type Outcome struct {
	LineCount int64
	FirstKept int32
	Severity  Severity
}

// selector visits variants in input order, and keeps the first line of each outcome, and
// the first with each covered value within an outcome.
type selector struct {
	Selection
	table slotTable
	// joinedTo holds the earlier event that may stand for each event, or the event itself.
	joinedTo []int32

	outcomeOf map[[2]uint64]int32 // by event and signature
	keptWith  map[[2]uint64]int32 // by outcome and covered value
	// keptCombinations holds each kept line by the hash of its outcome and all its covered values.
	keptCombinations map[uint64]int32
	covered          []slotValue
	// deviationOf holds an index in Deviations by its kept line.
	deviationOf map[int32]int
}

// Select chooses the lines to keep. A line is dropped in favour of one of its own event or
// of the event joinedTo[event], and only if both have the same outcome. ctx is a task's.
func (e *Events) Select(ctx context.Context, parts []Partition, joinedTo []int32) (*Selection, error) {
	var err error
	variantCounts := e.countVariants(joinedTo)
	isAlone := func(event int32) bool { return variantCounts[joinedTo[event]] == 1 }
	s := &selector{
		joinedTo: joinedTo, outcomeOf: map[[2]uint64]int32{}, keptWith: map[[2]uint64]int32{},
		keptCombinations: map[uint64]int32{}, deviationOf: map[int32]int{},
	}
	s.Events, s.Outcomes = make([]int32, 0, e.Len()), make([]Outcome, 0, e.Len())
	resolved := make([]resolvedVariants, len(parts))
	for i, part := range parts {
		if resolved[i], err = s.table.addPartition(ctx, e, i, part, isAlone); err != nil {
			return nil, err
		}
	}
	for i := range s.table.slots {
		s.table.slots[i].treatment = s.table.slots[i].decide()
	}
	for i, part := range parts {
		if err := s.selectPartition(ctx, part, e.Of[i], resolved[i], isAlone); err != nil {
			return nil, err
		}
		resolved[i] = resolvedVariants{}
	}
	return &s.Selection, nil
}

// selectPartition appends to KeptOf. An event that isAlone has one variant, and so needs no comparison.
func (s *selector) selectPartition(ctx context.Context, part Partition, eventOf []int32, resolved resolvedVariants, isAlone func(event int32) bool) error {
	lineCounts, err := part.LineCounts.Load(ctx)
	if err != nil {
		return err
	}
	keptOf, start := make([]int32, len(lineCounts)), 0
	s.KeptOf = append(s.KeptOf, keptOf)
	return part.Variants.each(ctx, func(index int, v variant) {
		event, end := eventOf[index], resolved.ends[index]
		var outcome, kept int32
		if isAlone(event) {
			outcome = s.addOutcome(event, v.findSeverity())
			kept = s.Outcomes[outcome].FirstKept
		} else {
			outcome, kept = s.selectVariant(event, v, resolved.values[start:end])
		}
		s.Outcomes[outcome].LineCount += int64(lineCounts[index])
		if deviation, ok := s.deviationOf[kept]; ok {
			s.Deviations[deviation].LineCount += int64(lineCounts[index])
		}
		keptOf[index], start = kept, end
	})
}

// countVariants returns, up to 2, the number of variants of each event and those joined to it.
func (e *Events) countVariants(joinedTo []int32) []uint8 {
	counts := make([]uint8, e.Len())
	for _, events := range e.Of {
		for _, event := range events {
			counts[joinedTo[event]] = min(counts[joinedTo[event]]+1, 2)
		}
	}
	return counts
}

// findSeverity returns the severity of a variant that is its event's only one.
func (v variant) findSeverity() Severity {
	severity := v.severity
	for _, o := range v.observations {
		if role := observation(o).role(); role >= roleStatus {
			severity = max(severity, valueSeverity(role, observation(o).value()))
		}
	}
	return severity
}

func (s *selector) keepLine(event int32) int32 {
	s.Events = append(s.Events, event)
	return int32(len(s.Events) - 1)
}

func (s *selector) addOutcome(event int32, severity Severity) int32 {
	s.Outcomes = append(s.Outcomes, Outcome{FirstKept: s.keepLine(event), Severity: severity})
	return int32(len(s.Outcomes) - 1)
}

// selectVariant returns a variant's outcome, and the kept line that stands for it.
func (s *selector) selectVariant(event int32, v variant, values []slotValue) (outcome, kept int32) {
	isJoined := s.joinedTo[event] != event
	signature, severity := s.applyTreatments(v, values, isJoined)
	outcome, isKnown := s.outcomeOf[[2]uint64{uint64(event), signature}]
	if !isKnown && isJoined && len(s.covered) == 0 {
		outcome, isKnown = s.outcomeOf[[2]uint64{uint64(s.joinedTo[event]), signature}]
	}
	if !isKnown {
		outcome = s.addOutcome(event, severity)
		s.outcomeOf[[2]uint64{uint64(event), signature}] = outcome
	}
	if kept = s.Outcomes[outcome].FirstKept; len(s.covered) == 0 {
		return outcome, kept
	}
	combination := uint64(outcome)
	for _, value := range s.covered {
		combination = near.Mix(near.Mix(combination) + uint64(value))
	}
	if same, ok := s.keptCombinations[combination]; ok {
		return outcome, same
	}
	if isKnown {
		if rarest, isCovered := s.findRarestMatch(outcome); isCovered {
			return outcome, rarest
		}
		kept = s.keepLine(event)
		if slices.ContainsFunc(s.covered, s.table.isDeviation) {
			s.deviationOf[kept] = len(s.Deviations)
			s.Deviations = append(s.Deviations, Outcome{FirstKept: kept})
		}
	}
	s.keptCombinations[combination] = kept
	for _, value := range s.covered {
		key := [2]uint64{uint64(outcome), uint64(value)}
		if _, ok := s.keptWith[key]; !ok {
			s.keptWith[key] = kept
		}
	}
	return outcome, kept
}

// applyTreatments returns the variant's whole signature and its severity, and sets s.covered.
func (s *selector) applyTreatments(v variant, values []slotValue, isJoined bool) (signature uint64, severity Severity) {
	signature, severity, s.covered = v.signature, v.severity, s.covered[:0]
	for _, value := range values {
		switch slot := &s.table.slots[value.slotIndex()]; slot.treatment {
		case splitByValue:
			signature = near.Mix(signature + value.value() + 1)
			if slot.role >= roleStatus || slot.hasGoodReply {
				severity = max(severity, valueSeverity(max(slot.role, roleStatus), value.value()))
			}
		case splitByClass:
			class := overflowed + valueClass(value.value())
			signature = near.Mix(signature + class)
			severity = max(severity, valueSeverity(slot.role, class))
		case coverZero:
			s.covered = append(s.covered, value>>valueBits<<valueBits|slotValue(min(1, valueClass(value.value()))))
		case coverValues:
			if !isJoined || slot.distinctCount > 1 {
				s.covered = append(s.covered, value)
			}
		}
	}
	return signature + uint64(severity), severity
}

// findRarestMatch returns the kept line that has the rarest of s.covered, if every one of them is in a kept line.
func (s *selector) findRarestMatch(outcome int32) (kept int32, isCovered bool) {
	minCount := 0
	for i, value := range s.covered {
		line, ok := s.keptWith[[2]uint64{uint64(outcome), uint64(value)}]
		if !ok {
			return 0, false
		}
		if count := s.table.countLines(value); i == 0 || count < minCount {
			kept, minCount = line, count
		}
	}
	return kept, true
}
