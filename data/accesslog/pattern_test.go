package accesslog

import (
	"strings"
	"testing"
)

const barred = `2025-02-03T10:00:00+00:00|192.0.2.1|200|5|GET /a HTTP/1.1|ua`

// In these cases the name is the format.
var customCases = []lineCase{
	{`LogFormat "%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\"" combined`, with("ua", `7\" v2`), Custom, agent(`7" v2`)},
	{`"%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-agent}i\""`, with("- -", "- Test User"), Custom, nil},
	{`%h %l %u %t "%r" %s %O "%!200,304{Referer}i" "%200{User-agent}i"`, plain, Custom, nil},
	{`CustomLog logs/a.log "%v:%p %{X-Forwarded-For}i %t %r %<s %>s %B %D%% %{User-Agent}i" env=x`,
		`example.org:80 192.0.2.1, 10.0.0.1 [03/Feb/2025:10:00:00 +0000] GET /a HTTP/1.1 302 200 5 17% ua`, Custom, site("example.org")},
	{`%a\t%{sec}t\t%m\t%U%q\t%H\t%>s\t%b\t%{User-Agent}i\t%{x}^ti`, "192.0.2.1\t1738576800\tGET\t/a?b\tHTTP/1.1\t200\t5\tua\t-", Custom, func(r *request) { r.Query = "b" }},
	{`%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t %{c}a %a "%r" %>s %b %{User-Agent}i`, `03/Feb/2025 11:00:00.000 +0100 10.0.0.1 192.0.2.1 "GET /a HTTP/1.1" 200 5 ua`, Custom, nil},
	{`%{end:%m/%d/%Y %I:%M:%S %p}t %h "%r" %>s %b %{User-Agent}i`, `02/03/2025 10:00:00 AM 192.0.2.1 "GET /a HTTP/1.1" 200 5 ua`, Custom, nil},
	{`%t %{%Y}t %h "%r" %>s %b %{User-Agent}i`, `[03/Feb/2025:10:00:00 +0000] 2025 192.0.2.1 "GET /a HTTP/1.1" 200 5 ua`, Custom, nil},
	{`$time_iso8601|$remote_addr|$status|$body_bytes_sent|$request|$http_user_agent`, barred, Custom, nil},
	{"log_format  main  '$remote_addr - $remote_user [$time_local] \"$request\" '\n    '$status $body_bytes_sent \"$http_referer\" '\n    '\"$http_user_agent\"';",
		with("ua", `7\x22`), Custom, agent(`7"`)},
	{`log_format raw escape=none '${msec}s $remote_addr "$request" $status $bytes_sent $http_user_agent';`, `1738576800.000s 192.0.2.1 "GET /a HTTP/1.1" 200 5 a\x22`, Custom, agent(`a\x22`)},
	{`log_format j escape=json '{"a":"$remote_addr","b":"$time_iso8601","c":"$request","d":$status,"e":$body_bytes_sent,"f":"$http_user_agent"}';`,
		`{"a":"192.0.2.1","b":"2025-02-03T10:00:00+00:00","c":"GET /a HTTP/1.1","d":200,"e":5,"f":"\"}"}`, Custom, agent(`"}`)},
	{`$time_local $remote_addr $upstream_addr $upstream_status $status $bytes_sent $request_method $scheme://$host$uri$is_args$args $server_protocol "$http_user_agent"`,
		`03/Feb/2025:10:00:00 +0000 192.0.2.1 10.0.0.1:80, 10.0.0.2:80 : 10.0.0.3:80 502, 404 : 200 200 5 GET https://example.org/a HTTP/1.1 "ua"`, Custom, site("example.org")},
	{`"$remote_addr" "$time_local" "$request" $status $bytes_sent "$http_user_agent"`, `"192.0.2.1" "03/Feb/2025:10:00:00 +0000" "GET /a HTTP/1.1" 200 5 "ua"`, Custom, nil},
	{`$msec|$remote_addr|$request`, plain, Combined, nil},
	{`%h %A %l %u %t "%r" %>s %b "%{Referer}i" "%{User-Agent}i"`, with("192.0.2.1", "crawl.example 10.0.0.2"), Custom, client("crawl.example")},
	{"COMBINED", plain, Combined, nil},
}

func TestCustomFormats(t *testing.T) {
	for _, c := range customCases {
		c.check(t, Config{Format: c.name})
	}
}

func TestCustomObjectAfterAJSONLine(t *testing.T) {
	r, format, err := parseLast(t, Config{Format: `{$remote_addr $msec $uri}`}, nginxJSON+"\n{crawl.example 1738576800 /a}")
	if err != nil || format != Custom || r.Client != "crawl.example" {
		t.Errorf("got %v, %+v, %v", format, r, err)
	}
}

func TestUnusableFormatsSayWhy(t *testing.T) {
	for format, want := range map[string]string{
		`main`:                         "paste the server's LogFormat",
		`%h %t "%r" %J`:                "%J is not an Apache directive",
		`%h %t "%r" %`:                 "% is not an Apache directive",
		`%h %{%Q}t "%r"`:               "time conversion",
		`%h %{%T}t "%r"`:               "its time lacks",
		`%t "%r"`:                      "no client",
		`$remote_addr "$request"`:      "no time",
		`$remote_addr $msec`:           "no request",
		`$msec $request $status$bytes`: "$bytes follows another field",
	} {
		if _, err := NewParser(Config{Format: format}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", format, err, want)
		}
	}
}

func TestMatchingGivesUpOnAHopelessLine(t *testing.T) {
	format := strings.Repeat("$x ", 20) + "$remote_addr $msec $request $status"
	if _, _, err := parseLast(t, Config{Format: format}, strings.Repeat("a ", 10_000)+"z"); err == nil {
		t.Error("the line was parsed")
	}
}
