package knn

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/internal/classes"
	"github.com/quarry/quarry/algos/kv"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/simhash"
)

// signatureTable is HS-K-NN. Each training label is one version, numbered by its
// row, of the cell under the row's signature, and is stored as a varint.
type signatureTable struct {
	hasher   simhash.Hasher
	majority int
	shelf    shelf
	// sizes counts the rows under each signature, so that a lost vote is an error.
	sizes map[uint64]int32
}

const (
	// leastRun is the fewest rows that are worth a task.
	leastRun = 1000
	// votesInAPut is the number of rows in a write to the store.
	votesInAPut = 10_000
	// voteBytes is about what a vote takes in the store's answer.
	voteBytes = 16
)

// Signatures lists the settings among which [Paper] chooses: both readings,
// from short to long.
func Signatures() (all []simhash.Config) {
	for _, reading := range []simhash.Reading{simhash.Binary, simhash.Hashed} {
		for _, bits := range []int{4, 8, 12, 16, 24, 32, 64} {
			all = append(all, simhash.Config{Bits: bits, Reading: reading})
		}
	}
	return all
}

func fitPaper(ctx context.Context, data rows.Block, labels []int, cfg Config, info *Info) (*signatureTable, error) {
	if err := cmp.Or(data.Check(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	signature, err := chooseSignature(ctx, cfg.Runner(), data, labels, cfg.SimHash)
	if err != nil {
		return nil, err
	}
	return fillTable(ctx, cfg.Runner(), data, labels, signature, cfg.Store, info)
}

// chooseSignature completes given with the setting that best predicts every
// fourth training row from the others.
func chooseSignature(ctx context.Context, e engine.Engine, data rows.Block, labels []int, given simhash.Config) (simhash.Config, error) {
	var candidates []simhash.Config
	for _, c := range Signatures() {
		if given.Bits != 0 {
			c.Bits = given.Bits
		}
		if given.Reading != "" {
			c.Reading = given.Reading
		}
		if !slices.Contains(candidates, c) {
			candidates = append(candidates, c)
		}
	}
	best, most := candidates[0], -1
	if len(candidates) == 1 || len(labels) < 4 {
		return best, nil
	}
	var kept, heldOut, keptLabels []int
	for i, label := range labels {
		if i%4 == 3 {
			heldOut = append(heldOut, i)
		} else {
			kept, keptLabels = append(kept, i), append(keptLabels, label)
		}
	}
	train, test := data.Pick(kept), data.Pick(heldOut)
	for _, c := range candidates {
		table, err := fillTable(ctx, e, train, keptLabels, c, nil, new(Info))
		if err != nil {
			return c, err
		}
		result, err := table.classify(ctx, e, test)
		if err != nil {
			return c, err
		}
		right := 0
		for at, i := range heldOut {
			if result.Labels[at] == labels[i] {
				right++
			}
		}
		if right > most {
			best, most = c, right
		}
	}
	return best, nil
}

// labelledRun is a run of training rows that starts at row First.
type labelledRun struct {
	First  int
	Data   rows.Block
	Labels []int
}

// StoredSize implements [engine.Described], as [split] does.
func (r labelledRun) StoredSize() int64 { return 8 * int64(len(r.Data.Data)+len(r.Labels)) }

func runRows(data rows.Block) int { return max(data.Len()/16+1, leastRun) }

func fillTable(ctx context.Context, e engine.Engine, data rows.Block, labels []int, signature simhash.Config, store kv.Store, info *Info) (*signatureTable, error) {
	hasher, err := simhash.Fit(data.Matrix(), signature)
	if err != nil {
		return nil, err
	}
	t := &signatureTable{
		hasher: hasher, majority: commonest(labels), sizes: make(map[uint64]int32),
		shelf: newShelf(store, fmt.Sprint(Paper, hasher), view[byte](data.Data), view[byte](labels)),
	}
	var runs []labelledRun
	for first, size := 0, runRows(data); first < data.Len(); first += size {
		last := min(first+size, data.Len())
		runs = append(runs, labelledRun{first, data.Slice(first, last), labels[first:last]})
	}
	*info = Info{Method: Paper, SimHash: hasher.Config}
	err = t.shelf.load(ctx, info, func(lent shelf, loaded bool) error {
		if loaded {
			return each(ctx, e, data.Split(runRows(data)), signTask, hasher, t.count)
		}
		return each(ctx, e, engine.From(runs), putTask, keying{hasher, lent}, t.count)
	})
	if err != nil {
		return nil, err
	}
	for _, size := range t.sizes {
		info.Buckets, info.LargestBucket = info.Buckets+1, max(info.LargestBucket, int(size))
	}
	return t, nil
}

func (t *signatureTable) count(signatures []uint64) error {
	for _, s := range signatures {
		t.sizes[s]++
	}
	return nil
}

// commonest returns the commonest label, or the lowest of those that tie.
func commonest(labels []int) int {
	if slices.Min(labels) == slices.Max(labels) {
		return labels[0]
	}
	distinct, indices := classes.Number(labels)
	counts := make([]int, len(distinct))
	for _, index := range indices {
		counts[index]++
	}
	return distinct[slices.Index(counts, slices.Max(counts))]
}

func sign(hasher simhash.Hasher, data rows.Block) []uint64 {
	signatures := make([]uint64, data.Len())
	for i := range signatures {
		signatures[i] = hasher.Signature(data.Row(i))
	}
	return signatures
}

var signTask = engine.NewTask("knn.sign", func(_ context.Context, _ int, data rows.Block, hasher simhash.Hasher) ([]uint64, error) {
	return sign(hasher, data), nil
})

// keying says where a signature's votes are.
type keying struct {
	Hasher simhash.Hasher
	Shelf  shelf
}

func (k keying) key(signature uint64) string { return k.Shelf.Prefix + k.Hasher.Format(signature) }

var putTask = engine.NewTask("knn.put", func(ctx context.Context, _ int, run labelledRun, k keying) ([]uint64, error) {
	signatures, keys := sign(k.Hasher, run.Data), make(map[uint64]string)
	cells, values := make([]kv.Cell, len(run.Labels)), make([]byte, 0, len(run.Labels))
	for i, label := range run.Labels {
		key, known := keys[signatures[i]]
		if !known {
			key = k.key(signatures[i])
			keys[signatures[i]] = key
		}
		start := len(values)
		values = binary.AppendVarint(values, int64(label))
		cells[i] = kv.Cell{Key: key, Version: int64(run.First + i), Value: slices.Clip(values[start:])}
	}
	for batch := range slices.Chunk(cells, votesInAPut) {
		if err := k.Shelf.put(ctx, batch); err != nil {
			return nil, err
		}
	}
	return signatures, nil
})

// poll is a signature to look up, and the number of votes that were written under it.
type poll struct {
	Signature uint64
	Votes     int
}

// classify reads each key once, however many queries have it.
func (t *signatureTable) classify(ctx context.Context, e engine.Engine, queries rows.Block) (Result, error) {
	var polls []poll
	pollOf, seen := make([]int, 0, queries.Len()), make(map[uint64]int)
	err := each(ctx, e, queries.Split(runRows(queries)), signTask, t.hasher, func(signatures []uint64) error {
		for _, s := range signatures {
			at, known := seen[s]
			if !known {
				at, seen[s], polls = len(polls), len(polls), append(polls, poll{s, int(t.sizes[s])})
			}
			pollOf = append(pollOf, at)
		}
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	lent, release := t.shelf.lend()
	defer release()
	batches := requests(polls, func(p poll) int { return p.Votes * voteBytes })
	byBatch, err := engine.Collect(ctx, e, engine.Map(engine.From(batches), voteTask, keying{t.hasher, lent}))
	if err != nil {
		return Result{}, err
	}
	winners, result := slices.Concat(byBatch...), Result{Labels: make([]int, len(pollOf))}
	for i, at := range pollOf {
		if result.Labels[i] = winners[at]; polls[at].Votes == 0 {
			result.Labels[i], result.Fallbacks = t.majority, result.Fallbacks+1
		}
	}
	return result, nil
}

// voteTask returns the winner of each poll that has votes.
var voteTask = engine.NewTask("knn.vote", func(ctx context.Context, _ int, polls []poll, k keying) ([]int, error) {
	keys := make([]string, len(polls))
	for i, p := range polls {
		keys[i] = k.key(p.Signature)
	}
	found, err := k.Shelf.get(ctx, keys)
	if err != nil {
		return nil, err
	}
	winners := make([]int, len(polls))
	var votes []int
	for i, cells := range found {
		if len(cells) != polls[i].Votes {
			return nil, changed(keys[i], len(cells), polls[i].Votes)
		}
		votes = votes[:0]
		for _, cell := range cells {
			label, length := binary.Varint(cell.Value)
			if length <= 0 {
				return nil, fmt.Errorf("the store holds %.20q under key %s, which is no label", cell.Value, cell.Key)
			}
			votes = append(votes, int(label))
		}
		if len(votes) > 0 {
			winners[i] = commonest(votes)
		}
	}
	return winners, nil
})
