package record

import (
	"context"
	"errors"
	"slices"

	"github.com/quarry/quarry/algos/engine"
)

// Texts is a list of texts, which lie among others in bytes that an engine holds.
type Texts []excerpt

type excerpt struct {
	Bytes engine.Kept[byte]
	// Spans holds each text's start and end, in the bytes from which Bytes was cut.
	Spans engine.Kept[int64]
}

// Add appends some texts, given the start and end of each in all, in order. ctx is a task's.
func (t *Texts) Add(ctx context.Context, all engine.Kept[byte], spans []int64) error {
	upToLast, _ := all.Cut(int(spans[len(spans)-1]))
	_, bytes := upToLast.Cut(int(spans[0]))
	kept, err := keepCopy(ctx, spans)
	*t = append(*t, excerpt{bytes, kept})
	return err
}

// size returns the number of texts, and of the bytes that they span.
func (t Texts) size() (texts, bytes int) {
	for _, e := range t {
		texts, bytes = texts+e.Spans.Len()/2, bytes+e.Bytes.Len()
	}
	return texts, bytes
}

// Each calls visit with each text, which it must not change.
func (t Texts) Each(ctx context.Context, visit func(text []byte)) error {
	for _, e := range t {
		bytes, err := e.Bytes.Load(ctx)
		spans, spansErr := e.Spans.Load(ctx)
		if err := errors.Join(err, spansErr); err != nil {
			return err
		}
		for span := range slices.Chunk(spans, 2) {
			visit(bytes[span[0]-spans[0] : span[1]-spans[0]])
		}
	}
	return nil
}

// keepCopy keeps values without their spare room.
func keepCopy[T engine.Plain](ctx context.Context, values []T) (engine.Kept[T], error) {
	return engine.Keep(ctx, slices.Clone(values))
}
