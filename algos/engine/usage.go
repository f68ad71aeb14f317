package engine

import "context"

// Described is a partition that names stored data, such as a byte range of a
// file, in place of carrying it. A simulated cluster charges for reading it.
type Described interface {
	// StoredSize returns how many bytes a task reads to load the partition.
	StoredSize() int64
}

// Usage is work that a task asks of other systems, which its CPU time does not show.
type Usage struct {
	// Read and Written count bytes of storage, beyond a [Described] input.
	Read, Written int64
	// StoreRequests counts round trips to a key-value store, StoreKeys the rows
	// that they read or write (a batch has many), and StoreBytes their payload.
	StoreRequests, StoreKeys, StoreBytes int64
}

// Report adds to the running task's usage; ctx is the task's. It does nothing
// unless the engine keeps count. Report totals, not each request.
func Report(ctx context.Context, usage Usage) {
	if meter, ok := ctx.Value(meterKey{}).(func(Usage)); ok {
		meter(usage)
	}
}

// WithMeter returns a task's context in which [Report] calls meter.
func WithMeter(ctx context.Context, meter func(Usage)) context.Context {
	return context.WithValue(ctx, meterKey{}, meter)
}

type meterKey struct{}
