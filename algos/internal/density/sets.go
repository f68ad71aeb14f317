package density

import (
	"cmp"
	"slices"
)

// sets is a union-find: each element's parent, which is never a later element.
type sets []int32

func (s sets) find(i int32) int32 {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

// union reports whether a and b were apart.
func (s sets) union(a, b int32) bool {
	a, b = s.find(a), s.find(b)
	s[max(a, b)] = min(a, b)
	return a != b
}

// number labels the sets in the order of their least key. It changes keys.
func (s sets) number(keys []int32) (labels []int32, count int) {
	var roots []int32
	for i := range int32(len(s)) {
		root := s.find(i)
		if keys[root] = min(keys[root], keys[i]); root == i {
			roots = append(roots, root)
		}
	}
	slices.SortFunc(roots, func(a, b int32) int { return cmp.Compare(keys[a], keys[b]) })
	labels = make([]int32, len(s))
	for label, root := range roots {
		labels[root] = int32(label)
	}
	for i, parent := range s {
		labels[i] = labels[parent]
	}
	return labels, len(roots)
}
