package event

import (
	"cmp"
	"context"
	"errors"
	"math/bits"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/quarry/quarry/algos/dedup/internal/near"
	"github.com/quarry/quarry/algos/engine"
)

// Variants is a partition's distinct combinations of a shape and possible outcomes, in
// order of appearance. An engine holds them.
type Variants struct {
	// Shapes holds each variant's index among the partition's shapes.
	Shapes engine.Kept[int32]
	// Records holds, for each variant, a header, the signature and the observations.
	// The header is the number of observations above 8 bits of severity.
	Records engine.Kept[uint64]
}

// Len returns the number of variants.
func (v Variants) Len() int { return v.Shapes.Len() }

// variant is one record of [Variants].
type variant struct {
	shape        int32
	severity     Severity
	signature    uint64
	observations []uint64
}

func (v Variants) each(ctx context.Context, visit func(index int, v variant)) error {
	shapes, err := v.Shapes.Load(ctx)
	records, recordsErr := v.Records.Load(ctx)
	if err := errors.Join(err, recordsErr, context.Cause(ctx)); err != nil {
		return err
	}
	for index, shape := range shapes {
		end := 2 + records[0]>>8
		visit(index, variant{shape, Severity(records[0]), records[1], records[2:end]})
		records = records[end:]
	}
	return nil
}

// scanner numbers the shapes and the variants of a partition's lines.
type scanner struct {
	reader
	shapes shapeSet
	states []shapeState // by shape

	// The cache of skeletons serves all the partitions of the input inputID. partition counts those.
	inputID   uint64
	partition int32
	skeletons near.Numbers
	cached    []skeletonEntry
	fields    []field
	tokens    []token

	variantOf, variantShapes []int32
	records                  []uint64
	// laterVariants numbers the variants that are not their shape's first, and laterIndexes holds their indexes.
	laterVariants near.Numbers
	laterIndexes  []int32
	limiters      []slotLimiter

	observations []uint64
}

// scanners lets one partition after another use the same buffers.
var scanners = sync.Pool{New: func() any { return new(scanner) }}

const minCapacity = 1 << 8

func (s *scanner) clearCache() {
	s.skeletons.Reset(minCapacity)
	s.cached, s.fields, s.tokens = s.cached[:0], s.fields[:0], s.tokens[:0]
}

func (s *scanner) startPartition(inputID uint64) {
	if s.partition++; s.inputID != inputID {
		s.inputID = inputID
		s.clearCache()
	}
	s.shapes.numbers.Reset(minCapacity)
	s.shapes.Tokens, s.shapes.Ends = s.shapes.Tokens[:0], s.shapes.Ends[:0]
	s.laterVariants.Reset(minCapacity)
	s.states, s.limiters = s.states[:0], s.limiters[:0]
	s.variantOf, s.variantShapes = s.variantOf[:0], s.variantShapes[:0]
	s.records, s.laterIndexes = s.records[:0], s.laterIndexes[:0]
}

type skeletonEntry struct {
	// The skeleton's fields are those from fieldStart up to fieldEnd. signature and severity are its layout's.
	fieldStart, fieldEnd int32
	signature            uint64
	// Its shape's tokens are those from tokenStart up to tokenEnd. There are none if it has no word.
	tokenStart, tokenEnd int32
	severity             Severity

	// The rest holds for one partition.
	partition, shape int32
	// lastVariant is that of its last line, or -1, and lastHash is the hash of that line's values.
	lastHash    uint64
	lastVariant int32
}

type shapeState struct {
	firstHash                  uint64
	firstVariant, variantCount int32
	// limiter is an index among the limiters, once variantCount is minLimitedVariants.
	limiter int32
}

const minLimitedVariants = 4

// Scan returns the distinct shapes and variants of some lines, and each line's variant. ctx is a task's.
// The partitions of one input share an inputID, and with it a cache, which does not affect the result.
func Scan(ctx context.Context, lines Lines, inputID uint64) (Shapes, Variants, []int32, error) {
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	s.startPartition(inputID)
	err := lines(func(line []byte) { s.variantOf = append(s.variantOf, s.scanLine(line)) })
	shapes, shapesErr := keepShapes(ctx, s.shapes.shapeList)
	variantShapes, variantsErr := engine.Keep(ctx, slices.Clone(s.variantShapes))
	records, recordsErr := engine.Keep(ctx, slices.Clone(s.records))
	return shapes, Variants{variantShapes, records}, slices.Clone(s.variantOf), cmp.Or(err, shapesErr, variantsErr, recordsErr)
}

// maxCachedSkeletons bounds a cache of skeletons, which is emptied when it is full.
const maxCachedSkeletons = 1 << 15

func (s *scanner) scanLine(line []byte) (variant int32) {
	s.set(line)
	const maxCachedTokens = 1 << 18
	if len(s.cached) == maxCachedSkeletons || len(s.tokens) > maxCachedTokens {
		s.clearCache()
	}
	index, isNew := s.skeletons.Of(xxh3.Hash128(s.text))
	if isNew {
		entry := s.readSkeleton()
		s.cached = append(reserve(s.cached, 1), entry)
	}
	entry := &s.cached[index]
	if entry.tokenStart == entry.tokenEnd {
		s.shape, s.observations = verbatimShape(s.shape, line), s.observations[:0]
		return s.findVariant(&skeletonEntry{shape: s.addShape(s.shape)}, 0)
	}
	if entry.partition != s.partition {
		s.attachToPartition(entry)
	}
	if hash := s.observe(line, s.fields[entry.fieldStart:entry.fieldEnd]); hash != entry.lastHash || entry.lastVariant < 0 {
		entry.lastHash, entry.lastVariant = hash, s.findVariant(entry, hash)
	}
	return entry.lastVariant
}

func (s *scanner) readSkeleton() (entry skeletonEntry) {
	if !s.read() {
		return entry
	}
	s.fields, s.tokens = reserve(s.fields, len(s.pieces)), reserve(s.tokens, len(s.shape))
	layout := s.readOutcome(s.fields)
	entry.signature, entry.severity = layout.signature, layout.severity
	entry.fieldStart, entry.fieldEnd = int32(len(s.fields)), int32(len(layout.fields))
	entry.tokenStart, entry.tokenEnd = int32(len(s.tokens)), int32(len(s.tokens)+len(s.shape))
	s.fields, s.tokens = layout.fields, append(s.tokens, s.shape...)
	return entry
}

// attachToPartition prepares an entry for its first line in a partition.
func (s *scanner) attachToPartition(entry *skeletonEntry) {
	entry.partition, entry.lastVariant = s.partition, -1
	entry.shape = s.addShape(s.tokens[entry.tokenStart:entry.tokenEnd])
	fields := s.fields[entry.fieldStart:entry.fieldEnd]
	for i := range fields {
		fields[i].hasOverflowed = false
	}
	if state := s.states[entry.shape]; state.variantCount >= minLimitedVariants {
		s.limiters[state.limiter].markFields(fields)
	}
}

func (s *scanner) addShape(tokens []token) int32 {
	shape := s.shapes.add(tokens)
	if int(shape) == len(s.states) {
		s.states = append(reserve(s.states, 1), shapeState{})
	}
	return shape
}

// observe sets s.observations from the line that was set last, and returns their hash.
func (s *scanner) observe(line []byte, fields []field) (hash uint64) {
	const multiplier = 0x9e3779b97f4a7c15
	observations := s.observations[:0]
	for i := range fields {
		f := &fields[i]
		o := f.observation
		if f.hasDigits() {
			o |= observation(parseValue(line[s.inLine(f.from):s.inLine(f.to)], o.role()))
		}
		if f.hasOverflowed {
			o = o.slot() | observation(overflowed+valueClass(o.value()))
		}
		observations = append(observations, uint64(o))
		high, low := bits.Mul64(hash^uint64(o), multiplier)
		hash = high ^ low
	}
	s.observations = observations
	return hash
}

// findVariant returns the index of the variant with an entry's layout and s.observations, whose hash is given.
func (s *scanner) findVariant(entry *skeletonEntry, hash uint64) int32 {
	state, index := &s.states[entry.shape], int32(len(s.variantShapes))
	hash += entry.signature + uint64(entry.severity)
	switch {
	case state.variantCount == 0:
		state.firstHash, state.firstVariant = hash, index
	case state.firstHash == hash:
		return state.firstVariant
	default:
		number, isNew := s.laterVariants.Of(pairKey(hash, uint64(entry.shape)))
		if !isNew {
			return s.laterIndexes[number]
		}
		s.laterIndexes = append(s.laterIndexes, index)
	}
	if state.variantCount++; state.variantCount == minLimitedVariants {
		state.limiter, s.limiters = int32(len(s.limiters)), append(s.limiters, slotLimiter{})
	}
	if state.variantCount >= minLimitedVariants {
		limiter := &s.limiters[state.limiter]
		limiter.add(s.observations)
		limiter.markFields(s.fields[entry.fieldStart:entry.fieldEnd])
	}
	s.variantShapes = append(s.variantShapes, entry.shape)
	s.records = append(reserve(s.records, 2+len(s.observations)), uint64(len(s.observations))<<8|uint64(entry.severity), entry.signature)
	s.records = append(s.records, s.observations...)
	return index
}
