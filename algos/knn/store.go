package knn

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/quarry/quarry/algos/kv"
)

// shelf is one model's part of a store: the keys that start with a fingerprint of
// all that decides its cells. Two models therefore share a key only if they would
// write the same cells under it, and loads may repeat, overlap or break off.
type shelf struct {
	Prefix string
	Ref    kv.Ref // set by lend

	store kv.Store
}

// cellFormat is part of every fingerprint. Raise it when the same inputs come to
// give other cells, and models are loaded afresh beside the old ones.
const cellFormat = 2

// loadedKey has a cell once a load has ended. It is no signature, as those are binary digits.
const loadedKey = "loaded"

// newShelf returns the part of store for the cells that follow from settings and
// inputs. A nil store means a private one, which needs no prefix.
func newShelf(store kv.Store, settings string, inputs ...[]byte) shelf {
	if store == nil {
		return shelf{store: new(kv.Memory)}
	}
	hash := xxh3.New()
	fmt.Fprintln(hash, cellFormat, settings)
	for _, input := range inputs {
		fmt.Fprintln(hash, len(input), xxh3.Hash128(input))
	}
	return shelf{Prefix: fmt.Sprintf("%016x-", hash.Sum64()), store: store}
}

// view returns the memory of s, with its spare capacity, as another type.
func view[To, From byte | int32 | int | float32 | float64](s []From) []To {
	from, to := int(unsafe.Sizeof(*new(From))), int(unsafe.Sizeof(*new(To)))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), cap(s)*from/to)[:len(s)*from/to]
}

// lend returns the shelf for tasks to use, until release is called.
func (s shelf) lend() (_ shelf, release func()) {
	s.Ref, release = kv.Lend(s.store)
	return s, release
}

// load calls fill with the lent shelf, and says whether an earlier load has left
// every cell there already.
func (s shelf) load(ctx context.Context, info *Info, fill func(lent shelf, loaded bool) error) error {
	s, release := s.lend()
	defer release()
	marks, err := s.get(ctx, []string{s.Prefix + loadedKey})
	if err != nil {
		return err
	}
	info.KeyPrefix, info.Reused = s.Prefix, len(marks[0]) > 0
	if err := fill(s, info.Reused); err != nil || info.Reused {
		return err
	}
	return s.put(ctx, []kv.Cell{{Key: s.Prefix + loadedKey, Value: []byte(info.Method)}})
}

func (s shelf) put(ctx context.Context, cells []kv.Cell) error {
	if err := s.Ref.Put(ctx, cells); err != nil {
		return fmt.Errorf("writing the store: %w", err)
	}
	return nil
}

func (s shelf) get(ctx context.Context, keys []string) ([][]kv.Cell, error) {
	found, err := s.Ref.Get(ctx, keys)
	if err != nil {
		return nil, fmt.Errorf("reading the store: %w", err)
	}
	if len(found) != len(keys) {
		return nil, fmt.Errorf("the store answered %d of %d keys", len(found), len(keys))
	}
	return found, nil
}

// A request has at most requestKeys keys, and ends once it has requestBytes.
const (
	requestKeys  = 1000
	requestBytes = 2 << 20
)

// requests cuts buckets into batches, given the bytes of each in the store.
func requests[Bucket any](buckets []Bucket, bytes func(Bucket) int) (batches [][]Bucket) {
	first, total := 0, 0
	for i, b := range buckets {
		if total += bytes(b); total >= requestBytes || i+1-first == requestKeys || i+1 == len(buckets) {
			batches, first, total = append(batches, buckets[first:i+1]), i+1, 0
		}
	}
	return batches
}

// changed reports a key under which the store does not hold what it was given.
func changed(key string, held, written int) error {
	return fmt.Errorf("the store holds %d rows under key %s, where %d were written: it must keep every version of a cell, and nothing else may change them. "+
		"Load the model into a new table", held, key, written)
}
