package accesslog

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/quarry/quarry/algos/traffic"
)

// The cases in this file follow each vendor's documentation of its format.

// replaceEach replaces the first occurrence of each old text, given in pairs with its new one.
func replaceEach(text string, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	return text
}

func applyEdits(edits ...func(*request)) func(*request) {
	return func(r *request) {
		for _, edit := range edits {
			edit(r)
		}
	}
}

func setResponse(status int, size int64) func(*request) {
	return func(r *request) { r.Status, r.Bytes = status, size }
}

func setMethod(method string) func(*request) { return func(r *request) { r.Method = method } }
func setQuery(query string) func(*request)   { return func(r *request) { r.Query = query } }
func addMillis(millis time.Duration) func(*request) {
	return func(r *request) { r.Time = r.Time.Add(millis * time.Millisecond) }
}

func clearProtocol(r *request) { r.Protocol = "" }
func clearAgent(r *request)    { r.Agent = "" }

const traefikTail = ` 123 "web@docker" "http://10.0.0.2:80" 3ms`

var commonVendorCases = []lineCase{
	{"Traefik's WebSocket", with("200 5", "0 0") + traefikTail, Combined, setResponse(0, 0)},
	{"Traefik without a response", with("200 5", "- -") + traefikTail, Combined, setResponse(0, traffic.UnknownSize)},
	{"a dash for the status alone", with("200", "-"), Combined, setResponse(0, 5)},
	{"status -1", with("200", "-1"), Combined, setResponse(0, 5)},
	{"status 000", with("200", "000"), Combined, setResponse(0, 5)},
	{"a module's error code", with("200", "70007"), Combined, setResponse(0, 5)},
	{"nginx's closed connection", with("200 5", "499 0"), Combined, setResponse(499, 0)},
	{"a number after a quote in the path", with("/a", `/a" 12 b`), Combined, path(`/a" 12 b`)},
	{"size over 4 GiB", with(" 5 ", " 5000000000 "), Combined, setResponse(200, 5e9)},
	{"Apache's empty user", with("- -", `- ""`), Combined, nil},
	{"Apache's internal request", with("GET /a", "OPTIONS *"), Combined, applyEdits(setMethod("OPTIONS"), path("*"))},
	{"a forward proxy's target", with("/a", "http://example.org/a"), Combined, path("http://example.org/a")},
	{"zone name", with("10:00:00 +0000", "11:00:00 CET"), Combined, nil},
	{"lighttpd", with("- -", "203.0.113.10 -"), Combined, nil},
	{"HAProxy's clf with logasap", with(`5 "-" "ua"`, `+5 "" "" 43366 969 "www" "app" "s" 0 0 0 0 +0 ---- 1 1 1 1 0 0 0 "" "" `), Combined, clearAgent},
	{"forwarded address, then the proxy", with("192.0.2.1", "192.0.2.1 10.0.0.5"), Combined, nil},
	{"forwarded IPv6 address, then the proxy", with("192.0.2.1", "2001:db8::7 fd00::5"), Combined, client("2001:db8::7")},
	{"forwarded address with a port", with("192.0.2.1", "192.0.2.1:50412 10.0.0.5"), Combined, nil},
	{"a pod's and a container's name", "web-7f3e nginx " + plain, Combined, nil},
	{"foreman", "10:00:09 web.1  | " + plain, Combined, nil},
	{"syslog without a colon", "Feb  3 10:00:09 web1 nginx " + plain, Combined, nil},
	{"no forwarded address", "- " + plain, Combined, nil},
	{"no forwarded address, and a separator", "- - " + plain, Combined, nil},
	{"site by private address", "10.0.0.2 " + plain, VHost, site("10.0.0.2")},
	{"site by address and port", "203.0.113.10:443 " + plain, VHost, site("203.0.113.10:443")},
	{"site and a separator", "example.org - " + plain, VHost, site("example.org")},
	{"site and no ident", "example.org " + with("- -", "-"), VHost, site("example.org")},
	{"site, forwarded address and proxy", "example.org " + with("192.0.2.1", "192.0.2.1 10.0.0.5"), VHost, site("example.org")},
	{"site and a client's name", "example.org " + with("192.0.2.1", "crawl.example"), VHost, applyEdits(site("example.org"), client("crawl.example"))},
}

const (
	s3Line    = `0a1b files [03/Feb/2025:10:00:00 +0000] 192.0.2.1 arn:aws:iam::1:user/a 7F3E REST.GET.OBJECT a "GET /a HTTP/1.1" 200 - 5 90 7 6 "-" "ua" - x= SigV4`
	istioTail = `9 5 12 - "-" "ua" "7f3e" "-" "-" inbound|80|| - 10.0.0.2:80 192.0.2.1:4100 - default`
)

var albLine = "https " + replaceEach(classicELB, "shop", "app/shop/0a1b") + ` arn:x "Root=1" "-" "-" 0 2025-02-03T09:59:59.000000Z "forward" "-" "-"`

var proxyVendorCases = []lineCase{
	{"ALB's absolute target", replaceEach(albLine, "/a ", "https://example.org:443/a?b "), ELB, applyEdits(site("example.org:443"), setQuery("b"))},
	{"ALB with IPv6", replaceEach(albLine, "192.0.2.1", "2001:db8::1"), ELB, client("2001:db8::1")},
	{"ALB with IPv6 in brackets", replaceEach(albLine, "192.0.2.1", "[2001:db8::1]"), ELB, client("2001:db8::1")},
	{"ALB's closed connection", replaceEach(albLine, "200 304 9 5", "460 - 9 0"), ELB, setResponse(460, 0)},
	{"ALB with a quote in the agent", replaceEach(albLine, `"ua"`, `"7\x22 v2"`), ELB, agent(`7" v2`)},
	{"classic ELB without an agent", replaceEach(classicELB, ` "ua" - -`, ""), ELB, clearAgent},
	{"classic ELB's TCP listener", replaceEach(classicELB, "200 304", "- -", "GET /a HTTP/1.1", "- - - "), ELB, applyEdits(malformed("- - - "), setResponse(0, 5))},
	{"Envoy's disconnected client", replaceEach(envoyStart, "200 -", "0 DC") + `9 5 12 - "192.0.2.1" "ua" "7f3e" "-" "-"`, Envoy, setResponse(0, 5)},
	{"Envoy with more fields", envoyStart + `9 5 12 11 "192.0.2.1" "ua\" "7f3e" "-" "tcp://10.0.0.2:80" web`, Envoy, agent(`ua\`)},
	{"Envoy without a forwarded address", envoyStart + `9 5 12 11 "-" "ua" "7f3e" "-" "-"`, Envoy, client("-")},
	{"Istio's failure reason", replaceEach(envoyStart, "200 -", "503 UF,URX") + `upstream_reset{connection_failure} - "TLS error: 26" ` + istioTail, Envoy, setResponse(503, 5)},
	{"Istio with IPv6", envoyStart + `via_upstream - "-" ` + replaceEach(istioTail, "192.0.2.1", "[2001:db8::1]"), Envoy, client("2001:db8::1")},
	{"Istio with Mixer", envoyStart + `"-" "-" ` + istioTail, Envoy, nil},
	{"Istio without details", envoyStart + `"-" ` + istioTail, Envoy, nil},
	{"HAProxy's logasap and redispatch", replaceEach(haproxyLine, "8 200 5", "+8 200 +5", "1/0 0/0", "1/+3 0/0"), HAProxy, clearAgent},
	{"HAProxy's truncated query", replaceEach(haproxyLine, ` HTTP/1.1"`, "?bbb"), HAProxy, applyEdits(clearAgent, clearProtocol, setQuery("bbb"))},
	{"HAProxy's truncated protocol", strings.TrimSuffix(haproxyLine, `TP/1.1"`), HAProxy, applyEdits(clearAgent, clearProtocol)},
	{"HAProxy's truncated headers", replaceEach(haproxyLine, `"GET /a HTTP/1.1"`, "{a|bb"), HAProxy, applyEdits(clearAgent, malformed(""), setResponse(200, 5))},
	{"HAProxy's bad request", replaceEach(haproxyLine, "web1 0/0/1/7/8 200", "<NOSRV> -1/-1/-1/-1/0 400", "GET /a HTTP/1.1", "<BADREQ>"), HAProxy, applyEdits(clearAgent, malformed("<BADREQ>"))},
	{"HAProxy without a response", replaceEach(haproxyLine, "200 5", "-1 0"), HAProxy, applyEdits(clearAgent, setResponse(0, 0))},
	{"HAProxy's httpslog", haproxyLine + " 0/0/0/0/0 example.org/TLSv1.3/TLS_AES_256_GCM_SHA384", HAProxy, clearAgent},
	{"HAProxy's HTTP/2 target", replaceEach(haproxyLine, "/a ", "https://example.org/a "), HAProxy, applyEdits(clearAgent, site("example.org"))},
	{"HAProxy's escapes", replaceEach(haproxyLine, "/a ", "/#22#23#C3#A9 "), HAProxy, applyEdits(clearAgent, path(`/"#é`))},
	{"HAProxy's cookies, and a bracket in a header", replaceEach(haproxyLine, "- - ", "id=1 id=2 ", `"GET`, `{a [b]} "GET`), HAProxy, clearAgent},
	{"HAProxy's UNIX socket", replaceEach(haproxyLine, "192.0.2.1:4100", "unix:1"), HAProxy, applyEdits(clearAgent, client("unix"))},
	{"HAProxy through syslog-ng", strings.ReplaceAll(haproxyLine, `"`, `\"`), HAProxy, clearAgent},
	{"HAProxy in the zone of its syslog", "2025-02-03T11:00:02.1+01:00 lb haproxy[7]: " + replaceEach(haproxyLine, ":10:", ":11:"), HAProxy, clearAgent},
	{"HAProxy in UTC under a local syslog", "2025-02-03T11:00:02.1+01:00 lb haproxy[7]: " + haproxyLine, HAProxy, clearAgent},
	{"S3's batch", replaceEach(s3Line, `REST.GET.OBJECT a "GET /a HTTP/1.1"`, "BATCH.DELETE.OBJECT a -"), S3, applyEdits(site("files"), setMethod("DELETE"), clearProtocol)},
	{"S3's lifecycle rule", `0a1b files [03/Feb/2025:10:00:00 +0000] - AmazonS3 7F3E S3.EXPIRE.OBJECT a "-" - - - 90 - - "-" "-" -`, S3,
		applyEdits(site("files"), client("-"), setMethod("EXPIRE"), clearProtocol, clearAgent, setResponse(0, traffic.UnknownSize))},
	{"S3's error", replaceEach(s3Line, "200 -", "404 NoSuchKey"), S3, applyEdits(site("files"), setResponse(404, 5))},
	{"S3's agent in two pairs of quotes", replaceEach(s3Line, `"ua"`, `""u a""`), S3, applyEdits(site("files"), agent(`"u a"`))},
	{"S3's full month", replaceEach(s3Line, "Feb", "February"), S3, site("files")},
}

const cloudFrontHeader = "#Version: 1.0\n#Fields: date time sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(User-Agent) cs-uri-query x-forwarded-for cs-protocol-version\n"

var w3cVendorCases = []lineCase{
	{"CloudFront's closed connection", cloudFrontHeader + "2025-02-03\t10:00:00\t0\t2001:db8::1\tGET\td1.example\t/a\t000\tu%2520a\tb\t192.0.2.7\tHTTP/1.1", W3C,
		applyEdits(client("2001:db8::1"), site("d1.example"), setResponse(0, 0), agent("u a"), setQuery("b"))},
	{"IIS with a scoped address and no size", iisHeader + "2025-02-03 10:00:00 ::1 GET /a - fe80::1%12 HTTP/1.1 - 401 2 - 9 ", W3C,
		applyEdits(client("fe80::1%12"), clearAgent, setResponse(401, traffic.UnknownSize))},
	{"a date with a month's name", "#Date: 03-Feb-2025 00:00:00\n#Fields: time c-ip cs-method cs-uri sc-status bytes\n10:00 192.0.2.1 GET /a 200 5", W3C, applyEdits(clearAgent, clearProtocol)},
	{"a directive in an envelope", `{"message":"#Fields: date time c-ip cs-method cs-uri sc-status bytes"}` + "\n" + `{"message":"2025-02-03 10:00:00 192.0.2.1 GET /a 200 5"}`, W3C,
		applyEdits(clearAgent, clearProtocol)},
}

const (
	caddyRequest = `"request":{"remote_ip":"192.0.2.1","proto":"HTTP/1.1","method":"GET","uri":"/a","headers":{"User-Agent":["ua"]}}`
	fluentRecord = `{"host":"192.0.2.1","method":"GET","path":"/a","protocol":"HTTP/1.1","code":200,"size":5,"agent":"ua"}`
)

var jsonVendorCases = []lineCase{
	{"Caddy's access entry at level error", `{"level":"error","ts":1738576800,"logger":"http.log.access.errors","msg":"handled request",` + caddyRequest + `,"size":5,"status":502}`, JSON, setResponse(502, 5)},
	{"Caddy's status 0", `{"ts":1738576800000.0,"logger":"http.log.access","msg":"NOP",` + caddyRequest + `,"size":0,"status":0}`, JSON, setResponse(0, 0)},
	{"an application's logger and message", jsonWith("{", `{"logger":"http.server","message":"served \"/a\"",`), JSON, nil},
	{"a request body that is an entry", jsonWith("{", `{"body":`+quoteJSON(with("200", "404"))+`,`), JSON, nil},
	{"Fluentd's file", "2025-02-03T11:00:00+01:00\tnginx.access\t" + fluentRecord, JSON, nil},
	{"Fluentd's standard output", "2025-02-03 11:00:00.000000000 +0100 nginx.access: " + fluentRecord, JSON, nil},
	{"Fluent Bit's file", "nginx.access: [1738576800.000000000, " + fluentRecord + "]", JSON, nil},
	{"Fluent Bit's date beside a duration", `{"date":1738576800.0,"request_time":"0.003",` + fluentRecord[1:], JSON, nil},
	{"Filebeat's decoded keys", `{"@timestamp":"2025-02-03T10:00:00Z","log":{"file":{"path":"/var/log/a"}},"json":` + nginxJSON + `}`, JSON, nil},
	{"a decoded message", `{"@timestamp":"2025-02-04T00:00:00Z","path":"/var/log/a","message":{"time":"2025-02-03T10:00:00Z",` + fluentRecord[1:] + `}`, JSON, nil},
	{"a message under any key", `{"host":"10.0.0.5","path":"/var/log/a","time":1738576809,"log":"stdout","_source":{"text":` + quoteJSON(plain) + `}}`, Combined, nil},
	{"Logstash's grok without the message", `{"@timestamp":"2025-02-03T10:00:00Z","path":"/var/log/a","clientip":"192.0.2.1","verb":"GET","request":"/a","response":"200","bytes":"5"}`, JSON,
		applyEdits(clearAgent, clearProtocol)},
	{"Cloudflare with other fields", `{"ClientIP":"192.0.2.1","ClientRequestMethod":"GET","ClientRequestPath":"/a","EdgeResponseBodyBytes":5,"EdgeResponseStatus":522,"EdgeEndTimestamp":"2025-02-03T10:00:00Z"}`, JSON,
		applyEdits(clearAgent, clearProtocol, setResponse(522, 5))},
	{"zone name", jsonWith("2025-02-03T10:00:00Z", "Mon, 03 Feb 2025 05:00:00 EST"), JSON, nil},
}

func TestVendorVariations(t *testing.T) {
	for _, cases := range [][]lineCase{commonVendorCases, proxyVendorCases, w3cVendorCases, jsonVendorCases} {
		for _, c := range cases {
			c.check(t, Config{})
		}
	}
}

func TestAnyS3FieldMayBeADash(t *testing.T) {
	columns := []string{"0a1b", "files", "[03/Feb/2025:10:00:00 +0000]", "192.0.2.1", "arn:x", "7F3E", "REST.GET.OBJECT", "a",
		`"GET /a HTTP/1.1"`, "404", "NoSuchKey", "5", "90", "7", "6", `"http://r/"`, `"u a"`, "v1"}
	const timeIndex = 2
	for mask := 0; mask < 1<<len(columns); mask += 37 {
		values := append([]string{}, columns...)
		for i := range values {
			if i != timeIndex && mask>>i&1 == 1 {
				values[i] = "-"
			}
		}
		line := strings.Join(values, " ")
		r, format, err := parseLast(t, Config{}, line)
		status, _ := parseStatus(values[9])
		size, _ := parseSize(values[11])
		if err != nil || format != S3 || r.Malformed || r.Client != values[3] || r.Status != status || r.Bytes != size || r.Agent != present(strings.Trim(values[16], `"`)) {
			t.Fatalf("%s: got %v, %+v, %v", line, format, r, err)
		}
	}
}

func TestEntriesThatAreNoRequests(t *testing.T) {
	for text, expected := range map[string]error{
		`{"ts":1738576800,"logger":"http.log.error.log0","msg":"dial tcp: refused",` + caddyRequest + `,"status":502}`:           errNotRequest,
		`{"ts":1738576800,"logger":"http.handlers.reverse_proxy","msg":"upstream roundtrip",` + caddyRequest + `,"status":200}`:  errNotRequest,
		`{"ts":1738576800,"logger":"admin.api","msg":"received request","method":"POST","uri":"/load","remote_ip":"127.0.0.1"}`:  errNotRequest,
		`{"time":1738576800,"msg":"incoming request","req":{"method":"GET","url":"/a","remoteAddress":"192.0.2.1"}}`:             errNotRequest,
		`{"@timestamp":"2025-02-03T10:00:00Z","host":"10.0.0.5","path":"/var/log/error.log","message":"worker process exited"}`:  errNotRequest,
		`{"@timestamp":"2025-02-03T10:00:00Z","host":"10.0.0.5","path":"/var/log/a","message":` + quoteJSON(plain[:55]) + `}`:    errStatus,
		"2025/02/03 10:00:00.000\tERROR\thttp.log.error\tdial tcp: refused\t{" + caddyRequest + `,"status":502}`:                 errNotRequest,
		"Feb  3 10:00:00 web1 nginx: message repeated 3 times: [ " + plain + "]":                                                 errRepeated,
		`192.0.2.1:4100 [03/Feb/2025:10:00:00.000] www/1: SSL handshake failure`:                                                 errUnknown,
		`192.0.2.1:4100 [03/Feb/2025:10:00:00.000] db db/s1 0/0/5007 212 -- 0/0/0/0/3 0/0`:                                       errUnknown,
		`2025/02/03 10:00:00 [error] 7#7: *1 open() "/a" failed, client: 192.0.2.1, server: a, request: "GET /a HTTP/1.1" 404 5`: errUnknown,
		`{"@timestamp":"2025-02-03T10:00:00Z","host":"10.0.0.5","path":"/var/log/a","message":""}`:                               errClient,
		with("+0000", "CST"):                    errZone,
		jsonWith("T10:00:00Z", " 10:00:00 IST"): errZone,
	} {
		if r, _, err := parseLast(t, Config{}, text); !errors.Is(err, expected) {
			t.Errorf("%s: got %v and %+v, expected %v", text, err, r, expected)
		}
	}
}

func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func addPrefix(prefix string) func(string) string {
	return func(line string) string { return prefix + line }
}

func addEnvelope(template string) func(string) string {
	return func(line string) string { return fmt.Sprintf(template, quoteJSON(line)) }
}

var wrappers = map[string]func(string) string{
	"syslog":                addPrefix("Feb  3 10:00:09 10.0.0.9 nginx[7]: "),
	"syslog without a host": addPrefix("<134>Feb  3 10:00:09 haproxy[7]: "),
	"rsyslog":               addPrefix("2025-02-03T10:00:09.1+00:00 10.0.0.9 nginx: "),
	"RFC 5424":              addPrefix(`<190>1 2025-02-03T10:00:09Z web1 nginx 12 - [a b="c\]"][d] `),
	"priority":              addPrefix("<6>"),
	"journalctl":            addPrefix("Mon 2025-02-03 10:00:09 UTC web1 nginx.service[7]: "),
	"CRI":                   addPrefix("2025-02-03T10:00:09.000000001Z stdout F "),
	"docker logs -t":        addPrefix("2025-02-03T10:00:09.000000001Z "),
	"Compose":               addPrefix("\x1b[36mweb.1  | \x1b[0m"),
	"kubectl":               addPrefix("[pod/web-1/nginx] "),
	"grep":                  addPrefix("logs/access.log:"),
	"Docker":                addEnvelope(`{"log":%s,"stream":"stdout","time":"2025-02-03T10:00:09Z"}`),
	"Logstash":              addEnvelope(`{"@timestamp":"2025-02-04T00:00:00Z","host":"10.0.0.5","path":"/var/log/a.log","message":%s}`),
	"Logstash with ECS":     addEnvelope(`{"@timestamp":"2025-02-04T00:00:00Z","host":{"name":"web1"},"event":{"original":%s}}`),
	"Filebeat":              addEnvelope(`{"@timestamp":"2025-02-04T00:00:00Z","log":{"offset":1,"file":{"path":"/var/log/a.log"}},"message":%s,"agent":{"type":"filebeat"}}`),
	"Vector":                addEnvelope(`{"host":"10.0.0.5","message":%s,"path":"/","source_ip":"10.0.0.6","timestamp":"2025-02-04T00:00:00Z"}`),
	"Fluentd":               addEnvelope("2025-02-03T10:00:09+00:00\tnginx\t" + `{"message":%s}`),
	"with a severity":       addEnvelope(`{"host":"10.0.0.5","status":"info","date":1738576809,"message":%s}`),
	"journald":              addEnvelope(`{"__REALTIME_TIMESTAMP":"1738576809000000","MESSAGE":%s,"MESSAGE_ID":"1"}`),
	"jq":                    quoteJSON,
	"CSV":                   func(line string) string { return `"` + strings.ReplaceAll(line, `"`, `""`) + `"` },
	"journald's bytes": func(line string) string {
		return `{"MESSAGE":` + strings.ReplaceAll(fmt.Sprintf("%d", []byte(line)), " ", ",") + `}`
	},
}

func TestWrappersNest(t *testing.T) {
	const combined = `%h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-Agent}i"`
	for _, c := range []struct{ line, format string }{
		{plain, ""}, {"example.org " + plain, ""}, {"- " + plain, ""}, {nginxJSON, ""}, {caddyConsole, ""},
		{haproxyLine, ""}, {s3Line, ""}, {albLine, ""}, {classicELB, ""}, {envoyStart + `via_upstream - "-" ` + istioTail, ""},
		{plain, combined}, {barred, `$time_iso8601|$remote_addr|$status|$body_bytes_sent|$request|$http_user_agent`},
	} {
		cfg := Config{Format: c.format}
		expected, expectedFormat, _ := parseLast(t, cfg, c.line)
		check := func(name, line string) {
			if r, format, err := parseLast(t, cfg, line); err != nil || format != expectedFormat || r != expected {
				t.Errorf("%s: got %v, %+v, %v from %q", name, format, r, err, line)
			}
		}
		deep := c.line
		for innerName, inner := range wrappers {
			check(innerName, inner(c.line))
			for outerName, outer := range wrappers {
				check(innerName+" in "+outerName, outer(inner(c.line)))
			}
		}
		for range 4 {
			deep = wrappers["Docker"](wrappers["CRI"](wrappers["syslog"](deep)))
		}
		check("12 wrappers", deep)
	}
}

func TestApacheTimesAndPeers(t *testing.T) {
	const formatTail, lineTail = ` %h "%r" %>s %b %{User-Agent}i`, ` 192.0.2.1 "GET /a HTTP/1.1" 200 5 ua`
	for _, c := range []struct {
		format, text string
		millis       time.Duration
	}{
		{`%{%F %T %Z}t`, "2025-02-03 12:00:00 CEST", 0},
		{`%{%F %T%Z}t`, "2025-02-03 13:00:00+03", 0},
		{`%{%F %T %Z %z}t`, "2025-02-03 18:00:00 CST +0800", 0},
		{`%{%Y-%m-%dT%H:%M:%S}t.%{msec_frac}t%{%z}t`, "2025-02-03T12:00:00.123+0200", 123},
		{`[%{%d/%b/%Y}t:%{%T}t,%{usec_frac}t %{%z}t]`, "[03/Feb/2025:04:30:00,250000 -0530]", 250},
		{`%{%Y%m%d}t%{%H%M%S}t%{msec_frac}t`, "20250203100000007", 7},
		{`%{sec}t.%{msec_frac}t`, "1738576800.500", 500},
		{`%{sec}t%{usec_frac}t`, "1738576800500000", 500},
		{`%{begin:msec}t %{end:msec}t`, "1738576800001 1738576800009", 1},
		{`%{begin:%FT%TZ}t %{end:%FT%TZ}t`, "2025-02-03T10:00:00Z 2025-02-03T10:00:09Z", 0},
		{`%{%c}t`, "Mon Feb  3 10:00:00 2025", 0},
		{`%{%A, %-d %B %y %r}t`, "Monday, 3 February 25 10:00:00 AM", 0},
		{`%{v1 %Y.%j w%V %k:%M}t`, "v1 2025.034 w06 10:00", 0},
		{`%t %{c}h %{c}a`, "[03/Feb/2025:10:00:00 +0000] proxy.example 10.0.0.1", 0},
	} {
		lineCase{c.format, c.text + lineTail, Custom, addMillis(c.millis)}.check(t, Config{Format: c.format + formatTail})
	}
	for _, format := range []string{`%h %{c}h %t "%r" %>s %b %{User-Agent}i`, `%a %{c}a %t "%r" %>s %b %{User-Agent}i`, `%h %{c}a %t "%r" %>s %b %{User-Agent}i`} {
		lineCase{format, `192.0.2.1 10.0.0.1 [03/Feb/2025:10:00:00 +0000] "GET /a HTTP/1.1" 200 5 ua`, Custom, nil}.check(t, Config{Format: format})
	}
	for text, expected := range map[string]error{"2025-02-03 10:00:00 CST": errZone, "2025-02-30 10:00:00 UTC": errTime, "2025-02-03 24:00:00 UTC": errTime} {
		if _, _, err := parseLast(t, Config{Format: `%{%F %T %Z}t` + formatTail}, text+lineTail); !errors.Is(err, expected) {
			t.Errorf("%s: got %v, expected %v", text, err, expected)
		}
	}
}

func TestOnlyInternalProxiesAreTrusted(t *testing.T) {
	behindProxy := with("192.0.2.1", "10.0.0.1")
	for _, c := range []lineCase{
		{"public peer", plain + ` "198.51.100.7"`, Combined, nil},
		{"forged first address", behindProxy + ` "198.51.100.7, 192.0.2.1, 10.0.0.2"`, Combined, nil},
		{"no header", behindProxy + ` "-"`, Combined, client("10.0.0.1")},
		{"JSON", replaceEach(nginxJSON, "192.0.2.1", "127.0.0.1", "}", `,"xff":"192.0.2.1"}`), JSON, nil},
	} {
		c.check(t, Config{TrustInternalProxies: true})
	}
}
