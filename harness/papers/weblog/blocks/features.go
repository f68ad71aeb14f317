package blocks

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/quarry/quarry/algos/traffic"
)

type feature struct {
	name    string
	measure measure
}

// The shares of this many of the log's busiest sections and paths are features.
const (
	topSections = 10
	topPaths    = 35
)

// featuresOf returns the 100 features, ready to be measured on requests.
func featuresOf(requests []traffic.Request) []feature {
	clients := rank(requests, func(r *traffic.Request) string { return r.Client })
	paths := rank(requests, func(r *traffic.Request) string { return r.Path })
	sections := rank(requests, func(r *traffic.Request) string { return section(r.Path) })

	size := func(i int) float64 { return float64(max(requests[i].Bytes, 0)) }
	depth := func(i int) float64 { return float64(strings.Count(strings.TrimPrefix(requests[i].Path, "/"), "/")) }
	gap := func(i int) float64 { return max(requests[i].Time.Sub(requests[max(i-1, 0)].Time).Seconds(), 0) }
	pauses := pausesOf(requests, clients)
	pause := func(i int) float64 { return pauses[i] }
	dayAngle := func(i int) float64 {
		hour, minute, second := requests[i].Time.Clock()
		return 2 * math.Pi * float64(3600*hour+60*minute+second) / 86_400
	}
	status := func(from, to, except int) measure {
		return share(func(i int) bool { s := requests[i].Status; return from <= s && s <= to && s != except })
	}
	method := func(name string) measure { return share(func(i int) bool { return requests[i].Method == name }) }
	contents := make([]traffic.Content, len(paths.names))
	for id, path := range paths.names {
		contents[id] = traffic.ContentOf(path)
	}
	content := func(kind traffic.Content) measure {
		return share(func(i int) bool { return contents[paths.ids[i]] == kind })
	}

	return slices.Concat([]feature{
		{"request rate", rate(func(int) float64 { return 1 }, gap)},
		{"byte rate", rate(func(i int) float64 { return size(i) / 1000 }, gap)},
		{"distinct clients", distinct(clients.ids)},
		{"distinct paths", distinct(paths.ids)},
		{"distinct sections", distinct(sections.ids)},

		{"status 2xx", status(200, 299, 0)},
		{"status 304", status(304, 304, 0)},
		{"other status 3xx", status(300, 399, 304)},
		{"status 404", status(404, 404, 0)},
		{"other status 4xx", status(400, 499, 404)},
		{"status 5xx", status(500, 599, 0)},
		{"method GET", method("GET")},
		{"method HEAD", method("HEAD")},
		{"method POST", method("POST")},

		{"pages", content(traffic.Page)},
		{"images", content(traffic.Image)},
		{"styles and scripts", content(traffic.Support)},
		{"downloads", content(traffic.Download)},
		{"feeds", content(traffic.Feed)},
		{"directories", share(func(i int) bool { return strings.HasSuffix(requests[i].Path, "/") })},
		{"queries", share(func(i int) bool { return requests[i].Query != "" })},

		{"numeric clients", share(func(i int) bool { return strings.Trim(requests[i].Client, "0123456789.") == "" })},
		{"same client again", share(func(i int) bool { return i > 0 && clients.ids[i] == clients.ids[i-1] })},
		{"time of day, sine", mean(func(i int) float64 { return math.Sin(dayAngle(i)) })},
		{"time of day, cosine", mean(func(i int) float64 { return math.Cos(dayAngle(i)) })},
	},
		distribution("size", " B", size, 1, 1000, 4000, 16_000, 64_000, 256_000),
		distribution("depth", "", depth, 1, 2, 3, 4, 5),
		distribution("gap", " s", gap, 1, 2, 4),
		distribution("client's pause", " s", pause, 2, 10, 60, traffic.Idle.Seconds()),
		sections.shares("section", topSections),
		paths.shares("path", topPaths),
	)
}

// distribution describes a value that is never negative: the mean and the spread
// of its logarithm, and the share of the requests in each band between limits.
func distribution(name, unit string, value func(i int) float64, limits ...float64) []feature {
	logarithm := func(i int) float64 { return math.Log1p(value(i)) }
	features := []feature{{name + ", mean", mean(logarithm)}, {name + ", spread", spread(logarithm)}}
	band := func(from, to float64) measure {
		return share(func(i int) bool { v := value(i); return from <= v && v < to })
	}
	from := 0.0
	for _, to := range limits {
		features = append(features, feature{fmt.Sprintf("%s in [%g, %g)%s", name, from, to, unit), band(from, to)})
		from = to
	}
	return append(features, feature{fmt.Sprintf("%s from %g%s", name, from, unit), band(from, math.Inf(1))})
}

// pausesOf returns the seconds since each request's client last asked, up to
// [traffic.Idle], which a client's first request gets too.
func pausesOf(requests []traffic.Request, clients ranking) []float64 {
	pauses := make([]float64, len(requests))
	last := make([]*traffic.Request, len(clients.names))
	for i, client := range clients.ids {
		pause := traffic.Idle
		if last[client] != nil {
			pause = min(max(requests[i].Time.Sub(last[client].Time), 0), traffic.Idle)
		}
		pauses[i], last[client] = pause.Seconds(), &requests[i]
	}
	return pauses
}

// section returns a path's first directory, such as "/history/".
func section(path string) string {
	if first, _, found := strings.Cut(strings.TrimPrefix(path, "/"), "/"); found {
		return "/" + first + "/"
	}
	return "/"
}

// ranking numbers the values of one field, the most frequent first.
type ranking struct {
	names []string
	ids   []int // by request
}

func rank(requests []traffic.Request, field func(*traffic.Request) string) ranking {
	counts := map[string]int{}
	for i := range requests {
		counts[field(&requests[i])]++
	}
	r := ranking{ids: make([]int, len(requests))}
	r.names = slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), strings.Compare(a, b))
	})
	ids := make(map[string]int, len(r.names))
	for id, name := range r.names {
		ids[name] = id
	}
	for i := range requests {
		r.ids[i] = ids[field(&requests[i])]
	}
	return r
}

// shares returns the shares of the n most frequent values. Where there are
// fewer, the rest are always 0.
func (r ranking) shares(kind string, n int) []feature {
	features := make([]feature, n)
	for id := range features {
		features[id] = feature{fmt.Sprintf("%s number %d", kind, id+1), share(func(i int) bool { return r.ids[i] == id })}
		if id < len(r.names) {
			features[id].name = kind + " " + r.names[id]
		}
	}
	return features
}
