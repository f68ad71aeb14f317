package experiment

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxWorkers is the largest number of workers that a replay takes.
const MaxWorkers = 1024

// ParseCounts reads numbers of workers such as "1-8" or "1,2,4,16-20", and returns them in rising order.
func ParseCounts(text string) ([]int, error) {
	var counts []int
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(strings.TrimSpace(from)) // An error gives a value out of range.
		last, _ := strconv.Atoi(strings.TrimSpace(to))
		if first < 1 || last < first || last > MaxWorkers {
			return nil, fmt.Errorf("%q is not a count or a range from 1 to %d, as in 1-8 or 1,2,4", part, MaxWorkers)
		}
		for n := first; n <= last; n++ {
			counts = append(counts, n)
		}
	}
	slices.Sort(counts)
	return slices.Compact(counts), nil
}
