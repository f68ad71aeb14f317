package knn

import (
	"cmp"
	_ "embed"
	"errors"

	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/harness/experiment"
)

//go:embed knn.toml
var defaults string

// parameters mirrors knn.toml, which explains them.
type parameters struct {
	Seed       uint64
	Rows       int
	TrainShare float64 `toml:"train_share"`
	Pieces     int
	Scale      scale.Method
	Neighbors  int
	Splits     int
	Repeats    int
}

// mostSplits bounds the k-lists that a piece leaves in memory.
const mostSplits = 256

// Validate refuses values that no experiment can use, before any of them starts.
func (p *parameters) Validate() error {
	_, err := scale.ParseMethod(string(p.Scale))
	if err != nil {
		err = errors.New("scale must be none, minmax or zscore")
	}
	return errors.Join(err,
		experiment.Within("rows, unless it is 0,", 1000, 100_000_000, cmp.Or(p.Rows, 1000)),
		experiment.Within("train_share", 0.1, 0.9, p.TrainShare),
		experiment.Within("pieces", 2, 100, p.Pieces),
		experiment.Within("neighbors", 1, 100, p.Neighbors),
		experiment.Within("splits", 0, mostSplits, p.Splits),
		experiment.Within("repeats", 1, 1000, p.Repeats),
	)
}
