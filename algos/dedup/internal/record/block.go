package record

import (
	"context"
	"errors"
	"math"

	"github.com/quarry/quarry/algos/engine"
)

// block is some records as tokens. Each record is parsed once, and each distinct
// token of a block is stored once, at a place in its dictionary.
type block struct {
	// By place: the token's hash, its [spelling], and how many of the file's records
	// hold it. One more spelling marks the end of the text.
	hashes, spellings []uint64
	holders           []int32
	text              []byte
	// places holds the records' tokens. Record i has those from starts[i] up to starts[i+1].
	places     []int32
	starts     []int64
	signatures []uint64
	// unique is the weight of a token that one record has.
	unique float32
}

// nextField is the place of a token that stands between fields, and weighs nothing.
const nextField = 0

// spelling is what is known of a token without reading its text. From the top, it
// holds the start of the text and then the traits, the kind, and the text's first
// and last byte.
type spelling uint64

const startShift = 18 + traitBits

func newSpelling(start int, text []byte, k kind, traits trait) spelling {
	return spelling(start)<<startShift | spelling(traits)<<18 | spelling(k)<<16 | spelling(text[0])<<8 | spelling(text[len(text)-1])
}

func (s spelling) start() int       { return int(s >> startShift) }
func (s spelling) kind() kind       { return kind(s >> 16 & 3) }
func (s spelling) has(t trait) bool { return trait(s>>18)&t != 0 }
func (s spelling) isNegative() bool { return byte(s>>8) == '-' }

// sharesEnd reports whether two texts have the same first byte or the same last.
func (s spelling) sharesEnd(t spelling) bool { return byte((s^t)>>8) == 0 || byte(s^t) == 0 }

func (b *block) len() int { return len(b.starts) - 1 }

func (b *block) kind(place int32) kind { return spelling(b.spellings[place]).kind() }

func (b *block) textAt(place int32) []byte {
	return b.text[spelling(b.spellings[place]).start():spelling(b.spellings[place+1]).start()]
}

// weight returns the bits that it takes to tell a token in this file.
func (b *block) weight(holders int32, k kind) float32 {
	const least = 0.1
	// As integers, positive floats compare without a branch.
	bits := max(int32(math.Float32bits(b.unique-log2(holders))), int32(math.Float32bits(least)))
	return math.Float32frombits(uint32(bits)) * weightOf[k&3]
}

// weightOf scales a token's weight. A word has about two ideographs.
var weightOf = [4]float32{word: 1, number: 1, ideograph: 0.5}

// log2 is exact at powers of two and linear between them.
func log2(n int32) float32 { return float32(int32(math.Float32bits(float32(n))))/(1<<23) - 127 }

// keptBlock is a [block] that an engine holds.
type keptBlock struct {
	Hashes, Spellings, Signatures engine.Kept[uint64]
	Holders, Places               engine.Kept[int32]
	Text                          engine.Kept[byte]
	Starts                        engine.Kept[int64]
}

func (b *block) keep(ctx context.Context) (k keptBlock, _ error) {
	var errs [6]error
	k.Hashes, errs[0] = keepCopy(ctx, b.hashes)
	k.Spellings, errs[1] = keepCopy(ctx, b.spellings)
	k.Holders, errs[2] = keepCopy(ctx, b.holders)
	k.Text, errs[3] = keepCopy(ctx, b.text)
	k.Places, errs[4] = keepCopy(ctx, b.places)
	k.Starts, errs[5] = keepCopy(ctx, b.starts)
	return k, errors.Join(errs[:]...)
}

// load fetches a block of a file of so many records. A small file is taken to be part of a larger.
func (k keptBlock) load(ctx context.Context, records int) (*block, error) {
	const unseen = 16
	b := &block{unique: log2(int32(records + unseen))}
	var errs [7]error
	b.hashes, errs[0] = k.Hashes.Load(ctx)
	b.spellings, errs[1] = k.Spellings.Load(ctx)
	b.holders, errs[2] = k.Holders.Load(ctx)
	b.text, errs[3] = k.Text.Load(ctx)
	b.places, errs[4] = k.Places.Load(ctx)
	b.starts, errs[5] = k.Starts.Load(ctx)
	b.signatures, errs[6] = k.Signatures.Load(ctx)
	return b, errors.Join(errs[:]...)
}
