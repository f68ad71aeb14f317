package accesslog

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/quarry/quarry/algos/traffic"
)

const plain = `192.0.2.1 - - [03/Feb/2025:10:00:00 +0000] "GET /a HTTP/1.1" 200 5 "-" "ua"`

var (
	tenOClock = time.Date(2025, time.February, 3, 10, 0, 0, 0, time.UTC)
	ofPlain   = traffic.Request{Client: "192.0.2.1", Time: tenOClock, Method: "GET", Path: "/a", Protocol: "HTTP/1.1", Status: 200, Bytes: 5, Agent: "ua"}
)

type request = traffic.Request

// with returns the plain line with one part replaced.
func with(part, replacement string) string { return strings.Replace(plain, part, replacement, 1) }

// parseLast parses the lines of text and returns what the last one gave.
func parseLast(t testing.TB, cfg Config, text string) (r request, format Format, err error) {
	t.Helper()
	parser, err := NewParser(cfg)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(text, "\n") {
		format, err = parser.Parse(line, &r)
	}
	r.Time = r.Time.UTC()
	return r, format, err
}

// lineCase is some lines, the last of which must give ofPlain, changed by edit.
type lineCase struct {
	name, text string
	format     Format
	edit       func(r *request)
}

func (c lineCase) check(t *testing.T, cfg Config) {
	t.Helper()
	want := ofPlain
	if c.edit != nil {
		c.edit(&want)
	}
	if got, format, err := parseLast(t, cfg, c.text); err != nil || format != c.format || got != want {
		t.Errorf("%s: format %v, error %v\n got %+v\nwant %+v", c.name, format, err, got, want)
	}
}

func client(address string) func(*request) { return func(r *request) { r.Client = address } }
func agent(text string) func(*request)     { return func(r *request) { r.Agent = text } }
func path(text string) func(*request)      { return func(r *request) { r.Path = text } }
func site(name string) func(*request)      { return func(r *request) { r.Site = name } }

func malformed(line string) func(*request) {
	return func(r *request) { r.Method, r.Path, r.Protocol, r.Status, r.Malformed = "", line, "", 400, true }
}

var commonCases = []lineCase{
	{"combined", plain, Combined, nil},
	{"common", with(` "-" "ua"`, ""), Common, agent("")},
	{"common and a duration", with(` "-" "ua"`, " 1234"), Common, agent("")},
	{"IPv6 and one more field", with("192.0.2.1", "::1") + ` "extra"`, Combined, client("::1")},
	{"many more fields", plain + ` 12 0.003 [default-web-80] [] 10.0.0.1:80 rt="0.1"`, Combined, nil},
	{"a duration before the referrer", with(` 5 `, ` 5 0.003 `), Combined, nil},
	{"forwarded list", with("192.0.2.1", "198.51.100.7, 192.0.2.1"), Combined, client("198.51.100.7")},
	{"forwarded list, no spaces", with("192.0.2.1", "2001:db8::7,192.0.2.1"), Combined, client("2001:db8::7")},
	{"forwarded list in quotes", with("192.0.2.1", `"198.51.100.7, 192.0.2.1"`), Combined, client("198.51.100.7")},
	{"forwarded list, then the proxy", with("192.0.2.1", "192.0.2.1, 10.0.0.1 10.0.0.2"), Combined, nil},
	{"hidden first address", with("192.0.2.1", "unknown, 192.0.2.1"), Combined, nil},
	{"port", with("192.0.2.1", "192.0.2.1:50412"), Combined, nil},
	{"IPv6 and port", with("192.0.2.1", "[2001:db8::1]:443"), Combined, client("2001:db8::1")},
	{"IPv4 within IPv6", with("192.0.2.1", "::ffff:192.0.2.1"), Combined, nil},
	{"ident and user", with("- -", "id ann"), Combined, nil},
	{"user with spaces", with("- -", "- Test User [x]"), Combined, nil},
	{"vhost", "example.org:443 " + plain, VHost, site("example.org:443")},
	{"vhost and list", "example.org " + with("192.0.2.1", "192.0.2.1, 10.0.0.1"), VHost, site("example.org")},
	{"other zone", with("10:00:00 +0000", "18:00:00 +0800"), Combined, nil},
	{"half-hour zone, the day before", with("03/Feb/2025:10:00:00 +0000", "02/Feb/2025:23:30:00 -1030"), Combined, nil},
	{"capital month", with("Feb", "FEB"), Combined, nil},
	{"one-digit day", with("03/", "3/"), Combined, nil},
	{"ISO time", with("03/Feb/2025:10:00:00 +0000", "2025-02-03T11:00:00+01:00"), Combined, nil},
	{"fraction", with(":00 +", ":00.25 +"), Combined, func(r *request) { r.Time = tenOClock.Add(250 * time.Millisecond) }},
	{"empty request", with(`"GET /a HTTP/1.1" 200`, `"" 400`), Combined, malformed("")},
	{"dash request", with(`"GET /a HTTP/1.1" 200`, `"-" 400`), Combined, malformed("")},
	{"TLS handshake", with(`"GET /a HTTP/1.1" 200`, `"\x16\x03\x01" 400`), Combined, malformed("\x16\x03\x01")},
	{"other protocol", with(`"GET /a HTTP/1.1" 200`, `"t3 12.1.2\n" 400`), Combined, malformed("t3 12.1.2\n")},
	{"no protocol", with(" HTTP/1.1", ""), Combined, func(r *request) { r.Protocol = "" }},
	{"HTTP/2", with("HTTP/1.1", "HTTP/2"), Combined, func(r *request) { r.Protocol = "HTTP/2" }},
	{"query", with("/a", "/a?b=c?d"), Combined, func(r *request) { r.Query = "b=c?d" }},
	{"percent escapes stay", with("/a", "/x%09%22%3Cb%3E%ff"), Combined, path("/x%09%22%3Cb%3E%ff")},
	{"space in the path", with("/a", "/a b"), Combined, path("/a b")},
	{"stray quote", with("/a", `/a"`), Combined, path(`/a"`)},
	{"status in the path", with("/a", `/a\" 404 9 \"`), Combined, path(`/a" 404 9 "`)},
	{"backslash from a server that does not escape", with("/a HTTP/1.1", `/a\`), Combined, func(r *request) { r.Path, r.Protocol = `/a\`, "" }},
	{"not UTF-8", with("/a", "/\xff"), Combined, path("/\xff")},
	{"no size", with(" 5 ", " - "), Combined, func(r *request) { r.Bytes = traffic.UnknownSize }},
	{"Apache's quote", with("ua", `Slate 7\" v2`), Combined, agent(`Slate 7" v2`)},
	{"nginx's quote", with("ua", `Slate 7\x22 v2`), Combined, agent(`Slate 7" v2`)},
	{"agent ends in a backslash", with("ua", `ua\\`) + ` "x"`, Combined, agent(`ua\`)},
	{"unclosed agent", strings.TrimSuffix(plain, `"`), Combined, nil},
	{"NUL bytes first", "\x00\x00" + plain, Combined, nil},
	{"byte-order mark", "\ufeff" + plain + " ", Combined, nil},
	{"syslog", "Feb  3 10:00:00 web1 nginx: " + plain, Combined, nil},
	{"syslog with a priority", "<190>Feb 13 10:00:00 web1 httpd[12]: " + plain, Combined, nil},
	{"syslog with an ISO time", "2025-02-03T10:00:00.1+00:00 web1 nginx: " + plain, Combined, nil},
	{"RFC 5424", "<190>1 2025-02-03T10:00:00Z web1 nginx 12 - - " + plain, Combined, nil},
	{"CRI", "2025-02-03T10:00:00.000000001Z stdout F " + plain, Combined, nil},
	{"docker logs -t", "2025-02-03T10:00:00.000000001Z " + plain, Combined, nil},
	{"colours", "\x1b[36mweb-1  | \x1b[0m" + with("200", "\x1b[01;31m\x1b[K200\x1b[m\x1b[K"), Combined, nil},
	{"no-break spaces", strings.ReplaceAll(plain, " ", "\u00a0"), Combined, nil},
	{"grep's file name", "logs/access.log.1:" + plain, Combined, nil},
	{"grep's line number", "17:" + plain, Combined, nil},
	{"grep's both", "a.log:12345:" + with("192.0.2.1", "crawl.example"), Combined, client("crawl.example")},
	{"grep's file name and IPv6", "a.log:" + with("192.0.2.1", "2001:db8::1"), Combined, client("2001:db8::1")},
	{"grep's context", "jul-95-" + plain, Combined, nil},
	{"grep's context with a line number", "17-" + plain, Combined, nil},
	{"grep's context and IPv6", "a-17-" + with("192.0.2.1", "2001:db8::1"), Combined, client("2001:db8::1")},
	{"grep's context and a host name", "my-site/a.log-20250203-17-" + with("192.0.2.1", "a-b.example"), Combined, client("a-b.example")},
	{"grep's context and a site", "access_log.1-example.org:443 " + plain, VHost, site("example.org:443")},
	{"grep's rotated file name", "a.log-20250203:" + plain, Combined, nil},
	{"grep's numbered file name and IPv6", "web-1:" + with("192.0.2.1", "2001:db8::1"), Combined, client("2001:db8::1")},
	{"host name with dashes", with("192.0.2.1", "blog-192-0-2-1.example"), Combined, client("blog-192-0-2-1.example")},
	{"socket", with("192.0.2.1", "unix:"), Combined, client("unix:")},
	{"site after the client", with("192.0.2.1", "192.0.2.1 example.org"), VHost, site("example.org")},
	{"no response", with("200 5", "- -"), Combined, func(r *request) { r.Status, r.Bytes = 0, traffic.UnknownSize }},
	{"Compose", "web-1  | " + plain, Combined, nil},
	{"Docker's JSON file", `{"log":"` + strings.ReplaceAll(plain, `"`, `\"`) + `\n","stream":"stdout","time":"2025-02-03T10:00:09Z"}`, Combined, nil},
}

const nginxJSON = `{"remote_addr":"192.0.2.1","time":"2025-02-03T10:00:00Z","request":"GET /a HTTP/1.1","status":200,"body_bytes_sent":5,"http_user_agent":"ua"}`

func jsonWith(part, replacement string) string {
	return strings.Replace(nginxJSON, part, replacement, 1)
}

const caddyConsole = "2025/02/03 10:00:00.000\t\x1b[34mINFO\x1b[0m\thttp.log.access.log0\thandled request\t" +
	`{"request": {"client_ip": "192.0.2.1", "proto": "HTTP/1.1", "method": "GET", "uri": "/a", "headers": {"User-Agent": ["ua"]}}, "size": 5, "status": 200}`

var jsonCases = []lineCase{
	{"nginx", nginxJSON, JSON, nil},
	{"no size", jsonWith(`"body_bytes_sent":5,`, ""), JSON, func(r *request) { r.Bytes = traffic.UnknownSize }},
	{"nginx with texts", `{ "time_local": "03/Feb/2025:18:00:00 +0800", "remote_addr": "192.0.2.1", "request_method": "GET", "uri": "/index.html", "request_uri": "/a",` +
		` "server_protocol": "HTTP/1.1", "status": "200", "bytes_sent": "90", "body_bytes_sent": "5", "request_time": "0.1", "upstream": {"status": 502}, "http_referer": "", "http_user_agent": "ua" }`, JSON, nil},
	{"nginx without escape=json", jsonWith(`"ua"`, `"7\x22","upstream_time":,"z":-`), JSON, agent(`7"`)},
	{"a comma too many", jsonWith("}", ", }"), JSON, nil},
	{"escapes", jsonWith(`"ua"`, `"\u00e9\ud83d\ude00\/\""`), JSON, agent("é😀/\"")},
	{"malformed", jsonWith(`"GET /a HTTP/1.1","status":200`, `"","status":400`), JSON, malformed("")},
	{"Caddy", `{"level":"info","ts":1738576800.0,"msg":"handled request","request":{"remote_ip":"10.0.0.1","remote_port":"1","client_ip":"192.0.2.1","proto":"HTTP/1.1","method":"GET",` +
		`"host":"example.org","uri":"/a","headers":{"User-Agent":["ua","second"]},"tls":{"proto":"h2"}},"bytes_read":9,"size":5,"status":200,"resp_headers":{"Date":["x"]}}`, JSON, site("example.org")},
	{"Caddy's console", caddyConsole, JSON, nil},
	{"Caddy's console in Compose", "web-1  | " + caddyConsole, JSON, nil},
	{"Caddy before 2.5", `{"ts":1.7385768e+09,"request":{"remote_addr":"192.0.2.1:4100","proto":"HTTP/1.1","method":"GET","uri":"/a","headers":{"User-Agent":["ua"]}},"size":5,"status":200}`, JSON, nil},
	{"S3 through CloudWatch", `{"bucket_name":"files","request_time":"2025-02-03T10:00:00.000Z","remote_ip":"192.0.2.1","key_name":"a","request_uri":"GET /a HTTP/1.1",` +
		`"http_status":200,"error_code":null,"bytes_sent_size":5,"object_size":90,"referer":null,"user_agent":"ua"}`, JSON, site("files")},
	{"Traefik", `{"ClientAddr":"10.0.0.1:5","ClientHost":"192.0.2.1, 10.0.0.1","DownstreamContentSize":5,"DownstreamStatus":200,"OriginStatus":0,"RequestMethod":"GET","RequestPath":"/a",` +
		`"RequestProtocol":"HTTP/1.1","StartUTC":"2025-02-03T10:00:00Z","request_User-Agent":"ua","time":"2025-02-03T10:00:07Z"}`, JSON, nil},
	{"Envoy", `{"start_time":"2025-02-03T10:00:00.000Z","method":"GET","path":"/a","protocol":"HTTP/1.1","response_code":200,"bytes_received":7,"bytes_sent":5,` +
		`"x_forwarded_for":null,"user_agent":"ua","downstream_remote_address":"192.0.2.1:4000"}`, JSON, nil},
	{"only a forwarded list", jsonWith(`"remote_addr":"192.0.2.1"`, `"x-forwarded-for":"192.0.2.1,10.0.0.1"`), JSON, nil},
	{"ECS", `{"@timestamp":"2025-02-03T10:00:00Z","server":{"ip":"10.0.0.1"},"source":{"ip":"192.0.2.1"},"url":{"original":"/a"},"user_agent":{"original":"ua"},` +
		`"http":{"version":"HTTP/1.1","request":{"method":"GET","body":{"bytes":9}},"response":{"status_code":200,"body":{"bytes":5}}}}`, JSON, nil},
	{"flat ECS", `{"@timestamp":"2025-02-03T10:00:00Z","client.ip":"192.0.2.1","url.path":"/a","user_agent.original":"ua","http.version":"HTTP/1.1",` +
		`"http.request.method":"GET","http.response.status_code":200,"http.response.body.bytes":5}`, JSON, nil},
	{"keys that mean something else where they stand", `{"request":{"bytes":9,"headers":{"Client-Ip":["10.9.9.9"],"Status":["x"]}},"response":{"time":12},` + jsonWith(`"body_bytes_sent"`, `"bytes"`)[1:], JSON, nil},
	{"Envoy Gateway", jsonWith(`"request":"GET /a HTTP/1.1"`, `"method":"GET","x-envoy-origin-path":"/a","protocol":"HTTP/1.1"`), JSON, nil},
	{"Cloudflare", `{"ClientIP":"192.0.2.1","ClientRequestMethod":"GET","ClientRequestURI":"/a","ClientRequestProtocol":"HTTP/1.1","ClientRequestUserAgent":"ua",` +
		`"ClientRequestBytes":9,"EdgeResponseBytes":5,"EdgeResponseStatus":200,"OriginResponseStatus":0,"EdgeStartTimestamp":1738576800000000000}`, JSON, nil},
	{"after grep's file name", "a.log:" + nginxJSON, JSON, nil},
	{"after grep's context prefix", "a-17-" + nginxJSON, JSON, nil},
	{"a message beside http_code", jsonWith(`"status"`, `"msg":"done","httpCode"`), JSON, nil},
	{"host as the client", jsonWith("remote_addr", "host"), JSON, nil},
	{"in syslog", "Feb  3 10:00:00 web1 nginx: " + nginxJSON, JSON, nil},
}

const iisHeader = "#Software: IIS\n#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query c-ip cs-version cs(User-Agent) sc-status sc-substatus sc-bytes cs-bytes\n"

var w3cCases = []lineCase{
	{"IIS", iisHeader + "2025-02-03 10:00:00 10.0.0.1 GET /a - 192.0.2.1 HTTP/1.1 u+a 200 0 5 9", W3C, agent("u a")},
	{"new order", iisHeader + "#Fields: c-ip sc-bytes sc-status cs-uri cs-method time date cs(User-Agent) cs-version\n192.0.2.1 5 200 /a GET 10:00:00 2025-02-03 ua HTTP/1.1", W3C, nil},
	{"date in the header, and quotes", "#Date: 2025-02-03 00:00:00\n#Fields: time c-ip cs-method cs-uri-stem cs-version cs(User-Agent) sc-status bytes\n" +
		`10:00:00 192.0.2.1 GET /a HTTP/1.1 "7"" v2" 200 5`, W3C, agent(`7" v2`)},
	{"CloudFront", "#Version: 1.0\n#Fields: date time x-edge-location sc-bytes c-ip cs-method cs-uri-stem sc-status cs(User-Agent) cs-protocol cs-protocol-version\n" +
		"2025-02-03\t10:00:00\tLHR1\t5\t192.0.2.1\tGET\t/a\t200\tu%20a+b\thttps\tHTTP/1.1", W3C, agent("u a+b")},
	{"another format below the header", iisHeader + plain, Combined, nil},
}

const (
	classicELB  = `2025-02-03T10:00:00.000000Z shop 192.0.2.1:4100 10.0.0.1:80 0.001 0.002 0.000 200 304 9 5 "GET /a HTTP/1.1" "ua" - -`
	envoyStart  = `[2025-02-03T10:00:00.000Z] "GET /a HTTP/1.1" 200 - `
	haproxyLine = `192.0.2.1:4100 [03/Feb/2025:10:00:00.000] www~ app/web1 0/0/1/7/8 200 5 - - ---- 3/3/1/1/0 0/0 "GET /a HTTP/1.1"`
)

var proxyCases = []lineCase{
	{"classic ELB", classicELB, ELB, nil},
	{"ALB", "h2 " + strings.Replace(classicELB, "shop", "app/shop/0a1b", 1) + ` arn:x "Root=1" "-" 0 "forward"`, ELB, nil},
	{"ALB with no target", "h2 " + strings.NewReplacer("shop", "app/shop/0a1b", "10.0.0.1:80 0.001 0.002 0.000 200 304", "- -1 -1 -1 200 -").Replace(classicELB), ELB, nil},
	{"Envoy", envoyStart + `9 5 12 11 "192.0.2.1, 10.0.0.1" "ua" "7f3e" "example.org" "10.0.0.2:80"`, Envoy, site("example.org")},
	{"Istio", envoyStart + `via_upstream - "-" 9 5 12 11 "-" "ua" "7f3e" "example.org" "10.0.0.2:80" inbound|80|| 10.0.0.3:1 10.0.0.2:80 192.0.2.1:4100 - default`, Envoy, site("example.org")},
	{"HAProxy", "Feb  3 10:00:00 lb haproxy[7]: " + haproxyLine, HAProxy, agent("")},
	{"HAProxy with headers", strings.Replace(haproxyLine, `"GET`, `{example.org|a b} {} "GET`, 1), HAProxy, agent("")},
	{"HAProxy with IPv6", strings.Replace(haproxyLine, "192.0.2.1", "2001:db8::1:5", 1), HAProxy, func(r *request) { r.Client, r.Agent = "2001:db8::1:5", "" }},
	{"S3 with bare dashes", `0a1b files [03/Feb/2025:10:00:00 +0000] 192.0.2.1 - 7F3E REST.GET.OBJECT a "GET /a HTTP/1.1" 200 - 5 90 7 6 - - - x=`, S3, func(r *request) { r.Site, r.Agent = "files", "" }},
	{"S3", `0a1b files [03/Feb/2025:10:00:00 +0000] 192.0.2.1 - 7F3E REST.GET.OBJECT a "GET /a HTTP/1.1" 200 - 5 90 7 6 "-" "ua" - x= SigV4`, S3, site("files")},
}

func TestFormatsNeedNoFlag(t *testing.T) {
	for _, cases := range [][]lineCase{commonCases, jsonCases, w3cCases, proxyCases} {
		for _, c := range cases {
			c.check(t, Config{})
		}
	}
}

func TestTimeSpellings(t *testing.T) {
	for _, spelling := range []string{
		`"2025-02-03 10:00:00"`, `"2025-02-03T18:00:00+0800"`, `"2025-02-03T12:00:00+02"`, `"2025-02-03 10:00:00,000 UTC"`, `"2025/02/03 10:00:00"`,
		`"[03/Feb/2025:10:00:00 +0000]"`, `"Mon, 03 Feb 2025 10:00:00 GMT"`, `"2025-02-03 11:00:00 +0100 CET"`, `"10:00:00","date":"2025-02-03"`,
		`1738576800`, `"1738576800.000"`, `1738576800000`, `1738576800000000`, `1738576800000000000`, `1.7385768e+09`,
	} {
		lineCase{spelling, jsonWith(`"2025-02-03T10:00:00Z"`, spelling), JSON, nil}.check(t, Config{})
	}
}

func TestForwardedFor(t *testing.T) {
	logged := plain + ` "198.51.100.7, 10.0.0.1"`
	inJSON := jsonWith("}", `,"http_x_forwarded_for":"198.51.100.7"}`)
	lineCase{"not trusted unasked", logged, Combined, nil}.check(t, Config{})
	lineCase{"not trusted unasked in JSON", inJSON, JSON, nil}.check(t, Config{})
	for _, c := range []lineCase{
		{"after the agent", logged, Combined, client("198.51.100.7")},
		{"in JSON", inJSON, JSON, client("198.51.100.7")},
		{"none", plain + ` "-"`, Combined, nil},
		{"not an address", plain + ` "hello"`, Combined, nil},
	} {
		c.check(t, Config{ForwardedFor: true})
	}
}

func TestRejectedLinesSayWhy(t *testing.T) {
	for text, want := range map[string]error{
		"hello":                               errUnknown,
		plain[:30]:                            errUnknown,
		plain[:55]:                            errStatus,
		plain[:50] + plain:                    errRunTogether,
		plain[:20] + plain:                    errTime,
		plain + plain:                         errRunTogether,
		with("03/Feb", "30/Feb"):              errTime,
		with("10:00:00", "25:00:00"):          errTime,
		with("03/Feb/2025:", "03/02/2025:"):   errTime, // February or March?
		with("200", "OK"):                     errStatus,
		with(" 5 ", " 5kB "):                  errSize,
		with(" 5 ", " 99999999999999999999 "): errSize,
		nginxJSON[:60]:                        errJSON,
		nginxJSON + nginxJSON:                 errJSON,
		strings.Repeat(`{"a":`, 1000):         errJSON,
		`{"level":"info","msg":"started"}`:    errNotRequest,
		jsonWith(`"time"`, `"when"`):          errNoTime,
		jsonWith(`"request"`, `"what"`):       errRequest,
		jsonWith(`200`, `"fine"`):             errStatus,
		iisHeader + "2025-02-03 10:00:00 x":   errFieldCount,
	} {
		if r, _, err := parseLast(t, Config{}, text); !errors.Is(err, want) {
			t.Errorf("%.200s: got %v and %+v, want %v", text, err, r, want)
		}
	}
}

func TestBlankLines(t *testing.T) {
	for _, line := range []string{"", " \t", "\x00\x00", "# a comment", "web-1  | "} {
		if _, format, err := parseLast(t, Config{}, line); format != Blank || err != nil {
			t.Errorf("%q: format %v, error %v", line, format, err)
		}
	}
}

func TestRememberingTheMinuteChangesNoTime(t *testing.T) {
	fresh := func() *timeParser { return &timeParser{zones: map[int]*time.Location{0: time.UTC}} }
	stamps := []string{
		"2025-02-03T00:02:08Z", "2025-02-03T00:02:59Z", "2025-02-03T00:02:60Z", "2025-02-03T00:02:6xZ", "2025-02-03T00:03:08Z", "2025-02-03 00:02:09Z",
		"2025-02-03T00:02:08+01:00", "2025-02-03T00:02:09+02:00", "2025-02-03T00:02:09-0100", "2025-02-03T00:02:08.5Z", "2025-02-30T00:02:08Z",
		"03/Feb/2025:00:02:08 +0000", "03/Feb/2025:00:02:11 +0000", "03/Feb/2025:00:02:11 +0100",
	}
	for _, first := range stamps {
		for _, second := range stamps {
			c := fresh()
			c.parseStamp(first)
			got, gotOK := c.parseStamp(second)
			if want, ok := fresh().parse(second); gotOK != ok || ok && got.String() != want.String() {
				t.Errorf("%s after %s: got %v, want %v", second, first, got, want)
			}
		}
	}
}
