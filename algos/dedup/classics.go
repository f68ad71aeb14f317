package dedup

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/quarry/quarry/algos/dedup/internal/near"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/tfidf"
)

// partitionLines is the number of lines that one task sorts.
const partitionLines = 1 << 14

// sortKey returns a line's key in one of the three passes: its letters, its
// letters from the end, or its digits from the end. None starts with a line's time.
func sortKey(line string, pass int) string {
	const length = 64
	keep := unicode.IsLetter
	if pass == 2 {
		keep = unicode.IsDigit
	}
	key := make([]byte, 0, length+utf8.UTFMax)
	for len(line) > 0 && len(key) < length {
		c, size := utf8.DecodeRuneInString(line)
		if pass == 0 {
			line = line[size:]
		} else {
			c, size = utf8.DecodeLastRuneInString(line)
			line = line[:len(line)-size]
		}
		if keep(c) {
			key = utf8.AppendRune(key, unicode.ToLower(c))
		}
	}
	return string(key)
}

// tokenSet returns the sorted hashes of a line's tokens, or none if it does not decode.
func tokenSet(line string) (set []uint64) {
	if !utf8.ValidString(line) {
		return nil
	}
	for token := range tfidf.Tokens(line) {
		set = append(set, xxh3.Hash(token))
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// keyed is a line with its place in the sort.
type keyed struct {
	Key  string
	Item int32
	Line string
}

func compareKeyed(a, b keyed) int {
	return cmp.Or(strings.Compare(a.Key, b.Key), cmp.Compare(a.Item, b.Item))
}

type sorting struct {
	Pass      int
	Splitters []keyed
}

var fileByKey = engine.NewTask("dedup.sort", func(_ context.Context, part int, lines []string, arg sorting) ([][]keyed, error) {
	ranges := make([][]keyed, len(arg.Splitters)+1)
	for i, line := range lines {
		k := keyed{sortKey(line, arg.Pass), int32(part*partitionLines + i), line}
		at, _ := slices.BinarySearchFunc(arg.Splitters, k, compareKeyed)
		ranges[at] = append(ranges[at], k)
	}
	return ranges, nil
})

type window struct {
	Lines     int
	Threshold float32
}

// slide returns the matches within the window over sorted lines.
func (w window) slide(sorted []keyed) (matches [][2]int32) {
	sets := make([][]uint64, len(sorted))
	for i, k := range sorted {
		sets[i] = tokenSet(k.Line)
		for j := max(0, i-w.Lines+1); j < i; j++ {
			if dice(sets[i], sets[j]) >= w.Threshold {
				matches = append(matches, [2]int32{k.Item, sorted[j].Item})
			}
		}
	}
	return matches
}

// slid is a range's matches, and the lines at its ends, which the window also
// shows with those of the next ranges.
type slid struct {
	Matches    [][2]int32
	Head, Tail []keyed
}

var slideWindow = engine.NewTask("dedup.window", func(_ context.Context, _ int, lists [][]keyed, w window) (slid, error) {
	sorted := slices.Concat(lists...)
	slices.SortFunc(sorted, compareKeyed)
	n := min(len(sorted), w.Lines-1)
	return slid{w.slide(sorted), slices.Clone(sorted[:n]), slices.Clone(sorted[len(sorted)-n:])}, nil
})

// sortNeighbours runs SNM or MPN.
func sortNeighbours(ctx context.Context, lines []string, cfg Config) (near.Keepers, error) {
	keepers := near.NewKeepers(len(lines))
	root := func(i int32) int32 {
		for keepers.Of[i] != i {
			keepers.Of[i] = keepers.Of[keepers.Of[i]]
			i = keepers.Of[i]
		}
		return i
	}
	w := window{cmp.Or(cfg.Window, 10), float32(cfg.threshold())}
	data := engine.From(slices.Collect(slices.Chunk(lines, partitionLines)))
	passes := 1
	if cfg.Method == MPN {
		passes = 3
	}
	for pass := range passes {
		splitters := splitters(lines, pass, data.Partitions())
		ranges := engine.Shuffle(engine.Map(data, fileByKey, sorting{pass, splitters}), len(splitters)+1)
		var tail []keyed
		err := engine.Each(ctx, cfg.Runner(), engine.Map(ranges, slideWindow, w), func(_ int, part slid) error {
			for _, match := range append(w.slide(slices.Concat(tail, part.Head)), part.Matches...) {
				a, b := root(match[0]), root(match[1])
				keepers.Of[max(a, b)] = min(a, b)
			}
			tail = append(tail, part.Tail...)
			tail = tail[max(0, len(tail)-w.Lines+1):]
			return nil
		})
		if err != nil {
			return keepers, err
		}
	}
	for i, line := range lines {
		if keepers.Of[i] = root(int32(i)); int(keepers.Of[i]) != i {
			keepers.Scores[i] = dice(tokenSet(line), tokenSet(lines[keepers.Of[i]]))
		}
	}
	return keepers, nil
}

// splitters returns the bounds between n ranges of about equal size.
func splitters(lines []string, pass, n int) (bounds []keyed) {
	const perRange = 32
	sample := make([]keyed, n*perRange)
	for i := range sample {
		item := i * len(lines) / len(sample)
		sample[i] = keyed{Key: sortKey(lines[item], pass), Item: int32(item)}
	}
	slices.SortFunc(sample, compareKeyed)
	for i := 1; i < n; i++ {
		bounds = append(bounds, sample[i*perRange])
	}
	return bounds
}
