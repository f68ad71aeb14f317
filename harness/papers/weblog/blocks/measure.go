package blocks

import "math"

// measure returns a value for every block of length among n requests, indexed
// by the block's first request.
type measure func(n, length int) []float64

// quantum is the grid on which values are summed. Whole numbers leave a running
// sum without drift, so that equal blocks get equal values.
const quantum = 1.0 / (1 << 30)

// mean measures the mean of each request's value.
func mean(value func(i int) float64) measure {
	return func(n, length int) []float64 {
		before := make([]int64, n+1) // may wrap around; differences are still right
		for i := range n {
			before[i+1] = before[i] + int64(value(i)/quantum)
		}
		means := make([]float64, n-length+1)
		for start := range means {
			means[start] = float64(before[start+length]-before[start]) * quantum / float64(length)
		}
		return means
	}
}

// share measures the share of the requests that pass a test.
func share(test func(i int) bool) measure {
	return mean(func(i int) float64 {
		if test(i) {
			return 1
		}
		return 0
	})
}

// spread measures the population standard deviation of each request's value.
func spread(value func(i int) float64) measure {
	return func(n, length int) []float64 {
		spreads := mean(func(i int) float64 { v := value(i); return v * v })(n, length)
		for start, m := range mean(value)(n, length) {
			spreads[start] = math.Sqrt(max(spreads[start]-m*m, 0))
		}
		return spreads
	}
}

// distinct measures the number of different ids, which are below n.
func distinct(ids []int) measure {
	return func(n, length int) []float64 {
		counts := make([]float64, 0, n-length+1)
		inBlock, different := make([]int, n), 0
		for i, id := range ids {
			if inBlock[id]++; inBlock[id] == 1 {
				different++
			}
			if start := i + 1 - length; start >= 0 {
				counts = append(counts, float64(different))
				if inBlock[ids[start]]--; inBlock[ids[start]] == 0 {
					different--
				}
			}
		}
		return counts
	}
}

// rate measures the amount a second, on a logarithmic scale. A block lasts a
// second longer than its gaps, since logs round times to the second.
func rate(amount, gap func(i int) float64) measure {
	return func(n, length int) []float64 {
		rates := mean(amount)(n, length)
		for start, meanGap := range mean(gap)(n, length) {
			seconds := meanGap*float64(length) - gap(start) + 1
			rates[start] = math.Log1p(rates[start] * float64(length) / seconds)
		}
		return rates
	}
}
