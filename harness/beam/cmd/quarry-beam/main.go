// Quarry-beam is quarry with its batch jobs run on Spark, Flink or another Apache
// Beam runner. The runner starts the same program as its workers.
package main

import (
	"context"
	"os"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/cmd/launch"
	"github.com/quarry/quarry/harness/beam"
)

func main() {
	beam.ServeIfWorker()
	var cfg beam.Config
	os.Exit(launch.Main(launch.Backend{
		Program:  "quarry-beam",
		AddFlags: cfg.AddFlags,
		Check:    func() error { return cfg.Check() }, //nolint:gocritic // a method value would copy cfg before the flags are read
		Open: func(ctx context.Context) (engine.Cluster, func() error, error) {
			e, err := beam.Open(ctx, cfg)
			if err != nil {
				return nil, nil, err
			}
			return e, e.Close, nil
		},
	}, os.Args[1:]))
}
