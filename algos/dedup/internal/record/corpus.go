package record

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/quarry/quarry/algos/dedup/internal/near"
	"github.com/quarry/quarry/algos/engine"
)

// corpus is the distinct records. A process loads each block when it first needs it.
type corpus struct {
	Layout near.Layout
	Blocks []keptBlock

	once   sync.Once
	blocks []lazy[*block]
}

// lazy is a value that is loaded once. A failure is not remembered, since it may be one task's alone.
type lazy[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
}

func (l *lazy[T]) get(load func() (T, error)) (_ T, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.done {
		l.value, err = load()
		l.done = err == nil
	}
	return l.value, err
}

// shelf is one task's view of a corpus.
type shelf struct {
	*corpus
	loaded []*block
}

func (c *corpus) open() *shelf {
	c.once.Do(func() { c.blocks = make([]lazy[*block], len(c.Blocks)) })
	return &shelf{c, make([]*block, len(c.Blocks))}
}

// record returns an item's block, which it loads if need be, and its place there.
func (s *shelf) record(ctx context.Context, item int) (_ stored, err error) {
	i, place := s.Layout.Locate(item)
	if s.loaded[i] == nil {
		err = s.load(ctx, i)
	}
	return stored{s.loaded[i], place}, err
}

func (s *shelf) load(ctx context.Context, i int) error {
	b, err := s.blocks[i].get(func() (*block, error) { return s.Blocks[i].load(ctx, s.Layout.Items) })
	if err == nil {
		s.loaded[i] = b
	}
	return err
}

// stored is a record of a block.
type stored struct {
	block *block
	i     int
}

func (r stored) places() []int32 { return r.block.places[r.block.starts[r.i]:r.block.starts[r.i+1]] }

func (r stored) signature() *signature {
	return (*signature)(r.block.signatures[len(signature{})*r.i:])
}

// parseBlock counts the holders of each token within the block.
var parseBlock = engine.NewTask("dedup.parse", func(ctx context.Context, _ int, texts Texts, _ struct{}) ([]keptBlock, error) {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	p.reset(texts.size())
	if err := texts.Each(ctx, p.parse); err != nil {
		return nil, err
	}
	p.spellings = append(p.spellings, uint64(newSpelling(len(p.text), []byte{0}, border, 0)))
	kept, err := p.keep(ctx)
	return []keptBlock{kept}, err
})

// countHolders counts the holders of each token in all the blocks.
var countHolders = engine.NewTask("dedup.count", func(ctx context.Context, _ int, blocks []keptBlock, _ struct{}) ([]keptBlock, error) {
	distinct := 0
	for _, b := range blocks {
		distinct += b.Hashes.Len() - 1
	}
	total := near.NewCounts(distinct)
	for _, b := range blocks {
		hashes, err := b.Hashes.Load(ctx)
		holders, holdersErr := b.Holders.Load(ctx)
		if err := errors.Join(err, holdersErr, context.Cause(ctx)); err != nil {
			return nil, err
		}
		for place, n := range holders {
			total.Add(hashes[place], int(n))
		}
	}
	counted := slices.Clone(blocks)
	for i, b := range blocks {
		hashes, err := b.Hashes.Load(ctx)
		if err != nil {
			return nil, err
		}
		holders := make([]int32, len(hashes))
		for place := nextField + 1; place < len(hashes); place++ {
			holders[place] = int32(total.Of(hashes[place]))
		}
		if counted[i].Holders, err = engine.Keep(ctx, holders); err != nil {
			return nil, err
		}
	}
	return counted, nil
})

// newCorpus parses and signs the records, in two submissions.
func newCorpus(ctx context.Context, e engine.Engine, layout near.Layout, texts []Texts) (*corpus, error) {
	parsed := engine.Map(engine.From(texts), parseBlock, struct{}{})
	counted, err := engine.Collect(ctx, e, engine.Map(engine.Shuffle(parsed, 1), countHolders, struct{}{}))
	if err != nil {
		return nil, err
	}
	signed, err := engine.Collect(ctx, e, engine.Map(engine.From(counted[0]), sign, layout))
	return &corpus{Layout: layout, Blocks: signed}, err
}
