package kernel

import (
	"math"
	"slices"
	"unsafe"
)

// Ceiling returns a value that at least k of the distances do not exceed, and few
// more: the k-th least of the minima of [Lanes] interleaved runs. It takes no
// branch that depends on them, and spares a search most rows of a new tile or leaf.
// k is at most Lanes. Distances past the last multiple of Lanes are left out.
func Ceiling(distances []float32, k int) float64 {
	if len(distances) < Lanes {
		return math.Inf(1)
	}
	return float64(math.Float32frombits(ceiling32(distances, k)))
}

// WorthACeiling reports whether a [Ceiling] is cheaper than ranking some rows for the k nearest.
func WorthACeiling(rows, k int) bool { return rows > 2*k+1 && k <= Lanes }

// Ceiling64 is [Ceiling] for float64, rounded up to 20 bits.
func Ceiling64(distances []float64, k int) float64 {
	const infinity = 0x7ff << 52
	if len(distances) < Lanes {
		return math.Inf(1)
	}
	return math.Float64frombits(min(uint64(ceiling64(distances, k)+1)<<32, infinity))
}

// Within returns a bit for each of up to [MaxItems] distances that does not exceed limit.
// Their number is a multiple of [Lanes].
func Within(distances []float64, limit float64) uint64 { return within64(distances, limit) }

// ceilingPortable takes the bits of distances, which sort as those do.
func ceilingPortable[Bits uint32 | uint64](distances []Bits, k int) Bits {
	minima := [Lanes]Bits(distances)
	for rest := distances[Lanes:]; len(rest) >= Lanes; rest = rest[Lanes:] {
		for lane, distance := range (*[Lanes]Bits)(rest) {
			minima[lane] = min(minima[lane], distance)
		}
	}
	for first := range k { // each pass moves the least of the rest to its front
		least := minima[first]
		for lane := first + 1; lane < Lanes; lane++ {
			least, minima[lane] = min(least, minima[lane]), max(least, minima[lane])
		}
		minima[first] = least
	}
	return minima[k-1]
}

func ceiling32Portable(distances []float32, k int) uint32 {
	return ceilingPortable(unsafe.Slice((*uint32)(unsafe.Pointer(&distances[0])), len(distances)), k)
}

func ceiling64Portable(distances []float64, k int) (highBits uint32) {
	return uint32(ceilingPortable(unsafe.Slice((*uint64)(unsafe.Pointer(&distances[0])), len(distances)), k) >> 32)
}

// maskPortable sets a bit for each of up to 64 distances that does not exceed limit.
func maskPortable[F float32 | float64](distances []F, limit F) (mask uint64) {
	for _, distance := range slices.Backward(distances) {
		mask = mask<<1 | uint64(oneIf(distance <= limit))
	}
	return mask
}

func within32Portable(masks []uint64, distances []float32, limit float32) {
	for m := range masks {
		masks[m] = maskPortable(distances[64*m:][:64], limit)
	}
}
