package stream

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/fxamacker/cbor/v2"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/stream/internal/stored"
)

// checkpointVersion is the format that is written, and the newest read. It is the
// first byte; then come a checksum and the state in CBOR.
const (
	checkpointVersion = 1
	checkpointHeader  = 5
)

// MarshalBinary returns a checkpoint. It holds the open window's rows too, so
// [Restore] goes on exactly as c would.
func (c *Clusterer) MarshalBinary() ([]byte, error) {
	body, err := cbor.Marshal(&c.state)
	return append(binary.LittleEndian.AppendUint32([]byte{checkpointVersion}, crc32.ChecksumIEEE(body)), body...), err
}

// Restore returns the clusterer of a checkpoint.
func Restore(checkpoint []byte, opts engine.Options) (*Clusterer, error) {
	if len(checkpoint) > 0 && checkpoint[0] > checkpointVersion {
		return nil, fmt.Errorf("the stream's state has format %d, and this release reads up to %d", checkpoint[0], checkpointVersion)
	}
	if len(checkpoint) < checkpointHeader || binary.LittleEndian.Uint32(checkpoint[1:]) != crc32.ChecksumIEEE(checkpoint[checkpointHeader:]) {
		return nil, errors.New("the stream's state is damaged")
	}
	c := &Clusterer{engine: opts.Runner()}
	if err := stored.Decode(checkpoint[checkpointHeader:], &c.state); err != nil {
		return nil, fmt.Errorf("the stream's state is damaged: %w", err)
	}
	if _, err := c.state.Parameters.Resolved(); err != nil {
		return nil, err
	}
	return c, nil
}
