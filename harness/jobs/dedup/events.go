package dedup

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/jobs/dedup/internal/multiline"
)

// eventSources returns the files' partitions, with their boundaries moved so that none divides an event.
func (r *Result) eventSources(ctx context.Context) (sources []source, _ error) {
	r.readsEvents = r.Mode == dedup.Logs
	for fileIndex, f := range r.files {
		for i, part := range f.parts {
			if i > 0 {
				headLength, err := findEventStart(ctx, part)
				if err != nil {
					return nil, err
				}
				sources[len(sources)-1].Range.Length += headLength
				part.Offset += headLength
				if part.Length -= headLength; part.Length == 0 {
					continue
				}
			}
			sources = append(sources, source{Range: table.Range{Partition: part}, File: fileIndex, Multiline: true, IsStrict: !r.readsEvents})
		}
	}
	return sources, nil
}

// findEventStart returns an offset within part that no event spans, or part.Length.
func findEventStart(ctx context.Context, part input.Partition) (int64, error) {
	for length := int64(64 << 10); ; length *= 4 {
		head := part
		head.Length = min(length, part.Length)
		var lines [][]byte
		offsets := []int64{0}
		err := eachChunk(ctx, head, func(chunk input.Chunk) error {
			chunk.Text = slices.Clone(chunk.Text)
			for _, line := range chunk.Lines() {
				lines = append(lines, line)
			}
			for raw := range bytes.Lines(chunk.Raw) {
				offsets = append(offsets, offsets[len(offsets)-1]+int64(len(raw)))
			}
			return nil
		})
		if errors.Is(err, input.ErrLongLine) {
			return part.Length, nil // the task that reads it reports its number
		}
		if err != nil {
			return 0, err
		}
		// The last line may be incomplete.
		if boundary := multiline.FindBoundary(lines[:max(0, len(lines)-1)]); boundary >= 0 {
			return offsets[boundary], nil
		}
		if head.Length == part.Length {
			return part.Length, nil
		}
	}
}
