package logs

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/output"
)

const timeLayout = "2006-01-02 15:04:05 -0700"

// String returns the summary as text for a terminal.
func (r *Result) String() string {
	return strings.Join([]string{
		r.totals(), r.statuses(),
		r.top("Host", r.Summary.Hosts.Top(len(r.TopHosts))), r.top("Path", r.Summary.Paths.Top(len(r.TopPaths))),
		r.overTime(),
	}, "\n")
}

func (r *Result) totals() string {
	requests, size := output.Count(r.Parsed), humanize.Bytes(uint64(r.Bytes))
	if r.Malformed > 0 {
		requests += fmt.Sprintf(" (%s malformed)", output.Count(r.Malformed))
	}
	switch {
	case r.UnknownSizes == r.Parsed:
		size = "not logged"
	case r.UnknownSizes > 0:
		size += fmt.Sprintf(" (no size for %s)", output.Plural(r.UnknownSizes, "request"))
	}
	t := output.NewTable()
	if unread := r.DescribeUnreadFiles(); unread != "" {
		t.Add("Files", unread)
	}
	t.Add("Lines", r.Counts.String())
	t.Add("Format", r.FormatNames())
	t.Add("Time", r.Summary.First.Format(timeLayout)+" to "+r.Summary.Last.Format(timeLayout))
	t.Add("Requests", requests)
	t.Add("Hosts", output.Count(r.Hosts))
	t.Add("Paths", output.Count(r.Paths))
	t.Add("Bytes", size)
	return t.String()
}

func (r *Result) share(requests int) string {
	return output.Percent(float64(requests) / float64(r.Parsed))
}

func (r *Result) statuses() string {
	t := output.NewTable("Requests", "Share", "Status")
	for _, status := range slices.Sorted(maps.Keys(r.Status)) {
		t.Add(output.Count(r.Status[status]), r.share(r.Status[status]), statusName(status))
	}
	return t.String()
}

func statusName(status int) string {
	if status == 0 {
		return "none logged"
	}
	return strings.TrimSpace(strconv.Itoa(status) + " " + http.StatusText(status))
}

func (r *Result) top(what string, counts []traffic.Count) string {
	t := output.NewTable("Requests", "Share", "Bytes", what)
	for _, count := range counts {
		size := "-"
		if count.Bytes > 0 {
			size = humanize.Bytes(uint64(count.Bytes))
		}
		t.Add(output.Count(count.Requests), r.share(count.Requests), size, output.Shorten(output.Printable(traffic.ReadablePath(count.Name)), 90))
	}
	return t.String()
}

func (r *Result) overTime() string {
	const rows, width = 31, 40
	series := r.Summary.Timeline.Series(rows, r.Summary.Last)
	layout := "2006-01-02 15:04"
	if series.Step < 60 {
		layout = time.DateTime
	} else if series.Step >= secondsPerDay {
		layout = time.DateOnly
	}
	peak := slices.Max(series.Requests)
	t := output.NewTable("From ("+series.Start.Format("-0700")+")", "Requests", "per "+stepName(series.Step))
	for i, n := range series.Requests {
		t.Add(series.At(i).Format(layout), output.Count(n), strings.Repeat("█", (n*width+peak-1)/peak))
	}
	return t.String()
}

const secondsPerDay = 24 * 3600

// unitOf returns the largest unit of time that is no longer than seconds.
func unitOf(seconds int64) (name string, length int64) {
	switch {
	case seconds >= secondsPerDay:
		return "day", secondsPerDay
	case seconds >= 3600:
		return "hour", 3600
	case seconds >= 60:
		return "minute", 60
	}
	return "second", 1
}

func stepName(seconds int64) string {
	unit, length := unitOf(seconds)
	return strings.TrimPrefix(output.Plural(int(seconds/length), unit), "1 ")
}
