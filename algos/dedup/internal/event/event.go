// Package event groups raw log lines by the event that printed them.
//
// Workers reduce each line to its shape: its words, with a mark for each run of
// values. What is a value by its spelling or by the word before it is decided
// there, from the line alone. One task then compares the distinct shapes to
// learn which other words are values. Shapes that come out equal are one event.
//
// Which lines are kept is a separate question. Workers also record the values that
// may be outcomes, such as levels, statuses and error names. The same task judges
// each such slot by its role in the line and by its values in the whole input, and
// keeps a line for each outcome of an event.
package event

import (
	"context"
	"errors"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/quarry/quarry/algos/dedup/internal/near"
	"github.com/quarry/quarry/algos/engine"
)

// Lines calls visit with each line of a partition, in order and without its line
// end. visit does not keep or change the bytes.
type Lines func(visit func(line []byte)) error

// Events is what was learnt from a log. Events are numbered in order of appearance.
type Events struct {
	// Of holds the event of each variant, by partition.
	Of [][]int32

	ofShape  [][]int32
	patterns shapeList
}

// Shapes is a partition's distinct shapes, which an engine holds.
type Shapes struct {
	Tokens engine.Kept[uint64]
	Ends   engine.Kept[int64]
}

// Len returns the number of shapes.
func (s Shapes) Len() int { return s.Ends.Len() }

// reinterpret views tokens as the integers that an engine keeps, or the reverse, without a copy.
func reinterpret[To, From ~uint64](values []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

func keepShapes(ctx context.Context, list shapeList) (Shapes, error) {
	tokens, ends := slices.Clone(reinterpret[uint64](list.Tokens)), make([]int64, list.len())
	for i, end := range list.Ends {
		ends[i] = int64(end)
	}
	keptTokens, err := engine.Keep(ctx, tokens)
	keptEnds, endsErr := engine.Keep(ctx, ends)
	return Shapes{keptTokens, keptEnds}, errors.Join(err, endsErr)
}

// each calls visit with each shape, which it must not change.
func (s Shapes) each(ctx context.Context, visit func(i int, shape []token)) error {
	tokens, err := s.Tokens.Load(ctx)
	ends, endsErr := s.Ends.Load(ctx)
	if err := errors.Join(err, endsErr, context.Cause(ctx)); err != nil {
		return err
	}
	start := int64(0)
	for i, end := range ends {
		visit(i, reinterpret[token](tokens[start:end]))
		start = end
	}
	return nil
}

// memo remembers what was worked out for a skeleton.
type memo[T any] struct {
	numbers near.Numbers
	values  []T
}

// of returns the value for a skeleton, calling work if it is new.
func (m *memo[T]) of(text []byte, work func() T) T {
	if len(m.values) == maxCachedSkeletons {
		m.numbers.Reset(maxCachedSkeletons)
		m.values = m.values[:0]
	}
	number, isNew := m.numbers.Of(xxh3.Hash128(text))
	if isNew {
		m.values = append(m.values, work())
	}
	return m.values[number]
}

// Find returns the events of a log, given its partitions. ctx is a task's.
func Find(ctx context.Context, parts []Partition) (_ *Events, err error) {
	var n, tokens int
	for _, part := range parts {
		n, tokens = n+part.Shapes.Len(), tokens+part.Shapes.Tokens.Len()
	}
	events, shapes := new(Events), newShapeSet(n, tokens)
	for _, part := range parts {
		of := make([]int32, part.Shapes.Len())
		if err := part.Shapes.each(ctx, func(i int, shape []token) { of[i] = shapes.add(shape) }); err != nil {
			return nil, err
		}
		events.ofShape = append(events.ofShape, of)
	}
	var eventOf []int32
	if events.patterns, eventOf, err = learn(ctx, shapes.shapeList); err != nil {
		return nil, err
	}
	for p, ofShape := range events.ofShape {
		for i, shape := range ofShape {
			ofShape[i] = eventOf[shape]
		}
		variantShapes, err := parts[p].Variants.Shapes.Load(ctx)
		if err != nil {
			return nil, err
		}
		ofVariant := make([]int32, len(variantShapes))
		for variant, shape := range variantShapes {
			ofVariant[variant] = ofShape[shape]
		}
		events.Of = append(events.Of, ofVariant)
	}
	return events, nil
}

// Len returns the number of events.
func (e *Events) Len() int { return e.patterns.len() }

// Words appends the hashes of the words that do not vary in an event, in order.
func (e *Events) Words(dst []uint64, event int) []uint64 {
	for _, t := range e.patterns.at(event) {
		if !t.isValue() {
			dst = append(dst, uint64(t&^flagBits))
		}
	}
	return dst
}
