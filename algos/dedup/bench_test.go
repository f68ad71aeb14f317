package dedup_test

import (
	"testing"

	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/data/catalog"
	"github.com/quarry/quarry/data/dupgen"
)

func benchmark(b *testing.B, lines []string, cfg dedup.Config) {
	for b.Loop() {
		fit(b, lines, cfg)
	}
	b.ReportMetric(float64(b.N*len(lines))/b.Elapsed().Seconds(), "lines/s")
}

func BenchmarkLoghub(b *testing.B) {
	var lines []string
	for _, name := range catalog.SystemLogs() {
		log, err := catalog.Catalog{Offline: true}.SystemLog(b.Context(), name)
		if err != nil {
			b.Fatal(err)
		}
		lines = append(lines, log.Lines...)
	}
	benchmark(b, lines, dedup.Config{})
}

func BenchmarkGenerated(b *testing.B) {
	lines := asRecords(dupgen.Generate(140_000, 1).Lines, ",")
	for _, name := range []string{"logs", "records", "snm"} {
		b.Run(name, func(b *testing.B) { benchmark(b, lines, configs[name]) })
	}
}
