// Package accesslog reads web servers' access logs.
//
// Each line's [Format] is found from the line itself, so formats can be mixed.
// Every line is parsed, blank or rejected with a reason, and a [Report] accounts
// for them all. [Read] and [Scan] read files in order; [Plan] cuts them into
// parts for an engine's tasks; a [Parser] reads single lines.
package accesslog

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/traffic"
)

// Config says how logs are read. The zero value works.
type Config struct {
	engine.Options
	// Format is an Apache LogFormat or an nginx log_format, as it stands in the
	// server's configuration. It is tried before the formats that need no help.
	Format string
	// ForwardedFor takes the client from a logged X-Forwarded-For header, where
	// a line has one, instead of from the connection.
	ForwardedFor bool
	// TrustInternalProxies takes the client from that header only where the
	// connection came from a private or loopback address. It is then the list's last
	// public address, which the client cannot forge. ForwardedFor takes precedence.
	TrustInternalProxies bool
	// Encoding names the files' encoding; "" means UTF-8.
	Encoding string
	// PartitionBytes is the size of a [Part]; 0 means 16 MiB.
	PartitionBytes int64
	// ContinueOnError goes on to the other files if a local file cannot be opened or
	// read to its end. The caller must then check [Report.Err].
	ContinueOnError bool
}

// Format is the layout of a line.
type Format uint8

// The formats.
const (
	Blank    Format = iota // an empty line, a comment or a W3C directive
	Common                 // the Common Log Format
	Combined               // Common with a referrer, an agent and any further fields
	VHost                  // Common or Combined after the name of a virtual host
	W3C                    // the W3C extended format of IIS and CloudFront
	JSON                   // one JSON object
	ELB                    // of Amazon's application and classic load balancers
	Envoy                  // the default text of Envoy and of Istio
	HAProxy                // its HTTP log
	S3                     // Amazon S3's server access log
	Custom                 // that of [Config.Format]
	formats
)

func (f Format) String() string {
	return [...]string{"blank", "common", "combined", "vhost", "w3c", "json", "elb", "envoy", "haproxy", "s3", "custom"}[f]
}

// The reasons for rejecting a line.
var (
	errUnknown     = errors.New("not in a known format")
	errClient      = errors.New("no client address")
	errNoTime      = errors.New("no time")
	errTime        = errors.New("the time is not valid")
	errZone        = errors.New("the time zone's name is ambiguous or unknown: replace it by its offset, such as +0800")
	errNotRequest  = errors.New("a message, not a request in a known format")
	errRepeated    = errors.New("syslog has merged repeated lines: turn off $RepeatedMsgReduction")
	errRequest     = errors.New("no request or path")
	errStatus      = errors.New("no valid status")
	errSize        = errors.New("the size is not a number")
	errRunTogether = errors.New("two entries on one line")
	errJSON        = errors.New("the JSON is broken or cut short")
	errFieldCount  = errors.New("the fields do not match the #Fields line above")
	errPattern     = errors.New("does not match the given format")
)

// Parser parses the lines of one log, in order.
type Parser struct {
	forwardedFor  bool
	usesForwarded bool // forwardedFor, or internal proxies are trusted
	pattern       *pattern
	times         timeParser
	w3c           w3cColumns
	json          jsonKeys
	shape         jsonShape
	fields        fields
	// expectsCommon is set after a Common line if no other format takes precedence.
	expectsCommon bool
	// wrapperTime is the time in the innermost wrapper of the current line that has one.
	wrapperTime string

	order columnOrder
	// loadOrder, if set, gives order when a line first needs it.
	loadOrder func() columnOrder
	// observe, if set, receives the two columns before the ident of a Common line.
	observe func(first, second string)
}

// NewParser returns a parser, or an error if cfg.Format cannot be used.
func NewParser(cfg Config) (*Parser, error) {
	pattern, err := compile(cfg.Format)
	if err != nil {
		return nil, err
	}
	return &Parser{
		forwardedFor:  cfg.ForwardedFor,
		usesForwarded: cfg.ForwardedFor || cfg.TrustInternalProxies,
		pattern:       pattern,
		times:         timeParser{zones: map[int]*time.Location{0: time.UTC}},
	}, nil
}

// Parse reads line, which has no line end, into r and returns its format. The
// texts of r share line's memory. After an error, which gives the reason for
// rejecting the line, or for a [Blank] line, r means nothing.
func (p *Parser) Parse(line string, r *traffic.Request) (Format, error) {
	if p.expectsCommon && line != "" && line[0] >= '0' && line[0] <= 'z' {
		if format, err := p.parseCommon(line, r); err == nil {
			return format, nil
		}
	}
	var format Format
	var err error
	if line != "" && line[0] == '{' && p.pattern == nil {
		format, err = JSON, p.parseJSON(line, r)
		if err == nil && p.fields.values[fieldMessage] == "" {
			return JSON, nil
		}
	} else {
		format, err = p.parseBare(line, r)
		p.expectsCommon = err == nil && format >= Common && format <= VHost && p.pattern == nil && p.w3c.Fields == ""
	}
	if err == nil && !p.mayBeWrapper(format, r) {
		return format, nil
	}
	format, err = p.parseWrapped(line, r, format, err, maxWrappers)
	p.wrapperTime = ""
	p.expectsCommon = false // A wrapped directive may have set a header.
	return format, err
}

// mayBeWrapper reports whether r, which was just parsed, may have come from a
// wrapper: from a shipper's own keys, or from a prefix that fits a custom format.
func (p *Parser) mayBeWrapper(format Format, r *traffic.Request) bool {
	if format == JSON {
		return strings.Contains(p.fields.values[fieldMessage], `"`)
	}
	return format == Custom && !startsWithIP(r.Client)
}

// parseWrapped parses what is inside line's wrappers, of which it removes at most
// depth. The outer result, that of parseBare(line), stands if no request is inside.
func (p *Parser) parseWrapped(line string, r *traffic.Request, outer Format, outerErr error, depth int) (Format, error) {
	line = trimStart(line)
	inner, err := p.unwrap(line, outer)
	if inner == line && outerErr != nil {
		inner = cutUnknownPrefix(line)
	}
	if err == nil && (depth == 0 || inner == line) {
		err = errUnknown
	}
	format, outerRequest := Blank, *r
	if err == nil {
		format, err = p.parseBare(inner, r)
		if err != nil || p.mayBeWrapper(format, r) {
			format, err = p.parseWrapped(inner, r, format, err, depth-1)
		} else if format == Blank && trimStart(inner) != "" && !isDirective(trimStart(inner)) {
			err = errUnknown
		}
	}
	if outerErr == nil {
		// The inner line must be the same kind of entry, or it is only quoted by the outer.
		sameEntry := outer == Custom && format == Custom || outer == JSON && format != Blank && r.Status == outerRequest.Status
		if err != nil || !sameEntry {
			*r = outerRequest
			return outer, nil
		}
	}
	switch {
	case err == nil:
		return format, nil
	case isVague(outerErr) && !errors.Is(err, errUnknown):
		return Blank, err
	}
	return Blank, outerErr
}

// isVague reports whether err says only that a line is not in the expected format.
func isVague(err error) bool {
	return errors.Is(err, errUnknown) || errors.Is(err, errNotRequest) || errors.Is(err, errPattern)
}

// parseBare tries the formats. Of their errors it returns the most telling.
func (p *Parser) parseBare(line string, r *traffic.Request) (Format, error) {
	trimmed := trimStart(line)
	if trimmed == "" {
		return Blank, nil
	}
	if trimmed[0] == '"' && unquoteLine(trimmed) != trimmed {
		return Blank, errUnknown
	}
	var expected error
	if p.pattern != nil {
		if expected = p.parsePattern(p.pattern, line, r); expected == nil {
			return Custom, nil
		}
	}
	switch {
	case trimmed[0] == '#':
		p.w3c.directive(trimmed)
		return Blank, nil
	case trimmed[0] == '{':
		return JSON, p.parseJSON(trimmed, r)
	case p.w3c.Fields != "":
		if expected = p.parseW3C(trimmed, r); expected == nil {
			return W3C, nil
		}
	}
	format, err := p.parseCommon(trimmed, r)
	if err == nil {
		return format, nil
	}
	if format = p.parseProxy(trimmed, r); format != Blank {
		return format, nil
	}
	if !errors.Is(err, errUnknown) {
		return Blank, err
	}
	return Blank, cmp.Or(expected, err)
}

// trimStart drops leading space, the NUL bytes that truncating an open log
// leaves, and the byte-order marks and end-of-file marks of joined files.
func trimStart(line string) string {
	if line != "" && line[0] > ' ' && line[0] < 0x80 {
		return line
	}
	return strings.TrimLeft(line, " \t\r\f\x00\x1a\u00a0\ufeff")
}
