package near

import (
	"math/bits"
	"sync"
)

// Mix scrambles the bits of x, by the finaliser of SplitMix64.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// tableSize returns a power of two with room for n keys, so large that a small
// input has hardly any collision.
func tableSize(n int) int { return powerOfTwo(max(2*n, min(256*n, sparseTableSize), 64)) }

const sparseTableSize = 1 << 19

// powerOfTwo returns the least one that is n or more.
func powerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }

// Counts counts well-mixed hashes without storing them. Where two collide, a
// count is too high.
type Counts []int32

// NewCounts returns a table for about n distinct hashes.
func NewCounts(n int) Counts { return make(Counts, tableSize(n)) }

// zeroedCounts holds tables of zeros. A small input touches few entries of each page, so allocation would dominate.
var zeroedCounts = sync.Pool{New: func() any { return new(Counts) }}

// CountEach returns, for each of hashes, its count in a table of [NewCounts](len(hashes)/2).
func CountEach(hashes []uint64) []int32 {
	buffer, size := zeroedCounts.Get().(*Counts), tableSize(len(hashes)/2)
	if cap(*buffer) < size {
		*buffer = make(Counts, size)
	}
	counts := (*buffer)[:size]
	for _, hash := range hashes {
		counts.Add(hash, 1)
	}
	// A loop of its own lets the processor fetch many counts at once.
	countOf := make([]int32, len(hashes))
	for i, hash := range hashes {
		countOf[i] = int32(counts.Of(hash))
	}
	if size <= sparseTableSize {
		for _, hash := range hashes {
			counts.Add(hash, -1)
		}
		zeroedCounts.Put(buffer)
	}
	return countOf
}

// Add counts a hash n times.
func (c Counts) Add(hash uint64, n int) { c[hash>>8&uint64(len(c)-1)] += int32(n) }

// Of returns a hash's count.
func (c Counts) Of(hash uint64) int { return int(c[hash>>8&uint64(len(c)-1)]) }

// Repeats finds the hashes that occur more than once, and a few that do not.
type Repeats []struct{ once, twice uint64 }

// NewRepeats returns a filter for about n hashes.
func NewRepeats(n int) Repeats { return make(Repeats, 1+n/6) }

func (r Repeats) locate(hash uint64) (word, mask uint64) {
	word, _ = bits.Mul64(hash, uint64(len(r)))
	return word, 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63)
}

// Add notes one occurrence.
func (r Repeats) Add(hash uint64) {
	word, mask := r.locate(hash)
	if r[word].once&mask == mask {
		r[word].twice |= mask
	}
	r[word].once |= mask
}

// Repeated is true if the hash was added twice, and seldom otherwise.
func (r Repeats) Repeated(hash uint64) bool {
	word, mask := r.locate(hash)
	return r[word].twice&mask == mask
}
