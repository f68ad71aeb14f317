package traffic_test

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/quarry/quarry/algos/traffic"
)

func summarise(requests []traffic.Request) *traffic.Summary {
	var s traffic.Summary
	for i := range requests {
		s.Add(&requests[i])
	}
	return &s
}

func TestResetLeavesNoTrace(t *testing.T) {
	var s traffic.Summary
	s.Add(&traffic.Request{Client: "a", Path: "/a", Status: 404, Bytes: 7, Time: time.Unix(1e9, 0)})
	s.Reset()
	s.Add(&traffic.Request{Client: "b", Path: "/a", Status: 200, Bytes: 5, Time: time.Unix(2e9, 0)})
	counts := append(s.Hosts.Top(9), s.Paths.Top(9)...)
	if !slices.Equal(counts, []traffic.Count{{Name: "b", Requests: 1, Bytes: 5}, {Name: "/a", Requests: 1, Bytes: 5}}) || s.Status[404] != 0 || s.First.Unix() != 2e9 || len(s.Timeline.Ticks) != 1 {
		t.Errorf("got %v from %v, with ticks %v", counts, s.First, s.Timeline.Ticks)
	}
}

func TestHostCountsAgreeWithAMap(t *testing.T) {
	requests := randomRequests(3000, time.Hour)
	byName := map[string]traffic.Count{}
	for _, r := range requests {
		c := byName[r.Client]
		byName[r.Client] = traffic.Count{Name: r.Client, Requests: c.Requests + 1, Bytes: c.Bytes + max(r.Bytes, 0)}
	}
	var want []traffic.Count
	for _, count := range byName {
		want = append(want, count)
	}
	slices.SortFunc(want, func(a, b traffic.Count) int { return cmp.Or(b.Requests-a.Requests, strings.Compare(a.Name, b.Name)) })
	for _, cfg := range everywhere {
		if got, err := traffic.CountHosts(t.Context(), requests, cfg); err != nil || !slices.Equal(got, want) {
			t.Errorf("other counts with %+v: %v", cfg, err)
		}
	}
	hosts := summarise(requests).Hosts
	for _, n := range []int{0, 1, 10, len(want), math.MaxInt} {
		if got := hosts.Top(n); !slices.Equal(got, want[:min(n, len(want))]) {
			t.Errorf("top %d: %v", n, got)
		}
	}
}

func TestSeriesAgreesWithDivisionAtEveryGrain(t *testing.T) {
	like := midnight.In(time.FixedZone("", 345*60))
	for span, step := range map[time.Duration]int64{time.Minute: 1, 10 * time.Hour: 900, 50 * 24 * time.Hour: 86400} {
		requests := randomRequests(20_000, span)
		var merged traffic.Summary
		for part := range slices.Chunk(requests, 9000) {
			merged.Merge(summarise(part))
		}
		whole := summarise(requests)
		series := whole.Timeline.Series(100, like)
		want := make([]int, len(series.Requests))
		for _, r := range requests {
			want[(r.Time.Unix()-series.Start.Unix())/step]++
		}
		if series.Step != step || !slices.Equal(series.Requests, want) || step == 86400 && series.Start.Format("15:04") != "00:00" {
			t.Errorf("over %v: %+v", span, series)
		}
		if !reflect.DeepEqual(merged.Timeline.Series(100, like), series) || merged.First != whole.First || merged.Last != whole.Last || merged.Status != whole.Status {
			t.Errorf("over %v, the merged parts differ from the whole", span)
		}
	}
}

func TestWildTimesDoNotSqueezeTheSeries(t *testing.T) {
	requests := randomRequests(50, 10*time.Hour)
	want := summarise(requests).Timeline.Series(30, midnight)
	for _, year := range []int{1, 9999} {
		requests = append(requests, traffic.Request{Time: time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)})
		want.Outside++
		if got := summarise(requests).Timeline.Series(30, midnight); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if got := summarise(requests[50:]).Timeline.Series(30, midnight); len(got.Requests) > 30 || got.Outside != 0 {
		t.Errorf("two requests far apart give %+v", got)
	}
}

func TestSummaryMemoryDoesNotFollowRequests(t *testing.T) {
	var s traffic.Summary
	r := get("a", "/", 0)
	for i := range 200_000 {
		r.Time, r.Query, r.Bytes = midnight.Add(time.Duration(i*7919%86400)*time.Second), strings.Repeat("q", i%50), math.MaxInt64
		s.Add(&r)
	}
	if s.Paths.Len() != 1 || len(s.Timeline.Ticks) > 13_000 || s.Bytes != math.MaxInt64 {
		t.Errorf("%d paths, %d ticks, %d bytes", s.Paths.Len(), len(s.Timeline.Ticks), s.Bytes)
	}
}

func ExampleReadablePath() {
	fmt.Println(traffic.ReadablePath("/%E4%BA%A7%e5%93%81/a%2Fb/%ff/%E2%80%AE"))
	// Output: /产品/a%2Fb/%ff/%E2%80%AE
}

// A counter that was decoded has only its exported fields.
func TestCounterGoesOnAfterDecoding(t *testing.T) {
	var first traffic.Counter
	for i := range 1000 {
		first.Add(strings.Repeat("n", i%300), 1, 2)
	}
	decoded := traffic.Counter{Records: slices.Clone(first.Records), Names: first.Names}
	decoded.Merge(first.All())
	if top := decoded.Top(1); decoded.Len() != 300 || top[0] != (traffic.Count{Name: "", Requests: 8, Bytes: 16}) {
		t.Errorf("%d names, the busiest %+v", decoded.Len(), top)
	}
}

func ExampleSummary() {
	var s traffic.Summary
	for _, client := range []string{"192.0.2.1", "192.0.2.2", "192.0.2.1"} {
		s.Add(&traffic.Request{Client: client, Path: "/", Status: 200, Bytes: 100})
	}
	fmt.Println(s.Requests, s.Bytes, s.Hosts.Top(1))
	// Output: 3 300 [{192.0.2.1 2 200}]
}
