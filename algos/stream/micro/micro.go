// Package micro sums up a set of rows in a fixed size.
package micro

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Cluster is the cluster feature of BIRCH and CluStream. It holds means and
// scatters in place of sums and sums of squares, which lose the radius at
// timestamp-sized values. The zero value is empty.
type Cluster struct {
	Weight float64
	Center []float64
	// Scatter holds each column's weighted sum of squared deviations from Center.
	Scatter []float64
}

// Add takes in one row.
func (c *Cluster) Add(row []float64, weight float64) {
	if c.Center == nil {
		c.Center, c.Scatter = slices.Clone(row), make([]float64, len(row))
	}
	before := c.Weight
	if c.Weight += weight; c.Weight <= 0 {
		*c = Cluster{}
		return
	}
	share, center, scatter := weight/c.Weight, c.Center[:len(row)], c.Scatter[:len(row)]
	for i, v := range row {
		offset := v - center[i]
		center[i] += share * offset
		scatter[i] += before * share * offset * offset
	}
}

// Merge takes in the rows of other.
func (c *Cluster) Merge(other Cluster) {
	if other.Weight > 0 {
		c.Add(other.Center, other.Weight)
		floats.Add(c.Scatter, other.Scatter)
	}
}

// Remove takes out the rows of part, which c must have taken in.
func (c *Cluster) Remove(part Cluster) {
	if part.Weight > 0 {
		c.Add(part.Center, -part.Weight)
		for i := range c.Scatter {
			c.Scatter[i] = max(0, c.Scatter[i]-part.Scatter[i])
		}
	}
}

// Radius returns the root of the mean squared distance from the rows to Center.
func (c Cluster) Radius() float64 {
	if c.Weight == 0 {
		return 0
	}
	return math.Sqrt(floats.Sum(c.Scatter) / c.Weight)
}

// Clone returns a copy that shares no memory with c.
func (c Cluster) Clone() Cluster {
	return Cluster{c.Weight, slices.Clone(c.Center), slices.Clone(c.Scatter)}
}
