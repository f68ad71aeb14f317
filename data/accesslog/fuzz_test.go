package accesslog

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/quarry/quarry/algos/traffic"
)

// checkAnyLine asserts what holds of every parsed line, and that what the parser
// remembers of other lines changes nothing.
func checkAnyLine(t *testing.T, cfg Config, text string) {
	r, format, err := parseLast(t, cfg, text)
	if err == nil && format != Blank && (r.Client == "" || r.Status < 0 || r.Status > 999 || r.Bytes < traffic.UnknownSize) {
		t.Fatalf("got %+v", r)
	}
	again, formatAgain, errAgain := parseLast(t, cfg, plain+"\n"+nginxJSON+"\n"+text)
	if (err == nil) != (errAgain == nil) || err == nil && (format != formatAgain || format != Blank && r != again) {
		t.Fatalf("alone: %+v, %v\nafter others: %+v, %v", r, err, again, errAgain)
	}
}

func fuzzLines(f *testing.F, cases []lineCase, also func(t *testing.T, text string)) {
	for _, c := range cases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkAnyLine(t, Config{}, text)
		checkAnyLine(t, Config{ForwardedFor: true}, text)
		also(t, text)
	})
}

// Each short cut of the Common parser must agree with its general form.
func FuzzCommon(f *testing.F) {
	fuzzLines(f, slices.Concat(commonCases, commonVendorCases), func(t *testing.T, line string) {
		var quick, slow request
		slowRest, slowOK := new(Parser).parseAnyHead(line, &slow)
		if rest, ok := new(Parser).parseHead(line, &quick); slowOK && rest == slowRest && (!ok || quick != slow) {
			t.Fatalf("head: %+v, want %+v", quick, slow)
		}
		quick, slow = request{}, request{}
		_, inQuotes, _ := strings.Cut(line, `"`)
		if parseUsualEnd(inQuotes, &quick) {
			if format, err := new(Parser).parseAnyEnd(inQuotes, &slow); err != nil || format != Common || quick != slow {
				t.Fatalf("end: %+v, want %+v, %v", quick, slow, err)
			}
		}
		quick, slow = request{}, request{}
		if _, ok := parseUsualCombined(inQuotes, &quick); ok {
			if format, err := new(Parser).parseAnyEnd(inQuotes, &slow); err != nil || format != Combined || quick != slow {
				t.Fatalf("combined: %+v, want %+v, %v", quick, slow, err)
			}
		}
		if client, _ := cutWord(line); isPlainClient(client) && (firstAddress(client) != client || !isAddress(client)) {
			t.Fatalf("%q is no plain client", client)
		}
		inQuotes, _, _ = strings.Cut(inQuotes, `"`)
		setRequestLine(&quick, inQuotes)
		if setAnyRequestLine(&slow, inQuotes); quick != slow {
			t.Fatalf("request: %+v, want %+v", quick, slow)
		}
	})
}

// A line must read the same whatever shape the line before it has left.
func FuzzJSONShape(f *testing.F) {
	for _, c := range jsonCases {
		f.Add(c.text, strings.NewReplacer("200", "404", "192.0.2.1", "::1", "/a", "/b?c").Replace(c.text))
		f.Add(c.text, nginxJSON)
	}
	f.Add(nginxJSON, jsonWith("200", `"200"`))
	f.Add(nginxJSON[:len(nginxJSON)-1], nginxJSON[:len(nginxJSON)-1])
	f.Fuzz(func(t *testing.T, before, line string) {
		if !strings.HasPrefix(before, "{") || strings.Contains(before+line, "\n") {
			t.Skip()
		}
		want, _, wantErr := parseLast(t, Config{}, line)
		if got, format, err := parseLast(t, Config{}, before+"\n"+line); !errors.Is(err, wantErr) || err == nil && format != Blank && got != want {
			t.Fatalf("got %+v, %v; want %+v, %v", got, err, want, wantErr)
		}
	})
}

// The scanner must accept what encoding/json does, and read texts as it does.
func FuzzJSON(f *testing.F) {
	fuzzLines(f, slices.Concat(jsonCases, jsonVendorCases), func(t *testing.T, text string) {
		shallow := strings.Count(text, "{")+strings.Count(text, "[") < maxDepth
		if line := strings.ReplaceAll(text, "\n", " "); strings.HasPrefix(line, "{") && shallow && json.Valid([]byte(line)) {
			if _, _, err := parseLast(t, Config{}, line); err == errJSON { //nolint:errorlint // It is never wrapped.
				t.Fatal(err)
			}
		}
		if quoted, _ := json.Marshal(text); utf8.ValidString(text) {
			if r, _, err := parseLast(t, Config{}, jsonWith(`"ua"`, string(quoted))); err != nil || r.Agent != present(text) {
				t.Fatalf("agent %q, error %v", r.Agent, err)
			}
		}
	})
}

func FuzzProxies(f *testing.F) {
	for _, wrap := range wrappers {
		f.Add(wrap(haproxyLine))
	}
	fuzzLines(f, slices.Concat(proxyCases, proxyVendorCases), func(*testing.T, string) {})
}

func FuzzW3C(f *testing.F) {
	fuzzLines(f, slices.Concat(w3cCases, w3cVendorCases), func(t *testing.T, text string) { checkAnyLine(t, Config{}, iisHeader+text) })
}

func FuzzCustom(f *testing.F) {
	for _, c := range customCases {
		f.Add(c.name, c.text)
	}
	f.Add(`%{%Y.%j %e %B %r}t.%{usec_frac}t%{%Z}t %h %U`, "2025.034  3 February 10:00:00 AM.000001CET 192.0.2.1 /a")
	f.Fuzz(func(t *testing.T, format, text string) {
		if _, err := NewParser(Config{Format: format}); err == nil {
			checkAnyLine(t, Config{Format: format}, text)
		}
	})
}

// The time parser, with all that it remembers, must agree with package time.
func FuzzClock(f *testing.F) {
	f.Add(int64(1738576800), int32(1), int16(0), int16(0))
	f.Add(int64(951782399), int32(1), int16(-570), int16(345))
	f.Add(int64(-30), int32(20), int16(60), int16(60))
	f.Fuzz(func(t *testing.T, unix int64, step int32, zoneA, zoneB int16) {
		parser, _ := NewParser(Config{})
		for _, layout := range []string{"02/Jan/2006:15:04:05 -0700", time.RFC3339} {
			for i, zone := range []int16{zoneA, zoneA, zoneB} {
				text := time.Unix(unix%4e10+int64(i)*int64(step), 0).In(time.FixedZone("", 60*int(zone%840))).Format(layout)
				if got, ok := parser.times.parseStamp(text); !ok || got.Format(layout) != text {
					t.Fatalf("%s was read as %v", text, got)
				}
			}
		}
	})
}
