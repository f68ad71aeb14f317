//go:build !race

package dbscan_test

import (
	"runtime"
	"runtime/metrics"
	"testing"

	"github.com/quarry/quarry/algos/dbscan"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/data/shapes"
)

// readHeapBytes returns the size of the heap's objects, with garbage and unwritten capacity.
func readHeapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// The heap is largest at the end of a pass, so it is sampled there.
func TestTwoColumnsTakeUnderThreeMoreCopies(t *testing.T) {
	const rowCount = 1 << 20
	x, _ := shapes.New(shapes.Config{Scene: shapes.Blobs, Columns: 2, Drift: shapes.None}).Next(rowCount)
	runtime.GC()
	runtime.GC()
	baseline := readHeapBytes()
	peak := baseline
	observe := func(*engine.Pass) func() { return func() { peak = max(peak, readHeapBytes()) } }
	fit(t, x, dbscan.Config{Options: engine.Options{Engine: engine.Local{Workers: 1, Observe: observe}}})
	if copies := float64(peak-baseline) / (rowCount * 2 * 8); copies < 1 || copies > 3 {
		t.Errorf("the heap grew by %.2f copies of the rows, expected 1 to 3", copies)
	}
}
