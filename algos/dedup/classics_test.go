package dedup

import (
	"slices"
	"testing"

	"github.com/quarry/quarry/data/dupgen"
)

// The oracle sorts all the lines at once, so that no window crosses a partition's end.
func TestSortedNeighboursAgainstOneSort(t *testing.T) {
	lines := slices.Compact(slices.Sorted(slices.Values(dupgen.Generate(28_000, 1).Lines)))
	if len(lines) <= partitionLines {
		t.Fatal("the lines fit in one partition")
	}
	sorted := make([]keyed, len(lines))
	for i, line := range lines {
		sorted[i] = keyed{sortKey(line, 0), int32(i), line}
	}
	slices.SortFunc(sorted, compareKeyed)
	want := make([]int32, len(lines))
	for i := range want {
		want[i] = int32(i)
	}
	matches := window{Lines: 4, Threshold: 0.5}.slide(sorted)
	for changed := true; changed; {
		changed = false
		for _, m := range matches {
			least := min(want[m[0]], want[m[1]])
			changed = changed || want[m[0]] != want[m[1]]
			want[m[0]], want[m[1]] = least, least
		}
	}
	got, err := sortNeighbours(t.Context(), lines, Config{Method: SNM, Window: 4, Threshold: 0.5})
	if err != nil || !slices.Equal(got.Of, want) {
		t.Errorf("the groups differ: %v", err)
	}
}
