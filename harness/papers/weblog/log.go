package weblog

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/accesslog"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

// firstRequests returns the requests in the first lines of the NASA log.
func firstRequests(ctx context.Context, env *experiment.Env, lines int) ([]traffic.Request, error) {
	requests, err := experiment.Shared(env, "requests", func(env *experiment.Env) ([]traffic.Request, error) {
		log, err := env.AccessLog(ctx, "nasa")
		if err != nil {
			return nil, err
		}
		return parse(log.Text)
	})
	if err == nil && lines > len(requests) {
		err = fmt.Errorf("%d lines were asked for, but the log has %d", lines, len(requests))
	}
	return requests[:min(lines, len(requests))], err
}

// parse returns a request for each line of text. To lose a line is an error.
func parse(text []byte) ([]traffic.Request, error) {
	parser, err := accesslog.NewParser(accesslog.Config{})
	if err != nil {
		return nil, err
	}
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	requests := make([]traffic.Request, len(lines))
	for i, line := range lines {
		if _, err := parser.Parse(line, &requests[i]); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return requests, nil
}

// describeLog makes tables 1 and 2, figure 1 and the totals.
func describeLog(ctx context.Context, env *experiment.Env, p parameters) (results.Set, error) {
	requests, err := firstRequests(ctx, env, max(p.Lines, p.Hosts.Lines))
	if err != nil {
		return nil, err
	}
	hosts, err := busiestHosts(ctx, requests[:p.Hosts.Lines])
	if err != nil {
		return nil, err
	}
	return results.Set{fields(requests[0]), firstRecords(requests), hosts, totals(requests[:p.Hosts.Lines], requests[:p.Lines])}, nil
}

func fields(r traffic.Request) *results.Table {
	t := results.New("table1", "The fields of a log entry", results.Text("field"), results.Text("meaning"), results.Text("example"))
	t.Add("host", "the name or address of the client", r.Client)
	t.Add("time", "when the request arrived, in the server's zone", r.Time.Format(time.RFC3339))
	t.Add("method", "what the client wanted done", r.Method)
	t.Add("path", "the resource that it asked for", r.Path)
	t.Add("protocol", "the version of HTTP, if the client gave one", r.Protocol)
	t.Add("status", "the server's answer", r.Status)
	t.Add("bytes", "the size of the response, if it was logged", r.Bytes)
	return t
}

func firstRecords(requests []traffic.Request) *results.Table {
	t := results.New("table2", "The first records, parsed", results.Text("host"), results.Text("time"),
		results.Text("method"), results.Text("path"), results.Int("status", ""), results.Int("bytes", ""))
	for _, r := range requests[:5] {
		var size any
		if r.Bytes != traffic.UnknownSize {
			size = r.Bytes
		}
		t.Add(r.Client, r.Time.Format(time.RFC3339), r.Method, r.Path, r.Status, size)
	}
	return t
}

func busiestHosts(ctx context.Context, requests []traffic.Request) (*results.Table, error) {
	hosts, err := traffic.CountHosts(ctx, requests, traffic.Config{})
	t := results.New("fig1", "The ten busiest hosts in "+output.Plural(len(requests), "record"), results.Text("host"), results.Int("requests", ""))
	t.Note = "The paper does not say which records it took. These are the log's first."
	for _, host := range hosts[:min(10, len(hosts))] {
		t.Add(host.Name, host.Requests)
	}
	return t.Draw(chart.Panel{Kind: chart.HorizontalBars, X: chart.Axis{Column: "host"}, Y: chart.Axis{Column: "requests"}}), err
}

func totals(logs ...[]traffic.Request) *results.Table {
	t := results.New("log-totals", "Totals of the log's first lines", results.Int("lines", ""), results.Int("hosts", ""), results.Int("bytes", ""),
		results.Int("status_200", ""), results.Int("status_302", ""), results.Int("status_304", ""), results.Int("status_404", ""),
		results.Int("from_busiest_host", ""))
	t.Note = "Every line is parsed; the replay stops if one is not."
	for _, requests := range logs {
		var s traffic.Summary
		for i := range requests {
			s.Add(&requests[i])
		}
		t.Add(s.Requests, s.Hosts.Len(), s.Bytes, s.Status[200], s.Status[302], s.Status[304], s.Status[404], s.Hosts.Top(1)[0].Requests)
	}
	return t
}

// describeCluster makes table 3.
func describeCluster(_ context.Context, env *experiment.Env, _ parameters) (results.Set, error) {
	return results.Set{env.ClusterTable("table3")}, nil
}
