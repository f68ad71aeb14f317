package near

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"
)

func TestNumbersAgainstAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, numbers := range []Numbers{{}, NewNumbers(0), NewNumbers(100)} {
		want := map[xxh3.Uint128]int32{}
		for range 20_000 {
			hash := xxh3.Uint128{Lo: Mix(random.Uint64N(3000)), Hi: random.Uint64N(2)}
			_, seen := want[hash]
			if !seen {
				want[hash] = int32(len(want))
			}
			if number, isNew := numbers.Of(hash); number != want[hash] || isNew == seen {
				t.Fatalf("%v has number %d, want %d", hash, number, want[hash])
			}
		}
	}
}

func TestSortByHighBitsIsStable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, width := range []int{8, 14, 32} {
		lists := make([][]uint64, 3)
		for i := range 5000 {
			lists[i%2] = append(lists[i%2], Mix(random.Uint64N(500))<<32|uint64(random.Uint32()))
		}
		want := slices.Concat(lists...)
		slices.SortStableFunc(want, func(a, b uint64) int { return cmp.Compare(a>>32%(1<<width), b>>32%(1<<width)) })
		if !slices.Equal(new(sorter).byHighBits(lists, 0, width), want) {
			t.Errorf("%d bits sort wrongly", width)
		}
	}
}
