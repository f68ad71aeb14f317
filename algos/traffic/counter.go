package traffic

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Count is the traffic of one client, path or other name.
type Count struct {
	Name     string
	Requests int
	// Bytes is the sum of the known sizes.
	Bytes int64
}

// busiestFirst orders counts by falling requests, and ties by name.
func busiestFirst(a, b Count) int {
	if a.Requests != b.Requests {
		return cmp.Compare(b.Requests, a.Requests)
	}
	return strings.Compare(a.Name, b.Name)
}

// Counter adds up traffic by name. The zero value is empty.
//
// It is a hash table with no pointers: a Go map, with the collector's work on its
// keys, took as long as all the rest of a summary. The fields are exported for
// serialising only.
type Counter struct {
	// Records has, for each of Names names, its requests, its bytes, its length and itself.
	Records []byte
	Names   int

	// A slot holds the top of a name's hash above the offset of that name in Records, or 0.
	slots []uint64
	shift uint // takes a hash to the first slot to try
}

// A record has three numbers before its name.
const requestsAt, bytesAt, lengthAt, nameAt = 0, 8, 16, 20

const (
	offsetBits = 38
	offsetMask = 1<<offsetBits - 1
)

var (
	hashSeed     = maphash.MakeSeed()
	littleEndian = binary.LittleEndian
)

// Len returns the number of names.
func (c *Counter) Len() int { return c.Names }

// reset empties c and keeps its memory.
func (c *Counter) reset() {
	c.Records, c.Names = c.Records[:0], 0
	clear(c.slots)
}

// record returns the numbers before the name at an offset, and that name. A name never
// changes, so it can be shared.
func (c *Counter) record(offset uint64) (*[nameAt]byte, string) {
	numbers := (*[nameAt]byte)(c.Records[offset-nameAt:])
	name := c.Records[offset:][:littleEndian.Uint32(numbers[lengthAt:])]
	return numbers, unsafe.String(unsafe.SliceData(name), len(name))
}

// Add adds to the traffic of name, and keeps no reference to it.
func (c *Counter) Add(name string, requests int, bytes int64) {
	c.reserve(1)
	c.add(c.locate(hashOf(name)), name, requests, bytes)
}

// place is a name's hash, and what the first slot to try for it held.
type place struct{ hash, slot uint64 }

func hashOf(name string) uint64 { return maphash.String(hashSeed, name) }

// locate is the first half of Add. Its load mostly misses the cache, so it pays
// to start several together.
func (c *Counter) locate(hash uint64) place { return place{hash, c.slots[hash>>(c.shift%64)]} }

func (c *Counter) add(at place, name string, requests int, bytes int64) {
	i, slot := at.hash>>(c.shift%64), at.slot
	if slot == 0 { // another name may have taken it since
		slot = c.slots[i]
	}
	for ; slot != 0; slot = c.slots[i] {
		if slot^at.hash <= offsetMask {
			if numbers, known := c.record(slot & offsetMask); known == name {
				littleEndian.PutUint64(numbers[requestsAt:], littleEndian.Uint64(numbers[requestsAt:])+uint64(requests))
				littleEndian.PutUint64(numbers[bytesAt:], uint64(addSizes(int64(littleEndian.Uint64(numbers[bytesAt:])), bytes)))
				return
			}
		}
		i = (i + 1) & uint64(len(c.slots)-1)
	}
	c.slots[i] = at.hash&^offsetMask | c.appendRecord(name, requests, bytes)
}

// appendRecord returns the offset of the name.
func (c *Counter) appendRecord(name string, requests int, bytes int64) uint64 {
	records := c.Records
	if need := len(records) + nameAt + len(name); need > cap(records) { // append would grow by a quarter
		records = slices.Grow(records, need)
	}
	records = littleEndian.AppendUint32(littleEndian.AppendUint64(littleEndian.AppendUint64(records, uint64(requests)), uint64(bytes)), uint32(len(name)))
	records = append(records, name...)
	c.Records, c.Names = records, c.Names+1
	return uint64(len(records) - len(name))
}

// reserve makes sure of slots for n more names.
func (c *Counter) reserve(n int) {
	if 2*(c.Names+n) > len(c.slots) {
		c.grow(c.Names + n)
	}
}

// grow makes slots for n names. While the old ones hold enough of each hash, they move
// over in order, and no name is read.
func (c *Counter) grow(n int) {
	old, width := c.slots, bits.Len(uint(2*n-1))
	c.slots, c.shift = make([]uint64, 1<<width), uint(64-width)
	put := func(hash, offset uint64) {
		i := hash >> c.shift
		for c.slots[i] != 0 {
			i = (i + 1) & uint64(len(c.slots)-1)
		}
		c.slots[i] = hash&^offsetMask | offset
	}
	if old == nil || c.shift < offsetBits { // nil after decoding
		offset := uint64(nameAt)
		for count := range c.All() {
			put(hashOf(count.Name), offset)
			offset += uint64(len(count.Name)) + nameAt
		}
		return
	}
	for _, slot := range old {
		if slot != 0 {
			put(slot, slot&offsetMask)
		}
	}
}

// All yields each name's count, in order of first appearance.
func (c *Counter) All() iter.Seq[Count] {
	return func(yield func(Count) bool) {
		for offset := uint64(nameAt); offset <= uint64(len(c.Records)); {
			numbers, name := c.record(offset)
			if !yield(Count{name, int(littleEndian.Uint64(numbers[requestsAt:])), int64(littleEndian.Uint64(numbers[bytesAt:]))}) {
				return
			}
			offset += uint64(len(name)) + nameAt
		}
	}
}

// Merge adds counts to c.
func (c *Counter) Merge(counts iter.Seq[Count]) {
	batch := make([]Count, 0, batchSize)
	for count := range counts {
		if batch = append(batch, count); len(batch) == batchSize {
			c.addBatch(batch)
			batch = batch[:0]
		}
	}
	c.addBatch(batch)
}

// batchSize is how many slots [Counter.Merge] waits for at once.
const batchSize = 64

func (c *Counter) addBatch(batch []Count) {
	c.reserve(len(batch))
	var places [batchSize]place
	for i, count := range batch {
		places[i].hash = hashOf(count.Name)
	}
	for i := range batch {
		places[i] = c.locate(places[i].hash)
	}
	for i, count := range batch {
		c.add(places[i], count.Name, count.Requests, count.Bytes)
	}
}

// Buckets deals the counts into [ShuffleBuckets] buckets, by their names alone.
func (c *Counter) Buckets() [][]Count {
	buckets := make([][]Count, ShuffleBuckets)
	for count := range c.All() {
		b := bucketOf(count.Name)
		buckets[b] = append(buckets[b], count)
	}
	return buckets
}

// Top returns the n names with the most requests, the busiest first.
func (c *Counter) Top(n int) []Count {
	var top []Count
	trim := func() {
		slices.SortFunc(top, busiestFirst)
		top = top[:min(n, len(top))]
	}
	trimmed := false
	for count := range c.All() {
		if n == 0 || trimmed && busiestFirst(count, top[n-1]) > 0 {
			continue
		}
		if top = append(top, count); len(top)/2 > n {
			trim()
			trimmed = true
		}
	}
	trim()
	return top
}

// addSizes adds two sizes that are not negative, and stops at the largest int64.
func addSizes(a, b int64) int64 {
	return int64(min(uint64(a)+uint64(b), 1<<63-1))
}

// ShuffleBuckets is the number of partitions into which clients are shuffled.
const ShuffleBuckets = 32

// bucketOf gives a client the same bucket in every process.
func bucketOf(client string) int { return int(xxh3.HashString(client) % ShuffleBuckets) }
