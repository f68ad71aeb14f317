package accesslog

import (
	"regexp"
	"strings"
	"sync"

	"github.com/quarry/quarry/algos/traffic"
)

// proxyFormat is the stock text format of a load balancer or proxy.
type proxyFormat struct {
	format Format
	// mark is in every line of the format, and spares most others a match.
	mark    string
	pattern *pattern
}

// proxyFormats are written as nginx would write them; $_ is a field of no interest.
// It is one word, except before a quote and at the end, where later versions add more.
var proxyFormats = sync.OnceValue(func() []proxyFormat {
	const (
		elb   = `$time $_ $remote_addr:$remote_port $_ $_ $_ $_ $status $_ $_ $bytes_sent "$request"`
		agent = ` "$http_user_agent" $_`
		envoy = `$_ $bytes_sent $_ $_ "$http_x_forwarded_for" "$http_user_agent" "$_" "$authority" "$_"`
		istio = envoy + ` $_ $_ $_ $remote_addr $_`
		start = `[$time] "$request" $status $_ `
	)
	define := func(format Format, mark, template string) proxyFormat {
		p := &pattern{raw: format == Envoy}
		if err := p.addAll(template, nginxVariable, p.addNginx); err != nil {
			panic(err)
		}
		for i, v := range p.variables {
			p.variables[i].word = strings.HasPrefix(v.then, " ") && v.then != ` "`
		}
		return proxyFormat{format, mark, p}
	}
	return []proxyFormat{
		define(ELB, "Z app/", "$_ "+elb+agent),
		define(ELB, "Z ", elb+agent),
		define(ELB, "Z ", elb),
		define(Envoy, `Z] "`, start+`$_ $_ "$_" `+istio),
		define(Envoy, `Z] "`, start+`"$_" "$_" `+istio), // Istio with Mixer
		define(Envoy, `Z] "`, start+`"$_" `+istio),
		define(Envoy, `Z] "`, start+envoy+`$_`),
	}
})

// parseProxy tries the proxies' formats, and returns [Blank] if none fits.
func (p *Parser) parseProxy(line string, r *traffic.Request) Format {
	if first, _ := cutWord(line); strings.Contains(first, `"`) {
		return Blank // The line is quoted, behind a prefix.
	}
	if p.parseHAProxy(line, r) {
		splitAbsoluteTarget(r)
		return HAProxy
	}
	if p.parseS3(line, r) {
		return S3
	}
	for _, proxy := range proxyFormats() {
		if strings.Contains(line, proxy.mark) && p.parsePattern(proxy.pattern, line, r) == nil {
			splitAbsoluteTarget(r)
			return proxy.format
		}
	}
	return Blank
}

// splitAbsoluteTarget moves the authority of a path such as "https://example.org:443/a"
// to r.Site. ELB logs every target so, and HAProxy those of HTTP/2.
func splitAbsoluteTarget(r *traffic.Request) {
	scheme, rest, found := strings.Cut(r.Path, "://")
	if r.Malformed || !found || !isPlainName(scheme) {
		return
	}
	r.Site, r.Path = rest, "/"
	if slash := strings.IndexByte(rest, '/'); slash >= 0 {
		r.Site, r.Path = rest[:slash], rest[slash:]
	}
}

// cutWords fills words from the start of text, and reports whether it has so many.
func cutWords(text string, words []string) (rest string, ok bool) {
	for i := range words {
		if words[i], text = cutWord(trimSpaces(text)); words[i] == "" {
			return "", false
		}
	}
	return trimSpaces(text), true
}

// parseHAProxy reads a line of option httplog or httpslog:
//
//	client:port [time] frontend backend/server timers status size ... {headers} "request" ...
//
// HAProxy truncates a line at 1,024 bytes by default, in the request or the headers.
func (p *Parser) parseHAProxy(line string, r *traffic.Request) bool {
	var words [7]string
	rest, ok := cutWords(line, words[:])
	peer, stamp, timers := words[0], words[1], words[4]
	colon := strings.LastIndexByte(peer, ':')
	if !ok || colon < 0 || stamp[0] != '[' || strings.Count(timers, "/") != 4 || !strings.ContainsAny(rest, `"{`) {
		return false
	}
	if _, ok := digits(peer[colon+1:]); !ok || isWrapperWord(peer) {
		return false
	}
	p.fields = fields{}
	p.fields.values[fieldClient] = peer[:colon]
	p.fields.values[fieldTime] = stamp
	p.fields.values[fieldStatus] = words[5]
	p.fields.values[fieldSize] = trimLogASAP(words[6])
	p.fields.values[fieldRequest] = extractHAProxyRequest(rest)
	p.fields.named[fieldRequest] = true
	if p.fill(r, nil) != nil {
		return false
	}
	r.Time = p.times.inferZone(r.Time, p.wrapperTime)
	return true
}

// haproxyEscape matches a byte that HAProxy has encoded.
var haproxyEscape = regexp.MustCompile(`#[0-9A-F]{2}`)

// extractHAProxyRequest returns the request in text, which holds no other quotes.
func extractHAProxyRequest(text string) string {
	_, request, _ := strings.Cut(strings.ReplaceAll(text, `\"`, `"`), `"`) // syslog-ng escapes quotes
	request, _, complete := strings.Cut(request, `"`)
	if !complete && strings.Count(request, " ") == 2 {
		request = request[:strings.LastIndexByte(request, ' ')] // the protocol is truncated
	}
	if !strings.Contains(request, "#") {
		return request
	}
	return haproxyEscape.ReplaceAllStringFunc(request, func(escape string) string {
		b, _ := hexAfter(escape, "#", 2)
		return string([]byte{byte(b)})
	})
}

// parseS3 reads a line of S3's server access log, any field of which may be a bare dash:
//
//	owner bucket [time] client requester id operation key "request" status error size - - - "referrer" "agent" ...
func (p *Parser) parseS3(line string, r *traffic.Request) bool {
	var head [9]string
	rest, ok := cutWords(line, head[:])
	if !ok || head[2][0] != '[' || !strings.HasSuffix(head[3], "]") {
		return false
	}
	var request string
	if strings.HasPrefix(rest, `"`) {
		request, rest, ok = cutRequest(rest[1:], false)
	} else {
		rest, ok = strings.CutPrefix(rest, "- ")
	}
	var response [6]string
	rest, complete := cutWords(rest, response[:])
	if !ok || !complete {
		return false
	}
	p.fields = fields{}
	v := &p.fields.values
	v[fieldSite] = present(head[1])
	v[fieldTime] = head[2] + " " + head[3]
	v[fieldClient] = head[4]
	v[fieldStatus] = response[0]
	v[fieldSize] = response[2]
	v[fieldReferrer], rest = cutS3Header(rest)
	v[fieldAgent], _ = cutS3Header(rest)
	if v[fieldRequest] = present(request); v[fieldRequest] == "" { // part of a batch, a copy or a lifecycle rule
		operation, key := head[7], head[8]
		_, action, _ := strings.Cut(operation, ".")
		v[fieldMethod], _, _ = strings.Cut(action, ".")
		v[fieldTarget] = "/" + strings.TrimPrefix(present(key), "/")
	}
	return p.fill(r, nil) == nil
}

// cutS3Header cuts off a header's value, which is in quotes or a bare dash.
func cutS3Header(text string) (value, rest string) {
	if rest, found := strings.CutPrefix(text, "- "); found {
		return "", rest
	}
	value, rest = cutQuoted(text, false)
	return unescape(value), trimSpaces(rest)
}
