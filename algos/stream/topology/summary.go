package topology

import (
	"context"
	"fmt"

	"github.com/fxamacker/cbor/v2"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/stream/internal/stored"
)

// NewLocalTask registers a method's local step, which sees only batches with valid
// rows. Every method's summaries are encoded alike, in CBOR with 64-bit numbers.
func NewLocalTask[Arg, Summary any](name string, local func(context.Context, Batch, Arg) (Summary, error)) engine.Task[Batch, Arg, []byte] {
	return engine.NewTask(name, func(ctx context.Context, _ int, batch Batch, arg Arg) ([]byte, error) {
		if batch.Rows.Len() == 0 {
			return nil, nil
		}
		if err := batch.Rows.Check(); err != nil {
			return nil, fmt.Errorf("a share of tick %d: %w", batch.Tick, err)
		}
		summary, err := local(ctx, batch, arg)
		if err != nil {
			return nil, err
		}
		encoded, err := cbor.Marshal(summary)
		engine.Report(ctx, engine.Usage{StoreRequests: 1, StoreKeys: 1, StoreBytes: int64(len(encoded))})
		return encoded, err
	})
}

// Decode returns the summaries of the nodes that had rows.
func Decode[Summary any](encoded [][]byte) (summaries []Summary, err error) {
	for node := 0; node < len(encoded) && err == nil; node++ {
		if len(encoded[node]) > 0 {
			summaries = append(summaries, *new(Summary))
			err = stored.Decode(encoded[node], &summaries[len(summaries)-1])
		}
	}
	return summaries, err
}
