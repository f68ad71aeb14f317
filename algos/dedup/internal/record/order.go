package record

// maxReordered is the largest number of tokens in a field whose order is analysed. A
// longer reordering is a conflict.
const maxReordered = 64

// minSlipContext is the number of ideographs that a field needs for one of them to be a typo.
const minSlipContext = 6

// checkOrder records a conflict if the order of a field's matched text changes its meaning.
//
// The text is divided into runs that both records have. Two adjacent runs may be
// swapped ("Lee, Ann"), and the items of a comma-separated list may be permuted. Any
// other permutation exchanges roles ("Paris to Rome"), as does one that splits a
// compound ("Paris-Rome"). A single ideograph that moves makes another word.
func (c *comparer) checkOrder(a, b []token) {
	if isInOrder(a, b) {
		return
	}
	x, y := c.sharedText(a, b)
	ideographCount := countIdeographs(x)
	for len(x) > 0 && len(y) > 0 && x[0].hash == y[0].hash {
		x, y = x[1:], y[1:]
	}
	for len(x) > 0 && len(y) > 0 && x[len(x)-1].hash == y[len(y)-1].hash {
		x, y = x[:len(x)-1], y[:len(y)-1]
	}
	if len(x) == 0 || len(y) == 0 {
		return
	}
	if max(len(x), len(y)) > maxReordered {
		c.conflict(x[0])
		return
	}
	p := findRuns(x, y)
	isSwap := p.runCount <= 2
	switch {
	case p.splitsCompound, !isSwap && !p.isList && ideographCount == 0:
		c.conflict(x[0])
		c.outcome.Opposed = true
	case !isSwap && !p.isList, p.movesIdeograph && ideographCount < minSlipContext:
		c.conflict(x[0])
	}
}

// isInOrder reports whether the paired text is in the same order on both sides, as it usually is.
func isInOrder(a, b []token) bool {
	j := 0
	for i := range a {
		if !a[i].paired {
			continue
		}
		for j < len(b) && !b[j].paired {
			j++
		}
		if j == len(b) || a[i].hash != b[j].hash {
			return false
		}
		j++
	}
	return true
}

// sharedText returns the text tokens of each side that are paired within the field.
func (c *comparer) sharedText(a, b []token) (x, y []*token) {
	for side, tokens := range [2][]token{a, b} {
		shared := c.left[side][:0]
		for i := range tokens {
			if t := &tokens[i]; t.paired {
				shared = append(shared, t)
			}
		}
		c.left[side] = shared
	}
	return c.left[0], c.left[1]
}

func countIdeographs(tokens []*token) (count int) {
	for _, t := range tokens {
		if t.kind() == ideograph {
			count++
		}
	}
	return count
}

// permutation describes how one list of tokens is rearranged into another.
type permutation struct {
	runCount       int
	isList         bool // every run starts a list item
	splitsCompound bool // a run starts inside a compound
	movesIdeograph bool // a run is a single ideograph
}

// findRuns greedily covers x with the longest unused runs of y, and overwrites y.
func findRuns(x, y []*token) permutation {
	p := permutation{isList: true}
	for i := 0; i < len(x); {
		j, length := findLongestRun(x[i:], y)
		if length == 0 {
			i++
			continue
		}
		p.runCount++
		p.isList = p.isList && (i == 0 || x[i].has(afterComma)) && (j == 0 || y[j].has(afterComma))
		p.splitsCompound = p.splitsCompound || i > 0 && x[i].has(afterJoiner) || j > 0 && y[j].has(afterJoiner)
		p.movesIdeograph = p.movesIdeograph || length == 1 && x[i].kind() == ideograph
		clear(y[j : j+length])
		i += length
	}
	return p
}

// findLongestRun returns the index and length of the longest prefix of x in y, where nil marks a used token.
func findLongestRun(x, y []*token) (index, length int) {
	for j := range y {
		n := 0
		for n < len(x) && j+n < len(y) && y[j+n] != nil && y[j+n].hash == x[n].hash {
			n++
		}
		if n > length {
			index, length = j, n
		}
	}
	return index, length
}
