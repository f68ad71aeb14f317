package model

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// Floats is a run of numbers that a model file stores as one string: their
// little-endian IEEE 754 bytes in base64. It is exact, and much quicker to read
// and write than decimals.
type Floats []float64

// MarshalText implements [encoding.TextMarshaler].
func (f Floats) MarshalText() ([]byte, error) {
	const chunkLength = 3 * 128 // A multiple of 3 needs no padding.
	text := make([]byte, 0, base64.StdEncoding.EncodedLen(8*len(f)))
	var buffer [8 * chunkLength]byte
	for chunk := range slices.Chunk(f, chunkLength) {
		raw := buffer[:0]
		for _, v := range chunk {
			raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(v))
		}
		text = base64.StdEncoding.AppendEncode(text, raw)
	}
	return text, nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (f *Floats) UnmarshalText(text []byte) error {
	raw, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	if len(raw)%8 != 0 {
		return fmt.Errorf("%d bytes are not a whole number of values", len(raw))
	}
	*f = make(Floats, len(raw)/8)
	for i := range *f {
		(*f)[i] = math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:]))
	}
	return nil
}
