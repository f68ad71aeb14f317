package event

import (
	"cmp"
	"iter"
	"slices"

	"github.com/quarry/quarry/algos/dedup/internal/near"
)

// placed hashes a token with its position. A pattern's hash is the sum over its
// tokens, so that leaving some out is a subtraction.
func placed(t token, position int) uint64 {
	return near.Mix(uint64(t.identity()) + uint64(position+1)*0x9e3779b97f4a7c15)
}

func sumPlaced(tokens []token, first int) (sum uint64) {
	for i, t := range tokens {
		sum += placed(t, first+i)
	}
	return sum
}

// member is a pattern in a family: the patterns that are equal outside some positions.
type member struct {
	family   uint64
	pattern  int32
	position int32 // or the number of positions
}

// families visits each family with several members, of which all has at most limit.
func families(limit int, all iter.Seq[member], visit func([]member)) {
	counts := near.NewRepeats(limit)
	for m := range all {
		counts.Add(m.family)
	}
	var members []member
	for m := range all {
		if counts.Repeated(m.family) {
			members = append(members, m)
		}
	}
	slices.SortFunc(members, func(a, b member) int {
		if a.family != b.family {
			return cmp.Compare(a.family, b.family)
		}
		return cmp.Compare(a.pattern, b.pattern)
	})
	for len(members) > 0 {
		n := 1
		for n < len(members) && members[n].family == members[0].family {
			n++
		}
		if n > 1 {
			visit(members[:n])
		}
		members = members[n:]
	}
}

// possibleSiblings yields at most limit members: the patterns, each without one position.
// Siblings are equal in the half that lacks the position, which rules out most patterns of a varied file.
func (l *learner) possibleSiblings() (limit int, _ iter.Seq[member]) {
	sums := make([][2]uint64, l.patterns.len())
	for p := range sums {
		pattern := l.patterns.at(p)
		middle := len(pattern) / 2
		sums[p] = [2]uint64{sumPlaced(pattern[:middle], 0), sumPlaced(pattern[middle:], middle)}
	}
	halves := near.NewRepeats(2 * len(sums))
	for _, sum := range sums {
		halves.Add(sum[0])
		halves.Add(sum[1])
	}
	type span struct{ pattern, from, to int32 }
	var spans []span
	for p, sum := range sums {
		n := int32(len(l.patterns.at(p)))
		s := span{int32(p), n / 2, n / 2}
		if halves.Repeated(sum[1]) {
			s.from = 0
		}
		if halves.Repeated(sum[0]) {
			s.to = n
		}
		if s.from < s.to {
			spans, limit = append(spans, s), limit+int(s.to-s.from)
		}
	}
	return limit, func(yield func(member) bool) {
		for _, s := range spans {
			pattern, sum := l.patterns.at(int(s.pattern)), sums[s.pattern][0]+sums[s.pattern][1]
			for i := s.from; i < s.to; i++ {
				if !yield(member{sum - placed(pattern[i], int(i)) + near.Mix(uint64(i)), s.pattern, i}) {
					return
				}
			}
		}
	}
}
