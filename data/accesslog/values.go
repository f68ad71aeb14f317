package accesslog

import (
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/quarry/quarry/algos/traffic"
)

// present returns value, or "" for the dash that stands for none.
func present(value string) string {
	if value == "-" {
		return ""
	}
	return value
}

// digits returns the value of from 1 to 18 decimal digits.
func digits(text string) (n int64, ok bool) {
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = 10*n + int64(digit)
	}
	return n, text != "" && len(text) <= 18
}

// maxStatusDigits covers the internal error codes that servers log as a status.
const maxStatusDigits = 5

// parseStatus reads three digits. It gives 0 for what servers write in place of an
// HTTP status: 0, -1, a dash or a code of their own.
func parseStatus(text string) (int, bool) {
	if len(text) == 3 && isDigit(text[0]) && isDigit(text[1]) && isDigit(text[2]) {
		return 100*int(text[0]-'0') + 10*int(text[1]-'0') + int(text[2]-'0'), true
	}
	_, ok := digits(text)
	return 0, ok && len(text) <= maxStatusDigits || isAbsent(text)
}

func parseSize(text string) (int64, bool) {
	if n, ok := digits(text); ok {
		return n, true
	}
	return traffic.UnknownSize, isAbsent(text)
}

// trimLogASAP removes the sign of "+243", the size so far under HAProxy's option logasap.
func trimLogASAP(size string) string { return strings.TrimPrefix(size, "+") }

func isAbsent(number string) bool { return number == "" || number == "-" || number == "-1" }

// firstAddress returns the first address of a forwarded-for list, which is the
// client's, without port or brackets.
func firstAddress(list string) string {
	if list == "" || isPlainName(list) {
		return list
	}
	address, others, _ := strings.Cut(strings.Trim(list, `" `), ",")
	if next, _, _ := strings.Cut(others, ","); address == "unknown" && next != "" { // Squid hides a client so
		address = strings.TrimLeft(next, " +")
	}
	if strings.HasPrefix(address, "[") {
		address, _, _ = strings.Cut(address[1:], "]")
	} else if host, port, found := strings.Cut(address, ":"); found && host != "" {
		if _, ok := digits(port); ok {
			address = host
		}
	}
	if v4, mapped := strings.CutPrefix(address, "::ffff:"); mapped && strings.Contains(v4, ".") {
		address = v4
	}
	return strings.TrimRight(address, " ")
}

// isAddress reports whether text could be an address or a host name.
func isAddress(text string) bool {
	for i := range len(text) {
		if c := text[i]; c <= ' ' || c == '"' || c == '|' {
			return false
		}
	}
	return text != ""
}

func isIP(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

// forwardedClient returns the client that an X-Forwarded-For header names, or
// peer if it names none.
func forwardedClient(list, peer string) string {
	if client := firstAddress(list); client != "" && client != "-" && isIP(client) {
		return client
	}
	return peer
}

// resolveClient returns the client of a request that came from peer with an
// X-Forwarded-For list, by [Config.ForwardedFor] or [Config.TrustInternalProxies].
func (p *Parser) resolveClient(list, peer string) string {
	if p.forwardedFor {
		return forwardedClient(list, peer)
	}
	for present(list) != "" && isInternal(peer) {
		comma := strings.LastIndexByte(list, ',')
		last := strings.TrimPrefix(strings.TrimLeft(list[comma+1:], " +"), "%20")
		peer = forwardedClient(last, peer)
		list = list[:max(comma, 0)]
	}
	return peer
}

// setRequestLine sets the fields of r that come from a line such as
// "GET /a?b HTTP/1.1". The target may hold spaces, and the protocol be missing.
func setRequestLine(r *traffic.Request, line string) {
	const get, version = "GET /", " HTTP/1.1"
	if at := len(line) - len(version); at >= len(get) && line[:len(get)] == get && line[at:at+6] == version[:6] {
		r.Method, r.Protocol, r.Malformed = "GET", line[at+1:], false
		setTarget(r, line[len("GET "):at])
		return
	}
	setAnyRequestLine(r, line)
}

// setAnyRequestLine is setRequestLine without its short cut.
func setAnyRequestLine(r *traffic.Request, line string) {
	method, target := cutWord(line)
	target, protocol := trimSpaces(target), ""
	if at := strings.LastIndex(target, " HTTP/"); at > 0 {
		target, protocol = target[:at], target[at+1:]
	}
	if !isMethod(method) || target == "" || protocol == "" && target[0] != '/' && !strings.Contains(target, "://") {
		r.Method, r.Path, r.Query, r.Protocol, r.Malformed = "", present(line), "", "", true
		return
	}
	r.Method, r.Protocol, r.Malformed = method, protocol, false
	setTarget(r, target)
}

func isMethod(word string) bool { return isPlainName(word) && word[0] >= 'A' }

func isPlainName(word string) bool {
	for i := range len(word) {
		if !inPlainName[word[i]] {
			return false
		}
	}
	return word != ""
}

func setTarget(r *traffic.Request, target string) {
	r.Path, r.Query, _ = strings.Cut(target, "?")
}

// unescape undoes the escapes of Apache (\", \\, \n and the like, \xhh), of nginx
// (\xHH) and of JSON. Any other backslash stands for itself.
func unescape(text string) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	const letters, meanings = `"\/bfnrtv`, "\"\\/\b\f\n\r\t\v"
	out := make([]byte, 0, len(text))
	for text != "" {
		length := 1
		if text[0] != '\\' || len(text) == 1 {
			out = append(out, text[0])
		} else if i := strings.IndexByte(letters, text[1]); i >= 0 {
			out, length = append(out, meanings[i]), 2
		} else if b, ok := hexAfter(text, `\x`, 2); ok {
			out, length = append(out, byte(b)), 4
		} else if r, ok := hexAfter(text, `\u`, 4); ok {
			length = 6
			if low, _ := hexAfter(text[6:], `\u`, 4); utf16.DecodeRune(r, low) != utf8.RuneError {
				r, length = utf16.DecodeRune(r, low), 12
			}
			out = utf8.AppendRune(out, r)
		} else {
			out = append(out, '\\')
		}
		text = text[length:]
	}
	return string(out)
}

// hexAfter returns the value of n hexadecimal digits after mark, at text's start.
func hexAfter(text, mark string, n int) (rune, bool) {
	text, marked := strings.CutPrefix(text, mark)
	if !marked || len(text) < n {
		return 0, false
	}
	value, err := strconv.ParseUint(text[:n], 16, 16)
	return rune(value), err == nil
}

var inPlainName = func() (in [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_" {
		in[c] = true
	}
	return in
}()
