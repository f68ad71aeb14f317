package accesslog

import (
	"context"
	"strings"

	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/input"
)

// Part describes a run of lines of a log, with all that a task needs to read it.
// It can be serialised.
type Part struct {
	input.Partition
	// Header is the W3C header in force where the part starts.
	Header               Header
	Format               string
	ForwardedFor         bool
	TrustInternalProxies bool
	// CopyOf, if set, is the path of the file whose parts have this file's lines, at the
	// same line numbers. They are only counted here, so that labels can line up with them.
	CopyOf string
	// ContinueOnError has a read error recorded in [Tally.ReadError], not returned.
	ContinueOnError bool
	// ReadAhead is as [input.Reader.ReadAhead].
	ReadAhead bool
}

// Handler receives the lines of a log, in order. A nil function is not called.
type Handler struct {
	// Request gets each request and its line number. The request and its texts
	// are overwritten after the call: keep a [traffic.Request.Clone].
	Request func(r *traffic.Request, line int)
	// Reject gets each rejected line.
	Reject func(Reject)
}

// Scan passes the part's lines to h, numbered from 1, and accounts for them.
func (p Part) Scan(ctx context.Context, h Handler) (Tally, error) {
	scan := p.parseLines
	if p.CopyOf != "" {
		scan = p.countLines
	}
	counts, err := scan(ctx, h)
	if err != nil && p.ContinueOnError && ctx.Err() == nil {
		counts.ReadError = err.Error()
		return counts, nil
	}
	return counts, err
}

func (p Part) parseLines(ctx context.Context, h Handler) (Tally, error) {
	parser, err := p.parser()
	if err != nil {
		return Tally{}, err
	}
	lines, err := p.openLines(ctx)
	if err != nil {
		return Tally{}, err
	}
	defer lines.reader.Close()
	parser.loadOrder = func() columnOrder { return inferOrder(lines.readSample(ctx)) }
	var counts Tally
	var request traffic.Request
	err = lines.visitLines(func(number int, line string, reason error) bool {
		counts.Lines++
		format := Blank
		if reason == nil {
			format, reason = parser.Parse(line, &request)
		}
		if reason != nil {
			counts.reject(p.Path, number, line, reason, h.Reject)
			return true
		}
		if counts.ByFormat[format]++; format != Blank {
			counts.Checksum += request.Time.Unix()*int64(len(request.Path)+len(request.Client)) + request.Bytes
			if h.Request != nil {
				h.Request(&request, number)
			}
		}
		return true
	})
	return counts, err
}

func (p Part) countLines(ctx context.Context, _ Handler) (Tally, error) {
	var counts Tally
	err := p.eachLine(ctx, func(int, string, error) bool {
		counts.Lines++
		return true
	})
	return counts, err
}

func (p Part) parser() (*Parser, error) {
	parser, err := NewParser(Config{Format: p.Format, ForwardedFor: p.ForwardedFor, TrustInternalProxies: p.TrustInternalProxies})
	if err == nil {
		parser.w3c.apply(p.Header)
	}
	return parser, err
}

// Tally accounts for the lines of one [Part].
type Tally struct {
	Lines int
	// ByFormat counts the lines that were not rejected.
	ByFormat [formats]int
	// Reasons counts the rejected lines, and Rejects holds the first few.
	Reasons map[string]int
	Rejects []Reject
	// Checksum is the same for logs that hold the same requests.
	Checksum int64
	// ReadError says why the part could not be read to its end.
	ReadError string
}

// Reject is a line that could not be read.
type Reject struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
	// Text is the line. In a [Report] only its start is kept.
	Text string `json:"text"`
}

const (
	keptRejects    = 10
	keptRejectText = 200
)

func (t *Tally) reject(path string, number int, line string, reason error, handle func(Reject)) {
	if t.Reasons == nil {
		t.Reasons = map[string]int{}
	}
	t.Reasons[reason.Error()]++
	if len(t.Rejects) < keptRejects {
		t.Rejects = append(t.Rejects, Reject{input.Name(path), number, reason.Error(), strings.Clone(line[:min(len(line), keptRejectText)])})
	}
	if handle != nil {
		handle(Reject{input.Name(path), number, reason.Error(), strings.Clone(line)})
	}
}
