// Package stored decodes the CBOR of checkpoints and summaries.
package stored

import (
	"math"

	"github.com/fxamacker/cbor/v2"
)

// Decode is [cbor.Unmarshal] without its limit of 131,072 elements in an array.
func Decode(data []byte, into any) error {
	decoder, err := cbor.DecOptions{MaxArrayElements: math.MaxInt32}.DecMode()
	if err != nil {
		return err
	}
	return decoder.Unmarshal(data, into)
}
