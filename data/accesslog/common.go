package accesslog

import (
	"regexp"
	"strings"

	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/internal/scan"
)

// parseCommon reads the Common format and its relatives:
//
//	[site] client ident user [time] "request" status size ["referrer" "agent" ...]
func (p *Parser) parseCommon(line string, r *traffic.Request) (Format, error) {
	rest, ok := p.parseHead(line, r)
	stamp, rest, found := cutStamp(rest)
	if !ok || !found {
		return Blank, errUnknown
	}
	if r.Time, ok = p.times.parseStamp(stamp); !ok {
		return Blank, p.times.diagnoseTime(stamp)
	}
	format := Common
	if !parseUsualEnd(rest, r) {
		tail, ok := parseUsualCombined(rest, r)
		if !ok {
			return p.parseAnyEnd(rest, r)
		}
		if p.usesForwarded && tail != "" {
			p.applyForwarded(tail, false, r)
		}
		format = Combined
	}
	if r.Site != "" {
		format = VHost
	}
	return format, nil
}

// applyForwarded takes the first field of tail, if it is quoted, as X-Forwarded-For.
func (p *Parser) applyForwarded(tail string, escapes bool, r *traffic.Request) {
	list, _ := cutQuoted(trimSpaces(tail), escapes)
	r.Client = p.resolveClient(list, r.Client)
}

// parseAnyEnd reads what follows the quote that opens the request.
func (p *Parser) parseAnyEnd(rest string, r *traffic.Request) (Format, error) {
	if runTogether(rest) {
		return Blank, errRunTogether
	}
	escapes := strings.IndexByte(rest, '\\') >= 0
	request, rest, ok := cutRequest(rest, escapes)
	if !ok {
		return Blank, errStatus
	}
	status, rest := cutWord(rest)
	r.Status, _ = parseStatus(status)
	size, rest := cutWord(trimSpaces(rest))
	if r.Bytes, ok = parseSize(trimLogASAP(size)); !ok {
		return Blank, errSize
	}

	format := Common
	r.Referrer, r.Agent = "", ""
	if rest = trimSpaces(rest); rest != "" {
		if quote := strings.IndexByte(rest, '"'); quote == 0 || quote > 0 && !strings.ContainsAny(rest[:quote], "=[") {
			format = Combined
			r.Referrer, rest = cutQuoted(rest[quote:], escapes)
			r.Agent, rest = cutQuoted(trimSpaces(rest), escapes)
		}
		if p.usesForwarded {
			p.applyForwarded(rest, escapes, r)
		}
	}
	if escapes {
		request, r.Referrer, r.Agent = unescape(request), unescape(r.Referrer), unescape(r.Agent)
	}
	setRequestLine(r, request)
	if r.Site != "" {
		format = VHost
	}
	return format, nil
}

// entryStart matches where an entry's time meets its request.
var entryStart = regexp.MustCompile(`\[\d\d/\w{3}/\d{4}:[^\]]+\] "`)

// runTogether reports whether a second entry starts within text, as it does when
// a write was cut short. To read such a line would mix two requests.
func runTogether(text string) bool {
	return strings.IndexByte(text, ']') >= 0 && strings.Contains(text, `] "`) && entryStart.MatchString(text)
}

// cutList cuts off one word, or a list of them with commas between.
func cutList(text string) (list, rest string) {
	word, rest := cutWord(text)
	for strings.HasSuffix(word, ",") && rest != "" {
		word, rest = cutWord(trimSpaces(rest))
	}
	return text[:len(text)-len(rest)], trimSpaces(rest)
}

// cutStamp cuts text at the `] "` between the time and the request.
func cutStamp(text string) (stamp, rest string, found bool) {
	const usual, between = stampLength, `] "`
	if len(text) >= usual+len(between) && text[usual:usual+len(between)] == between {
		return text[:usual], text[usual+len(between):], true
	}
	return strings.Cut(text, between)
}

// cutRequest cuts text at the quote that a status follows, and returns the rest
// from the status on. Old servers escape nothing, so a quote alone does not end
// the request, and one that looks escaped does if there is no other.
func cutRequest(text string, escapes bool) (request, rest string, found bool) {
	for from := 0; ; {
		i := strings.IndexByte(text[from:], '"')
		if i < 0 {
			return request, rest, found
		}
		from += i + 1
		after := trimSpaces(text[from:])
		if len(after) < len(text[from:]) && startsWithStatus(after) {
			request, rest, found = text[:from-1], after, true
			if !escapes || !scan.Escaped(text, from-1) {
				return request, rest, true
			}
		}
	}
}

// startsWithStatus accepts three digits or, before a size or S3's error code,
// anything that [parseStatus] does.
func startsWithStatus(text string) bool {
	status, rest := cutWord(text)
	if _, ok := digits(status); ok && len(status) == 3 {
		return true
	}
	size, _ := cutWord(trimSpaces(rest))
	_, statusOK := parseStatus(status)
	_, sizeOK := parseSize(size)
	return statusOK && size != "" && (sizeOK || status == "-" && isPlainName(size))
}

// cutQuoted cuts off a field in quotes, if text starts with one. It ends at a
// quote before a space, or else with the line, which may have been cut short.
func cutQuoted(text string, escapes bool) (value, rest string) {
	if text == "" || text[0] != '"' {
		return "", text
	}
	for from := 1; ; {
		i := strings.IndexByte(text[from:], '"')
		if i < 0 {
			return present(text[1:]), ""
		}
		from += i + 1
		if from == len(text) || text[from] <= ' ' && (!escapes || !scan.Escaped(text, from-1)) {
			return present(text[1 : from-1]), text[from:]
		}
	}
}

func cutWord(text string) (word, rest string) {
	for i := range len(text) {
		if text[i] == ' ' || text[i] == '\t' {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

func trimSpaces(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\t' || text[0] == '\r') {
		text = text[1:]
	}
	return text
}
