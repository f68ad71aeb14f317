package accesslog_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/accesslog"
)

func readReal(t *testing.T, name string) ([]traffic.Request, *accesslog.Report) {
	t.Helper()
	path := filepath.Join(os.Getenv("QUARRY_DATA"), name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("QUARRY_DATA has no %s", name)
	}
	requests, report, err := accesslog.Read(t.Context(), []string{path}, accesslog.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return requests, report
}

// The expected values were counted with awk.
func TestNASALog(t *testing.T) {
	requests, report := readReal(t, "NASA_access_log_Jul95.first200000.gz")
	if report.Lines != 200_000 || report.Formats["common"] != 200_000 {
		t.Fatalf("got %+v", report)
	}
	type totals struct {
		hosts, busiest                   int
		bytes                            int64
		ok, found, notModified, notFound int
	}
	for lines, want := range map[int]totals{
		170_455: {12_777, 2_045, 4_192_469_112, 153_869, 6_356, 9_346, 825},
		200_000: {14_867, 2_421, 4_878_447_174, 180_766, 7_480, 10_704, 990},
	} {
		hosts, err := traffic.CountHosts(t.Context(), requests[:lines], traffic.Config{})
		if err != nil {
			t.Fatal(err)
		}
		status := map[int]int{}
		for _, r := range requests[:lines] {
			status[r.Status]++
		}
		got := totals{len(hosts), hosts[0].Requests, 0, status[200], status[302], status[304], status[404]}
		for _, host := range hosts {
			got.bytes += host.Bytes
		}
		if got != want {
			t.Errorf("first %d lines: got %+v, want %+v", lines, got, want)
		}
	}
}

func TestElasticLog(t *testing.T) {
	if _, report := readReal(t, "apache_logs.gz"); report.Lines != 10_000 || report.Formats["combined"] != 10_000 {
		t.Errorf("got %+v", report)
	}
}
