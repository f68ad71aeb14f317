package traffic

import (
	"net/http"
	"strings"
)

// Trails holds what visits need of one partition's requests, for the clients of
// one shuffle bucket, in about 48 bytes a request.
type Trails struct {
	// Texts holds each client, path and agent once.
	Texts []string
	Hits  []Hit
}

// Hit is a [Request] in [Trails].
type Hit struct {
	// Millis is the Unix time in milliseconds, and Offset its zone in minutes.
	Millis int64
	Bytes  int64
	// Line is the caller's number for the request.
	Line int64
	// Client, Path and Agent are indices into [Trails.Texts].
	Client, Path, Agent uint32
	Status              uint16
	Offset              int16
	Flags               uint8
}

// The bits of Hit.Flags.
const (
	hitMalformed = 1 << iota
	hitHead
	hitWrite
	hitReferred
)

// Sorter files requests under their clients' shuffle buckets: the first half
// of the job that [Cut] ends. The zero value is empty.
type Sorter struct {
	buckets [ShuffleBuckets]Trails
	indices [ShuffleBuckets]map[string]uint32
}

// Add files r, and keeps no reference to it. [Visit.Lines] gives line back.
func (s *Sorter) Add(r *Request, line int64) {
	b := bucketOf(r.Client)
	_, offset := r.Time.Zone()
	hit := Hit{
		Millis: r.Time.UnixMilli(), Offset: int16(offset / 60), Bytes: r.Bytes, Line: line, Status: uint16(r.Status),
		Client: s.intern(b, r.Client), Agent: s.intern(b, r.Agent),
	}
	path := r.Path
	switch {
	case r.Malformed:
		hit.Flags, path = hitMalformed, ""
	case r.Method == http.MethodHead:
		hit.Flags = hitHead
	case r.Method != http.MethodGet && r.Method != http.MethodOptions && r.Method != "":
		hit.Flags = hitWrite
	}
	if r.Referrer != "" {
		hit.Flags |= hitReferred
	}
	hit.Path = s.intern(b, path)
	s.buckets[b].Hits = append(s.buckets[b].Hits, hit)
}

func (s *Sorter) intern(bucket int, text string) uint32 {
	i, ok := s.indices[bucket][text]
	if !ok {
		if s.indices[bucket] == nil {
			s.indices[bucket] = map[string]uint32{}
		}
		trails := &s.buckets[bucket]
		i, text = uint32(len(trails.Texts)), strings.Clone(text)
		s.indices[bucket][text] = i
		trails.Texts = append(trails.Texts, text)
	}
	return i
}

// Buckets returns the [ShuffleBuckets] buckets.
func (s *Sorter) Buckets() []Trails { return append([]Trails(nil), s.buckets[:]...) }
