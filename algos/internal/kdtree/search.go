// Package kdtree finds the rows near a query without looking at most of them.
//
// The rows are split one column at a time, as in any k-d tree, but a node keeps
// up to sixteen children with their tight bounding boxes, so one vector pass
// does the work of four levels. A column that is constant within a node, as
// one-hot and coded columns soon are, is stored and compared only once.
package kdtree

import (
	"math"
	"math/bits"

	"github.com/quarry/quarry/algos/internal/kernel"
)

// Node is a tree or a part of one. It holds its own copy of the coordinates.
type Node struct {
	// Items holds a leaf's points or the children's boxes, on the columns that
	// vary within the node.
	Items kernel.Items
	// Fixed holds the columns that are constant here but vary in the parent.
	Fixed    []Coordinate
	Children []Node
	Rows     []int32 // of a leaf's points
}

// Coordinate is a value in a column.
type Coordinate struct {
	Column int32
	Value  float64
}

// Collector gathers the rows that a search finds. Each method returns the limit
// for the rest of the search.
type Collector interface {
	// Offer receives a row within the limit, and its distance.
	Offer(row int32, distance float64) (limit float64)
	// Expect says that [Searcher.K] rows are about to come within a distance.
	Expect(distance float64) (limit float64)
}

// Searcher holds the scratch space of one search at a time.
type Searcher struct {
	Norm kernel.Norm
	// K is the number of nearest rows that the collector wants.
	K         int
	Collector Collector
	// Nodes and Values count the nodes entered and the coordinates compared.
	Nodes, Values int

	query     []float64
	limit     float64
	exact     bool
	distances [kernel.MaxItems]float64
}

// Search offers every row whose distance from query does not exceed the limit,
// nearer boxes first. Distances are those of [kernel.Norm.Near], so widen the
// limit by [kernel.NearBlur]. It reports whether all those offered were exact sums.
func (s *Searcher) Search(root *Node, query []float64) (exact bool) {
	s.query, s.limit, s.exact = query, math.Inf(1), true
	s.enter(root, 0)
	return s.exact
}

// enter searches node. The columns fixed above it add offset to every distance.
func (s *Searcher) enter(node *Node, offset float64) {
	for _, fixed := range node.Fixed {
		offset += s.Norm.Term(s.query[fixed.Column] - fixed.Value)
	}
	s.Nodes++
	s.Values += len(node.Items.Values)
	within := s.Norm.Near(&s.distances, s.query, &node.Items, offset, s.limit)
	if within == 0 {
		return
	}
	if len(node.Children) == 0 {
		s.exact = s.exact && len(node.Items.Columns) == len(s.query)
		if kernel.WorthACeiling(bits.OnesCount64(within), s.K) {
			distances := s.distances[:node.Items.Padded()]
			s.limit = s.Collector.Expect(kernel.Ceiling64(distances, s.K))
			within &= kernel.Within(distances, s.limit)
		}
		for ; within != 0; within &= within - 1 {
			if i := bits.TrailingZeros64(within); s.distances[i] <= s.limit {
				s.limit = s.Collector.Offer(node.Rows[i], s.distances[i])
			}
		}
		return
	}

	// A key is a child's distance, rounded down to make room for its index.
	// Distances are not negative, so their bits sort as they do.
	var keys [fanout]uint64
	for i := range keys {
		keys[i] = math.Float64bits(s.distances[i])&^(fanout-1) | uint64(i)
	}
	for range bits.OnesCount64(within) {
		nearest := least(&keys)
		if math.Float64frombits(nearest&^(fanout-1)) > s.limit {
			return
		}
		keys[nearest%fanout] = math.MaxUint64
		s.enter(&node.Children[nearest%fanout], offset)
	}
}

// least takes no branch, and few steps that wait for each other.
func least(k *[fanout]uint64) uint64 {
	return min(min(k[0], k[1], k[2], k[3]), min(k[4], k[5], k[6], k[7]), min(k[8], k[9], k[10], k[11]), min(k[12], k[13], k[14], k[15]))
}
