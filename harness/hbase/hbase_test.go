package hbase

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/quarry/quarry/algos/kv"
	"github.com/quarry/quarry/harness/connect"
	"github.com/quarry/quarry/harness/servertest"
)

// The gateway here is a stand-in, whose table someone else has made.
func ExampleOpen() {
	gateway := httptest.NewServer(answer(http.StatusOK, `{"ColumnSchema": [{"name": "orders"}]}`))
	defer gateway.Close()
	_, err := Open(context.Background(), Config{Address: gateway.URL, Table: "shop"})
	fmt.Println(errors.Unwrap(err))
	// Output: Quarry did not create it. It is left as it is: name a new table with --hbase-table
}

const password = "open se/same"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), password) {
			t.Errorf("got %v, want an error with %q and no password", err, part)
		}
	}
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if status == http.StatusOK {
			w.Header().Set("Content-Type", r.Header.Get("Accept"))
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s.URL
}

// serveTLS asks for a client certificate, and returns the options that have one.
func serveTLS(t *testing.T, handler http.HandlerFunc) (string, connect.Options) {
	cert, key := servertest.Certificate(t)
	options := connect.Options{CAFile: cert, CertFile: cert, KeyFile: key}
	s := httptest.NewUnstartedServer(handler)
	s.TLS, s.Config.ErrorLog = must(options.Load(Name)).TLS, log.New(io.Discard, "", 0)
	s.TLS.ClientAuth, s.TLS.ClientCAs = tls.RequireAndVerifyClientCert, s.TLS.RootCAs
	s.StartTLS()
	t.Cleanup(s.Close)
	return s.URL, options
}

// firstFormat is a schema as HBase 2.6 returns it, for a table of format 1.
const firstFormat = `{"name":"t","ColumnSchema":[{"name":"v","VERSIONS":"2147483647","DATA_BLOCK_ENCODING":"ROW_INDEX_V1","TTL":"2147483647",` +
	`"MIN_VERSIONS":"0","BLOOMFILTER":"ROW"}],"IS_META":"false","QUARRY_FORMAT":"1"}`

func TestOpenOnlyReadsATableThatExists(t *testing.T) {
	for want, body := range map[string]string{
		"":                  firstFormat,
		"did not create":    strings.Replace(firstFormat, "QUARRY", "OTHER", 1),
		"newer release":     strings.Replace(firstFormat, `:"1"`, `:"2"`, 1),
		"column family":     strings.Replace(firstFormat, `"v"`, `"w"`, 1),
		`TTL "86400"`:       strings.Replace(firstFormat, `"TTL":"2147483647"`, `"TTL":"86400"`, 1),
		"HBase's REST gate": "<html>The master's page</html>",
	} {
		address := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet || r.URL.Path != "/knox/hbase/space:t/schema" {
				t.Errorf("it sends %s %s", r.Method, r.URL)
			}
			answer(http.StatusOK, body)(w, r)
		})
		if _, err := Open(t.Context(), Config{Address: address + "/knox/hbase/", Table: "space:t"}); want == "" {
			check(t, err)
		} else {
			expectError(t, err, address, "space:t", want)
		}
	}
}

func TestATableIsCreatedOnceAndThenChecked(t *testing.T) {
	absent := answer(http.StatusNotFound, "TableNotFoundException")
	for _, c := range []struct {
		created int
		then    http.HandlerFunc
		want    string
	}{
		{http.StatusCreated, answer(http.StatusOK, firstFormat), ""},
		{http.StatusNotModified, answer(http.StatusOK, firstFormat), ""},
		{http.StatusNotModified, absent, "creating it: it answers 404"},
		{http.StatusCreated, answer(http.StatusOK, strings.Replace(firstFormat, unlimited, "3", 1)), `VERSIONS is "3"`},
	} {
		var calls atomic.Int64
		script := []http.HandlerFunc{absent, answer(c.created, ""), c.then, answer(http.StatusTeapot, "")}
		_, err := Open(t.Context(), Config{Address: serve(t, func(w http.ResponseWriter, r *http.Request) { script[min(calls.Add(1)-1, 3)](w, r) })})
		if c.want == "" {
			check(t, err)
		} else {
			expectError(t, err, c.want)
		}
	}
}

func TestFailuresNameTheServer(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		_, given, _ := r.BasicAuth()
		http.Error(w, "no entry for "+given+" or "+r.Header.Get("Authorization"), http.StatusForbidden)
	}
	kerberos := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Negotiate")
		w.WriteHeader(http.StatusUnauthorized)
	}
	silent := func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}
	stalling := func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		silent(w, r)
	}
	loginPage := func(w http.ResponseWriter, _ *http.Request) {
		for _, err := io.WriteString(w, "<html>"); err == nil; { // it never ends
			_, err = io.WriteString(w, strings.Repeat("Log in. ", 1000))
		}
	}
	const soon = 100 * time.Millisecond
	for _, c := range []struct {
		address, want string
		timeout       time.Duration
	}{
		{servertest.Address(servertest.Port(t)), "gave up after 100ms", soon},
		{serve(t, silent), "gave up after 100ms", soon},
		{serve(t, stalling), "gave up after 100ms", soon},
		{serve(t, answer(http.StatusServiceUnavailable, "")), "gave up after 100ms", soon},
		{serve(t, answer(http.StatusNotFound, "Not found\r\nTableNotFoundException: t\n\tat stack")), "404 Not Found: Not found TableNotFoundException: t", 0},
		{serve(t, http.RedirectHandler("/login", http.StatusFound).ServeHTTP), "302 Found", 0},
		{serve(t, answer(http.StatusUnauthorized, password)), "--hbase-user", 0},
		{serve(t, answer(http.StatusInsufficientStorage, "")), "507", 0},
		{serve(t, loginPage), "not that of HBase's REST gateway", 0},
		{serve(t, kerberos), "Kerberos", 0},
		{serve(t, echo), "no entry for [hidden] or Basic [hidden]", 0},
	} {
		store := must(newStore(Config{Address: c.address, Options: connect.Options{User: "u", Password: connect.NewSecret(password), Timeout: c.timeout}}))
		_, err := store.Get(t.Context(), []string{"k"})
		expectError(t, err, c.address, c.want)
		expectError(t, store.Put(t.Context(), []kv.Cell{{Key: "k"}}), c.address, c.want)
	}
}

func TestAPassingFaultIsRetried(t *testing.T) {
	var calls atomic.Int64
	cells := []kv.Cell{{Key: "k", Version: 3, Value: []byte("v")}}
	store := must(newStore(Config{Address: serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch calls.Add(1) {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 2:
			w.Header().Set("Content-Length", "99") // and then hangs up
		default:
			answer(http.StatusOK, string(must(encodeCells(cells))))(w, r)
		}
	})}))
	if got := must(store.Get(t.Context(), []string{"absent", "k"})); !reflect.DeepEqual(got, [][]kv.Cell{nil, cells}) {
		t.Errorf("got %v", got)
	}
}

func TestAClientCertificateIsShown(t *testing.T) {
	address, options := serveTLS(t, answer(http.StatusOK, firstFormat))
	must(Open(t.Context(), Config{Address: strings.TrimPrefix(address, "https://"), Options: options}))
	_, err := Open(t.Context(), Config{Address: address, Options: connect.Options{CAFile: options.CAFile}})
	expectError(t, err, address)
}

func TestBadSettingsAreRefusedBeforeAnyRequest(t *testing.T) {
	secret := connect.NewSecret(password)
	for want, cfg := range map[string]Config{
		"no user, password": {Address: "http://u:" + password + "@localhost:1"},
		"no address":        {Address: "thrift://localhost:1"},
		"host:port":         {},
		"no name":           {Address: "localhost:1", Table: "a/b"},
		"use https":         {Address: "http://localhost:1", Options: connect.Options{TLS: true}},
		"in the clear":      {Address: "gateway.invalid:8080", Options: connect.Options{User: "u", Password: secret}},
		"--hbase-user":      {Address: "localhost:1", Options: connect.Options{Password: secret}},
	} {
		_, err := newStore(cfg)
		expectError(t, err, want)
	}
	store := must(newStore(Config{Address: serve(t, answer(http.StatusOK, "")), Options: connect.Options{User: "u", Password: secret}}))
	_, err := store.Get(t.Context(), []string{"a*"})
	expectError(t, err, "letters")
	expectError(t, store.Put(t.Context(), []kv.Cell{{Key: "a/b"}}), "letters")
	expectError(t, store.Put(t.Context(), []kv.Cell{{Key: "a", Version: -1}}), "timestamp")
	if shown := fmt.Sprintf("%v %#v %+v", store.Describe(), store, store.gateway); strings.Contains(shown, "same") {
		t.Errorf("the password is in %s", shown)
	}
}

// It makes no request.
func FuzzSettings(f *testing.F) {
	f.Add("localhost:8080/knox/", "space:t")
	f.Add("https://[::1]#", "../t")
	f.Fuzz(func(t *testing.T, address, table string) {
		g, err := newGateway(Config{Address: address, Table: table})
		if err != nil {
			return
		}
		if u, err := url.Parse(g.table + "/schema"); err != nil || u.User != nil || u.RawQuery+u.Fragment != "" || !strings.HasSuffix(u.Path, table+"/schema") {
			t.Errorf("%q and %q gave %s, %v", address, table, g.table, err)
		}
	})
}

func FuzzDecodeCells(f *testing.F) {
	f.Add(must(encodeCells([]kv.Cell{{Key: "a", Version: 1 << 40, Value: []byte{0}}, {Key: "b"}, {Key: "a"}})))
	f.Add([]byte("<html>"))
	f.Fuzz(func(t *testing.T, set []byte) {
		byKey := map[string][]kv.Cell{}
		if decodeCells(set, byKey) != nil {
			return
		}
		for key, cells := range byKey {
			again := map[string][]kv.Cell{}
			if set, err := encodeCells(cells); err == nil && (decodeCells(set, again) != nil || fmt.Sprint(again[key]) != fmt.Sprint(cells)) {
				t.Errorf("%v comes back as %v", cells, again)
			}
		}
	})
}
