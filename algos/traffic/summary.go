package traffic

import "time"

// Summary holds the totals of some requests. Its memory follows the number of
// clients and paths, and the span of time. The zero value is empty.
type Summary struct {
	Requests int
	// Bytes is the sum of the known sizes, and Unsized counts the other requests.
	Bytes     int64
	Unsized   int
	Malformed int
	// Status counts requests by status. Any that has not three digits counts as 0.
	Status [1000]int
	// Paths has no query strings and no malformed requests.
	Hosts, Paths Counter
	First, Last  time.Time
	Timeline     Timeline
}

// Add counts r, and keeps no reference to it.
func (s *Summary) Add(r *Request) {
	s.Hosts.reserve(1)
	s.Paths.reserve(1)
	hostHash, pathHash := hashOf(r.Client), hashOf(r.Path)
	host, path := s.Hosts.locate(hostHash), s.Paths.locate(pathHash)
	if r.Time != s.Last || s.Requests == 0 { // as identical values, which most are
		s.widen(r.Time)
	}
	s.Requests++
	size := max(r.Bytes, 0)
	s.Bytes = addSizes(s.Bytes, size)
	s.Unsized += int(oneIf(r.Bytes == UnknownSize))
	if uint(r.Status) < uint(len(s.Status)) {
		s.Status[r.Status]++
	} else {
		s.Status[0]++
	}
	s.Timeline.Add(r.Time.Unix(), 1)
	s.Hosts.add(host, r.Client, 1, size)
	if r.Malformed {
		s.Malformed++
	} else {
		s.Paths.add(path, r.Path, 1, size)
	}
}

// Reset empties s and keeps its memory, which spoils the names that it gave out.
func (s *Summary) Reset() {
	s.Hosts.reset()
	s.Paths.reset()
	*s = Summary{Hosts: s.Hosts, Paths: s.Paths, Timeline: Timeline{Ticks: s.Timeline.Ticks[:0]}}
}

// Merge adds the requests of other to s.
func (s *Summary) Merge(other *Summary) {
	if other.Requests == 0 {
		return
	}
	s.widen(other.First)
	s.Requests += other.Requests
	s.widen(other.Last)
	s.Bytes = addSizes(s.Bytes, other.Bytes)
	s.Unsized += other.Unsized
	s.Malformed += other.Malformed
	for status, n := range other.Status {
		s.Status[status] += n
	}
	s.Hosts.Merge(other.Hosts.All())
	s.Paths.Merge(other.Paths.All())
	s.Timeline.Merge(&other.Timeline)
}

// widen stretches the span from First to Last to hold t.
func (s *Summary) widen(t time.Time) {
	if s.Requests == 0 {
		s.First, s.Last = t, t
		return
	}
	if t.Unix() <= s.First.Unix() && earlier(t, s.First) {
		s.First = t
	}
	if t.Unix() > s.Last.Unix() || t.Unix() == s.Last.Unix() && earlier(s.Last, t) {
		s.Last = t
	}
}

// earlier orders times, and the spellings of one instant by their zones.
func earlier(a, b time.Time) bool {
	if order := a.Compare(b); order != 0 || a.Location() == b.Location() {
		return order < 0
	}
	_, offsetA := a.Zone()
	_, offsetB := b.Zone()
	return offsetA < offsetB
}
