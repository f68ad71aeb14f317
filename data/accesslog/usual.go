package accesslog

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/quarry/quarry/algos/traffic"
)

// This file holds the short cuts for the usual Common and Combined lines. They search
// eight bytes at a time where a field is too short for strings.IndexByte to pay.

const ones, tops = 0x0101010101010101, 0x8080808080808080

func eightBytes(text string) uint64 { return binary.LittleEndian.Uint64([]byte(text[:8])) }

// below sets the top bit of the first byte of word that is under c, and of none before.
func below(word, c uint64) uint64 { return (word - c*ones) &^ word }

// matches does the same for the first byte that equals c.
func matches(word, c uint64) uint64 { return below(word^c*ones, 1) }

// endsClient does the same for the first byte that is below "." or is ":" or "|".
func endsClient(word uint64) uint64 {
	return below(word, '.') | matches(word, ':') | matches(word, '|')
}

// anonymous is what stands between the client and the time if there is no user.
const anonymous = " - - ["

// parseHead is parseAnyHead, with short cuts for a plain client and no user.
func (p *Parser) parseHead(line string, r *traffic.Request) (rest string, ok bool) {
	n := plainPrefix(line)
	if n > 0 && line[n] == '-' {
		n = findDashedNameEnd(line, n)
	}
	if n > 0 && line[0] != '[' && line[0] != '<' && len(line) >= n+len(anonymous) && line[n:n+len(anonymous)] == anonymous {
		r.Client, r.Site = line[:n], ""
		return line[n+len(anonymous):], true
	}
	if n > 0 && isLetter(line[0]) && isLetter(line[n-1]) && p.observe == nil {
		if rest, ok := parseUsualSiteHead(line, n, r); ok {
			return rest, true
		}
	}
	return p.parseAnyHead(line, r)
}

// findDashedNameEnd continues [plainPrefix] past the dash at line[n] and any later ones.
// It returns 0 if the name may start with the prefix of one of grep's context lines.
func findDashedNameEnd(line string, n int) int {
	for line[n] == '-' {
		length := plainPrefix(line[n+1:])
		if length == 0 {
			return 0
		}
		n += 1 + length
	}
	if !isLetter(line[n-1]) || strings.Contains(line[:n], "log") {
		return 0
	}
	return n
}

// parseUsualSiteHead reads "name[:port] client - - [", where the name is line[:n].
func parseUsualSiteHead(line string, n int, r *traffic.Request) (rest string, ok bool) {
	if line[n] == ':' && isDigit(line[min(n+1, len(line)-1)]) {
		n += 1 + countLeading(line[n+1:], len("65535"), isDigit)
	}
	rest, ok = strings.CutPrefix(line[n:], " ")
	client := rest[:plainPrefix(rest)]
	if !ok || client == "" || !isDigit(client[0]) {
		return "", false
	}
	r.Site, r.Client = line[:n], client
	return strings.CutPrefix(rest[len(client):], anonymous)
}

// plainPrefix returns the index of text's first byte that [endsClient] finds. It is 0
// if there is none before the last few.
func plainPrefix(text string) int {
	for n := 0; n+8 <= len(text); n += 8 {
		if found := endsClient(eightBytes(text[n:])) & tops; found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	return 0
}

// parseUsualEnd is a short cut for parseAnyEnd. It reads, from its end, a line that
// has nothing after the size, and a GET with nothing in it to escape or cut.
func parseUsualEnd(text string, r *traffic.Request) bool {
	const get, middle = "GET /", ` HTTP/1.1" 200 `
	sizeAt, size, unit := len(text), int64(0), int64(1)
	for ; sizeAt > 0 && text[sizeAt-1]-'0' <= 9 && unit < 1e15; sizeAt, unit = sizeAt-1, 10*unit {
		size += unit * int64(text[sizeAt-1]-'0')
	}
	at := sizeAt - len(middle)
	if at < len(get) || sizeAt == len(text) || text[:len(get)] != get {
		return false
	}
	between := text[at:][:len(middle)]
	status, ok := digits(between[11:14])
	if !ok || between[:8] != middle[:8] || between[8]-'0' > 9 || between[9:11] != `" ` || between[14] != ' ' {
		return false
	}
	for n := len("GET "); n < at; n += 8 { // reads on into the protocol, which is harmless
		word := eightBytes(text[n:])
		if (matches(word, '"')|matches(word, '\\')|matches(word, '?'))&tops != 0 {
			return false
		}
	}
	r.Method, r.Path, r.Query, r.Protocol, r.Malformed = "GET", text[len("GET "):at], "", between[1:9], false
	r.Status, r.Bytes, r.Referrer, r.Agent = int(status), size, "", ""
	return true
}

// parseUsualCombined is another, for a line with no escapes and single spaces between its
// fields. It meets each quote up to the agent's, so it needs no search for a second entry.
// It returns the fields after the agent.
func parseUsualCombined(text string, r *traffic.Request) (tail string, ok bool) {
	request, rest, ok := cutAtQuote(text)
	if !ok || len(rest) < len(` 200 5 "" ""`) || rest[0] != ' ' || rest[4] != ' ' || strings.IndexByte(text, '\\') >= 0 {
		return "", false
	}
	status, ok := digits(rest[1:4])
	rest = rest[5:]
	n, size := 0, int64(0)
	for ; n < min(len(rest), 18) && rest[n]-'0' <= 9; n++ {
		size = 10*size + int64(rest[n]-'0')
	}
	if !ok || n == 0 || !strings.HasPrefix(rest[n:], ` "`) {
		return "", false
	}
	referrer, rest, ok := cutAtQuote(rest[n+2:])
	if !ok || !strings.HasPrefix(rest, ` "`) {
		return "", false
	}
	agent, rest, ok := cutAtQuote(rest[2:])
	if !ok || rest != "" && (rest[0] != ' ' || runTogether(rest)) {
		return "", false
	}
	r.Status, r.Bytes, r.Referrer, r.Agent = int(status), size, present(referrer), present(agent)
	setRequestLine(r, request)
	return rest, true
}

// cutAtQuote cuts text at its first quote, unless a space stands before that.
func cutAtQuote(text string) (before, after string, ok bool) {
	if i := strings.IndexByte(text, '"'); i > 0 && text[i-1] != ' ' {
		return text[:i], text[i+1:], true
	}
	return
}

// isPlainClient reports whether text is surely an address as it stands,
// with no list, port or brackets.
func isPlainClient(text string) bool {
	if len(text) < 8 || len(text) > 16 {
		return isPlainName(text)
	}
	return (endsClient(eightBytes(text))|endsClient(eightBytes(text[len(text)-8:])))&tops == 0 && text[0] != '['
}
