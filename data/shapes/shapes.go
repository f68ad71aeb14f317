// Package shapes generates an endless, labelled stream of noisy, drifting
// clusters: two moons, two rings, or round blobs.
package shapes

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// Scene says which clusters there are. Each gets an equal share of the rows.
type Scene int

const (
	// MoonsAndRings is [Moons] and [Rings] side by side, 4 apart.
	MoonsAndRings Scene = iota
	// Moons is two interleaved half circles of radius 1, 0.5 apart at the tips.
	Moons
	// Rings is two circles about one centre, of radius 0.5 and 1.
	Rings
	// Blobs is ten Gaussian blobs whose centres start in the unit cube.
	Blobs
)

// Noise is the label of a row that belongs to no cluster.
const Noise = -1

// None turns off Config.Noise or Config.Drift.
const None = -1

// Config describes a stream. The zero value works.
type Config struct {
	Scene Scene
	Seed  uint64
	// Columns is the width of a row, at least 2; 0 means 2. Moons and rings lie in
	// a random plane, so that every column sees them.
	Columns int
	// Jitter is the standard deviation added to every column; 0 means 0.05.
	Jitter float64
	// Noise is the share of rows that are uniform over the scene; 0 means 0.05.
	Noise float64
	// Drift is the laps that the clusters make in 100,000 rows; 0 means 1. In a lap
	// moons and rings go round a circle of radius 1 while the moons rock by half
	// a radian each way, and each blob goes round its own circle of radius 0.1.
	Drift float64
}

const (
	lapRows   = 100_000
	blobCount = 10
	blobOrbit = 0.1
)

// Generator makes the rows of one stream, in order.
type Generator struct {
	cfg    Config
	random *rand.Rand
	made   int
	planes []*mat.Dense // two orthonormal columns: for the scene, or for each blob's orbit
	homes  [][]float64  // the centres of the blobs' orbits
}

// New starts a stream.
func New(cfg Config) *Generator {
	cfg.Columns, cfg.Jitter = max(cfg.Columns, 2), cmp.Or(cfg.Jitter, 0.05)
	cfg.Noise, cfg.Drift = max(cmp.Or(cfg.Noise, 0.05), 0), max(cmp.Or(cfg.Drift, 1), 0)
	g := &Generator{cfg: cfg, random: rand.New(rand.NewPCG(cfg.Seed, 0))}
	switch {
	case cfg.Scene == Blobs:
		for range blobCount {
			home := make([]float64, cfg.Columns)
			for c := range home {
				home[c] = g.random.Float64()
			}
			g.homes, g.planes = append(g.homes, home), append(g.planes, g.randomPlane())
		}
	case cfg.Columns == 2:
		g.planes = []*mat.Dense{mat.NewDense(2, 2, []float64{1, 0, 0, 1})}
	default:
		g.planes = []*mat.Dense{g.randomPlane()}
	}
	return g
}

func (g *Generator) randomPlane() *mat.Dense {
	plane := mat.NewDense(g.cfg.Columns, 2, nil)
	plane.Apply(func(int, int, float64) float64 { return g.random.NormFloat64() }, plane)
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(plane)
	qr.QTo(&q)
	plane.Copy(&q)
	return plane
}

// Next returns the next n rows, and the cluster that each was drawn from. The
// stream does not depend on how it is cut into calls.
func (g *Generator) Next(n int) (x *mat.Dense, labels []int) {
	x, labels = mat.NewDense(n, g.cfg.Columns, nil), make([]int, n)
	for i := range labels {
		row, phase := x.RawRowView(i), 2*math.Pi*g.cfg.Drift*float64(g.made)/lapRows
		if noise := g.random.Float64() < g.cfg.Noise; g.cfg.Scene == Blobs {
			labels[i] = g.blob(row, phase, noise)
		} else {
			labels[i] = g.curve(row, phase, noise)
		}
		for c := range row {
			row[c] += g.cfg.Jitter * g.random.NormFloat64()
		}
		g.made++
	}
	return x, labels
}

func (g *Generator) blob(row []float64, phase float64, noise bool) (label int) {
	if noise {
		for c := range row {
			row[c] = 0.5 + g.within(0.75)
		}
		return Noise
	}
	label = g.random.IntN(blobCount)
	copy(row, g.homes[label])
	place(row, g.planes[label], blobOrbit*turn(phase))
	return label
}

func (g *Generator) curve(row []float64, phase float64, noise bool) (label int) {
	var aside float64 // how far each pair lies from the middle
	switch g.cfg.Scene {
	case MoonsAndRings:
		label, aside = g.random.IntN(4), 2
	case Moons:
		label = g.random.IntN(2)
	default:
		label = 2 + g.random.IntN(2)
	}
	var at complex128
	switch along := g.random.Float64(); {
	case noise:
		label, at = Noise, complex(g.within(3+aside), g.within(3))
	case label < 2:
		moon := (turn(math.Pi*along) - complex(0.5, 0.25)) * complex(float64(1-2*label), 0)
		at = moon*turn(0.5*math.Sin(phase)) + turn(phase) - complex(aside, 0)
	default:
		at = turn(2*math.Pi*along)*complex(0.5*float64(label-1), 0) + turn(phase) + complex(aside, 0)
	}
	place(row, g.planes[0], at)
	return label
}

// within returns a uniform number from -limit to limit.
func (g *Generator) within(limit float64) float64 { return limit * (2*g.random.Float64() - 1) }

func turn(angle float64) complex128 {
	sin, cos := math.Sincos(angle)
	return complex(cos, sin)
}

// place adds a point of a plane to row.
func place(row []float64, plane *mat.Dense, at complex128) {
	axes := plane.RawMatrix().Data
	for c := range row {
		row[c] += real(at)*axes[2*c] + imag(at)*axes[2*c+1]
	}
}
