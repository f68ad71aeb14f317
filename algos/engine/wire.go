package engine

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/fxamacker/cbor/v2"
)

// A remote engine moves bytes and needs no types. Its driver calls EncodeSteps,
// EncodeInput and DecodeResult; its workers call DecodeSteps and ComputeEncoded;
// its shuffle calls SplitBuckets and JoinBuckets. Driver and workers are the same
// program, so the wire form has no version.

type encodedStep struct {
	Task string
	Arg  cbor.RawMessage
}

// EncodeSteps returns the broadcast: the stage's tasks and their arguments.
func (s *Stage) EncodeSteps() ([]byte, error) {
	steps := make([]encodedStep, len(s.Steps))
	for i, step := range s.Steps {
		def, err := lookup(step.Task)
		if err != nil {
			return nil, err
		}
		arg, err := encode(def.arg, step.Arg)
		if err != nil {
			return nil, fmt.Errorf("argument of task %s: %w", step.Task, err)
		}
		steps[i] = encodedStep{step.Task, arg}
	}
	return encoder.Marshal(steps)
}

// DecodeSteps returns a worker's copy of a stage: its steps, with no inputs and
// no cache.
func DecodeSteps(data []byte) (*Stage, error) {
	var steps []encodedStep
	if err := decoder.Unmarshal(data, &steps); err != nil {
		return nil, fmt.Errorf("decoding a stage: %w", err)
	}
	stage := new(Stage)
	for _, step := range steps {
		def, err := lookup(step.Task)
		if err != nil {
			return nil, err
		}
		arg, err := decode(def.arg, step.Arg)
		if err != nil {
			return nil, fmt.Errorf("argument of task %s: %w", step.Task, err)
		}
		if stage.input == nil {
			stage.input = def.in
		}
		stage.output = def.out
		stage.Steps = append(stage.Steps, Step{Task: step.Task, Arg: arg})
	}
	return stage, nil
}

// EncodeInput returns the wire form of a carried partition.
func (s *Stage) EncodeInput(part int) ([]byte, error) {
	data, err := encode(s.input, s.Carried[part])
	if err != nil {
		return nil, fmt.Errorf("input of partition %d: %w", part, err)
	}
	return data, nil
}

// ComputeEncoded is [Stage.Compute] from and to the wire form. The input comes
// from [Stage.EncodeInput] or [JoinBuckets].
func (s *Stage) ComputeEncoded(ctx context.Context, part int, input []byte) ([]byte, error) {
	if len(s.Steps) == 0 {
		return input, nil
	}
	value, err := decode(s.input, input)
	if err != nil {
		return nil, fmt.Errorf("input of partition %d: %w", part, err)
	}
	if value, err = s.Compute(ctx, part, value); err != nil {
		return nil, err
	}
	result, err := encode(s.output, value)
	if err != nil {
		return nil, fmt.Errorf("result of task %s: %w", s.Steps[len(s.Steps)-1].Task, err)
	}
	return result, nil
}

// DecodeResult turns the result of [Stage.ComputeEncoded] into the value to collect.
func (s *Stage) DecodeResult(result []byte) (any, error) { return decode(s.output, result) }

// SplitBuckets cuts partition part's encoded result into the n buckets of a shuffle.
func SplitBuckets(result []byte, part, n int) ([][]byte, error) {
	var raw []cbor.RawMessage
	if err := decoder.Unmarshal(result, &raw); err != nil {
		return nil, fmt.Errorf("buckets of partition %d: %w", part, err)
	}
	if err := checkBuckets(part, len(raw), n); err != nil {
		return nil, err
	}
	buckets := make([][]byte, n)
	for j, bucket := range raw {
		buckets[j] = bucket
	}
	return buckets, nil
}

// JoinBuckets returns the encoded input of a partition after a shuffle, given
// its bucket from every partition before it, in order.
func JoinBuckets(buckets [][]byte) ([]byte, error) {
	if len(buckets) == 0 {
		return encoder.Marshal(nil)
	}
	// The encoder would also validate the content of tags, which SplitBuckets leaves
	// to the task that decodes the bucket. So the array is framed here.
	const arrayWithUint32Length = 0x9a
	header := binary.BigEndian.AppendUint32([]byte{arrayWithUint32Length}, uint32(len(buckets)))
	for i, bucket := range buckets {
		if err := decoder.Wellformed(bucket); err != nil {
			return nil, fmt.Errorf("bucket from partition %d: %w", i, err)
		}
	}
	return slices.Concat(append([][]byte{header}, buckets...)...), nil
}

func checkBuckets(part, have, want int) error {
	if have != want {
		return fmt.Errorf("partition %d has %d buckets for a shuffle into %d", part, have, want)
	}
	return nil
}
