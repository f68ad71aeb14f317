package contract_test

import (
	"context"
	"testing"

	"github.com/quarry/quarry/algos/dbscan"
	"github.com/quarry/quarry/algos/internal/contract"
	"github.com/quarry/quarry/algos/stream"
)

func TestDBSCAN(t *testing.T) {
	check(t, contract.Algorithm{Name: "default", Fit: func(ctx context.Context, in contract.Input) (any, error) {
		return dbscan.Fit(ctx, in.X, dbscan.Config{Options: in.Options, PartitionRows: 128})
	}})
}

func TestStream(t *testing.T) {
	check(t, contract.Algorithm{Name: "default", Fit: func(ctx context.Context, in contract.Input) (any, error) {
		return stream.Fit(ctx, in.X, stream.Config{Options: in.Options, Parameters: stream.Parameters{Window: stream.Span{Rows: 128}, PaneRows: 100}})
	}})
}
