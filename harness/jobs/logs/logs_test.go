package logs_test

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/engine/enginetest"
	"github.com/quarry/quarry/data/accesslog"
	"github.com/quarry/quarry/data/accesslog/loggen"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/jobs/logs"
)

func write(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := output.WriteBytes(path, content); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheAnswerIsTheSameHoweverItIsRun(t *testing.T) {
	var text bytes.Buffer
	if _, err := loggen.Write(&text, loggen.Config{Lines: 6000, Combined: true}); err != nil {
		t.Fatal(err)
	}
	text.WriteString("bad\n#Fields: date time c-ip cs-uri-stem\n")
	text.Write(bytes.Repeat([]byte("2025-02-03 10:00:00 192.0.2.1 /iis\n"), 4000))
	a, b := write(t, "a.log", text.Bytes()), write(t, "b.log", text.Bytes()[1000:30_000])

	answer := func(cfg logs.Config, paths ...string) string {
		result, err := logs.Run(t.Context(), paths, cfg)
		if err != nil {
			t.Fatal(err)
		}
		if result.Formats["w3c"] != 4000 || result.Rejects[0].Line != 6001 || result.TopHosts[0] != (logs.Host{Name: "192.0.2.1", Requests: 4000}) {
			t.Errorf("%+v: %v", cfg, result)
		}
		encoded, err := json.Marshal(result)
		return fmt.Sprint(string(encoded), err, result)
	}
	want := answer(logs.Config{}, a, b)
	for _, cfg := range []logs.Config{
		{},
		{Rejects: io.Discard},
		{Config: accesslog.Config{PartitionBytes: 50_000, Options: engine.Options{Workers: 1}}},
		{Config: accesslog.Config{PartitionBytes: 7_777, Options: engine.Options{Workers: 64}}},
		{Config: accesslog.Config{PartitionBytes: 50_000, Options: engine.Options{Engine: enginetest.Remote{}}}},
	} {
		if got := answer(cfg, b, a); got != want {
			t.Errorf("%+v:\n got %s\nwant %s", cfg, got, want)
		}
	}
}

func TestPathsStayTextInAPlot(t *testing.T) {
	var text bytes.Buffer
	for _, path := range []string{"/x%09%22%3Cb%3E%ff", `/<b>&\x1b\xff`, "/日志"} {
		fmt.Fprintf(&text, `192.0.2.1 - - [03/Feb/2025:10:00:00 +0000] "GET %s HTTP/1.1" 200 5`+"\n", path)
	}
	result, err := logs.Run(t.Context(), []string{write(t, "a.log", text.Bytes())}, logs.Config{})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "a.svg")
	plotErr := result.Plot(path)
	svg, err := os.ReadFile(path)
	if err := errors.Join(plotErr, err, xml.Unmarshal(svg, new(struct{}))); err != nil || bytes.Contains(svg, []byte("<b>")) {
		t.Errorf("the SVG is not valid, or holds markup from the log: %v", err)
	}
}

func TestCancelledRunStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := logs.Run(ctx, []string{"testdata/small.log"}, logs.Config{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func ExampleRun() {
	result, err := logs.Run(context.Background(), []string{"testdata/small.log"}, logs.Config{})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Counts)
	fmt.Println(result.Bytes, result.Status, result.TopHosts[0])
	// Output:
	// 4: 3 parsed, 0 blank, 1 rejected
	// 700 map[200:2 404:1] {192.0.2.1 2 700}
}

func TestDriversShareDoesNotGrowWithTheHosts(t *testing.T) {
	var shares []enginetest.Traffic
	for _, lines := range []int{4000, 40_000} {
		var text bytes.Buffer
		for i := range lines / 2 {
			fmt.Fprintf(&text, `10.0.%d.%d - - [03/Feb/2025:10:00:00 +0000] "GET /%d HTTP/1.1" 200 5`+"\n", i/256, i%256, i)
		}
		var traffic enginetest.Traffic
		cfg := accesslog.Config{PartitionBytes: 100_000, Options: engine.Options{Engine: enginetest.Remote{Traffic: &traffic}}}
		otherDay := bytes.ReplaceAll(text.Bytes(), []byte("03/Feb"), []byte("04/Feb"))
		paths := []string{write(t, "a.log", text.Bytes()), write(t, "b.log", otherDay), write(t, "empty.log", nil)}
		result, err := logs.Run(t.Context(), paths, logs.Config{Config: cfg})
		if err != nil || result.Hosts != lines/2 || result.Paths != lines/2 || traffic.Submissions != 2 {
			t.Fatalf("%d lines: %+v after %+v, %v", lines, result, traffic, err)
		}
		shares = append(shares, traffic)
	}
	if shares[1].Received > shares[0].Received*5/4 {
		t.Errorf("ten times the hosts took the driver from %+v to %+v", shares[0], shares[1])
	}
}
