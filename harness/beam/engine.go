// Package beam runs Quarry's algorithms on Spark, Flink or another Apache Beam
// runner, through its job server. No other package imports it, so no other part
// of Quarry links Beam. It also lets paths start with s3:// or gs://.
//
// The workers are the driver's own program, which must call [ServeIfWorker] first.
package beam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/quarry/quarry/algos/engine"
)

// Engine is an [engine.Cluster] that submits one pipeline for each result that the
// driver asks for. Beam returns nothing to a driver and keeps nothing between
// pipelines, so inputs, results and kept values pass through a shared folder.
type Engine struct {
	server      *jobServer
	folder      folder
	environment environment
	submissions atomic.Int64
}

// Open connects to the job server, and makes a folder of its own in cfg.Dir.
func Open(ctx context.Context, cfg Config) (*Engine, error) {
	if err := cfg.Check(); err != nil {
		return nil, err
	}
	self, selfErr := os.Executable()
	here, hereErr := os.Getwd()
	if err := cmp.Or(selfErr, hereErr); err != nil {
		return nil, err
	}
	server, err := dial(ctx, cfg)
	if err != nil {
		return nil, err
	}
	own, err := newFolder(ctx, cfg.Dir)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot work in %s: %w", cfg.Dir, err), server.close())
	}
	return &Engine{server: server, folder: own, environment: environment{cmp.Or(cfg.Worker, self), here}}, nil
}

// Close removes the engine's folder, with all that tasks have kept.
func (e *Engine) Close() error {
	if err := errors.Join(e.folder.remove(context.Background()), e.server.close()); err != nil {
		return fmt.Errorf("cleaning up %s: %w", e.folder, err)
	}
	return nil
}

// Shelf implements [engine.Cluster].
func (e *Engine) Shelf() engine.Shelf { return e.folder }

// Run implements [engine.Engine]. If ctx ends, it cancels the job on the server.
func (e *Engine) Run(ctx context.Context, stage *engine.Stage, collect func(part int, result any) error) error {
	if stage.Partitions == 0 || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	s := submission{e.folder, e.submissions.Add(1)}
	pipeline, err := s.pipeline(ctx, stage, e.environment)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if err := e.server.run(ctx, fmt.Sprintf("quarry-%d-%s", s.Number, stage.Name()), pipeline); err != nil {
		return err
	}
	err = s.collect(ctx, stage, collect)
	return cmp.Or(context.Cause(ctx), err)
}

// fetchedAtOnce is how many results are read together, to hide a store's latency.
const fetchedAtOnce = 16

// collect passes the results to visit in order.
func (s submission) collect(ctx context.Context, stage *engine.Stage, visit func(part int, result any) error) error {
	for first := 0; first < stage.Partitions; first += fetchedAtOnce {
		results := make([]any, min(fetchedAtOnce, stage.Partitions-first))
		var fetches errgroup.Group
		for i := range results {
			fetches.Go(func() error {
				data, err := s.Folder.read(ctx, s.file("result", first+i))
				if err == nil {
					results[i], err = stage.DecodeResult(data)
				}
				return err
			})
		}
		if err := fetches.Wait(); err != nil {
			return fmt.Errorf("reading the results of %s: %w", stage.Name(), err)
		}
		for i, result := range results {
			if err := visit(first+i, result); err != nil || ctx.Err() != nil {
				return err
			}
		}
	}
	return nil
}
