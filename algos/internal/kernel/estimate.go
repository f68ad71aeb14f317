package kernel

import "github.com/quarry/quarry/algos/rows"

// Estimate returns the norm's sum for query and as many values of row. It may fuse and
// reorder, which on wide rows is several times as quick as [Norm.Distances], and has [NearBlur].
func (n Norm) Estimate(query, row []float64) float64 {
	return estimate(n, query, row[:len(query)])
}

func estimatePortable(norm Norm, query, row []float64) float64 {
	row = row[:len(query)]
	var even, odd float64
	for c := 1; c < len(query); c += 2 {
		even, odd = even+norm.Term(query[c-1]-row[c-1]), odd+norm.Term(query[c]-row[c])
	}
	if last := len(query) - 1; last%2 == 0 {
		even += norm.Term(query[last] - row[last])
	}
	return even + odd
}

// Prefetch starts to bring values into the cache, and does not wait for them.
func Prefetch(values []float64) {
	if len(values) > 0 {
		prefetch(values)
	}
}

// PrefetchAhead prefetches a row that a loop over the chosen rows of b, now at a place in them, will soon need.
func PrefetchAhead(b *rows.Block, which []int32, at int) {
	if at += 1 + 96/(b.Cols+4); at < len(which) {
		prefetch(b.Data[int(which[at])*b.Cols:][:b.Cols])
	}
}
